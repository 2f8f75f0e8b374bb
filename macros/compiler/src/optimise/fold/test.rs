//! Folds the parts of a test that are decided, and tells what each answer implies.

use super::Folder;
use crate::model::StateId;
use crate::optimise::known::Known;
use crate::steps::{self, Op, Routine, Step, Subject, Test};

/// A test with its decided parts folded, and what is known if it passes and if it fails. An answer
/// that cannot be has nothing.
pub struct Folded(pub Test, pub [Option<Known>; 2]);

impl Folder<'_> {
    pub(super) fn test(&mut self, test: &Test, known: Known) -> Option<Folded> {
        let model = self.plan.model;
        self.spend(1 + known.size() / 4)?;
        let value = match test {
            Test::Is(value) => Some(*value),
            Test::IsSet(var) => Some(known.vars.get(var).is_some_and(|&value| value != 0)),
            Test::New | Test::Stopped => Some(false),
            Test::Overflowed if known.pending.is_cut => Some(true),
            Test::Overflowed | Test::Admit | Test::CanPush(_) | Test::HasRoomFor(_) => {
                let mut answers = [known.clone(), known];
                answers[usize::from(*test != Test::Overflowed)]
                    .pending
                    .is_cut = true;
                return Some(Folded(test.clone(), answers.map(Some)));
            }
            Test::KeptDue => {
                let mut answers = [known.clone(), known];
                answers[1].pending.has_offered_kept = true;
                return Some(Folded(test.clone(), answers.map(Some)));
            }
            Test::TakeKept if known.pending.has_offered_kept => Some(false),
            Test::Fails(_) => return None,
            Test::Active(states) if self.is_settling => {
                return Some(self.any_active(states, known));
            }
            Test::Active(states) => {
                let each = || states.iter().map(|&state| known.is_active(model, state));
                let is_decided = each().any(|it| it == Some(true)) || each().all(|it| it.is_some());
                is_decided.then(|| each().any(|it| it == Some(true)))
            }
            Test::Finished if self.is_settling => return self.test(&self.program.finished, known),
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

    /// [`Test::Active`] while the machine settles.
    fn any_active(&self, states: &[StateId], known: Known) -> Folded {
        let model = self.plan.model;
        let is_active = |state: &StateId| known.pending.is_active(model, *state);
        if states.iter().any(|it| is_active(it) == Some(true)) {
            return Folded(Test::Is(true), [Some(known), None]);
        }
        let open = states.iter().copied().filter(|it| is_active(it).is_none());
        let open: Vec<StateId> = open.collect();
        let Some(&first) = open.first() else {
            return Folded(Test::Is(false), [None, Some(known)]);
        };
        let [mut yes, mut no] = [known.clone(), known];
        if open.iter().all(|&it| model[it].lane == model[first].lane) {
            yes.pending.keep(model, &open);
        }
        open.iter().for_each(|&it| no.pending.rule_out(model, it));
        Folded(Test::Active(open), [Some(yes), Some(no)])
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
        if does_nothing(&left) {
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

/// Whether all that is left of a routine is to answer `false`.
fn does_nothing(left: &[Step]) -> bool {
    let mut is_idle = true;
    steps::each_step(left, &mut |step| {
        is_idle &= matches!(
            step,
            Step::Return(false) | Step::Do(Op::Set(..)) | Step::Switch(Subject::State(_), ..)
        );
    });
    is_idle
}
