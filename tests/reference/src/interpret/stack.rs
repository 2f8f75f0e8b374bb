//! Suspended states.

use std::mem::{swap, take};
use std::panic::{self, AssertUnwindSafe};

use super::time::Visit;
use super::{Configuration, Interpreter};
use crate::chart::{ROOT, StateId};
use crate::coverage::Feature;

/// What a change of state does to a stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Stacking {
    None,
    Push,
    Pop,
    /// It empties the stack of this state, which it does not leave.
    Unwind(StateId),
}

/// One interruption: the whole machine as it was, of which only what is below the owner counts.
#[derive(Clone)]
pub struct Suspended {
    states: Configuration,
    visits: Vec<Visit>,
    seen: Vec<bool>,
    stacks: Vec<Vec<Suspended>>,
    /// The completions below the owner that had not been offered.
    completed: Vec<StateId>,
}

impl Suspended {
    fn forget_drops(&mut self) {
        self.seen.fill(false);
        self.stacks
            .iter_mut()
            .flatten()
            .for_each(Self::forget_drops);
    }
}

impl Interpreter<'_> {
    /// After a load, no hook has seen the suspended fields, so their drops leave no trace.
    pub fn forget_suspended_drops(&mut self) {
        for suspended in self.stacks.iter_mut().flatten() {
            self.coverage.note(Feature::SnapshotOfStack);
            suspended.forget_drops();
        }
    }

    /// The nearest state from `source` up that has something suspended.
    pub(super) fn nearest_stack(&self, source: StateId) -> Option<StateId> {
        self.chart
            .upwards(source)
            .find(|&it| !self.stacks[it].is_empty())
    }

    /// The leaf that a `pop` would bring back.
    pub(super) fn last_suspended(&self, owner: StateId) -> StateId {
        self.leaf(
            &self.stacks[owner].last().expect("it is not empty").states,
            owner,
        )
    }

    /// Exchanges all that is below `owner` with what `other` has there.
    fn exchange(&mut self, owner: StateId, other: &mut Suspended) {
        for state in self.chart.below(owner) {
            swap(&mut self.now.active[state], &mut other.states.active[state]);
            swap(&mut self.visits[state], &mut other.visits[state]);
            swap(&mut self.stacks[state], &mut other.stacks[state]);
            for &field in &self.chart.states[state].fields {
                swap(&mut self.now.values[field], &mut other.states.values[field]);
                swap(&mut self.seen[field], &mut other.seen[field]);
            }
        }
    }

    /// Moves the states below `owner` onto its stack. `completed` are the completions that were waiting.
    pub(super) fn suspend(&mut self, owner: StateId, completed: &[StateId]) {
        let chart = self.chart;
        let mut suspended = Suspended {
            states: Configuration {
                active: vec![false; chart.states.len()],
                values: self.now.values.clone(),
            },
            visits: self.visits.clone(),
            seen: vec![false; chart.fields.len()],
            stacks: vec![Vec::new(); chart.states.len()],
            completed: completed
                .iter()
                .copied()
                .filter(|&it| chart.is_below(it, owner))
                .collect(),
        };
        self.exchange(owner, &mut suspended);
        self.coverage.note(Feature::Push);
        self.coverage
            .note_if(!self.stacks[owner].is_empty(), Feature::PushTwice);
        self.coverage.note_if(
            suspended.stacks.iter().any(|it| !it.is_empty()),
            Feature::PushOverStack,
        );
        self.coverage
            .note_if(chart.is_parallel(owner), Feature::PushOnParallel);
        self.stacks[owner].push(suspended);
    }

    /// Brings back the last of the stack of `owner`, and returns its states.
    pub(super) fn resume(&mut self, owner: StateId) -> Vec<StateId> {
        let chart = self.chart;
        let mut suspended = self.stacks[owner].pop().expect("it is not empty");
        self.exchange(owner, &mut suspended);
        self.coverage.note(Feature::Pop);
        let mut resumed = chart.below(owner);
        resumed.retain(|&it| self.now.active[it]);
        self.completed.extend(take(&mut suspended.completed));
        for &state in &resumed {
            let completed = self.completed_by(state).into_iter();
            self.completed
                .extend(completed.filter(|&it| !chart.is_below(it, owner)));
        }
        self.call.entered.extend(&resumed);
        self.kept.iter_mut().for_each(|it| it.is_due = true);
        resumed
    }

    /// Runs `work` for each suspended state of `owner` as if it were active, the latest and innermost first.
    fn each_suspended(&mut self, owner: StateId, work: &dyn Fn(&mut Self, StateId)) {
        for level in (0..self.stacks[owner].len()).rev() {
            let mut other = self.stacks[owner][level].clone();
            self.exchange(owner, &mut other);
            let result = panic::catch_unwind(AssertUnwindSafe(|| {
                for state in self.chart.below(owner).into_iter().rev() {
                    if self.now.active[state] {
                        work(self, state);
                    }
                }
            }));
            self.exchange(owner, &mut other);
            self.stacks[owner][level] = other;
            result.unwrap_or_else(|cut| panic::resume_unwind(cut));
        }
    }

    pub(super) fn exit_suspended(&mut self, owner: StateId, next: StateId) {
        self.each_suspended(owner, &|this, state| this.run_exit_hooks(state, next));
    }

    /// Drops all that `owner` has suspended.
    pub(super) fn clear_stack(&mut self, owner: StateId) {
        self.each_suspended(owner, &|this, state| {
            this.clear_stack(state);
            this.chart.states[state]
                .fields
                .iter()
                .for_each(|&field| this.drop_field(field));
        });
        self.stacks[owner].clear();
    }

    pub(super) fn run_suspend_hooks(&mut self, state: StateId) {
        self.run_hooks(&self.chart.states[state].suspend, ROOT);
    }
}
