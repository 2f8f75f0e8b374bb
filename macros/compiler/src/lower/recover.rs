//! What follows an error. The error itself only ends each routine that is under way, as a panic would.

use super::call::offer_upwards;
use super::{call, dialect, regions};
use crate::plan::Plan;
use crate::steps::{Label, List, Op, Routine, Step, Steps, Test};

/// Runs `routine` as if it were a call of its own: if an error of it is taken, this call goes on.
pub fn recovering(plan: &Plan<'_>, routine: Routine) -> Step {
    match plan.recovers {
        true => Step::when(Test::Fails(routine), vec![call(Routine::Recover)]),
        false => call(routine),
    }
}

/// Offers the error and settles. An error in the settling is offered in turn, as a step of it.
pub fn recover(plan: &Plan<'_>) -> Steps {
    let fail = || vec![Step::Fail];
    let end = vec![Step::Break(Label::Loop)];
    let cannot_take = Test::any([Test::Overflowed, Test::New, Test::Finished]);
    let mut round = vec![Op::BeginRecovery.into(), Step::when(cannot_take, fail())];
    round.extend(dialect::wake(plan.model));
    round.push(Step::If(
        Test::Call(Routine::OfferError),
        Vec::new(),
        fail(),
    ));
    round.extend(match plan.settles {
        true => vec![Step::If(
            Test::Fails(Routine::Settle),
            vec![Step::when(!Test::Admit, fail())],
            end,
        )],
        false => end,
    });
    let mut steps = vec![
        Step::when(Test::Recovering, fail()),
        Step::Loop(round),
        Op::EndRecovery.into(),
    ];
    steps.extend(dialect::defer_work(plan.model));
    steps
}

/// A tick that fails has still had its signals.
pub fn recover_tick(plan: &Plan<'_>) -> Steps {
    let then = if plan.recovers {
        call(Routine::Recover)
    } else {
        Step::Fail
    };
    vec![Op::ClearSignals.into(), then]
}

/// An error goes up from the leaves, as an event does.
pub fn offer(plan: &Plan<'_>) -> Steps {
    match plan.dispatch.errors.is_empty() {
        true => offer_upwards(plan, List::Errors),
        false => regions::together(plan, &plan.dispatch.errors, vec![Op::HoldEvent.into()]),
    }
}
