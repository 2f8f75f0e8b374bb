//! Skips the arbiter's step while no request is pending and no active state has a `then`.

use crate::plan::Plan;
use crate::steps::{Op, Program, Routine, Step, Test, Var, each_step};

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    let Some(has_work) = program
        .arbiter_has_work
        .clone()
        .filter(|_| !model.is_open())
    else {
        return false;
    };
    // The conditions of subsets run in every tick, so then only the steps of the lanes are skipped.
    let (name, has_work) = match model.subsets.is_empty() {
        true => (Routine::Tick, has_work),
        false => (
            Routine::Arbitrate,
            Test::any([Test::IsSet(Var::Subset), has_work]),
        ),
    };
    for step in program.routines.entry(name).or_default() {
        if arbitrates(step) {
            *step = Step::when(has_work.clone(), vec![step.clone()]);
        }
    }
    true
}

fn arbitrates(step: &Step) -> bool {
    let mut found = false;
    each_step(std::slice::from_ref(step), &mut |it| {
        found |= matches!(
            it,
            Step::Do(Op::Call(Routine::Arbitrate) | Op::PickRequest(_))
        );
    });
    found
}
