//! The semantics, written once: the order of a call and of a transition, as steps.
//!
//! Each function here follows a section of the manual's "What a call does". It writes the plain
//! form, and leaves speed to the passes.

mod arbiter;
mod call;
mod countdown;
mod dialect;
mod hooks;
mod recover;
mod regions;
pub mod rules;
mod settle;
mod sleep;
mod stack;
mod state;
#[cfg(test)]
mod tests;
mod timer;
mod transition;

use std::collections::{BTreeMap, BTreeSet};

pub use transition::list_of;

use crate::model::{Kind, Model, ROOT, StateId};
use crate::plan::Plan;
use crate::steps::{self, Arm, List, Op, Program, Room, Routine, Step, Steps, Subject, Test};

/// The routines of the public calls, and all that they call.
pub fn program(plan: &Plan<'_>) -> Program {
    let mut entries = vec![
        Routine::Start,
        Routine::Stop,
        Routine::Tick,
        Routine::Deadline(true),
    ];
    entries.extend(plan.model.events.is_some().then_some(Routine::Handle));
    entries.extend(plan.start_in.is_some().then_some(Routine::StartIn));
    entries.extend(plan.model.has_invariants().then_some(Routine::Invariants));
    entries.extend(rules::entries(plan));
    entries.extend(BTreeSet::from_iter(
        [Routine::Handle, Routine::Tick]
            .into_iter()
            .filter_map(|it| it.recovery(plan)),
    ));
    entries.extend(state::picking(plan));
    let mut routines = BTreeMap::new();
    let mut wanted = entries.clone();
    while let Some(name) = wanted.pop() {
        routines.entry(name).or_insert_with(|| {
            let steps = routine(plan, name);
            wanted.extend(steps::calls(&steps));
            steps
        });
    }
    Program {
        routines,
        entries,
        finished: finished(plan.model),
        arbiter_has_work: arbiter::has_work(plan),
        inlined: BTreeSet::new(),
        room: Room {
            actions: plan.action_capacity,
            queue: usize::from(plan.model.raises) * plan.model.limits.queue,
        },
    }
}

/// What [`Test::Finished`] stands for.
pub fn finished(model: &Model) -> Test {
    Test::any([Test::Stopped, is_complete(model, ROOT)])
}

/// Adds the routines that a `Crowd` calls. They call no others.
pub fn add_sleep(plan: &Plan<'_>, program: &mut Program) {
    for name in [Routine::Sleep, Routine::CatchUp] {
        program.entries.push(name);
        program.routines.insert(name, routine(plan, name));
    }
}

/// The steps of one routine.
pub fn routine(plan: &Plan<'_>, name: Routine) -> Steps {
    match name {
        Routine::Start => call::start(Routine::Begin),
        Routine::StartIn => call::start(Routine::BeginIn),
        Routine::Stop => call::stop(plan),
        Routine::Tick => call::tick(plan),
        Routine::Handle => call::handle(plan),
        Routine::Deadline(with_rules) => timer::deadline(plan, with_rules),
        Routine::Sleep => sleep::sleep(plan),
        Routine::CatchUp => sleep::catch_up(plan),
        Routine::Begin => call::begin(plan, Op::CommitInitial, &plan.start),
        Routine::BeginIn => plan
            .start_in
            .iter()
            .flat_map(|it| call::begin(plan, Op::CommitWanted, &it.entry))
            .collect(),
        Routine::Invariants => hooks::invariants(plan.model),
        Routine::Dispatch => call::dispatch(plan),
        Routine::Settle => settle::settle(plan),
        Routine::AlwaysTogether => settle::always_together(plan),
        Routine::Alarms => dialect::alarms(plan),
        Routine::Arbitrate => arbiter::arbitrate(plan),
        Routine::Follow => arbiter::follow(plan),
        Routine::Recover => recover::recover(plan),
        Routine::RecoverTick => recover::recover_tick(plan),
        Routine::OfferError => recover::offer(plan),
        Routine::List(List::Initial, state) => state::pick(plan, state),
        Routine::List(list, state) => transition::list(plan, list, state),
        Routine::Enter(state) => state::enter(plan, state),
        Routine::Exit(state) => state::exit(plan, state),
        Routine::EnterBelow(state) => state::enter_below(plan, state),
        Routine::ExitBelow(state) => state::exit_below(plan.model, state),
        Routine::Move(way, state) => stack::one(plan, way, state),
        Routine::MoveBelow(way, state) => stack::below(plan.model, way, state),
        Routine::BusyBelow(state) => arbiter::busy_below(plan.model, state),
        Routine::Effects(_, id) => vec![Op::Effects(id).into()],
        // Only passes call these, and they write the steps themselves.
        Routine::TickIn(_)
        | Routine::Settling(_)
        | Routine::Offering(_)
        | Routine::Condition(..)
        | Routine::Commit(..)
        | Routine::Rows(_) => Vec::new(),
    }
}

fn call(routine: Routine) -> Step {
    Op::Call(routine).into()
}

/// `then` if `test` passes, or nothing where `then` is nothing. The test has no effect of its own.
fn only_if(test: Test, then: Steps) -> Steps {
    match test {
        Test::Is(false) => Vec::new(),
        Test::Is(true) => then,
        _ if then.is_empty() => then,
        _ => vec![Step::when(test, then)],
    }
}

/// The steps that `visit` gives for each active child of `state`, with regions in written order.
fn each_child(model: &Model, state: StateId, mut visit: impl FnMut(StateId) -> Steps) -> Steps {
    let children = model[state].children.iter().copied();
    if model.is_parallel(state) {
        return children.flat_map(visit).collect();
    }
    let arms = children.map(|child| Arm::new(child.0, visit(child)));
    let arms: Vec<Arm> = arms.filter(|arm| !arm.steps.is_empty()).collect();
    if arms.is_empty() {
        return Vec::new();
    }
    vec![Step::Switch(Subject::State(state), arms, Vec::new())]
}

/// The same, with regions last to first.
fn each_child_backwards(
    model: &Model,
    state: StateId,
    visit: impl FnMut(StateId) -> Steps,
) -> Steps {
    if !model.is_parallel(state) {
        return each_child(model, state, visit);
    }
    let regions = model[state].children.iter().copied();
    regions.rev().flat_map(visit).collect()
}

/// The steps that `own` gives for each active state, from the leaves up to `state`.
fn bottom_up(model: &Model, state: StateId, own: &dyn Fn(StateId) -> Steps) -> Steps {
    let mut steps = each_child(model, state, |child| bottom_up(model, child, own));
    steps.extend(own(state));
    steps
}

/// Whether `state` is active and complete.
fn is_complete(model: &Model, state: StateId) -> Test {
    match model[state].kind == Kind::Final || model.can_complete(state) {
        true => Test::all(model.endings(state).into_iter().map(Test::Active)),
        false => Test::Is(false),
    }
}

/// Whether the active `state` was active when the tick began.
fn is_old(model: &Model, state: StateId) -> Test {
    Test::Old {
        lane: model[state].lane,
        depth: model[state].depth,
    }
}
