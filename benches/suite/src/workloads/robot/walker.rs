//! The robot as a scripting layer runs it: each tick walks the parsed `robot.json` and looks every
//! name up. It borrows its strings from the tree, and allocates only in transitions.

use std::sync::LazyLock;

use serde_json::Value as Json;
use tickstate_benches::Brain;
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Character, Waste, World};

static FILE: LazyLock<Json> = LazyLock::new(|| {
    let text = include_str!("../../../../../examples/machines/robot.json");
    // serde_json refuses the file's one trailing comma.
    serde_json::from_str(&text.replace(", }", " }")).expect("robot.json is JSON")
});

#[derive(Clone, Copy)]
enum Value {
    Number(f32),
    Point(Vec2),
    Waste(Waste),
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(json: &Json) -> &str {
    json.as_str().expect("a string")
}

/// A state, and the variables that were transferred to it.
#[derive(Clone)]
struct Visit {
    state: &'static str,
    variables: Vec<(&'static str, Value)>,
}

pub struct Robot {
    now: Visit,
    /// The last visit to each state, the latest last.
    history: Vec<Visit>,
    told: Option<Waste>,
}

impl Default for Robot {
    fn default() -> Self {
        Self {
            now: Visit {
                state: text(&FILE["start"]["state"]),
                variables: Vec::new(),
            },
            history: Vec::new(),
            told: None,
        }
    }
}

impl Robot {
    pub fn tick(&mut self, delta: f32, body: &mut Character, world: &World) {
        let transitions = items(&FILE["states"][self.now.state]["transitions"]);
        let next = (transitions.iter()).find_map(|transition| self.offer(transition, body, world));
        self.told = None;
        if let Some(next) = next {
            let left = std::mem::replace(&mut self.now, next);
            self.history.retain(|visit| visit.state != left.state);
            self.history.push(left);
            return;
        }
        match (self.now.state, self.variable("waste")) {
            ("PickupTrash", Some(Value::Waste(waste))) => body.move_towards(waste.position, delta),
            ("ThrowTrashAway", _) => body.move_towards(world.trash_bin, delta),
            ("GoToBattery", _) => body.move_towards(world.battery, delta),
            ("RechargeBattery", _) => body.recharge(delta),
            _ => {}
        }
    }

    /// Where `transition` leads, if it is enabled.
    fn offer(&self, transition: &'static Json, body: &Character, world: &World) -> Option<Visit> {
        let transition = match transition.get("template") {
            Some(name) => &FILE["template_transitions"][text(name)],
            None => transition,
        };
        if let Some(signal) = transition.get("signal") {
            self.told.filter(|_| signal == "waste_detected")?;
        }
        let value = |operand| self.operand(operand, body, world);
        let holds = |condition: &'static Json| {
            let sides = (value(&condition["left"]), value(&condition["right"]));
            match (text(&condition["type"]), sides) {
                ("<", (Value::Number(left), Value::Number(right))) => left < right,
                ("<=", (Value::Number(left), Value::Number(right))) => left <= right,
                _ => panic!("cannot compare {condition}"),
            }
        };
        if !items(&transition["conditions"]).iter().all(holds) {
            return None;
        }
        let target = &transition["target"];
        let Some(state) = target.as_str() else {
            let ignored = items(&target["ignore"]);
            let counts = |visit: &&Visit| ignored.iter().all(|name| name != visit.state);
            return self.history.iter().rfind(counts).cloned();
        };
        let transfers = transition["transfer"].as_object().into_iter().flatten();
        let variables = transfers.map(|(name, operand)| (name.as_str(), value(operand)));
        Some(Visit {
            state,
            variables: variables.collect(),
        })
    }

    fn operand(&self, operand: &Json, body: &Character, world: &World) -> Value {
        if let Some(number) = operand.get("value").and_then(Json::as_f64) {
            return Value::Number(number as f32);
        }
        if let Some(path) = operand.get("accessor") {
            return self
                .access(items(path), body, world)
                .expect("a known accessor");
        }
        let argument = |at: usize| self.operand(&operand["args"][at], body, world);
        match (text(&operand["function"]), argument(0), argument(1)) {
            ("distance", Value::Point(a), Value::Point(b)) => Value::Number(a.distance(b)),
            _ => panic!("cannot call {operand}"),
        }
    }

    fn access(&self, path: &[Json], body: &Character, world: &World) -> Option<Value> {
        let mut path = path.iter().map(text);
        let value = match (path.next()?, path.next()?) {
            ("character", "position") => Value::Point(body.position),
            ("character", "battery_charge") => Value::Number(body.battery_charge),
            ("world", "trash_bin") => Value::Point(world.trash_bin),
            ("world", "battery") => Value::Point(world.battery),
            ("state_transfer_variables", name) => self.variable(name)?,
            ("signals", "waste_detected") if path.nth(1)? == "waste" => Value::Waste(self.told?),
            _ => return None,
        };
        match (value, path.next()) {
            (_, None) => Some(value),
            (Value::Waste(waste), Some("position")) => Some(Value::Point(waste.position)),
            _ => None,
        }
    }

    fn variable(&self, name: &str) -> Option<Value> {
        let mut variables = self.now.variables.iter();
        variables.find_map(|&(other, value)| (other == name).then_some(value))
    }
}

impl Brain for Robot {
    fn tell(&mut self, waste: Waste) {
        self.told = Some(waste);
    }

    fn place(&self) -> u32 {
        match self.now.state {
            "Idle" => 0,
            "PickupTrash" => 1,
            "ThrowTrashAway" => 2,
            "GoToBattery" => 3,
            _ => 4,
        }
    }
}
