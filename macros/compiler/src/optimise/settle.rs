//! Replaces each call of the loop that settles with what can be left to do at that place.

use super::branch_once::{FUEL, MOST_ADDED};
use super::fold::{Folder, can_fold_settling};
use super::known::Known;
use super::weight::Scale;
use crate::plan::Plan;
use crate::steps::{Op, Program, Routine, Step, Steps, calls, each_sequence};

const SETTLE: Step = Step::Do(Op::Call(Routine::Settle));

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    if !can_fold_settling(plan) {
        return false;
    }
    let mut changed = false;
    for name in [
        Routine::Begin,
        Routine::BeginIn,
        Routine::Tick,
        Routine::Handle,
    ] {
        let Some(plain) = program.routines.get(&name) else {
            continue;
        };
        let mut folder = Folder::new(plan, program);
        let Some(steps) = settle_by_what_is_known(&mut folder, plain) else {
            continue;
        };
        let plain = plain.clone();
        let added = folder.into_routines();
        program.routines.extend(added);
        let mut scale = Scale::new(plan, program);
        if steps != plain && scale.weigh(&steps) <= scale.weigh(&plain) + MOST_ADDED {
            program.routines.insert(name, steps);
            changed = true;
        }
    }
    changed
}

/// The paths join again after each of `steps`, so the work does not multiply with the regions.
fn settle_by_what_is_known<'p>(folder: &mut Folder<'p>, steps: &'p [Step]) -> Option<Steps> {
    let mut known = Known::default();
    let mut out = Vec::new();
    for step in steps {
        folder.fuel = FUEL;
        if *step == SETTLE {
            known = folder.settle(known, &mut out)?;
        } else if matches!(step, Step::Loop(round) if calls(round).contains(&Routine::Begin)) {
            // This makes the machine run, in any state, and leaves no event raised or due.
            known.pending.forget_states();
            let mut first = vec![step.clone()];
            let mut settle = Vec::new();
            folder.settle(known.clone(), &mut settle)?;
            each_sequence(&mut first, &mut |steps| {
                if let Some(at) = steps.iter().position(|it| *it == SETTLE) {
                    steps.splice(at..=at, settle.clone());
                }
            });
            out.extend(first);
        } else {
            known = folder.after(std::slice::from_ref(step), &known)?;
            out.push(step.clone());
        }
    }
    Some(out)
}
