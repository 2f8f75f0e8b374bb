//! What is entered, and where each entered state gets its fields.

use super::{MemoryKind, Plan, RestoreId, TransitionId};
use crate::model::{Destination, History, ROOT, StateId, Target};

/// A state that is entered, and what is entered inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub state: StateId,
    /// Where its fields come from, if the transition does not supply them.
    pub fill: Fill,
    /// What is entered inside it.
    pub below: Below,
}

/// Where the fields of an entered state come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// Their defaults.
    Default,
    /// Their defaults, or `Default::default()` where they have none.
    AnyDefault,
    /// The case of the slot that is being restored.
    Remembered,
    /// What the state last exited with, which is known to exist.
    Saved,
    /// What the state last exited with, or the defaults if it never has.
    SavedOrDefault,
}

impl Fill {
    /// The fill of what a slot restores.
    pub(super) fn recalled(fresh: bool) -> Self {
        match fresh {
            true => Self::Default,
            false => Self::Remembered,
        }
    }
}

/// What is entered inside a state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Below {
    /// It is a leaf.
    Nothing,
    /// One child.
    Child(Box<Entry>),
    /// Every region.
    Regions(Vec<Entry>),
    /// What a slot holds; or, if the slot can be empty, the fallback.
    Restore(RestoreId, Option<Box<Below>>),
    /// The first if this parallel state has ever exited, and the second if not.
    IfLeft(StateId, Box<Below>, Box<Below>),
    /// What an `initial =>` picks. Its outcomes have the entries.
    Initial(TransitionId),
    /// What is last on its stack.
    Resumed,
    /// The child that is or holds the state which `start_in` is given, or else the last.
    Wanted(Vec<Entry>, Box<Below>),
}

impl Entry {
    pub(super) fn new(state: StateId, fill: Fill, below: Below) -> Self {
        Self { state, fill, below }
    }

    /// This entry and each that is certain to follow, in entry order.
    pub fn certain(&self) -> Vec<&Self> {
        let mut entries = Vec::new();
        let mut open = vec![self];
        while let Some(entry) = open.pop() {
            entries.push(entry);
            open.extend(entry.below.entries().iter().rev());
        }
        entries
    }

    /// The deepest state of this lane that is certain to be entered.
    pub fn landing(&self) -> StateId {
        match &self.below {
            Below::Child(child) => child.landing(),
            _ => self.state,
        }
    }
}

impl Below {
    /// Whether what is entered is known only at run time.
    pub fn is_dynamic(&self) -> bool {
        matches!(
            self,
            Self::Restore(..)
                | Self::IfLeft(..)
                | Self::Initial(_)
                | Self::Resumed
                | Self::Wanted(..)
        )
    }

    /// The children that are certain to be entered.
    fn entries(&self) -> &[Entry] {
        match self {
            Self::Child(child) => std::slice::from_ref(child),
            Self::Regions(regions) => regions,
            Self::Nothing
            | Self::Restore(..)
            | Self::IfLeft(..)
            | Self::Initial(_)
            | Self::Resumed
            | Self::Wanted(..) => &[],
        }
    }

    /// Calls `visit` with each entry that may follow, fallbacks included, and `restored` with each
    /// slot that may be read. It does not look into slots, or into an `initial =>`.
    pub fn each_possible<'e>(
        &'e self,
        visit: &mut dyn FnMut(&'e Entry),
        restored: &mut dyn FnMut(RestoreId),
    ) {
        match self {
            Self::Restore(restore, fallback) => {
                restored(*restore);
                fallback
                    .iter()
                    .for_each(|it| it.each_possible(visit, restored));
            }
            Self::IfLeft(_, left, never) => {
                left.each_possible(visit, restored);
                never.each_possible(visit, restored);
            }
            _ => {}
        }
        for entry in self.entries() {
            visit(entry);
            entry.below.each_possible(visit, restored);
        }
    }
}

/// A destination, as entry sees it.
#[derive(Clone, Copy)]
pub(super) struct Aim<'m> {
    pub state: StateId,
    pub history: Option<&'m History>,
    /// The history is known to exist, so it needs no fallback.
    pub known: bool,
}

impl<'m> Aim<'m> {
    pub fn at(destination: &'m Destination) -> Self {
        Self {
            state: destination.state,
            history: destination.history.as_ref(),
            known: false,
        }
    }
}

fn fallback_aims(history: &History) -> Vec<Aim<'_>> {
    match history.otherwise.as_deref() {
        Some(Target::States { destinations, .. }) => destinations.iter().map(Aim::at).collect(),
        _ => Vec::new(),
    }
}

impl<'m> Plan<'m> {
    /// What each state enters by default. A live machine may need any of them when its chart changes.
    pub fn default_entries(&mut self) -> Vec<Entry> {
        self.model
            .state_ids()
            .map(|state| self.enter(state, &[]))
            .collect()
    }

    /// Enters `state` on the way to those of `aims` that are inside it, and by default elsewhere.
    pub(super) fn enter(&mut self, state: StateId, aims: &[Aim<'m>]) -> Entry {
        let model = self.model;
        self.budget = self.budget.saturating_sub(1);
        let mut aims = aims.to_vec();
        aims.retain(|aim| model.contains(state, aim.state));
        let mut own = aims.iter().filter(|aim| aim.state == state);
        if let Some((history, known)) = own.find_map(|aim| Some((aim.history?, aim.known))) {
            let fallback = fallback_aims(history);
            let fallback = (!known).then_some(&fallback[..]);
            return self.enter_history(state, history.deep, history.fresh, fallback);
        }
        let below = match &model[state].initial_history {
            Some(history) if aims.iter().all(|aim| aim.state == state) => {
                let fallback = fallback_aims(history);
                self.enter_history(state, history.deep, history.fresh, Some(&fallback))
                    .below
            }
            _ => self.enter_below(state, &aims),
        };
        Entry::new(state, Fill::Default, below)
    }

    fn enter_below(&mut self, state: StateId, aims: &[Aim<'m>]) -> Below {
        let model = self.model;
        if model.is_parallel(state) {
            let regions = model[state].children.iter();
            return Below::Regions(regions.map(|&it| self.enter(it, aims)).collect());
        }
        let aimed = aims.iter().find(|aim| model.is_below(aim.state, state));
        if let (None, Some(id)) = (aimed, model[state].initial_transition) {
            return match model[id].fixed_destinations() {
                Some(all) => self.enter_below(state, &Vec::from_iter(all.iter().map(Aim::at))),
                None => Below::Initial(id),
            };
        }
        let aimed = aimed.map(|aim| model.child_toward(state, aim.state));
        match aimed.or(model[state].initial) {
            Some(child) => Below::Child(Box::new(self.enter(child, aims))),
            None => Below::Nothing,
        }
    }

    /// The fill of a state that comes back as it last exited.
    pub(super) fn revived(&mut self, state: StateId, fresh: bool, known: bool) -> Fill {
        if fresh || state == ROOT || self.model[state].fields.is_empty() {
            return Fill::Default;
        }
        self.saved[state.0] = true;
        if known {
            Fill::Saved
        } else {
            Fill::SavedOrDefault
        }
    }

    /// Enters `state` with its history. Without a `fallback`, it is known to have one.
    ///
    /// Regions exit with their parallel state, so its history is just that of each region.
    pub(super) fn enter_history(
        &mut self,
        state: StateId,
        deep: bool,
        fresh: bool,
        fallback: Option<&[Aim<'m>]>,
    ) -> Entry {
        let model = self.model;
        self.budget = self.budget.saturating_sub(1);
        let fill = self.revived(state, fresh, fallback.is_none());
        let below = if model.is_parallel(state) {
            let regions = model[state].children.iter().map(|&region| {
                if deep {
                    return self.enter_history(region, true, fresh, fallback);
                }
                let fill = self.revived(region, fresh, fallback.is_none());
                let left = self.enter(region, &[]).below;
                let never = fallback.map(|aims| self.enter(region, aims).below);
                Entry::new(region, fill, self.if_left(state, left, never))
            });
            Below::Regions(regions.collect())
        } else if model.is_compound(state) {
            let memory = self.memory(MemoryKind::History { state, deep });
            let restore = self.restore(memory, state, Fill::recalled(fresh));
            let fallback = fallback.map(|aims| Box::new(self.enter_below(state, aims)));
            Below::Restore(restore, fallback)
        } else {
            Below::Nothing
        };
        Entry { state, fill, below }
    }

    /// Chooses between two entries by whether `parallel` has ever exited.
    fn if_left(&mut self, parallel: StateId, left: Below, never: Option<Below>) -> Below {
        match (left, never) {
            (Below::Regions(left), Some(Below::Regions(never))) => {
                let region = |(left, never): (Entry, Entry)| {
                    let below = self.if_left(parallel, left.below, Some(never.below));
                    Entry { below, ..left }
                };
                Below::Regions(left.into_iter().zip(never).map(region).collect())
            }
            (left, Some(never)) if left != never => {
                self.saved[parallel.0] = true;
                Below::IfLeft(parallel, Box::new(left), Box::new(never))
            }
            (left, _) => left,
        }
    }
}
