//! Transitions that can never be taken, and those that would be taken for ever.

use std::collections::HashMap;

use super::{allowance, shape_level};
use crate::diagnostic::Diagnostics;
use crate::model::{Cond, Delay, Lint, Pattern, StateId, TransitionId, Trigger};
use crate::plan::{Decision, Plan, Skip};
use crate::tokens;

fn is_unguarded(plan: &Plan<'_>, id: TransitionId) -> bool {
    let transition = &plan.model[id];
    !transition.faulty
        && transition.guard.as_ref().is_none_or(Cond::is_trivial)
        && !plan.decisions[id.0].is_fallible()
}

/// The variants that earlier transitions are sure to take.
#[derive(Default)]
struct Covered {
    all: Option<TransitionId>,
    variants: HashMap<usize, TransitionId>,
}

impl Covered {
    fn hides(&self, pattern: &Pattern) -> Option<TransitionId> {
        let each: Option<Vec<TransitionId>> = pattern
            .alternatives
            .iter()
            .map(|one| self.variants.get(&one.variant).copied())
            .collect();
        self.all.or(each?.into_iter().max())
    }

    fn add(&mut self, pattern: &Pattern, id: TransitionId) {
        if pattern.alternatives.is_empty() {
            self.all.get_or_insert(id);
        }
        for one in &pattern.alternatives {
            if one
                .with_payload()
                .is_none_or(|whole| tokens::matches_every_payload(&whole))
            {
                self.variants.entry(one.variant).or_insert(id);
            }
        }
    }
}

pub(super) fn no_transition_is_shadowed(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    for state in model
        .state_ids()
        .filter(|&state| !model[state].allow.contains(&Lint::ShadowedTransition))
    {
        let (mut events, mut signals) = (Covered::default(), Covered::default());
        let (mut polled, mut always, mut done) = (None, None, None);
        let mut soonest: Option<(u128, TransitionId)> = None;
        for id in model.transitions_of(state) {
            let trigger = &model[id].trigger;
            let hider = polled
                .filter(|_| trigger.is_polled())
                .or_else(|| match trigger {
                    Trigger::Event(pattern) => events.hides(pattern).or(events.all),
                    Trigger::Signal(pattern) => signals.hides(pattern).or(signals.all),
                    Trigger::After(Delay::Fixed(delay)) => soonest
                        .filter(|(soonest, _)| soonest <= delay)
                        .map(|(_, id)| id),
                    Trigger::Always => always,
                    Trigger::Done => done,
                    _ => None,
                });
            if let Some(hider) = hider {
                let loc = &model[id].loc;
                diags
                    .report(
                        shape_level(model),
                        loc,
                        "this transition can never be taken",
                    )
                    .related(&model[hider].loc, "this one comes first, and has no guard")
                    .help(format!(
                        "move it up, guard the earlier one, or {}",
                        allowance(model, Lint::ShadowedTransition, loc, "the state")
                    ));
                continue;
            }
            if !is_unguarded(plan, id) {
                continue;
            }
            let mut outcomes = plan.outcomes_of(id).map(|outcome| &plan[outcome]);
            match trigger {
                Trigger::Event(pattern) => events.add(pattern, id),
                Trigger::Always => always = Some(id),
                Trigger::Done => done = Some(id),
                Trigger::Tick if outcomes.all(|outcome| outcome.ends_list) => polled = Some(id),
                Trigger::Signal(pattern) if outcomes.all(|outcome| outcome.ends_list) => {
                    signals.add(pattern, id)
                }
                Trigger::After(Delay::Fixed(delay))
                    if outcomes.all(|outcome| plan.leaves_source(outcome)) =>
                {
                    soonest = Some((*delay, id))
                }
                _ => {}
            }
        }
    }
}

/// Follows each `always` that is certain: the first of its state, unguarded, with a plain target.
/// A loop that a guard could end is left to `limits { cascade }`.
pub(super) fn always_comes_to_rest(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let first: Vec<Option<TransitionId>> = model
        .state_ids()
        .map(|state| {
            model
                .transitions_of(state)
                .find(|&id| matches!(model[id].trigger, Trigger::Always))
        })
        .collect();
    let certain = |id: TransitionId| match plan.decisions[id.0] {
        Decision::Take(outcome)
            if is_unguarded(plan, id)
                && first[model[id].source.0] == Some(id)
                && plan[outcome].ends_list =>
        {
            Some(&plan[outcome])
        }
        _ => None,
    };
    let follows = |id: TransitionId| -> Option<Vec<usize>> {
        let Some(change) = &certain(id)?.change else {
            let source = model[id].source;
            return model
                .subtree(source)
                .skip(1)
                .all(|inner| first[inner.0].is_none())
                .then(|| vec![id.0]);
        };
        let mut entered: Vec<StateId> = Vec::new();
        change.each_entered(&mut |entry| entered.push(entry.state));
        let is_active = |state: &StateId| {
            entered.binary_search(state).is_ok() || model.contains(*state, change.scope.top)
        };
        let is_skipped = |next: TransitionId| {
            plan.changes_of(next).any(|change| matches!(&change.skip, Skip::Active(states) if states.iter().all(is_active)))
        };
        let finishes = |&leaf: &StateId| {
            model
                .completed_by(leaf)
                .any(|above| above == crate::model::ROOT)
        };
        let leaves = entered
            .iter()
            .filter(|leaf| model[**leaf].children.is_empty() && !finishes(leaf));
        Some(
            leaves
                .filter_map(|&leaf| model.upwards(leaf).find_map(|above| first[above.0]))
                .filter(|&next| !is_skipped(next))
                .map(|next| next.0)
                .collect(),
        )
    };
    let edges: Vec<Vec<usize>> = model
        .transition_ids()
        .map(|id| follows(id).unwrap_or_default())
        .collect();
    for cycle in crate::order::topological(&edges).1 {
        if cycle.len() == 1 && model.dialect.always_rests {
            continue;
        }
        let way: Vec<String> = cycle
            .iter()
            .take(8)
            .chain(&cycle[..1])
            .map(|&id| format!("`{}`", model.describe(model.transitions[id].source)))
            .collect();
        let error = diags.report(
            shape_level(model),
            &model.transitions[cycle[0]].loc,
            format!(
                "these `always` transitions never stop: {}",
                way.join(" to ")
            ),
        );
        error
            .help("give one of them a guard, or make it a `when`, which is checked once in a tick");
        if let [_, .., last] = cycle[..] {
            error.related(&model.transitions[last].loc, "this one closes the cycle");
        }
    }
}
