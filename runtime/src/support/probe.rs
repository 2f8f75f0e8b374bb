//! How generated code reports to an observer, or to nobody at no cost.

use super::Score;
use crate::{Graph, Observer};

/// An observer that is told indices.
#[allow(unused_variables)]
pub trait Probe {
    #[cfg(feature = "reload")]
    type Rules: core::ops::Deref<Target = super::rules::Program>;

    /// The rules that this call follows in place of its file's compiled transitions.
    #[cfg(feature = "reload")]
    #[inline(always)]
    fn rules(&self) -> Option<Self::Rules> {
        None
    }
    #[inline(always)]
    fn tick(&mut self, elapsed: f64) {}
    #[inline(always)]
    fn guard(&mut self, transition: usize, passed: bool) {}
    #[inline(always)]
    fn exit(&mut self, state: usize) {}
    #[inline(always)]
    fn transition(&mut self, transition: usize) {}
    #[inline(always)]
    fn branch(&mut self, transition: usize, leaf: usize) {}
    #[inline(always)]
    fn enter(&mut self, state: usize) {}
    #[inline(always)]
    fn suspend(&mut self, state: usize) {}
    #[inline(always)]
    fn resume(&mut self, state: usize) {}
    #[inline(always)]
    fn scores(&mut self, transition: usize, arms: &[impl AsRef<str>], numbers: &[Score]) {}

    /// Reports a guard's result, and passes it on.
    #[inline(always)]
    fn tested(&mut self, transition: usize, passed: bool) -> bool {
        self.guard(transition, passed);
        passed
    }

    /// The same for a guard that binds names.
    #[inline(always)]
    fn found<T>(&mut self, transition: usize, bound: Option<T>) -> Option<T> {
        self.guard(transition, bound.is_some());
        bound
    }
}

impl Probe for () {
    #[cfg(feature = "reload")]
    type Rules = &'static super::rules::Program;
}

/// Looks the indices up in a graph, for an observer.
pub struct Watch<'a, O: ?Sized>(pub Graph<'a>, pub &'a mut O);

/// One call that is not inlined would keep all of the `Call` around this in memory, on every path.
impl<O: Observer + ?Sized> Probe for Watch<'_, O> {
    #[cfg(feature = "reload")]
    type Rules = &'static super::rules::Program;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tick(&mut self, elapsed: f64) {
        self.1.tick(elapsed);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn guard(&mut self, transition: usize, passed: bool) {
        if let Some(transition) = self.0.transition(transition) {
            self.1.guard(transition, passed);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exit(&mut self, state: usize) {
        if let Some(state) = self.0.state(state) {
            self.1.exit(state);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn transition(&mut self, transition: usize) {
        if let Some(transition) = self.0.transition(transition) {
            self.1.transition(transition);
        }
    }

    #[cfg(feature = "verify")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn branch(&mut self, transition: usize, leaf: usize) {
        if let Some(transition) = self.0.transition(transition) {
            self.1.__branch(transition, leaf);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&mut self, state: usize) {
        if let Some(state) = self.0.state(state) {
            self.1.enter(state);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn suspend(&mut self, state: usize) {
        if let Some(state) = self.0.state(state) {
            self.1.suspend(state);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resume(&mut self, state: usize) {
        if let Some(state) = self.0.state(state) {
            self.1.resume(state);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scores(&mut self, transition: usize, arms: &[impl AsRef<str>], numbers: &[Score]) {
        if let Some(transition) = self.0.transition(transition) {
            for (arm, number) in arms.iter().zip(numbers) {
                self.1.score(transition, arm.as_ref(), number.near);
            }
        }
    }
}
