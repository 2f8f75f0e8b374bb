//! What sets the states of a used machine apart from those of its host.

use super::Interpreter;
use crate::chart::{ROOT, StateId, Transition, Trigger};

impl Interpreter<'_> {
    /// Whether a transition is written in a used machine that has finished. The `on done` of its root is
    /// still taken.
    pub(super) fn is_silent(&self, transition: &Transition) -> bool {
        let ends = |root: StateId| {
            transition.trigger == Trigger::Done
                && self.chart.states[root]
                    .transitions
                    .iter()
                    .any(|it| std::ptr::eq(it, transition))
        };
        self.chart
            .uses_around(transition.home)
            .any(|root| self.is_complete(root) && !ends(root))
    }

    /// Whether `state` is in a used machine that had finished before this tick.
    pub(super) fn had_finished_use(&self, state: StateId) -> bool {
        self.chart
            .uses_around(state)
            .any(|root| self.chart.is_complete(root, &|id| self.has_stayed(id)))
    }

    /// `told` as the hooks of `state` number it. To a used machine, all outside it is its root.
    pub(super) fn as_known_to(&self, state: StateId, told: StateId) -> StateId {
        let home = self.chart.home(state);
        if self.chart.holds(home, told) {
            told - home
        } else {
            ROOT
        }
    }
}
