//! Which transitions can be chosen in the same step.
//!
//! Most cannot, and are taken on the spot. The rest go through the slower way in which every region
//! chooses before anything exits, and only there can a payload need `Clone`.

use std::collections::BTreeSet;
use std::mem::discriminant;

use super::{OutcomeId, Plan};
use crate::model::{Model, Previous, StateId, Target, TransitionId, Trigger};

/// What the regions are offered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Offer {
    #[default]
    Event,
    /// Nothing: they choose an `always`.
    Always,
    Error,
}

/// Transitions that regions choose together: on events, on errors, or `always`.
#[derive(Debug, Default)]
pub struct Group {
    pub transitions: Vec<TransitionId>,
    /// Whether two choices can conflict, or be made out of written order.
    pub can_conflict: bool,
    pub offer: Offer,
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
    /// The `on error` transitions, if they are chosen together.
    pub errors: Group,
    /// For each transition, whether it is in one of those groups.
    pub together: Vec<bool>,
    /// For each transition, whether it must bind a copy of its payload.
    pub clones: Vec<bool>,
    /// The most choices that the regions make at once.
    pub most_choices: usize,
}

/// Whether two of these transitions, which are in written order, can be chosen in one step. With
/// `shielded`, a parallel state is asked only if none of its regions chooses.
fn concurrent(model: &Model, ids: &[TransitionId], shielded: bool) -> bool {
    let sources: Vec<StateId> = ids.iter().map(|&id| model[id].source).collect();
    let side_by_side =
        |pair: &[StateId]| !model.contains(pair[0], pair[1]) && model.coexist(pair[0], pair[1]);
    let under_another = |&inner: &StateId| {
        let mut above = model.upwards(inner);
        above.any(|it| model[it].lane != model[inner].lane && sources.binary_search(&it).is_ok())
    };
    model.is_open()
        || sources.windows(2).any(side_by_side)
        || (!shielded && sources.iter().any(under_another))
}

/// The transitions that have a `wanted` trigger.
fn with_trigger(model: &Model, wanted: fn(&Trigger) -> bool) -> Vec<TransitionId> {
    let ids = model.transition_ids();
    ids.filter(|&id| wanted(&model[id].trigger)).collect()
}

impl Dispatch {
    pub(super) fn new(plan: &Plan<'_>) -> Self {
        let model = plan.model;
        let mut dispatch = Self::default();
        if model.lanes.len() > 1 {
            let always = with_trigger(model, |it| matches!(it, Trigger::Always));
            if concurrent(model, &always, false) {
                dispatch.always = Group::new(plan, always, Offer::Always);
            }
            let errors = with_trigger(model, |it| matches!(it, Trigger::Error(_)));
            if plan.recovers && concurrent(model, &errors, false) {
                dispatch.errors = Group::new(plan, errors, Offer::Error);
            }
            dispatch.events = Group::new(plan, contested_events(model), Offer::Event);
        }
        let mut lanes = BTreeSet::from_iter(model.lane_ids().filter(|_| model.is_open()));
        dispatch.together = vec![false; model.transitions.len()];
        for &id in [&dispatch.events, &dispatch.always, &dispatch.errors]
            .iter()
            .flat_map(|it| &it.transitions)
        {
            dispatch.together[id.0] = true;
            lanes.insert(model[model[id].source].lane);
        }
        dispatch.most_choices = lanes.len();

        let binds = |id: &TransitionId| !plan.payload_names(*id).is_empty() && plan.may_take(*id);
        let mut binders = [
            &dispatch.events.transitions[..],
            &dispatch.errors.transitions,
        ]
        .concat();
        binders.retain(binds);
        let signals = with_trigger(model, |it| matches!(it, Trigger::Signal(_)));
        let is_shared = |id: TransitionId| {
            // The call returns the error of a `push` that has no room.
            if matches!(model[id].trigger, Trigger::Error(_))
                && plan.outcomes_of(id).any(|it| plan[it].pushes())
            {
                return true;
            }

            if dispatch.together[id.0] {
                return binders.iter().any(|&other| share_event(plan, id, other));
            }
            // A tree that reaches no leaf must leave the payload behind.
            let is_tree = !matches!(
                model[id].target,
                Target::Previous(Previous {
                    otherwise: None,
                    ..
                }) | Target::Pop(None, _)
            );
            // Ids are in polling order.
            let later = signals
                .binary_search(&id)
                .map_or(&[][..], |at| &signals[at + 1..]);
            (is_tree && plan.decisions[id.0].is_fallible())
                || (plan.may_pass(id) && !plan.borrows_payload(id))
                || later.iter().any(|&it| share_signal(plan, id, it))
        };
        let clones = model.transition_ids().map(|id| binds(&id) && is_shared(id));
        dispatch.clones = clones.collect();
        dispatch
    }
}

impl Group {
    fn new(plan: &Plan<'_>, transitions: Vec<TransitionId>, offer: Offer) -> Self {
        let model = plan.model;
        let is_shielded = model.dialect.regions_shield && offer == Offer::Event;
        let reaches_out = |&id: &TransitionId| {
            let source = model[id].source;
            let mut lanes = plan.changes_of(id).map(|it| model[it.scope.top].lane);
            (!is_shielded && !model.lanes_below(source).is_empty())
                || lanes.any(|lane| lane != model[source].lane)
        };
        Self {
            can_conflict: model.is_open() || transitions.iter().any(reaches_out),
            transitions,
            offer,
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
    let ids = with_trigger(model, |it| matches!(it, Trigger::Event(_)));
    let named = |id: TransitionId| {
        let pattern = model[id].trigger.pattern().into_iter();
        pattern.flat_map(|it| &it.alternatives).map(|it| it.variant)
    };
    // One more than the named variants, for those that only `_` matches.
    let last = ids.iter().copied().flat_map(named).max();
    let count = last.map_or(1, |last| last + 2);
    let variants = |id: TransitionId| named(id).chain(0..named(id).next().map_or(count, |_| 0));
    let mut takers: Vec<Vec<TransitionId>> = vec![Vec::new(); count];
    for &id in &ids {
        variants(id).for_each(|variant| takers[variant].push(id));
    }
    let mut open: Vec<usize> = (0..count).collect();
    open.retain(|&variant| concurrent(model, &takers[variant], model.dialect.regions_shield));
    let mut contested = BTreeSet::new();
    while let Some(variant) = open.pop() {
        let new = takers[variant].drain(..).filter(|&id| contested.insert(id));
        open.extend(new.flat_map(variants));
    }
    contested.into_iter().collect()
}

/// Whether both transitions can be offered the same event or signal at once.
fn overlap(model: &Model, a: TransitionId, b: TransitionId) -> bool {
    let patterns = model[a].trigger.pattern().zip(model[b].trigger.pattern());
    discriminant(&model[a].trigger) == discriminant(&model[b].trigger)
        && patterns.is_some_and(|(a, b)| a.overlaps(b))
        && model.coexist(model[a].source, model[b].source)
}

/// Whether one event can make both transitions run.
fn share_event(plan: &Plan<'_>, a: TransitionId, b: TransitionId) -> bool {
    let model = plan.model;
    let agree = |a: OutcomeId, b: OutcomeId| match (&plan[a].change, &plan[b].change) {
        (Some(a), Some(b)) => !a.scope.overlaps(model, b.scope),
        _ => true,
    };
    model[model[a].source].lane != model[model[b].source].lane
        && overlap(model, a, b)
        && (plan.outcomes_of(a)).any(|a| plan.outcomes_of(b).any(|b| agree(a, b)))
}

/// Whether `later` can still be polled with the same signal after `first` has taken it.
fn share_signal(plan: &Plan<'_>, first: TransitionId, later: TransitionId) -> bool {
    let model = plan.model;
    let [source, other] = [first, later].map(|id| model[id].source);
    let leaves_it_polled = |id: OutcomeId| match &plan[id].change {
        Some(change) => !model.contains(source, other) && !change.scope.covers(model, other),
        None => other != source || !plan[id].ends_list,
    };
    overlap(model, first, later) && plan.outcomes_of(first).any(leaves_it_polled)
}
