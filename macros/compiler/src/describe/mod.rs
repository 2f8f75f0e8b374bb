//! Packs a machine's description in the layout that `tickstate::Graph` reads.

mod goals;

use std::collections::HashMap;

pub use goals::{Goal, goals, places};

use crate::model::{
    Attribute, Cond, Construct, Delay, Effect, Kind, Model, Operand, OperandKind, Pattern, Quantum,
    State, StateId, Target, TransitionId, Trigger, Value,
};
use crate::plan::{Case, MemoryKind, Plan};
use crate::syntax::{Constant, Segment, Stacking, UseId};
use crate::tokens;

/// The number that a graph gives a `defer`, among the kinds of trigger.
const DEFER: usize = 10;

/// The kinds of edge, in the order that a graph numbers them.
#[derive(Clone, Copy)]
enum Edge {
    State,
    History,
    DeepHistory,
    Previous,
    Stay,
    Pass,
    Within,
    Push,
    Pop,
    Unwind,
}

/// Every string end to end, and where each one ends.
#[derive(Default)]
struct Strings {
    text: String,
    ends: Vec<usize>,
    known: HashMap<String, usize>,
}

impl Strings {
    fn push(&mut self, string: &str) -> usize {
        self.text.push_str(string);
        self.ends.push(self.text.len());
        self.ends.len() - 1
    }

    fn add(&mut self, string: &str) -> usize {
        if let Some(&index) = self.known.get(string) {
            return index;
        }
        let index = self.push(string);
        self.known.insert(string.to_owned(), index);
        index
    }
}

/// The words and the text of the machine's `GRAPH`.
pub fn graph(plan: &Plan<'_>) -> (Vec<u8>, String) {
    let model = plan.model;
    let mut strings = Strings::default();
    strings.add("");
    strings.add(&crate::names::unraw(&model.header.name));
    let mut states = Vec::new();
    let mut transitions = Vec::new();
    let mut edges = Vec::new();
    let mut requests = Vec::new();
    let optional = |cond: &Option<Cond>| {
        cond.as_ref()
            .map_or(String::new(), |cond| condition(model, cond))
    };
    for state in &model.states {
        let busy = joined(
            state.busy.iter().map(|(_, cond)| condition(model, cond)),
            " || ",
        );
        states.extend(
            [&state.name.text, &state.label, &description(state), &busy]
                .map(|text| strings.add(text)),
        );
        states.extend([
            strings.ends.len(),
            state.tags.len(),
            state.parent.map_or(0, |parent| parent.0),
            state.end,
        ]);
        for &tag in &state.tags {
            strings.push(&model.tags[tag].text);
        }
        let kind = match state.kind {
            Kind::Plain => usize::from(!state.children.is_empty()),
            Kind::Parallel => 2,
            Kind::Final => 3,
        };
        states.extend([
            kind,
            state
                .initial
                .filter(|_| state.initial_transition.is_none())
                .map_or(0, |initial| initial.0),
            state.transitions.start,
            state.transitions.len(),
            strings.add(state.root_of.map_or("", |id| &model[id].name)),
        ]);
    }
    let listed = || model.transition_ids().filter(|&id| !model.is_alarm(id));
    for id in listed() {
        let transition = &model[id];
        let (kind, text) = shown_trigger(model, id);
        let cooldown = transition
            .cooldown
            .as_ref()
            .map(|it| delay(model, it, transition.written_in));
        let kind = if transition.defers() { DEFER } else { kind };
        let guard = optional(&transition.guard);
        let effects = transition.effects.iter();
        let actions = joined(effects.filter_map(|effect| action(model, effect)), ", ");
        let ways = edges_of(plan, id, &transition.target, "");
        transitions.extend([
            transition.source.0,
            kind,
            strings.add(&text),
            strings.add(&guard),
            strings.add(&actions),
            edges.len() / 3,
            ways.len(),
            strings.add(&cooldown.unwrap_or_default()),
        ]);
        for (kind, target, branch, _) in ways {
            edges.extend([kind as usize, target.0, strings.add(&branch)]);
        }
    }
    for request in &model.requests {
        requests.extend([
            strings.add(&request.rule.name.text),
            request.rule.kind as usize,
            request.rule.priority.cast_unsigned() as usize,
        ]);
    }
    let mut words = vec![
        model.states.len(),
        listed().count(),
        edges.len() / 3,
        model.requests.len(),
    ];
    words.extend([states, transitions, edges, requests, vec![0], strings.ends].concat());
    let bytes = words.iter().flat_map(|&word| (word as u32).to_le_bytes());
    (bytes.collect(), strings.text)
}

/// A transition in words: what makes it happen, and each destination with the branch to it.
pub fn transition(plan: &Plan<'_>, id: TransitionId) -> (String, Vec<(String, String)>) {
    let model = plan.model;
    let words: String = trigger_words(model, id);
    let cause = match (cause(model, id), &model[id].guard) {
        (Trigger::Tick, Some(guard)) => format!("when {}", condition(model, guard)),
        (_, Some(guard)) => format!("{words} if {}", condition(model, guard)),
        (_, None) => words,
    };
    let mut ways = Vec::new();
    for (kind, state, branch, _) in edges_of(plan, id, &model[id].target, "") {
        let target = edge(model, kind, state);
        ways.push((target, branch));
    }
    ways.dedup();
    (cause, ways)
}

/// What makes a transition a candidate, as a block writes it.
pub fn trigger_words(model: &Model, id: TransitionId) -> String {
    let (_, text) = shown_trigger(model, id);
    match cause(model, id) {
        Trigger::Tick => "each tick".to_owned(),
        Trigger::Signal(_) => format!("on signal {text}"),
        Trigger::After(_) => format!("after {text}"),
        Trigger::Every(_) => format!("every {text}"),
        Trigger::Event(_) if model[id].defers() => format!("defer {text}"),
        Trigger::Event(_) => format!("on {text}"),
        Trigger::Error(_) => format!("on error {text}"),
        Trigger::Initial => "initial".to_owned(),
        Trigger::Done => format!("on done {text}").trim_end().to_owned(),
        Trigger::Always => "always".to_owned(),
        Trigger::Link { then: false, .. } => format!("link cost {text}"),
        Trigger::Link { then: true, .. } => "then".to_owned(),
    }
}

/// An edge as the target that was written.
fn edge(model: &Model, kind: Edge, state: StateId) -> String {
    let name = &model[state].label;
    match kind {
        Edge::State => name.clone(),
        Edge::History => format!("history({name})"),
        Edge::DeepHistory => format!("deep_history({name})"),
        Edge::Previous => "previous".to_owned(),
        Edge::Stay => "stay".to_owned(),
        Edge::Pass => "pass".to_owned(),
        Edge::Within => format!("within {name}"),
        Edge::Push => format!("push {name}"),
        Edge::Pop => "pop".to_owned(),
        Edge::Unwind => format!("unwind {name}"),
    }
}

fn joined(parts: impl Iterator<Item = String>, with: &str) -> String {
    parts.collect::<Vec<_>>().join(with)
}

fn description(state: &State) -> String {
    let docs = state.attrs.iter().filter_map(Attribute::doc);
    let mut lines: Vec<String> = state.description.iter().cloned().collect();
    lines.extend(docs.map(|line| line.trim().to_owned()));
    lines.join("\n")
}

/// The trigger to show: for an event that the state itself sends, what makes it do so.
fn cause(model: &Model, id: TransitionId) -> &Trigger {
    let own = &model[id].trigger;
    let state = &model[model[id].source];
    let Some([only]) = own.pattern().map(|pattern| &pattern.alternatives[..]) else {
        return own;
    };
    let is_awaited = |event: &crate::names::Name| event.rust == only.name.rust;
    match state.alarms.iter().find(|(_, event)| is_awaited(event)) {
        Some(&(alarm, _)) => &model[alarm].trigger,
        None if state.done_event.as_ref().is_some_and(is_awaited) => &Trigger::Done,
        None => own,
    }
}

/// The kind and the text of the trigger that is shown for a transition, with the final state that an `on done` names.
fn shown_trigger(model: &Model, id: TransitionId) -> (usize, String) {
    let (kind, text) = trigger(model, cause(model, id), model[id].written_in);
    (
        kind,
        model[id]
            .done_in
            .map_or(text, |state| model[state].name.text.clone()),
    )
}

/// The kind of a trigger as a graph numbers it, and its text.
pub fn trigger(model: &Model, trigger: &Trigger, written_in: UseId) -> (usize, String) {
    match trigger {
        Trigger::Tick => (0, String::new()),
        Trigger::Signal(awaited) => (1, pattern(awaited)),
        Trigger::After(wait) => (2, delay(model, wait, written_in)),
        Trigger::Event(awaited) => match awaited.alternatives.first() {
            // The other alternatives are what this wildcard covers.
            Some(first) if model.dialect.spelled && first.name.text.ends_with(".*") => {
                (3, first.name.text.clone())
            }
            _ => (3, pattern(awaited)),
        },
        Trigger::Done => (4, String::new()),
        Trigger::Always => (5, String::new()),
        Trigger::Every(period) => (8, delay(model, period, written_in)),
        Trigger::Error(awaited) => (
            9,
            awaited.whole.as_ref().map_or("_".to_owned(), tokens::text),
        ),
        Trigger::Initial => (11, String::new()),
        Trigger::Link { cost, then } => (6 + usize::from(*then), (*cost as f64 / 1e6).to_string()),
    }
}

/// A variant's name and its payload, spaced as Rust spaces them.
fn with_payload(name: &str, payload: &proc_macro2::TokenStream) -> String {
    let payload = tokens::text(payload);
    let space = if payload.starts_with('{') { " " } else { "" };
    format!("{name}{space}{payload}")
}

fn pattern(pattern: &Pattern) -> String {
    let alternatives = pattern.alternatives.iter().map(|one| {
        if one.name.loc.in_file() {
            one.name.text.clone()
        } else {
            with_payload(&one.name.text, &one.payload)
        }
    });
    if pattern.alternatives.is_empty() {
        "_".to_owned()
    } else {
        joined(alternatives, " | ")
    }
}

/// A delay as text. Snapshots name each `after` by it, so its spelling is part of their format.
pub fn delay(model: &Model, delay: &Delay, written_in: UseId) -> String {
    let nanos = match (delay, model.quantum(written_in)) {
        (Delay::Rust(code), _) => return tokens::text(&code.written),
        (Delay::Data(value), _) => return operand(model, value),
        (Delay::Fixed(counts), Quantum::Count(None)) => return counts.to_string(),
        (Delay::Fixed(counts), Quantum::Count(Some(rate))) => rate.time_of(*counts),
        (Delay::Fixed(nanos), Quantum::Nanosecond) => *nanos,
    };
    crate::syntax::time_text(nanos)
}

/// A part of a hook or a `do` as text, unless it is a block of Rust or raises an event.
pub fn action(model: &Model, effect: &Effect) -> Option<String> {
    let action = match effect {
        Effect::Action(action) => action,
        Effect::Set(variable, value) => {
            return Some(format!("{} = {}", variable.text, operand(model, value)));
        }
        Effect::Call(call) => return Some(operand(model, call)),
        Effect::Run(_) | Effect::Raise(_) => return None,
    };
    Some(match action {
        Construct::Rust(code) => tokens::text(&code.written),
        Construct::Variant(name, code) => with_payload(&name.text, &code.written),
        Construct::Data(name, fields) if fields.is_empty() => name.text.clone(),
        Construct::Data(name, fields) => {
            let values = fields.iter().map(|(_, value)| operand(model, value));
            format!("{name}({})", joined(values, ", "))
        }
    })
}

/// A guard as text, with named conditions by name.
pub fn condition(model: &Model, cond: &Cond) -> String {
    let part = |part: &Cond| match part {
        Cond::Any(inner) if inner.len() > 1 => format!("({})", condition(model, part)),
        _ => condition(model, part),
    };
    match cond {
        Cond::Rust(code) => tokens::text(&code.written),
        Cond::Let(pattern, value) => format!(
            "let {} = {}",
            tokens::text(pattern),
            tokens::text(&value.written)
        ),
        Cond::Named(name, _) => name.text.clone(),
        Cond::In(state) => format!("is_in!({})", model[*state].label),
        Cond::Not(inner) if matches!(**inner, Cond::All(_) | Cond::Any(_) | Cond::Compare(..)) => {
            format!("!({})", condition(model, inner))
        }
        Cond::Not(inner) => format!("!{}", condition(model, inner)),
        Cond::All(parts) if parts.is_empty() => "true".to_owned(),
        Cond::Any(parts) if parts.is_empty() => "false".to_owned(),
        Cond::All(parts) => joined(parts.iter().map(part), " && "),
        Cond::Any(parts) => joined(parts.iter().map(part), " || "),
        Cond::Compare(sides, _) => {
            let [left, right] = [&sides.0, &sides.2].map(|side| operand(model, side));
            format!("{left} {} {right}", sides.1.symbol())
        }
        Cond::Truth(value) => operand(model, value),
    }
}

/// A file's operand as text. Two operands that read the same here are the same.
pub fn operand(model: &Model, value: &Operand) -> String {
    match &value.kind {
        OperandKind::Constant(Constant::Null) => "null".to_owned(),
        OperandKind::Constant(Constant::Bool(value)) => value.to_string(),
        OperandKind::Constant(Constant::Integer(value)) => value.to_string(),
        OperandKind::Constant(Constant::Float(value)) => format!("{value:?}"),
        OperandKind::Constant(Constant::Text(value)) => format!("{value:?}"),
        OperandKind::Access(origin, steps) => {
            let steps = steps.iter().map(|step| match step {
                Segment::Field(name) => format!(".{name}"),
                Segment::Method(name) => format!(".{name}()"),
                Segment::Index(index) => format!("[{index}]"),
            });
            origin.text.clone() + &joined(steps, "")
        }
        OperandKind::Call(function, args) => {
            let args = args.iter().map(|arg| operand(model, arg));
            format!("{}({})", function.name, joined(args, ", "))
        }
        OperandKind::Test(cond) => format!("({})", condition(model, cond)),
        OperandKind::Given(..) => "_".to_owned(),
        OperandKind::Arithmetic(sides) => {
            let side = |side: &Operand, is_right: bool| match &side.kind {
                OperandKind::Arithmetic(inner)
                    if (inner.1.is_sum(), is_right) > (sides.1.is_sum(), false) =>
                {
                    format!("({})", operand(model, side))
                }
                _ => operand(model, side),
            };
            format!(
                "{} {} {}",
                side(&sides.0, false),
                sides.1.symbol(),
                side(&sides.2, true)
            )
        }
    }
}

fn number(model: &Model, value: &Value) -> String {
    match value {
        Value::Field(field, _) => model[*field].name.text.clone(),
        Value::Rust(code) => tokens::text(&code.written),
        Value::Data(value) => operand(model, value),
    }
}

/// Where a part of the target of `id` can lead, as `Flee | Hide`.
pub fn destinations(plan: &Plan<'_>, id: TransitionId, target: &Target) -> String {
    let mut names: Vec<String> = edges_of(plan, id, target, "")
        .into_iter()
        .map(|(kind, state, ..)| edge(plan.model, kind, state))
        .collect();
    names.dedup();
    names.join(" | ")
}

/// The kind, the state, the branch and the leaf of each edge of `target`, which the branch `way` leads to.
fn edges_of<'t>(
    plan: &Plan<'_>,
    id: TransitionId,
    target: &'t Target,
    way: &str,
) -> Vec<(Edge, StateId, String, &'t Target)> {
    let model = plan.model;
    let source = model[id].source;
    let mut edges = Vec::new();
    let mut inner: Vec<(String, &Target)> = Vec::new();
    let mut fallback = "else";
    match target {
        Target::None | Target::Defer => {}
        Target::Pass => edges.push((Edge::Pass, source, way.to_owned(), target)),
        Target::Do(then, effects) => {
            let actions = joined(effects.iter().filter_map(|it| action(model, it)), ", ");
            let way = if actions.is_empty() || way.is_empty() {
                way.to_owned()
            } else {
                format!("{way} do [{actions}]")
            };
            return edges_of(plan, id, then, &way);
        }
        Target::Stay => edges.push((Edge::Stay, source, way.to_owned(), target)),
        Target::States { destinations, .. } => {
            fallback = "no history";
            for one in destinations {
                let kind = match &one.history {
                    None if one.within => Edge::Within,
                    None => Edge::State,
                    Some(history) if history.deep => Edge::DeepHistory,
                    Some(_) => Edge::History,
                };
                edges.push((kind, one.state, way.to_owned(), target));
            }
        }
        Target::Previous(previous) => {
            fallback = "no previous";
            let kind = MemoryKind::Previous {
                lane: model[source].lane,
                except: previous.except.clone(),
            };
            let memories = plan.memories.iter().filter(|memory| memory.kind == kind);
            // Past this many, the edges would only bury a diagram.
            let is_kept = |case: &&Case| {
                !previous
                    .except
                    .iter()
                    .any(|&it| model.contains(it, case.state))
            };
            for case in memories.flat_map(|it| &it.cases).filter(is_kept).take(64) {
                edges.push((Edge::Previous, case.state, way.to_owned(), target));
            }
        }
        Target::Pop(..) => {
            fallback = "nothing suspended";
            edges.push((Edge::Pop, source, way.to_owned(), target));
        }
        Target::Stacked(stacking, then, _) => {
            let mut edges = edges_of(plan, id, then, way);
            for (kind, ..) in edges
                .iter_mut()
                .filter(|(kind, ..)| !matches!(kind, Edge::Stay | Edge::Pass))
            {
                *kind = if *stacking == Stacking::Push {
                    Edge::Push
                } else {
                    Edge::Unwind
                };
            }
            return edges;
        }
        Target::Choice(choice) => {
            let word = if choice.roll.is_some() {
                "weight"
            } else {
                "score"
            };
            inner.extend(
                choice
                    .arms
                    .iter()
                    .map(|(value, then)| (format!("{word} {}", number(model, value)), then)),
            );
        }
        Target::If { branches, .. } => {
            for (cond, then) in branches {
                inner.push((condition(model, cond), then));
            }
        }
        Target::Match { scrutinee, arms } => {
            let value = tokens::text(&scrutinee.written);
            for (pattern, guard, then) in arms {
                let mut branch = format!("{value} is {}", tokens::text(pattern));
                if let Some(guard) = guard {
                    branch = format!("{branch} if {}", condition(model, guard));
                }
                inner.push((branch, then));
            }
        }
    }
    for otherwise in target.fallbacks() {
        inner.push((fallback.to_owned(), otherwise));
    }
    for (branch, target) in inner {
        let comma = if way.is_empty() { "" } else { ", " };
        edges.extend(edges_of(plan, id, target, &format!("{way}{comma}{branch}")));
    }
    edges
}
