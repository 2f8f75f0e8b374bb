//! The events of a chart: those it names, those that XState makes, and wildcards over both.

use std::collections::{BTreeMap, HashMap, HashSet};

use proc_macro2::TokenStream;

use super::actions::Labels;
use super::names::{self, Names, name};
use crate::front::xstate::config::{Action, Chart, Invoke, InvokeEvent, Kind, State, Text};
use crate::names::{Name, pascal_case};
use crate::source::Loc;
use crate::syntax::{Body, Pattern};

pub struct Events {
    pub names: Names,
    /// XState 4's spellings of the events that XState makes, each with that of XState 5.
    aliases: BTreeMap<String, String>,
    /// The states whose completion is an event that can have an effect.
    pub completing: HashSet<usize>,
}

impl Events {
    pub fn new(chart: &Chart, labels: &Labels, block: &Body) -> Self {
        let mut written = Vec::new();
        let mut aliases = BTreeMap::new();
        let mut completing = HashSet::new();
        let handlers = chart.states.iter().flat_map(|state| &state.on);
        let named: HashSet<&str> = handlers.map(|on| on.key.text.as_str()).collect();
        // Even an event that nothing takes makes XState try each `always` again.
        let all_heard = chart.states.iter().any(|state| !state.always.is_empty())
            || named.contains("*")
            || named
                .iter()
                .any(|key| key.starts_with("xstate.") && is_wildcard(key));

        for (index, state) in chart.states.iter().enumerate() {
            let key = pascal_case(&state.key.text);
            let done = done_event(state);
            let old = format!("done.state.{}", state.id);
            let completes = index != 0 && may_complete(chart, index);
            let heard = all_heard || named.contains(&*done) || named.contains(&*old);
            if !state.on_done.is_empty() || (completes && heard) {
                written.push(name(&done, format!("DoneState{key}"), &state.key.loc));
                aliases.insert(old, done);
                completing.extend(completes.then_some(index));
            }
            for after in &state.after {
                // The `x` keeps `pascal_case` from putting an `N` before a number.
                let delay = pascal_case(&format!("x {}", after.key.text)).split_off(1);
                let event = after_event(state, &after.key);
                written.push(name(&event, format!("After{delay}{key}"), &after.key.loc));
            }
            for invoke in &state.invokes {
                for &(kind, _) in &invoke.events {
                    let event = invoke_event(invoke, kind);
                    let rust = format!("{}{kind:?}", pascal_case(labels.of(invoke)));
                    written.push(name(&event, rust, &invoke.id.loc));
                    let old = match kind {
                        InvokeEvent::Done => "done.invoke",
                        InvokeEvent::Error => "error.platform",
                        InvokeEvent::Snapshot => continue,
                    };
                    aliases.insert(format!("{old}.{}", invoke.id.text), event);
                }
            }
        }
        for state in &chart.states {
            let raised = state.actions().filter_map(|action| match action {
                Action::Raise(event) => Some(&event.name),
                Action::Named(_) => None,
            });
            for event in state.on.iter().map(|on| &on.key).chain(raised) {
                if !aliases.contains_key(&event.text) {
                    let rust = match event.text.as_str() {
                        "*" => "Any".to_owned(),
                        text if is_wildcard(text) => pascal_case(text) + "Any",
                        text => pascal_case(text),
                    };
                    written.push(name(&event.text, rust, &event.loc));
                }
            }
        }
        Self {
            names: Names::new(written, &names::variants(block.events.as_ref()), &[]),
            aliases,
            completing,
        }
    }

    pub fn name(&self, text: &str, loc: &Loc) -> Name {
        let text = self.aliases.get(text).map_or(text, String::as_str);
        self.names.get(text, loc)
    }

    /// The pattern for a key of `on`. `a.*` covers `a` and all that start with `a.`.
    pub fn pattern(&self, key: &str, loc: &Loc) -> Pattern {
        let mut covered = Vec::new();
        if key != "*" {
            covered.push(key);
        }
        if let Some(stem) = key.strip_suffix(".*") {
            covered.extend(self.names.starting_with(stem).filter(|&text| {
                text != key && matches!(text[stem.len()..].chars().next(), None | Some('.'))
            }));
        }
        let variants = covered
            .into_iter()
            .map(|text| (self.name(text, loc), TokenStream::new()));
        Pattern {
            binder: None,
            variants: variants.collect(),
        }
    }

    /// The older spelling of each event that has one.
    pub fn aliases(&self) -> HashMap<String, String> {
        let pairs = self.aliases.iter();
        pairs.map(|(old, new)| (new.clone(), old.clone())).collect()
    }
}

pub fn is_wildcard(key: &str) -> bool {
    key == "*" || key.ends_with(".*")
}

fn may_complete(chart: &Chart, state: usize) -> bool {
    let is_final = |child: usize| chart.states[child].kind == Kind::Final;
    let mut children = chart.substates(state);
    match chart.states[state].kind {
        Kind::Parallel => children.all(|child| is_final(child) || may_complete(chart, child)),
        _ => children.any(is_final),
    }
}

/// The event for a state's `onDone`.
pub fn done_event(state: &State) -> String {
    format!("xstate.done.state.{}", state.id)
}

/// The event for one delay of a state's `after`.
pub fn after_event(state: &State, delay: &Text) -> String {
    format!("xstate.after.{}.{}", delay.text, state.id)
}

/// The event for an invoke's `onDone`, `onError` or `onSnapshot`.
pub fn invoke_event(invoke: &Invoke, kind: InvokeEvent) -> String {
    let prefix = match kind {
        InvokeEvent::Done => "xstate.done.actor",
        InvokeEvent::Error => "xstate.error.actor",
        InvokeEvent::Snapshot => "xstate.snapshot",
    };
    format!("{prefix}.{}", invoke.id.text)
}
