//! The interpreter: runs the compiler's steps over a [`Host`].
//!
//! The order of what happens comes from the compiler, as it does for compiled code. [`Link`] turns its
//! tree of steps into a flat list, in which each step names those that can follow it. A host says what
//! a single step does to its own kind of machine.

mod link;

pub use link::{Jumps, Link};

/// What runs next: the index of a [`Step`], or one of the ends below.
pub type Next = u32;
/// The steps have run to their end.
pub const END: Next = u32::MAX;
/// They answer `true`.
pub const YES: Next = u32::MAX - 1;
/// They answer `false`.
pub const NO: Next = u32::MAX - 2;
/// The user's code has failed.
pub const FAILED: Next = u32::MAX - 3;
/// The call cannot go on, and ends as if it had run into a limit.
pub const CUT: Next = u32::MAX - 4;

/// A way on from a step.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub next: Next,
    /// The result of a guard to report on the way: twice its transition's number plus whether it
    /// passed, and plus one. It is 0 for none.
    report: u32,
}

impl Way {
    #[inline(always)]
    pub fn to(next: Next) -> Self {
        Self { next, report: 0 }
    }
}

/// One step. Each lies in a line of the cache, and is found by a shift.
#[derive(Debug)]
#[repr(align(64))]
pub struct Step<O> {
    pub op: O,
    then: Way,
    otherwise: Way,
}

impl<O> Step<O> {
    #[inline(always)]
    pub fn way(&self, passed: bool) -> Way {
        if passed {
            return self.then;
        }
        // This keeps the choice a branch. The processor can then guess it, and begin the next steps
        // while a guard's arithmetic is still under way.
        core::hint::black_box(());
        self.otherwise
    }
}

/// What a host's steps do or ask.
pub trait Op {
    /// Does nothing, and passes.
    const PASS: Self;

    fn is_pass(&self) -> bool;
}

/// A machine that steps can run on.
pub trait Host {
    type Op;

    /// Does one step, and tells how to go on.
    fn step(&mut self, step: &Step<Self::Op>) -> Way;
    /// Whether anyone wants to hear of guards.
    fn is_observed(&self) -> bool;
    fn checked(&mut self, transition: usize, passed: bool);
}

/// All the steps of one file.
#[derive(Debug)]
pub struct Steps<O>(Vec<Step<O>>);

impl<O> Default for Steps<O> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<O> Steps<O> {
    /// Runs the steps from `start`, and tells which end they came to.
    #[inline(always)]
    pub fn run(&self, host: &mut impl Host<Op = O>, start: Next) -> Next {
        // As a slice, the list stays in registers whatever a step does.
        let steps: &[Step<O>] = &self.0;
        let mut at: Next = start;
        while let Some(step) = steps.get(at as usize) {
            let way: Way = host.step(step);
            if host.is_observed() && way.report != 0 {
                host.checked((way.report as usize - 1) / 2, way.report.is_multiple_of(2));
            }
            at = way.next;
        }
        at
    }
}

/// Steps are added from the end backwards, so each knows where it leads.
impl<O: Op> Steps<O> {
    /// Adds a step that goes on to `then` if it passes, and to `otherwise` if not.
    pub fn ask(&mut self, op: O, then: Next, otherwise: Next) -> Next {
        let [then, otherwise] = [then, otherwise].map(|next| match self.0.get(next as usize) {
            Some(step) if step.op.is_pass() && step.then.report != 0 => step.then,
            _ => Way::to(next),
        });
        self.push(Step {
            op,
            then,
            otherwise,
        })
    }

    /// Adds a step that always goes on to `next`.
    pub fn then(&mut self, op: O, next: Next) -> Next {
        self.ask(op, next, next)
    }

    /// Adds the step that ends a round of a loop, before the loop's start is known.
    pub fn begin_loop(&mut self) -> Next {
        self.pass(Way::to(END))
    }

    /// Makes that step lead to `start`.
    pub fn end_loop(&mut self, again: Next, start: Next) {
        self.0[again as usize].then = Way::to(start);
    }

    /// Adds a step that only leads on. One with a report is skipped by those that lead to it, which
    /// make the report themselves.
    fn pass(&mut self, way: Way) -> Next {
        self.push(Step {
            op: O::PASS,
            then: way,
            otherwise: way,
        })
    }

    fn push(&mut self, step: Step<O>) -> Next {
        self.0.push(step);
        (self.0.len() - 1) as Next
    }
}
