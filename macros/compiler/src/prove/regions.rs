//! Which regions cannot affect a proof.
//!
//! A region is left out only if the other states do exactly the same without it. A run of the rest is then a run
//! of the whole machine, and none of the whole is shorter.

use crate::model::{
    Code, Cond, Construct, Effect, Flow, Formula, Model, Pattern, Piece, ROOT, StateId, Transition,
    TransitionId, Trigger,
};
use crate::plan::{MemoryKind, Plan, Skip, StackChange};

/// What each region does to the rest of its machine.
pub struct Regions<'p> {
    plan: &'p Plan<'p>,
    /// The regions that matter to any proof.
    always_needed: Vec<StateId>,
    /// Those that matter if what is searched settles, since they count toward the limits of the same call.
    counted: Vec<StateId>,
}

impl<'p> Regions<'p> {
    pub fn new(plan: &'p Plan<'p>) -> Self {
        let model: &Model = plan.model;
        // Each change of state runs the machine's hooks, and has the kept events offered again.
        let all_matter: bool =
            plan.kept.is_some() || model.machine_hooks.iter().any(|it| is_heard(&it.body));
        let regions = || model.lanes.iter().copied().skip(1);
        let counts = |region: &StateId| {
            model.dialect.always_rests
                || model
                    .subtree(*region)
                    .any(|it| counts_toward_limits(model, it))
        };
        Self {
            plan,
            always_needed: regions()
                .filter(|&it| all_matter || reaches_out(plan, it))
                .collect(),
            counted: regions().filter(counts).collect(),
        }
    }

    /// For each state, whether a proof about `states` can do without it.
    pub fn left_out(&self, states: Vec<StateId>) -> Vec<bool> {
        let model: &Model = self.plan.model;
        let mut is_needed: Vec<bool> = vec![false; model.lanes.len()];
        let mut open: Vec<StateId> = [&states[..], &self.always_needed, &[ROOT]].concat();
        for subset in &model.subsets {
            open.push(model[subset.written_in].state);
            open.extend(Formula::new(model, &subset.condition).states());
        }
        let mut settles: bool = false;
        while let Some(state) = open.pop() {
            let lane = model[state].lane;
            if std::mem::replace(&mut is_needed[lane.0], true) {
                continue;
            }
            let top: StateId = model.lanes[lane.0];
            open.extend(model[top].parent);
            for state in model.subtree(top).filter(|&it| model[it].lane == lane) {
                add_read(self.plan, state, &mut open);
                if !settles && feels_limits(self.plan, state) {
                    settles = true;
                    open.extend(&self.counted);
                }
            }
        }
        model
            .states
            .iter()
            .map(|it| !is_needed[it.lane.0])
            .collect()
    }
}

/// Whether code can do anything that the graph notices.
fn is_heard(code: &Code) -> bool {
    code.flow != Flow::PLAIN || !code.raises.is_empty()
}

/// The hooks of a state, and the `do`s of its transitions.
fn effects(model: &Model, state: StateId) -> impl Iterator<Item = &Effect> {
    let of_transitions = model
        .transitions_of(state)
        .flat_map(|id| model[id].all_effects());
    model[state]
        .hooks
        .iter()
        .map(|it| &it.effect)
        .chain(of_transitions)
}

fn raises(effect: &Effect) -> bool {
    let mut raises: bool = matches!(effect, Effect::Raise(Construct::Data(..)));
    effect
        .each_piece(&mut |it| raises |= matches!(it, Piece::Code(code) if !code.raises.is_empty()));
    raises
}

/// Whether a region can change anything outside itself, or keep the others from doing so.
fn reaches_out(plan: &Plan<'_>, region: StateId) -> bool {
    let model: &Model = plan.model;
    let parent: StateId = model[region].parent.unwrap_or(ROOT);
    let state_does = |state: StateId| {
        model[state].done_event.is_some()
            || effects(model, state).any(|it| raises(it) || it.flow() != Flow::PLAIN)
            || plan.busy_flow(state) != Flow::PLAIN
            || model
                .transitions_and_alarms(state)
                .any(|id| transition_reaches_out(plan, id, region))
    };
    let links_from_above: bool = model
        .upwards(parent)
        .flat_map(|it| model.transitions_of(it))
        .any(|id| matches!(model[id].trigger, Trigger::Link { .. }));
    model.can_complete(parent)
        || plan.flow_below(region) != Flow::PLAIN
        || model[region]
            .fields
            .iter()
            .any(|&it| model[it].default.as_ref().is_some_and(is_heard))
        || model
            .subtree(region)
            .any(|it| state_does(it) || links_from_above && !model[it].busy.is_empty())
        || shares_events(plan, region)
}

fn transition_reaches_out(plan: &Plan<'_>, id: TransitionId, region: StateId) -> bool {
    let model: &Model = plan.model;
    let transition: &Transition = &model[id];
    let flow: Flow = plan.initial_flow(id)
        | plan.delay_flow(id)
        | transition.cooldown.iter().map(|it| it.flow()).collect();
    matches!(transition.trigger, Trigger::Every(_) | Trigger::Error(_))
        || flow != Flow::PLAIN
        || plan
            .changes_of(id)
            .any(|it| it.stack != StackChange::Nothing || !model.contains(region, it.scope.top))
}

/// Whether an event that a region takes could also reach a state around it, or make another region leave it. The
/// event of one of its alarms counts wherever that is taken.
fn shares_events(plan: &Plan<'_>, region: StateId) -> bool {
    let model: &Model = plan.model;
    let pattern = |id: TransitionId| match &model[id].trigger {
        Trigger::Event(pattern) => Some(pattern),
        _ => None,
    };
    let own: Vec<&Pattern> = model
        .subtree(region)
        .flat_map(|it| model.transitions_of(it))
        .filter_map(pattern)
        .collect();
    let alarms: Vec<&str> = model
        .subtree(region)
        .flat_map(|it| &model[it].alarms)
        .map(|it| it.1.rust.as_str())
        .collect();
    let others = model
        .transition_ids()
        .filter(|&id| !model.contains(region, model[id].source));
    others
        .filter_map(|id| Some((id, pattern(id)?)))
        .any(|(id, other)| {
            let competes = || {
                model.contains(model[id].source, region)
                    || plan.changes_of(id).any(|it| it.scope.covers(model, region))
            };
            let hears_alarm: bool = !alarms.is_empty()
                && (other.alternatives.is_empty()
                    || other
                        .alternatives
                        .iter()
                        .any(|it| alarms.contains(&it.name.rust.as_str())));
            hears_alarm || competes() && own.iter().any(|it| it.overlaps(other))
        })
}

fn counts_toward_limits(model: &Model, state: StateId) -> bool {
    effects(model, state).any(|it| matches!(it, Effect::Action(_)))
        || model
            .transitions_of(state)
            .any(|id| model[id].trigger.is_settling())
}

/// Whether a state does something after the first transitions of a call, which a limit could prevent.
fn feels_limits(plan: &Plan<'_>, state: StateId) -> bool {
    let model: &Model = plan.model;
    let is_later = |id: TransitionId| {
        model[id].trigger.is_settling()
            || plan.settles
                && (model[id].trigger.is_polled() && model.actions.is_some()
                    || matches!(
                        model[id].trigger,
                        Trigger::Link { .. } | Trigger::Every(_) | Trigger::Error(_)
                    ))
    };
    model.raises && (model[state].done_event.is_some() || effects(model, state).any(raises))
        || !model[state].alarms.is_empty() && plan.settles
        || model.transitions_of(state).any(is_later)
}

/// Adds the states whose being active decides something in `state`.
fn add_read(plan: &Plan<'_>, state: StateId, read: &mut Vec<StateId>) {
    let model: &Model = plan.model;
    let mut conditions: Vec<&Cond> = model[state].busy.iter().map(|it| &it.1).collect();
    for id in model.transitions_of(state) {
        conditions.extend(model[id].conditions());
        for change in plan.changes_of(id) {
            if let Skip::Active(states) = &change.skip {
                read.extend(states);
            }
        }
        // The history of a region decides whether a transition goes to its `else`.
        model[id]
            .target
            .each_destination(&mut |it| read.extend(it.history.as_ref().map(|_| it.state)));
    }
    read.extend(
        conditions
            .into_iter()
            .flat_map(|it| Formula::new(model, it).states()),
    );
    for memory in plan.memories.iter().filter(|_| model.starts_lane(state)) {
        match &memory.kind {
            MemoryKind::Previous { lane, except } if *lane == model[state].lane => {
                read.extend(except)
            }
            _ => {}
        }
    }
}
