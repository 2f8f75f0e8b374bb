//! `every`, `#[carry_over]`, `elapsed!`, rates and `next_wake`.

use std::time::Duration;

use tickstate::{Timed, state_machine};

use crate::Log;

/// How often a 100 ms `every`, a ring that carries over and one that does not fire in a minute.
macro_rules! beats {
    ($clock:ty => $steps:expr) => {{
        state_machine! {
            machine Exact(beats: &mut [u32; 3]) {
                #[carry_over]
                clock dt: $clock;
                every 100ms do { beats[0] += 1; };
                state A { after 100ms => B do { beats[1] += 1; }; }
                state B { after 100ms => A do { beats[1] += 1; }; }
            }
            machine Slow(beats: &mut [u32; 3]) {
                clock dt: $clock;
                state A { after 100ms => A do { beats[2] += 1; }; }
            }
        }
        let mut beats = [0; 3];
        let mut exact = Exact::new();
        let mut slow = Slow::new();
        for dt in $steps {
            exact.tick(dt, &mut beats);
            slow.tick(dt, &mut beats);
        }
        beats
    }};
}

#[test]
fn periods_and_carried_timers_do_not_drift() {
    let frame = |at: u64| Duration::from_millis((at + 1) * 1000 / 60 - at * 1000 / 60);
    assert_eq!(beats!(Duration => (0..3600).map(frame))[..2], [600, 600]);
    assert_eq!(beats!(f32 => [1.0 / 60.0; 3600])[..2], [600, 600]);
    assert_eq!(beats!(f32 => [0.01; 6000]), [600, 600, 600]);
    assert_eq!(beats!(f64 => [0.016; 3750]), [600, 600, 535]);
}

state_machine! {
    machine Pulse(open: bool, log: &mut Log) {
        clock dt: u8 in ms;
        limits { cascade: 4 }
        state On {
            every 10ms if open => stay do { log.push(elapsed!(On)); };
            when true do { log.push("next"); };
        }
    }
}

#[test]
fn a_long_tick_fires_up_to_the_limit_and_owes_the_rest() {
    let mut log = Log::default();
    let mut pulse = Pulse::new();
    assert!(pulse.tick(65, true, &mut log).overflowed());
    assert_eq!(
        (log.take().as_str(), pulse.next_wake()),
        ("65, 65, 65, 65", Some(0))
    );
    assert!(!pulse.tick(0, true, &mut log).overflowed());
    assert_eq!(
        (log.take().as_str(), pulse.next_wake()),
        ("65, 65", Some(5))
    );
}

#[test]
fn a_period_whose_guard_fails_is_spent() {
    let mut log = Log::default();
    let mut pulse = Pulse::new();
    pulse.tick(25, false, &mut log);
    pulse.tick(4, true, &mut log);
    pulse.tick(1, true, &mut log);
    assert_eq!(log.take(), "next, next, 30");
    (0..1000).for_each(|_| assert!(pulse.tick(10, true, &mut log).handled()));
    assert_eq!(
        (log.entries.len(), log.entries[999].as_str()),
        (1000, "255"),
        "a narrow clock goes on counting periods"
    );
}

#[test]
fn a_period_waits_for_room_for_its_actions() {
    state_machine! {
        machine Beat() {
            clock dt: u32;
            actions { Tick }
            limits { actions: 5 }
            state On { every 1 + 1 do [Tick]; }
        }
    }
    let mut beat = Beat::new();
    assert_eq!([14, 0].map(|dt| beat.tick(dt).actions().len()), [5, 2]);
}

#[test]
fn only_a_timer_that_is_taken_as_it_falls_due_carries_over() {
    state_machine! {
        machine Gate(open: bool) {
            #[carry_over]
            clock dt: u32 in ms;
            state Wait { after 10ms if open => Run; }
            state Run { after 100ms => Wait; state Step { after 20ms => Step; } }
        }
    }
    let deadline = |ticks: &[(u32, bool)]| {
        let mut gate = Gate::new();
        ticks.iter().for_each(|&(dt, open)| _ = gate.tick(dt, open));
        gate.next_deadline()
    };
    assert_eq!(deadline(&[(13, true)]), Some(17));
    assert_eq!(deadline(&[(13, false), (2, true)]), Some(20));
    assert_eq!(
        deadline(&[(10, true), (65, true), (0, true), (0, true)]),
        Some(15),
        "a ring catches up"
    );
}

#[test]
fn elapsed_is_current_wherever_it_is_read() {
    macro_rules! elapsed {
        ($own:expr) => {
            $own * 2
        };
    }
    state_machine! {
        machine Watch(log: &mut Log) {
            state Outer {
                when elapsed!(Outer) == 3 => End;
                state First { when elapsed!(First) >= 1 => Second; }
                state Second { exit { log.push(format!("{} {} {}", elapsed!(Second), elapsed!(Root), elapsed!(21))); } }
            }
            final state End {}
        }
    }
    let mut log = Log::default();
    let mut watch = Watch::new();
    (0..3).for_each(|_| _ = watch.tick(&mut log));
    assert_eq!(log.take(), "2 3 42");
}

#[test]
fn a_delay_rounds_up_to_whole_counts_at_any_rate() {
    state_machine! {
        machine Rtc() { clock dt: u32 in 32768hz; state A { after 1s => B; } state B { after 100ms => A; } }
        machine Fast() { clock dt: u64 in 1.5MHz; state A { after 1us => A; } }
    }
    let mut rtc = Rtc::new();
    let mut log = tickstate::Log::<2>::new();
    rtc.start();
    assert_eq!(rtc.next_deadline(), Some(32768));
    rtc.observed(&mut log).tick(32768);
    assert_eq!(rtc.next_deadline(), Some(3277));
    assert_eq!(
        log.transitions(Rtc::GRAPH).next().unwrap().time,
        1.0,
        "an observer is told seconds"
    );
    assert_eq!(Rtc::GRAPH.transition(1).unwrap().to_string(), "after 100ms");
    let mut fast = Fast::new();
    fast.start();
    assert_eq!(fast.next_deadline(), Some(2));
}

#[test]
fn next_wake_skips_a_timer_that_waits_for_its_guard_and_sees_a_signal() {
    state_machine! {
        machine Nap(ready: bool) {
            clock dt: u32 in ms;
            signals { Poke }
            state A { after 10ms if ready => B; after 50ms => B; on signal Poke => stay; }
            final state B {}
        }
    }
    let mut nap = Nap::new();
    nap.tick(20, false);
    assert_eq!((nap.next_deadline(), nap.next_wake()), (Some(0), Some(30)));
    nap.signal(NapSignal::Poke);
    assert_eq!(nap.next_wake(), Some(0));
    nap.tick(30, false);
    nap.signal(NapSignal::Poke);
    assert_eq!(nap.next_wake(), None);
}

#[test]
fn next_wake_is_zero_while_the_arbiter_has_a_step() {
    state_machine! {
        machine Lift(windy: bool) {
            requests { state High { priority: 1 } switch Low }
            subsets { Windy without [Top] while windy; }
            state Ground { tags [Low]; link Rising; }
            state Rising { link Top; then Ground; }
            state Top { tags [High]; link Ground; }
        }
    }
    let ticks_to_rest = |lift: &mut Lift, windy| {
        (0..9)
            .take_while(|_| lift.next_wake().inspect(|_| _ = lift.tick(windy)).is_some())
            .count()
    };
    let mut lift = Lift::new();
    lift.request(LiftRequest::High);
    assert_eq!(
        ticks_to_rest(&mut lift, true),
        1,
        "a blocked request is no cause to wake"
    );
    lift.tick(false);
    assert_eq!(
        (ticks_to_rest(&mut lift, false), lift.state()),
        (1, LiftState::Top)
    );
    lift.request(LiftRequest::Low);
    assert_eq!(lift.next_wake(), None, "nor is one that is outranked");
    lift.cancel(LiftRequest::High);
    assert_eq!(
        (ticks_to_rest(&mut lift, false), lift.state()),
        (1, LiftState::Ground)
    );
}
