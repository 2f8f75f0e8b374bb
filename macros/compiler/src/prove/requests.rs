//! The requests that a run makes.
//!
//! A caller can withdraw every request and make any one before each tick, so the search only picks what each lane
//! does. Here that becomes calls of `request` and `cancel`, and as few as will do.

use std::collections::BTreeSet;

use super::run::Input;
use crate::model::{LaneId, Model, RequestKind, StateId};
use crate::plan::{Intent, Plan};
use crate::steps::Op;

/// One lane's step in one tick.
pub struct Turn {
    pub lane: LaneId,
    pub subset: usize,
    pub leaf: StateId,
    pub intent: Intent,
    /// Each request that has this intent if it alone is pending, and first `None` if no request is needed.
    pub requests: Vec<Option<usize>>,
    /// How many reports the call had made before.
    pub first_report: usize,
    /// Whether the link was taken, or the action fired.
    pub is_carried_out: bool,
}

pub fn note_what_was_carried_out(turns: &mut [Turn], reports: &[Op]) {
    let mut end: usize = reports.len();
    for turn in turns.iter_mut().rev() {
        turn.is_carried_out = reports[turn.first_report..end]
            .iter()
            .any(|it| matches!(it, Op::MovedRequest(_) | Op::CompleteRequest));
        end = turn.first_report;
    }
}

/// What must come before one call.
pub struct Before {
    pub inputs: Vec<Input>,
    /// The requests that it needs and cannot have, since they and those of other lanes cancel each other.
    pub cancelled: Vec<usize>,
}

/// What must come before each call, which has these turns.
pub fn inputs(plan: &Plan<'_>, calls: &[&[Turn]]) -> Vec<Before> {
    let model: &Model = plan.model;
    let rule = |request: usize| &model.requests[request].rule;
    let lapses =
        |request: usize| matches!(rule(request).kind, RequestKind::Job | RequestKind::Action);
    let mut pending: BTreeSet<usize> = BTreeSet::new();
    // The next `request` of an action that has fired only says so.
    let mut fired: BTreeSet<usize> = BTreeSet::new();
    let mut all: Vec<Before> = Vec::new();
    for (at, turns) in calls.iter().enumerate() {
        let mut wanted: Vec<(usize, &Turn)> = turns
            .iter()
            .filter_map(|turn| Some((pick(turn, &calls[at..], &pending, model)?, turn)))
            .collect();
        // A request goes after all those that cancel it.
        for done in 0..wanted.len() {
            let rest: &mut [(usize, &Turn)] = &mut wanted[done..];
            let is_safe = |request: usize| {
                (rest.iter()).all(|it| it.0 == request || !rule(it.0).cancels.contains(&request))
            };
            let first: usize = rest.iter().position(|it| is_safe(it.0)).unwrap_or(0);
            rest.swap(0, first);
        }
        let mut inputs: Vec<Input> = Vec::new();
        let is_wanted = |request: usize| wanted.iter().any(|it| it.0 == request);
        let has_turn = |request: usize| {
            turns
                .iter()
                .any(|it| it.lane == model.requests[request].lane)
        };
        // A job that is left to lapse may make a request of its own, in a later tick.
        for request in pending
            .clone()
            .into_iter()
            .filter(|&it| !is_wanted(it) && (has_turn(it) || lapses(it)))
        {
            pending.remove(&request);
            inputs.push(Input::Cancel(request));
            inputs.extend(rule(request).exit.map(Input::Cancel));
        }
        for &(request, _) in &wanted {
            inputs.extend(fired.contains(&request).then_some(Input::Request(request)));
            let is_new: bool = pending.insert(request);
            inputs.extend((is_new || lapses(request)).then_some(Input::Request(request)));
            for other in rule(request).cancels.iter().filter(|_| is_new) {
                if *other != request && pending.remove(other) {
                    let exit: Option<usize> = rule(*other).exit.filter(|it| !pending.contains(it));
                    inputs.extend(exit.map(Input::Cancel));
                }
            }
        }
        let needed = wanted.iter().map(|it| it.0);
        let cancelled: Vec<usize> = needed.filter(|it| !pending.contains(it)).collect();
        for &(request, turn) in &wanted {
            if completes(plan, request, turn) {
                pending.remove(&request);
                fired.extend((rule(request).kind == RequestKind::Action).then_some(request));
            }
        }
        all.push(Before { inputs, cancelled });
    }
    all
}

/// The request that serves a turn, and the most of its lane's later ones. One that is pending wins among equals.
fn pick(turn: &Turn, calls: &[&[Turn]], pending: &BTreeSet<usize>, model: &Model) -> Option<usize> {
    let later = || {
        calls
            .iter()
            .flat_map(|it| it.iter())
            .filter(|it| it.lane == turn.lane)
    };
    let is_quiet: bool = !pending
        .iter()
        .any(|&it| model.requests[it].lane == turn.lane);
    let merit = |request: &&Option<usize>| {
        let is_at_hand: bool = request.map_or(is_quiet, |it| pending.contains(&it));
        (
            request.is_none() && is_quiet,
            later()
                .take_while(|it| it.requests.contains(request))
                .count(),
            is_at_hand,
        )
    };
    *turn.requests.iter().rev().max_by_key(merit)?
}

/// Whether a turn ends the switch or the action that was pending for it.
fn completes(plan: &Plan<'_>, request: usize, turn: &Turn) -> bool {
    let model: &Model = plan.model;
    let Some(routes) = &plan.routes else {
        return false;
    };
    let leaf: Option<StateId> = match turn.intent {
        Intent::Rest => Some(turn.leaf),
        _ if !turn.is_carried_out => None,
        Intent::Fire => Some(turn.leaf),
        Intent::Follow(link, _) => plan
            .changes_of(routes.links[link])
            .next()
            .map(|it| it.entry.landing()),
    };
    matches!(
        model.requests[request].rule.kind,
        RequestKind::Switch | RequestKind::Action
    ) && leaf.is_some_and(|it| routes.is_goal(model, turn.subset, it, request))
}
