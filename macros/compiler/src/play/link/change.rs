//! Changes of state: commits, stacks, and what history remembers.

use super::{Linker, Variable};
use crate::interpret::{CUT, FAILED, NO, Next};
use crate::model::{Model, ROOT, StateId};
use crate::plan::{
    self, Below, Entry, MemoryId, MemoryKind, OutcomeId, Plan, RestoreId, StackChange,
};
use crate::play::host::Op;
use crate::play::layout::{PHASE, RUNNING, STOPPED, Stack};
use crate::play::{Data, World};
use crate::steps::{self, List, Move, Routine};

impl<'p, W: World<'p>> Linker<'p, W> {
    pub(super) fn commit_initial(&mut self, next: Next) -> Next {
        let next: Next = self.set(PHASE, RUNNING as usize, next);
        let next: Next = self.enter(&self.plan.start, true, next);
        W::data(self, Data::Values(None), next)
    }

    pub(super) fn stop(&mut self, next: Next) -> Next {
        let next: Next = self.clear(self.layout().subtree(ROOT, true), next);
        self.set(PHASE, STOPPED as usize, next)
    }

    /// The values and the change itself, and before them the `do` if that is wanted.
    pub(super) fn commit(&mut self, id: OutcomeId, with_effects: bool, mut next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        let Some(change) = &plan[id].change else {
            return next;
        };
        let top: StateId = change.scope.top;
        let replaced = self.layout().subtree(top, change.scope.inclusive);
        match change.stack {
            StackChange::Pop => {
                let stack: Stack = self.layout().stacks[&top].clone();
                next = self.swap(top, stack.height, next);
                next = self.then(Op::Decrease(stack.height), next);
                next = self.set(stack.leaf, 0, next);
                next = self.clear(replaced, next);
            }
            StackChange::Push => {
                let height: usize = self.layout().stacks[&top].height;
                next = self.enter(&change.entry, false, next);
                next = self.count(height, crate::limits::CAPACITY, [next; 2]);
                next = self.swap(top, height, next);
            }
            _ => {
                next = self.enter(&change.entry, change.scope.inclusive, next);
                next = self.clear(replaced, next);
            }
        }
        // An end between a `take!` and the commit leaves the machine stopped. What a `previous` restores is built
        // before that.
        let outer: [Next; 2] = self.early_ends;
        let takes: bool = !plan.taken(id, true).is_empty();
        if takes {
            self.early_ends = outer.map(|end| {
                let end: Next = self.clear(self.layout().remembered.clone(), end);
                self.stop(end)
            });
        }
        next = W::data(self, Data::Values(Some(id)), next);
        if with_effects {
            next = self.effects(id, next);
        }
        self.early_ends = outer;
        match takes && matches!(change.next, plan::Next::Recalled(_)) {
            true => W::data(self, Data::Values(Some(id)), next),
            false => next,
        }
    }

    /// What an `initial =>` does once it has picked an outcome, in the middle of a commit.
    pub(super) fn pick(&mut self, id: OutcomeId, mut next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        if let Some(change) = &plan[id].change {
            next = self.below(&change.entry.below, next);
        }
        if plan.acting_initials.contains(&plan[id].transition) {
            let word: usize = self.variable(Variable::Picked(plan[id].transition));
            next = self.set(word, id.0 + 1, next);
        }
        W::data(self, Data::Values(Some(id)), next)
    }

    /// Makes the states of `entry` active. Its own state is new only if `inclusive`.
    fn enter(&mut self, entry: &Entry, inclusive: bool, mut next: Next) -> Next {
        let state: StateId = entry.state;
        if self.player.world.leaves_out(state) {
            return next;
        }
        next = self.below(&entry.below, next);
        if !self.model.is_compound(state) {
            next = self.set(
                self.layout().leaf_word(self.model[state].lane),
                state.0 + 1,
                next,
            );
        }
        match inclusive {
            true => W::data(self, Data::Enter(state, entry.fill), next),
            false => next,
        }
    }

    fn below(&mut self, below: &Below, next: Next) -> Next {
        match below {
            Below::Nothing | Below::Resumed | Below::Wanted(..) => next,
            Below::Child(child) => self.enter(child, true, next),
            Below::Regions(regions) => regions
                .iter()
                .rfold(next, |next, it| self.enter(it, true, next)),
            Below::Initial(id) => self.call(
                Routine::List(List::Initial, self.model[*id].source),
                next,
                next,
            ),
            Below::IfLeft(state, left, never) => {
                let ways: [Next; 2] = [left, never].map(|it| self.below(it, next));
                self.is_set(self.layout().has_left[state], ways)
            }
            Below::Restore(id, fallback) => {
                let restore: Next = self.restore(*id);
                let restored: Next = self.call_at(restore, [next, next, FAILED, CUT]);
                let empty: Next = fallback
                    .as_ref()
                    .map_or(restored, |it| self.below(it, next));
                self.is_set(
                    self.layout().memory(self.plan[*id].memory),
                    [restored, empty],
                )
            }
        }
    }

    /// A routine that enters what a slot holds.
    fn restore(&mut self, id: RestoreId) -> Next {
        if let Some(&start) = self.restores.get(&id) {
            return start;
        }
        let plan: &'p Plan<'p> = self.plan;
        let slot: MemoryId = plan[id].memory;
        let cases = plan[plan[id].like.unwrap_or(id)].cases.iter();
        let arms: Vec<(usize, Next)> = cases
            .map(|(case, entry)| {
                (
                    plan[slot].cases[*case].state.0 + 1,
                    self.enter(entry, true, NO),
                )
            })
            .collect();
        let start: Next = self.by_value(self.layout().memory(slot), arms, NO);
        let start: Next = W::data(self, Data::Recall(slot), start);
        self.restores.insert(id, start);
        start
    }

    fn swap(&mut self, owner: StateId, level: usize, next: Next) -> Next {
        let next: Next = self.then(Op::Swap(self.layout().stacks[&owner].clone(), level), next);
        W::data(self, Data::Swap(owner, level), next)
    }

    /// Each level stands in for the active states while it exits. They are put back however that ends.
    pub(super) fn exit_suspended(&mut self, owner: StateId, next: Next) -> Next {
        let unwind: Next = self.alone(Routine::MoveBelow(Move::Unwind, owner));
        if unwind == NO {
            return next;
        }
        let level: usize = self.variable(Variable::Level(owner));
        let start: Next = self.repeat(|this, again| {
            let [done, failed, cut] = [again, this.early_ends[0], this.early_ends[1]]
                .map(|it| this.swap(owner, level, it));
            let mut start: Next = this.call_at(unwind, [done, done, failed, cut]);
            start = this.swap(owner, level, start);
            start = this.then(Op::Decrease(level), start);
            this.is_set(level, [start, next])
        });
        self.then(Op::Copy(self.layout().stacks[&owner].height, level), start)
    }

    /// [`Record`](steps::Op::Record), [`Capture`](steps::Op::Capture) or [`Keep`](steps::Op::Keep).
    pub(super) fn remember(&mut self, op: steps::Op, mut next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        match op {
            steps::Op::Record(state) => {
                for slot in plan.history_of(state) {
                    next = self.capture(slot, self.layout().memory(slot), next);
                }
                if let Some(&word) = self.layout().has_left.get(&state) {
                    next = self.set(word, 1, next);
                }
            }
            steps::Op::Capture(slot) => {
                let word: usize = self.variable(Variable::Captured(slot.0));
                next = self.capture(slot, word, next);
            }
            steps::Op::Keep(first) => return self.keep(first, next),
            _ => {}
        }
        W::op(self, op, next)
    }

    /// Puts the active case of a slot into `word`, or nothing if none is active.
    fn capture(&mut self, slot: MemoryId, word: usize, next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        let model: &'p Model = self.model;
        let nothing: Next = self.set(word, 0, next);
        let Some(first) = plan[slot].cases.first() else {
            return nothing;
        };
        let leaf: usize = self.layout().leaf_word(model[first.state].lane);
        let copy: Next = self.then(Op::Copy(leaf, word), next);
        let mut arms: Vec<(usize, Next)> = Vec::new();
        for case in &plan[slot].cases {
            let mut start: Next = if model.is_compound(case.state) {
                self.set(word, case.state.0 + 1, next)
            } else {
                copy
            };
            for &skipped in except(plan, slot)
                .iter()
                .filter(|&&it| plan[slot].like.is_none() && model.is_below(it, case.state))
            {
                start = self.is_in(skipped, [nothing, start]);
            }
            arms.extend(model.lane_leaves(case.state).map(|it| (it.0 + 1, start)));
        }
        self.by_value(leaf, arms, nothing)
    }

    /// Stores the captured leaf in each slot that does not skip it, unless it is still active.
    fn keep(&mut self, first: MemoryId, next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        let captured: usize = self.variable(Variable::Captured(first.0));
        let end: Next = self.set(captured, 0, next);
        let mut next: Next = end;
        for slot in plan
            .memory_ids()
            .filter(|&it| it == first || plan[it].like == Some(first))
        {
            let mut store: Next = self.then(Op::Copy(captured, self.layout().memory(slot)), next);
            store = W::op(self, steps::Op::Keep(slot), store);
            next = except(plan, slot).iter().fold(store, |store, &it| {
                self.holds_from(captured, it, [next, store])
            });
        }
        next = self.holds_active(first, captured, [end, next]);
        self.is_set(captured, [next, end])
    }

    /// Whether the word of a `previous` slot, or its copy, holds the active leaf of its lane.
    pub(super) fn holds_active(
        &mut self,
        slot: MemoryId,
        word: usize,
        [then, otherwise]: [Next; 2],
    ) -> Next {
        match self.plan[slot].kind {
            MemoryKind::Previous { lane, .. } => self.player.code.steps.ask(
                Op::Same(word, self.player.layout.leaf_word(lane)),
                then,
                otherwise,
            ),
            MemoryKind::History { .. } => otherwise,
        }
    }
}

/// The states that a `previous` slot skips.
fn except<'p>(plan: &'p Plan<'_>, slot: MemoryId) -> &'p [StateId] {
    match &plan[slot].kind {
        MemoryKind::Previous { except, .. } => except,
        MemoryKind::History { .. } => &[],
    }
}
