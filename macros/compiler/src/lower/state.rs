//! Entering and exiting states.

use std::collections::BTreeSet;

use super::transition::decide;
use super::{call, dialect, each_child, each_child_backwards};
use crate::model::{Delay, HOST, MachineMoment, Model, Moment, ROOT, StateId, UseId};
use crate::plan::{Below, Departure, Entry, OutcomeId, Plan, Scope};
use crate::steps::{Arm, List, Move, Op, Routine, Step, Steps, Subject};

pub fn has_hook(model: &Model, state: StateId, moment: Moment) -> bool {
    model[state].hooks.iter().any(|hook| hook.moment == moment)
}

/// Runs the hooks of `state`, if it has any.
pub fn hook(model: &Model, state: StateId, moment: Moment) -> Steps {
    let step = Op::Hook(state, moment).into();
    Vec::from_iter(has_hook(model, state, moment).then_some(step))
}

/// Runs a hook of the machine, and then that of each used machine that `applies`, outermost first.
pub fn machine_hooks(
    model: &Model,
    moment: MachineMoment,
    state: StateId,
    applies: impl Fn(UseId) -> bool,
) -> Steps {
    let hooks = model
        .machine_hooks
        .iter()
        .filter(|hook| hook.moment == moment);
    let ids = BTreeSet::from_iter(hooks.map(|hook| hook.written_in));
    let step = |id: UseId| match id {
        HOST => Some(Op::MachineHook(moment, state).into()),
        _ => applies(id).then_some(Op::UsedHook(id, moment, state).into()),
    };
    ids.into_iter().filter_map(step).collect()
}

/// `on_enter` or `on_exit`, of each machine that has `state` below its root.
fn hooks_for(model: &Model, moment: MachineMoment, state: StateId) -> Steps {
    match state {
        ROOT => Vec::new(),
        _ => machine_hooks(model, moment, state, |id| {
            model.is_below(state, model[id].state)
        }),
    }
}

pub fn enter(plan: &Plan<'_>, state: StateId) -> Steps {
    let model = plan.model;
    let mut steps = Vec::new();
    if state != ROOT {
        steps.push(Op::Entered(state).into());
    }
    steps.extend(hooks_for(model, MachineMoment::Enter, state));
    steps.extend(hook(model, state, Moment::Enter));
    for id in model.transitions_and_alarms(state) {
        if let Some(Delay::Rust(_) | Delay::Data(_)) = model[id].trigger.delay() {
            steps.push(Op::Arm(id).into());
        }
    }
    for above in model.completed_by(state) {
        steps.extend(dialect::completed(model, above));
    }
    steps
}

/// History is recorded as each state exits, since no later exit hook can see its fields.
pub fn exit(plan: &Plan<'_>, state: StateId) -> Steps {
    let mut steps = exit_hooks(plan, state);
    steps.extend(record(plan, state));
    steps.extend((state != ROOT).then_some(Op::Exited(state).into()));
    steps
}

/// The hooks of a state that exits, and before them those of all that it has suspended.
pub fn exit_hooks(plan: &Plan<'_>, state: StateId) -> Steps {
    let mut steps = Vec::from_iter(plan.stack(state).map(|_| Op::ExitSuspended(state).into()));
    steps.extend(hook(plan.model, state, Moment::Exit));
    steps.extend(
        hooks_for(plan.model, MachineMoment::Exit, state)
            .into_iter()
            .rev(),
    );
    steps
}

/// What the machine notes of a state that is no longer to be active.
pub fn record(plan: &Plan<'_>, state: StateId) -> Steps {
    let mut steps = Vec::from_iter(plan.records(state).then_some(Op::Record(state).into()));
    let completed = plan
        .model
        .completed_by(state)
        .filter(|it| plan.offered.contains(it));
    steps.extend(completed.map(|above| Step::Do(Op::Owe(above))));
    steps
}

/// Outermost first, and regions first to last. If an `initial =>` has picked them, its `do` comes first.
pub fn enter_below(plan: &Plan<'_>, state: StateId) -> Steps {
    let model = plan.model;
    let acting = model[state]
        .initial_transition
        .filter(|id| plan.acting_initials.contains(id));
    let mut steps = Vec::from_iter(acting.map(|id| {
        let outcomes = plan
            .outcomes_of(id)
            .filter(|&it| !plan[it].effects.is_empty());
        let arms = outcomes.map(|it| Arm::new(it.0 + 1, vec![call(Routine::Effects(state, it))]));
        Step::Switch(Subject::Picked(id), arms.collect(), Vec::new())
    }));
    steps.extend(each_child(model, state, |child| {
        let mut steps = vec![call(Routine::Enter(child))];
        let is_parent = !model[child].children.is_empty();
        steps.extend(is_parent.then(|| call(Routine::EnterBelow(child))));
        steps
    }));
    steps
}

/// The routines that commits run, for each `initial =>` that has code.
pub fn picking(plan: &Plan<'_>) -> Vec<Routine> {
    let model = plan.model;
    let picks = |state: &StateId| {
        model[*state]
            .initial_transition
            .is_some_and(|id| model[id].fixed_destinations().is_none())
    };
    model
        .state_ids()
        .filter(picks)
        .map(|it| Routine::List(List::Initial, it))
        .collect()
}

/// Picks an outcome of the `initial =>` of `state`. This is a part of a commit, as a default is.
pub fn pick(plan: &Plan<'_>, state: StateId) -> Steps {
    let pick = |id: OutcomeId| vec![Op::Pick(id).into(), Step::Return(true)];
    let initial = plan.model[state].initial_transition;
    initial.map_or(Vec::new(), |id| decide(&plan.decisions[id.0], &pick))
}

/// Innermost first, and regions last to first.
pub fn exit_below(model: &Model, state: StateId) -> Steps {
    each_child_backwards(model, state, |child| {
        let is_parent = !model[child].children.is_empty();
        let below = is_parent.then(|| call(Routine::ExitBelow(child)));
        Vec::from_iter(below.into_iter().chain([call(Routine::Exit(child))]))
    })
}

/// Enters the states below `top`, and `top` itself if `inclusive`. They are already active.
pub fn entries(top: &Entry, inclusive: bool) -> Steps {
    let mut steps = Vec::new();
    for entry in top.certain() {
        if inclusive || entry.state != top.state {
            steps.push(call(Routine::Enter(entry.state)));
        }
        if entry.below == Below::Resumed {
            steps.push(call(Routine::MoveBelow(Move::Resume, entry.state)));
        } else if entry.below.is_dynamic() {
            steps.push(call(Routine::EnterBelow(entry.state)));
        }
    }
    steps
}

/// Exits or suspends the states of `scope` on the way to `next`, while `source` is active.
pub fn exits(plan: &Plan<'_>, scope: Scope, source: StateId, next: Option<OutcomeId>) -> Steps {
    let mut steps = Vec::from_iter(plan.tells_next.then_some(Op::NoteNext(next).into()));
    let suspends = next.is_some_and(|id| plan[id].pushes());
    for departure in plan.departures(scope, source) {
        steps.push(call(match departure {
            Departure::State(state) if suspends => Routine::Move(Move::Suspend, state),
            Departure::Below(state) if suspends => Routine::MoveBelow(Move::Suspend, state),
            Departure::State(state) => Routine::Exit(state),
            Departure::Below(state) => Routine::ExitBelow(state),
        }));
    }
    steps
}

/// Exits every state, the root last.
pub fn exit_all(plan: &Plan<'_>) -> Steps {
    exits(plan, Scope::ALL, ROOT, None)
}
