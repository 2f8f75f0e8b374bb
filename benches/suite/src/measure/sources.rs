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

/// A machine whose states each have an `enter`, an `exit` and a `tick` hook, two events and a guard.
#[derive(Clone, Copy)]
pub struct Hooked(pub usize);

impl Hooked {
    /// One line for each state, which `line` makes from its number and its three targets.
    fn lines(self, line: impl Fn(usize, [usize; 3]) -> String) -> String {
        let line = |state| line(state, [1, 7, 3].map(|ahead| (state + ahead) % self.0)) + "\n";
        (0..self.0).map(line).collect()
    }

    pub fn by_hand(self) -> String {
        let states = list("S", self.0);
        let enter = self.lines(|s, _| format!("State::S{s} => *n += {s},"));
        let exit = self.lines(|s, _| format!("State::S{s} => *n ^= {s},"));
        let handle = self.lines(|s, [a, b, _]| {
            format!(
                "(State::S{s}, Event::A) => State::S{a}, (State::S{s}, Event::B) => State::S{b},"
            )
        });
        let tick = self.lines(|s, [.., c]| {
            format!(
                "State::S{s} => if *n == {s} {{ self.go(State::S{c}, n) }} \
                 else {{ *n = n.wrapping_mul({s} + 3) }},"
            )
        });
        format!(
            "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub enum State {{ {states} }}\n\
             pub enum Event {{ A, B }}\nimpl State {{\n\
             fn go(&mut self, to: State, n: &mut u32) {{\n\
             match *self {{ {exit} }} *self = to; match to {{ {enter} }} }}\n\
             fn handle(&mut self, event: Event, n: &mut u32) {{\n\
             let to = match (*self, event) {{ {handle} }}; self.go(to, n) }}\n\
             fn tick(&mut self, n: &mut u32) {{ match *self {{ {tick} }} }} }}\n{}",
            Self::caller("State", "Event")
        )
    }

    pub fn in_tickstate(self) -> String {
        let states = self.lines(|s, [a, b, c]| {
            format!(
                "state S{s} {{ enter {{ *n += {s}; }} exit {{ *n ^= {s}; }} \
                 tick {{ *n = n.wrapping_mul({s} + 3); }} \
                 on A => S{a}; on B => S{b}; when *n == {s} => S{c}; }}"
            )
        });
        format!(
            "tickstate::state_machine! {{ pub machine Machine(n: &mut u32) {{\n\
             events {{ A, B }}\n{states} }} }}\n{}",
            Self::caller("Machine", "MachineEvent")
        )
    }

    /// A function that makes the library hold the machine's code.
    fn caller(machine: &str, event: &str) -> String {
        format!(
            "#[inline(never)] pub fn run(machine: &mut {machine}, event: {event}, n: &mut u32) {{\n\
             machine.handle(event, n); machine.tick(n); }}\n"
        )
    }
}
