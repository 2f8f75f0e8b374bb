//! Whole routines, and the calls between them.

use std::collections::BTreeSet;

use super::Linker;
use crate::interpret::{CUT, FAILED, Jumps, Link, NO, Next, YES};
use crate::lower;
use crate::model::{TransitionId, Trigger};
use crate::play::World;
use crate::play::host::Op;
use crate::play::layout::Word;
use crate::steps::{self, List, Routine, Step, Subject, Test, Var};

/// Up to this product of the events and the size of the machine, each event gets its own copy of `handle`.
const MOST_COPIED: usize = 50_000;

impl<'p, W: World<'p>> Linker<'p, W> {
    /// A public call, with what follows its error.
    pub(in crate::play) fn public(&mut self, routine: Routine) -> Next {
        let Some(recovery) = routine.recovery(self.plan) else {
            return self.in_place(routine, YES, NO);
        };
        let recover: Next = self.call(recovery, NO, NO);
        let start: Next = self.in_place(routine, YES, NO);
        self.catch(start, recover, NO)
    }

    /// `handle` for each event.
    pub(in crate::play) fn handles(&mut self) -> Vec<Next> {
        let count: usize = self.player.events.names.len();
        let is_small: bool =
            count * (self.model.states.len() + self.model.transitions.len()) <= MOST_COPIED;
        let shared: Option<Next> = (!is_small).then(|| self.public(Routine::Handle));
        let handle = |event: usize| {
            self.event = Some(event);
            let start: Next = shared.unwrap_or_else(|| self.public(Routine::Handle));
            self.event = None;
            self.set_own(Word::Incoming, event + 1, start)
        };
        (0..count).map(handle).collect()
    }

    pub(in crate::play) fn finished(&mut self, then: Next, otherwise: Next) -> Next {
        self.test(&lower::finished(self.model), then, otherwise)
    }

    /// Runs the steps from `start` as a routine, and goes on to `failed` if they fail.
    pub(super) fn catch(&mut self, start: Next, failed: Next, next: Next) -> Next {
        let failed: Next = self.clear_choices(failed);
        let failed: Next = self.then(Op::ClearVariables, failed);
        self.call_at(start, [next, next, failed, CUT])
    }

    /// Runs the steps from `start` as a routine, and goes on to the way for how they end.
    pub(super) fn call_at(&mut self, start: Next, ways: [Next; 4]) -> Next {
        if let Some(at) = [NO, YES, FAILED].iter().position(|&it| it == start) {
            return ways[at];
        }
        self.player.code.sites.push(ways);
        self.then(Op::Call(start, self.player.code.sites.len() - 1), NO)
    }

    /// The start of a routine that is linked once, for all its callers.
    pub(super) fn alone(&mut self, routine: Routine) -> Next {
        if let Some(&start) = self.routines.get(&routine) {
            return start;
        }
        let early_ends: [Next; 2] = std::mem::replace(&mut self.early_ends, [FAILED, CUT]);
        let event: Option<usize> = self.event.take();
        let start: Next = self.in_place(routine, YES, NO);
        self.early_ends = early_ends;
        self.event = event;
        self.routines.insert(routine, start);
        start
    }

    pub(super) fn call(&mut self, routine: Routine, mut yes: Next, mut no: Next) -> Next {
        let is_incoming: bool = (self.routine, routine) == (Routine::Handle, Routine::Dispatch);
        if routine == Routine::Dispatch {
            [yes, no] = [yes, no].map(|it| self.set_own(Word::Event, 0, it));
        }
        let start: Next = match routine {
            Routine::List(List::Events, state)
                if !self
                    .model
                    .transitions_of(state)
                    .any(|id| self.may_match(id)) =>
            {
                no
            }
            // A list has one caller.
            Routine::List(list, _) if list != List::Initial => self.in_place(routine, yes, no),
            _ if is_incoming => self.in_place(routine, yes, no),
            _ => {
                let start: Next = self.alone(routine);
                self.call_at(start, [no, yes, self.early_ends[0], self.early_ends[1]])
            }
        };
        match is_incoming {
            true => self.then(
                Op::Copy(
                    self.layout().word(Word::Incoming),
                    self.layout().word(Word::Event),
                ),
                start,
            ),
            false => start,
        }
    }

    /// Whether a transition may match the event that is offered.
    fn may_match(&self, id: TransitionId) -> bool {
        match (&self.model[id].trigger, self.event) {
            (Trigger::Event(pattern), Some(event)) => pattern.covers(event),
            (trigger, _) => matches!(trigger, Trigger::Event(_)),
        }
    }

    /// A routine clears its variables as it ends, so that two paths which come to the same are seen to.
    fn in_place(&mut self, routine: Routine, yes: Next, no: Next) -> Next {
        if self.player.world.leaves_out(routine.state()) {
            return no;
        }
        let mut steps: Vec<Step> = lower::routine(self.plan, routine);
        let mut used: BTreeSet<Var> = BTreeSet::new();
        steps::each_sequence(&mut steps, &mut |sequence| {
            sequence
                .iter_mut()
                .for_each(|it| self.simplify(it, &mut used))
        });
        let mut ends: [Next; 2] = [no, yes];
        for end in &mut ends {
            for &var in &used {
                let word: usize = self.var(var);
                *end = self.set(word, 0, *end);
            }
            if used.contains(&Var::Current) {
                *end = self.clear_choices(*end);
            }
        }
        let outer: Routine = std::mem::replace(&mut self.routine, routine);
        let start: Next = self.steps(&steps, ends[0], &Jumps::answering(ends[0], ends[1]));
        self.routine = outer;
        start
    }

    /// Takes out the reports of guards, and the transitions that cannot be taken here. It notes the variables.
    fn simplify(&self, step: &mut Step, used: &mut BTreeSet<Var>) {
        match step {
            Step::Do(steps::Op::Set(var, _))
            | Step::Switch(Subject::Var(var @ Var::Current), ..) => used.extend([*var]),
            Step::Do(steps::Op::ReadChoice(lane)) => used.extend([Var::Chosen(*lane)]),
            Step::If(test, then, _) => {
                test.each_mut(&mut |part| match part {
                    Test::Checked(id, _)
                        if self.player.world.leaves_out(self.model[*id].source) =>
                    {
                        *part = Test::Is(false)
                    }
                    Test::Checked(_, inner) => *part = std::mem::replace(inner, Test::Is(false)),
                    Test::Pattern { transition, .. }
                        if matches!(self.model[*transition].trigger, Trigger::Event(_))
                            && !self.may_match(*transition) =>
                    {
                        *part = Test::Is(false)
                    }
                    _ => {}
                });
                if *test == Test::Is(false) {
                    then.clear();
                }
            }
            _ => {}
        }
    }

    fn clear_choices(&mut self, next: Next) -> Next {
        let first: usize = self.layout().choices;
        let next: Next = self.clear(first..first + self.plan.dispatch.most_choices, next);
        self.clear(
            self.layout().word(Word::Choices)..self.layout().word(Word::ChoicesRead) + 1,
            next,
        )
    }
}
