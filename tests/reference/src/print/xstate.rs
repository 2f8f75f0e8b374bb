//! A machine as an XState chart.

use serde_json::{Value, json};

use crate::chart::{
    Chart, Delay, Guard, Hook, Number, Pattern, ROOT, StateId, Target, Transition, Trigger,
};

pub fn file(chart: &Chart) -> String {
    state(chart, ROOT)
}

/// The states are joined as text, since their order counts.
fn state(chart: &Chart, id: StateId) -> String {
    let written = &chart.states[id];
    let mut node = json!({ "id": format!("S{id}") });
    if chart.is_parallel(id) {
        node["type"] = json!("parallel");
    } else if chart.is_final(id) {
        node["type"] = json!("final");
    } else if !chart.is_leaf(id) {
        node["initial"] = json!(format!("S{}", chart.initial_child(id)));
    }
    for one in &written.transitions {
        let list = match one.trigger {
            Trigger::Always => &mut node["always"],
            Trigger::Done => &mut node["onDone"],
            Trigger::After(Delay::Fixed(delay)) => &mut node["after"][delay.to_string()],
            Trigger::Event(Pattern::Named(name)) => &mut node["on"][format!("{name:?}")],
            _ => &mut node["on"]["*"],
        };
        let earlier = list.as_array().into_iter().flatten().cloned();
        *list = earlier.chain([transition(one)]).collect();
    }
    if chart.is_leaf(id) {
        return node.to_string();
    }
    let children = super::join(&written.children, ",\n", |&child| {
        format!(r#""S{child}": {}"#, state(chart, child))
    });
    let history = super::join(["shallow", "deep"], "", |depth| {
        let id = format!("S{id}_{depth}");
        let node = json!({ "id": id, "type": "history", "history": depth });
        format!(r#", "{id}": {node}"#)
    });
    let members = &node.to_string()[1..];
    format!("{{ \"states\": {{\n{children}{history} }},\n{members}")
}

fn transition(written: &Transition) -> Value {
    let mut node = json!({ "reenter": written.reenter });
    match written.leaves()[..] {
        [Target::States(entry)] => {
            node["target"] = entry.states.iter().map(|id| format!("#S{id}")).collect();
        }
        [&Target::History { of, deep, .. }] => {
            node["target"] = json!(format!("#S{of}_{}", if deep { "deep" } else { "shallow" }));
        }
        _ => {}
    }
    match written.guard {
        Some(Guard::Condition(index)) => node["guard"] = json!(format!("c{index}")),
        Some(Guard::IsIn(id)) => {
            node["guard"] = json!({ "type": "stateIn", "stateValue": format!("#S{id}") });
        }
        _ => {}
    }
    if let Some(Hook::Actions(actions)) = &written.effect
        && let [Number::Constant(n)] = actions[..]
    {
        node["actions"] = json!({ "type": "say", "params": { "n": n } });
    }
    node
}
