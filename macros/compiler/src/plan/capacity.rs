//! How many actions one call can return.

use super::{Outcome, Plan, Skip, StackChange};
use crate::limits::CAPACITY;
use crate::model::{Effect, Model, Moment, ROOT, StateId, Transition, TransitionId, Trigger};

/// How many of `effects` are actions.
pub fn count<'m>(effects: impl IntoIterator<Item = &'m Effect>) -> usize {
    let is_action = |effect: &&Effect| matches!(effect, Effect::Action(_));
    effects.into_iter().filter(is_action).count()
}

/// The actions of one kind of hook: each state's own, and the most that its subtree can give.
struct Hooks {
    own: Vec<usize>,
    most: Vec<usize>,
}

impl Hooks {
    fn new(plan: &Plan<'_>, moment: Moment) -> Self {
        let model = plan.model;
        let of_moment = |state: StateId, moment: Moment| {
            let hooks = model[state].hooks.iter().filter(|it| it.moment == moment);
            count(hooks.map(|hook| &hook.effect))
        };
        let in_its_place = match moment {
            Moment::Enter => Moment::Resume,
            Moment::Exit => Moment::Suspend,
            other => other,
        };
        let of_state =
            |state: StateId| of_moment(state, moment).max(of_moment(state, in_its_place));
        let mut own: Vec<usize> = model.state_ids().map(of_state).collect();
        let mut most = own.clone();
        for state in model.state_ids().rev() {
            let initial = model[state]
                .initial_transition
                .filter(|_| moment == Moment::Enter);
            let picked = initial.into_iter().flat_map(|id| plan.outcomes_of(id));
            let initial = picked
                .map(|it| count(plan[it].effects.iter().copied()))
                .max();
            let below = combine(model, state, &most);
            // A stack unwinds as its owner exits.
            let stack = plan.stack(state).filter(|_| moment == Moment::Exit);
            own[state.0] += stack.map_or(0, |it| it.room.saturating_mul(below).min(CAPACITY));
            most[state.0] = own[state.0] + initial.unwrap_or(0) + below;
        }
        Self { own, most }
    }

    /// The most that the states below `state` give.
    fn below(&self, state: StateId) -> usize {
        self.most[state.0] - self.own[state.0]
    }

    /// The same while `active` is.
    fn below_with(&self, model: &Model, state: StateId, active: StateId) -> usize {
        if !model.is_below(active, state) {
            return self.below(state);
        }
        let child = model.child_toward(state, active);
        let beside =
            usize::from(model.is_parallel(state)) * (self.below(state) - self.most[child.0]);
        beside + self.own[child.0] + self.below_with(model, child, active)
    }
}

/// The most that the children of `state` give: all regions, or the worst child.
fn combine(model: &Model, state: StateId, each: &[usize]) -> usize {
    let children = model[state].children.iter().map(|child| each[child.0]);
    match model.is_parallel(state) {
        true => children.sum(),
        false => children.max().unwrap_or(0),
    }
}

pub(super) fn actions(plan: &Plan<'_>) -> usize {
    let model = plan.model;
    if model.actions.is_none() {
        return 0;
    }
    let [enter, exit, tick] =
        [Moment::Enter, Moment::Exit, Moment::Tick].map(|it| Hooks::new(plan, it));
    let cost = |id: TransitionId| {
        let each = plan.outcomes_of(id);
        each.map(|it| cost(plan, &plan[it], &enter, &exit)).max()
    };
    let costs = model.transition_ids().map(|id| cost(id).unwrap_or(0));
    let costs: Vec<usize> = costs.collect();

    // A lane takes one event transition, or one link, in a step.
    let per_lane = |wanted: fn(&Trigger) -> bool| -> usize {
        let mut most = vec![0; model.lanes.len()];
        for (transition, &cost) in model.transitions.iter().zip(&costs) {
            let lane = model[transition.source].lane.0;
            most[lane] = most[lane].max(usize::from(wanted(&transition.trigger)) * cost);
        }
        most.into_iter().sum()
    };
    let links = per_lane(|trigger| matches!(trigger, Trigger::Link { .. }));
    let ticking = polling(plan, &costs) + links + tick.most[ROOT.0];
    let passing = model.transition_ids().filter(|&id| plan.may_pass(id));
    let passing: usize = passing.map(|id| costs[id.0]).sum();
    let handling = per_lane(|trigger| matches!(trigger, Trigger::Event(_)));
    // An error can end the start, and then the rest of the call.
    let recovering = 2 * per_lane(|trigger| matches!(trigger, Trigger::Error(_)))
        + (1 + 2 * usize::from(plan.recovers)) * passing;
    let stopping = exit.most[ROOT.0];
    let finishing = usize::from(model.exits_on_finish()) * stopping;
    let plain = enter.most[ROOT.0] + ticking.max(handling).max(stopping) + recovering + finishing;
    let limit = model.limits.actions;
    let most = match plan.settles.then(|| longest_cascade(plan, &costs)) {
        None => plain,
        // A call settles after the start, and after each of three steps of a tick.
        Some(Some(longest)) if model.lanes.len() == 1 => plain + 4 * longest,
        Some(Some(longest)) => limit.max(plain + longest * model.lanes.len().min(4)),
        Some(None) => limit.max(plain),
    };
    // Edited rules get room to return more actions than the compiled ones.
    most.max(usize::from(model.is_open()) * limit)
}

/// The most actions that taking `outcome` gives.
fn cost(plan: &Plan<'_>, outcome: &Outcome<'_>, enter: &Hooks, exit: &Hooks) -> usize {
    let model = plan.model;
    let transition = &model[outcome.transition];
    let mut total = count(outcome.effects.iter().copied());
    if let Some(change) = &outcome.change {
        let top = change.scope.top;
        total += exit.below_with(model, top, transition.source);
        if let StackChange::Unwind(owner) = change.stack {
            total += exit.own[owner.0];
        }
        total += usize::from(change.scope.inclusive) * (exit.own[top.0] + enter.own[top.0]);
        for entry in change.entry.certain() {
            total += usize::from(entry.state != top) * enter.own[entry.state.0];
            total += usize::from(entry.below.is_dynamic()) * enter.below(entry.state);
        }
    }
    total
}

/// The most actions of the polled transitions of one tick.
fn polling(plan: &Plan<'_>, costs: &[usize]) -> usize {
    let model = plan.model;
    let mut most = vec![0; model.states.len()];
    for state in model.state_ids().rev() {
        let mut passing = 0;
        let mut staying = 0;
        let mut changing = 0;
        for id in model
            .transitions_of(state)
            .filter(|&id| model[id].trigger.is_polled())
        {
            let effects_if = |ends: fn(&Outcome<'_>) -> bool| {
                let outcomes = plan
                    .outcomes_of(id)
                    .map(|it| &plan[it])
                    .filter(|it| ends(it));
                outcomes
                    .map(|it| count(it.effects.iter().copied()))
                    .max()
                    .unwrap_or(0)
            };
            passing += effects_if(|it| !it.ends_list);
            staying = staying.max(effects_if(|it| it.ends_list && it.change.is_none()));
            changing = changing.max(costs[id.0]);
        }
        most[state.0] = passing + changing.max(staying + combine(model, state, &most));
    }
    most[ROOT.0]
}

/// The most actions along any chain of `always` and `on done`, unless a chain can be endless.
fn longest_cascade(plan: &Plan<'_>, costs: &[usize]) -> Option<usize> {
    let model = plan.model;
    let repeats = |it: &Transition| it.defers() || matches!(it.trigger, Trigger::Every(_));
    if model.raises || plan.recovers || model.transitions.iter().any(repeats) {
        return None;
    }
    let settles = |id: usize| model.transitions[id].trigger.is_settling();
    let edges = model.transition_ids().map(|id| match settles(id.0) {
        true => followers(plan, id),
        false => Vec::new(),
    });
    let edges: Vec<Vec<usize>> = edges.collect();
    let (order, cycles) = crate::order::topological(&edges);
    let mut longest = vec![0; edges.len()];
    for id in order.into_iter().filter(|&id| settles(id)) {
        let rest = edges[id].iter().map(|&next| longest[next]).max();
        longest[id] = costs[id] + rest.unwrap_or(0);
    }
    let longest = longest.into_iter().max().unwrap_or(0);
    cycles.is_empty().then_some(longest)
}

/// The `always` and `on done` transitions that can be taken right after `id`.
fn followers(plan: &Plan<'_>, id: TransitionId) -> Vec<usize> {
    let model = plan.model;
    let of = |state: StateId, wanted: fn(&Trigger) -> bool| {
        let ids = model[state].transitions.clone();
        ids.filter(move |&id| wanted(&model.transitions[id].trigger))
    };
    let always = |state: StateId| of(state, |it| matches!(it, Trigger::Always));
    let done = |state: StateId| of(state, |it| matches!(it, Trigger::Done));
    let mut next = Vec::new();
    for outcome in plan.outcomes_of(id) {
        let Some(change) = &plan[outcome].change else {
            next.extend(model.upwards(model[id].source).flat_map(always));
            continue;
        };
        let above = model.upwards(change.scope.top).flat_map(always);
        next.extend(above.filter(|&other| other != id.0 || change.skip == Skip::Never));
        let certain = change.entry.certain().into_iter();
        let recalling = certain.filter(|entry| entry.below.is_dynamic());
        let recalled = recalling.flat_map(|entry| model.subtree(entry.state).skip(1));
        for state in change.entered_states().into_iter().chain(recalled) {
            next.extend(always(state).chain(model.completed_by(state).flat_map(done)));
        }
    }
    next
}
