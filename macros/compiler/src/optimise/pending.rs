//! What settling may find to do, at one place in a call.
//!
//! A call that has run into a limit settles nothing more. So all this need only be true while it has
//! not, and it decides no branch outside settling.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::output::{ANY_NUMBER, Variant};
use crate::model::{LaneId, Model, ROOT, StateId};
use crate::plan::{Entry, Scope};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pending {
    /// For some lanes, the leaves that it may be in if it is active.
    leaves: BTreeMap<LaneId, Rc<BTreeSet<StateId>>>,
    /// The raised events that may wait, and how many of each at most.
    raised: BTreeMap<Variant, usize>,
    /// Whether no kept event is due.
    pub has_offered_kept: bool,
    /// Whether the call is certain to have run into a limit.
    pub is_cut: bool,
}

impl Pending {
    /// How much it costs to copy this and to ask about it.
    pub fn size(&self) -> usize {
        let leaves = self.leaves.values().map(|it| 1 + it.len() / 16);
        leaves.sum::<usize>() + self.raised.len()
    }

    fn leaves(&self, model: &Model, lane: LaneId) -> Rc<BTreeSet<StateId>> {
        let all = || Rc::new(model.lane_leaves(model.lanes[lane.0]).collect());
        self.leaves.get(&lane).cloned().unwrap_or_else(all)
    }

    /// Whether `state` is active, if that is known.
    pub fn is_active(&self, model: &Model, state: StateId) -> Option<bool> {
        let top = model.lanes[model[state].lane.0];
        let lane_is_active = match model[top].parent {
            Some(parallel) => self.is_active(model, parallel),
            None => Some(true),
        };
        let in_its_lane = match self.leaves.get(&model[state].lane) {
            _ if state == top => Some(true),
            Some(leaves) => match leaves.range(state..StateId(model[state].end)).count() {
                0 => Some(false),
                inside => (inside == leaves.len()).then_some(true),
            },
            None => None,
        };
        match (lane_is_active, in_its_lane) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (Some(true), known) => known,
            (None, _) => None,
        }
    }

    /// Learns that one of `states`, which share a lane, is active.
    pub fn keep(&mut self, model: &Model, states: &[StateId]) {
        let lane = model[states[0]].lane;
        let is_inside = |leaf: &StateId| states.iter().any(|&it| model.contains(it, *leaf));
        let inside = match self.leaves.get(&lane) {
            Some(leaves) => leaves.iter().copied().filter(is_inside).collect(),
            None => states
                .iter()
                .flat_map(|&it| model.lane_leaves(it))
                .collect(),
        };
        self.leaves.insert(lane, Rc::new(inside));
        if let Some(parallel) = model[model.lanes[lane.0]].parent {
            self.keep(model, &[parallel]);
        }
    }

    /// Learns that `state` is not active.
    pub fn rule_out(&mut self, model: &Model, state: StateId) {
        let lane = model[state].lane;
        let mut leaves = self.leaves(model, lane);
        Rc::make_mut(&mut leaves).retain(|&leaf| !model.contains(state, leaf));
        self.leaves.insert(lane, leaves);
    }

    /// Learns that `entry` has replaced the states in `scope`.
    pub fn enter(&mut self, model: &Model, scope: Scope, entry: &Entry) {
        let below = model.lanes_below(scope.top);
        self.leaves.retain(|lane, _| !below.contains(&lane.0));
        for entry in entry.certain() {
            let state = entry.state;
            if entry.below.is_dynamic() || !model.is_compound(state) {
                let leaves = model.lane_leaves(state).collect();
                self.leaves.insert(model[state].lane, Rc::new(leaves));
            }
        }
    }

    /// Learns that any states may be active.
    pub fn forget_states(&mut self) {
        self.leaves.clear();
    }

    /// Learns that up to `count` more events wait.
    pub fn raise(&mut self, variant: Variant, count: usize) {
        let waiting = self.raised.entry(variant).or_default();
        *waiting = waiting.saturating_add(count);
    }

    /// The variants of the events that may wait.
    pub fn raised(&self) -> impl Iterator<Item = Variant> {
        self.raised.keys().copied()
    }

    /// Learns that one of those has been taken.
    pub fn take(&mut self, variant: Variant) {
        self.raised.entry(variant).and_modify(|count| *count -= 1);
        self.raised.retain(|_, count| *count > 0);
    }

    pub fn clear_queue(&mut self) {
        self.raised.clear();
    }

    /// Whether it is known what may be raised, and how often.
    pub fn knows_queue(&self) -> bool {
        let mut raised = self.raised.iter();
        raised.all(|(variant, &count)| variant.is_some() && count != ANY_NUMBER)
    }

    /// Whether no call that is within its limits gets here.
    pub fn is_past_settling(&self, model: &Model) -> bool {
        let leaves = self.leaves.get(&model[ROOT].lane);
        self.is_cut || leaves.is_some_and(|it| it.is_empty())
    }

    /// What holds on either of two paths.
    pub fn or(mut self, other: &Self) -> Self {
        if self.is_cut || other.is_cut {
            return if self.is_cut { other.clone() } else { self };
        }
        self.leaves.retain(|lane, leaves| {
            let others = other.leaves.get(lane);
            if let Some(others) = others.filter(|it| !it.is_subset(leaves)) {
                Rc::make_mut(leaves).extend(others.iter());
            }
            others.is_some()
        });
        for (&variant, &count) in &other.raised {
            let waiting = self.raised.entry(variant).or_default();
            *waiting = count.max(*waiting);
        }
        self.has_offered_kept &= other.has_offered_kept;
        self
    }
}
