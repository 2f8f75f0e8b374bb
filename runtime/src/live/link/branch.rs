//! The compiler's steps that branch: tests, and switches on a value.

use std::vec::Vec;

use tickstate_compiler::live::{self, Does, Payload, Place};
use tickstate_compiler::model::{ROOT, StateId, TransitionId, Trigger};
use tickstate_compiler::plan::Member;
use tickstate_compiler::steps::{self, ENDED, Subject, Test, Var};

use super::super::chart::{BEING_OFFERED, NEW, OWED, PHASE, RUNNING, STOPPED};
use super::super::op::{Arbiter, Deed, Op, Question, Table};
use super::Linker;
use super::steps::is;
use tickstate_compiler::interpret::{Link, Next};

fn table(arms: &[(usize, Next)], last: Next) -> Table {
    let first: usize = arms.iter().map(|it| it.0).min().unwrap_or(0);
    let end: usize = arms.iter().map(|it| it.0 + 1).max().unwrap_or(0);
    let mut steps: Vec<Next> = std::vec![last; end - first];
    arms.iter()
        .for_each(|&(key, start)| steps[key - first] = start);
    Table {
        first: first as u32,
        steps: steps.into(),
    }
}

/// Whether a word is at least this.
fn reaches(word: usize, least: u32) -> Op {
    Op::Within(word, least, u32::MAX - least)
}

impl Linker<'_> {
    /// Passes if any of `ops` does.
    fn any(&mut self, ops: Vec<Op>, then: Next, otherwise: Next) -> Next {
        ops.into_iter()
            .rev()
            .fold(otherwise, |otherwise, op| self.ask(op, then, otherwise))
    }

    /// Goes on to `fitting` for each event or signal that a transition names, if its payload fits.
    fn pattern(
        &mut self,
        id: TransitionId,
        looks: bool,
        fitting: &mut dyn FnMut(&mut Self, Next) -> Next,
        mut otherwise: Next,
    ) -> Next {
        let written = &self.model[id];
        let Some(pattern) = written.trigger.pattern() else {
            return otherwise;
        };
        let mut named: Vec<Op> = match written.trigger {
            Trigger::Signal(_) => (0..self.signals.len())
                .filter(|&it| pattern.covers(it))
                .map(|it| Op::Signal(self.signals[it]))
                .collect(),
            _ if pattern.alternatives.is_empty() => std::vec![Op::Pass],
            _ => pattern
                .alternatives
                .iter()
                .map(|it| Op::Do(Deed::IsEvent(self.event(&it.name)).into()))
                .collect(),
        };
        let looks: bool = looks && live::looks_at_payload(&written.trigger);
        // An event is one variant, but several signals can wait. Then each has its turn, if it binds names.
        let each_has_a_turn: bool = looks && matches!(written.trigger, Trigger::Signal(_));
        while !named.is_empty() {
            let these: Vec<Op> = named.split_off(if each_has_a_turn { named.len() - 1 } else { 0 });
            let mut start: Next = fitting(self, otherwise);
            if looks {
                let piece = self.code(&live::Piece::new(
                    Does::Fits,
                    &Place::transition(self.model, id),
                ));
                start = self.ask(Op::Run(piece.into()), start, otherwise);
            }
            otherwise = self.any(these, start, otherwise);
        }
        otherwise
    }

    pub(super) fn branch_on_test(&mut self, test: &Test, then: Next, otherwise: Next) -> Next {
        let Self { plan, model, .. } = *self;
        let deed = |deed: Deed| Op::Do(deed.into());
        let op: Op = match *test {
            Test::Call(routine) => return self.call(routine, then, otherwise),
            Test::Fails(routine) => deed(Deed::Fails(self.alone(routine))),
            Test::IsSet(var) => reaches(self.var(var), 1),

            Test::Condition(id) => {
                return self.condition(
                    plan[id].cond,
                    self.places.binds(id),
                    &self.places.condition(id),
                    [then, otherwise],
                );
            }
            Test::Busy(state) => {
                let tests = model[state].busy.iter().rev();
                return tests.fold(otherwise, |otherwise, (written_in, cond)| {
                    self.condition(
                        cond,
                        Vec::new(),
                        &Place::state(model, state, true, *written_in),
                        [then, otherwise],
                    )
                });
            }
            Test::Subset(at) => {
                let subset = &model.subsets[at];
                let root: StateId = model[subset.written_in].state;
                let holds: Next = self.condition(
                    &subset.condition,
                    Vec::new(),
                    &Place::state(model, root, true, subset.written_in),
                    [then, otherwise],
                );
                return self.ask(Op::Ask(Question::Active(root.0)), holds, otherwise);
            }
            Test::Pattern {
                transition,
                ref guard,
                ..
            } => {
                let then: Next = self.take_payload(transition, Payload::TakenEarly, then);
                return self.pattern(
                    transition,
                    true,
                    &mut |this, otherwise| this.test(guard, then, otherwise),
                    otherwise,
                );
            }
            Test::Waiting(id) => return self.pattern(id, false, &mut |_, _| then, otherwise),
            Test::Matches(id) => return self.pattern(id, true, &mut |_, _| then, otherwise),
            Test::Signal(signal) => Op::Signal(self.signals[signal]),
            Test::Running(id) => Op::Ask(Question::Running(self.countdown(id))),
            Test::Suspends(owner) => reaches(self.member(Member::Stack(owner)), 1),
            Test::CanPush(owner) => deed(Deed::CanPush(
                self.member(Member::Stack(owner)),
                plan.stack(owner).map_or(0, |it| it.room as u32),
            )),

            Test::New => is(PHASE, NEW),
            Test::Stopped => reaches(PHASE, STOPPED),
            Test::Finished => return self.test(&self.program.finished, then, otherwise),
            Test::Active(ref states) => {
                return self.any(
                    states
                        .iter()
                        .map(|it| Op::Ask(Question::Active(it.0)))
                        .collect(),
                    then,
                    otherwise,
                );
            }
            Test::Old { lane, depth } => {
                reaches(self.chart.new_from.start + lane.0, depth as u32 + 1)
            }
            Test::Untouched(lane) => is(self.chart.new_from.start + lane.0, u32::MAX),

            Test::Reached(id) => Op::Ask(Question::Reached(self.timer(id))),
            Test::Fired(id) => is(self.member(Member::Fired(id)), 1),
            Test::Armed(id) => Op::Ask(Question::Filled(self.member(Member::Limit(id)))),
            Test::Recalls(_, state) if model[state].children.is_empty() => return otherwise,
            Test::Recalls(slot, state) => Op::Within(
                self.slot_word(slot),
                state.0 as u32 + 2,
                (model[state].end - state.0 - 2) as u32,
            ),
            Test::RecallsActive(slot) => Op::Ask(Question::RecallsActive(self.slot_word(slot))),
            Test::HasLeft(state) => reaches(
                self.chart.states[state.0]
                    .saved
                    .map_or(0, |it| self.chart.slots[it].at.word),
                1,
            ),

            Test::Overflowed => Op::Overflowed,
            Test::Admit => deed(Deed::Admit),
            Test::WasRefused => deed(Deed::WasRefused),
            Test::Owed(state) => Op::Within(self.completion(state), OWED, BEING_OFFERED),
            Test::TakeRaised => deed(Deed::TakeRaised),
            Test::TakeKept => deed(Deed::TakeKept),
            Test::KeptDue => Op::Ask(Question::KeptDue),
            Test::HasRoomFor(actions) => deed(Deed::HasRoomFor(actions)),
            Test::Recovering => deed(Deed::Recovering),
            Test::Waking => Op::Ask(Question::Waking),

            Test::HasStep(lane) => Op::Ask(Question::HasStep(lane.0 as u16, model.lanes[lane.0].0)),
            Test::NextChoice => deed(Deed::NextChoice(self.var(Var::Current))),
            Test::HasRequests => Op::Ask(Question::HasRequests),
            Test::WantsToFire => deed(Deed::Arbiter(Arbiter::WantsToFire)),
            Test::WantsToMove => deed(Deed::Arbiter(Arbiter::WantsToMove)),
            Test::Urgent => deed(Deed::Arbiter(Arbiter::Urgent)),

            Test::Is(_) | Test::Not(_) | Test::All(_) | Test::Any(_) | Test::Checked(..) => {
                return self.test(test, then, otherwise);
            }
            // These are for the passes, for rules and for XState charts.
            Test::Departs(..)
            | Test::HasRules
            | Test::RulesSettle
            | Test::AtRest
            | Test::SameLeaves
            | Test::TakeFinishing => return otherwise,
        };
        self.ask(op, then, otherwise)
    }

    pub(super) fn branch_on_value(
        &mut self,
        subject: Subject,
        arms: &[(usize, Next)],
        last: Next,
    ) -> Next {
        let model = self.model;
        let arm = |key: usize| arms.iter().find(|it| it.0 == key).map_or(last, |it| it.1);
        let op: Op = match subject {
            Subject::State(state) => Op::Switch(
                self.chart.states[state.0].below.start.word,
                table(arms, last),
            ),
            Subject::Var(var) => Op::Switch(self.var(var), table(arms, last)),
            Subject::Running => {
                let finals = model[ROOT]
                    .children
                    .iter()
                    .filter(|&&it| model.ends_machine(it));
                let finals: Vec<(usize, Next)> = finals.map(|it| (it.0, arm(ENDED))).collect();
                let running: Next = if finals.is_empty() {
                    last
                } else {
                    self.switch(Subject::State(ROOT), &finals, last)
                };
                let other: Next = self.ask(is(PHASE, NEW), arm(steps::NEW), arm(ENDED));
                return self.ask(is(PHASE, RUNNING), running, other);
            }
            Subject::Event => {
                let patterns = model
                    .transitions
                    .iter()
                    .filter(|it| matches!(it.trigger, Trigger::Event(_)))
                    .filter_map(|it| it.trigger.pattern());
                let mut start: Next = last;
                for &(variant, then) in arms {
                    if let Some(one) = patterns
                        .clone()
                        .flat_map(|it| &it.alternatives)
                        .find(|it| it.variant == variant)
                    {
                        let number: u32 = self.event(&one.name);
                        start = self.ask(Op::Do(Deed::IsEvent(number).into()), then, start);
                    }
                }
                return start;
            }
            Subject::Match(id) => {
                let piece = self.code(&live::Piece::new(Does::Match(id), &self.places.matched(id)));
                Op::Do(Deed::Match(piece, table(arms, last)).into())
            }
            Subject::Choice(id) => Op::Do(Deed::Choose(self.choice(id, table(arms, last))).into()),
            Subject::Link => Op::Do(Deed::Arbiter(Arbiter::Link(table(arms, last))).into()),
            Subject::Picked(id) => {
                let word: usize = self.chart.picked.start
                    + self.plan.acting_initials.partition_point(|&it| it < id);
                let arms: Vec<(usize, Next)> = arms
                    .iter()
                    .map(|&(key, start)| (key, self.set(word, 0, start)))
                    .collect();
                let last: Next = self.set(word, 0, last);
                return self
                    .chart
                    .steps
                    .then(Op::Switch(word, table(&arms, last)), last);
            }
            Subject::Alarm | Subject::Rules(..) => return last,
        };
        self.chart.steps.then(op, last)
    }
}
