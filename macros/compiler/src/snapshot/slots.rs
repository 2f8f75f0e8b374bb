//! What a machine remembers, as a snapshot names it, and which parts cannot do without which.

use std::collections::BTreeSet;

use super::keys::path;
use crate::model::{FieldId, StateId, Target};
use crate::plan::{Below, Decision, Entry, Fill, MemoryId, MemoryKind, Plan, Test};

/// Where the machine keeps something for history or `previous`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Memory(MemoryId),
    /// The fields that a state last exited with.
    Exit(StateId),
}

pub fn places(plan: &Plan<'_>) -> Vec<Place> {
    let exits = plan
        .model
        .state_ids()
        .filter(|state| plan.saved[state.0])
        .map(Place::Exit);
    plan.memory_ids().map(Place::Memory).chain(exits).collect()
}

impl Place {
    /// Each state that it can hold, with the fields that it then has.
    pub fn cases<'p>(self, plan: &'p Plan<'_>) -> Vec<(StateId, &'p [FieldId])> {
        match self {
            Self::Memory(id) => {
                let memory = &plan[id];
                memory
                    .cases
                    .iter()
                    .map(|case| (case.state, memory.stored(case)))
                    .collect()
            }
            Self::Exit(state) => vec![(state, plan.saved_fields(state))],
        }
    }

    /// The state whose exit fills it.
    pub fn state(self, plan: &Plan<'_>) -> StateId {
        match self {
            Self::Exit(state) => state,
            Self::Memory(id) => match plan[id].kind {
                MemoryKind::History { state, .. } => state,
                MemoryKind::Previous { lane, .. } => plan.model.lanes[lane.0],
            },
        }
    }

    /// The name that it is saved by, and then others that it loads by.
    pub fn names(self, plan: &Plan<'_>) -> Vec<String> {
        let state = path(plan.model, self.state(plan));
        let word = match self {
            Self::Exit(_) => "last_exit",
            Self::Memory(id) => match &plan[id].kind {
                MemoryKind::History { deep: true, .. } => "deep_history",
                MemoryKind::History { .. } => "history",
                MemoryKind::Previous { except, .. } => {
                    return previous_names(plan, self.state(plan), except);
                }
            },
        };
        vec![format!("{word}({state})")]
    }
}

/// A `previous` goes by the states that use it, since its list of exceptions tends to grow with the
/// machine. The list is spelled out only where one state has two.
fn previous_names(plan: &Plan<'_>, top: StateId, except: &[StateId]) -> Vec<String> {
    let model = plan.model;
    let skipped = Vec::from_iter(BTreeSet::from_iter(
        except.iter().map(|&state| path(model, state)),
    ))
    .join(", ");
    let mut names = BTreeSet::new();
    for state in model
        .subtree(top)
        .filter(|&state| model[state].lane == model[top].lane)
    {
        let mut uses_this = false;
        let mut uses_another = false;
        for id in model.transitions_of(state) {
            model[id].target.each_target(&mut |target| match target {
                Target::Previous(previous) if previous.except == except => uses_this = true,
                Target::Previous(_) => uses_another = true,
                _ => {}
            });
        }
        if uses_this {
            let list = if uses_another && !except.is_empty() {
                format!(" except {skipped}")
            } else {
                String::new()
            };
            names.insert(format!("previous({}{list})", path(model, state)));
        }
    }
    if names.is_empty() {
        names.insert(format!(
            "previous(within {} except {skipped})",
            path(model, top)
        ));
    }
    names.into_iter().collect()
}

/// While `slot` holds `case`, or any if that is `None`, the machine takes it that `reads` is filled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub slot: Place,
    pub case: Option<usize>,
    pub reads: Place,
}

/// Everything that generated code takes for granted about its slots. A run makes it true; a loaded
/// snapshot must be checked for it.
pub fn needs(plan: &Plan<'_>) -> BTreeSet<Need> {
    let mut needs = BTreeSet::new();
    let mut add = |slot: Place, case: Option<usize>, entry: &Entry| {
        each_read(plan, entry, &mut |reads| {
            needs.extend((reads != slot).then_some(Need { slot, case, reads }))
        });
    };
    for restore in &plan.restores {
        for (case, entry) in &restore.like.map_or(restore, |it| &plan[it]).cases {
            add(Place::Memory(restore.memory), Some(*case), entry);
        }
    }
    let mut open: Vec<&Decision> = plan.decisions.iter().collect();
    while let Some(decision) = open.pop() {
        match decision {
            Decision::Nothing | Decision::Take(_) => {}
            Decision::Match(_, arms) | Decision::Choice(_, arms) => open.extend(arms),
            Decision::If(branches, otherwise) => {
                open.push(otherwise);
                for (test, then) in branches {
                    open.push(then);
                    if let (&Test::HasHistory { state, memory, .. }, Decision::Take(outcome)) =
                        (test, then)
                        && let Some(change) = &plan[*outcome].change
                    {
                        add(
                            memory.map_or(Place::Exit(state), Place::Memory),
                            None,
                            &change.entry,
                        );
                    }
                }
            }
        }
    }
    needs
}

/// Visits what an entry reads with no fallback.
fn each_read(plan: &Plan<'_>, entry: &Entry, visit: &mut dyn FnMut(Place)) {
    for entry in entry.certain() {
        if entry.fill == Fill::Saved {
            visit(Place::Exit(entry.state));
        }
        if let Below::Restore(restore, None) = entry.below {
            visit(Place::Memory(plan[restore].memory));
        }
    }
}
