//! What an imported XState chart does differently in a call. For any other machine, each function
//! here gives no steps.
//!
//! In XState, delays and completions are events, an `always` waits until something has happened, and
//! a machine exits its states as it finishes.

use super::settle::{is_owed, then_settle};
use super::timer::{due, fire};
use super::{call, each_child, is_complete, is_old, only_if, state};
use crate::model::{Model, ROOT, StateId, Target, Trigger};
use crate::plan::{OutcomeId, Plan};
use crate::steps::{Arm, Label, Op, Routine, Step, Steps, Subject, Test, Var};

/// Follows the entry of a final state that may complete `state`.
pub fn completed(model: &Model, state: StateId) -> Steps {
    let finishes = state == ROOT && model.exits_on_finish();
    let mut steps = Vec::from_iter(finishes.then_some(Op::MarkFinishing.into()));
    if model[state].done_event.is_some() && model.is_parallel(state) {
        // Regions that end in the same step all see it complete, and the last one counts.
        let raise = [Op::WithdrawDone(state), Op::RaiseDone(state)].map(Step::Do);
        steps.extend(only_if(is_complete(model, state), raise.into()));
    } else if model[state].done_event.is_some() {
        steps.push(Op::RaiseDone(state).into());
    }
    steps
}

/// The states whose completion is an event.
fn sending(model: &Model) -> impl Iterator<Item = StateId> {
    model
        .state_ids()
        .filter(|&it| model[it].done_event.is_some())
}

/// Raises again each such event that a call which was cut short has dropped.
pub fn raise_owed(plan: &Plan<'_>) -> Steps {
    let raise = |state| Step::when(is_owed(plan, state), vec![Op::RaiseDone(state).into()]);
    sending(plan.model).map(raise).collect()
}

/// Follows settling. A machine that has just finished runs its exit hooks, and stays where it is.
pub fn settled(plan: &Plan<'_>) -> Steps {
    let rests = plan.model.dialect.always_rests;
    let mut steps = Vec::from_iter(rests.then_some(Op::SetAtRest(true).into()));
    let handled = sending(plan.model).map(|state| {
        let offer = [Op::BeginOffer(state), Op::EndOffer(state)].map(Step::Do);
        Step::when(is_owed(plan, state), offer.into())
    });
    steps.extend(only_if(!Test::Overflowed, handled.collect()));
    if plan.model.exits_on_finish() {
        let finishes = Test::all([Test::TakeFinishing, Test::Finished]);
        steps.push(Step::when(finishes, state::exit_all(plan)));
    }
    steps
}

/// Ends a step. XState starts and stops invoked work only now, and never starts what has been stopped.
pub fn defer_work(model: &Model) -> Option<Step> {
    (!model.work.is_empty()).then_some(Op::DeferWork.into())
}

/// Whether a machine that has started has run its exit hooks.
pub fn has_exited(model: &Model) -> Test {
    match model.exits_on_finish() {
        true => Test::Finished,
        false => Test::Stopped,
    }
}

/// Whether the `tick` hooks still run in a tick.
pub fn runs_hooks(model: &Model) -> Test {
    match model.exits_on_finish() {
        true => !Test::Finished,
        false => Test::Is(true),
    }
}

/// Lets each `always` run again.
pub fn wake(model: &Model) -> Option<Step> {
    let rests = model.dialect.always_rests;
    rests.then_some(Op::SetAtRest(false).into())
}

/// Whether an `always` is passed over: nothing has happened since the machine came to rest, and it
/// leads nowhere new.
pub fn is_resting(plan: &Plan<'_>, id: OutcomeId) -> Test {
    let transition = &plan.model[plan[id].transition];
    if !plan.model.dialect.always_rests || !matches!(transition.trigger, Trigger::Always) {
        return Test::Is(false);
    }
    let destinations = match (&plan[id].change, &transition.target) {
        (None, _) => &[][..],
        (_, Target::States { destinations, .. }) => destinations,
        _ => return Test::Is(false),
    };
    let active = destinations.iter().map(|one| Test::is_in(one.state));
    Test::all([Test::AtRest].into_iter().chain(active))
}

/// Leaves out one round of `always`, after a round that left the same states active.
pub fn unless_resting(model: &Model, mut always: Steps) -> Steps {
    if !model.dialect.always_rests || always.is_empty() {
        return always;
    }
    always.insert(0, Op::NoteLeaves.into());
    let rest = vec![Op::Set(Var::Resting, 0).into()];
    vec![Step::If(Test::IsSet(Var::Resting), rest, always)]
}

/// Follows a round of `always` in which one was taken.
pub fn after_always(model: &Model) -> Steps {
    let rest = Step::when(Test::SameLeaves, vec![Op::Set(Var::Resting, 1).into()]);
    Vec::from_iter(model.dialect.always_rests.then_some(rest))
}

/// Handles the alarms, if the machine has any.
pub fn then_alarms(model: &Model) -> Option<Step> {
    let has_alarms = model.states.iter().any(|state| !state.alarms.is_empty());
    has_alarms.then(|| call(Routine::Alarms))
}

/// Handles the event of each alarm that is due, the earliest first.
pub fn alarms(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let end = vec![Step::Break(Label::Loop)];
    let is_over = Test::any([Test::Overflowed, Test::Finished]);
    let mut round = vec![Step::when(is_over, end.clone()), Op::ClearAlarm.into()];
    round.extend(rank_alarms(plan, ROOT));
    let alarms = model.states.iter().flat_map(|state| &state.alarms);
    let arms = alarms.map(|&(id, _)| {
        let fired = plan.outcomes_of(id).filter_map(|it| fire(plan, it));
        Arm::new(id.0, fired.collect())
    });
    round.push(Step::Switch(Subject::Alarm, arms.collect(), end));
    round.push(Op::AlarmEvent.into());
    round.extend(wake(model));
    round.push(call(Routine::Dispatch));
    round.extend(then_settle(plan));
    vec![Step::Loop(round)]
}

fn rank_alarms(plan: &Plan<'_>, state: StateId) -> Steps {
    let model = plan.model;
    let mut steps = Vec::new();
    for &(id, _) in &model[state].alarms {
        let (before, due) = due(plan, id);
        steps.extend(before);
        let rings = Test::all([is_old(model, state), due]);
        steps.push(Step::when(rings, vec![Op::RankAlarm(id).into()]));
    }
    steps.extend(each_child(model, state, |child| rank_alarms(plan, child)));
    steps
}
