//! How many actions one call can return.

use super::{Outcome, Plan, Skip};
use crate::model::{Effect, Model, Moment, ROOT, StateId, TransitionId, Trigger};

fn count<'m>(effects: impl IntoIterator<Item = &'m Effect>) -> usize {
    effects
        .into_iter()
        .filter(|effect| matches!(effect, Effect::Action(_)))
        .count()
}

/// The actions of one kind of hook: each state's own, and the most that its subtree can give.
struct Hooks {
    own: Vec<usize>,
    most: Vec<usize>,
}

impl Hooks {
    fn new(model: &Model, moment: Moment) -> Self {
        let hooks = |state: StateId| {
            model[state]
                .hooks
                .iter()
                .filter(|hook| hook.moment == moment)
                .map(|hook| &hook.effect)
        };
        let own: Vec<usize> = model.state_ids().map(|state| count(hooks(state))).collect();
        let mut most = own.clone();
        for state in model.state_ids().rev() {
            most[state.0] += combine(model, state, &most);
        }
        Self { own, most }
    }
}

/// The most that the children of `state` give: all regions, or the worst child.
fn combine(model: &Model, state: StateId, each: &[usize]) -> usize {
    let children = model[state].children.iter().map(|child| each[child.0]);
    if model.is_parallel(state) {
        children.sum()
    } else {
        children.max().unwrap_or(0)
    }
}

pub(super) fn actions(plan: &Plan<'_>) -> usize {
    let model = plan.model;
    if model.actions.is_none() {
        return 0;
    }
    let (enter, exit, tick) = (
        Hooks::new(model, Moment::Enter),
        Hooks::new(model, Moment::Exit),
        Hooks::new(model, Moment::Tick),
    );
    let cost_of = |outcome: &Outcome<'_>| {
        let transition = &model[outcome.transition];
        let mut total = count(&transition.effects);
        let Some(change) = &outcome.change else {
            return total;
        };
        let source = transition.source;
        total += exit.most[source.0]
            - if change.scope.covers(model, source) {
                0
            } else {
                exit.own[source.0]
            };
        for (inner, above) in model
            .upwards(source)
            .zip(model.upwards(source).skip(1))
            .take_while(|&(inner, _)| inner != change.scope.top)
        {
            total += if change.scope.covers(model, above) {
                exit.own[above.0]
            } else {
                0
            };
            total += if model.is_parallel(above) {
                exit.most[above.0] - exit.own[above.0] - exit.most[inner.0]
            } else {
                0
            };
        }
        change.each_entered(&mut |entry| total += enter.own[entry.state.0]);
        change.entry.each_certain(&mut |entry| {
            total += if entry.below.is_dynamic() {
                enter.most[entry.state.0] - enter.own[entry.state.0]
            } else {
                0
            }
        });
        total
    };
    let costs: Vec<usize> = model
        .transition_ids()
        .map(|id| {
            plan.outcomes_of(id)
                .map(|outcome| cost_of(&plan[outcome]))
                .max()
                .unwrap_or(0)
        })
        .collect();

    // A lane takes one event transition, or one link, in a step.
    let per_lane = |wanted: fn(&Trigger) -> bool| {
        let mut most = vec![0; model.lanes.len()];
        for id in model
            .transition_ids()
            .filter(|&id| wanted(&model[id].trigger))
        {
            let lane = model[model[id].source].lane.0;
            most[lane] = costs[id.0].max(most[lane]);
        }
        most.into_iter().sum::<usize>()
    };
    let mut polled = vec![0; model.states.len()];
    for state in model.state_ids().rev() {
        let (mut passing, mut staying, mut changing) = (0, 0, 0);
        for id in model
            .transitions_of(state)
            .filter(|&id| model[id].trigger.is_polled())
        {
            let effects = count(&model[id].effects);
            passing += if plan.outcomes_of(id).any(|outcome| !plan[outcome].ends_list) {
                effects
            } else {
                0
            };
            staying = staying.max(
                if plan
                    .outcomes_of(id)
                    .any(|outcome| plan[outcome].ends_list && plan[outcome].change.is_none())
                {
                    effects
                } else {
                    0
                },
            );
            changing = changing.max(costs[id.0]);
        }
        polled[state.0] = passing + changing.max(staying + combine(model, state, &polled));
    }
    let ticking = polled[ROOT.0]
        + per_lane(|trigger| matches!(trigger, Trigger::Link { .. }))
        + tick.most[ROOT.0];
    let handling = per_lane(|trigger| matches!(trigger, Trigger::Event(_)));
    let plain = enter.most[ROOT.0] + ticking.max(handling).max(exit.most[ROOT.0]);
    let plain = plain + usize::from(model.exits_on_finish()) * exit.most[ROOT.0];
    if !plan.settles {
        return plain;
    }
    // A call settles after the start, and after each of three steps of a tick.
    match longest_cascade(plan, &costs) {
        Some(longest) if model.lanes.len() == 1 => plain + 4 * longest,
        Some(longest) => model
            .limits
            .actions
            .max(plain + longest * model.lanes.len().min(4)),
        None => model.limits.actions.max(plain),
    }
}

/// The most actions along any chain of `always` and `on done`, unless a chain can be endless.
fn longest_cascade(plan: &Plan<'_>, costs: &[usize]) -> Option<usize> {
    let model = plan.model;
    if model.raises {
        return None;
    }
    let waiting = |state: StateId, done: bool| {
        model.transitions_of(state).filter(move |&id| {
            if done {
                matches!(model[id].trigger, Trigger::Done)
            } else {
                matches!(model[id].trigger, Trigger::Always)
            }
        })
    };
    let follows = |id: TransitionId| -> Vec<usize> {
        let mut next: Vec<TransitionId> = Vec::new();
        for outcome in plan.outcomes_of(id).map(|outcome| &plan[outcome]) {
            let Some(change) = &outcome.change else {
                next.extend(
                    model
                        .upwards(model[id].source)
                        .flat_map(|above| waiting(above, false)),
                );
                continue;
            };
            let repeats = |other: &TransitionId| *other != id || change.skip == Skip::Never;
            next.extend(
                model
                    .upwards(change.scope.top)
                    .flat_map(|above| waiting(above, false))
                    .filter(repeats),
            );
            let mut entered: Vec<StateId> = Vec::new();
            change.each_entered(&mut |entry| entered.push(entry.state));
            change.entry.each_certain(&mut |entry| {
                entered.extend(
                    model
                        .subtree(entry.state)
                        .skip(1)
                        .filter(|_| entry.below.is_dynamic()),
                )
            });
            for state in entered {
                next.extend(
                    waiting(state, false).chain(
                        model
                            .completed_by(state)
                            .flat_map(|above| waiting(above, true)),
                    ),
                );
            }
        }
        next.into_iter().map(|next| next.0).collect()
    };
    let settling = |id: TransitionId| matches!(model[id].trigger, Trigger::Always | Trigger::Done);
    let edges: Vec<Vec<usize>> = model
        .transition_ids()
        .map(|id| {
            if settling(id) {
                follows(id)
            } else {
                Vec::new()
            }
        })
        .collect();
    let (order, cycles) = crate::order::topological(&edges);
    let mut longest = vec![0; edges.len()];
    for id in order.into_iter().filter(|&id| settling(TransitionId(id))) {
        longest[id] = costs[id]
            + edges[id]
                .iter()
                .map(|&next| longest[next])
                .max()
                .unwrap_or(0);
    }
    cycles
        .is_empty()
        .then(|| longest.into_iter().max().unwrap_or(0))
}
