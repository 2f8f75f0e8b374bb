//! The generated methods.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickstate::graph::{State, Transition};
use tickstate::{Observer, state_machine};

use crate::Log;

state_machine! {
    #[derive(Debug, Clone, PartialEq)]
    machine Lamp(log: &mut Log) {
        events { Toggle, Break }
        switched: u8 = 0;
        enter { log.push("+root"); }
        exit { log.push("-root"); }
        on_enter(state) { log.push(format!("+{state}")); }
        on_exit(state) { log.push(format!("-{state}")); }
        on Break => Broken;
        parallel state On {
            level: u8 = 1;
            on Toggle if *level > 0 => Off;
            state Colour { state Warm {} }
            state Fan {}
        }
        initial state Off { on Toggle => On do { *switched += 1; }; }
        final state Broken { tick { log.push("tick"); } }
    }
}

#[test]
fn start_stop_and_start_again() {
    let (mut lamp, mut log) = (Lamp::default(), Log::default());
    assert_eq!(
        (lamp.state(), lamp.active().count(), lamp.is_finished()),
        (LampState::Root, 0, false)
    );
    assert!(lamp.start(&mut log).changed());
    assert!(!lamp.start(&mut log).changed());
    assert_eq!(log.take(), "+root, +Off");
    lamp.handle(LampEvent::Toggle, &mut log);
    log.take();
    assert!(lamp.stop(&mut log).changed());
    assert_eq!(log.take(), "-Fan, -Warm, -Colour, -On, -root");
    assert_eq!((lamp.state(), lamp.is_finished()), (LampState::Root, true));
    assert!(!lamp.tick(&mut log).changed() && !lamp.stop(&mut log).changed());
    lamp.start(&mut log);
    assert_eq!(
        (log.take().as_str(), *lamp.data().switched),
        ("+root, +Off", 1)
    );
}

#[test]
fn a_finished_machine_does_nothing() {
    let (mut lamp, mut log) = (Lamp::new(), Log::default());
    lamp.handle(LampEvent::Break, &mut log);
    log.take();
    assert!(lamp.is_finished() && lamp.is_in(LampState::Broken));
    lamp.tick(&mut log);
    assert!(!lamp.handle(LampEvent::Break, &mut log).handled());
    assert_eq!(log.take(), "");
}

#[test]
fn queries_and_views() {
    use LampState::*;
    let (mut lamp, mut log) = (Lamp::new(), Log::default());
    assert!(lamp.as_on().is_none());
    lamp.handle(LampEvent::Toggle, &mut log);
    assert_eq!(lamp.state(), On);
    assert_eq!(lamp.active().collect::<Vec<_>>(), [On, Colour, Warm, Fan]);
    *lamp.as_on_mut().unwrap().level = 0;
    *lamp.data_mut().switched = 9;
    assert!(!lamp.handle(LampEvent::Toggle, &mut log).handled());
    assert_eq!(*lamp.data().switched, 9);
}

#[test]
fn the_state_enum_describes_itself() {
    use LampState::*;
    assert_eq!(LampState::ALL, [Root, On, Colour, Warm, Fan, Off, Broken]);
    assert_eq!(
        [Warm, On, Root].map(LampState::parent),
        [Some(Colour), Some(Root), None]
    );
    for state in LampState::ALL {
        assert_eq!(state.to_string().parse(), Ok(state));
    }
    assert!("warm".parse::<LampState>().is_err() && On < Off);
    assert_eq!(format!("{Fan:>5}"), "  Fan");
}

impl Observer for Log {
    fn guard(&mut self, _: Transition<'_>, passed: bool) {
        self.push(passed);
    }
    fn exit(&mut self, state: State<'_>) {
        self.push(format!("exit {}", state.name()));
    }
    fn transition(&mut self, _: Transition<'_>) {
        self.push("take");
    }
    fn enter(&mut self, state: State<'_>) {
        self.push(format!("enter {}", state.name()));
    }
}

#[test]
fn an_observer_sees_the_call_and_changes_nothing() {
    let (mut lamp, mut log, mut seen) = (Lamp::new(), Log::default(), Log::default());
    let mut plain = lamp.clone();
    lamp.observed(&mut seen).handle(LampEvent::Toggle, &mut log);
    assert_eq!(
        seen.take(),
        "enter Off, true, exit Off, take, enter On, enter Colour, enter Warm, enter Fan"
    );
    plain.handle(LampEvent::Toggle, &mut log);
    assert_eq!(lamp, plain);
    *lamp.as_on_mut().unwrap().level = 0;
    let erased: &mut dyn Observer = &mut seen;
    lamp.observed(erased).handle(LampEvent::Toggle, &mut log);
    assert_eq!(seen.take(), "false");
}

state_machine! {
    #[derive(Debug, Clone, PartialEq)]
    machine Walker(#[each] position: &mut i32, #[each] goal: &i32, #[each] speed: i32, paused: bool) {
        clock dt: u8;
        actions { Arrived(i32) }
        state Walk { when *position >= *goal => Rest do [Arrived(*position)]; tick { if !paused { *position += speed; } } }
        state Rest { after 3 => Walk do { *position = 0; }; }
    }
}

#[test]
fn tick_all_does_what_a_loop_does() {
    let (goals, speeds): (Vec<i32>, Vec<i32>) = (0..700).map(|n| (n % 11, 1 + n % 3)).unzip();
    let (mut crowd, mut positions) = (vec![Walker::new(); 700], vec![0; 700]);
    let (mut looped, mut expected) = (crowd.clone(), positions.clone());
    for _ in 0..12 {
        let mut steps = vec![None; 700];
        Walker::tick_all(
            &mut crowd,
            1,
            &mut positions,
            &goals,
            &speeds,
            false,
            |at, step| assert!(steps[at].replace(step.into_iter().count()).is_none()),
        );
        for at in 0..700 {
            let step = looped[at].tick(1, &mut expected[at], &goals[at], speeds[at], false);
            assert_eq!(steps[at], Some(step.into_iter().count()));
        }
        assert_eq!((&crowd, &positions), (&looped, &expected));
    }
}

#[test]
fn unequal_lengths_panic_before_anything_ticks() {
    let mut crowd = [Walker::new(), Walker::new()];
    let tick = || Walker::tick_all(&mut crowd, 1, &mut [0, 0], &[1, 1], &[1], false, |_, _| {});
    assert!(catch_unwind(AssertUnwindSafe(tick)).is_err());
    assert_eq!(crowd, [Walker::new(), Walker::new()]);
}

#[test]
fn machines_that_share_a_mutable_parameter_tick_in_order() {
    state_machine! {
        machine Turn(#[each] id: u8, log: &mut Log) {
            state Even { when id & 1 == 1 => Odd; tick { log.push(id); } }
            state Odd { when id == 0 => Even; tick { log.push(id); } }
        }
    }
    let (mut crowd, mut log) = ([(); 4].map(|()| Turn::new()), Log::default());
    for _ in 0..2 {
        Turn::tick_all(&mut crowd, &[0, 1, 2, 3], &mut log);
    }
    assert_eq!(log.take(), "0, 2, 0, 1, 2, 3");
}

#[test]
fn each_limit_cuts_a_call_short_and_the_next_call_is_whole() {
    state_machine! {
        machine Limited(taken: &mut u32) {
            events { Flood(u8), Drip, Spin, Talk(u8) }
            actions { Word }
            limits { queue: 2, cascade: 5, actions: 3 }
            state A {
                on Flood(n) do { for _ in 0..n { raise!(Drip); } };
                on Drip do { *taken += 1; };
                on Spin do { *taken += 1; raise!(Spin); };
                on Talk(n) do [Word] do { if n > 1 { raise!(Talk(n - 1)); } };
            }
        }
    }
    let mut limited = Limited::new();
    let mut run = |event| {
        let mut taken = 0;
        let step = limited.handle(event, &mut taken);
        (step.overflowed(), taken, step.actions().len())
    };
    assert_eq!(run(LimitedEvent::Flood(3)), (true, 0, 0));
    assert_eq!(run(LimitedEvent::Flood(2)), (false, 2, 0));
    assert_eq!(run(LimitedEvent::Spin), (true, 6, 0));
    assert_eq!(run(LimitedEvent::Talk(4)), (true, 0, 3));
    assert_eq!(run(LimitedEvent::Talk(3)), (false, 0, 3));
}

#[test]
fn storage_is_as_small_as_by_hand_and_new_is_const() {
    state_machine! {
        machine Flat() { events { Go } state A { on Go => B; } state B { on Go => A do { raise!(Go); }; } }
        machine Nested() { events { Go } state A { state X { on Go => Y; } state Y { on Go => B; } } state B { n: u32 = 0; on Go => A; } }
    }
    static FLAT: Flat = Flat::new();
    assert_eq!((size_of_val(&FLAT), size_of::<Nested>()), (1, 8));
}

#[test]
fn a_crowd_takes_a_slice_of_references_where_an_item_has_no_size() {
    state_machine! {
        machine Writer(#[each] text: &str, #[each] out: &mut dyn std::fmt::Write, #[each] sizes: &mut [usize]) {
            state On { tick { out.write_str(text).unwrap(); sizes[0] = text.len(); } }
        }
    }
    let (mut out, mut sizes) = (String::new(), [0]);
    Writer::tick_all(
        &mut [Writer::new()],
        &["ab"],
        &mut [&mut out],
        &mut [&mut sizes],
    );
    assert_eq!((out.as_str(), sizes), ("ab", [2]));
}
