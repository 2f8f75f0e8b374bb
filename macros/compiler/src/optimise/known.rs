//! What is known at one place on one path through the steps.

use std::collections::BTreeMap;

use super::pending::Pending;
use crate::model::{LaneId, Model, StateId};
use crate::plan::Scope;
use crate::steps::Var;

/// The depth from which a lane's states have been replaced since the path began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Replaced {
    /// States above this depth are certainly the old ones.
    least: usize,
    /// States at this depth and below are certainly new.
    most: usize,
}

const UNTOUCHED: Replaced = Replaced {
    least: usize::MAX,
    most: usize::MAX,
};

#[derive(Clone, Debug, Default)]
pub struct Known {
    /// For some lanes, a state that was active when the path began.
    began_in: BTreeMap<LaneId, StateId>,
    /// The lanes that may have changed since.
    replaced: BTreeMap<LaneId, Replaced>,
    /// The variant of the event.
    pub event: Option<usize>,
    /// The variables that are not 0.
    pub vars: BTreeMap<Var, usize>,
    /// What settling may find to do.
    pub pending: Pending,
}

impl Known {
    /// Learns the variant of the event.
    pub fn with_event(self, variant: usize) -> Self {
        Self {
            event: Some(variant),
            ..self
        }
    }

    /// The start of a path on which only `pending` is known.
    pub fn of_pending(pending: Pending) -> Self {
        Self {
            pending,
            ..Self::default()
        }
    }

    /// How much it costs to copy this.
    pub fn size(&self) -> usize {
        self.began_in.len() + self.replaced.len() + self.vars.len() + self.pending.size()
    }

    fn replaced(&self, lane: LaneId) -> Replaced {
        self.replaced.get(&lane).copied().unwrap_or(UNTOUCHED)
    }

    /// Learns that `state` is active.
    pub fn with_active(mut self, model: &Model, state: StateId) -> Self {
        if model[state].depth < self.replaced(model[state].lane).least {
            self.began_in.insert(model[state].lane, state);
        }
        self.pending.keep(model, &[state]);
        self
    }

    /// The deepest state of `lane` that is known to be active.
    pub fn active(&self, model: &Model, lane: LaneId) -> Option<StateId> {
        let least = self.replaced(lane).least;
        let mut above = model.upwards(*self.began_in.get(&lane)?);
        above.find(|&state| model[state].depth < least && model[state].lane == lane)
    }

    /// Whether `state` is active, if that is known.
    pub fn is_active(&self, model: &Model, state: StateId) -> Option<bool> {
        let active = self.active(model, model[state].lane)?;
        (!model.is_below(state, active)).then(|| model.contains(state, active))
    }

    /// What is known if the state of `lane` at `depth` is the old one, and if it is not. An answer
    /// that cannot be has nothing.
    pub fn split_by_age(&self, lane: LaneId, depth: usize) -> [Option<Self>; 2] {
        let Replaced { least, most } = self.replaced(lane);
        let with = |least: usize, most: usize| {
            let mut known = self.clone();
            known.replaced.insert(lane, Replaced { least, most });
            known
        };
        [
            (depth < most).then(|| with(least.max(depth + 1), most)),
            (depth >= least).then(|| with(least, most.min(depth))),
        ]
    }

    /// Learns that the states in `scope` have been replaced.
    pub fn replace(&mut self, model: &Model, scope: Scope) {
        let below = model.lanes_below(scope.top).map(|lane| (LaneId(lane), 0));
        for (lane, depth) in scope.own_lane(model).into_iter().chain(below) {
            let replaced = self.replaced.entry(lane).or_insert(UNTOUCHED);
            replaced.least = replaced.least.min(depth);
            replaced.most = replaced.most.min(depth);
        }
    }

    /// Learns that anything may have become of the states.
    pub fn forget_states(&mut self, model: &Model) {
        self.began_in.clear();
        let anything = Replaced {
            least: 0,
            ..UNTOUCHED
        };
        self.replaced = model.lane_ids().map(|lane| (lane, anything)).collect();
        self.pending.forget_states();
    }

    /// What is known after a path that began with nothing replaced, and ended with `end`.
    pub fn followed_by(mut self, end: &Self) -> Self {
        for (&lane, later) in &end.replaced {
            let replaced = self.replaced.entry(lane).or_insert(UNTOUCHED);
            replaced.least = replaced.least.min(later.least);
            replaced.most = replaced.most.min(later.most);
        }
        self.pending = end.pending.clone();
        self
    }

    /// What is known after a call that ends with any one of `ends`.
    pub fn after_call<'k>(&self, ends: impl Iterator<Item = &'k Self> + Clone) -> Option<Self> {
        let mut known = self.clone();
        let mut pending = ends.clone().map(|end| &end.pending);
        let first = pending.next()?.clone();
        known.pending = pending.fold(first, Pending::or);
        known
            .replaced
            .extend(ends.clone().flat_map(|end| &end.replaced));
        for (&lane, replaced) in &mut known.replaced {
            let each = ends.clone().map(|end| end.replaced(lane));
            replaced.least = each.clone().map(|one| one.least).min()?;
            replaced.most = each.map(|one| one.most).max()?;
        }
        Some(known)
    }
}
