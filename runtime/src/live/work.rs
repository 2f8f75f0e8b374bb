//! What lives for one call of a live machine. The room for it is on the stack.

use super::catalogue::{Compiled, Events};
use super::op::Piece;
use super::storage::Cell;
use crate::__private::{Clock, Intent, Score, Time};
use crate::Step;

/// An event and its number. One that only the chart knows has no value in Rust.
pub struct Sent<E> {
    pub(super) number: u32,
    pub(super) event: Option<E>,
}

/// What the user's code reaches as it returns an action or raises an event.
pub struct Call<'w, M: Compiled, E> {
    pub(super) step: Step,
    pub(super) actions: &'w mut [Option<M::Action>],
    pub(super) acted: usize,
    /// Raised events, as a ring.
    pub(super) queue: &'w mut [Option<Sent<E>>],
    pub(super) head: usize,
    pub(super) queued: usize,
    /// The chart's limits on actions and on waiting events, which are within the room.
    pub(super) limits: &'w super::chart::Room,
    /// Settling steps so far.
    pub(super) cascade: usize,
}

impl<M: Events<E>, E> Call<'_, M, E> {
    #[inline]
    pub fn act(&mut self, action: M::Action) {
        match self
            .actions
            .get_mut(self.acted)
            .filter(|_| self.acted < self.limits.actions)
        {
            Some(slot) => {
                *slot = Some(action);
                self.acted += 1;
            }
            None => self.step.overflowed = true,
        }
    }

    pub fn raise(&mut self, event: E) {
        self.queue_up(Sent {
            number: M::number(&event),
            event: Some(event),
        });
    }

    pub(super) fn queue_up(&mut self, event: Sent<E>) {
        if self.queued < self.limits.queue {
            self.queue[(self.head + self.queued) % self.queue.len()] = Some(event);
            self.queued += 1;
        } else {
            self.step.overflowed = true;
        }
    }

    pub(super) fn raised(&mut self) -> Option<Sent<E>> {
        let event: Sent<E> = self.queue.get_mut(self.head)?.take()?;
        self.head = (self.head + 1) % self.queue.len();
        self.queued -= 1;
        Some(event)
    }
}

/// All that a piece may need of the call.
pub struct Work<'w, M: Compiled, E> {
    pub call: Call<'w, M, E>,
    /// The clock's step, in a tick.
    pub step: <M::Clock as Clock>::Step,
    /// The event that is being offered, until a transition takes its payload.
    pub event: Option<E>,
    pub error: Option<M::Error>,
    /// The slot of the signal that is being looked at.
    pub signal: usize,
    /// The compiled states that a hook is told.
    pub told: [usize; 2],
    /// What the last piece has given.
    pub made: Cell<M>,
    pub score: Score,
    /// The number of the event that is being offered.
    pub(super) number: u32,
    /// The event of `handle`, until the machine is ready for it.
    pub(super) incoming: Option<Sent<E>>,
    /// The deferred event that there was no room for.
    pub(super) refused: Option<M::Kept>,
    /// The place of the kept event that is being offered, or else one past any.
    pub(super) offered_from: usize,
    pub(super) is_recovering: bool,
    /// By how much an `after` was late.
    pub(super) late: Time<M::Clock>,
    pub(super) intent: Intent,
}

impl<'w, M: Events<E>, E> Work<'w, M, E> {
    #[inline(always)]
    pub(super) fn new(call: Call<'w, M, E>) -> Self {
        Self {
            call,
            step: Time::<M::Clock>::ZERO.elapsed(),
            event: None,
            error: None,
            signal: 0,
            told: [0; 2],
            made: Cell::Empty,
            score: Score::ZERO,
            number: 0,
            incoming: None,
            refused: None,
            offered_from: usize::MAX,
            is_recovering: false,
            late: Time::ZERO,
            intent: Intent::Rest,
        }
    }

    /// Makes `event` the one that is offered, and tells whether there is one.
    pub(super) fn offer(&mut self, event: Option<Sent<E>>) -> bool {
        let Some(Sent { number, event }) = event else {
            return false;
        };
        self.number = number;
        self.event = event;
        true
    }

    pub fn take_event(&mut self, piece: &Piece) -> Option<E> {
        match piece.clones {
            true => self.event.as_ref().and_then(M::clone_event),
            false => self.event.take(),
        }
    }

    pub fn take_error(&mut self, piece: &Piece) -> Option<M::Error> {
        match piece.clones {
            true => self.error.as_ref().and_then(M::clone_error),
            false => self.error.take(),
        }
    }
}
