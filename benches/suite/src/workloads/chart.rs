//! Reading a chart of 200 states, beside parsing its text and no more.

use std::rc::Rc;

use serde_json::{Value, json};
use tickstate_examples::robot::live::RobotChart;

use crate::measure::{Variant, Workload};

pub const PARSE: &str = "serde_json, to a `Value`";
pub const LOAD: &str = "`NameChart::parse`";

const STATES: usize = 200;

/// A ring of states for the live robot. Each has a hook, a comparison, a script and a timer.
fn text() -> String {
    let name = |index: usize| format!("s{}", index % STATES);
    let state = |index: usize| {
        let charge: Value = json!({ "accessor": ["character", "battery_charge"] });
        let state: Value = json!({
            "tick": [{ "call": "drive_to", "args": [{ "value": index % 16 }, { "value": 5 }] }],
            "transitions": [
                { "conditions": [{ "type": "<", "left": charge, "right": { "value": 20 } }], "target": name(index + 7) },
                { "conditions": [format!("metres_to({}, 5) < 0.5", index % 16)], "target": name(index + 1) },
                { "after": "2s", "target": name(index + 2) },
            ],
        });
        (name(index), state)
    };
    let states: Value = (0..STATES).map(state).collect();
    format!(
        "{:#}",
        json!({ "start": { "state": name(0) }, "states": states })
    )
}

pub fn workload() -> Workload {
    let text: Rc<str> = text().into();
    let variant = |name: &'static str, count_states: fn(&str) -> usize| {
        let text: Rc<str> = Rc::clone(&text);
        Variant::new(
            name,
            || 0,
            move |states| *states = count_states(&text) as u32,
            |states| *states,
        )
    };
    let variants: Vec<Variant> = vec![
        variant(PARSE, |text| {
            let file: Value = serde_json::from_str(text).expect("it is JSON");
            file["states"].as_object().map_or(0, |states| states.len())
        }),
        variant(LOAD, |text| {
            RobotChart::parse(text)
                .expect("it is a chart")
                .graph()
                .root()
                .children()
                .count()
        }),
    ];
    Workload {
        id: "load-chart".into(),
        title: "Reading a chart of 200 states".into(),
        calls: 1,
        variants,
    }
}
