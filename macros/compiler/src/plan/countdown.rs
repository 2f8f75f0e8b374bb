//! The times that run down whatever states are active: cooldowns, and signals that last.

use super::Plan;
use crate::model::{Delay, Model, StateId, TransitionId, UseId};

/// A cooldown, or the time that a signal still lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CountdownId(pub usize);

/// What a countdown belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counted {
    Cooldown(TransitionId),
    /// A signal, by its index.
    Signal(usize),
}

/// A time that runs down to zero.
#[derive(Debug)]
pub struct Countdown<'m> {
    pub of: Counted,
    /// The time that it starts with.
    pub delay: &'m Delay,
    /// The state in which that is evaluated.
    pub state: StateId,
    pub written_in: UseId,
}

/// Every countdown, in the order of what they belong to.
pub(super) fn countdowns(model: &Model) -> Vec<Countdown<'_>> {
    let cooldowns = model.transition_ids().filter_map(|id| {
        Some(Countdown {
            of: Counted::Cooldown(id),
            delay: model[id].cooldown.as_ref()?,
            state: model[id].source,
            written_in: model[id].written_in,
        })
    });
    let signals = model.lasting.iter().map(|it| Countdown {
        of: Counted::Signal(it.signal),
        delay: &it.delay,
        state: model[it.written_in].state,
        written_in: it.written_in,
    });
    cooldowns.chain(signals).collect()
}

impl Plan<'_> {
    /// Every countdown.
    pub fn countdown_ids(&self) -> impl Iterator<Item = CountdownId> + use<> {
        (0..self.countdowns.len()).map(CountdownId)
    }

    /// The countdown of a transition or a signal, if it has one.
    pub fn countdown(&self, of: Counted) -> Option<CountdownId> {
        self.countdowns
            .binary_search_by_key(&of, |it| it.of)
            .ok()
            .map(CountdownId)
    }
}
