//! Which `tick` hooks run in a tick, and which invariants after a call.

use super::{each_child, is_old, only_if, state};
use crate::model::{Hook, Kind, Model, Moment, ROOT, StateId};
use crate::steps::{Op, Steps, Test};

/// Outermost first: the eager hooks of all active states, and the others of those that were active when
/// the tick began.
pub fn tick_hooks(model: &Model) -> Steps {
    if_old(model, ROOT)
}

/// The hooks of the states from `state` down.
fn if_old(model: &Model, state: StateId) -> Steps {
    let mut hooks = model.subtree(state).flat_map(|it| &model[it].hooks);
    if hooks.any(|it| it.is_eager) {
        let mut steps = own(model, state, &is_old(model, state));
        steps.extend(each_child(model, state, |child| if_old(model, child)));
        return steps;
    }
    match state::has_hook(model, state, Moment::Tick) {
        true => only_if(is_old(model, state), of_old(model, state)),
        false => of_old(model, state),
    }
}

/// The same, where none is eager and the caller has tested `state` itself.
fn of_old(model: &Model, state: StateId) -> Steps {
    let mut steps = own(model, state, &Test::Is(true));
    let ticks = |child: &StateId| state::has_hook(model, *child, Moment::Tick);
    let below = each_child(model, state, |child| match model.is_parallel(state) {
        true => if_old(model, child),
        false => of_old(model, child),
    });
    // The children of a compound state share a lane and a depth, so one test serves them all.
    steps.extend(match model[state].children.iter().find(|it| ticks(it)) {
        Some(&child) if model.is_compound(state) => only_if(is_old(model, child), below),
        _ => below,
    });
    steps
}

/// The hooks of `state` itself. Those of a used machine stop after the tick that finishes it.
fn own(model: &Model, state: StateId, is_old: &Test) -> Steps {
    let steps = |(group, hooks): (usize, Vec<&Hook>)| {
        let has_lasted = (!hooks[0].is_eager).then(|| is_old.clone());
        let is_running = model
            .silenced_by(state, hooks[0].written_in)
            .map(|root| !was_complete(model, root));
        let op = match group {
            0 => Op::Hook(state, Moment::Tick),
            _ => Op::TickHooks(state, group),
        };
        only_if(
            Test::all(has_lasted.into_iter().chain(is_running)),
            vec![op.into()],
        )
    };
    model
        .hook_groups(state, Moment::Tick)
        .into_iter()
        .enumerate()
        .flat_map(steps)
        .collect()
}

/// Whether `state`, which can complete, has been complete since before this tick.
fn was_complete(model: &Model, state: StateId) -> Test {
    let children = &model[state].children;
    if model.is_parallel(state) {
        return Test::all(children.iter().map(|&region| was_complete(model, region)));
    }
    let ending = if model[state].kind == Kind::Final {
        state
    } else {
        children[0]
    };
    Test::all([super::is_complete(model, state), is_old(model, ending)])
}

/// The invariants of the active states, outermost first.
pub fn invariants(model: &Model) -> Steps {
    fn from(model: &Model, state: StateId) -> Steps {
        [
            state::hook(model, state, Moment::Invariant),
            each_child(model, state, |child| from(model, child)),
        ]
        .concat()
    }
    only_if(Test::all([!Test::New, !Test::Stopped]), from(model, ROOT))
}
