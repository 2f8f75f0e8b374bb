//! Carries what is known through some steps, and folds the branches that it decides.
//!
//! After a branch that it does not decide, each arm gets its own copy of all that follows, and so
//! keeps what it has learnt. The user's code is never copied: it stays in the routines that hold it,
//! which are only read, to learn what each of their answers implies.

use std::collections::BTreeSet;

use super::known::Known;
use crate::model::StateId;
use crate::plan::Plan;
use crate::steps::{self, Arm, Label, Op, Program, Routine, Step, Steps, Subject, Test};

/// The most undecided branches on one path, which bounds the stack.
const DEEPEST: usize = 48;

/// A part of what is still to run on a path.
#[derive(Clone, Copy)]
enum Rest<'p> {
    Steps(&'p [Step]),
    /// The end of a block.
    End(Label),
}

/// A test with its decided parts folded, and what is known if it passes and if it fails. An answer
/// that cannot be has nothing.
struct Folded(Test, [Option<Known>; 2]);

pub struct Folder<'p> {
    plan: &'p Plan<'p>,
    program: &'p Program,
    /// The routines that can change state.
    changing: BTreeSet<Routine>,
    /// The work that may still be done. When it runs out, folding gives up.
    pub fuel: usize,
    depth: usize,
    /// While a called routine is read: each answer so far, with what is known there.
    answers: Option<Vec<(bool, Known)>>,
}

impl<'p> Folder<'p> {
    pub fn new(plan: &'p Plan<'p>, program: &'p Program) -> Self {
        let mut changing = BTreeSet::new();
        let mut callers = Vec::new();
        for (&routine, body) in &program.routines {
            steps::each_step(body, &mut |step| {
                if let Step::Do(Op::Commit(_) | Op::EffectsAndCommit(_) | Op::RowCommit)
                | Step::Switch(Subject::Rules(..), ..) = step
                {
                    changing.insert(routine);
                }
            });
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
        Self {
            plan,
            program,
            changing,
            fuel: 0,
            depth: 0,
            answers: None,
        }
    }

    /// `steps` as they run where `known` holds, with the jump `end` after each path that has none.
    /// It gives nothing if that would copy the user's code or a loop, or takes too long.
    pub fn fold(&mut self, steps: &'p [Step], end: &'p [Step], known: Known) -> Option<Steps> {
        self.path(vec![Rest::Steps(end), Rest::Steps(steps)], known)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.fuel = self.fuel.saturating_sub(work);
        (self.fuel > 0).then_some(())
    }

    /// Fails if the steps that are being written would hold a copy of the user's code.
    fn allow_code(&self) -> Option<()> {
        self.answers.as_ref().map(|_| ())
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
                    if let Some(answers) = &mut self.answers {
                        answers.push((*answer, known));
                    }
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
        match op {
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
                known.replace(self.plan.model, change.scope);
                self.spend(known.size() / 4)?;
            }
            Op::Effects(_) | Op::Hold(..) | Op::Resume(..) => self.allow_code()?,
            // Which choice wins a conflict is left to run time.
            Op::Propose(..) | Op::ReadChoice(_) => return None,
            _ => {}
        }
        Some(known)
    }

    /// Reads a called routine. It gives what is left of it, and each way in which it can end.
    fn read(&mut self, routine: Routine, known: &Known) -> Option<(Steps, Vec<(bool, Known)>)> {
        let mut known = known.clone();
        known.vars.clear();
        let outer = self.answers.replace(Vec::new());
        let steps = self.fold(
            &self.program.routines[&routine],
            &[Step::Return(false)],
            known,
        );
        let answers = std::mem::replace(&mut self.answers, outer);
        steps.zip(answers)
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
        let arm = |key: usize| {
            // Arms are in the order of their keys, unless they have several.
            let near = arms
                .partition_point(|arm| arm.keys[0] <= key)
                .checked_sub(1);
            let mut candidates = near.map(|at| &arms[at]).into_iter();
            let found = match subject {
                Subject::State(_) => candidates.find(|arm| arm.keys.contains(&key)),
                _ => arms.iter().find(|arm| arm.keys.contains(&key)),
            };
            &found.map_or(last, |arm| &arm.steps)[..]
        };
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
        let active = known.active(model, model[parent].lane);
        if let Some(active) = active.filter(|&state| model.is_below(state, parent)) {
            let child = model.child_toward(parent, active);
            return arms
                .first()
                .is_none_or(is_child)
                .then(|| (arm(child.0), known));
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
        let is_read = |routine: &Routine| self.changing.contains(routine) || routine.takes_event();
        let mut teaches = match step {
            Step::Do(Op::Call(routine)) => is_read(routine),
            Step::Do(op) => matches!(op, Op::Set(..) | Op::Commit(_) | Op::EffectsAndCommit(_)),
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

    fn test(&mut self, test: &Test, known: Known) -> Option<Folded> {
        let model = self.plan.model;
        self.spend(1 + known.size() / 4)?;
        let value = match test {
            Test::Is(value) => Some(*value),
            Test::IsSet(var) => Some(known.vars.get(var).is_some_and(|&value| value != 0)),
            Test::New | Test::Stopped => Some(false),
            Test::Active(states) => {
                let each = || states.iter().map(|&state| known.is_active(model, state));
                let is_decided = each().any(|it| it == Some(true)) || each().all(|it| it.is_some());
                is_decided.then(|| each().any(|it| it == Some(true)))
            }
            Test::Finished => match self.test(&self.program.finished, known.clone())?.0 {
                Test::Is(value) => Some(value),
                _ => None,
            },
            Test::Old { lane, depth } => match known.split_by_age(*lane, *depth) {
                answers @ [Some(_), Some(_)] => return Some(Folded(test.clone(), answers)),
                [old, _] => Some(old.is_some()),
            },
            Test::Not(inner) => {
                let Folded(inner, [yes, no]) = self.test(inner, known)?;
                return Some(Folded(!inner, [no, yes]));
            }
            Test::All(parts) => return self.chain(parts, true, known),
            Test::Any(parts) => return self.chain(parts, false, known),
            Test::Checked(id, inner) | Test::Departs(id, inner) => {
                let report = match test {
                    Test::Checked(..) => Test::Checked,
                    _ => Test::Departs,
                };
                let Folded(inner, answers) = self.test(inner, known)?;
                return Some(Folded(report(*id, Box::new(inner)), answers));
            }
            Test::Pattern {
                transition, guard, ..
            } => {
                let pattern = model[*transition].trigger.pattern()?;
                if known.event.is_some_and(|variant| !pattern.covers(variant)) {
                    return self.test(&Test::Is(false), known);
                }
                let mut alternatives = pattern.alternatives.iter();
                if !self.plan.payload_names(*transition).is_empty() {
                    self.allow_code()?;
                } else if known.event.is_some() && alternatives.all(|one| one.payload.is_empty()) {
                    return self.test(guard, known);
                }
                self.test(guard, known.clone())?;
                None
            }
            Test::Call(routine) if self.changing.contains(routine) || routine.takes_event() => {
                return self.call(*routine, known);
            }
            Test::Condition(_) => self.allow_code().map(|()| None)?,
            _ => None,
        };
        let answers = [true, false].map(|it| (value != Some(!it)).then(|| known.clone()));
        Some(Folded(
            value.map_or_else(|| test.clone(), Test::Is),
            answers,
        ))
    }

    /// `&&` of `parts` if each must pass to go on, and `||` if each must fail.
    fn chain(&mut self, parts: &[Test], goes_on: bool, known: Known) -> Option<Folded> {
        let mut left = Vec::new();
        let mut stops = Vec::new();
        let mut going = Some(known.clone());
        for part in parts {
            let Some(here) = going else { break };
            let Folded(part, [yes, no]) = self.test(part, here)?;
            let stop;
            (going, stop) = if goes_on { (yes, no) } else { (no, yes) };
            stops.extend(stop);
            left.push(part);
        }
        let stopped = known.after_call(stops.iter());
        Some(match goes_on {
            true => Folded(Test::all(left), [going, stopped]),
            false => Folded(Test::any(left), [stopped, going]),
        })
    }

    fn call(&mut self, routine: Routine, known: Known) -> Option<Folded> {
        let (left, ends) = self.read(routine, &known)?;
        if let [Step::Return(false)] = left[..] {
            return self.test(&Test::Is(false), known);
        }
        let answers = [true, false].map(|answer| {
            let ends = ends.iter().filter(|(it, _)| *it == answer);
            // rustc must see a way on both with the event and without it.
            let unreached = || routine.takes_event().then(|| known.clone());
            known
                .after_call(ends.map(|(_, end)| end))
                .or_else(unreached)
        });
        Some(Folded(Test::Call(routine), answers))
    }
}
