//! Which states own a stack, and how much each stack must hold.

use std::collections::BTreeSet;

use super::{Change, Outcome, Plan, Scope, Skip, StackChange};
use crate::model::{Cond, Model, Stacking, StateId, Target, Transition, TransitionId, Trigger};

/// The work that the search for one stack's bound may do.
const FUEL: usize = 200_000;

/// The stack of one state.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    pub owner: StateId,
    /// The interruptions that it holds.
    pub room: usize,
    /// A *place* is a number with a digit for each stack around a state: 0 for the active states, and
    /// otherwise which of the suspended ones are meant. This is what a 1 in this stack's digit is worth.
    pub stride: usize,
}

/// The states that some `push` does not leave, while it leaves what is below them.
pub(super) fn owners(model: &Model) -> Vec<Stack> {
    let mut owners = BTreeSet::new();
    for transition in &model.transitions {
        transition.target.each_target(&mut |target| {
            if let Target::Stacked(Stacking::Push, pushed, _) = target {
                pushed.each_target(&mut |it| owners.extend(owners_of(model, transition, it)));
            }
        });
    }
    owners
        .into_iter()
        .map(|owner| Stack {
            owner,
            room: model.limits.stack,
            stride: 1,
        })
        .collect()
}

fn owners_of(model: &Model, transition: &Transition, target: &Target) -> Vec<StateId> {
    match target {
        Target::States {
            destinations,
            reenter,
        } => {
            let scope = Scope::of_destinations(model, transition.source, destinations, *reenter);
            Vec::from_iter(
                (!scope.inclusive && !model[scope.top].children.is_empty()).then_some(scope.top),
            )
        }
        Target::Previous(_) => model
            .up_the_lane(transition.source)
            .filter(|&it| model.is_compound(it))
            .collect(),
        _ => Vec::new(),
    }
}

impl Plan<'_> {
    /// The stack that `state` owns.
    pub fn stack(&self, state: StateId) -> Option<&Stack> {
        let at = self
            .stacks
            .binary_search_by_key(&state, |it| it.owner)
            .ok()?;
        Some(&self.stacks[at])
    }

    /// `state` if it owns a stack, and each state around it that does, innermost first.
    pub fn owners_from(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.model
            .upwards(state)
            .filter(|&it| self.stack(it).is_some())
    }

    /// The nearest state whose stack can hold `state`.
    pub fn owner_above(&self, state: StateId) -> Option<StateId> {
        self.owners_from(self.model[state].parent?).next()
    }

    /// Gives each stack no more room than it can need.
    pub(super) fn size_stacks(&mut self) {
        for at in 0..self.stacks.len() {
            let Stack { owner, room, .. } = self.stacks[at];
            let outer = self.owner_above(owner).and_then(|it| self.stack(it));
            self.stacks[at] = Stack {
                owner,
                room: self
                    .most_suspended(owner)
                    .map_or(room, |most| most.clamp(1, room)),
                stride: outer.map_or(1, |it| it.stride.saturating_mul(it.room + 1)),
            };
        }
    }

    /// The most pushes on any way through the leaves below `owner`, if that can be shown to have a bound. A
    /// `pop` leads back to a leaf and a height that there was a way to before.
    fn most_suspended(&self, owner: StateId) -> Option<usize> {
        let model = self.model;
        model.is_compound(owner).then_some(())?;
        let lane = model[owner].lane;
        let mut fuel = FUEL;
        let mut ways = Vec::new();
        for outcome in &self.outcomes {
            let Some(change) = &outcome.change else {
                continue;
            };
            let top = change.scope.top;
            let is_own = top == owner;
            let is_inside = model.contains(owner, top)
                && model[top].lane == lane
                && !change.scope.covers(model, owner);
            let ends = change.stack == StackChange::Unwind(owner)
                || is_own && change.stack == StackChange::Pop;
            let Some(holder) = model
                .holder_in(lane, model[outcome.transition].source)
                .filter(|_| is_inside && !ends)
            else {
                continue;
            };
            let from = model
                .lane_leaves(holder)
                .filter(|&leaf| self.can_start_in(outcome, change, leaf));
            let from: Vec<StateId> = from.collect();
            let to: Vec<StateId> = model.lane_leaves(change.entry.landing()).collect();
            fuel = fuel.checked_sub(model.subtree(holder).count() + to.len())?;
            ways.push((
                from,
                to,
                usize::from(is_own && change.stack == StackChange::Push),
            ));
        }
        let mut heights = vec![0; model.states.len()];
        let mut grows = true;
        while std::mem::take(&mut grows) {
            for (from, to, more) in &ways {
                fuel = fuel.checked_sub(1 + from.len() + to.len())?;
                let Some(height) = from.iter().map(|leaf| heights[leaf.0] + more).max() else {
                    continue;
                };
                (height < model.limits.stack).then_some(())?;
                for leaf in to {
                    grows |= heights[leaf.0] < height;
                    heights[leaf.0] = heights[leaf.0].max(height);
                }
            }
        }
        heights.into_iter().max()
    }

    /// Whether an outcome may be taken while `leaf` is active. It is not where it would be skipped, where
    /// its guard rules the leaf out, or where a state below its own is sure to take the event.
    fn can_start_in(&self, outcome: &Outcome<'_>, change: &Change<'_>, leaf: StateId) -> bool {
        let model = self.model;
        let transition = &model[outcome.transition];
        let is_skipped = matches!(&change.skip, Skip::Active(states) if states.iter().all(|&it| model.contains(it, leaf)));
        let mut tests = transition.guard.iter().flat_map(Cond::conjuncts);
        let is_ruled_out =
            tests.any(|test| excluded(test).is_some_and(|state| model.contains(state, leaf)));
        let below = model
            .upwards(leaf)
            .take_while(|&it| model.is_below(it, transition.source));
        let inner: Vec<TransitionId> = below.flat_map(|it| model.transitions_of(it)).collect();
        let is_taken =
            |variant: Option<usize>| inner.iter().any(|&id| self.surely_takes(id, variant));
        let is_hidden = match &transition.trigger {
            Trigger::Event(pattern) if pattern.alternatives.is_empty() => is_taken(None),
            Trigger::Event(pattern) => pattern
                .alternatives
                .iter()
                .all(|it| is_taken(Some(it.variant))),
            _ => false,
        };
        !(is_skipped || is_ruled_out || is_hidden)
    }

    /// Whether a transition takes or keeps each event of this variant, or with `None` each event.
    fn surely_takes(&self, id: TransitionId, variant: Option<usize>) -> bool {
        let Trigger::Event(pattern) = &self.model[id].trigger else {
            return false;
        };
        // A name in a payload may be a constant.
        let mut whole = pattern
            .alternatives
            .iter()
            .filter(|it| it.names_if_whole().is_some_and(|names| names.is_empty()));
        let matches =
            pattern.alternatives.is_empty() || whole.any(|it| Some(it.variant) == variant);
        matches && self.is_sure(id) && !self.may_pass(id)
    }
}

/// The state in a test of the form `!is_in!(State)`.
fn excluded(test: &Cond) -> Option<StateId> {
    let (is_negated, test) = match test {
        Cond::Not(inner) => (true, &**inner),
        other => (false, other),
    };
    match test {
        Cond::In(state) if is_negated => Some(*state),
        Cond::Rust(code) if code.tests.len() == 1 => {
            let found = crate::tokens::list(code.tokens.clone());
            let has_mark = found.len() == 2 && crate::tokens::is_punct(found.first(), '!');
            let is_bare = matches!(found.last(), Some(proc_macro2::TokenTree::Ident(_)));
            (is_bare && (is_negated && found.len() == 1 || !is_negated && has_mark))
                .then(|| code.tests[0])
        }
        _ => None,
    }
}
