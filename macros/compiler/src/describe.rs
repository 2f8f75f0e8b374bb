//! Packs a machine's description in the layout that `tickstate::Graph` reads.

use std::collections::HashMap;

use crate::model::{
    Attribute, Cond, Construct, Delay, Effect, Kind, Model, Operand, OperandKind, Pattern, Quantum,
    State, StateId, Target, TransitionId, Trigger,
};
use crate::plan::{MemoryKind, Plan};
use crate::syntax::{Constant, Segment};
use crate::tokens;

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
    let (mut states, mut transitions, mut edges, mut requests) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for state in &model.states {
        let busy = state
            .busy
            .as_ref()
            .map_or_else(String::new, |busy| condition(model, busy));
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
        state
            .tags
            .iter()
            .for_each(|&tag| _ = strings.push(&model.tags[tag].text));
        let kind = match state.kind {
            Kind::Plain => usize::from(!state.children.is_empty()),
            Kind::Parallel => 2,
            Kind::Final => 3,
        };
        states.extend([
            kind,
            state.initial.map_or(0, |initial| initial.0),
            state.transitions.start,
            state.transitions.len(),
        ]);
    }
    let listed = || model.transition_ids().filter(|&id| !model.is_alarm(id));
    for id in listed() {
        let transition = &model[id];
        let (kind, text) = trigger(model, cause(model, id));
        let guard = transition
            .guard
            .as_ref()
            .map_or_else(String::new, |guard| condition(model, guard));
        let actions: Vec<String> = transition
            .effects
            .iter()
            .filter_map(|effect| action(model, effect))
            .collect();
        let mut ways = Vec::new();
        leaves(plan, id, &transition.target, "", &mut ways);
        transitions.extend([
            transition.source.0,
            kind,
            strings.add(&text),
            strings.add(&guard),
            strings.add(&actions.join(", ")),
            edges.len() / 3,
            ways.len(),
        ]);
        edges.extend(
            ways.into_iter()
                .flat_map(|(kind, target, branch)| [kind, target.0, strings.add(&branch)]),
        );
    }
    for request in &model.requests {
        requests.extend([
            strings.add(&request.rule.name.text),
            request.rule.kind as usize,
            request.rule.priority.cast_unsigned() as usize,
        ]);
    }
    let header = vec![
        model.states.len(),
        listed().count(),
        edges.len() / 3,
        model.requests.len(),
    ];
    let words = [
        header,
        states,
        transitions,
        edges,
        requests,
        vec![0],
        strings.ends,
    ]
    .concat();
    (
        words
            .into_iter()
            .flat_map(|word| (word as u32).to_le_bytes())
            .collect(),
        strings.text,
    )
}

/// A transition in words: what makes it happen, and each destination with the branch to it.
pub fn transition(plan: &Plan<'_>, id: TransitionId) -> (String, Vec<(String, String)>) {
    let model = plan.model;
    let (kind, text) = trigger(model, cause(model, id));
    let guard = model[id]
        .guard
        .as_ref()
        .map(|guard| condition(model, guard));
    let words = [
        "each tick",
        "on signal ",
        "after ",
        "on ",
        "on done",
        "always",
        "link cost ",
        "then",
    ][kind];
    let text = if words.ends_with(' ') {
        text.as_str()
    } else {
        ""
    };
    let cause = match guard {
        Some(guard) if kind == 0 => format!("when {guard}"),
        Some(guard) => format!("{words}{text} if {guard}"),
        None => format!("{words}{text}"),
    };
    let mut edges = Vec::new();
    leaves(plan, id, &model[id].target, "", &mut edges);
    let way = |(kind, state, branch): (usize, StateId, String)| {
        let name = &model[state].label;
        let target = match kind {
            0 => name.clone(),
            1 => format!("history({name})"),
            2 => format!("deep_history({name})"),
            3 => "previous".to_owned(),
            _ => "stay".to_owned(),
        };
        (target, branch)
    };
    let mut ways: Vec<(String, String)> = edges.into_iter().map(way).collect();
    ways.dedup();
    (cause, ways)
}

fn description(state: &State) -> String {
    let docs = state.attrs.iter().filter_map(Attribute::doc);
    let mut lines: Vec<String> = state.description.iter().cloned().collect();
    lines.extend(docs.map(|line| line.trim().to_owned()));
    lines.join("\n")
}

/// The trigger to show: for an event that the state itself sends, what makes it do so.
fn cause(model: &Model, id: TransitionId) -> &Trigger {
    let (own, state) = (&model[id].trigger, &model[model[id].source]);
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

/// The kind of a trigger as a graph numbers it, and its text.
pub fn trigger(model: &Model, trigger: &Trigger) -> (usize, String) {
    match trigger {
        Trigger::Tick => (0, String::new()),
        Trigger::Signal(awaited) => (1, pattern(awaited)),
        Trigger::After(wait) => (2, delay(model, wait)),
        Trigger::Event(awaited) => match awaited.alternatives.first() {
            // The other alternatives are what this wildcard covers.
            Some(first) if model.dialect.spelled && first.name.text.ends_with(".*") => {
                (3, first.name.text.clone())
            }
            _ => (3, pattern(awaited)),
        },
        Trigger::Done => (4, String::new()),
        Trigger::Always => (5, String::new()),
        Trigger::Link { cost, then } => (6 + usize::from(*then), (*cost as f64 / 1e6).to_string()),
    }
}

/// A variant's name and its payload, spaced as Rust spaces them.
fn with_payload(name: &str, payload: &proc_macro2::TokenStream) -> String {
    let payload = tokens::text(payload);
    format!(
        "{name}{}{payload}",
        if payload.starts_with('{') { " " } else { "" }
    )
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
        alternatives.collect::<Vec<_>>().join(" | ")
    }
}

/// A delay as text. Snapshots name each `after` by it, so its spelling is part of their format.
pub fn delay(model: &Model, delay: &Delay) -> String {
    let nanos = match (delay, model.clock.quantum) {
        (Delay::Rust(code), _) => return tokens::text(&code.written),
        (Delay::Data(value), _) => return operand(model, value),
        (Delay::Fixed(counts), Quantum::Count(None)) => return counts.to_string(),
        (Delay::Fixed(counts), Quantum::Count(Some(unit))) => counts.saturating_mul(unit),
        (Delay::Fixed(nanos), Quantum::Nanosecond) => *nanos,
    };
    let units = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1_000)];
    let (name, unit) = units
        .into_iter()
        .find(|(_, unit)| nanos % unit == 0)
        .unwrap_or(("ns", 1));
    format!("{}{name}", nanos / unit)
}

fn action(model: &Model, effect: &Effect) -> Option<String> {
    let Effect::Action(action) = effect else {
        return None;
    };
    Some(match action {
        Construct::Rust(code) => tokens::text(&code.written),
        Construct::Variant(name, code) => with_payload(&name.text, &code.written),
        Construct::Data(name, fields) if fields.is_empty() => name.text.clone(),
        Construct::Data(name, fields) => format!(
            "{}({})",
            name.text,
            fields
                .iter()
                .map(|(_, value)| operand(model, value))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    })
}

/// A guard as text, with named conditions by name.
pub fn condition(model: &Model, cond: &Cond) -> String {
    let joined = |parts: &[Cond], with: &str, empty: &str| {
        let part = |part: &Cond| {
            if matches!(part, Cond::Any(inner) if inner.len() > 1) {
                format!("({})", condition(model, part))
            } else {
                condition(model, part)
            }
        };
        if parts.is_empty() {
            empty.to_owned()
        } else {
            parts.iter().map(part).collect::<Vec<_>>().join(with)
        }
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
        Cond::All(parts) => joined(parts, " && ", "true"),
        Cond::Any(parts) => joined(parts, " || ", "false"),
        Cond::Compare(sides, _) => format!(
            "{} {} {}",
            operand(model, &sides.0),
            sides.1.symbol(),
            operand(model, &sides.2)
        ),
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
            steps
                .iter()
                .fold(origin.text.clone(), |path, step| match step {
                    Segment::Field(name) => format!("{path}.{name}"),
                    Segment::Method(name) => format!("{path}.{name}()"),
                    Segment::Index(index) => format!("{path}[{index}]"),
                })
        }
        OperandKind::Call(function, args) => format!(
            "{}({})",
            function.name.text,
            args.iter()
                .map(|arg| operand(model, arg))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        OperandKind::Test(cond) => format!("({})", condition(model, cond)),
    }
}

/// Adds the kind, target and branch of each edge of `target`, which `way` leads to.
fn leaves(
    plan: &Plan<'_>,
    id: TransitionId,
    target: &Target,
    way: &str,
    edges: &mut Vec<(usize, StateId, String)>,
) {
    let model = plan.model;
    let source = model[id].source;
    let mut inner: Vec<(String, &Target)> = Vec::new();
    match target {
        Target::None => {}
        Target::Stay => edges.push((4, source, way.to_owned())),
        Target::States { destinations, .. } => {
            for one in destinations {
                edges.push((
                    one.history
                        .as_ref()
                        .map_or(0, |history| 1 + usize::from(history.deep)),
                    one.state,
                    way.to_owned(),
                ));
                inner.extend(
                    one.history
                        .iter()
                        .flat_map(|history| &history.otherwise)
                        .map(|otherwise| ("no history".to_owned(), &**otherwise)),
                );
            }
        }
        Target::Previous(previous) => {
            let kind = MemoryKind::Previous {
                lane: model[source].lane,
                except: previous.except.clone(),
            };
            let cases = plan
                .memories
                .iter()
                .filter(|memory| memory.kind == kind)
                .flat_map(|memory| &memory.cases);
            // Past this many, the edges would only bury a diagram.
            edges.extend(cases.take(64).map(|case| (3, case.state, way.to_owned())));
            inner.extend(
                previous
                    .otherwise
                    .as_deref()
                    .map(|otherwise| ("no previous".to_owned(), otherwise)),
            );
        }
        Target::If {
            branches,
            otherwise,
        } => {
            inner.extend(
                branches
                    .iter()
                    .map(|(cond, then)| (condition(model, cond), then)),
            );
            inner.extend(
                otherwise
                    .as_deref()
                    .map(|otherwise| ("else".to_owned(), otherwise)),
            );
        }
        Target::Match { scrutinee, arms } => {
            inner.extend(arms.iter().map(|(pattern, guard, then)| {
                let guard = guard.as_ref().map_or_else(String::new, |guard| {
                    format!(" if {}", condition(model, guard))
                });
                (
                    format!(
                        "{} is {}{guard}",
                        tokens::text(&scrutinee.written),
                        tokens::text(pattern)
                    ),
                    then,
                )
            }))
        }
    }
    for (branch, target) in inner {
        leaves(
            plan,
            id,
            target,
            &if way.is_empty() {
                branch
            } else {
                format!("{way}, {branch}")
            },
            edges,
        );
    }
}
