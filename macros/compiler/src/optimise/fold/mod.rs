//! Carries what is known through some steps, and folds the branches that it decides.
//!
//! After a branch that it does not decide, each arm gets its own copy of all that follows, and so
//! keeps what it has learnt. The user's code is never copied: it stays in the routines that hold it,
//! which are only read, to learn what each of their answers implies.

mod call;
mod settle;
mod test;

use std::collections::BTreeSet;

use settle::Made;
pub use settle::can_fold_settling;
use test::Folded;

use super::known::Known;
use super::output::Outputs;
use crate::model::StateId;
use crate::plan::{OutcomeId, Plan, Scope};
use crate::steps::{Arm, Label, Move, Op, Program, Routine, Step, Steps, Subject, Test, Var};

/// The most undecided branches on one path, which bounds the stack.
const DEEPEST: usize = 48;

/// What follows the last step of a routine.
const END: &[Step] = &[Step::Return(false)];

/// A part of what is still to run on a path.
#[derive(Clone, Copy)]
enum Rest<'p> {
    Steps(&'p [Step]),
    /// The end of a block.
    End(Label),
}

pub struct Folder<'p> {
    plan: &'p Plan<'p>,
    program: &'p Program,
    outputs: Outputs<'p>,
    /// The routines that can change state or raise an event.
    changing: BTreeSet<Routine>,
    /// Whether the machine settles, in a way that can be folded.
    settles: bool,
    /// The work that may still be done. When it runs out, folding gives up.
    pub fuel: usize,
    depth: usize,
    /// Whether the steps are only read, and what is left of them is not kept.
    only_reads: bool,
    /// Whether they are a part of settling.
    is_settling: bool,
    /// Each answer of the routine so far, with what is known there.
    answers: Vec<(bool, Known)>,
    /// The routines that have been made for what was known where the machine settles.
    made: Made,
}

impl<'p> Folder<'p> {
    pub fn new(plan: &'p Plan<'p>, program: &'p Program) -> Self {
        let outputs = Outputs::new(plan);
        Self {
            plan,
            program,
            changing: call::changing(program, &outputs),
            outputs,
            settles: can_fold_settling(plan),
            fuel: 0,
            depth: 0,
            only_reads: false,
            is_settling: false,
            answers: Vec::new(),
            made: Made::new(program),
        }
    }

    /// `steps` as they run where `known` holds, with the jump `end` after each path that has none.
    /// It gives nothing if that would copy the user's code or a loop, or takes too long.
    pub fn fold(&mut self, steps: &'p [Step], end: &'p [Step], known: Known) -> Option<Steps> {
        self.answers.clear();
        self.path(vec![Rest::Steps(end), Rest::Steps(steps)], known)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(work);
        (self.fuel > 0).then_some(())
    }

    /// Fails if the steps that are being written would hold a copy of the user's code.
    fn allow_code(&self) -> Option<()> {
        self.only_reads.then_some(())
    }

    /// `first` and then `rest`, on a path of their own.
    fn branch(&mut self, first: &'p [Step], rest: &[Rest<'p>], known: Known) -> Option<Steps> {
        self.spend(rest.len() / 4 + known.size() / 4)?;
        self.path([rest, &[Rest::Steps(first)]].concat(), known)
    }

    fn path(&mut self, rest: Vec<Rest<'p>>, known: Known) -> Option<Steps> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let steps = self.follow(rest, known);
        self.depth -= 1;
        steps
    }

    fn follow(&mut self, mut rest: Vec<Rest<'p>>, mut known: Known) -> Option<Steps> {
        let mut out = Vec::new();
        while let Some(next) = rest.pop() {
            let Rest::Steps([step, more @ ..]) = next else {
                continue;
            };
            rest.push(Rest::Steps(more));
            self.spend(1)?;
            let (inner, after): (&'p [Step], Known) = match step {
                Step::Do(Op::Call(Routine::Settle | Routine::Settling(_))) => {
                    (&[], self.settle(known, &mut out)?)
                }
                Step::Continue if self.is_settling => {
                    rest.clear();
                    (END, self.settle(known, &mut out)?)
                }
                Step::Do(Op::Call(Routine::Dispatch | Routine::Offering(_))) if self.settles => {
                    (&[], self.dispatch(known, &mut out)?)
                }
                Step::If(Test::TakeRaised, then, otherwise) => {
                    (otherwise, self.take_raised(then, &rest, known, &mut out)?)
                }
                // Any choice may lose a conflict, and those that are left each have their turn.
                Step::Do(Op::Propose(id, true)) if self.only_reads && self.settles => {
                    let source = self.plan.model[self.plan[*id].transition].source;
                    let chosen = Var::Chosen(self.plan.model[source].lane);
                    known.vars.insert(chosen, id.0 + 1);
                    out.push(step.clone());
                    (&[], known)
                }
                Step::Do(Op::ReadChoice(lane)) if self.only_reads && self.settles => {
                    let mut lost = known.clone();
                    if lost.vars.remove(&Var::Chosen(*lane)).is_some() {
                        self.branch(&[], &rest, lost)?;
                    }
                    (&[], known)
                }
                Step::Loop(_) if self.only_reads => {
                    let chosen = known
                        .vars
                        .iter()
                        .filter(|it| matches!(it.0, Var::Chosen(_)));
                    let is_chosen = |arm: &&Arm| chosen.clone().any(|it| arm.keys == [*it.1]);
                    let arms = step.turns_of_choices()?.iter().filter(is_chosen);
                    rest.extend(arms.map(|arm| Rest::Steps(&arm.steps)));
                    (&[], known)
                }
                Step::Do(Op::Call(routine)) if routine.answers() => {
                    let test = Test::Call(*routine);
                    self.fold_if(step, &test, [&[], &[]], &rest, known, &mut out)?
                }
                Step::Do(op) => {
                    out.push(step.clone());
                    (&[], self.apply(*op, known)?)
                }
                Step::If(test, then, otherwise) => {
                    self.fold_if(step, test, [then, otherwise], &rest, known, &mut out)?
                }
                Step::Switch(..) => self.fold_switch(step, &rest, known, &mut out)?,
                Step::Block(label, steps) => {
                    rest.push(Rest::End(*label));
                    (steps, known)
                }
                Step::Break(label) => {
                    let is_end = |it: &Rest<'_>| matches!(it, Rest::End(end) if end == label);
                    let Some(end) = rest.iter().rposition(is_end) else {
                        out.push(step.clone());
                        break;
                    };
                    rest.truncate(end);
                    (&[], known)
                }
                Step::Return(answer) => {
                    self.answers.push((*answer, known));
                    out.push(step.clone());
                    break;
                }
                Step::Loop(_) | Step::Continue | Step::Rows(..) | Step::Fail => return None,
            };
            rest.push(Rest::Steps(inner));
            known = after;
        }
        Some(out)
    }

    /// What is known after `op`.
    fn apply(&mut self, op: Op, mut known: Known) -> Option<Known> {
        let model = self.plan.model;
        for (variant, count) in self.outputs.of(op).raised {
            known.pending.raise(variant, count);
        }
        match op {
            Op::RenewKept => known.pending.has_offered_kept = false,
            Op::CommitInitial => known.pending.enter(model, Scope::ALL, &self.plan.start),
            Op::CommitWanted => self
                .plan
                .start_in
                .iter()
                .for_each(|it| known.pending.enter(model, Scope::ALL, &it.entry)),
            Op::ExitSuspended(owner) => {
                self.skim(Routine::MoveBelow(Move::Unwind, owner), true, &mut known)?;
            }
            // So few ticks get here that they can all share what follows.
            Op::Call(Routine::Arbitrate) => {
                self.skim(Routine::Arbitrate, false, &mut known)?;
                known.forget_states(model);
            }
            Op::Set(var, value) => drop(known.vars.insert(var, value)),
            Op::Call(routine) if self.changing.contains(&routine) => {
                let (_, answers) = self.read(routine, &known)?;
                return known.after_call(answers.iter().map(|(_, end)| end));
            }
            Op::Commit(id) | Op::EffectsAndCommit(id) => {
                let change = self.plan[id].change.as_ref()?;
                if !change.supplied.is_empty() || op != Op::Commit(id) {
                    self.allow_code()?;
                }
                self.commit(id, &mut known)?;
            }
            Op::Effects(_) | Op::Hold(..) | Op::Resume(..) => self.allow_code()?,
            // Which choice wins a conflict is left to run time.
            Op::Propose(..) | Op::ReadChoice(_) => return None,
            _ => {}
        }
        Some(known)
    }

    fn commit(&mut self, id: OutcomeId, known: &mut Known) -> Option<()> {
        let model = self.plan.model;
        if let Some(change) = &self.plan[id].change {
            known.replace(model, change.scope);
            if self.settles {
                known.pending.enter(model, change.scope, &change.entry);
            }
        }
        self.spend(known.size() / 4)
    }

    /// Writes what is left of an `If`. It returns the steps with which this path goes on.
    fn fold_if(
        &mut self,
        step: &Step,
        test: &Test,
        [then, otherwise]: [&'p [Step]; 2],
        rest: &[Rest<'p>],
        known: Known,
        out: &mut Steps,
    ) -> Option<(&'p [Step], Known)> {
        let Folded(test, answers) = self.test(test, known.clone())?;
        let only = match answers {
            [Some(yes), None] => (then, yes),
            [None, Some(no)] => (otherwise, no),
            [Some(yes), Some(no)] if self.teaches_nothing(step)? => {
                let then = self.branch(then, &[], yes)?;
                out.push(Step::If(test, then, self.branch(otherwise, &[], no)?));
                return Some((&[], known));
            }
            [yes, no] => {
                out.push(Step::when(test, self.branch(then, rest, yes?)?));
                return Some((otherwise, no?));
            }
        };
        if !matches!(test, Test::Is(_)) {
            out.push(Step::when(test, Vec::new()));
        }
        Some(only)
    }

    /// The same for a `Switch`.
    fn fold_switch(
        &mut self,
        step: &'p Step,
        rest: &[Rest<'p>],
        known: Known,
        out: &mut Steps,
    ) -> Option<(&'p [Step], Known)> {
        let model = self.plan.model;
        let Step::Switch(subject, arms, last) = step else {
            return None;
        };
        let find = |key: usize| {
            // Arms are in the order of their keys, unless they have several.
            let near = arms
                .partition_point(|arm| arm.keys[0] <= key)
                .checked_sub(1);
            let mut candidates = near.map(|at| &arms[at]).into_iter();
            match subject {
                Subject::State(_) => candidates.find(|arm| arm.keys.contains(&key)),
                _ => arms.iter().find(|arm| arm.keys.contains(&key)),
            }
        };
        let arm = |key: usize| &find(key).map_or(last, |arm| &arm.steps)[..];
        let parent = match (*subject, known.event) {
            (Subject::Var(var), _) => {
                return Some((arm(known.vars.get(&var).copied().unwrap_or(0)), known));
            }
            (Subject::Event, Some(variant)) => return Some((arm(variant), known)),
            (Subject::Match(_), _) => {
                self.allow_code()?;
                out.push(Step::Switch(*subject, Vec::new(), Vec::new()));
                let (final_arm, others) = arms.split_last()?;
                for arm in others {
                    self.branch(&arm.steps, rest, known.clone())?;
                }
                return Some((&final_arm.steps, known));
            }
            (Subject::Choice(_), _) => {
                self.allow_code()?;
                out.push(Step::Switch(*subject, Vec::new(), Vec::new()));
                for arm in arms {
                    self.branch(&arm.steps, rest, known.clone())?;
                }
                return Some((last, known));
            }
            (Subject::State(parent), _) => parent,
            _ => return None,
        };
        let is_child = |arm: &Arm| model[StateId(arm.keys[0])].parent == Some(parent);
        if self.is_settling {
            return self.switch_while_settling(step, rest, known, out);
        }
        let active = known.active(model, model[parent].lane);
        if let Some(active) = active.filter(|&state| model.is_below(state, parent)) {
            // An earlier pass may have made the keys leaves.
            let mut below = model.upwards(active).take_while(|&it| it != parent);
            let key = below.find(|it| find(it.0).is_some()).unwrap_or(active);
            let mut keys = arms.iter().flat_map(|arm| &arm.keys);
            let is_decided = !model.is_compound(active)
                || !keys.any(|&key| model.is_below(StateId(key), active));
            return is_decided.then(|| (arm(key.0), known));
        }
        // The last child needs no test, and this path goes on with it.
        let is_idle = self.teaches_nothing(step)?;
        let (&final_child, others) = model[parent].children.split_last()?;
        let mut folded = Vec::new();
        for &child in others.iter().chain(is_idle.then_some(&final_child)) {
            let rest = if is_idle { &[] } else { rest };
            let steps = self.branch(arm(child.0), rest, known.clone().with_active(model, child))?;
            folded.extend((!steps.is_empty()).then(|| Arm::new(child.0, steps)));
        }
        out.extend((!folded.is_empty()).then(|| Step::Switch(*subject, folded, Vec::new())));
        arms.iter().all(is_child).then(|| match is_idle {
            true => (&[][..], known),
            false => (arm(final_child.0), known.with_active(model, final_child)),
        })
    }

    /// Whether the same is known after `step` whichever way it goes, so that what follows needs no
    /// copies.
    fn teaches_nothing(&mut self, step: &Step) -> Option<bool> {
        self.spend(1)?;
        let is_read = |routine: &Routine| {
            self.changing.contains(routine)
                || routine.takes_event()
                || matches!(routine, Routine::Settle | Routine::Settling(_))
        };
        let mut teaches = match step {
            Step::Do(Op::Call(routine)) => is_read(routine),
            Step::Do(op) => {
                matches!(
                    op,
                    Op::Set(..)
                        | Op::Propose(..)
                        | Op::Commit(_)
                        | Op::EffectsAndCommit(_)
                        | Op::RenewKept
                        | Op::ExitSuspended(_)
                ) || !self.outputs.of(*op).raised.is_empty()
            }
            Step::If(..) | Step::Switch(Subject::State(_), ..) => false,
            _ => true,
        };
        step.each_test(&mut |test| teaches |= matches!(test, Test::Call(it) if is_read(it)));
        if teaches {
            return Some(false);
        }
        for inner in step.children().into_iter().flatten() {
            if !self.teaches_nothing(inner)? {
                return Some(false);
            }
        }
        Some(true)
    }
}
