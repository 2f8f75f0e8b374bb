//! The order of `start`, `stop`, `tick` and `handle`.

use super::recover::recovering;
use super::settle::{has_room, is_owed, then_settle};
use super::transition::has_list;
use super::{
    bottom_up, call, countdown, dialect, each_child, hooks, is_complete, is_old, only_if, regions,
    state, timer,
};
use crate::model::{ROOT, StateId};
use crate::plan::{Entry, Plan};
use crate::steps::{Arm, ENDED, Label, List, NEW, Op, Routine, Step, Steps, Subject, Test};

/// A finished machine is stopped first, so that each `enter` is matched by one `exit`.
pub fn start(begin: Routine) -> Steps {
    // A panic after `take!` stops the machine without `stop`.
    let stopped = vec![Op::ForgetHistory.into()];
    let finished = vec![call(Routine::Stop), Op::ClearQueue.into()];
    let running = vec![Step::when(!Test::New, vec![Step::Return(false)])];
    let other = vec![Step::If(Test::Finished, finished, running)];
    vec![Step::If(Test::Stopped, stopped, other), call(begin)]
}

pub fn begin(plan: &Plan<'_>, commit: Op, entry: &Entry) -> Steps {
    let mut steps = vec![commit.into(), Op::Changed.into()];
    steps.extend(dialect::wake(plan.model));
    steps.extend(state::entries(entry, true));
    steps.extend(then_settle(plan));
    steps
}

pub fn stop(plan: &Plan<'_>) -> Steps {
    let mut exits = state::exit_all(plan);
    exits.push(Op::Changed.into());
    let has_exited = Test::any([Test::New, dialect::has_exited(plan.model)]);
    vec![
        Step::when(!has_exited, exits),
        Op::CommitStopped.into(),
        Op::ForgetHistory.into(),
        Op::ClearSignals.into(),
        Op::ForgetRequests.into(),
    ]
}

/// Starts a new machine, and ends the call if the machine is finished and is owed no `on done`.
fn ensure_running(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let mut ended = Vec::new();
    if plan.completions.contains(&ROOT) && !model.exits_on_finish() {
        let is_owed = Test::all([is_owed(plan, ROOT), !Test::Overflowed]);
        ended.push(Step::when(
            is_owed,
            vec![recovering(plan, Routine::Settle), Step::Continue],
        ));
    }
    ended.push(Step::Return(false));
    let mut running = Vec::new();
    if model.is_parallel(ROOT) {
        running = only_if(is_complete(model, ROOT), ended.clone());
    }
    running.push(Step::Break(Label::Loop));
    let begin = vec![
        Op::Rarely.into(),
        recovering(plan, Routine::Begin),
        Step::Continue,
    ];
    let arms = vec![Arm::new(NEW, begin), Arm::new(ENDED, ended)];
    let switch = Step::Switch(Subject::Running, arms, running);
    [vec![Step::Loop(vec![switch])], dialect::raise_owed(plan)].concat()
}

pub fn tick(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let mut steps = ensure_running(plan);
    steps.push(Op::BeginTick.into());
    steps.extend(timer::advance_all(plan));
    steps.extend(countdown::run_down(plan));
    steps.extend(poll(plan, ROOT));
    steps.extend(then_settle(plan));
    steps.extend(dialect::then_alarms(model));
    if plan.routes.is_some() {
        steps.push(call(Routine::Arbitrate));
        steps.extend(then_settle(plan));
    }
    let hooks = hooks::tick_hooks(model);
    steps.extend(only_if(dialect::runs_hooks(model), hooks));
    steps.extend(then_settle(plan));
    steps.extend(countdown::end_signals(plan));
    steps
}

/// Polls `state` and, unless that changes state, what is active below it.
fn poll(plan: &Plan<'_>, state: StateId) -> Steps {
    let model = plan.model;
    let below = each_child(model, state, |child| {
        if !model.is_parallel(state) || model[state].children[0] == child {
            return poll(plan, child);
        }
        // An earlier region may have left this one, or finished the machine.
        let can_finish = model.is_parallel(ROOT) && model.can_complete(ROOT);
        let unfinished = can_finish.then_some(!Test::Finished);
        let test = Test::all([is_old(model, child)].into_iter().chain(unfinished));
        only_if(test, poll(plan, child))
    });
    let list = Routine::List(List::Polled, state);
    if !has_list(plan, List::Polled, state) {
        below
    } else if below.is_empty() {
        vec![call(list)]
    } else {
        vec![Step::when(!Test::Call(list), below)]
    }
}

pub fn handle(plan: &Plan<'_>) -> Steps {
    let mut steps = ensure_running(plan);
    if plan.kept.is_some() {
        // The events that a call which was cut short did not offer are older than this one.
        let finished = Step::when(Test::Finished, vec![Step::Return(false)]);
        steps.push(Step::when(
            Test::KeptDue,
            vec![
                Op::Rarely.into(),
                recovering(plan, Routine::Settle),
                finished,
            ],
        ));
    }
    steps.extend(has_room(plan));
    steps.extend(dialect::wake(plan.model));
    steps.push(call(Routine::Dispatch));
    steps.extend(then_settle(plan));
    steps
}

/// An event that several regions can take is chosen together. Any other goes up from the leaves.
pub fn dispatch(plan: &Plan<'_>) -> Steps {
    let mut steps = regions::shared_events(plan);
    steps.extend(offer_upwards(plan, List::Events));
    steps
}

/// Asks the `list` of each active state, from the leaves up, until one takes the event.
pub fn offer_upwards(plan: &Plan<'_>, list: List) -> Steps {
    bottom_up(plan.model, ROOT, &|state| {
        let offer = Step::when(
            Test::Call(Routine::List(list, state)),
            vec![Step::Return(true)],
        );
        Vec::from_iter(has_list(plan, list, state).then_some(offer))
    })
}
