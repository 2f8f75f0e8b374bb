//! Every state has a way in, and every leaf a way out.

use std::collections::BTreeSet;

use super::how_to_allow;
use crate::diagnostic::{Diagnostics, Level};
use crate::model::{Finding, Kind, Lint, StateId, Target, Trigger};
use crate::plan::{Entry, Outcome, Plan};

/// A search from the start. Guards are opaque, so each one may pass.
struct Search<'p, 'm> {
    plan: &'p Plan<'m>,
    reached: Vec<bool>,
    open: Vec<StateId>,
    read: Vec<bool>,
    /// What a slot enters for a state, which counts only once that state has been active.
    waiting: Vec<Vec<&'p Entry>>,
}

impl<'p> Search<'p, '_> {
    fn reach(&mut self, state: StateId) {
        if !std::mem::replace(&mut self.reached[state.0], true) {
            self.open.push(state);
        }
    }

    fn enter(&mut self, entry: &'p Entry) {
        let plan = self.plan;
        let mut restores = Vec::new();
        self.reach(entry.state);
        let mut reach = |inner: &Entry| self.reach(inner.state);
        let mut restore = |restore| restores.push(restore);
        entry.below.each_possible(&mut reach, &mut restore);
        for restore in restores.into_iter().map(|it| plan[it].like.unwrap_or(it)) {
            if std::mem::replace(&mut self.read[restore.0], true) {
                continue;
            }
            for (case, entry) in &plan[restore].cases {
                let state = plan[plan[restore].memory].cases[*case].state;
                if self.reached[state.0] {
                    self.enter(entry)
                } else {
                    self.waiting[state.0].push(entry)
                }
            }
        }
    }

    /// Counts `state` as entered by default, on the user's word or for want of knowing better.
    fn assume(&mut self, state: StateId) {
        let model = self.plan.model;
        let mut open: Vec<StateId> = model.upwards(state).collect();
        while let Some(next) = open.pop() {
            self.reach(next);
            let is_default =
                |child| model[next].initial == Some(child) && !model.is_below(state, next);
            let children = model[next].children.iter().copied();
            let beside = children.filter(|&child| !model.contains(child, state));
            open.extend(beside.filter(|&child| model.is_parallel(next) || is_default(child)));
        }
    }
}

pub(super) fn every_state_is_reachable(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let level = model.dialect.level(Finding::UnreachableState);
    let Some(level) = level.filter(|_| !model.partial) else {
        return;
    };
    let count = model.states.len();
    let mut search = Search {
        plan,
        reached: vec![false; count],
        open: Vec::new(),
        read: vec![false; plan.restores.len()],
        waiting: vec![Vec::new(); count],
    };
    search.enter(&plan.start);
    for &state in &model.assumed_reachable {
        search.assume(state);
    }
    for state in model.state_ids() {
        if model[state].allow.contains(&Lint::UnreachableState) {
            search.reach(state);
        }
    }
    while let Some(state) = search.open.pop() {
        let waiting = std::mem::take(&mut search.waiting[state.0]);
        let changes = model
            .transitions_of(state)
            .flat_map(|id| plan.changes_of(id));
        for entry in waiting
            .into_iter()
            .chain(changes.map(|change| &change.entry))
        {
            search.enter(entry);
        }
    }
    for (id, state) in model.state_ids().zip(&model.states) {
        if !search.reached[id.0] && state.parent.is_some_and(|parent| search.reached[parent.0]) {
            let name = &state.name;
            let message = format!("nothing can reach the state `{name}`");
            let allow = how_to_allow(model, Lint::UnreachableState, &name.loc, "it");
            let fix = format!("add a transition to it, remove it, or {allow}");
            let level = model.level(id, Lint::UnreachableState, level);
            diags.report(level, &name.loc, message).help(fix).caused_by = state.written_in.0;
        }
    }
}

pub(super) fn every_leaf_has_a_way_out(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let is_leaf = |&state: &StateId| model[state].children.is_empty();
    let mut stuck: BTreeSet<StateId> = model.state_ids().filter(is_leaf).collect();
    if model.partial || stuck.len() < 2 {
        return;
    }
    // A region with no children has nowhere to go.
    stuck.retain(|&leaf| {
        model[leaf].kind != Kind::Final
            && !model.starts_lane(leaf)
            && !model[leaf].allow.contains(&Lint::DeadEnd)
    });
    let is_way_out = |it: &&Outcome<'_>| !matches!(model[it.transition].trigger, Trigger::Initial);
    for outcome in plan.outcomes.iter().filter(is_way_out) {
        let Some(change) = &outcome.change else {
            continue;
        };
        let range = change.scope.range(model);
        let range = StateId(range.start)..StateId(range.end);
        if stuck.range(range).next().is_some() {
            let entered = change.entered_states();
            let source = model[outcome.transition].source;
            plan.each_departing(change.scope, source, &mut |state| {
                if entered.binary_search(&state).is_err() {
                    stuck.remove(&state);
                }
            });
        }
    }
    // A used machine may count on the `push` of its host.
    for transition in model
        .transitions
        .iter()
        .filter(|it| it.target.has(|it| matches!(it, Target::Pop(..))))
    {
        stuck.retain(|&leaf| !model.contains(transition.source, leaf));
    }
    for leaf in stuck {
        let name = &model[leaf].name;
        let allow = how_to_allow(model, Lint::DeadEnd, &name.loc, "it");
        let level = model.level(leaf, Lint::DeadEnd, Level::Warning);
        diags
            .report(
                level,
                &name.loc,
                format!("the state `{name}` has no way out"),
            )
            .help(format!("add a transition, make it final, or {allow}"));
    }
}
