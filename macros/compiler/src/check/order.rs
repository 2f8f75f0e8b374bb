//! Transitions that can never be taken, and those that would be taken for ever.

use std::collections::HashMap;

use proc_macro2::Ident;

use super::how_to_allow;
use crate::diagnostic::Diagnostics;
use crate::model::{
    Alternative, Cond, Delay, Finding, Lint, Pattern, ROOT, StateId, TransitionId, Trigger,
};
use crate::plan::{Decision, Plan, Skip};

/// Whether a transition always ends the search, once its trigger has come.
pub(super) fn is_unguarded(plan: &Plan<'_>, id: TransitionId) -> bool {
    let transition = &plan.model[id];
    !transition.faulty
        && transition.guard.as_ref().is_none_or(Cond::is_trivial)
        && transition.done_in.is_none()
        && plan.waits_for_nothing_else(id)
        && !plan.may_pass(id)
}

/// An earlier transition that always wins, unless one of these names in its pattern is a constant.
type Hider = (TransitionId, Vec<Ident>);

/// The variants that earlier transitions are sure to take.
#[derive(Default)]
struct Covered {
    all: Option<TransitionId>,
    variants: HashMap<usize, Hider>,
}

impl Covered {
    fn hides(&self, pattern: &Pattern) -> Option<Hider> {
        let hider = |one: &Alternative| self.variants.get(&one.variant).cloned();
        let each: Option<Vec<Hider>> = pattern.alternatives.iter().map(hider).collect();
        let join = |a: Hider, b: Hider| (a.0.max(b.0), [a.1, b.1].concat());
        self.all
            .map(sure)
            .or_else(|| each?.into_iter().reduce(join))
    }

    fn add(&mut self, pattern: &Pattern, id: TransitionId) {
        if pattern.alternatives.is_empty() {
            self.all.get_or_insert(id);
        }
        for one in &pattern.alternatives {
            let Some(names) = one.names_if_whole() else {
                continue;
            };
            let is_surer = |earlier: &Hider| names.is_empty() && !earlier.1.is_empty();
            if self.variants.get(&one.variant).is_none_or(is_surer) {
                self.variants.insert(one.variant, (id, names));
            }
        }
    }
}

fn sure(id: TransitionId) -> Hider {
    (id, Vec::new())
}

pub(super) fn no_transition_is_shadowed(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let Some(level) = model.dialect.level(Finding::ShadowedTransition) else {
        return;
    };
    // What a host adds to a used machine is still taken once that has finished, and may count other time.
    let ids: Vec<TransitionId> = model
        .transition_ids()
        .filter(|&id| !model.is_alarm(id))
        .collect();
    let compete = |a: &TransitionId, b: &TransitionId| {
        model.timer(*a) == model.timer(*b)
            && model
                .transition_silenced_by(*a)
                .eq(model.transition_silenced_by(*b))
    };
    for ids in ids.chunk_by(compete) {
        let state = model[ids[0]].source;
        if model[state].allow.contains(&Lint::ShadowedTransition) {
            continue;
        }
        let mut events = Covered::default();
        let mut signals = Covered::default();
        let mut polled = None;
        let mut always = None;
        let mut error = None;
        let mut done = None;
        let mut soonest: Option<(u128, TransitionId)> = None;
        let mut done_in: HashMap<StateId, TransitionId> = HashMap::new();
        for &id in ids {
            let trigger = &model[id].trigger;
            let hider = match trigger {
                _ if trigger.is_polled() && polled.is_some() => polled.map(sure),
                Trigger::Event(pattern) => events.hides(pattern),
                Trigger::Signal(pattern) => signals.hides(pattern),
                Trigger::After(Delay::Fixed(delay)) => soonest
                    .filter(|(soonest, _)| soonest <= delay)
                    .map(|(_, id)| sure(id)),
                Trigger::Always => always.map(sure),
                Trigger::Done => done
                    .or_else(|| done_in.get(&model[id].done_in?).copied())
                    .map(sure),
                Trigger::Error(_) => error.map(sure),
                _ => None,
            };
            if let Some((hider, names)) = hider {
                let loc = &model[id].loc;
                let allow = how_to_allow(model, Lint::ShadowedTransition, loc, "the state");
                let level = model.level(state, Lint::ShadowedTransition, level);
                let is_sure = names.is_empty();
                diags
                    .report_unless_constant(level, loc, "this transition can never be taken", names)
                    .related(&model[hider].loc, "this one comes first, and has no guard")
                    .help(format!("move it up, guard the earlier one, or {allow}"));
                if is_sure {
                    continue;
                }
            }
            if let Some(child) = model[id]
                .done_in
                .filter(|_| model[id].guard.is_none() && plan.waits_for_nothing_else(id))
            {
                done_in.insert(child, id);
            }
            if !is_unguarded(plan, id) {
                continue;
            }
            let mut outcomes = plan.outcomes_of(id).map(|outcome| &plan[outcome]);
            match trigger {
                Trigger::Event(pattern) => events.add(pattern, id),
                Trigger::Always => always = Some(id),
                Trigger::Done => done = Some(id),
                Trigger::Error(pattern) if pattern.whole.is_none() => error = Some(id),
                Trigger::Tick if outcomes.all(|outcome| outcome.ends_list) => polled = Some(id),
                Trigger::Signal(pattern) if outcomes.all(|outcome| outcome.ends_list) => {
                    signals.add(pattern, id)
                }
                Trigger::After(Delay::Fixed(delay))
                    if outcomes.all(|outcome| plan.ends_visit(outcome)) =>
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
    let is_always = |&id: &TransitionId| matches!(model[id].trigger, Trigger::Always);
    let first_of = |state| model.transitions_of(state).find(is_always);
    let first: Vec<Option<TransitionId>> = model.state_ids().map(first_of).collect();
    let edges = model.transition_ids().map(|id| followers(plan, &first, id));
    let edges: Vec<Vec<usize>> = edges.collect();
    for cycle in crate::order::topological(&edges).1 {
        let finding = match cycle.len() {
            1 => Finding::AlwaysRepeats,
            _ => Finding::AlwaysCycle,
        };
        let Some(level) = model.dialect.level(finding) else {
            continue;
        };
        let source = |&id: &usize| model.describe(model.transitions[id].source);
        let way: Vec<String> = cycle
            .iter()
            .take(8)
            .chain(&cycle[..1])
            .map(source)
            .collect();
        let way = way.join("` to `");
        let message = format!("these `always` transitions never stop: `{way}`");
        let fix = "give one of them a guard, or make it a `when`, which is checked once in a tick";
        let error = diags.report(level, &model.transitions[cycle[0]].loc, message);
        error.help(fix);
        if let [_, .., last] = cycle[..] {
            error.related(&model.transitions[last].loc, "this one closes the cycle");
        }
    }
}

/// If `id` is a certain `always`, those that are offered after it. `first` has each state's first.
fn followers(plan: &Plan<'_>, first: &[Option<TransitionId>], id: TransitionId) -> Vec<usize> {
    let model = plan.model;
    let source = model[id].source;
    let is_certain = first[source.0] == Some(id)
        && is_unguarded(plan, id)
        && model.transition_silenced_by(id).next().is_none();
    let outcome = match plan.decisions[id.0] {
        Decision::Take(outcome) if is_certain && plan[outcome].ends_list => &plan[outcome],
        _ => return Vec::new(),
    };
    let Some(change) = &outcome.change else {
        let mut below = model.subtree(source).skip(1);
        return Vec::from_iter(below.all(|inner| first[inner.0].is_none()).then_some(id.0));
    };
    let entered = change.entered_states();
    let is_active = |state: &StateId| {
        entered.binary_search(state).is_ok() || model.contains(*state, change.scope.top)
    };
    let is_skipped = |next: TransitionId| {
        plan.changes_of(next).any(|change| match &change.skip {
            Skip::Active(states) => states.iter().all(is_active),
            _ => false,
        })
    };
    let finishes = |leaf| model.completed_by(leaf).any(|above| above == ROOT);
    entered
        .iter()
        .filter(|&&leaf| model[leaf].children.is_empty() && !finishes(leaf))
        .filter_map(|&leaf| model.upwards(leaf).find_map(|above| first[above.0]))
        .filter(|&next| !is_skipped(next))
        .map(|next| next.0)
        .collect()
}
