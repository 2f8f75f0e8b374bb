//! When a machine in a `Crowd` may sleep, and how it catches up.
//!
//! It may while a tick would run none of the user's code, and change nothing but timers and cooldowns.

use super::settle::is_owed;
use super::timer::{each_timed, is_armed, is_pending};
use super::{each_child, only_if, state};
use crate::model::{Moment, ROOT, StateId, TransitionId, Trigger};
use crate::plan::{Counted, Plan};
use crate::steps::{Op, Step, Steps, Test};

fn awake() -> Steps {
    vec![Step::Return(false)]
}

/// Answers whether the machine may sleep, and notes when its first timer falls due.
pub fn sleep(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let owed = |state: StateId| {
        let waits = plan.completions.contains(&state) || plan.offered.contains(&state);
        waits.then(|| is_owed(plan, state))
    };
    let mut finished = only_if(Test::any(owed(ROOT)), awake());
    finished.push(Step::Return(true));
    let mut steps = vec![
        Step::when(Test::New, awake()),
        Step::when(Test::Finished, finished),
    ];
    // Any tick may be given other rules, and each runs the conditions of the subsets.
    if model.is_open() || !model.subsets.is_empty() {
        return steps;
    }
    steps.extend(unless_it_works(plan, ROOT));

    let signals = model.signals.iter().flat_map(|it| 0..it.variants.len());
    let mut work: Vec<Test> = signals.map(Test::Signal).collect();
    work.extend(plan.kept.is_some().then_some(Test::KeptDue));
    work.extend(super::arbiter::has_work(plan));
    work.extend(model.state_ids().filter_map(owed));
    steps.extend(only_if(Test::any(work), awake()));
    steps.push(Step::Return(true));
    steps
}

/// Looks at `state` and at the active states below it.
fn unless_it_works(plan: &Plan<'_>, state: StateId) -> Steps {
    let model = plan.model;
    let polls = |id: TransitionId| matches!(model[id].trigger, Trigger::Tick | Trigger::Always);
    if state::has_hook(model, state, Moment::Tick) || model.transitions_of(state).any(polls) {
        return awake();
    }
    let mut steps = each_child(model, state, |child| unless_it_works(plan, child));
    for id in model.transitions_and_alarms(state) {
        if model[id].trigger.delay().is_some() {
            // A crowd's alarms go by its clock, and not by a count of ticks.
            let waits = match model.timer(id).in_ticks {
                true => awake(),
                false => vec![
                    Step::when(Test::Reached(id), awake()),
                    Op::WakeFor(id).into(),
                ],
            };
            steps.extend(only_if(!is_armed(plan, id), awake()));
            steps.extend(only_if(is_pending(plan, id), waits));
        }
    }
    steps
}

/// Does to a sleeper what the ticks that it has missed would have.
pub fn catch_up(plan: &Plan<'_>) -> Steps {
    let mut steps = each_timed(plan, ROOT, Op::CatchUp);
    let cooldowns = plan.countdown_ids();
    let cooldowns = cooldowns.filter(|&id| matches!(plan[id].of, Counted::Cooldown(_)));
    steps.extend(cooldowns.map(|id| Step::Do(Op::CatchUpCooldown(id))));
    only_if(!Test::Finished, steps)
}
