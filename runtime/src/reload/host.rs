//! What the interpreter needs from a compiled machine.

#![allow(missing_docs)]

use super::bound::{Bound, Constant};
use super::program::{Fill, Scope};
use crate::__private::operand::Value;
use crate::__private::{Call, Clock, Probe, Time};

/// A machine's storage, by index. The macro implements this for each reloadable machine.
///
/// `E` is the event. `V` can hold any *part*: a field or timer of a state, a member of a payload, or
/// the copy of a leaf for `previous`.
pub trait Host<E, V, const PARTS: usize, const LANES: usize> {
    type Clock: Clock;
    /// Whether the clock counts in floats, which a delay in seconds suits best.
    const COUNTS_IN_FLOATS: bool;

    /// The active leaf of each lane. A lane that is not active has the root.
    fn leaves(&self) -> [u16; LANES];
    fn is_waiting(&self, signal: u32) -> bool;
    /// The index of an event among those that rules can wait for.
    fn variant(event: &E) -> u32;

    /// The time spent in an active state, and a bit for each of its rules' `after`s that was taken.
    fn timer(&self, state: u16) -> (Time<Self::Clock>, u32);
    fn mark(&mut self, state: u16, bit: u32);
    /// The evaluated delay of a compiled `after`.
    fn delay(&self, transition: u32) -> Time<Self::Clock>;

    /// The state that a slot holds, or the root.
    fn recalled(&self, slot: u16) -> u16;
    fn has_left(&self, state: u16) -> bool;
    fn capture(&self, slot: u16) -> V;
    fn keep(&mut self, captured: V);

    fn constant(class: u32, constant: &Constant) -> V;
    fn clone_part(&self, part: u32, event: &Option<E>) -> Option<V>;
    /// Moves the members of a signal's payload, or of the event's, into `parts`.
    fn open_payload(
        &mut self,
        of: (bool, u32),
        event: &mut Option<E>,
        parts: &mut [Option<V>; PARTS],
    );
    /// Moves all that the states hold into `parts`, and leaves the machine stopped.
    fn open(&mut self, parts: &mut [Option<V>; PARTS]);
    /// Makes `leaves` active. The states in `scope` get their parts from `new`, and others from `old`.
    fn assemble(
        &mut self,
        leaves: &[u16; LANES],
        scope: Scope,
        old: &mut [Option<V>; PARTS],
        new: &mut [Option<V>; PARTS],
    );
}

/// A piece of compiled code for the machine to run. Unlike its storage, that needs the parameters
/// of the call, so it is reached through a closure. Each index is one of the catalogue's.
pub enum Code<'a, V> {
    /// Whether a bound admits an operand.
    Compare(u32, &'a Bound),
    /// What a function says of an operand.
    Operand(u32, &'a mut dyn FnMut(Value<'_>) -> bool),
    Test(u32),
    /// An action or a raised event, with the constants of its payload.
    Effect(u32, &'a [Constant]),
    /// Evaluates a transfer.
    Value(u32, &'a mut Option<V>),
    /// Gives a field its default, or what the machine remembers of it.
    Fill(u32, Fill, &'a mut Option<V>),
    /// One of the compiled steps, with the states for `on_transition` and `exit(next)`.
    Step {
        index: u32,
        from: u16,
        next: u16,
    },
}

/// What the interpreter needs from the call under way, whatever its sizes.
pub trait Progress {
    fn overflowed(&self) -> bool;
    fn admit(&mut self, limit: usize) -> bool;
    fn checked(&mut self, transition: usize, passed: bool);
    fn took(&mut self, transition: usize);
    fn stayed(&mut self, transition: usize);
    fn branch(&mut self, transition: usize, leaf: usize);
    fn mark_new(&mut self, lane: usize, depth: usize);
}

impl<P: Probe, A, E, K, const N: usize, const Q: usize, const L: usize, const I: usize> Progress
    for Call<P, A, E, K, N, Q, L, I>
{
    #[inline(always)]
    fn overflowed(&self) -> bool {
        self.overflowed()
    }
    #[inline(always)]
    fn admit(&mut self, limit: usize) -> bool {
        self.admit(limit)
    }
    #[inline(always)]
    fn checked(&mut self, transition: usize, passed: bool) {
        self.probe.guard(transition, passed);
    }
    #[inline(always)]
    fn took(&mut self, transition: usize) {
        self.took(transition);
    }
    #[inline(always)]
    fn stayed(&mut self, transition: usize) {
        self.stayed(transition);
    }
    #[inline(always)]
    fn branch(&mut self, transition: usize, leaf: usize) {
        self.probe.branch(transition, leaf);
    }
    #[inline(always)]
    fn mark_new(&mut self, lane: usize, depth: usize) {
        // A machine whose tick never asks which states are new keeps no record.
        if lane < L {
            self.mark_new(lane, depth);
        }
    }
}
