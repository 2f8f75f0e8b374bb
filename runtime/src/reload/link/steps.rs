//! The compiler's steps, one by one.

use std::boxed::Box;
use std::format;
use std::vec::Vec;

use tickstate_compiler::lower::rules;
use tickstate_compiler::model::{TransitionId, Trigger};
use tickstate_compiler::plan::OutcomeId;
use tickstate_compiler::steps::{self, Phase, Step, Subject};

use super::super::program::{Delay, FIRST_OUTCOME, Op, Test};
use super::{Linker, id, states};
use tickstate_compiler::interpret::{Link, Next, Steps};

impl Linker<'_, '_> {
    /// The delay and the bit of the `after` that is being linked.
    fn timer(&self) -> (Delay, u32) {
        let timers = &self.program.states[self.model[self.transition].source.0].timers;
        timers[timers.len() - 1]
    }

    /// The compiled `after` that evaluates that delay.
    fn evaluator(&self) -> TransitionId {
        match self.timer().0 {
            Delay::Evaluated(transition) => TransitionId(transition as usize),
            Delay::Fixed { .. } => self.transition,
        }
    }

    /// Has the machine run a step. One that it lacks follows from a mistake that has been reported.
    fn compiled_step(&self, step: &Step) -> Test {
        Test::Step(self.compiled_steps.get(step).copied().unwrap_or(u32::MAX))
    }

    /// Passes if any of `tests` does.
    fn any(&mut self, tests: Vec<Test>, then: Next, otherwise: Next) -> Next {
        let tests = tests.into_iter().rev();
        tests.fold(otherwise, |otherwise, test| self.ask(test, then, otherwise))
    }

    /// A test for each event that the transition names.
    fn events(&mut self) -> Vec<Test> {
        let Trigger::Event(pattern) = &self.model[self.transition].trigger else {
            return Vec::new();
        };
        let mut tests = Vec::new();
        for name in pattern.alternatives.iter().map(|one| &one.name) {
            match self.catalogue.events.iter().position(|it| *it == name.rust) {
                Some(event) => tests.push(Test::Event(event as u32)),
                None => self.rebuild(&name.loc, &format!("the new event `{}`", name.text)),
            }
        }
        tests
    }

    /// Links the phases of an outcome that its region can choose.
    fn propose(&mut self, outcome: OutcomeId) -> Op {
        let plan = self.plan;
        let phases = Phase::ALL.map(|it| self.whole(&rules::phase(plan, outcome, it)));
        self.program.phases.push(phases);
        let source = self.model[self.transition].source;
        let change = plan[outcome].change.as_ref();
        Op::Propose {
            lane: self.model[source].lane.0 as u16,
            outcome: FIRST_OUTCOME + self.program.phases.len() as u32 - 1,
            source: states(source.0..self.model[source].end),
            exits: states(change.map_or(0..0, |it| it.scope.range(self.model))),
        }
    }
}

impl Link for Linker<'_, '_> {
    type Op = Test;

    fn out(&mut self) -> &mut Steps<Test> {
        &mut self.program.steps
    }

    fn reported(&self, transition: TransitionId) -> usize {
        self.compiled.model.transitions.len() + transition.0
    }

    /// The checks refuse whatever would give a rule one.
    fn switch(&mut self, _: Subject, _: &[(usize, Next)], last: Next) -> Next {
        last
    }

    fn question(&mut self, test: &steps::Test, then: Next, otherwise: Next) -> Next {
        use steps::Test as Of;
        let model = self.model;
        let written = &model[self.transition];
        let source = id(written.source);
        let compiled = |test: Of| Step::when(test, std::vec![Step::Return(true)]);
        let linked = match *test {
            Of::Condition(condition) => {
                return self.condition(self.plan[condition].cond, self.transition, then, otherwise);
            }
            // A file's pattern binds the whole payload, and rules read that where it lies.
            Of::Pattern { ref guard, .. } => {
                let guard = self.test(guard, then, otherwise);
                let events = self.events();
                return if events.is_empty() {
                    guard
                } else {
                    self.any(events, guard, otherwise)
                };
            }
            Of::Waiting(_) | Of::Matches(_) => {
                let count = model.signals.as_ref().map_or(0, |it| it.variants.len());
                let named =
                    |&it: &usize| written.trigger.pattern().is_some_and(|one| one.covers(it));
                let signals = (0..count).filter(named).map(|it| Test::Waiting(it as u32));
                return self.any(signals.collect(), then, otherwise);
            }
            Of::Active(ref states) => {
                let tests = states.iter().map(|&state| Test::Active(id(state)));
                return self.any(tests.collect(), then, otherwise);
            }
            Of::Reached(_) => Test::Reached(source, self.timer().0),
            Of::Fired(_) => Test::Fired(source, self.timer().1),
            Of::Armed(_) => self.compiled_step(&compiled(Of::Armed(self.evaluator()))),
            Of::Recalls(slot, state) => {
                let below = states(state.0 + 1..model[state].end);
                Test::Recalls(self.memory(slot, &written.loc), below)
            }
            Of::RecallsActive(slot) => Test::RecallsActive(self.memory(slot, &written.loc)),
            Of::HasLeft(state) => Test::HasLeft(self.saved(state, &written.loc)),
            Of::Overflowed => Test::Overflowed,
            Of::Admit => Test::Admit(model.limits.cascade),
            Of::Urgent => Test::Urgent,
            _ => self.compiled_step(&compiled(test.clone())),
        };
        self.ask(linked, then, otherwise)
    }

    fn op(&mut self, op: steps::Op, next: Next) -> Next {
        use steps::Op as Of;
        let model = self.model;
        let plan = self.plan;
        let transition = self.transition;
        let change = |outcome: Option<OutcomeId>| plan[outcome?].change.as_ref();
        let linked = match op {
            Of::Took(_) => Some(Op::Took(self.reported(transition))),
            Of::Stayed(_) => Some(Op::Stayed(self.reported(transition))),
            Of::Branch(leaf) => Some(Op::Branch(self.reported(transition), leaf.0)),
            Of::Fire(_) => Some(Op::Fire(id(model[transition].source), self.timer().1)),
            Of::Effects(outcome) => {
                let effects = plan[outcome].effects.iter();
                let effects: Vec<_> = effects
                    .filter_map(|it| self.effect(it, transition))
                    .collect();
                return effects
                    .into_iter()
                    .rev()
                    .fold(next, |next, (effect, constants)| {
                        self.ask(Test::Do(Op::Effect(effect, constants)), next, next)
                    });
            }
            Of::NoteFrom(state) => Some(Op::NoteFrom(model[state].lane.0)),
            Of::NoteNext(outcome) => change(outcome).map(|it| Op::NoteNext(self.target(it))),
            Of::Capture(slot) => Some(Op::Capture(slot.0 as u16)),
            Of::Keep(slot) => Some(Op::Keep(slot.0 as u16)),
            Of::Commit(outcome) => {
                change(Some(outcome)).map(|it| Op::Commit(Box::new(self.commit(it, transition))))
            }
            Of::MarkNew(scope) => {
                let own = scope.own_lane(model).map(|(lane, depth)| (lane.0, depth));
                let below = model.lanes_below(scope.top).map(|lane| (lane, 0));
                Some(Op::MarkNew(own.into_iter().chain(below).collect()))
            }
            Of::Propose(outcome, _) => Some(self.propose(outcome)),
            // Rules bind no names.
            Of::Hold(..) => None,
            _ => {
                let op = if let Of::Arm(_) = op {
                    Of::Arm(self.evaluator())
                } else {
                    op
                };
                return self.ask(self.compiled_step(&op.into()), next, next);
            }
        };
        linked.map_or(next, |op| self.ask(Test::Do(op), next, next))
    }
}
