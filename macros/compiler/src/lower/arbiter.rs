//! The arbiter's step. The runtime's `Requests` holds the rules by which a request wins.

use super::transition::{decide, first_of, take};
use super::{each_child_backwards, only_if, rules};
use crate::model::{LaneId, Model, ROOT, StateId, TransitionId};
use crate::plan::{Departure, Plan, Scope};
use crate::steps::{Arm, List, Op, Routine, Step, Steps, Subject, Test, Var};

pub fn arbitrate(plan: &Plan<'_>) -> Steps {
    let mut steps = vec![Step::when(Test::HasRequests, vec![Op::AgeRequests.into()])];
    let subsets = (0..plan.model.subsets.len())
        .map(|at| (Test::Subset(at), vec![Op::Set(Var::Subset, at + 1).into()]));
    steps.extend(first_of(subsets, Vec::new()));
    let lanes = plan.routes.iter().flat_map(|routes| &routes.lanes);
    steps.extend(lanes.flat_map(|&lane| arbitrate_lane(plan, lane)));
    steps
}

/// Whether the arbiter, if there is one, has anything to do where no subset applies.
pub fn has_work(plan: &Plan<'_>) -> Option<Test> {
    let leaves = plan.routes.as_ref()?.leaves_with_then(plan.model);
    let has_then = (!leaves.is_empty()).then_some(Test::Active(leaves));
    Some(Test::any(has_then.into_iter().chain([Test::HasRequests])))
}

/// A lane takes at most one link, and only in a tick in which nothing else has moved it.
fn arbitrate_lane(plan: &Plan<'_>, lane: LaneId) -> Steps {
    let model = plan.model;
    let top = model.lanes[lane.0];
    let whole = Scope {
        top,
        inclusive: true,
    };
    let is_free = !is_busy(plan, whole, top);
    let fire = only_if(is_free, vec![Op::CompleteRequest.into()]);
    let moved = Test::all([Test::WantsToMove, Test::Call(Routine::Follow)]);
    let follow = vec![Step::when(moved, vec![Op::MovedRequest(lane).into()])];
    let step = vec![
        Op::PickRequest(lane).into(),
        Step::If(Test::WantsToFire, fire, follow),
    ];
    let mut may_move = vec![Test::Untouched(lane), !Test::Overflowed];
    may_move.extend(model.can_complete(ROOT).then_some(!Test::Finished));
    let step = only_if(Test::all(may_move), step);
    match top {
        ROOT => step,
        _ => {
            let block = vec![Op::BlockRequests(lane).into()];
            vec![Step::If(Test::is_in(top), step, block)]
        }
    }
}

pub fn follow(plan: &Plan<'_>) -> Steps {
    let links = plan.routes.iter().flat_map(|routes| &routes.links);
    let arms = links.enumerate();
    let arms = arms.map(|(at, &id)| Arm::new(at, link(plan, id)));
    let compiled = vec![Step::Switch(Subject::Link, arms.collect(), Vec::new())];
    let answers = [false, true].map(|answer| vec![Step::Return(answer)]);
    rules::or_else(plan, List::Link, ROOT, answers, compiled)
}

/// A link waits for the busy states that it would exit, unless it is urgent.
pub fn link(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let source = plan.model[id].source;
    let change = plan.changes_of(id).next();
    let busy = change.map_or(Test::Is(false), |it| is_busy(plan, it.scope, source));
    let mut steps = match busy {
        Test::Is(false) => Vec::new(),
        _ => only_if(Test::all([!Test::Urgent, busy]), vec![Step::Return(false)]),
    };
    steps.extend(only_if(
        !super::transition::is_unsilenced(plan.model, id),
        vec![Step::Return(false)],
    ));
    steps.extend(decide(&plan.decisions[id.0], &|it| take(plan, it)));
    steps
}

/// Whether any state that leaving `scope` would exit is busy, innermost first.
fn is_busy(plan: &Plan<'_>, scope: Scope, source: StateId) -> Test {
    let departures = plan.departures(scope, source).into_iter();
    Test::any(departures.map(|departure| match departure {
        Departure::State(state) => is_busy_itself(plan.model, state),
        Departure::Below(state) => is_busy_below(plan.model, state),
    }))
}

pub fn is_busy_itself(model: &Model, state: StateId) -> Test {
    match model[state].busy.is_empty() {
        false => Test::Busy(state),
        true => Test::Is(false),
    }
}

pub fn is_busy_below(model: &Model, state: StateId) -> Test {
    let mut below = model.subtree(state).skip(1);
    match below.any(|inner| !model[inner].busy.is_empty()) {
        true => Test::Call(Routine::BusyBelow(state)),
        false => Test::Is(false),
    }
}

pub fn busy_below(model: &Model, state: StateId) -> Steps {
    each_child_backwards(model, state, |child| {
        let busy = Test::any([is_busy_below(model, child), is_busy_itself(model, child)]);
        only_if(busy, vec![Step::Return(true)])
    })
}
