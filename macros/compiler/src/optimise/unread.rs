//! Drops notes that no step reads, branches that do nothing, and routines that nothing calls.

use std::collections::BTreeSet;

use crate::steps::{Op, Program, Routine, Step, Steps, Subject, Test, Var};
use crate::steps::{each_sequence, each_step};

pub fn run(program: &mut Program) -> bool {
    let count = program.routines.len();
    // The user's code stays even where it cannot run, so that rustc still checks it.
    let holds_code = |routine: &Routine| {
        matches!(
            routine,
            Routine::List(..) | Routine::Condition(..) | Routine::Effects(..) | Routine::Commit(..)
        )
    };
    let mut roots = program.entries.clone();
    roots.extend(program.routines.keys().copied().filter(holds_code));
    let called = program.reached_from(roots);
    program.routines.retain(|name, _| called.contains(name));
    let mut changed = program.routines.len() < count;

    // Only a tick asks which states are new.
    let ticking = match program.asks_what_is_new() {
        true => program.reached_from(vec![Routine::Tick]),
        false => BTreeSet::new(),
    };
    for (routine, steps) in &mut program.routines {
        let read = variables_read(steps);
        let marks_are_read = ticking.contains(routine);
        each_sequence(steps, &mut |sequence| {
            let length = sequence.len();
            sequence.retain(|step| match step {
                Step::Do(Op::MarkNew(_)) => marks_are_read,
                Step::Do(Op::Set(Var::Subset, _)) => true,
                Step::Do(Op::Set(var, _)) => read.contains(var),
                Step::Switch(Subject::State(_) | Subject::Var(_), arms, last) => {
                    !last.is_empty() || arms.iter().any(|arm| !arm.steps.is_empty())
                }
                _ => true,
            });
            changed |= sequence.len() < length;
        });
    }
    changed
}

fn variables_read(steps: &Steps) -> BTreeSet<Var> {
    let mut read = BTreeSet::new();
    each_step(steps, &mut |step| match step {
        Step::Switch(Subject::Var(var), ..) => drop(read.insert(*var)),
        _ => step.each_test(&mut |test| {
            if let Test::IsSet(var) = test {
                read.insert(*var);
            }
        }),
    });
    read
}
