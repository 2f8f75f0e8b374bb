//! The traits through which generic code asks any machine.

use core::fmt::{Debug, Display};
use core::hash::Hash;
use core::str::FromStr;

use crate::Graph;

/// What every machine can be asked. The machine has the same items of its own, so only generic code
/// needs this trait.
///
/// ```
/// fn report<M: tickstate::Machine>(machine: &M) -> String {
///     format!("{} is in {}", M::GRAPH.name(), machine.state())
/// }
///
/// tickstate::state_machine! { machine Lamp() { state Dark {} } }
///
/// let mut lamp = Lamp::new();
/// lamp.start();
/// assert_eq!(report(&lamp), "Lamp is in Dark");
/// ```
pub trait Machine {
    /// Its `NameState`.
    type State: Copy + Ord + Hash + Debug + Display + FromStr + Send + Sync + 'static;

    /// Its states and transitions.
    const GRAPH: Graph<'static>;

    /// The active leaf; with regions, the deepest state that holds all active leaves.
    fn state(&self) -> Self::State;

    /// Whether `state` is active.
    fn is_in(&self, state: Self::State) -> bool;

    /// Whether the machine has reached its end, or has been stopped.
    fn is_finished(&self) -> bool;
}

/// A machine that has events of the type `E`.
pub trait Handles<E> {
    /// Whether an active state has a transition or a `defer` whose pattern matches `event`. It runs
    /// no guard. A machine that is new or finished accepts nothing.
    #[must_use]
    fn accepts(&self, event: &E) -> bool;
}

/// A machine that can say how long its caller may sleep. Every machine is one.
pub trait Timed {
    /// The type of its clock, or `u32` if it counts ticks.
    type Time;

    /// How long the next tick can wait: zero if it has work to do now, and otherwise the time to the
    /// nearest timer that is not yet due. With `None`, only an input can give it work.
    ///
    /// A guard that reads the outside world is not counted, since the machine cannot know when
    /// that changes.
    #[must_use]
    fn next_wake(&self) -> Option<Self::Time>;
}
