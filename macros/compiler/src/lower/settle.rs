//! Settling: `always`, `on done`, raised events and kept events, until none is left.

use super::transition::has_list;
use super::{bottom_up, call, dialect, is_complete, only_if, regions, rules};
use crate::model::{ROOT, StateId};
use crate::plan::Plan;
use crate::steps::{Label, List, Op, Routine, Step, Steps, Test};

/// Settles the machine, if it has anything to settle.
pub fn then_settle(plan: &Plan<'_>) -> Steps {
    let mut steps = only_if(rules::settles(plan), vec![call(Routine::Settle)]);
    steps.extend(dialect::defer_work(plan.model));
    steps
}

/// Ends the routine if the call has run into a limit, if this machine can.
pub fn has_room(plan: &Plan<'_>) -> Option<Step> {
    let end = Step::when(Test::Overflowed, vec![Step::Return(false)]);
    (plan.can_overflow() || plan.model.is_open()).then_some(end)
}

pub fn settle(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let end = || Step::Break(Label::Loop);
    let mut round = vec![Step::when(Test::Overflowed, vec![end()])];

    // Once the root is complete, only its own `on done` can still be taken.
    let awaits_root = plan.completions.contains(&ROOT);
    let root_done = awaits_root.then(|| done(plan, ROOT));
    let finished = root_done.into_iter().chain([end()]).collect();
    round.push(Step::when(Test::Finished, finished));

    round.extend(dialect::unless_resting(model, always(plan)));
    let inner = plan.completions.iter().filter(|&&state| state != ROOT);
    round.extend(inner.map(|&state| done(plan, state)));

    let handle = vec![Step::when(Test::Admit, vec![call(Routine::Dispatch)])];
    // An offer that keeps its event changes no state, and any other uses one up, so these need no limit.
    let offer_kept = vec![call(Routine::Dispatch), Op::EndKeptOffer.into()];
    let last = match plan.kept {
        Some(_) => Step::If(Test::TakeKept, offer_kept, vec![end()]),
        None => end(),
    };
    round.push(match model.raises {
        true => Step::If(Test::TakeRaised, handle, vec![last]),
        false => last,
    });
    let mut steps = vec![Step::Loop(round)];
    steps.extend(dialect::settled(plan));
    steps
}

/// Takes the enabled `always` transitions, chosen as for an event, and starts over if it did.
fn always(plan: &Plan<'_>) -> Steps {
    let take = |routine: Routine| {
        let mut then = dialect::after_always(plan.model);
        then.push(Step::Continue);
        Step::when(Test::Call(routine), then)
    };
    if !plan.dispatch.always.is_empty() {
        return vec![take(Routine::AlwaysTogether)];
    }
    bottom_up(plan.model, ROOT, &|state| {
        let list = Routine::List(List::Always, state);
        Vec::from_iter(has_list(plan, List::Always, state).then(|| take(list)))
    })
}

pub fn always_together(plan: &Plan<'_>) -> Steps {
    let admit = vec![Step::when(!Test::Admit, vec![Step::Return(true)])];
    regions::together(plan, &plan.dispatch.always, admit)
}

/// Whether `state` is complete, and has not been offered that. The machine keeps the answer, so a
/// call that is cut short leaves the offer to the next.
pub fn is_owed(plan: &Plan<'_>, state: StateId) -> Test {
    let unoffered = plan.offered.contains(&state).then_some(Test::Owed(state));
    Test::all(
        unoffered
            .into_iter()
            .chain([is_complete(plan.model, state)]),
    )
}

/// Offers a state its completion, once, and starts over if a transition takes it.
fn done(plan: &Plan<'_>, state: StateId) -> Step {
    let taken = Test::Call(Routine::List(List::Done, state));
    if !plan.offered.contains(&state) {
        return Step::when(
            Test::all([is_owed(plan, state), taken]),
            vec![Step::Continue],
        );
    }
    let end: Steps = vec![Op::EndOffer(state).into()];
    let then = vec![Step::when(!Test::WasRefused, end.clone()), Step::Continue];
    Step::when(
        is_owed(plan, state),
        vec![Op::BeginOffer(state).into(), Step::If(taken, then, end)],
    )
}
