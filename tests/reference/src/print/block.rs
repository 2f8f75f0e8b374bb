//! A machine in the notation of `state_machine!`.

use std::collections::BTreeMap;

use super::{code, join, one_or_list, when};
use crate::chart::{
    Chart, Clock, Delay, Entry, Events, Kind, Limits, Pattern, ROOT, RequestKind, StateId, Target,
    Transition, Tree, Trigger, Value,
};
use crate::world::Name;

const ALLOW: &str =
    "#[allow(unreachable_state, shadowed_transition, dead_end, unused, also_in_parent)]";

/// `file` is the name of its JSON file, if it has one.
pub fn machine(chart: &Chart, file: &str) -> String {
    let header = format!(
        "pub {}{}machine M({}w: &mut World)",
        when(chart.waits, "async "),
        when(chart.is_parallel(ROOT) && !chart.has_file, "parallel "),
        when(!chart.shared_world, "#[each] "),
    );
    let mut body = declarations(chart, ROOT);
    body.extend(named_parts(chart));
    if chart.has_file {
        body.push(format!(
            "include {}{file:?}{}{};",
            when(chart.is_imported, "xstate "),
            when(chart.is_reloadable, " reloadable"),
            when(chart.is_live, " live")
        ));
        body.extend(behaviour(chart, ROOT));
        for state in chart.below(ROOT) {
            body.extend(braced(format!("state S{state}"), behaviour(chart, state)));
        }
    } else {
        body.extend(arbiter(chart));
        body.extend(items(chart, ROOT));
    }
    let mut lines: Vec<String> = chart
        .ids()
        .filter(|&id| chart.states[id].is_used)
        .flat_map(|id| used(chart, id))
        .collect();
    lines.push(ALLOW.into());
    lines.extend(
        chart
            .is_saved
            .then(|| "#[derive(Serialize, Deserialize)]".into()),
    );
    lines.extend(braced(header, body));
    braced("state_machine!".into(), lines).join("\n")
}

/// The machine that the state `root` uses. It calls that state `Root`.
fn used(chart: &Chart, root: StateId) -> Vec<String> {
    let header = format!(
        "pub {}{}machine U{root}(w: &mut World)",
        when(chart.waits, "async "),
        when(chart.is_parallel(root), "parallel ")
    );
    let name = format!("S{root}");
    let rename = |line: String| {
        let is_word = |letter: char| letter.is_alphanumeric();
        let words = line.split_inclusive(|letter: char| !is_word(letter));
        words
            .map(
                |word| match word.trim_end_matches(|letter: char| !is_word(letter)) == name {
                    true => word.replace(&name, "Root"),
                    false => word.into(),
                },
            )
            .collect()
    };
    let body = declarations(chart, root)
        .into_iter()
        .chain(items(chart, root));
    [
        vec![ALLOW.into()],
        braced(header, body.map(rename).collect()),
    ]
    .concat()
}

fn braced(header: String, body: Vec<String>) -> Vec<String> {
    let mut lines = vec![header + " {"];
    lines.extend(body.into_iter().map(|line| format!("    {line}")));
    lines.push("}".into());
    lines
}

/// The types and the hooks of the machine with this root.
fn declarations(chart: &Chart, root: StateId) -> Vec<String> {
    let is_host = root == ROOT;
    let signals = [
        "Ping",
        "Pong",
        "Count { count: u32 }",
        "Gift { gift: Token }",
    ]
    .into_iter()
    .zip(Name::ALL);
    let signals = join(signals, ", ", |(text, name)| {
        let lasts = chart.lasting.iter().filter(|it| it.0 == name && is_host);
        join(lasts, "", |it| format!("#[lasts({})] ", delay(chart, it.1))) + text
    });
    let signals = format!("signals {{ {signals} }}");
    let unit = when(matches!(chart.clock, Clock::U8 | Clock::U32), " in ms");
    let clock = format!(
        "{}clock dt: {}{unit};",
        when(chart.carries_over, "#[carry_over] "),
        code::clock_type(chart.clock)
    );
    let lines = [
        (chart.clock != Clock::Ticks, clock.as_str()),
        (chart.fails, "error Event;"),
        (chart.events == Events::Existing, "events = Event;"),
        (
            chart.events == Events::Declared,
            "events { Ping, Pong, Count(u32), Gift { gift: Token } }",
        ),
        (chart.signals, &signals),
        (chart.actions && !chart.is_imported, "actions { Say(u32) }"),
        (chart.is_imported, "actions { Say { n: u32 } }"),
        (
            chart.on_enter && is_host,
            "on_enter(state) { w.log(Line::Enter(state as usize)); }",
        ),
        (
            chart.on_exit && is_host,
            "on_exit(state) { w.log(Line::Exit(state as usize)); }",
        ),
        (
            chart.on_transition && is_host,
            "on_transition(from, to) { w.log(Line::Transition(from as usize, to as usize)); }",
        ),
    ];
    let lines = lines.into_iter().filter(|line| line.0);
    let mut lines: Vec<_> = lines
        .map(|line| line.1.replace("w.log", &(code::world(chart) + ".log")))
        .collect();
    lines.extend(chart.limits.map(
        |Limits {
             queue,
             cascade, actions, deferred, stack }| {
            format!("limits {{ queue: {queue}, cascade: {cascade}, actions: {actions}, deferred: {deferred}, stack: {stack} }}")
        },
    ));
    lines
}

/// Conditions and templates. A file takes every other condition.
fn named_parts(chart: &Chart) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, guard) in chart.conditions.iter().enumerate() {
        if !chart.has_file || chart.is_imported || index % 2 == 1 {
            lines.push(format!(
                "condition c{index} = {};",
                code::guard(chart, guard)
            ));
        }
    }
    let templates = chart
        .transitions()
        .filter(|t| !t.in_file)
        .filter_map(|t| Some((t.template?, t)));
    for (label, template) in templates.collect::<BTreeMap<_, _>>() {
        lines.push(format!(
            "template t{label} = {}",
            transition(chart, template)
        ));
    }
    lines
}

fn arbiter(chart: &Chart) -> Vec<String> {
    let mut lines = Vec::new();
    let requests = chart.requests.iter().enumerate().map(|(id, request)| {
        let mut options = vec![format!("priority: {}", request.priority)];
        if let RequestKind::Job { duration, exit } = request.kind {
            options.extend((duration > 0).then(|| format!("duration: {duration}")));
            options.extend(exit.map(|exit| format!("exit: R{exit}")));
        }
        let kind = request.kind.keyword();
        options.extend(request.urgent.then(|| "urgent".into()));
        if !request.cancels.is_empty() {
            options.push(format!("cancels: [{}]", tags(&request.cancels)));
        }
        format!("{kind} R{id} {{ {} }}", options.join(", "))
    });
    if !chart.requests.is_empty() {
        lines.extend(braced("requests".into(), requests.collect()));
    }
    let subsets = chart.subsets.iter().enumerate().map(|(id, subset)| {
        let states = subset.states.iter().map(|state| format!("S{state}"));
        let without = states.chain(subset.tags.iter().map(|tag| format!("tag R{tag}")));
        format!(
            "U{id} without [{}] while w.flag({id});",
            join(without, ", ", |name| name)
        )
    });
    if !chart.subsets.is_empty() {
        lines.extend(braced("subsets".into(), subsets.collect()));
    }
    lines
}

fn tags(tags: &[usize]) -> String {
    join(tags, ", ", |tag| format!("R{tag}"))
}

/// The fields and hooks of a state, and the transitions that no file holds.
fn behaviour(chart: &Chart, id: StateId) -> Vec<String> {
    let state = &chart.states[id];
    let mut lines = Vec::new();
    for field in state.fields.iter().map(|&field| &chart.fields[field]) {
        let default = match id {
            ROOT => format!(" = Token::new({})", field.label),
            _ => format!(" = {}.make({}, 0)", code::world(chart), field.label),
        };
        lines.push(format!(
            "{}: Token{};",
            field.name,
            when(field.has_default, &default)
        ));
    }
    for (keyword, hooks) in [
        ("enter", &state.enter),
        ("exit", &state.exit),
        ("suspend", &state.suspend),
        ("resume", &state.resume),
    ] {
        lines.extend(
            hooks
                .iter()
                .map(|hook| code::state_hook(chart, keyword, hook)),
        );
    }
    for (place, hook) in state.tick.iter().enumerate() {
        lines.push(format!(
            "{}{}",
            when(state.eager.contains(&place), "#[eager] "),
            code::state_hook(chart, "tick", hook)
        ));
    }
    lines.extend(transitions(chart, id, chart.home(id)));
    lines
}

/// The transitions of a state that are written in the machine with the root `home`.
fn transitions(chart: &Chart, id: StateId, home: StateId) -> Vec<String> {
    let written = chart.states[id]
        .transitions
        .iter()
        .filter(|it| !it.in_file && it.home == home);
    written
        .map(|written| match written.template {
            Some(label) => format!("use t{label};"),
            None => transition(chart, written),
        })
        .collect()
}

fn items(chart: &Chart, id: StateId) -> Vec<String> {
    let state = &chart.states[id];
    let mut lines = behaviour(chart, id);
    if !state.tags.is_empty() {
        lines.push(format!("tags [{}];", tags(&state.tags)));
    }
    lines.extend(
        state
            .links
            .iter()
            .map(|link| match (link.is_then, link.cost) {
                (true, _) => format!("then S{};", link.target),
                (false, 1) => format!("link S{};", link.target),
                (false, cost) => format!("link S{} cost {cost};", link.target),
            }),
    );
    lines.extend(state.busy.map(|flag| format!("busy while w.flag({flag});")));
    for &child in &state.children {
        let initial = when(chart.states[child].marked_initial, "initial ");
        if chart.states[child].is_used {
            lines.extend(braced(
                format!("{initial}state S{child} = U{child}(w)"),
                transitions(chart, child, chart.home(id)),
            ));
            continue;
        }
        let kind = match chart.states[child].kind {
            Kind::Plain => "",
            Kind::Parallel => "parallel ",
            Kind::Final => "final ",
        };
        lines.extend(braced(
            format!("{initial}{kind}state S{child}"),
            items(chart, child),
        ));
    }
    lines
}

fn transition(chart: &Chart, transition: &Transition) -> String {
    let trigger = match transition.trigger {
        Trigger::When => "when".into(),
        Trigger::Decide => "decide".into(),
        Trigger::Signal(Pattern::Named(Name::Count)) => "on signal Count { count }".into(),
        Trigger::Signal(Pattern::CountOf(n)) => format!("on signal Count {{ count: {n} }}"),
        Trigger::Signal(signal) => format!("on signal {}", pattern(signal)),
        Trigger::Event(event) if transition.defers() => format!("defer {}", pattern(event)),
        Trigger::Event(event) => format!("on {}", pattern(event)),
        Trigger::Error(Pattern::Any) => "on error _".into(),
        Trigger::Error(error) => format!(
            "on error Event::{}",
            pattern(error).replace("| ", "| Event::")
        ),
        Trigger::After(wait) => format!("after {}", delay(chart, wait)),
        Trigger::Every(period) => format!("every {}", delay(chart, period)),
        Trigger::Initial => "initial".into(),
        Trigger::Done => format!(
            "on done{}",
            join(transition.done_in, "", |it| format!(" S{it}"))
        ),
        Trigger::Always => "always".into(),
    };
    let guard = join(&transition.guard, "", |guard| {
        let keyword = when(transition.trigger != Trigger::When, " if");
        format!("{keyword} {}", code::guard(chart, guard))
    });
    let target = join(
        transition.target.iter().filter(|_| !transition.defers()),
        "",
        |target| {
            let arrow = when(transition.trigger != Trigger::Decide, " =>");
            format!(
                "{arrow}{} {}",
                when(transition.reenter, " reenter"),
                tree(chart, target)
            )
        },
    );
    let effect = join(&transition.effect, "", |hook| {
        format!(" do {}", code::hook(chart, hook))
    });
    let cooldown = join(transition.cooldown, "", |it| {
        format!("#[cooldown({})] ", delay(chart, it))
    });
    format!("{cooldown}{trigger}{guard}{target}{effect};")
}

fn delay(chart: &Chart, delay: Delay) -> String {
    match delay {
        Delay::Fixed(delay) => format!("{delay}{}", when(chart.clock != Clock::Ticks, "ms")),
        Delay::Computed { label } => format!(
            "{}::from_ms({}.roll({label}, 0) as i32 * {})",
            code::clock_type(chart.clock),
            code::world(chart),
            chart.clock.grain()
        ),
    }
}

fn pattern(pattern: Pattern) -> String {
    match pattern {
        Pattern::Named(Name::Count) => "Count(count)".into(),
        Pattern::Named(Name::Gift) => "Gift { gift }".into(),
        Pattern::Named(name) => format!("{name:?}"),
        Pattern::CountOf(n) => format!("Count({n})"),
        Pattern::PingOrPong => "Ping | Pong".into(),
        Pattern::Any => "_".into(),
    }
}

fn tree(chart: &Chart, whole: &Tree) -> String {
    match whole {
        Tree::Leaf(leaf) => target(chart, leaf),
        Tree::Do(leaf, effect) => {
            format!("{} do {}", target(chart, leaf), code::hook(chart, effect))
        }
        Tree::If(guard, yes, no) => {
            let no = join(no, "", |no| match **no {
                Tree::If(..) => format!(" else {}", tree(chart, no)),
                _ => format!(" else {{ {} }}", tree(chart, no)),
            });
            format!(
                "if {} {{ {} }}{no}",
                code::guard(chart, guard),
                tree(chart, yes)
            )
        }
        Tree::Choice {
            roll,
            arms,
            otherwise,
        } => {
            let head = roll.map_or("best".into(), |it| {
                format!("random(({} as f32 - 1.0) / 4.0)", code::roll(chart, it))
            });
            let arms = join(arms, ", ", |(roll, arm)| {
                format!(
                    "{} as i32 - 2 => {}",
                    code::roll(chart, *roll),
                    tree(chart, arm)
                )
            });
            format!(
                "{head} {{ {arms} }}{}",
                join(otherwise, "", |it| format!(" else {}", tree(chart, it)))
            )
        }
        Tree::Match(roll, arms) => {
            let [low, middle, high] = arms.each_ref().map(|arm| tree(chart, arm));
            let (label, roll) = (roll.label, code::roll(chart, *roll));
            format!("match {roll} {{ 0..3 => {low}, v{label} @ 3..6 => {middle}, _ => {high} }}")
        }
    }
}

fn target(chart: &Chart, target: &Target) -> String {
    let (fresh, memory, otherwise) = match target {
        Target::Stay => return "stay".into(),
        Target::Pass => return "pass".into(),
        Target::Defer => unreachable!("it is written as a trigger"),
        Target::Within(state) => return format!("within {}", code::state_name(*state)),
        Target::States(states) => return entry(chart, states),
        Target::Next(states) => return format!("next{}", values(chart, states)),
        Target::Push(states) => return format!("push {}", entry(chart, states)),
        Target::Unwind(states) => return format!("unwind {}", entry(chart, states)),
        Target::Pop(otherwise) => (&false, "pop".into(), otherwise),
        Target::History {
            of,
            deep,
            fresh,
            otherwise,
        } => (
            fresh,
            format!("{}history(S{of})", when(*deep, "deep_")),
            otherwise,
        ),
        Target::Previous {
            except,
            fresh,
            otherwise,
        } => {
            let list = format!(
                "(except {})",
                join(except, ", ", |&id| code::state_name(id))
            );
            (
                fresh,
                format!("previous{}", when(!except.is_empty(), &list)),
                otherwise,
            )
        }
    };
    let otherwise = join(otherwise, "", |states| {
        format!(" else {}", entry(chart, states))
    });
    format!("{}{memory}{otherwise}", when(*fresh, "fresh "))
}

/// The braces of a target, if it has any.
fn values(chart: &Chart, entry: &Entry) -> String {
    let name = |field: usize| &chart.fields[field].name;
    let values = join(&entry.values, ", ", |&(field, value)| {
        let value = match value {
            Value::Bare(source) if name(source) == name(field) => return name(field).clone(),
            Value::Bare(source) => name(source).clone(),
            Value::Taken(source) => format!("take!({}).upgrade()", name(source)),
            Value::Gift => "gift".into(),
            Value::Made(roll) => format!(
                "{}.make({}, {})",
                code::world(chart),
                roll.label,
                code::number(chart, roll.shown)
            ),
        };
        format!("{}: {value}", name(field))
    });
    when(!values.is_empty(), &format!(" {{ {values} }}")).into()
}

fn entry(chart: &Chart, entry: &Entry) -> String {
    let mut states: Vec<_> = (entry.states.iter())
        .map(|&state| match chart.states[state].parent {
            Some(parent) if parent != chart.home(parent) && state % 3 == 0 => {
                format!("S{parent}.S{state}")
            }
            _ => format!("S{state}"),
        })
        .collect();
    states[0] += &values(chart, entry);
    one_or_list(&states)
}
