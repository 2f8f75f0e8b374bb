//! `start_in`, `Coverage`, `NameEvent::ALL` and `invariant`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickstate::verify::Coverage;

tickstate::state_machine! {
    #[derive(Clone)]
    machine Sub(log: &mut Vec<&'static str>, state: u32) {
        events { Dive, Ping(u8), Surface }
        requests { switch Dock }
        ballast: u32 = 0;
        condition is_light = *ballast < 3;
        invariant is_light || is_in!(Under);

        state Afloat {
            on Dive => if state > 9 { Under do { log.push("fast"); } } else if state > 0 { Under } else { stay };
            on Ping(depth) => Tracking { depth };
            link Docked;
        }
        parallel state Under {
            air: u32 = 10;
            enter { log.push("under"); }
            on Surface => Afloat;
            invariant *air >= state;
            state Motor { state Slow { after 1 => Fast; } state Fast { revs: u32 = *air * 2; enter { log.push("fast"); } } }
            state Lamp { state Dark { enter { log.push("dark"); } } }
        }
        state Tracking { depth: u8; on Surface => Afloat; state Near {} }
        state Docked { tags [Dock]; always if state == 7 => Afloat; }
    }
}

#[test]
fn start_in_enters_a_deep_state_with_the_defaults_around_it() {
    let (mut sub, mut log) = (Sub::new(), Vec::new());
    assert!(sub.start_in(SubState::Fast, &mut log, 0).unwrap().changed());
    assert_eq!(log, ["under", "fast", "dark"]);
    assert_eq!(*sub.as_fast().unwrap().revs, 20);
    // As `start`, it leaves a running machine alone, starts a finished one afresh, and settles.
    assert!(
        !sub.start_in(SubState::Docked, &mut log, 0)
            .unwrap()
            .changed()
    );
    sub.stop(&mut log, 0);
    sub.start_in(SubState::Docked, &mut log, 7).unwrap();
    assert_eq!(sub.state(), SubState::Afloat);
}

#[test]
fn start_in_names_the_field_that_has_no_default() {
    let (mut sub, mut log) = (Sub::new(), Vec::new());
    let error = sub.start_in(SubState::Near, &mut log, 0).unwrap_err();
    assert_eq!((error.state, error.field), ("Tracking", "depth"));
    assert!(
        error
            .to_string()
            .starts_with("the field `depth` of `Tracking` has no default")
    );
    assert_eq!(sub.active().count(), 0);
}

#[test]
fn all_has_the_events_with_no_payload() {
    assert!(matches!(SubEvent::ALL, [SubEvent::Dive, SubEvent::Surface]));
}

#[test]
fn coverage_lists_states_transitions_leaves_and_links_with_their_lines() {
    let (mut first, mut second, mut log) = (
        Coverage::new(Sub::GRAPH),
        Coverage::new(Sub::GRAPH),
        Vec::new(),
    );
    Sub::new()
        .observed(&mut first)
        .handle(SubEvent::Dive, &mut log, 1);
    let mut sub = Sub::new();
    sub.observed(&mut (&mut second, tickstate::Log::<8>::new()))
        .handle(SubEvent::Dive, &mut log, 0);
    first.merge(&second);
    let line = |text: &str| {
        include_str!("tools.rs")
            .lines()
            .position(|it| it.contains(text))
            .unwrap()
            + 1
    };
    let expected = [
        (
            "on Dive",
            "never taken in Afloat: on Dive, state > 9 => Under",
        ),
        (
            "on Ping",
            "never taken in Afloat: on Ping(depth) => Tracking",
        ),
        ("link Docked", "never taken in Afloat: link => Docked"),
        ("on Surface", "never taken in Under: on Surface => Afloat"),
        ("state Slow", "never taken in Slow: after 1 => Fast"),
        ("state Fast", "never entered: Fast"),
        ("state Tracking", "never entered: Tracking"),
        (
            "state Tracking",
            "never taken in Tracking: on Surface => Afloat",
        ),
        ("state Near", "never entered: Near"),
        ("state Docked", "never entered: Docked"),
        (
            "state Docked",
            "never taken in Docked: always if state == 7 => Afloat",
        ),
    ];
    let expected = expected
        .map(|(at, text)| format!("\n  {}:{}: {text}", file!(), line(at)))
        .concat();
    assert_eq!(first.to_string(), format!("Sub: 8 of 19 covered{expected}"));
    assert!(!first.is_complete());
}

#[test]
fn another_machines_calls_cover_nothing() {
    tickstate::state_machine! { machine Other() { state Afloat { after 1 => Afloat; } } }
    let mut coverage = Coverage::new(Sub::GRAPH);
    Other::new().observed(&mut coverage).tick();
    assert_eq!(coverage.missing().count(), 19);
    assert!(catch_unwind(move || coverage.merge(&Coverage::new(Other::GRAPH))).is_err());
}

#[test]
fn an_invariant_is_checked_after_each_call_while_its_state_is_active() {
    let message = |call: &mut dyn FnMut()| {
        catch_unwind(AssertUnwindSafe(call))
            .err()
            .map(|it| *it.downcast::<String>().unwrap())
    };
    let expected = |text: &str| cfg!(debug_assertions).then(|| text.to_owned());
    let (mut sub, mut log) = (Sub::new(), Vec::new());
    assert_eq!(message(&mut || _ = sub.tick(&mut log, 99)), None);
    let no_air = expected("the invariant of `Under` does not hold: *air >= state");
    assert_eq!(
        message(&mut || _ = sub.handle(SubEvent::Dive, &mut log, 99)),
        no_air
    );
    assert_eq!(
        message(&mut || Sub::tick_all(&mut [sub.clone()], &mut log, 11)),
        no_air
    );
    *sub.data_mut().ballast = 5;
    assert_eq!(message(&mut || _ = sub.tick(&mut log, 10)), None);
    assert_eq!(
        message(&mut || _ = sub.handle(SubEvent::Surface, &mut log, 0)),
        expected("the invariant of `Sub` does not hold: is_light || is_in!(Under)")
    );
    assert_eq!(message(&mut || _ = sub.stop(&mut log, 0)), None);
}

#[test]
fn a_call_that_fails_returns_its_error_and_checks_nothing() {
    tickstate::state_machine! {
        machine Valve(reading: Result<u8, ()>) {
            error ();
            state Open { level: u8 = 0; enter { *level = reading?; } invariant *level > 0; }
        }
    }
    assert_eq!(
        Valve::new().start_in(ValveState::Open, Err(())).unwrap(),
        Err(())
    );
    assert!(Valve::new().start(Ok(1)).is_ok());
}

#[test]
fn start_in_follows_an_initial_that_no_transition_does() {
    tickstate::state_machine! {
        #[allow(unreachable_state)]
        machine Kiln(is_hot: bool) {
            initial => Cold;
            state Firing {
                heat: u8 = 3;
                initial => if is_hot { Hot } else { Cold };
                state Cold { after 1 => Hot; }
                state Hot { after 1 => Cold; }
            }
        }
    }
    let mut kiln = Kiln::new();
    kiln.start_in(KilnState::Firing, true).unwrap();
    assert_eq!(kiln.state(), KilnState::Hot);
    assert_eq!(*kiln.as_firing().unwrap().heat, 3);
}
