//! The interpreter's host for loaded rules: what each step does to a compiled machine.

#![allow(missing_docs)]

use super::bound::{compare, detached};
use super::host::{Code, Host, Progress};
use super::program::{Below, Commit, Delay, Entry, Op, Program, Source, Target, Test};
use crate::__private::operand::Value;
use crate::__private::{Choices, Clock, Time, impossible, sooner};
use tickstate_compiler::interpret::{self, NO, Next, Step, Way, YES};

/// One run of some rules.
pub struct Run<'a, M, C, E, V, F, const PARTS: usize, const LANES: usize> {
    pub program: &'a Program,
    pub machine: &'a mut M,
    pub call: &'a mut C,
    /// The event, until a rule takes its payload.
    pub event: &'a mut Option<E>,
    /// For each slot, the copy that a rule's exits hand to its commit.
    pub captured: &'a mut [Option<V>],
    /// The choices of the regions, while they choose together.
    pub choices: Option<&'a mut Choices<LANES>>,
    /// Whether the link to be taken may leave a busy state.
    pub urgent: bool,
    /// Runs a piece of compiled code.
    pub code: F,
    pub noted: Noted,
}

/// The states that `on_transition` and `exit(next)` are told.
#[derive(Clone, Copy, Default)]
pub struct Noted {
    from: u16,
    next: u16,
}

impl<M, C, E, V, F, const PARTS: usize, const LANES: usize> interpret::Host
    for Run<'_, M, C, E, V, F, PARTS, LANES>
where
    M: Host<E, V, PARTS, LANES>,
    C: Progress,
    F: FnMut(&mut M, &mut C, &Option<E>, Code<'_, V>) -> bool,
{
    type Op = Test;

    #[inline(always)]
    fn step(&mut self, step: &Step<Test>) -> Way {
        // Most ticks are made of the first three.
        step.way(match step.op {
            Test::Compare(operand, ref bound) => self.code(Code::Compare(operand, bound)),
            Test::Waiting(signal) => self.machine.is_waiting(signal),
            Test::Overflowed => self.call.overflowed(),
            ref other => self.other_test(other),
        })
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn checked(&mut self, transition: usize, passed: bool) {
        self.call.checked(transition, passed);
    }
}

impl<M, C, E, V, F, const PARTS: usize, const LANES: usize> Run<'_, M, C, E, V, F, PARTS, LANES>
where
    M: Host<E, V, PARTS, LANES>,
    C: Progress,
    F: FnMut(&mut M, &mut C, &Option<E>, Code<'_, V>) -> bool,
{
    /// Runs the steps from each of `starts` in turn, until some give an answer.
    #[inline(always)]
    pub fn run(&mut self, starts: &[Next]) -> Option<bool> {
        let program = self.program;
        for &start in starts {
            let end: Next = program.steps.run(self, start);
            if end == YES || end == NO {
                return Some(end == YES);
            }
        }
        None
    }

    #[inline(always)]
    fn code(&mut self, code: Code<'_, V>) -> bool {
        (self.code)(self.machine, self.call, self.event, code)
    }

    #[inline(never)]
    fn other_test(&mut self, test: &Test) -> bool {
        let program = self.program;
        match *test {
            Test::Pair(left, op, right) => {
                let mut first = Value::Other;
                let mut keep = |value: Value<'_>| {
                    first = detached(value);
                    true
                };
                self.code(Code::Operand(left, &mut keep));
                self.code(Code::Operand(right, &mut |it| compare(first, op, it)))
            }
            Test::Compiled(test) => self.code(Code::Test(test)),
            Test::Step(index) => {
                let Noted { from, next } = self.noted;
                self.code(Code::Step { index, from, next })
            }
            Test::Event(variant) => self.event.as_ref().map(M::variant) == Some(variant),
            Test::Active(state) => program.is_active(&self.machine.leaves(), state),
            Test::Reached(state, delay) => {
                let (time, _) = self.machine.timer(state);
                time.reached(limit(self.machine, delay))
            }
            Test::Fired(state, bit) => self.machine.timer(state).1 & bit != 0,
            Test::Recalls(slot, states) => states.covers(self.machine.recalled(slot)),
            Test::RecallsActive(slot) => {
                program.is_active(&self.machine.leaves(), self.machine.recalled(slot))
            }
            Test::HasLeft(state) => self.machine.has_left(state),
            Test::Admit(limit) => self.call.admit(limit),
            Test::Pass => true,
            Test::Urgent => self.urgent,
            Test::Do(ref op) => {
                self.op(op);
                true
            }
            Test::Compare(..) | Test::Waiting(_) | Test::Overflowed => impossible(),
        }
    }

    fn op(&mut self, op: &Op) {
        match *op {
            Op::Took(transition) => self.call.took(transition),
            Op::Branch(transition, leaf) => self.call.branch(transition, leaf),
            Op::Stayed(transition) => self.call.stayed(transition),
            Op::Fire(state, bit) => self.machine.mark(state, bit),
            Op::Effect(effect, ref constants) => drop(self.code(Code::Effect(effect, constants))),
            Op::NoteFrom(lane) => self.noted.from = self.machine.leaves()[lane],
            Op::NoteNext(ref target) => self.noted.next = self.next(target),
            Op::Capture(slot) => {
                self.captured[usize::from(slot)] = Some(self.machine.capture(slot));
            }
            Op::Keep(slot) => {
                if let Some(captured) = self.captured[usize::from(slot)].take() {
                    self.machine.keep(captured);
                }
            }
            Op::Commit(ref commit) => self.commit(commit),
            Op::MarkNew(ref lanes) => {
                for &(lane, depth) in lanes {
                    self.call.mark_new(lane, depth);
                }
            }
            Op::Propose {
                lane,
                outcome,
                source,
                exits,
            } => {
                if let Some(choices) = &mut self.choices {
                    choices.offer(lane, outcome, (source.0, source.1), (exits.0, exits.1));
                }
            }
        }
    }

    /// The state that `exit(next)` is told.
    fn next(&self, target: &Target) -> u16 {
        let leaves = self.machine.leaves();
        let mut cases = target.about_to_record.iter().copied();
        let active = cases.find(|&state| self.program.is_active(&leaves, state));
        let recalled = target.slot.map(|slot| self.machine.recalled(slot));
        let recalled = recalled.filter(|&state| state != 0);
        active.or(recalled).unwrap_or(target.otherwise)
    }

    /// All that can panic runs before the states are taken apart.
    fn commit(&mut self, commit: &Commit) {
        let mut new = [const { None }; PARTS];
        let mut old = [const { None }; PARTS];
        for (part, source) in &commit.values {
            let place = &mut new[*part as usize];
            match *source {
                Source::Compiled(value) => drop(self.code(Code::Value(value, place))),
                Source::Constant(class, ref value) => *place = Some(M::constant(class, value)),
                Source::Clone(from) => *place = self.machine.clone_part(from, self.event),
            }
        }
        let mut leaves = self.machine.leaves();
        leaves[commit.lanes.clone()].fill(0);
        self.enter(&commit.entry, &mut leaves, &mut new);
        if let Some(payload) = commit.payload {
            self.machine.open_payload(payload, self.event, &mut old);
        }
        self.machine.open(&mut old);
        for &(to, from) in &commit.moves {
            new[to as usize] = old[from as usize].take();
        }
        self.machine
            .assemble(&leaves, commit.scope, &mut old, &mut new);
    }

    /// Sets the leaves that `entry` leads to, and fills the fields that no value was given for.
    fn enter(&mut self, entry: &Entry, leaves: &mut [u16], new: &mut [Option<V>]) {
        leaves[self.program.states[usize::from(entry.state)].lane] = entry.state;
        for &(part, fill) in &entry.fills {
            self.code(Code::Fill(part, fill, &mut new[part as usize]));
        }
        self.enter_below(&entry.below, leaves, new);
    }

    fn enter_below(&mut self, below: &Below, leaves: &mut [u16], new: &mut [Option<V>]) {
        match below {
            Below::Entries(entries) => entries.iter().for_each(|it| self.enter(it, leaves, new)),
            Below::IfLeft(state, left, never) => {
                let has_left = self.machine.has_left(*state);
                self.enter_below(if has_left { left } else { never }, leaves, new);
            }
            Below::Restore(restore, fallback) => {
                let (slot, cases) = &self.program.restores[*restore];
                let held = self.machine.recalled(*slot);
                match (cases.binary_search_by_key(&held, |case| case.0), fallback) {
                    (Ok(case), _) => self.enter(&cases[case].1, leaves, new),
                    (Err(_), Some(fallback)) => self.enter_below(fallback, leaves, new),
                    (Err(_), None) => impossible(),
                }
            }
        }
    }
}

fn limit<M, E, V, const PARTS: usize, const LANES: usize>(
    machine: &M,
    delay: Delay,
) -> Time<M::Clock>
where
    M: Host<E, V, PARTS, LANES>,
{
    match delay {
        Delay::Fixed { seconds, .. } if M::COUNTS_IN_FLOATS => Time::number(seconds),
        Delay::Fixed { quanta, .. } => Time::fixed(quanta),
        Delay::Evaluated(transition) => machine.delay(transition),
    }
}

/// The time until the nearest timer of the rules is due, or `nearest` if that is sooner.
pub fn deadline<M, E, V, const PARTS: usize, const LANES: usize>(
    program: &Program,
    machine: &M,
    mut nearest: Option<<M::Clock as Clock>::Step>,
) -> Option<<M::Clock as Clock>::Step>
where
    M: Host<E, V, PARTS, LANES>,
{
    let leaves = machine.leaves();
    for (state, lists) in (0..).zip(&program.states) {
        for &(delay, bit) in lists
            .timers
            .iter()
            .filter(|_| program.is_active(&leaves, state))
        {
            let (time, taken) = machine.timer(state);
            if taken & bit == 0 {
                sooner(&mut nearest, time.until(limit(machine, delay)));
            }
        }
    }
    nearest
}

/// Returns `closure`, whose types rustc infers from the other arguments.
#[inline(always)]
pub fn code<M, C, E, V, F>(_machine: &M, _call: &C, _event: &Option<E>, closure: F) -> F
where
    F: FnMut(&mut M, &mut C, &Option<E>, Code<'_, V>) -> bool,
{
    closure
}
