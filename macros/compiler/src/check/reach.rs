//! Every state has a way in, and every leaf a way out.

use std::collections::BTreeSet;

use super::{allowance, shape_level};
use crate::diagnostic::Diagnostics;
use crate::model::{Kind, Lint, ROOT, StateId};
use crate::plan::{Entry, Plan};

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
        let (plan, mut restores) = (self.plan, Vec::new());
        self.reach(entry.state);
        entry
            .below
            .each_possible(&mut |inner| self.reach(inner.state), &mut |restore| {
                restores.push(restore)
            });
        for restore in restores {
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
            let children = model[next]
                .children
                .iter()
                .filter(|&&child| !model.contains(child, state));
            open.extend(children.filter(|&&child| {
                model.is_parallel(next)
                    || (model[next].initial == Some(child) && !model.is_below(state, next))
            }));
        }
    }
}

pub(super) fn every_state_is_reachable(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    if model.partial {
        return;
    }
    let count = model.states.len();
    let mut search = Search {
        plan,
        reached: vec![false; count],
        open: Vec::new(),
        read: vec![false; plan.restores.len()],
        waiting: vec![Vec::new(); count],
    };
    search.enter(&plan.start);
    model
        .assumed_reachable
        .iter()
        .for_each(|&state| search.assume(state));
    model
        .state_ids()
        .filter(|&state| model[state].allow.contains(&Lint::UnreachableState))
        .for_each(|state| search.reach(state));
    while let Some(state) = search.open.pop() {
        std::mem::take(&mut search.waiting[state.0])
            .into_iter()
            .for_each(|entry| search.enter(entry));
        model
            .transitions_of(state)
            .flat_map(|id| plan.changes_of(id))
            .for_each(|change| search.enter(&change.entry));
    }
    for state in model.state_ids().filter(|&state| {
        !search.reached[state.0]
            && model[state]
                .parent
                .is_some_and(|parent| search.reached[parent.0])
    }) {
        let name = &model[state].name;
        diags
            .report(
                shape_level(model),
                &name.loc,
                format!("nothing can reach the state `{}`", name.text),
            )
            .help(format!(
                "add a transition to it, remove it, or {}",
                allowance(model, Lint::UnreachableState, &name.loc, "it")
            ));
    }
}

pub(super) fn every_leaf_has_a_way_out(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let leaves = || {
        model
            .state_ids()
            .filter(|&state| model[state].children.is_empty())
    };
    if model.partial || leaves().count() < 2 {
        return;
    }
    // A region with no children has nowhere to go.
    let mut stuck: BTreeSet<StateId> = leaves()
        .filter(|&leaf| {
            model[leaf].kind != Kind::Final
                && !model.starts_lane(leaf)
                && !model[leaf].allow.contains(&Lint::DeadEnd)
        })
        .collect();
    for outcome in &plan.outcomes {
        let Some(change) = outcome.change.as_ref() else {
            continue;
        };
        let range = change.scope.range(model);
        if stuck
            .range(StateId(range.start)..StateId(range.end))
            .next()
            .is_none()
        {
            continue;
        }
        let mut entered = Vec::new();
        change.each_entered(&mut |entry| entered.push(entry.state));
        plan.each_departing(
            change.scope,
            model[outcome.transition].source,
            &mut |state| {
                if entered.binary_search(&state).is_err() {
                    stuck.remove(&state);
                }
            },
        );
    }
    for leaf in stuck.iter().copied().filter(|&leaf| leaf != ROOT) {
        let name = &model[leaf].name;
        diags
            .warning(
                &name.loc,
                format!("the state `{}` has no way out", name.text),
            )
            .help(format!(
                "add a transition, make it final, or {}",
                allowance(model, Lint::DeadEnd, &name.loc, "it")
            ));
    }
}
