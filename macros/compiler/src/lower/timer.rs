//! Timers: `after`, `every`, the time that is carried over, and the time to the next.

use super::transition::{decide, is_enabled, is_unsilenced, take_phases};
use super::{countdown, each_child, only_if, stack};
use crate::model::{Delay, LaneId, ROOT, StateId, TransitionId, Trigger};
use crate::plan::{self, Member, OutcomeId, Plan, StackChange};
use crate::steps::{Label, Op, Step, Steps, Test, Var};

pub fn is_timed(plan: &Plan<'_>, state: StateId) -> bool {
    plan.layout.has(state, Member::Time(state)) || plan.layout.has(state, Member::Ticks(state))
}

/// `op` for each active state with a timer, from `state` down.
pub fn each_timed(plan: &Plan<'_>, state: StateId, op: fn(StateId) -> Op) -> Steps {
    let mut steps = Vec::from_iter(is_timed(plan, state).then(|| op(state).into()));
    steps.extend(each_child(plan.model, state, |child| {
        each_timed(plan, child, op)
    }));
    steps
}

/// Begins a tick that could be cut short, or whose code could see a timer that it has yet to poll.
pub fn advance_all(plan: &Plan<'_>) -> Steps {
    match plan.advances_first {
        true => each_timed(plan, ROOT, Op::AdvanceTimer),
        false => Vec::new(),
    }
}

/// Begins the polling of `state` in any other tick.
pub fn advance(plan: &Plan<'_>, state: StateId) -> Option<Step> {
    (!plan.advances_first && is_timed(plan, state)).then_some(Op::AdvanceTimer(state).into())
}

/// Whether an `after` is still to be taken in this visit.
pub fn is_pending(plan: &Plan<'_>, id: TransitionId) -> Test {
    match plan.layout.has(plan.model[id].source, Member::Fired(id)) {
        true => !Test::Fired(id),
        false => Test::Is(true),
    }
}

/// Whether the delay of a timer is known. A loaded machine, or one whose entry was cut short, may still
/// have to evaluate it.
pub fn is_armed(plan: &Plan<'_>, id: TransitionId) -> Test {
    match plan.model[id].trigger.delay() {
        Some(Delay::Fixed(_)) => Test::Is(true),
        _ => Test::Armed(id),
    }
}

/// Steps to run before a timer is checked, and whether it is due.
pub fn due(plan: &Plan<'_>, id: TransitionId) -> (Steps, Test) {
    let before = only_if(!is_armed(plan, id), vec![Op::Arm(id).into()]);
    (before, Test::all([is_pending(plan, id), Test::Reached(id)]))
}

/// Notes that an `after` has been taken, if its state outlives that.
pub fn fire(plan: &Plan<'_>, id: OutcomeId) -> Option<Step> {
    let transition = plan[id].transition;
    let source = plan.model[transition].source;
    let lasts = plan.layout.has(source, Member::Fired(transition)) && !plan.ends_visit(&plan[id]);
    lasts.then_some(Op::Fire(transition).into())
}

/// Takes an `every` once for each period that has ended. Its list ends only after the last of them.
pub fn each_period(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let model = plan.model;
    let end = || vec![Step::Break(Label::Loop)];
    let checked = |test: Test| Test::Checked(id, Box::new(test));
    let guard = is_enabled(plan, id);
    let take = |outcome: OutcomeId| {
        let mut steps = stack::if_room(plan, outcome, take_phases(plan, outcome));
        let outcome = &plan[outcome];
        steps.extend(match &outcome.change {
            Some(_) if plan.leaves_source(outcome) => Some(Step::Return(true)),
            Some(_) => Some(Op::Set(Var::Changed, 1).into()),
            None => outcome.ends_list.then_some(Op::Set(Var::Stayed, 1).into()),
        });
        steps
    };
    let actions = plan::count_actions(&model[id].effects);
    let has_room = (actions > 0).then_some(Test::HasRoomFor(actions));
    let is_finished = model.can_complete(ROOT).then_some(Test::Finished);
    let period = vec![
        Step::when(!Test::all([Test::Admit].into_iter().chain(has_room)), end()),
        Op::Spend(id).into(),
        Step::when(checked(guard), decide(&plan.decisions[id.0], &take)),
        Step::when(
            Test::any([!Test::Reached(id)].into_iter().chain(is_finished)),
            end(),
        ),
    ];
    let mut periods = vec![Step::Loop(period)];
    for (var, answer) in [(Var::Changed, true), (Var::Stayed, false)] {
        let sets_it = |it: OutcomeId| {
            plan[it].ends_list
                && !plan.leaves_source(&plan[it])
                && plan[it].change.is_some() == answer
        };
        if plan.outcomes_of(id).any(sets_it) {
            periods.push(Step::when(Test::IsSet(var), vec![Step::Return(answer)]));
        }
    }
    let (mut steps, due) = due(plan, id);
    steps.push(Step::If(
        due,
        periods,
        vec![Step::when(checked(Test::Is(false)), Vec::new())],
    ));
    steps
}

/// The steps before and after the commit of an outcome that carry its lateness over to the states that it enters.
pub fn carry_over(plan: &Plan<'_>, id: OutcomeId) -> [Steps; 2] {
    let model = plan.model;
    let transition = plan[id].transition;
    let carries = model[model[transition].written_in].carries_over
        && matches!(model[transition].trigger, Trigger::After(_));
    let Some(change) = plan[id]
        .change
        .as_ref()
        .filter(|it| carries && it.stack != StackChange::Pop)
    else {
        return [Vec::new(), Vec::new()];
    };
    let mut after = Vec::new();
    for entry in change.entry.certain() {
        if change.scope.covers(model, entry.state) && is_timed(plan, entry.state) {
            after.push(Op::StartLate(entry.state).into());
        }
        if entry.below.is_dynamic() {
            after.extend(each_child(model, entry.state, |child| {
                each_timed(plan, child, Op::StartLate)
            }));
        }
    }
    let may_be_held =
        plan.may_be_held(transition) || plan.owner_above(model[transition].source).is_some();
    let before = (!after.is_empty()).then(|| Op::NoteLate(transition, may_be_held).into());
    [Vec::from_iter(before), after]
}

/// The time to the nearest timer. `next_wake` also counts other work that waits for a tick.
pub fn deadline(plan: &Plan<'_>, with_rules: bool) -> Steps {
    let model = plan.model;
    let mut work = Vec::from_iter(
        model
            .signals
            .is_some()
            .then(|| countdown::has_new_signal(plan)),
    );
    work.extend(plan.kept.is_some().then_some(Test::KeptDue));
    if let Some(routes) = &plan.routes {
        work.push(Test::all([Test::New, Test::HasRequests]));
        let has_step =
            |&lane: &LaneId| Test::all([Test::is_in(model.lanes[lane.0]), Test::HasStep(lane)]);
        work.extend(routes.lanes.iter().map(has_step));
    }
    let mut steps = only_if(
        Test::Waking,
        [
            only_if(Test::any(work), vec![Op::DueNow.into()]),
            countdown::deadlines(plan),
        ]
        .concat(),
    );
    steps.extend(only_if(!Test::New, timers_left(plan, ROOT, with_rules)));
    only_if(!Test::Finished, steps)
}

/// Looks at each timer at and below `state` that is still to be taken.
fn timers_left(plan: &Plan<'_>, state: StateId, with_rules: bool) -> Steps {
    let model = plan.model;
    let mut steps = Vec::new();
    for id in model.transitions_and_alarms(state) {
        if model[id].trigger.delay().is_some()
            && !model.timer(id).in_ticks
            && (with_rules || !model.is_rule(id))
        {
            // An `after` that is due and still there waits for something other than time.
            let may_wait = matches!(model[id].trigger, Trigger::After(_)) && plan.may_be_held(id);
            let is_no_cause =
                may_wait.then(|| !Test::all([Test::Waking, is_armed(plan, id), Test::Reached(id)]));
            let counts = Test::all(
                [is_pending(plan, id), is_unsilenced(model, id)]
                    .into_iter()
                    .chain(is_no_cause),
            );
            steps.extend(only_if(counts, vec![Op::Deadline(id).into()]));
        }
    }
    steps.extend(each_child(model, state, |child| {
        timers_left(plan, child, with_rules)
    }));
    steps
}
