//! Loaded rules as plain data: the compiler's steps, with indices in place of the user's code.

#![allow(missing_docs)]

use core::ops::Range;
use std::boxed::Box;
use std::vec::Vec;

pub use tickstate_compiler::steps::List;

use super::bound::{Bound, Constant};
use crate::__private::{Intent, Probe, Routes, Score, operand};
use crate::Graph;
use tickstate_compiler::interpret::{self, Next, Steps};

/// The number of the first outcome of the rules among the regions' choices, above all compiled ones.
pub(super) const FIRST_OUTCOME: u32 = 1 << 31;

/// What a step asks. A name that the compiler's steps also have means the same here.
#[derive(Debug)]
#[repr(u8)]
pub enum Test {
    /// An operand of the catalogue against a constant.
    Compare(u32, Bound),
    Waiting(u32),
    Overflowed,
    /// Two operands against each other.
    Pair(u32, operand::Op, u32),
    /// A test of the catalogue.
    Compiled(u32),
    /// One of the steps that the machine has compiled for its rules.
    Step(u32),
    Event(u32),
    Active(u16),
    Reached(u16, Delay),
    /// A state, and the bit of one of its `after`s.
    Fired(u16, u32),
    Recalls(u16, Scope),
    RecallsActive(u16),
    HasLeft(u16),
    Admit(usize),
    Urgent,
    /// Passes. Such a step is there for its report.
    Pass,
    /// Does something, and passes.
    Do(Op),
}

impl interpret::Op for Test {
    const PASS: Self = Self::Pass;

    fn is_pass(&self) -> bool {
        matches!(self, Self::Pass)
    }
}

/// What a step does.
#[derive(Debug)]
pub enum Op {
    Took(usize),
    Stayed(usize),
    /// A transition, and the leaf of its tree.
    Branch(usize, usize),
    Fire(u16, u32),
    Effect(u32, Vec<Constant>),
    /// Notes the leaf of a lane.
    NoteFrom(usize),
    NoteNext(Target),
    Capture(u16),
    Keep(u16),
    Commit(Box<Commit>),
    /// Lanes, each with the depth from which its states are new.
    MarkNew(Vec<(usize, usize)>),
    Propose {
        lane: u16,
        outcome: u32,
        source: Scope,
        exits: Scope,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Delay {
    /// In both of the forms that clocks start from.
    Fixed { quanta: u128, seconds: f64 },
    /// That of the compiled `after` with this id, which is an operand.
    Evaluated(u32),
}

/// A range of states.
#[derive(Clone, Copy, Debug)]
pub struct Scope(pub u16, pub u16);

impl Scope {
    #[inline(always)]
    pub fn covers(self, state: u16) -> bool {
        self.0 <= state && state < self.1
    }
}

/// The rules of one state.
#[derive(Debug)]
pub(super) struct State {
    /// For each kind of list, where each of its rules starts.
    pub lists: [Vec<Next>; 4],
    /// Each `after`, with its bit.
    pub timers: Vec<(Delay, u32)>,
    pub lane: usize,
    /// It and its descendants.
    pub subtree: Scope,
}

/// A change of state. Fields and payloads are indices of the catalogue's parts.
#[derive(Debug)]
pub struct Commit {
    pub scope: Scope,
    /// The lanes that change wholly.
    pub lanes: Range<usize>,
    pub(super) values: Vec<(u32, Source)>,
    /// The payload to take apart: whether it is a signal's, and which.
    pub payload: Option<(bool, u32)>,
    /// To and from.
    pub moves: Vec<(u32, u32)>,
    pub(super) entry: Entry,
}

#[derive(Debug)]
pub(super) enum Source {
    Compiled(u32),
    /// Of this class.
    Constant(u32, Constant),
    Clone(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Fill {
    Default,
    Saved,
    Remembered(u16),
}

#[derive(Debug)]
pub(super) struct Entry {
    pub state: u16,
    pub fills: Vec<(u32, Fill)>,
    pub below: Below,
}

#[derive(Debug)]
pub(super) enum Below {
    Entries(Vec<Entry>),
    /// An index of [`Program::restores`], and the fallback.
    Restore(usize, Option<Box<Below>>),
    IfLeft(u16, Box<Below>, Box<Below>),
}

/// What `exit(next)` is told: the first of these three that there is.
#[derive(Debug)]
pub struct Target {
    /// An active one of these states, which history is about to record.
    pub about_to_record: Vec<u16>,
    /// What a slot holds.
    pub slot: Option<u16>,
    pub otherwise: u16,
}

/// Where compiled code hands over to the rules.
#[derive(Clone, Copy)]
pub enum Start {
    /// A list of a state.
    List(usize, List),
    /// The link that the arbiter has picked.
    Link(Intent),
    /// A choice of the regions, and one of its phases.
    Phase(u32, usize),
}

impl Start {
    #[inline(always)]
    pub fn is_urgent(self) -> bool {
        matches!(self, Self::Link(Intent::Follow { urgent: true, .. }))
    }
}

/// The rules of one file.
#[derive(Debug, Default)]
pub struct Program {
    /// Whether a call has anything to settle.
    pub settles: bool,
    pub(super) states: Vec<State>,
    pub(super) steps: Steps<Test>,
    /// For each outcome that regions can choose, where each phase starts.
    pub(super) phases: Vec<[Next; 4]>,
    /// Where each link starts.
    pub(super) links: Vec<Next>,
    /// A slot, and what each state that it can hold enters, in order.
    pub(super) restores: Vec<(u16, Vec<(u16, Entry)>)>,
    pub(super) requests: Vec<crate::__private::Rule<'static>>,
    pub(super) routes: Vec<u8>,
    /// The index in this graph of each compiled transition, and then of each rule.
    pub(super) transitions: Vec<usize>,
    pub(super) graph: crate::reload::load::OwnedGraph,
}

impl Program {
    pub fn graph(&self) -> Graph<'_> {
        self.graph.get()
    }

    #[inline]
    pub fn routes(&self) -> Routes<'_> {
        Routes {
            rules: &self.requests,
            states: self.states.len(),
            table: &self.routes,
        }
    }

    /// The steps to run from `start`. A choice that is a compiled transition has none.
    #[inline(always)]
    pub fn starts(&self, start: Start) -> &[Next] {
        match start {
            Start::List(state, list) => &self.states[state].lists[list as usize],
            Start::Link(intent) => core::slice::from_ref(&self.links[usize::from(intent.link())]),
            Start::Phase(choice, phase) => match choice.checked_sub(FIRST_OUTCOME) {
                Some(outcome) => core::slice::from_ref(&self.phases[outcome as usize][phase]),
                None => &[],
            },
        }
    }

    /// Whether `state` is active in a running machine, given the leaf of each lane.
    pub(super) fn is_active(&self, leaves: &[u16], state: u16) -> bool {
        let state = &self.states[usize::from(state)];
        state.subtree.covers(leaves[state.lane])
    }
}

/// The probe of a call that follows rules.
pub struct Ruled<'r, P>(pub &'r Program, pub P);

impl<P> Ruled<'_, P> {
    #[inline(always)]
    fn renumbered(&self, transition: usize) -> usize {
        self.0
            .transitions
            .get(transition)
            .copied()
            .unwrap_or(usize::MAX)
    }
}

impl<'r, P: Probe> Probe for Ruled<'r, P> {
    type Rules = &'r Program;

    #[inline(always)]
    fn rules(&self) -> Option<&'r Program> {
        Some(self.0)
    }
    #[inline(always)]
    fn tick(&mut self, elapsed: f64) {
        self.1.tick(elapsed);
    }
    #[inline(always)]
    fn guard(&mut self, transition: usize, passed: bool) {
        self.1.guard(self.renumbered(transition), passed);
    }
    #[inline(always)]
    fn exit(&mut self, state: usize) {
        self.1.exit(state);
    }
    #[inline(always)]
    fn transition(&mut self, transition: usize) {
        self.1.transition(self.renumbered(transition));
    }
    #[inline(always)]
    fn branch(&mut self, transition: usize, leaf: usize) {
        self.1.branch(self.renumbered(transition), leaf);
    }
    #[inline(always)]
    fn enter(&mut self, state: usize) {
        self.1.enter(state);
    }
    #[inline(always)]
    fn scores(&mut self, transition: usize, arms: &[impl AsRef<str>], numbers: &[Score]) {
        self.1.scores(self.renumbered(transition), arms, numbers);
    }
}
