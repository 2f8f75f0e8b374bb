//! Each operation, test and switch that the graph decides. The others go to the world.

use super::{Linker, Variable};
use crate::interpret::{Link, Next, Steps};
use crate::model::{
    HOST, LaneId, MachineMoment, Model, Moment, ROOT, StateId, TransitionId, Trigger, UseId,
};
use crate::plan::{Member, OutcomeId, Plan};
use crate::play::World;
use crate::play::host::{Op, Proposal, newness};
use crate::play::layout::{PHASE, RUNNING, STOPPED, Word};
use crate::steps::{self, Subject, Test, Var};

/// The values of the word for a completion. With 0 it is owed.
const BEING_OFFERED: u32 = 1;
const OFFERED: u32 = 2;

impl<'p, W: World<'p>> Linker<'p, W> {
    fn hooks(&mut self, state: StateId, moment: Moment, group: usize, next: Next) -> Next {
        let groups = self.model.hook_groups(state, moment);
        groups[group]
            .iter()
            .rfold(next, |next, hook| W::effect(self, &hook.effect, next))
    }

    fn machine_hooks(&mut self, written_in: UseId, moment: MachineMoment, next: Next) -> Next {
        let hooks = self
            .model
            .machine_hooks
            .iter()
            .filter(|it| (it.moment, it.written_in) == (moment, written_in));
        hooks.rfold(next, |next, hook| W::code(self, &hook.body, next))
    }

    pub(super) fn effects(&mut self, id: OutcomeId, next: Next) -> Next {
        let plan: &'p Plan<'p> = self.plan;
        plan[id]
            .effects
            .iter()
            .rfold(next, |next, effect| W::effect(self, effect, next))
    }

    /// Lets an XState chart take its `always` again.
    fn wake(&mut self, next: Next) -> Next {
        match self.model.dialect.always_rests {
            true => self.set_own(Word::Awake, 1, next),
            false => next,
        }
    }

    /// Whether the event, a signal or the error matches the pattern of a transition.
    fn pattern(&mut self, id: TransitionId, [then, otherwise]: [Next; 2]) -> Next {
        let model: &'p Model = self.model;
        let Some(pattern) = model[id].trigger.pattern().filter(|_| then != otherwise) else {
            return otherwise;
        };
        let fitting = |this: &mut Self, variant: usize, otherwise: Next| {
            let mut own = pattern
                .alternatives
                .iter()
                .filter(|it| it.variant == variant);
            match pattern.whole.is_none()
                && (pattern.alternatives.is_empty() || own.any(|it| it.is_whole()))
            {
                true => then,
                false => W::fits(this, id, [then, otherwise]),
            }
        };
        match (&model[id].trigger, self.event) {
            (Trigger::Signal(_), _) => {
                let count: usize = model.signals.as_ref().map_or(0, |it| it.variants.len());
                (0..count)
                    .filter(|&it| pattern.covers(it))
                    .rfold(otherwise, |otherwise, signal| {
                        let then: Next = fitting(self, signal, otherwise);
                        W::test(self, &Test::Signal(signal), [then, otherwise])
                    })
            }
            _ if pattern.alternatives.is_empty() => fitting(self, 0, otherwise),
            (_, Some(event)) => fitting(self, event, otherwise),
            _ => {
                let arms: Vec<(usize, Next)> = pattern
                    .alternatives
                    .iter()
                    .map(|it| (it.variant + 1, fitting(self, it.variant, otherwise)))
                    .collect();
                self.by_value(self.layout().word(Word::Event), arms, otherwise)
            }
        }
    }

    /// The steps that keep track of completions.
    fn offer(&mut self, op: steps::Op, state: StateId, next: Next) -> Next {
        use steps::Op as Of;
        let Some(&word) = self.layout().completions.get(&state) else {
            return next;
        };
        let held = |this: &Self| this.layout().member(Member::Offered(state));
        let offered: usize = OFFERED as usize;
        match op {
            Of::BeginOffer(_) => self.set(word, BEING_OFFERED as usize, next),
            Of::EndOffer(_) => {
                let end: Next = self.set(word, offered, next);
                self.within(word, [BEING_OFFERED; 2], [end, next])
            }
            Of::HoldOffered(_, true) => self.set(held(self), offered, next),
            Of::HoldOffered(..) => {
                let ways: [Next; 2] = [offered, 0].map(|it| self.set(held(self), it, next));
                self.within(word, [OFFERED; 2], ways)
            }
            Of::ResumeOffered(_) => {
                let next: Next = self.set(held(self), 0, next);
                self.then(Op::Copy(held(self), word), next)
            }
            _ => self.set(word, 0, next),
        }
    }

    fn propose(&mut self, id: OutcomeId, is_taken: bool, next: Next) -> Next {
        let model: &Model = self.model;
        let source: StateId = model[self.plan[id].transition].source;
        self.player.code.proposals.push(Proposal {
            lane: model[source].lane.0,
            outcome: u32::from(is_taken) * (id.0 as u32 + 1),
            source: source.0..model[source].end,
            exits: self.plan[id]
                .change
                .as_ref()
                .map_or(0..0, |it| it.scope.range(model)),
        });
        self.then(Op::Propose(self.player.code.proposals.len() - 1), next)
    }

    /// The number of the event that a state raises as it completes.
    fn done_event(&self, state: StateId) -> usize {
        self.model[state]
            .done_event
            .as_ref()
            .map_or(0, |it| self.player.events.number(&it.rust))
    }

    /// Whether the states of a lane down to `depth` were active when the tick began.
    fn is_old(&mut self, lane: LaneId, depth: u32, ways: [Next; 2]) -> Next {
        let (word, asked) = &mut self.player.code.new_states[lane.0];
        let word: usize = *word;
        if ways[0] != ways[1] {
            *asked = (depth + 1).max(*asked);
        }
        self.within(word, [0, newness(depth) - 1], ways)
    }
}

impl<'p, W: World<'p>> Link for Linker<'p, W> {
    type Op = Op;

    fn out(&mut self) -> &mut Steps<Op> {
        &mut self.player.code.steps
    }

    fn op(&mut self, op: steps::Op, next: Next) -> Next {
        use steps::Op as Of;
        let model: &'p Model = self.model;
        match op {
            Of::Call(routine) => self.call(routine, next, next),
            Of::Set(var, value) => {
                let word: usize = self.var(var);
                self.set(word, value, next)
            }
            Of::Hook(state, moment) => self.hooks(state, moment, 0, next),
            Of::TickHooks(state, group) => self.hooks(state, Moment::Tick, group, next),
            Of::MachineHook(moment, _) => self.machine_hooks(HOST, moment, next),
            Of::UsedHook(id, moment, _) => self.machine_hooks(id, moment, next),
            Of::Effects(id) => self.effects(id, next),
            Of::Commit(id) => self.commit(id, false, next),
            Of::EffectsAndCommit(id) => self.commit(id, true, next),
            Of::Pick(id) => self.pick(id, next),
            Of::CommitInitial => self.commit_initial(next),
            Of::CommitStopped => self.stop(next),
            Of::ExitSuspended(owner) => self.exit_suspended(owner, next),
            Of::ClearStack(owner) => {
                let stack = &self.layout().stacks[&owner];
                self.clear(stack.height..stack.below.start, next)
            }
            Of::Record(_) | Of::Capture(_) | Of::Keep(_) => self.remember(op, next),
            Of::ForgetHistory => {
                let next: Next = W::op(self, op, next);
                self.clear(self.layout().remembered.clone(), next)
            }

            Of::BeginTick => {
                let first: usize = self.player.code.new_states[0].0;
                self.clear(first..first + model.lanes.len(), next)
            }
            Of::MarkNew(scope) => {
                let own = scope
                    .own_lane(model)
                    .map(|(lane, depth)| (lane.0, depth as u32));
                let lanes = model
                    .lanes_below(scope.top)
                    .map(|lane| (lane, 0))
                    .chain(own);
                lanes.fold(next, |next, (lane, depth)| {
                    self.then(Op::MarkNew { lane, depth }, next)
                })
            }
            Of::Took(_) | Of::Stayed(_) => {
                let next: Next = W::op(self, op, next);
                self.wake(next)
            }
            Of::Owe(state)
            | Of::BeginOffer(state)
            | Of::EndOffer(state)
            | Of::HoldOffered(state, _)
            | Of::ResumeOffered(state) => self.offer(op, state, next),
            Of::Fire(id) => self.set(self.layout().member(Member::Fired(id)), 1, next),

            Of::KeepEvent(id) => {
                let kept: Next = self.op(Of::Stayed(id), next);
                let full: Next = self.overflow(next);
                self.out().ask(Op::Keep, kept, full)
            }
            Of::RenewKept => self.then(Op::RenewKept, next),
            Of::EndKeptOffer => self.set_own(Word::OfferedFrom, 0, next),
            Of::BeginRecovery => {
                let next: Next = self.set_own(Word::OfferedFrom, 0, next);
                self.set_own(Word::Recovering, 1, next)
            }
            Of::EndRecovery => self.set_own(Word::Recovering, 0, next),
            Of::ClearQueue => {
                let next: Next = self.set_own(Word::Queued, 0, next);
                self.clear(self.layout().queue.clone(), next)
            }
            Of::Propose(id, is_taken) => self.propose(id, is_taken, next),
            Of::ReadChoice(lane) => {
                let word: usize = self.var(Var::Chosen(lane));
                self.then(Op::ReadChoice(lane.0, word), next)
            }

            Of::RaiseDone(state) => self.raise(self.done_event(state), next),
            Of::WithdrawDone(state) => {
                self.then(Op::Withdraw(self.done_event(state) as u32 + 1), next)
            }
            Of::MarkFinishing => self.set_own(Word::Finishing, 1, next),
            Of::SetAtRest(is_at_rest) => self.set_own(Word::Awake, usize::from(!is_at_rest), next),
            Of::NoteLeaves => model.lane_ids().fold(next, |next, lane| {
                let noted: usize = self.variable(Variable::Noted(lane));
                self.then(Op::Copy(self.layout().leaf_word(lane), noted), next)
            }),
            Of::ClearAlarm => {
                let next: Next = W::op(self, op, next);
                self.set_own(Word::Alarm, 0, next)
            }
            Of::AlarmEvent => {
                let alarms = model.states.iter().flat_map(|it| &it.alarms);
                let arms: Vec<(usize, Next)> = alarms
                    .map(|(id, name)| {
                        (
                            id.0 + 1,
                            self.set_own(
                                Word::Event,
                                self.player.events.number(&name.rust) + 1,
                                next,
                            ),
                        )
                    })
                    .collect();
                self.by_value(self.layout().word(Word::Alarm), arms, next)
            }
            _ => W::op(self, op, next),
        }
    }

    fn question(&mut self, test: &Test, then: Next, otherwise: Next) -> Next {
        let ways: [Next; 2] = [then, otherwise];
        let own = |this: &mut Self, word: Word, ways: [Next; 2]| {
            this.is_set(this.layout().word(word), ways)
        };
        match *test {
            Test::Call(routine) => self.call(routine, then, otherwise),
            Test::Fails(routine) => {
                let start: Next = self.alone(routine);
                self.catch(start, then, otherwise)
            }
            Test::IsSet(var) => {
                let word: usize = self.var(var);
                self.is_set(word, ways)
            }
            Test::Pattern {
                transition,
                ref guard,
                ..
            } => {
                let then: Next = self.test(guard, then, otherwise);
                self.pattern(transition, [then, otherwise])
            }
            // Only an observer can tell a signal that is not there from one that does not fit.
            Test::Waiting(_) => then,
            Test::Matches(id) => self.pattern(id, ways),
            Test::Suspends(owner) => self.is_set(self.layout().stacks[&owner].height, ways),
            Test::CanPush(owner) => {
                let room: u32 = self.plan.stack(owner).map_or(0, |it| it.room as u32);
                let refused: Next = self.refuse(otherwise);
                self.within(
                    self.layout().stacks[&owner].height,
                    [room, u32::MAX],
                    [refused, then],
                )
            }

            Test::New => self.is_set(PHASE, [otherwise, then]),
            Test::Stopped => self.within(PHASE, [STOPPED; 2], ways),
            Test::Finished => self.finished(then, otherwise),
            Test::Active(ref states) => states.iter().fold(otherwise, |otherwise, &it| {
                self.is_in(it, [then, otherwise])
            }),
            Test::Old { lane, depth } => self.is_old(lane, depth as u32, ways),
            Test::Untouched(lane) => self.is_old(lane, crate::limits::LEVELS as u32 + 1, ways),
            Test::Fired(id) => self.is_set(self.layout().member(Member::Fired(id)), ways),
            Test::Recalls(slot, state) => self.within(
                self.layout().memory(slot),
                [state.0 as u32 + 2, self.model[state].end as u32],
                ways,
            ),
            Test::RecallsActive(slot) => self.holds_active(slot, self.layout().memory(slot), ways),
            Test::HasLeft(state) => self.is_set(self.layout().has_left[&state], ways),

            Test::Overflowed => own(self, Word::Overflowed, ways),
            Test::WasRefused => self.within(
                self.layout().word(Word::Cascade),
                [self.model.limits.cascade as u32 + 1, u32::MAX],
                ways,
            ),
            Test::Owed(state) => {
                self.within(self.layout().completions[&state], [0, BEING_OFFERED], ways)
            }
            Test::TakeRaised | Test::TakeKept => {
                let then: Next = self.wake(then);
                self.out().ask(
                    if *test == Test::TakeKept {
                        Op::TakeKept
                    } else {
                        Op::TakeRaised
                    },
                    then,
                    otherwise,
                )
            }
            Test::KeptDue => self.out().ask(Op::KeptDue, then, otherwise),
            Test::Recovering => own(self, Word::Recovering, ways),
            Test::NextChoice => {
                let word: usize = self.var(Var::Current);
                self.out().ask(Op::NextChoice(word), then, otherwise)
            }

            // A file that is read at run time is played as if it had been compiled.
            Test::HasRules | Test::RulesSettle => otherwise,
            Test::AtRest => own(self, Word::Awake, [otherwise, then]),
            Test::SameLeaves => self.model.lane_ids().fold(then, |then, lane| {
                let same: Op = Op::Same(
                    self.layout().leaf_word(lane),
                    self.variable(Variable::Noted(lane)),
                );
                self.out().ask(same, then, otherwise)
            }),
            Test::TakeFinishing => {
                let then: Next = self.set_own(Word::Finishing, 0, then);
                own(self, Word::Finishing, [then, otherwise])
            }
            _ => W::test(self, test, ways),
        }
    }

    fn switch(&mut self, subject: Subject, arms: &[(usize, Next)], last: Next) -> Next {
        let model: &'p Model = self.model;
        let arm = |key: usize| arms.iter().find(|it| it.0 == key).map_or(last, |it| it.1);
        let above_zero = arms.iter().map(|&(key, start)| (key + 1, start));
        match subject {
            Subject::State(state) if self.player.world.leaves_out(state) => last,
            Subject::State(state) => {
                let leaves = arms.iter().flat_map(|&(key, start)| {
                    model
                        .lane_leaves(StateId(key))
                        .map(move |leaf| (leaf.0 + 1, start))
                });
                self.by_value(self.layout().leaf_word(model[state].lane), leaves, last)
            }
            Subject::Running => {
                let finals = model[ROOT]
                    .children
                    .iter()
                    .filter(|&&it| model.ends_machine(it) && !model.is_parallel(ROOT));
                let running: Next = self.by_value(
                    self.layout().leaf_word(LaneId(0)),
                    finals.map(|it| (it.0 + 1, arm(steps::ENDED))),
                    last,
                );
                self.by_value(
                    PHASE,
                    [(0, arm(steps::NEW)), (RUNNING as usize, running)],
                    arm(steps::ENDED),
                )
            }
            Subject::Event => match self.event {
                Some(event) => arm(event),
                None => self.by_value(self.layout().word(Word::Event), above_zero, last),
            },
            Subject::Alarm => self.by_value(self.layout().word(Word::Alarm), above_zero, last),
            Subject::Var(var) => {
                let word: usize = self.var(var);
                self.by_value(word, arms.iter().copied(), last)
            }
            Subject::Picked(id) => {
                let word: usize = self.variable(Variable::Picked(id));
                let arms: Vec<(usize, Next)> = arms
                    .iter()
                    .map(|&(key, start)| (key, self.set(word, 0, start)))
                    .collect();
                let last: Next = self.set(word, 0, last);
                self.by_value(word, arms, last)
            }
            Subject::Rules(..) => last,
            Subject::Match(_) | Subject::Choice(_) | Subject::Link => {
                W::switch(self, subject, arms, last)
            }
        }
    }
}
