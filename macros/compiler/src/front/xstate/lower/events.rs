//! The events of a chart: those it names, those that XState makes, and wildcards over both.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::TokenStream;

use super::super::config::{Action, Chart, Invoke, Kind, Report, State, Text};
use super::actions::Labels;
use super::names::{self, Names, Wishes};
use crate::names::{Name, pascal_case};
use crate::source::Loc;
use crate::syntax::{Body, Enum, Pattern};

pub struct Events {
    names: Names,
    /// XState 4's spellings of the events that XState makes, each with that of XState 5.
    aliases: BTreeMap<String, String>,
    /// The states whose completion is an event.
    completing: HashSet<usize>,
}

impl Events {
    pub fn new(chart: &Chart, labels: &Labels, block: &Body) -> Self {
        let mut wishes = Wishes::default();
        let mut aliases = BTreeMap::new();
        let mut completing = HashSet::new();
        let keys = || {
            chart
                .states
                .iter()
                .flat_map(|state| &state.on)
                .map(|on| on.key.text.as_str())
        };
        let named: HashSet<&str> = keys().collect();
        // Even an event that nothing takes makes XState try each `always` again.
        let all_heard = chart.states.iter().any(|state| !state.always.is_empty())
            || keys().any(|key| key == "*" || (key.starts_with("xstate.") && key.ends_with(".*")));

        for (index, state) in chart.states.iter().enumerate() {
            let key = pascal_case(&state.key.text);
            let (done, old) = (completion(state), format!("done.state.{}", state.id));
            let completes = index != 0 && may_complete(chart, state);
            let heard = all_heard || named.contains(&*done) || named.contains(&*old);
            if !state.on_done.is_empty() || (completes && heard) {
                wishes.add(&done, format!("DoneState{key}"), &state.key.loc);
                aliases.insert(old, done);
                completing.extend(completes.then_some(index));
            }
            for after in &state.after {
                let wish = format!(
                    "After{}{key}",
                    pascal_case(&format!("x {}", after.key.text)).split_off(1)
                );
                wishes.add(&expiry(state, &after.key), wish, &after.key.loc);
            }
            for invoke in &state.invokes {
                for &(kind, _) in &invoke.reports {
                    let event = report(invoke, kind);
                    let wish = format!("{}{kind:?}", pascal_case(labels.of(invoke)));
                    wishes.add(&event, wish, &invoke.id.loc);
                    let old = match kind {
                        Report::Done => "done.invoke",
                        Report::Error => "error.platform",
                        Report::Snapshot => continue,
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
                    let any = if is_wildcard(&event.text) { "Any" } else { "" };
                    let stem = if event.text == "*" {
                        String::new()
                    } else {
                        pascal_case(&event.text)
                    };
                    wishes.add(&event.text, stem + any, &event.loc);
                }
            }
        }
        Self {
            names: wishes.grant(&names::variants(block.events.as_ref()), &[]),
            aliases,
            completing,
        }
    }

    pub fn name(&self, text: &str, loc: &Loc) -> Name {
        let text = self.aliases.get(text).map_or(text, String::as_str);
        self.names.get(text, loc)
    }

    /// Whether the completion of a state is an event that can have an effect.
    pub fn is_completing(&self, state: usize) -> bool {
        self.completing.contains(&state)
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

    pub fn to_enum(&self, loc: &Loc) -> Enum {
        self.names.to_enum(loc)
    }

    /// The older spelling of each event that has one.
    pub fn aliases(&self) -> std::collections::HashMap<String, String> {
        let pairs = self.aliases.iter();
        pairs.map(|(old, new)| (new.clone(), old.clone())).collect()
    }
}

pub fn is_wildcard(key: &str) -> bool {
    key == "*" || key.ends_with(".*")
}

fn may_complete(chart: &Chart, state: &State) -> bool {
    let children = state.children.iter().map(|&child| &chart.states[child]);
    let mut children = children.filter(|child| !child.is_history());
    match state.kind {
        Kind::Parallel => {
            children.all(|child| child.kind == Kind::Final || may_complete(chart, child))
        }
        _ => children.any(|child| child.kind == Kind::Final),
    }
}

/// The event for a state's `onDone`.
pub fn completion(state: &State) -> String {
    format!("xstate.done.state.{}", state.id)
}

/// The event for one delay of a state's `after`.
pub fn expiry(state: &State, delay: &Text) -> String {
    format!("xstate.after.{}.{}", delay.text, state.id)
}

/// The event for an invoke's `onDone`, `onError` or `onSnapshot`.
pub fn report(invoke: &Invoke, kind: Report) -> String {
    let prefix = match kind {
        Report::Done => "xstate.done.actor",
        Report::Error => "xstate.error.actor",
        Report::Snapshot => "xstate.snapshot",
    };
    format!("{prefix}.{}", invoke.id.text)
}
