//! Calls that an error or a dropped future cuts short. The manual gives both the rule of a panic, so
//! here they unwind as one does.

use std::panic::{self, AssertUnwindSafe};

use super::Interpreter;
use crate::chart::{Pattern, ROOT, Trigger};
use crate::coverage::Feature;
use crate::world::Message;

/// Why some work did not run to its end.
#[derive(Clone, Copy)]
pub enum Cut {
    Failed(Message),
    Abandoned,
}

impl Cut {
    fn unwind(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}

impl Interpreter<'_> {
    /// What stands before each piece of code.
    pub(super) fn gate(&mut self) {
        if self.chart.waits && self.world.abandons() {
            Cut::Abandoned.unwind();
        }
        if self.chart.fails
            && let Err(error) = self.world.gate()
        {
            Cut::Failed(error).unwind();
        }
    }

    /// Runs `work`, and leaves the machine as the manual says if that is cut short.
    pub(super) fn attempt(&mut self, work: impl FnOnce(&mut Self)) -> Result<(), Cut> {
        let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(self))) else {
            return Ok(());
        };
        let cut = *payload
            .downcast::<Cut>()
            .unwrap_or_else(|other| panic::resume_unwind(other));
        if let Some(has_committed) = self.call.has_committed.take() {
            self.coverage.note(if has_committed {
                Feature::CutAfterCommit
            } else {
                Feature::CutBeforeCommit
            });
        }
        if let Some(state) = self.call.completing.take() {
            self.coverage.note(Feature::CutInCompletion);
            self.completed.push(state);
        }
        if let Some(consumed) = self.call.taken.take() {
            self.coverage.note(Feature::CutWhileTaking);
            let changed = self.call.changed;
            self.swap(&self.active(), &[], Vec::new(), &consumed);
            self.call.changed = changed;
        }
        self.call.picked.clear();
        self.call.resumed.clear();
        self.call.offered_from = None;
        Err(cut)
    }

    /// Runs `work`, and offers its error to the machine. It unwinds further if nothing takes that.
    pub(super) fn recovering(&mut self, work: impl FnOnce(&mut Self)) {
        let mut result = self.attempt(work);
        let mut is_first = true;
        while let Err(cut) = result {
            let (Cut::Failed(error), false) = (cut, self.call.has_given_up) else {
                cut.unwind()
            };
            self.call.has_given_up = true;
            self.coverage.note_if(!is_first, Feature::FailedAgain);
            let is_admitted = std::mem::take(&mut is_first) || self.count_step();
            let can_take = is_admitted && self.now.active[ROOT] && self.may_start_transition();
            if !can_take
                || !self.dispatch(Trigger::Error(Pattern::Any), error)
                || std::mem::take(&mut self.call.refuses_error)
            {
                cut.unwind();
            }
            self.coverage.note(Feature::Recovered);
            self.call.has_given_up = false;
            result = self.attempt(Self::settle);
        }
    }
}
