//! A statechart with every key beyond the base format, beside the block that says the same.

use std::collections::BTreeSet;

use crate::Dice;

mod file {
    tickstate::state_machine! {
        #[allow(also_in_parent)]
        pub machine Doll(input: u8, log: &mut Vec<String>) {
            include "machines/graph.json";
            clock dt: f32;
            #[derive(Debug)]
            actions { Level(u8) }
            on_enter(state) { log.push(format!("enter {state:?}")); }
            on_exit(state) { log.push(format!("exit {state:?}")); }

            state Paused { count: u8 = 0; enter { log.push(format!("count {count}")); } }
        }
    }
}

mod block {
    tickstate::state_machine! {
        #[allow(also_in_parent)]
        pub machine Doll(input: u8, log: &mut Vec<String>) {
            clock dt: f32;
            events { Pause, Reset, Go, Stop, Wave }
            signals { Bell }
            #[derive(Debug)]
            actions { Ignored, Hello, Level(u8), Bye, Hum, Step }
            limits { queue: 1, cascade: 6, actions: 16 }
            on_enter(state) { log.push(format!("enter {state:?}")); }
            on_exit(state) { log.push(format!("exit {state:?}")); }

            when input == 0 => Off;
            on _ do [Ignored];

            parallel state On {
                enter [Hello, Level(1)];
                exit [Bye];
                tick [Hum];
                on done => Off;
                on Pause => Paused;
                on Reset => reenter Legs.Idle;

                state Legs {
                    state Moving {
                        after 1.5s => Idle;
                        state Walk { after 500ms if input == 1 => Run; }
                        state Run { on Go | Stop => Sat; }
                    }
                    initial state Idle {
                        on Go => Moving do [{ raise!(Wave); DollAction::Step }];
                    }
                    final state Sat {}
                }
                state Arms {
                    state Idle {
                        on Wave if is_in!(Moving) => Waving;
                        on signal Bell => stay do { raise!(Go); raise!(Go); };
                        when input == 2 => Waving;
                    }
                    state Waving {
                        always if input == 3 => Folded;
                        after 750ms => Idle;
                    }
                    final state Folded {}
                }
            }
            initial state Off {
                on Go => if input == 1 { [Run, Waving] } else if input == 2 { Paused { count: 5 } } else { On };
                decide if input > 3 { if input == 5 { Paused { count: input } } };
            }
            state Paused {
                count: u8 = 0;
                enter { log.push(format!("count {count}")); }
                on Go => deep_history(On) else Run;
                on Stop => fresh history(Legs);
                on Wave => previous(except Off) else Off;
            }
            #[allow(unreachable_state, dead_end)]
            state Unfinished {}
        }
    }
}

macro_rules! trace {
    ($module:ident) => {{
        use $module::{Doll, DollEvent::*, DollSignal};
        let mut doll = Doll::new();
        let mut dice = Dice(2);
        let mut log = Vec::new();
        for _ in 0..20_000 {
            let input = dice.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5]);
            if dice.below(8) == 0 {
                doll.signal(DollSignal::Bell);
            }
            let step = match dice.below(3) {
                0 => doll.handle(
                    dice.pick(&[Pause, Reset, Go, Go, Go, Stop, Wave]),
                    input,
                    &mut log,
                ),
                _ => doll.tick(0.25, input, &mut log),
            };
            log.extend(step.actions().map(|action| format!("{action:?}")));
            log.extend(step.overflowed().then(|| "overflow".to_owned()));
            log.push(format!("{} {:?}", step.handled(), doll.next_deadline()));
        }
        log
    }};
}

#[test]
fn the_file_and_the_block_give_one_trace() {
    let from_file = trace!(file);
    let from_block = trace!(block);
    crate::assert_same(&from_file, &from_block);
    let seen: BTreeSet<&str> = from_file.iter().map(String::as_str).collect();
    for line in [
        "enter Sat",
        "enter Folded",
        "count 5",
        "overflow",
        "Level(1)",
        "Ignored",
    ] {
        assert!(seen.contains(line), "the inputs never led to `{line}`");
    }
}

#[test]
fn reenter_reaches_the_default_of_a_history_target() {
    tickstate::state_machine! {
        machine House(log: &mut Vec<HouseState>) {
            include "machines/reenter.json";
            on_enter(state) { log.push(state); }
        }
    }
    for event in [HouseEvent::Back, HouseEvent::Up] {
        let mut house = House::new();
        let mut log = Vec::new();
        house.start(&mut Vec::new());
        house.handle(event, &mut log);
        assert_eq!(log, [HouseState::Home, HouseState::Hall]);
    }
}
