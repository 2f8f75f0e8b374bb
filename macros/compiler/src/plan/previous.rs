//! The leaves that a `previous` can return to, so that no other needs `Clone`, and the leaves in
//! which its slot matters.

use std::collections::BTreeSet;

use super::{Case, Memory, MemoryKind};
use crate::model::{Destination, LaneId, Model, ROOT, StateId, Target, Transition, Trigger};

/// What is known so far about one slot. A leaf is *live* if the slot can be read there.
struct Search<'m> {
    model: &'m Model,
    lane: LaneId,
    except: &'m [StateId],
    live: Vec<bool>,
    /// For each leaf, whether a way out of it leads to a live one.
    feeds: Vec<bool>,
    /// Whether this `previous` can itself end in a live leaf.
    returns_live: bool,
}

/// The slot for `previous(except ..)` in `lane`.
pub(super) fn memory(
    model: &Model,
    lane: LaneId,
    except: Vec<StateId>,
    budget: &mut usize,
) -> Memory {
    let top = model.lanes[lane.0];
    let leaves: Vec<StateId> = model.lane_leaves(top).filter(|&leaf| leaf != top).collect();
    let is_skipped = |leaf: StateId| except.iter().any(|&state| model.contains(state, leaf));
    let holds_skipped = |leaf: StateId| except.iter().any(|&state| model.contains(leaf, state));
    // Rules read at run time can send any state anywhere. A region can be left from outside, and come
    // back in any state.
    let mut search = Search {
        model,
        lane,
        except: &except,
        live: vec![model.is_open(); model.states.len()],
        feeds: vec![model.is_open() || top != ROOT; model.states.len()],
        returns_live: false,
    };
    let mut open: Vec<&Transition> = model.transitions.iter().collect();
    open.iter().for_each(|it| search.add_readers(it));
    let mut grows = true;
    while grows && *budget > 0 {
        open.retain(|it| !search.add_feeders(it));
        grows = false;
        for &leaf in leaves.iter().filter(|leaf| search.feeds[leaf.0]) {
            let is_live = &mut search.live[leaf.0];
            if *is_live && !is_skipped(leaf) {
                grows |= !std::mem::replace(&mut search.returns_live, true);
            } else if is_skipped(leaf) || holds_skipped(leaf) {
                grows |= !std::mem::replace(is_live, true);
            }
        }
        *budget = budget.saturating_sub(1 + (model.transitions.len() + leaves.len()) / 16);
    }
    let Search { live, feeds, .. } = search;
    let held = leaves.iter().filter(|&&it| feeds[it.0] && !is_skipped(it));
    let cases = held.map(|&it| Case::of_leaf(model, it)).collect();
    let only_skipped = leaves.iter().all(|&it| !live[it.0] || is_skipped(it));
    let pushes = model
        .transitions
        .iter()
        .any(|it| it.target.has(|it| matches!(it, Target::Stacked(..))));
    let carriable = top == ROOT && !model.is_open() && only_skipped && !pushes;
    Memory {
        live,
        carriable,
        ..Memory::new(MemoryKind::Previous { lane, except }, cases)
    }
}

/// With fewer lists of exceptions in a lane, each slot has a type of its own, which may be smaller.
const FEWEST_SHARED: usize = 8;

/// The cases of all the `previous` slots of `lane`, if there are many and they can share one type.
/// That must ask for no `Clone` and no default that the slots do not need anyway.
pub(super) fn shared_cases(model: &Model, lane: LaneId, budget: &mut usize) -> Option<Vec<Case>> {
    let top = model.lanes[lane.0];
    let mut lists = BTreeSet::new();
    let mut any_fresh = false;
    for transition in model
        .transitions
        .iter()
        .filter(|it| model[it.source].lane == lane)
    {
        transition.target.each_target(&mut |target| {
            if let Target::Previous(previous) = target {
                lists.insert(&previous.except);
                any_fresh |= previous.fresh;
            }
        });
    }
    let is_plain = |state: StateId| {
        let mut fields = model[state].fields.iter().map(|&it| &model[it]);
        fields.all(|field| field.is_scalar && field.default.is_some())
    };
    let can_share = model
        .subtree(top)
        .skip(1)
        .all(|it| is_plain(it) || !(any_fresh || model.is_compound(it)));
    if lists.len() < FEWEST_SHARED
        || !can_share
        || model.is_open()
        || !model.lanes_below(top).is_empty()
    {
        return None;
    }
    let mut leaves: BTreeSet<StateId> = model.lane_leaves(top).filter(|&it| is_plain(it)).collect();
    let count = model.lane_leaves(top).count();
    for list in lists {
        if leaves.len() < count {
            leaves.extend(
                memory(model, lane, list.clone(), budget)
                    .cases
                    .iter()
                    .map(|it| it.state),
            );
        }
    }
    Some(
        leaves
            .into_iter()
            .map(|state| Case::of_leaf(model, state))
            .collect(),
    )
}

impl<'m> Search<'m> {
    fn is_ours(&self, target: &Target) -> bool {
        matches!(target, Target::Previous(previous) if previous.except == self.except)
    }

    /// Marks the leaves from which `transition` reads the slot.
    fn add_readers(&mut self, transition: &Transition) {
        let model = self.model;
        transition.target.each_target(&mut |target| {
            if self.is_ours(target) && model[transition.source].lane == self.lane {
                model
                    .lane_leaves(transition.source)
                    .for_each(|leaf| self.live[leaf.0] = true);
            }
        });
    }

    /// The leaves that a destination may end in.
    fn landings(&self, one: &Destination) -> impl Iterator<Item = StateId> + use<'m> {
        let model = self.model;
        let is_plain = |state: StateId| {
            one.history.is_none()
                && model[state].initial_history.is_none()
                && model[state].initial_transition.is_none()
        };
        let initial = |&state: &StateId| model[state].initial.filter(|_| is_plain(state));
        let state = std::iter::successors(Some(one.state), initial).last();
        let holder = state.and_then(|state| model.holder_in(self.lane, state));
        holder.into_iter().flat_map(|it| model.lane_leaves(it))
    }

    /// Marks the leaves from which `transition` leads to a live one. It returns whether that is all
    /// of its leaves, so that there is no more to learn from it.
    fn add_feeders(&mut self, transition: &Transition) -> bool {
        let model = self.model;
        // The one live leaf that it ends in, unless there may be several.
        let mut only = None;
        let mut several = false;
        transition.target.each_target(&mut |target| {
            several |= match target {
                Target::States { destinations, .. } => {
                    let mut leaves = destinations.iter().flat_map(|one| self.landings(one));
                    leaves.any(|leaf| self.live[leaf.0] && *only.get_or_insert(leaf) != leaf)
                }
                Target::Previous(_) if self.is_ours(target) => self.returns_live,
                Target::Previous(_) => model[transition.source].lane == self.lane,
                Target::Pop(..) => true,
                _ => false,
            }
        });
        if let Some(holder) = model.holder_in(self.lane, transition.source)
            && (several || only.is_some())
        {
            let is_done = matches!(transition.trigger, Trigger::Done);
            for leaf in model.lane_leaves(holder) {
                // A transition that ends in the leaf where it began records nothing.
                let records = several || only != Some(leaf);
                self.feeds[leaf.0] |= records && (is_done || !model.ends_machine(leaf));
            }
        }
        several
    }
}
