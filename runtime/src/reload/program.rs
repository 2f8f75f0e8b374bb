//! Loaded rules as plain data, and the walks over them that need no generated code.

#![allow(missing_docs)]

use core::ops::Range;
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;

use super::bound::{Bound, Constant};
use crate::__private::operand::Op;
use crate::__private::{Choices, Probe, Routes};
use crate::Graph;

/// Where a guard or a decision goes next: the index of a [`Step`], or one of the ends below.
pub type Next = u32;
/// A guard failed, or a decision found no leaf.
pub(super) const FAIL: Next = u32::MAX;
/// A guard passed.
pub const PASS: Next = u32::MAX - 1;
/// The machine is already where the rule leads.
pub(super) const SKIP: Next = u32::MAX - 2;
/// Added to the index of an outcome.
pub const TAKE: Next = 1 << 31;

/// One question. Guards and decisions are graphs of these, so that running one takes no stack.
#[derive(Debug)]
pub struct Step {
    pub atom: Atom,
    pub then: Next,
    pub otherwise: Next,
}

/// What a step asks. Operands and tests are indices of the catalogue.
#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Atom {
    Bound(u32, Bound),
    Latched(u32),
    Pair(u32, Op, u32),
    Test(u32),
    In(u16),
    /// The time in a state has reached a limit.
    Due(u16, Limit),
    /// The compiled `after` with this id, whose delay is an operand, is due.
    Evaluated(u32),
    /// An `after` of a state has been taken in this visit.
    Marked(u16, u32),
    /// A slot holds one of these states.
    Recalls(u16, Scope),
    /// A slot holds an active state.
    RecallsActive(u16),
    /// A state has exited before.
    HasLeft(u16),
}

/// A delay, in both of the forms that clocks start from.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub quanta: u128,
    pub seconds: f64,
}

/// A range of states.
#[derive(Clone, Copy, Debug)]
pub struct Scope(pub u16, pub u16);

impl Scope {
    pub const ALL: Self = Self(0, u16::MAX);

    #[inline(always)]
    pub fn covers(self, state: u16) -> bool {
        self.0 <= state && state < self.1
    }
}

/// One of a file's transitions.
#[derive(Debug)]
pub struct Rule {
    /// What the probe is told.
    pub id: usize,
    /// The events that it waits for; any, if there are none.
    pub(super) events: Box<[u32]>,
    pub guard: Next,
    pub decision: Next,
}

impl Rule {
    #[inline]
    pub fn awaits(&self, event: u32) -> bool {
        self.events.is_empty() || self.events.contains(&event)
    }
}

pub enum Answer {
    No,
    Skip,
    Take(u32),
}

/// How a list of rules ended.
#[derive(PartialEq, Eq)]
pub enum Taken {
    None,
    Skipped,
    Stayed,
    Changed,
}

/// The rules of one state.
#[derive(Debug, Default)]
pub struct Lists {
    pub polled: Vec<Rule>,
    pub events: Vec<Rule>,
    pub always: Vec<Rule>,
    pub done: Vec<Rule>,
    /// Each `after`, with its mark.
    pub timers: Vec<(Atom, u32)>,
    /// The states from the top of this one's lane down to it.
    pub(super) path: Vec<u16>,
    pub(super) lane: usize,
}

#[derive(Debug)]
pub struct Outcome {
    pub id: usize,
    /// The subtree of the declaring state.
    pub source: Scope,
    pub ends_list: bool,
    /// It counts toward the limit on settling.
    pub settles: bool,
    /// The `after` to mark as taken.
    pub mark: Option<(u16, u32)>,
    /// Indices of the catalogue, each with the constants of its payload.
    pub effects: Vec<(u32, Vec<Constant>)>,
    pub change: Option<Change>,
}

/// Fields and payloads are indices of the catalogue's parts.
#[derive(Debug)]
pub struct Change {
    pub scope: Scope,
    /// The lane whose states change, and from what depth.
    pub lane: Option<(usize, u8)>,
    /// The lanes that change wholly.
    pub lanes: Range<usize>,
    /// The `previous` slots that it writes.
    pub writes: Vec<u16>,
    pub values: Vec<(u32, Source)>,
    /// The payload to take apart: whether it is a signal's, and which.
    pub payload: Option<(bool, u32)>,
    /// To and from.
    pub moves: Vec<(u32, u32)>,
    pub(super) entry: Entry,
    pub(super) target: Target,
}

#[derive(Debug)]
pub enum Source {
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

/// What `exit(next)` is told.
#[derive(Debug)]
pub(super) enum Target {
    State(u16),
    /// What a slot holds, or else a state.
    Recalled(u16, u16),
    /// The same, unless `state` is active and so is about to overwrite its history.
    History {
        memory: u16,
        otherwise: u16,
        state: u16,
        deep: bool,
    },
}

/// The rules of one file.
#[derive(Debug, Default)]
pub struct Program {
    pub states: Vec<Lists>,
    pub outcomes: Vec<Outcome>,
    /// Whether a call has anything to settle.
    pub settles: bool,
    pub(super) steps: Vec<Step>,
    /// A slot, and what each state that it can hold enters, in order.
    pub(super) restores: Vec<(u16, Vec<(u16, Entry)>)>,
    /// The outcome of each link.
    pub(super) links: Vec<usize>,
    pub(super) requests: Vec<crate::__private::Rule<'static>>,
    pub(super) routes: Vec<u8>,
    /// The index in this graph of each compiled transition, and then of each rule.
    pub(super) transitions: Vec<usize>,
    pub(super) graph: (Vec<u8>, String),
}

impl Program {
    pub fn graph(&self) -> Graph<'_> {
        Graph::new(&self.graph.0, &self.graph.1)
    }

    #[inline]
    pub fn routes(&self) -> Routes<'_> {
        Routes {
            rules: &self.requests,
            states: self.states.len(),
            table: &self.routes,
        }
    }

    /// The step at `at`, unless that is an end.
    #[inline(always)]
    pub fn step(&self, at: Next) -> Option<&Step> {
        self.steps.get(at as usize)
    }

    #[inline(always)]
    pub fn answer(&self, end: Next) -> Answer {
        match end {
            FAIL => Answer::No,
            SKIP => Answer::Skip,
            _ => Answer::Take(end - TAKE),
        }
    }

    /// Adds an outcome to those that regions have chosen, under a number that no compiled one has.
    #[inline]
    pub fn offer<const LANES: usize>(&self, choices: &mut Choices<LANES>, lane: u16, index: u32) {
        let Outcome { source, change, .. } = &self.outcomes[index as usize];
        let leaves = change
            .as_ref()
            .map_or((0, 0), |change| (change.scope.0, change.scope.1));
        choices.offer(lane, TAKE + index, (source.0, source.1), leaves);
    }

    #[inline]
    pub fn link(&self, link: u16) -> (&Outcome, Scope) {
        let outcome = &self.outcomes[self.links[usize::from(link)]];
        (
            outcome,
            outcome
                .change
                .as_ref()
                .map_or(Scope(0, 0), |change| change.scope),
        )
    }

    /// The active states in `scope`, in the order of entry, given the leaf of each lane. A lane
    /// that is not active has the root as its leaf.
    #[inline]
    pub fn states_in<const LANES: usize>(
        &self,
        leaves: &[u16; LANES],
        scope: Scope,
    ) -> impl DoubleEndedIterator<Item = u16> + use<'_, LANES> {
        let paths = (*leaves)
            .into_iter()
            .enumerate()
            .filter(|&(lane, leaf)| lane == 0 || leaf != 0);
        paths
            .flat_map(|(_, leaf)| self.states[usize::from(leaf)].path.iter().copied())
            .filter(move |&state| scope.covers(state))
    }

    /// The states that `on_transition` is told, before anything exits.
    pub fn ends(
        &self,
        outcome: &Outcome,
        leaves: &[u16],
        recalled: impl Fn(u16) -> u16,
    ) -> (u16, u16) {
        let leaf_of = |state: u16| leaves[self.states[usize::from(state)].lane];
        let stored = |memory: u16, otherwise: u16| {
            Some(recalled(memory))
                .filter(|&state| state != 0)
                .unwrap_or(otherwise)
        };
        let next = match outcome.change.as_ref().map(|change| &change.target) {
            None => 0,
            Some(&Target::State(state)) => state,
            Some(&Target::Recalled(memory, otherwise)) => stored(memory, otherwise),
            Some(&Target::History {
                memory,
                otherwise,
                state,
                deep,
            }) => {
                let mut below = self.states[usize::from(leaf_of(state))]
                    .path
                    .iter()
                    .copied()
                    .skip_while(|&above| above != state)
                    .skip(1);
                if deep { below.last() } else { below.next() }
                    .unwrap_or_else(|| stored(memory, otherwise))
            }
        };
        (leaf_of(outcome.source.0), next)
    }

    /// Sets the leaves that `change` enters, and calls `fill` for each field that it does not supply.
    #[inline]
    pub fn enter(
        &self,
        change: &Change,
        leaves: &mut [u16],
        recalled: impl Fn(u16) -> u16,
        has_left: impl Fn(u16) -> bool,
        fill: impl FnMut(u32, Fill),
    ) {
        leaves[change.lanes.clone()].fill(0);
        Entering {
            program: self,
            leaves,
            recalled,
            has_left,
            fill,
        }
        .entry(&change.entry);
    }
}

struct Entering<'a, R, L, F> {
    program: &'a Program,
    leaves: &'a mut [u16],
    recalled: R,
    has_left: L,
    fill: F,
}

impl<R: Fn(u16) -> u16, L: Fn(u16) -> bool, F: FnMut(u32, Fill)> Entering<'_, R, L, F> {
    #[inline]
    fn entry(&mut self, entry: &Entry) {
        self.leaves[self.program.states[usize::from(entry.state)].lane] = entry.state;
        entry
            .fills
            .iter()
            .for_each(|&(part, fill)| (self.fill)(part, fill));
        if !matches!(&entry.below, Below::Entries(entries) if entries.is_empty()) {
            self.below(&entry.below);
        }
    }

    fn below(&mut self, below: &Below) {
        match below {
            Below::Entries(entries) => entries.iter().for_each(|entry| self.entry(entry)),
            Below::IfLeft(state, left, never) => {
                self.below(if (self.has_left)(*state) { left } else { never })
            }
            Below::Restore(restore, fallback) => {
                let (memory, cases) = &self.program.restores[*restore];
                let held = (self.recalled)(*memory);
                match (
                    cases.binary_search_by_key(&held, |&(state, _)| state),
                    fallback,
                ) {
                    (Ok(case), _) => self.entry(&cases[case].1),
                    (Err(_), Some(fallback)) => self.below(fallback),
                    (Err(_), None) => crate::__private::impossible(),
                }
            }
        }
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
    fn enter(&mut self, state: usize) {
        self.1.enter(state);
    }
}
