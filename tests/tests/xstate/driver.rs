//! The fixed part of the program that `corpus.rs` builds. It plays each case's inputs and prints
//! one line for each: the active leaves, the actions, and how the call ended.

#![allow(deprecated, dead_code)]

enum Input {
    Start,
    Event(&'static str),
    Tick(u32),
}

/// Each bit of the number beside an input is the value of one guard.
type Script = &'static [(Input, u32)];

macro_rules! player {
    () => {
        pub fn play(case: &str, script: crate::Script) {
            let mut machine = M::new();
            for (input, open) in script {
                let step = match input {
                    crate::Input::Start => Some(machine.start(*open)),
                    crate::Input::Tick(ms) => Some(machine.tick(*ms, *open)),
                    crate::Input::Event(name) => {
                        (name.parse::<MEvent>().ok()).map(|event| machine.handle(event, *open))
                    }
                };
                let mut leaves = Vec::new();
                let mut actions = Vec::new();
                for state in machine.active() {
                    if state.parent().map(|parent| parent.name()) == leaves.last().copied() {
                        leaves.pop();
                    }
                    leaves.push(state.name());
                }
                if let Some(step) = &step {
                    for action in step.actions() {
                        actions.push(action.name());
                    }
                    if step.overflowed() {
                        actions.push("(overflow)");
                    }
                }
                leaves.sort_unstable();
                println!("{case}\t{leaves:?} {actions:?}\t{}", machine.is_finished());
            }
        }
    };
}
