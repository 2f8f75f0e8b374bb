//! The compiler's routines, and those of their steps that do something.

use std::borrow::Cow;
use std::vec::Vec;

use tickstate_compiler::lower;
use tickstate_compiler::model::{HOST, Moment, ROOT, StateId};
use tickstate_compiler::plan::{self, CountdownId, Member, MemoryId, MemoryKind, OutcomeId};
use tickstate_compiler::steps::{self, List, Routine, Step, Subject, Test, Var};

use super::super::chart::{Area, BEING_OFFERED, FROM, NEXT, OFFERED, OWED, Offset, PHASE, STOPPED};
use super::super::op::{Arbiter, Deed, Op, Question, Report, Target};
use super::Linker;
use tickstate_compiler::interpret::{Jumps, Link, NO, Next, Steps, YES};

/// Whether a word has this value.
pub(super) fn is(word: usize, value: u32) -> Op {
    Op::Within(word, value, 0)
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
    pub(super) fn call(&mut self, routine: Routine, mut yes: Next, mut no: Next) -> Next {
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

    pub(super) fn var(&mut self, var: Var) -> usize {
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

    pub(super) fn countdown(&self, id: CountdownId) -> usize {
        self.chart.countdowns[id.0].cell
    }

    pub(super) fn completion(&self, state: StateId) -> usize {
        self.chart.states[state.0].offered[0].unwrap_or_default()
    }

    pub(super) fn slot_word(&self, slot: MemoryId) -> usize {
        self.chart.slots[slot.0].at.word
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
        let held = |this: &Self| this.member(Member::Offered(state));
        let (test, word, [yes, no], next): (Op, usize, [u32; 2], Next) = match op {
            Of::Owe(_) => return self.set(word, OWED as usize, next),
            Of::BeginOffer(_) => return self.set(word, BEING_OFFERED as usize, next),
            Of::HoldOffered(_, true) => return self.set(held(self), 1, next),
            Of::EndOffer(_) => {
                let end: Next = self.set(word, OFFERED as usize, next);
                return self.ask(is(word, BEING_OFFERED), end, next);
            }
            Of::HoldOffered(..) => (is(word, OFFERED), held(self), [1, 0], next),
            _ => (
                is(held(self), 1),
                word,
                [OFFERED, OWED],
                self.set(held(self), 0, next),
            ),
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
            Of::Branch(leaf) => Deed::Branch(plan[leaf].transition.0, leaf.0),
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
            // These are for the passes, for a `Crowd`, for rules, for `start_in` and for XState charts.
            Of::CommitWanted
            | Of::EnteredLeaf(_)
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
        self.branch_on_test(test, then, otherwise)
    }

    fn switch(&mut self, subject: Subject, arms: &[(usize, Next)], last: Next) -> Next {
        self.branch_on_value(subject, arms, last)
    }
}
