//! Every type of clock, `after`, and `next_deadline`.

use std::time::Duration;

use tickstate::state_machine;

use crate::Log;

macro_rules! two_seconds {
    ($($name:ident($($clock:tt)*))*) => {
        state_machine! {$(
            machine $name() { clock dt: $($clock)*; state Wait { after 2s => Done; } final state Done {} }
        )*}
    };
}

two_seconds! {
    Single(f32) Double(f64) Exact(Duration) Byte(u8 in ms) Word(u16 in us) Long(u64 in ns) Size(usize in s)
}

#[test]
fn two_seconds_are_two_seconds_on_every_clock() {
    macro_rules! ticks {
        ($machine:ident, $step:expr) => {{
            let mut machine = $machine::new();
            machine.start();
            (1..10_000).find(|_| machine.tick($step).changed())
        }};
    }
    assert_eq!(ticks!(Single, 1.0 / 60.0), Some(120));
    assert_eq!(ticks!(Single, 0.001), Some(2000));
    assert_eq!(ticks!(Double, 0.1), Some(20));
    assert_eq!(ticks!(Exact, Duration::from_millis(3)), Some(667));
    assert_eq!(ticks!(Byte, 250), Some(8));
    assert_eq!(ticks!(Word, 50_000), Some(40));
    assert_eq!(ticks!(Long, 1_999_999_999), Some(2));
    assert_eq!(ticks!(Size, 1), Some(2));
}

#[test]
fn a_negative_or_nan_step_counts_as_zero() {
    let mut machine = Single::new();
    for step in [1.5, -9.0, f32::NAN, f32::NEG_INFINITY] {
        machine.tick(step);
        assert_eq!(machine.next_deadline(), Some(0.5));
    }
    assert!(machine.tick(f32::INFINITY).changed());
}

#[test]
fn timers_saturate() {
    state_machine! {
        machine Small(go: bool) { clock dt: u8; state Wait { after 200 if go => Done; } final state Done {} }
        machine Large(go: bool) { clock dt: core::time::Duration; state Wait { after 1h if go => Done; } final state Done {} }
    }
    let (mut small, mut large) = (Small::new(), Large::new());
    for _ in 0..2 {
        small.tick(129, false);
        large.tick(Duration::MAX, false);
    }
    assert!(small.tick(0, true).changed() && large.tick(Duration::ZERO, true).changed());
}

#[test]
fn a_clock_may_be_an_alias() {
    type Seconds = f32;
    type Millis = u16;
    type Span = Duration;
    state_machine! {
        machine A() { clock dt: Seconds; state Wait { after 500ms => Wait; } }
        machine B() { clock dt: Millis in ms; state Wait { after 1.5s => Wait; } }
        machine C() { clock dt: Span; state Wait { after 500ms => Wait; } }
    }
    let (mut a, mut b, mut c) = (A::new(), B::new(), C::new());
    a.tick(0.25);
    b.tick(250);
    c.tick(Span::from_millis(250));
    assert_eq!(
        (a.next_deadline(), b.next_deadline(), c.next_deadline()),
        (Some(0.25), Some(1250), Some(Span::from_millis(250)))
    );
}

#[test]
fn a_delay_is_evaluated_once_after_enter() {
    state_machine! {
        machine Backoff(log: &mut Log) {
            clock dt: Duration;
            tries: u32 = 0;
            state Wait {
                enter { *tries += 1; }
                after { log.push(*tries); Duration::from_secs(1) * *tries } => Wait;
            }
        }
    }
    let (mut backoff, mut log) = (Backoff::new(), Log::default());
    backoff.start(&mut log);
    let fired = [(); 6].map(|()| backoff.tick(Duration::from_secs(1), &mut log).changed());
    assert_eq!(fired, [true, false, true, false, false, true]);
    assert_eq!(log.take(), "1, 2, 3, 4");
}

#[test]
fn an_after_is_taken_once_in_a_visit_and_then_has_no_deadline() {
    state_machine! {
        machine Kettle(log: &mut Log) {
            clock dt: u32 in ms;
            state On {
                after 1s => Off;
                state Heating { after 100ms do { log.push(dt); }; after 300ms => stay; }
            }
            final state Off {}
        }
    }
    let (mut kettle, mut log) = (Kettle::new(), Log::default());
    assert_eq!(kettle.next_deadline(), None);
    kettle.start(&mut log);
    let mut sleeps = Vec::new();
    while let Some(sleep) = kettle.next_deadline() {
        sleeps.push(sleep);
        assert!(kettle.tick(sleep, &mut log).handled());
    }
    assert_eq!((sleeps, log.take().as_str()), (vec![100, 200, 700], "100"));
}

#[test]
fn sleeping_until_a_float_deadline_always_reaches_it() {
    state_machine! {
        machine Nap(length: f32) { clock dt: f32; state Wait { after length => Done; } final state Done {} }
    }
    for n in 1..500_u16 {
        let (mut nap, length) = (Nap::new(), f32::from(n) * 0.37);
        nap.tick(0.013, length);
        nap.tick(nap.next_deadline().unwrap(), length);
        assert!(nap.is_finished(), "{length}");
    }
}

#[test]
fn without_a_clock_each_tick_counts_one() {
    const WAIT: usize = 2;
    state_machine! {
        machine Counted() { state A { after 3 => B; } state B { after WAIT => A; } }
    }
    let mut counted = Counted::new();
    counted.start();
    assert_eq!(
        [(); 5].map(|()| counted.tick().changed()),
        [false, false, true, false, true]
    );
}
