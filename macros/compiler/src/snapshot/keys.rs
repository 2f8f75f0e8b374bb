//! The names under which the parts of a machine outlast an edit: in a snapshot, and from one chart to the next.

use std::collections::HashMap;

use crate::describe;
use crate::model::{Model, Quantum, ROOT, StateId, TransitionId, Trigger};
use crate::plan::{Member, Plan};

/// What the machine's times count.
pub fn unit(model: &Model) -> String {
    match model.clock.quantum {
        Quantum::Nanosecond => "s".to_owned(),
        Quantum::Count(Some(rate)) => rate.text(),
        Quantum::Count(None) if model.clock.step.is_some() => "count".to_owned(),
        Quantum::Count(None) => "tick".to_owned(),
    }
}

/// A state's key. A dot inside a file's name for a state is marked, so that no two keys are equal.
pub fn path(model: &Model, state: StateId) -> String {
    let name = |&above: &StateId| {
        model[above]
            .name
            .text
            .replace('\\', "\\\\")
            .replace('.', "\\.")
    };
    if state == ROOT {
        "Root".to_owned()
    } else {
        Vec::from_iter(model.downwards(state)[1..].iter().map(name)).join(".")
    }
}

/// A timer goes by its delay; among equals, also by its guard; and only then by its place.
pub fn afters(plan: &Plan<'_>, state: StateId) -> Vec<(TransitionId, String)> {
    let Plan { model, layout, .. } = plan;
    let delay = |id: TransitionId| {
        let delay = describe::delay(model, model[id].trigger.delay()?, model[id].written_in);
        match model[id].trigger {
            Trigger::Every(_) => Some((id, format!("every {delay}"))),
            _ => (layout.has(state, Member::Fired(id)) || layout.has(state, Member::Limit(id)))
                .then_some((id, delay)),
        }
    };
    let mut afters: Vec<(TransitionId, String)> = model
        .transitions_and_alarms(state)
        .filter_map(delay)
        .collect();
    let mut equals: HashMap<String, usize> = HashMap::new();
    afters
        .iter()
        .for_each(|(_, name)| *equals.entry(name.clone()).or_default() += 1);
    let mut earlier: HashMap<String, usize> = HashMap::new();
    for (id, name) in &mut afters {
        if let Some(guard) = model[*id].guard.as_ref().filter(|_| equals[name] > 1) {
            *name = format!("{name} if {}", describe::condition(model, guard));
        }
        let place = *earlier
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if place > 1 {
            *name = format!("{name} #{place}");
        }
    }
    afters
}

/// A cooldown goes by its state and its targets, and among equals by its place.
pub fn cooldowns(plan: &Plan<'_>) -> Vec<String> {
    let model = plan.model;
    let mut earlier: HashMap<String, usize> = HashMap::new();
    let name = |id: TransitionId| {
        let name = format!(
            "{} => {}",
            path(model, model[id].source),
            describe::destinations(plan, id, &model[id].target)
        );
        match *earlier
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            1 => name,
            place => format!("{name} #{place}"),
        }
    };
    model
        .transition_ids()
        .filter(|&id| model[id].cooldown.is_some())
        .map(name)
        .collect()
}
