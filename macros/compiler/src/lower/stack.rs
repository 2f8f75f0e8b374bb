//! `push`, `pop` and `unwind`.

use super::{call, countdown, each_child, each_child_backwards, only_if, state};
use crate::model::{Model, Moment, StateId, Trigger};
use crate::plan::{Change, Member, OutcomeId, Plan, StackChange};
use crate::steps::{Move, Op, Routine, Step, Steps, Test, Var};

/// All that happens to one state. Suspending counts as leaving for history and for completions, so
/// unwinding does not count again.
pub fn one(plan: &Plan<'_>, way: Move, state: StateId) -> Steps {
    let model = plan.model;
    match way {
        Move::Suspend => {
            let hook = state::hook(model, state, Moment::Suspend);
            [
                hook,
                state::record(plan, state),
                vec![Op::Suspended(state).into()],
            ]
            .concat()
        }
        Move::Resume => [
            vec![Op::Resumed(state).into()],
            state::hook(model, state, Moment::Resume),
        ]
        .concat(),
        Move::Unwind => [
            state::exit_hooks(plan, state),
            vec![Op::Exited(state).into()],
        ]
        .concat(),
    }
}

/// The same for the active states below `state`, in the order of entry for a resumption and of exit otherwise.
pub fn below(model: &Model, way: Move, state: StateId) -> Steps {
    let steps = |child: StateId| {
        let inner =
            (!model[child].children.is_empty()).then(|| call(Routine::MoveBelow(way, child)));
        let mut steps = Vec::from_iter(inner);
        steps.insert(
            if way == Move::Resume { 0 } else { steps.len() },
            call(Routine::Move(way, child)),
        );
        steps
    };
    match way {
        Move::Resume => each_child(model, state, steps),
        _ => each_child_backwards(model, state, steps),
    }
}

/// `op` for each active state below `top` that takes the offer of its completion onto the stack.
fn each_offered(plan: &Plan<'_>, top: StateId, op: &dyn Fn(StateId) -> Op) -> Steps {
    each_child(plan.model, top, |child| {
        let own = plan
            .layout
            .has(child, Member::Offered(child))
            .then(|| op(child).into());
        own.into_iter()
            .chain(each_offered(plan, child, op))
            .collect()
    })
}

/// The steps before the states of a change are left.
pub fn before_exits(plan: &Plan<'_>, id: OutcomeId, change: &Change<'_>) -> Steps {
    let transition = &plan.model[plan[id].transition];
    let is_taking =
        |state: StateId| matches!(transition.trigger, Trigger::Done) && transition.source == state;
    match change.stack {
        StackChange::Push => each_offered(plan, change.scope.top, &|state| {
            Op::HoldOffered(state, is_taking(state))
        }),
        _ => Vec::new(),
    }
}

/// The steps after they are. Regions that choose together may each ask to unwind the same stack.
pub fn after_exits(change: &Change<'_>, is_chosen_together: bool) -> Steps {
    let StackChange::Unwind(owner) = change.stack else {
        return Vec::new();
    };
    let unwind = Op::ExitSuspended(owner).into();
    match is_chosen_together {
        true => only_if(
            !Test::IsSet(Var::Unwound(owner)),
            vec![Op::Set(Var::Unwound(owner), 1).into(), unwind],
        ),
        false => vec![unwind],
    }
}

/// The steps after its commit.
pub fn after_commit(plan: &Plan<'_>, change: &Change<'_>) -> Steps {
    match change.stack {
        StackChange::Pop => each_offered(plan, change.scope.top, &Op::ResumeOffered),
        StackChange::Unwind(owner) => vec![Op::ClearStack(owner).into()],
        _ => Vec::new(),
    }
}

/// `then`, unless the outcome is a `push` with no room. That uses up its event or signal, and ends the routine.
/// An error is left for [`return_refused_error`].
pub fn if_room(plan: &Plan<'_>, id: OutcomeId, then: Steps) -> Steps {
    let Some(change) = plan[id].change.as_ref().filter(|_| plan[id].pushes()) else {
        return then;
    };
    let transition = plan[id].transition;
    let has_room = Test::CanPush(change.scope.top);
    if let Trigger::Error(_) = plan.model[transition].trigger {
        return vec![Step::If(
            has_room,
            then,
            vec![Op::Set(Var::Refused, 1).into()],
        )];
    }
    let refused = [
        countdown::take_signals(plan, transition),
        vec![Step::Return(true)],
    ]
    .concat();
    [vec![Step::when(!has_room, refused)], then].concat()
}

/// Follows the attempt of a transition. The call returns an error whose `push` had no room.
pub fn return_refused_error(plan: &Plan<'_>, id: crate::model::TransitionId) -> Option<Step> {
    let may_refuse = matches!(plan.model[id].trigger, Trigger::Error(_))
        && plan.outcomes_of(id).any(|it| plan[it].pushes());
    may_refuse.then(|| Step::when(Test::IsSet(Var::Refused), vec![Step::Fail]))
}
