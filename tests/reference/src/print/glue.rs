//! The code through which the comparison calls a compiled machine. It is compiled hundreds of
//! times, so it does as little as it can.

use super::{code, join, when};
use crate::chart::{Chart, Clock, Events, ROOT};

const LOAD_RULES: &str = "fn load_rules(&mut self, text: &str) -> Result<(), String> {
        self.1 = Some(MRules::parse(text).map_err(describe)?);
        Ok(())
    }";

pub fn crowd(chart: &Chart, has_test_tools: bool) -> String {
    let dt = format!("{}::from_ms(dt), ", code::clock_type(chart.clock));
    let dt = when(chart.clock != Clock::Ticks, &dt);
    let step = if dt.is_empty() { "dt as u32" } else { dt };
    let mut arguments = chart
        .fields
        .iter()
        .filter(|f| f.state == ROOT && !f.has_default);
    let arguments = join(&mut arguments, ", ", |field| {
        format!("Token::new({})", field.label)
    });
    let room = match (chart.actions, chart.defers()) {
        (false, _) => "0",
        (true, false) => "room(None::<MStep>)",
        (true, true) => "room(None::<<MStep as std::ops::Deref>::Target>)",
    };
    let payload = if chart.is_imported { "{ n }" } else { "(n)" };
    let actions =
        format!("for &MAction::Say{payload} in step.actions() {{ w.log(Line::Action(n)); }}");
    let actions = when(chart.actions, &actions);
    let worlds = if chart.shared_world {
        "&mut worlds[0]"
    } else {
        "worlds"
    };
    let each_step = when(
        chart.gives_steps(),
        ", |index, step| report(step, &steps[index])",
    );
    let drive = when(chart.waits, "drive");
    let abandoned = when(
        chart.waits,
        "let Some(step) = step else { return w.log(Line::Abandoned) };",
    );
    let (result, unwrap) = match (chart.fails, chart.actions) {
        (false, _) => ("MStep", ""),
        (true, false) => (
            "Result<MStep, Event>",
            "let step = match step { Ok(step) => step, Err(error) => return failed(w, error) };",
        ),
        (true, true) => (
            "Result<MStep, tickstate::Failed<Event, MStep>>",
            "let step = step.unwrap_or_else(|it| { failed(w, it.error); it.step });",
        ),
    };
    let events = if chart.events == Events::Existing {
        "Event"
    } else {
        "MEvent"
    };
    let refused = format!(
        "if let Some(event) = step.into_refused() {{ w.log(Line::Refused(message!({events}, event))); }}"
    );
    let refused = when(chart.defers(), &refused);
    let save = "fn save_and_load(&mut self, format: Format) -> Result<(), String> { save_and_load(&mut self.0[0], format) }";
    let save = when(chart.is_saved, save);
    let (rules, load, with_rules) = match chart.is_reloadable {
        true => ("MRules", LOAD_RULES, calls_with_rules(chart, dt)),
        false => ("()", "", String::new()),
    };
    let live = match chart.is_live {
        true => live(chart, &arguments, dt, actions, refused),
        false => String::new(),
    };
    let (calls, views) = (calls(chart), views(chart, false));
    let start_in: String = format!(
        "fn start_in(&mut self, state: usize, w: &mut World) -> Option<Result<(), String>> {{
        Some({drive}(self.0[0].start_in(MState::ALL[state], w)){}.map(drop).map_err(describe))
    }}",
        when(chart.waits, "?")
    );
    let start_in: &str = when(has_test_tools, &start_in);
    format!(
        "
struct Machines(Vec<M>, Option<{rules}>);

pub fn crowd() -> Box<dyn Crowd> {{ Box::new(Machines(Vec::new(), None)) }}

fn report(step: {result}, w: &World) {{
    {unwrap}
    w.log(Line::Step(step.changed(), step.handled(), step.overflowed()));
    {actions}
    {refused}
}}

impl Crowd for Machines {{
    {load}
    {start_in}
    fn tick_all(&mut self, dt: i32, worlds: &mut [World], steps: &[World]) {{
        {drive}(M::tick_all(&mut self.0, {dt}{worlds}{each_step}));
    }}
    fn length(&self, dt: i32) -> u128 {{ M::__length({step}) }}
    fn group(&self) -> usize {{ self.0[0].__group() }}
    fn sleep(&self) -> Option<u128> {{ self.0[0].__sleep() }}
    fn catch_up(&mut self, time: u128, ticks: u64) {{ self.0[0].__catch_up(time, ticks) }}
}}

impl Driven for Machines {{
    fn grow(&mut self) {{ self.0.push(M::new({arguments})); }}
    fn room(&self) -> usize {{ {room} }}
    {save}
    fn apply(&mut self, index: usize, input: Input, w: &mut World) {{
        let m = &mut self.0[index];
        {with_rules}
        let step = match input {{
            Input::Start => {drive}(m.start(w)),
            Input::Stop => {drive}(m.stop(w)),
            Input::Tick(dt) => {drive}(m.tick({dt}w)),
            {calls}
            _ => unreachable!(),
        }};
        {abandoned}
        report(step, w);
    }}
    fn show(&self, index: usize, w: &World) {{
        let m = &self.0[index];
        w.log(Line::State(m.state() as usize, m.is_finished()));
        for state in m.active() {{ w.log(Line::Active(state as usize)); }}
        for id in 1..MState::ALL.len() {{ if m.is_in(MState::ALL[id]) {{ w.log(Line::IsIn(id)); }} }}
        {views}
    }}
}}
{live}"
    )
}

/// The same for the live machine. The texts are parts of what [`crowd`] writes.
fn live(chart: &Chart, arguments: &str, dt: &str, actions: &str, refused: &str) -> String {
    let (calls, views) = (calls(chart), views(chart, true));
    let save = "fn save_and_load(&mut self, format: Format) -> Result<(), String> {
        save_live::<_, M>(&mut self.0[0], format)
    }";
    let save = when(chart.is_saved, save);
    format!(
        "
struct Lives(Vec<MLive>, MChart);

pub fn live(text: &str) -> Result<Box<dyn Live>, String> {{
    Ok(Box::new(Lives(Vec::new(), MChart::parse(text).map_err(describe)?)))
}}

fn report_live(step: MLiveStep, w: &World) {{
    w.log(Line::Step(step.changed(), step.handled(), step.overflowed()));
    {actions}
    {refused}
}}

impl Live for Lives {{
    fn switch_to(&mut self, text: &str, w: &mut World, open: &mut Vec<String>) -> Result<(), String> {{
        let chart = MChart::parse(text).map_err(describe)?;
        let _ = self.0[0].observed(&mut Open(open)).switch_to(&chart, w);
        Ok(())
    }}
    fn watch(&mut self, input: Input, w: &mut World, open: &mut Vec<String>) -> Result<(), String> {{
        let mut observer = Open(open);
        let mut m = self.0[0].observed(&mut observer);
        match input {{
            Input::Start => drop(m.start(w)),
            Input::Stop => drop(m.stop(w)),
            Input::Tick(dt) => drop(m.tick({dt}w)),
            Input::Handle(e) => drop(m.send(&format!(\"{{:?}}\", e.0), w)),
            _ => self.apply(0, input, w),
        }}
        is_legal(self.0[0].graph(), self.0[0].active(), open)
    }}
}}

impl Driven for Lives {{
    fn grow(&mut self) {{ self.0.push(MLive::new(&self.1, {arguments})); }}
    fn room(&self) -> usize {{ Machines(Vec::new(), None).room() }}
    {save}
    fn apply(&mut self, index: usize, input: Input, w: &mut World) {{
        let m = &mut self.0[index];
        let step = match input {{
            Input::Start => m.start(w),
            Input::Stop => m.stop(w),
            Input::Tick(dt) => m.tick({dt}w),
            {calls}
            _ => unreachable!(),
        }};
        report_live(step, w);
    }}
    fn show(&self, index: usize, w: &World) {{
        let m = &self.0[index];
        let id = |name: &str| MState::ALL.iter().position(|it| it.name() == name).unwrap();
        w.log(Line::State(id(m.state()), m.is_finished()));
        for state in m.active() {{ w.log(Line::Active(id(state))); }}
        for id in 1..MState::ALL.len() {{ if m.is_in(MState::ALL[id].name()) {{ w.log(Line::IsIn(id)); }} }}
        {views}
    }}
}}
"
    )
}

fn event(chart: &Chart) -> Option<&'static str> {
    match chart.events {
        Events::None => None,
        Events::Declared => Some("variant!(MEvent, 0, e)"),
        Events::Existing => Some("e.into()"),
    }
}

fn calls_with_rules(chart: &Chart, dt: &str) -> String {
    let handle = join(event(chart), "", |event| {
        format!(
            "(Some(rules), Input::Handle(e)) => return report(m.handle_with(rules, {event}, w), w),"
        )
    });
    format!(
        "match (&self.1, input) {{
            (Some(rules), Input::Start) => return report(m.start_with(rules, w), w),
            (Some(rules), Input::Tick(dt)) => return report(m.tick_with(rules, {dt}w), w),
            {handle}
            _ => {{}}
        }}"
    )
}

/// The arms for the calls that only some machines have.
fn calls(chart: &Chart) -> String {
    let mut arms = Vec::new();
    arms.extend(event(chart).map(|event| {
        format!(
            "Input::Handle(e) => {}(m.handle({event}, w)),",
            when(chart.waits, "drive")
        )
    }));
    if chart.signals {
        arms.push("Input::Signal(s) => { m.signal(variant!(MSignal, count, s)); return }".into());
    }
    if !chart.requests.is_empty() {
        let all = join(0..chart.requests.len(), ", ", |id| {
            format!("MRequest::R{id}")
        });
        arms.push(format!(
            "Input::Request(r) => return status(w, r, m.request([{all}][r])),"
        ));
        arms.push(format!(
            "Input::Cancel(r) => {{ m.cancel([{all}][r]); return }}"
        ));
    }
    arms.join("\n            ")
}

fn views(chart: &Chart, is_live: bool) -> String {
    let mut lines = Vec::new();
    for (id, state) in chart.states.iter().enumerate() {
        let see = |&field: &usize| format!("w.see(view.{});", chart.fields[field].name);
        let see = join(&state.fields, " ", see);
        match id {
            _ if see.is_empty() => {}
            ROOT => lines.push(format!("let view = m.data(); {see}")),
            _ => {
                let name = chart
                    .uses_around(id)
                    .fold(format!("s{id}"), |name, root| format!("s{root}{name}"));
                lines.push(format!("if let Some(view) = m.as_{name}() {{ {see} }}"));
            }
        }
    }
    let with_rules = "if let Some(rules) = &self.1 { m.next_deadline_with(rules) } else ";
    lines.push(format!(
        "deadline(w, {}{{ m.next_deadline() }});",
        when(chart.is_reloadable, with_rules)
    ));
    if chart.has_queries() {
        lines.push("w.log(Line::Wake(tickstate::Timed::next_wake(m).map(Millis::ms)));".into());
        lines.extend(event(chart).filter(|_| !is_live).map(|event| {
            let ty = if chart.events == Events::Existing {
                "Event"
            } else {
                "MEvent"
            };
            format!("accepted(w, |e| tickstate::Handles::<{ty}>::accepts(m, &{event}));")
        }));
    }
    for id in 0..chart.requests.len() {
        lines.push(format!("status(w, {id}, m.status(MRequest::R{id}));"));
        lines.push(format!(
            "if m.has_tag(MTag::R{id}) {{ w.log(Line::Tag({id})); }}"
        ));
    }
    lines.join("\n        ")
}
