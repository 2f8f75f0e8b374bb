//! Watching a machine from outside.

use crate::graph::{State, Transition};

/// Is told what a machine does in a call made through `machine.observed(&mut observer)`.
///
/// Every method does nothing unless you write it. A transition is reported in the order
/// `guard`, `exit`, `transition`, `enter`.
#[allow(unused_variables)]
pub trait Observer {
    /// A tick of a running machine begins. `elapsed` is its step: in seconds where the clock has
    /// a unit, and in counts where it has none.
    fn tick(&mut self, elapsed: f64) {}

    /// A transition was checked, and was found enabled or not. For a polled transition that takes
    /// in its signal or timer; an event that does not match the pattern is no check.
    fn guard(&mut self, transition: Transition<'_>, passed: bool) {}

    /// A state has exited. The root is not reported.
    fn exit(&mut self, state: State<'_>) {}

    /// A transition or a link is taken.
    fn transition(&mut self, transition: Transition<'_>) {}

    /// A state is entered. The root is not reported.
    fn enter(&mut self, state: State<'_>) {}

    /// A `push` has suspended a state. It is next reported as it resumes or exits.
    fn suspend(&mut self, state: State<'_>) {}

    /// A `pop` makes a state active again.
    fn resume(&mut self, state: State<'_>) {}

    /// One arm of a `random` or a `best` has been evaluated, after the transition's guard. `arm` names where
    /// it leads, and `value` is its weight or score.
    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {}

    /// Tells `Coverage` which leaf of its tree a transition has come to.
    #[cfg(feature = "verify")]
    #[doc(hidden)]
    fn __branch(&mut self, transition: Transition<'_>, leaf: usize) {}
}

/// Tells both observers, the first one first.
impl<A: Observer, B: Observer> Observer for (A, B) {
    fn tick(&mut self, elapsed: f64) {
        self.0.tick(elapsed);
        self.1.tick(elapsed);
    }

    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        self.0.guard(transition, passed);
        self.1.guard(transition, passed);
    }

    fn exit(&mut self, state: State<'_>) {
        self.0.exit(state);
        self.1.exit(state);
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.0.transition(transition);
        self.1.transition(transition);
    }

    fn enter(&mut self, state: State<'_>) {
        self.0.enter(state);
        self.1.enter(state);
    }

    fn suspend(&mut self, state: State<'_>) {
        self.0.suspend(state);
        self.1.suspend(state);
    }

    fn resume(&mut self, state: State<'_>) {
        self.0.resume(state);
        self.1.resume(state);
    }

    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        self.0.score(transition, arm, value);
        self.1.score(transition, arm, value);
    }

    #[cfg(feature = "verify")]
    fn __branch(&mut self, transition: Transition<'_>, leaf: usize) {
        self.0.__branch(transition, leaf);
        self.1.__branch(transition, leaf);
    }
}

impl<O: Observer + ?Sized> Observer for &mut O {
    fn tick(&mut self, elapsed: f64) {
        (**self).tick(elapsed);
    }

    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        (**self).guard(transition, passed);
    }

    fn exit(&mut self, state: State<'_>) {
        (**self).exit(state);
    }

    fn transition(&mut self, transition: Transition<'_>) {
        (**self).transition(transition);
    }

    fn enter(&mut self, state: State<'_>) {
        (**self).enter(state);
    }

    fn suspend(&mut self, state: State<'_>) {
        (**self).suspend(state);
    }

    fn resume(&mut self, state: State<'_>) {
        (**self).resume(state);
    }

    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        (**self).score(transition, arm, value);
    }

    #[cfg(feature = "verify")]
    fn __branch(&mut self, transition: Transition<'_>, leaf: usize) {
        (**self).__branch(transition, leaf);
    }
}
