//! Events that are kept, ignored, or taken twice.

use std::collections::{BTreeMap, BTreeSet};

use super::how_to_allow;
use super::order::is_unguarded;
use crate::diagnostic::{Diagnostics, Level};
use crate::model::{Enum, Lint, Model, Pattern, StateId, TransitionId, Trigger};
use crate::plan::{Fate, OutcomeId, Plan};

fn event_pattern(model: &Model, id: TransitionId) -> Option<&Pattern> {
    match &model[id].trigger {
        Trigger::Event(pattern) => Some(pattern),
        _ => None,
    }
}

pub(super) fn kept_events_do_not_borrow(plan: &Plan<'_>, diags: &mut Diagnostics) {
    let model = plan.model;
    let Some(events) = &model.events else { return };
    for id in model.transition_ids().filter(|&id| model[id].defers()) {
        let variants = events.variants.iter().enumerate();
        let mut kept =
            variants.filter(|&(at, _)| event_pattern(model, id).is_some_and(|it| it.covers(at)));
        let borrower = match &events.external {
            Some(ty) => {
                (model.event_borrows(ty)).then(|| "this machine's type of event".to_owned())
            }
            None => kept
                .find(|(_, it)| model.event_borrows(&it.payload))
                .map(|(_, it)| format!("`{}`", it.name.text)),
        };
        if let Some(name) = borrower {
            let message = format!("{name} borrows, so it cannot be kept after the call");
            diags.error(&model[id].loc, message).help("give the event an owned payload, or copy what you need into a field with `on .. do { .. };`");
        }
    }
}

/// The name of each variant. Of an enum that the user already has, only those in patterns are known.
fn variant_names(model: &Model, events: &Enum) -> BTreeMap<usize, String> {
    let declared = events.variants.iter().map(|it| &it.name).enumerate();
    let patterns = model
        .transition_ids()
        .filter_map(|id| event_pattern(model, id));
    let named = patterns
        .flat_map(|it| &it.alternatives)
        .map(|it| (it.variant, &it.name));
    named
        .chain(declared)
        .map(|(at, name)| (at, name.text.clone()))
        .collect()
}

/// Which states are sure to take or keep one event.
struct Cover {
    /// By a transition of their own.
    own: Vec<bool>,
    /// By that, or by those of whatever is active below them.
    whole: Vec<bool>,
}

impl Cover {
    fn new(model: &Model, sure: &[TransitionId], variant: usize) -> Self {
        let mut own = vec![false; model.states.len()];
        for &id in sure {
            own[model[id].source.0] |= event_pattern(model, id).is_some_and(|pattern| {
                pattern.alternatives.is_empty()
                    || pattern
                        .alternatives
                        .iter()
                        .any(|it| it.variant == variant && it.is_whole())
            });
        }
        let mut whole = own.clone();
        for state in model.state_ids().rev() {
            let mut children = model[state].children.iter().map(|child| whole[child.0]);
            let below = match model.is_compound(state) {
                true => children.all(|it| it),
                false => children.any(|it| it),
            };
            whole[state.0] |= below;
        }
        Self { own, whole }
    }

    /// Whether something takes the event while `leaf` is active.
    fn holds_in(&self, model: &Model, leaf: StateId) -> bool {
        model
            .upwards(leaf)
            .any(|it| self.own[it.0] || (model.is_parallel(it) && self.whole[it.0]))
    }
}

fn sure_transitions(plan: &Plan<'_>) -> Vec<TransitionId> {
    let ids = plan.model.transition_ids();
    ids.filter(|&id| event_pattern(plan.model, id).is_some() && is_unguarded(plan, id))
        .collect()
}

pub(super) fn every_event_is_handled(plan: &Plan<'_>, diags: &mut Diagnostics) {
    const LINT: Lint = Lint::UnhandledEvent;
    let model = plan.model;
    let is_asked = |leaf: StateId| {
        let mut levels = model.upwards(leaf).flat_map(|it| &model[it].levels);
        levels.any(|&(lint, _)| lint == LINT) && !model[leaf].allow.contains(&LINT)
    };
    let leaves = model
        .state_ids()
        .filter(|&it| model[it].children.is_empty() && !model.ends_machine(it) && is_asked(it));
    let mut leaves: Vec<(StateId, Vec<&str>)> = leaves.map(|it| (it, Vec::new())).collect();
    let is_sound = !model.partial && model.transitions.iter().all(|it| !it.faulty);
    let Some(events) = model
        .events
        .as_ref()
        .filter(|_| is_sound && !leaves.is_empty())
    else {
        return;
    };
    let sure = sure_transitions(plan);
    let names = variant_names(model, events);
    for (&variant, name) in &names {
        let cover = Cover::new(model, &sure, variant);
        for (_, ignored) in leaves
            .iter_mut()
            .filter(|(leaf, _)| !cover.holds_in(model, *leaf))
        {
            ignored.push(name);
        }
    }
    for (leaf, ignored) in leaves.iter().filter(|(_, ignored)| !ignored.is_empty()) {
        let name = &model[*leaf].name;
        let message = format!("`{name}` does not always handle `{}`", ignored.join("`, `"));
        let fix = match name.loc.in_file() {
            true => r#"add a transition with no `conditions`; its target may be `{ "type": "stay" }` or `{ "type": "defer" }`"#.to_owned(),
            false => format!("add a transition with no guard, here or above; to ignore or keep it, write `on {0} => stay;` or `defer {0};`", ignored.join(" | ")),
        };
        diags
            .report(model.level(*leaf, LINT, Level::Warning), &name.loc, message)
            .help(fix);
    }
}

/// A region that lets an event through has the states above it asked, whatever the other regions do.
pub(super) fn no_event_fires_twice_by_surprise(plan: &Plan<'_>, diags: &mut Diagnostics) {
    const LINT: Lint = Lint::AlsoInParent;
    let model = plan.model;
    let shared = &plan.dispatch.events.transitions;
    let Some(events) = model
        .events
        .as_ref()
        .filter(|_| !model.dialect.regions_shield && !shared.is_empty())
    else {
        return;
    };
    let sure = sure_transitions(plan);
    let names = variant_names(model, events);
    let mut covers: BTreeMap<usize, Cover> = BTreeMap::new();
    let mut reported = BTreeSet::new();
    for &inner in shared
        .iter()
        .filter(|&&id| !model[model[id].source].allow.contains(&LINT))
    {
        let source = model[inner].source;
        let above = model
            .upwards(source)
            .filter(|&it| model[it].lane != model[source].lane);
        for outer in above.flat_map(|it| model.transitions_of(it)) {
            let Some(patterns) = event_pattern(model, inner).zip(event_pattern(model, outer))
            else {
                continue;
            };
            if !patterns.0.overlaps(patterns.1) || !can_both_fire(plan, inner, outer) {
                continue;
            }
            for (&variant, event) in names
                .iter()
                .filter(|(it, _)| patterns.0.covers(**it) && patterns.1.covers(**it))
            {
                let cover = covers
                    .entry(variant)
                    .or_insert_with(|| Cover::new(model, &sure, variant));
                let Some(region) = open_region(model, cover, source, model[outer].source) else {
                    continue;
                };
                if reported.insert(inner) {
                    let [region, parent] =
                        [region, model[outer].source].map(|it| model.describe(it));
                    let message = match model[inner].defers() {
                        true => format!(
                            "`{parent}` takes `{event}` in spite of this, because the region `{region}` lets it through"
                        ),
                        false => format!(
                            "`{parent}` takes `{event}` too, because the region `{region}` lets it through"
                        ),
                    };
                    let loc = &model[inner].loc;
                    let allow = how_to_allow(model, LINT, loc, "the parallel state");
                    diags
                        .report(model.level(source, LINT, Level::Warning), loc, message)
                        .related(&model[outer].loc, "this one fires")
                        .help(format!(
                            "guard that one, have `{region}` take or defer the event, or {allow}"
                        ));
                }
            }
        }
    }
}

/// Two changes of state conflict, and the inner one wins. A `pass` is meant to let others fire.
fn can_both_fire(plan: &Plan<'_>, inner: TransitionId, outer: TransitionId) -> bool {
    let agree = |a: OutcomeId, b: OutcomeId| {
        let [a, b] = [&plan[a], &plan[b]];
        let is_idle = b.change.is_none() && b.effects.is_empty() && a.fate != Fate::Kept;
        a.fate != Fate::Passed
            && b.fate == Fate::Taken
            && !is_idle
            && (a.change.is_none() || b.change.is_none())
    };
    plan.outcomes_of(inner)
        .any(|a| plan.outcomes_of(outer).any(|b| agree(a, b)))
}

/// A region beside `source` from which the event can get up to `parent`.
fn open_region(model: &Model, cover: &Cover, source: StateId, parent: StateId) -> Option<StateId> {
    let between = model
        .upwards(source)
        .skip(1)
        .take_while(|&it| model.contains(parent, it));
    let mut found = None;
    for state in between {
        if model.is_parallel(state) {
            let mut regions = model[state].children.iter().copied();
            found = found
                .or_else(|| regions.find(|&it| !cover.whole[it.0] && !model.contains(it, source)));
        }
        found = found.filter(|_| state == parent || !cover.own[state.0]);
    }
    found
}
