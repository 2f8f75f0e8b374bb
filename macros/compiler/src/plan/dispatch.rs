//! Which transitions can be chosen in the same step.
//!
//! Most cannot, and are taken on the spot. The rest go through the slower way in which every region
//! chooses before anything exits, and only there can a payload need `Clone`.

use super::Plan;
use crate::model::{Model, Pattern, StateId, TransitionId, Trigger};

/// Transitions that regions choose together: on events, or `always`.
#[derive(Debug, Default)]
pub struct Group {
    /// The transitions.
    pub transitions: Vec<TransitionId>,
    /// Whether two choices can conflict, or be made out of written order.
    pub can_conflict: bool,
    /// Whether these are event transitions.
    pub events: bool,
    /// Rules read at run time may give any state such a transition.
    pub open: bool,
}

/// How each transition is dispatched.
#[derive(Debug, Default)]
pub struct Dispatch {
    /// The event transitions that are chosen together.
    pub events: Group,
    /// The `always` transitions, if they are chosen together.
    pub always: Group,
    /// For each transition, whether it is in one of those groups.
    pub together: Vec<bool>,
    /// For each transition, whether it must bind a copy of its payload.
    pub clones: Vec<bool>,
    /// The most choices that the regions make at once.
    pub most_choices: usize,
}

/// Whether transitions of two of these states, in written order, can be chosen in one step.
/// With `shielded`, a parallel state is asked only if none of its regions chooses.
fn concurrent(model: &Model, sources: &[StateId], shielded: bool) -> bool {
    let side_by_side =
        |pair: &[StateId]| !model.contains(pair[0], pair[1]) && model.coexist(pair[0], pair[1]);
    let under_another = |&inner: &StateId| {
        model.upwards(inner).any(|outer| {
            model[outer].lane != model[inner].lane && sources.binary_search(&outer).is_ok()
        })
    };
    sources.windows(2).any(side_by_side) || (!shielded && sources.iter().any(under_another))
}

impl Dispatch {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        let model = plan.model;
        let mut dispatch = Self {
            together: vec![false; model.transitions.len()],
            clones: vec![false; model.transitions.len()],
            ..Self::default()
        };
        if model.lanes.len() > 1 {
            let always: Vec<TransitionId> = model
                .transition_ids()
                .filter(|&id| matches!(model[id].trigger, Trigger::Always))
                .collect();
            if model.is_open()
                || concurrent(
                    model,
                    &always
                        .iter()
                        .map(|&id| model[id].source)
                        .collect::<Vec<_>>(),
                    false,
                )
            {
                dispatch.always = Group::new(plan, always, false);
            }
            dispatch.events = Group::new(plan, contested_events(model), true);
        }
        let mut lanes = std::collections::BTreeSet::new();
        for &id in dispatch
            .events
            .transitions
            .iter()
            .chain(&dispatch.always.transitions)
        {
            dispatch.together[id.0] = true;
            lanes.insert(model[model[id].source].lane);
        }
        dispatch.most_choices = if model.is_open() {
            model.lanes.len()
        } else {
            lanes.len()
        };
        let binds = |id: &TransitionId| {
            model[*id]
                .trigger
                .pattern()
                .is_some_and(|pattern| !pattern.bindings.is_empty())
        };
        let binders: Vec<TransitionId> = dispatch
            .events
            .transitions
            .iter()
            .copied()
            .filter(binds)
            .collect();
        let signals: Vec<TransitionId> = model
            .transition_ids()
            .filter(|&id| matches!(model[id].trigger, Trigger::Signal(_)))
            .collect();
        for id in model.transition_ids().filter(binds) {
            dispatch.clones[id.0] = if dispatch.together[id.0] {
                binders.iter().any(|&other| share_event(plan, id, other))
            } else {
                // Ids are in polling order. A tree that reaches no leaf must leave the payload behind.
                let is_tree = !matches!(
                    model[id].target,
                    crate::model::Target::Previous(crate::model::Previous {
                        otherwise: None,
                        ..
                    })
                );
                (is_tree && plan.decisions[id.0].is_fallible())
                    || (signals.binary_search(&id)).is_ok_and(|at| {
                        signals[at + 1..]
                            .iter()
                            .any(|&later| share_signal(plan, id, later))
                    })
            };
        }
        dispatch
    }
}

impl Group {
    fn new(plan: &Plan<'_>, transitions: Vec<TransitionId>, events: bool) -> Self {
        let model = plan.model;
        let can_conflict = transitions.iter().any(|&id| {
            let source = model[id].source;
            let shielded = model.dialect.regions_shield && model[id].trigger.pattern().is_some();
            let shared = !shielded && !model.lanes_below(source).is_empty();
            shared
                || plan
                    .changes_of(id)
                    .any(|change| model[change.scope.top].lane != model[source].lane)
        });
        Self {
            transitions,
            can_conflict: can_conflict || model.is_open(),
            events,
            open: model.is_open(),
        }
    }

    /// Whether nothing is chosen this way.
    pub fn is_empty(&self) -> bool {
        self.transitions.is_empty() && !self.open
    }
}

/// The event transitions that can be chosen beside another, and all that share an event with those.
fn contested_events(model: &Model) -> Vec<TransitionId> {
    let patterns: Vec<(TransitionId, &Pattern)> = model
        .transition_ids()
        .filter_map(|id| {
            if let Trigger::Event(pattern) = &model[id].trigger {
                Some((id, pattern))
            } else {
                None
            }
        })
        .collect();
    // One more than the named variants, for those that only `_` matches.
    let count = patterns
        .iter()
        .flat_map(|(_, pattern)| &pattern.alternatives)
        .map(|one| one.variant + 2)
        .max()
        .unwrap_or(1);
    let mut takers: Vec<Vec<usize>> = vec![Vec::new(); count];
    let variants = |pattern: &Pattern| -> Vec<usize> {
        if pattern.alternatives.is_empty() {
            (0..count).collect()
        } else {
            pattern.alternatives.iter().map(|one| one.variant).collect()
        }
    };
    for (at, (_, pattern)) in patterns.iter().enumerate() {
        variants(pattern)
            .into_iter()
            .for_each(|variant| takers[variant].push(at));
    }
    let sources = |variant: usize| {
        takers[variant]
            .iter()
            .map(|&at| model[patterns[at].0].source)
            .collect::<Vec<_>>()
    };
    let mut open: Vec<usize> = (0..count)
        .filter(|&variant| {
            model.is_open() || concurrent(model, &sources(variant), model.dialect.regions_shield)
        })
        .collect();
    let mut contested = vec![false; patterns.len()];
    while let Some(variant) = open.pop() {
        for at in std::mem::take(&mut takers[variant]) {
            if !std::mem::replace(&mut contested[at], true) {
                open.extend(variants(patterns[at].1));
            }
        }
    }
    patterns
        .iter()
        .zip(contested)
        .filter(|(_, contested)| *contested)
        .map(|((id, _), _)| *id)
        .collect()
}

fn overlap(model: &Model, a: TransitionId, b: TransitionId) -> bool {
    model[a]
        .trigger
        .pattern()
        .zip(model[b].trigger.pattern())
        .is_some_and(|(a, b)| a.overlaps(b))
}

/// Whether one event can make both transitions run.
fn share_event(plan: &Plan<'_>, a: TransitionId, b: TransitionId) -> bool {
    let model = plan.model;
    let (first, second) = (model[a].source, model[b].source);
    let scopes = |id: TransitionId| {
        plan.outcomes_of(id)
            .map(|outcome| plan[outcome].change.as_ref().map(|change| change.scope))
    };
    model[first].lane != model[second].lane
        && overlap(model, a, b)
        && model.coexist(first, second)
        && scopes(a)
            .any(|a| scopes(b).any(|b| !a.zip(b).is_some_and(|(a, b)| a.overlaps(model, b))))
}

/// Whether `later` can still be polled with the same signal after `first` has taken it.
fn share_signal(plan: &Plan<'_>, first: TransitionId, later: TransitionId) -> bool {
    let model = plan.model;
    let (source, other) = (model[first].source, model[later].source);
    let leaves_it_polled = |outcome: &super::Outcome<'_>| match &outcome.change {
        Some(change) => !model.contains(source, other) && !change.scope.covers(model, other),
        None => other != source || !outcome.ends_list,
    };
    overlap(model, first, later)
        && model.coexist(source, other)
        && plan
            .outcomes_of(first)
            .any(|outcome| leaves_it_polled(&plan[outcome]))
}
