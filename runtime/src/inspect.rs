//! Looking inside any machine, for tools such as a debug overlay.

use core::fmt::Debug;

use crate::{Graph, Status};

/// A machine whose insides a tool can read. While the `inspect` feature is on,
/// [`state_machine!`](crate::state_machine) implements it for every machine.
pub trait Inspect {
    /// The machine's `GRAPH`, as compiled.
    const GRAPH: Graph<'static>;

    /// Whether its clock has a unit, so that an [`Observer`](crate::Observer) is told seconds.
    const COUNTS_SECONDS: bool;

    /// Reports the root and each active state, in written order and each followed by its fields,
    /// and then every request, the suspended states, the cooldowns and the waiting signals. It runs no guard and no hook.
    fn inspect(&self, visitor: &mut impl Visitor);
}

/// Receives what [`Inspect::inspect`] reports. Every method does nothing unless you write it.
#[allow(unused_variables)]
pub trait Visitor {
    /// The state with this index in [`Graph::states`] is active. The root, 0, is always reported.
    fn state(&mut self, index: usize) {}

    /// A field of the state last reported. One whose type is not known to be `Debug` prints as
    /// that type's name in angle brackets.
    fn field(&mut self, name: &'static str, value: &impl Debug) {}

    /// The status of the request with this index in [`Graph::requests`].
    fn request(&mut self, index: usize, status: Status) {}

    /// The state with this index is on the stack of `owner`. Level 0 is the oldest, and the states of a level
    /// come in written order.
    fn suspended(&mut self, owner: usize, level: usize, index: usize) {}

    /// The transition with this index in [`Graph::transitions`] is in its cooldown.
    fn cooldown(&mut self, transition: usize, left: Left) {}

    /// A signal is waiting. One that lasts has a time `left` once a tick has seen it.
    fn signal(&mut self, name: &'static str, left: Option<Left>) {}
}

/// How long a cooldown or a signal still lasts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Left {
    /// Seconds, or counts where the clock has no unit.
    Time(f64),
    /// Ticks, in a used machine that has no clock though its host has one.
    Ticks(u32),
}
