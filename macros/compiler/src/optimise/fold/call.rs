//! What is known after a call of a routine.

use std::collections::BTreeSet;

use super::{END, Folder, Rest};
use crate::optimise::known::Known;
use crate::optimise::output::{ANY_NUMBER, Outputs};
use crate::plan::OutcomeId;
use crate::steps::{self, Move, Op, Program, Routine, Step, Steps, Subject, Test};

/// What is left of some steps, and each answer that they can give with what is known there.
pub type Reading = (Steps, Vec<(bool, Known)>);

/// The routines that can change state or raise an event.
pub fn changing(program: &Program, outputs: &Outputs<'_>) -> BTreeSet<Routine> {
    let mut changing = BTreeSet::new();
    let mut callers = Vec::new();
    for (&routine, body) in &program.routines {
        let mut changes = false;
        steps::each_step(body, &mut |step| {
            changes |= match step {
                Step::Do(Op::Commit(_) | Op::EffectsAndCommit(_) | Op::RowCommit)
                | Step::Switch(Subject::Rules(..), ..) => true,
                Step::Do(op) => !outputs.of(*op).raised.is_empty(),
                _ => false,
            };
        });
        changing.extend(changes.then_some(routine));
        callers.extend(steps::calls(body).into_iter().map(|it| (routine, it)));
    }
    let mut count = 0;
    while count < changing.len() {
        count = changing.len();
        for (caller, called) in &callers {
            if changing.contains(called) {
                changing.insert(*caller);
            }
        }
    }
    changing
}

impl<'p> Folder<'p> {
    /// Folds `rest` as a routine of its own.
    pub(super) fn apart(
        &mut self,
        rest: Vec<Rest<'p>>,
        mut known: Known,
        only_reads: bool,
    ) -> Option<Reading> {
        known.vars.clear();
        let outer_answers = std::mem::take(&mut self.answers);
        let outer_reads = std::mem::replace(&mut self.only_reads, only_reads);
        let steps = self.path(rest, known);
        self.only_reads = outer_reads;
        steps.zip(Some(std::mem::replace(&mut self.answers, outer_answers)))
    }

    /// Reads a called routine.
    pub(super) fn read(&mut self, routine: Routine, known: &Known) -> Option<Reading> {
        self.read_steps(&self.program.routines[&routine], known)
    }

    /// What is known after `steps`, whichever way they go.
    pub fn after(&mut self, steps: &'p [Step], known: &Known) -> Option<Known> {
        let (_, answers) = self.read_steps(steps, known)?;
        known.after_call(answers.iter().map(|(_, end)| end))
    }

    fn read_steps(&mut self, steps: &'p [Step], known: &Known) -> Option<Reading> {
        // Half of the fuel is kept, in case the paths are too many to follow.
        let kept = usize::from(self.settles && self.depth < 2) * self.fuel / 2;
        self.fuel -= kept;
        let rest = vec![Rest::Steps(END), Rest::Steps(steps)];
        let reading = self.apart(rest, known.clone(), true);
        self.fuel += kept;
        if reading.is_some() || !self.settles {
            return reading;
        }
        let mut end = known.clone();
        self.skim_steps(steps, false, &mut end)?;
        let left = vec![Step::Return(true)];
        Some((left, vec![(true, end.clone()), (false, end)]))
    }

    /// Learns what a routine may do, without following its paths.
    pub(super) fn skim(
        &mut self,
        routine: Routine,
        repeats: bool,
        known: &mut Known,
    ) -> Option<()> {
        match self.changing.contains(&routine) {
            true => self.skim_steps(&self.program.routines[&routine], repeats, known),
            false => Some(()),
        }
    }

    fn skim_steps(&mut self, steps: &[Step], repeats: bool, known: &mut Known) -> Option<()> {
        for step in steps {
            self.spend(1)?;
            let mut called = Vec::new();
            step.each_test(&mut |test| {
                if let Test::Call(routine) | Test::Fails(routine) = test {
                    called.push(*routine);
                }
            });
            match step {
                Step::Switch(Subject::Rules(..), ..) => return None,
                Step::Do(Op::Call(routine)) => called.push(*routine),
                &Step::Do(Op::ExitSuspended(owner)) => {
                    self.skim(Routine::MoveBelow(Move::Unwind, owner), true, known)?;
                }
                Step::Do(op) => self.skim_op(*op, repeats, known)?,
                Step::Rows(leaves, _) => {
                    for row in leaves.iter().flat_map(|(_, rows)| rows) {
                        self.may_commit(row.outcome, known)?;
                    }
                }
                _ => {}
            }
            for routine in called {
                self.skim(routine, repeats, known)?;
            }
            for inner in step.children() {
                self.skim_steps(inner, repeats || matches!(step, Step::Loop(_)), known)?;
            }
        }
        Some(())
    }

    fn skim_op(&mut self, op: Op, repeats: bool, known: &mut Known) -> Option<()> {
        for (variant, count) in self.outputs.of(op).raised {
            let count = if repeats { ANY_NUMBER } else { count };
            known.pending.raise(variant, count);
        }
        match op {
            Op::Commit(id) | Op::EffectsAndCommit(id) => self.may_commit(id, known)?,
            Op::CommitInitial | Op::CommitWanted => known.forget_states(self.plan.model),
            Op::RenewKept => known.pending.has_offered_kept = false,
            _ => {}
        }
        Some(())
    }

    fn may_commit(&mut self, id: OutcomeId, known: &mut Known) -> Option<()> {
        // Joining two paths compares all the leaves that each may be in.
        self.spend(4 * known.size())?;
        let mut changed = known.clone();
        self.commit(id, &mut changed)?;
        *known = known.after_call([&*known, &changed].into_iter())?;
        Some(())
    }
}
