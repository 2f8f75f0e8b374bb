//! The compiler's steps, one by one.

use std::borrow::Cow;
use std::vec::Vec;

use tickstate_compiler::live::{self, Does, Payload, Place};
use tickstate_compiler::lower;
use tickstate_compiler::model::{HOST, Moment, ROOT, StateId, TransitionId, Trigger};
use tickstate_compiler::plan::{self, CountdownId, Member, MemoryId, MemoryKind, OutcomeId};
use tickstate_compiler::steps::{self, ENDED, List, Routine, Step, Subject, Test, Var};

use super::super::chart::{
    Area, BEING_OFFERED, FROM, NEW, NEXT, OFFERED, OWED, Offset, PHASE, RUNNING, STOPPED,
};
use super::super::op::{Arbiter, Deed, Op, Question, Report, Table, Target};
use super::Linker;
use crate::interpret::{Jumps, Link, NO, Next, Steps, YES};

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

/// Whether a word has this value.
fn is(word: usize, value: u32) -> Op {
    Op::Within(word, value, 0)
}

/// Whether a word is at least this.
fn reaches(word: usize, least: u32) -> Op {
    Op::Within(word, least, u32::MAX - least)
}

impl Linker<'_> {
    /// The start of a routine that is called, and not written in place.
    pub(super) fn alone(&mut self, routine: Routine) -> Next {
        if let Some(&start) = self.routines.get(&routine) {
            return start;
        }
        let start: Next = self.in_place(routine, YES, NO);
        self.routines.insert(routine, start);
        start
    }

    /// The steps of a routine, which go on to `yes` or to `no` by its answer.
    fn in_place(&mut self, routine: Routine, yes: Next, no: Next) -> Next {
        let program = self.program;
        let steps: Cow<'_, [Step]> = program
            .routines
            .get(&routine)
            .map_or_else(|| lower::routine(self.plan, routine).into(), Cow::from);
        let outer = (
            core::mem::replace(&mut self.routine, routine),
            core::mem::take(&mut self.vars),
        );
        let mut start: Next = self.steps(&steps, no, &Jumps::answering(no, yes));
        for (_, word) in core::mem::replace(&mut self.vars, outer.1) {
            start = self.set(word, 0, start);
        }
        self.routine = outer.0;
        let chooses: bool = matches!(
            routine,
            Routine::Dispatch | Routine::AlwaysTogether | Routine::OfferError
        );
        match chooses && self.chart.room.choices > 0 {
            true => self.deed(Deed::ClearChoices, start),
            false => start,
        }
    }

    /// A list has one caller, and so is written in place. So is a routine that only reports.
    fn call(&mut self, routine: Routine, mut yes: Next, mut no: Next) -> Next {
        let only_reports: bool = matches!(
            self.program.routines.get(&routine).map(Vec::as_slice),
            Some([] | [Step::Do(steps::Op::Entered(_) | steps::Op::Exited(_))])
        );
        if only_reports || matches!(routine, Routine::List(list, _) if list != List::Initial) {
            return self.in_place(routine, yes, no);
        }
        if routine == Routine::Dispatch {
            [yes, no] = [yes, no].map(|it| self.deed(Deed::DropEvent, it));
        }
        let start: Next = self.alone(routine);
        let call: Next = self.ask(Op::Do(Deed::Call(start).into()), yes, no);
        match (self.routine, routine) {
            (Routine::Handle, Routine::Dispatch) => self.deed(Deed::TakeIncoming, call),
            _ => call,
        }
    }

    fn var(&mut self, var: Var) -> usize {
        self.vars
            .iter()
            .find(|it| it.0 == var)
            .map(|it| it.1)
            .unwrap_or_else(|| {
                let word: usize = self.new_word();
                self.vars.push((var, word));
                word
            })
    }

    fn countdown(&self, id: CountdownId) -> usize {
        self.chart.countdowns[id.0].cell
    }

    fn completion(&self, state: StateId) -> usize {
        self.chart.states[state.0].offered[0].unwrap_or_default()
    }

    fn slot_word(&self, slot: MemoryId) -> usize {
        self.chart.slots[slot.0].at.word
    }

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

    fn note_next(&mut self, id: Option<OutcomeId>, next: Next) -> Next {
        let target: Target = match id
            .and_then(|id| self.plan[id].change.as_ref())
            .map_or(plan::Next::State(ROOT), |it| it.next)
        {
            plan::Next::State(state) => return self.set(NEXT, state.0, next),
            plan::Next::Recalled(slot) => Target::Slot(slot.0, false, 0),
            plan::Next::History {
                memory,
                exits,
                otherwise,
            } => Target::Slot(memory.0, exits, otherwise.0),
            plan::Next::Resumed(owner) => Target::Resumed(owner.0),
        };
        self.deed(Deed::NoteNext(target), next)
    }

    /// The states that a `previous` slot skips.
    fn except(&self, slot: MemoryId) -> &[StateId] {
        match &self.plan[slot].kind {
            MemoryKind::Previous { except, .. } => except,
            MemoryKind::History { .. } => &[],
        }
    }

    fn propose(&self, id: OutcomeId, is_taken: bool) -> Deed {
        let model = self.model;
        let source: StateId = model[self.plan[id].transition].source;
        let exits = self.plan[id]
            .change
            .as_ref()
            .map_or(0..0, |it| it.scope.range(model));
        let ranges =
            [source.0..model[source].end, exits].map(|it| (it.start as u16, it.end as u16));
        Deed::Propose(
            model[source].lane.0 as u16,
            u32::from(is_taken) * (id.0 as u32 + 1),
            ranges,
        )
    }

    /// The steps that keep track of completions.
    fn offer(&mut self, op: steps::Op, next: Next) -> Next {
        use steps::Op as Of;
        let (Of::Owe(state)
        | Of::BeginOffer(state)
        | Of::EndOffer(state)
        | Of::HoldOffered(state, _)
        | Of::ResumeOffered(state)) = op
        else {
            return next;
        };
        let word: usize = self.completion(state);
        let held: usize = self.member(Member::Offered(state));
        let (test, word, [yes, no], next): (Op, usize, [u32; 2], Next) = match op {
            Of::Owe(_) => return self.set(word, OWED as usize, next),
            Of::BeginOffer(_) => return self.set(word, BEING_OFFERED as usize, next),
            Of::HoldOffered(_, true) => return self.set(held, 1, next),
            Of::EndOffer(_) => {
                let end: Next = self.set(word, OFFERED as usize, next);
                return self.ask(is(word, BEING_OFFERED), end, next);
            }
            Of::HoldOffered(..) => (is(word, OFFERED), held, [1, 0], next),
            _ => (is(held, 1), word, [OFFERED, OWED], self.set(held, 0, next)),
        };
        let [yes, no] = [yes, no].map(|it| self.set(word, it as usize, next));
        self.ask(test, yes, no)
    }
}

impl Link for Linker<'_> {
    type Op = Op;

    fn out(&mut self) -> &mut Steps<Op> {
        &mut self.chart.steps
    }

    fn reported(&self, transition: TransitionId) -> usize {
        transition.0
    }

    fn op(&mut self, op: steps::Op, mut next: Next) -> Next {
        use steps::Op as Of;
        let Self { plan, model, .. } = *self;
        let deed: Deed = match op {
            Of::Call(routine) => return self.call(routine, next, next),
            Of::Set(var, value) => {
                let word: usize = self.var(var);
                return self.set(word, value, next);
            }
            Of::Hook(state, moment) => return self.hooks(state, moment, 0, next),
            Of::TickHooks(state, group) => return self.hooks(state, Moment::Tick, group, next),
            Of::MachineHook(moment, state) => return self.machine_hooks(HOST, moment, state, next),
            Of::UsedHook(id, moment, state) => return self.machine_hooks(id, moment, state, next),
            Of::Effects(id) => return self.effects(id, next),
            Of::Commit(id) => return self.commit(id, false, next),
            Of::EffectsAndCommit(id) => return self.commit(id, true, next),
            Of::Pick(id) => return self.pick(id, next),
            Of::CommitInitial => {
                next = self.set(FROM, 0, next);
                next = self.deed(Deed::Commit(self.chart.states[0].whole, None), next);
                let entry = self.entry(&plan.start);
                next = self.deed(Deed::Enter(entry), next);
                Deed::BeginCommit
            }
            Of::CommitStopped => {
                next = self.deed(Deed::Clear(self.chart.states[0].whole), next);
                return self.set(PHASE, STOPPED as usize, next);
            }
            Of::NoteFrom(state) => Deed::NoteLeaf(state.0, FROM),
            Of::HoldFrom(lane) | Of::ResumeFrom(lane) => {
                let held: usize = self
                    .held_from
                    .get(&lane.0)
                    .copied()
                    .unwrap_or_else(|| self.new_word());
                self.held_from.insert(lane.0, held);
                if op == Of::HoldFrom(lane) {
                    Deed::Copy(FROM, held)
                } else {
                    Deed::Copy(held, FROM)
                }
            }
            Of::NoteNext(id) => return self.note_next(id, next),

            Of::BeginTick => return self.chart.steps.then(Op::BeginTick, next),
            Of::MarkNew(scope) => {
                let first: usize = self.chart.new_from.start;
                let below = model.lanes_below(scope.top);
                if !below.is_empty() {
                    next = self.deed(Deed::Fill(first + below.start..first + below.end, 0), next);
                }
                let Some((lane, depth)) = scope.own_lane(model) else {
                    return next;
                };
                Deed::Lower(first + lane.0..first + lane.0 + 1, depth as u32)
            }
            Of::Changed => Deed::Changed,
            Of::Took(id) => Deed::Report(Report::Took, id.0),
            Of::Stayed(id) => Deed::Report(Report::Stayed, id.0),
            Of::Entered(state) => Deed::Report(Report::Entered, state.0),
            Of::Exited(state) => Deed::Report(Report::Exited, state.0),
            Of::Suspended(state) => Deed::Report(Report::Suspended, state.0),
            Of::Resumed(state) => Deed::Report(Report::Resumed, state.0),
            Of::ExitSuspended(owner) => Deed::ExitSuspended(owner.0),
            Of::ClearStack(owner) => {
                let state = &self.chart.states[owner.0];
                let Some(stack) = state.stack else {
                    return next;
                };
                next = self.deed(
                    Deed::Clear(Area {
                        start: stack.first,
                        end: state.below.start,
                    }),
                    next,
                );
                return self.set(stack.height, 0, next);
            }
            Of::Owe(_)
            | Of::BeginOffer(_)
            | Of::EndOffer(_)
            | Of::HoldOffered(..)
            | Of::ResumeOffered(_) => return self.offer(op, next),

            Of::AdvanceTimer(state) => {
                let [time, ticks] = self.chart.states[state.0].times;
                next = ticks.map_or(next, |it| self.deed(Deed::CountTick(it), next));
                return time.map_or(next, |it| self.chart.steps.then(Op::Advance(it), next));
            }
            Of::Arm(id) => {
                let Some(delay) = model[id].trigger.delay() else {
                    return next;
                };
                return self.delay(
                    delay,
                    model[id].source,
                    model[id].written_in,
                    self.member(Member::Limit(id)),
                    next,
                );
            }
            Of::Fire(id) => return self.set(self.member(Member::Fired(id)), 1, next),
            Of::Spend(id) => Deed::Spend(self.timer(id)),
            Of::NoteLate(id, may_be_held) => Deed::NoteLate(self.timer(id), may_be_held),
            Of::StartLate(state) => match self.chart.states[state.0].times[0] {
                Some(cell) => Deed::StartLate(cell),
                None => return next,
            },
            Of::Deadline(id) => {
                let timer: usize = self.timer(id);
                return self
                    .chart
                    .steps
                    .then(Op::Ask(Question::Deadline(timer)), next);
            }
            Of::DueNow => return self.chart.steps.then(Op::Ask(Question::DueNow), next),
            Of::CountdownDeadline(id) => {
                return self.ask(
                    Op::Ask(Question::CountdownDeadline(self.countdown(id))),
                    next,
                    next,
                );
            }
            Of::StartCountdown(id) => {
                next = self.deed(Deed::StartCountdown(self.countdown(id)), next);
                return self.delay(
                    plan[id].delay,
                    plan[id].state,
                    plan[id].written_in,
                    self.countdown(id),
                    next,
                );
            }
            Of::RunDown(id) => {
                Deed::RunDown(self.countdown(id), model[plan[id].written_in].counts_ticks)
            }
            Of::EndCountdown(id) => {
                let start = Offset {
                    word: 0,
                    cell: self.countdown(id),
                };
                Deed::Clear(Area {
                    start,
                    end: start.plus(Offset { word: 0, cell: 1 }),
                })
            }
            Of::KeepEvent(id) => Deed::KeepEvent(id.0),
            Of::RenewKept => Deed::RenewKept,
            Of::EndKeptOffer => Deed::EndKeptOffer,
            Of::BeginRecovery => {
                next = self.deed(Deed::Fill(self.chart.picked.clone(), 0), next);
                next = self.deed(Deed::EndKeptOffer, next);
                Deed::SetRecovering(true)
            }
            Of::EndRecovery => Deed::SetRecovering(false),
            Of::ClearSignals => return self.chart.steps.then(Op::ClearSignals, next),
            Of::ExpireSignals => {
                for slot in 0..self.chart.signals.len() {
                    let forget: Next = self.deed(Deed::ForgetSignal(slot), next);
                    let left: Option<usize> = self
                        .chart
                        .countdowns
                        .iter()
                        .find(|it| it.of == Err(slot))
                        .map(|it| it.cell);
                    next = left.map_or(forget, |cell| {
                        self.ask(Op::Ask(Question::Running(cell)), next, forget)
                    });
                }
                return next;
            }
            Of::ClearQueue => Deed::ClearQueue,

            Of::Record(state) => {
                for slot in plan
                    .history_of(state)
                    .map(|it| it.0)
                    .chain(self.chart.states[state.0].saved)
                {
                    next = self.deed(
                        Deed::Record(slot, self.chart.slots[slot].at, Vec::new()),
                        next,
                    );
                }
                return next;
            }
            // The cases leave out a skipped leaf, but not a parallel one that has a skipped state in a region.
            Of::Capture(slot) => {
                let lane = model[StateId(self.chart.slots[slot.0].state)].lane;
                let unless = self
                    .except(slot)
                    .iter()
                    .filter(|&&it| plan[slot].like.is_none() && model[it].lane != lane);
                Deed::Record(
                    slot.0,
                    self.captured[&slot],
                    unless.map(|it| it.0).collect(),
                )
            }
            Of::Keep(first) => {
                let slots = plan
                    .memory_ids()
                    .filter(|&it| it == first || plan[it].like == Some(first));
                let skipped = |slot: MemoryId| {
                    self.except(slot)
                        .iter()
                        .map(|&it| it.0..model[it].end)
                        .collect()
                };
                Deed::Keep(
                    self.captured[&first],
                    slots.map(|it| (it.0, skipped(it))).collect(),
                )
            }
            Of::ForgetHistory => {
                next = self.deed(Deed::ForgetKept, next);
                Deed::Clear(self.chart.remembered)
            }
            Of::ForgetRequests => Deed::Arbiter(Arbiter::Forget),

            Of::Propose(id, is_taken) => self.propose(id, is_taken),
            Of::ReadChoice(lane) => Deed::ReadChoice(lane.0 as u16, self.var(Var::Chosen(lane))),
            Of::AgeRequests => Deed::Arbiter(Arbiter::Age),
            Of::BlockRequests(lane) => Deed::Arbiter(Arbiter::Block(lane.0 as u16)),
            Of::PickRequest(lane) => Deed::Arbiter(Arbiter::Pick(
                lane.0 as u16,
                model.lanes[lane.0].0,
                self.var(Var::Subset),
            )),
            Of::MovedRequest(lane) => {
                Deed::Arbiter(Arbiter::Moved(model.lanes[lane.0].0, self.var(Var::Subset)))
            }
            Of::CompleteRequest => Deed::Arbiter(Arbiter::Complete),

            // The pieces hold the event and its names themselves.
            Of::Rarely | Of::HoldEvent | Of::Hold(..) | Of::Resume(..) => return next,
            // These are for the passes, for a `Crowd`, for rules and for XState charts.
            Of::EnteredLeaf(_)
            | Of::ExitedLeaf(_)
            | Of::RowDeparts
            | Of::RowCommit
            | Of::WakeFor(_)
            | Of::CatchUp(_)
            | Of::CatchUpCooldown(_)
            | Of::RulePhase(..)
            | Of::RaiseDone(_)
            | Of::WithdrawDone(_)
            | Of::DeferWork
            | Of::MarkFinishing
            | Of::SetAtRest(_)
            | Of::NoteLeaves
            | Of::ClearAlarm
            | Of::RankAlarm(_)
            | Of::AlarmEvent => return next,
        };
        self.deed(deed, next)
    }

    fn question(&mut self, test: &Test, then: Next, otherwise: Next) -> Next {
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

    fn switch(&mut self, subject: Subject, arms: &[(usize, Next)], last: Next) -> Next {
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
