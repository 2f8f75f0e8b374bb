//! Turns a chart into the syntax tree.

mod actions;
mod entries;
mod events;
mod guards;
mod names;
mod targets;
mod transitions;

use std::collections::HashSet;

use self::actions::Labels;
use self::events::Events;
use self::guards::Guards;
use self::names::Names;
use super::config::{self, Chart, Text};
use crate::diagnostic::Diagnostics;
use crate::limits;
use crate::names::Name;
use crate::syntax::{Body, Dialect, Hook, Kind, Limits, Moment, State};

/// Where XState 5 differs from a block.
const DIALECT: Dialect = Dialect {
    self_target_stays: true,
    parallel_stays: true,
    history_stays: true,
    regions_shield: true,
    always_reenters: true,
    always_rests: true,
    finish_exits: true,
    milliseconds: true,
    spelled: true,
    lenient: true,
};

struct Translator<'a> {
    chart: &'a Chart<'a>,
    block: &'a Body,
    diags: &'a mut Diagnostics,
    /// For each state, the states that its `initial` names, or a history state's `target`.
    defaults: Vec<Vec<usize>>,
    states: Names,
    tags: Names,
    actions: Names,
    events: Events,
    guards: Guards,
    labels: Labels,
    /// Inline code that has been reported.
    refused: HashSet<String>,
    /// Actions and raised events so far.
    effects: usize,
    raises: usize,
}

/// The machine that `chart` describes, with names that follow what `block` declares.
pub fn body(chart: &Chart, block: &Body, diags: &mut Diagnostics) -> Body {
    let loc = &chart.states[0].key.loc;
    let mut body = Body::new(loc.clone());
    body.dialect = DIALECT;
    if let Some(extra) = chart.states.get(limits::STATES + 1) {
        let message = format!("a machine can have at most {} states", limits::STATES);
        diags.error(&extra.key.loc, message);
        return body;
    }

    let defaults = targets::defaults(chart, diags);
    entries::check(chart, &defaults, diags);
    let pascal = |written: &Text| Name::pascal(&written.text, written.loc.clone());
    let states = chart.states[1..].iter().filter(|state| !state.is_history());
    let states = states.map(|state| pascal(&state.key)).collect();
    let tags = chart.states.iter().flat_map(|state| &state.tags);
    let mut mentioned = HashSet::new();
    state_names(&block.root, &mut mentioned);
    mentioned.remove("Root");
    let labels = Labels::new(chart);
    let mut translator = Translator {
        chart,
        block,
        diags,
        defaults,
        states: Names::new(states, &mentioned, &["Root"]),
        tags: Names::new(tags.map(pascal).collect(), &HashSet::new(), &[]),
        actions: actions::names(chart, &labels, block),
        events: Events::new(chart, &labels, block),
        guards: Guards::new(chart, block),
        labels,
        refused: HashSet::new(),
        effects: 0,
        raises: 0,
    };
    body.root = translator.state(0, body.root.name);
    body.events = Some(translator.events.names.to_enum(loc));
    body.actions = Some(translator.actions.to_enum(loc));
    body.work = translator.work();
    body.limits = translator.limits();
    body.event_aliases = translator.events.aliases();
    body
}

fn state_names<'a>(state: &'a State, names: &mut HashSet<&'a str>) {
    names.insert(&state.name.rust);
    for child in &state.children {
        state_names(child, names);
    }
}

impl Translator<'_> {
    fn state(&mut self, index: usize, name: Name) -> State {
        let chart = self.chart;
        let node = &chart.states[index];
        let mut state = State::new(name);
        state.description = node.description.clone();
        state.kind = match node.kind {
            config::Kind::Parallel => Kind::Parallel,
            config::Kind::Final => Kind::Final,
            _ => Kind::Plain,
        };
        state.tags = (node.tags.iter())
            .map(|tag| self.tags.get(&tag.text, &tag.loc))
            .collect();

        let mut enter = self.effects(&node.entry);
        let mut exit = self.effects(&node.exit);
        for invoke in &node.invokes {
            enter.push(self.invoke_action("start", invoke, &invoke.input));
            exit.push(self.invoke_action("stop", invoke, &[]));
        }
        if let Some(initial) = &node.default {
            enter.extend(self.effects(&initial.actions));
        }
        for (moment, effects) in [(Moment::Enter, enter), (Moment::Exit, exit)] {
            let hook = |effect| Hook::new(moment, effect);
            state.hooks.extend(effects.into_iter().map(hook));
        }
        if self.events.completing.contains(&index) {
            self.raises += 1;
            state.done_event = Some(self.events.name(&events::done_event(node), &node.key.loc));
        }
        state.transitions = self.transitions(index);
        for after in &node.after {
            let event = events::after_event(node, &after.key);
            let event = self.events.name(&event, &after.key.loc);
            state.alarms.push((transitions::delay(&after.key), event));
        }

        let mut initial = self.defaults[index].first().copied();
        if let Some(default) = initial {
            state.initial_history = self.history(default);
            initial = self.first_visit(default).first().copied();
        }
        for child in chart.substates(index) {
            let key = &chart.states[child].key;
            let mut made = self.state(child, self.states.get(&key.text, &key.loc));
            let is_initial = initial.is_some_and(|first| chart.is_within(first, child));
            made.initial = is_initial.then(|| key.loc.clone());
            state.children.push(made);
        }
        state
    }

    /// XState has no limits, so these leave room for everything in the chart to happen several
    /// times in one call. They take stack during a call, and nothing in the machine.
    fn limits(&self) -> Limits {
        const ROUNDS: usize = 4;
        let states = self.chart.states.iter();
        let always: usize = states.map(|state| state.always.len()).sum();
        let room =
            |count: usize, least: usize| Some((ROUNDS * count).clamp(least, limits::CAPACITY));
        Limits {
            queue: room(self.raises, 16),
            cascade: room(self.raises + always, 256),
            actions: room(self.effects, 64),
            deferred: None,
            stack: None,
        }
    }

    /// Reports code that is not in the file, or is not Rust. `line` would stand in for it.
    fn refuse_inline_code(&mut self, kind: &str, name: &Name, line: &str) {
        if self.refused.insert(line.to_owned()) {
            let message = format!(
                "the {kind} `{}` is inline code, which has no static meaning",
                name.text
            );
            self.diags.error(&name.loc, message).help(format!(
                "give the {kind} a name in the file and write it in Rust, or leave the file as it \
                 is and add to the block: `{line}`"
            ));
        }
    }
}
