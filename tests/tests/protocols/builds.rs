//! `#[cfg]`, `const machine`, and the traits of every machine.

use std::sync::Mutex;

use tickstate::{Machine, state_machine};

use crate::Log;

state_machine! {
    machine Board(log: &mut Log) {
        #[cfg(not(test))]
        error Missing;
        events { Go(#[cfg(not(test))] Missing, u8), #[cfg(test)] Probe, #[cfg(not(test))] Tune(Missing) }
        signals { #[cfg(any(test, windows))] Poke, #[cfg(not(test))] Lost }
        actions { #[cfg(test)] Beep, #[cfg(not(test))] Hum }
        requests { #[cfg(test)] switch Home; #[cfg(not(test))] switch Away; }

        #[cfg(not(test))]
        initial state Radio { enter { missing()?; } on Tune(_) => Idle; }
        state Idle {
            tags [Home];
            #[cfg(test)]
            #[cfg(not(test))]
            enter { missing(); }
            #[cfg(test)]
            enter { #[cfg(test)] log.push("idle"); }
            exit [Beep, #[cfg(not(test))] Hum];
            #[cfg(not(test))]
            on Go(..) => Radio;
            on Go(level) => match level {
                #[cfg(not(test))]
                0 => Radio,
                _ => Busy { level, #[cfg(not(test))] band: 3 },
            };
            on signal Poke => stay;
        }
        state Busy {
            #[cfg(test)]
            level: u8;
            #[cfg(not(test))]
            band: Missing;
            #[cfg(test)]
            on Probe => Idle;
        }
    }
}

#[test]
fn cfg_leaves_out_any_part() {
    assert_eq!(
        BoardState::ALL,
        [BoardState::Root, BoardState::Idle, BoardState::Busy]
    );
    assert_eq!(BoardRequest::ALL, [BoardRequest::Home]);
    let mut log = Log::default();
    let mut board = Board::new();
    assert!(
        board
            .handle(BoardEvent::Go(0), &mut log)
            .into_iter()
            .eq([BoardAction::Beep])
    );
    assert_eq!(
        (log.take().as_str(), *board.as_busy().unwrap().level),
        ("idle", 0)
    );
}

#[test]
fn cfg_works_in_a_function_and_through_a_macro() {
    macro_rules! counter {
        ($name:ident, $when:meta, $step:expr) => {
            state_machine! { machine $name(n: &mut u8) { state A { #[cfg($when)] tick { *n += $step * 2; } } } }
        };
    }
    counter!(With, test, 1 + 2);
    counter!(Without, not(test), 1);
    let mut n = 0;
    With::new().tick(&mut n);
    Without::new().tick(&mut n);
    assert_eq!(n, 6);
}

state_machine! {
    const machine Shared() {
        events { Bump }
        count: u32 = 40 + 1;
        state Shut { defer Bump; after 1 => Open; }
        state Open { on Bump => Shut do { *count += 1; }; }
    }
}

#[test]
fn a_const_machine_can_be_a_static() {
    static SHARED: Mutex<Shared> = Mutex::new(Shared::new());
    let mut shared = SHARED.lock().unwrap();
    shared.handle(SharedEvent::Bump);
    shared.tick();
    assert_eq!(*shared.data().count, 42);
}

#[test]
fn generic_code_can_ask_any_machine() {
    fn describe<M: Machine>(machine: &M) -> String {
        let state = machine.state();
        format!(
            "{} {state} {} {}",
            M::GRAPH.name(),
            machine.is_in(state),
            machine.is_finished()
        )
    }
    let mut shared = Shared::new();
    shared.start();
    assert_eq!(describe(&shared), "Shared Shut true false");
    let mut board = Board::new();
    let _ = board.stop(&mut Log::default());
    assert_eq!(describe(&board), "Board Root false true");
}
