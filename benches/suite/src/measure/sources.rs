//! One graph of any size, as source text for each library whose builds are timed.

use std::fmt::Write;

const EVENTS: usize = 5;

/// A machine in which each state has a transition for each of five events.
#[derive(Clone, Copy)]
pub struct Shape {
    pub states: usize,
    /// Whether each transition has a guard and an action.
    pub coded: bool,
}

fn list(prefix: &str, count: usize) -> String {
    (0..count).fold(String::new(), |list, at| list + &format!("{prefix}{at}, "))
}

impl Shape {
    /// The event, target, guard and action of each transition of `state`.
    fn transitions(self, state: usize) -> impl Iterator<Item = (usize, usize, String, String)> {
        (0..EVENTS).map(move |event| {
            let target = (state + 1 + event * 7) % self.states;
            let number = state * EVENTS + event + 1;
            let (guard, action) = if self.coded {
                (format!(" if *n != {number}"), format!("*n ^= {number};"))
            } else {
                (String::new(), String::new())
            };
            (event, target, guard, action)
        })
    }

    pub fn by_hand(self) -> String {
        let mut arms = String::new();
        for state in 0..self.states {
            for (event, target, guard, action) in self.transitions(state) {
                let _ = writeln!(
                    arms,
                    "(State::S{state}, Event::E{event}){guard} => \
                     {{ {action} *self = State::S{target}; }}"
                );
            }
        }
        let derive = "#[derive(Clone, Copy, Debug, PartialEq, Eq)]";
        let (states, events) = (list("S", self.states), list("E", EVENTS));
        format!(
            "{derive} pub enum State {{ {states} }}\n{derive} pub enum Event {{ {events} }}\n\
             impl State {{ pub fn handle(&mut self, event: Event, n: &mut u32) {{\n\
             match (*self, event) {{\n{arms} _ => {{}} }} }} }}\n"
        )
    }

    pub fn in_tickstate(self) -> String {
        let mut states = String::new();
        for state in 0..self.states {
            let _ = writeln!(states, "state S{state} {{");
            for (event, target, guard, action) in self.transitions(state) {
                let action = if self.coded {
                    format!(" do {{ {action} }}")
                } else {
                    action
                };
                let _ = writeln!(states, "on E{event}{guard} => S{target}{action};");
            }
            states += "}\n";
        }
        let events = list("E", EVENTS);
        format!(
            "tickstate::state_machine! {{ pub machine Machine(n: &mut u32) {{\n\
             events {{ {events} }}\n{states} }} }}\n"
        )
    }

    pub fn in_statig(self) -> String {
        let mut states = String::new();
        let context = if self.coded { "context: &mut u32," } else { "" };
        for state in 0..self.states {
            let _ = writeln!(
                states,
                "#[state] fn s{state}({context} event: &Event) -> Outcome<State> {{ match event {{"
            );
            for (event, target, guard, action) in self.transitions(state) {
                let arm = format!("Event::E{event}{guard} => {{ {action}");
                let arm = arm.replace("*n", "*context");
                let _ = writeln!(states, "{arm} Transition(State::s{target}()) }}");
            }
            states += "_ => Super } }\n";
        }
        let events = list("E", EVENTS);
        format!(
            "use statig::prelude::*;\npub enum Event {{ {events} }}\npub struct Machine;\n\
             #[state_machine(initial = \"State::s0()\")] impl Machine {{\n{states} }}\n"
        )
    }

    /// Without guards and actions, which smlang takes only as methods of a trait.
    pub fn in_smlang(self) -> String {
        let mut rows = String::new();
        for state in 0..self.states {
            for (event, target, ..) in self.transitions(state) {
                let _ = writeln!(rows, "S{state} + E{event} = S{target},");
            }
        }
        format!("smlang::statemachine! {{ transitions: {{\n*{rows} }} }}\n")
    }
}
