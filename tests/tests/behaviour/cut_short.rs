//! A limit or a panic ends a call, and loses no completion.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use tickstate::state_machine;

use crate::Log;

state_machine! {
    machine Wash(fails: bool, log: &mut Log) {
        limits { cascade: 1 }
        events { Rinse, Spin }
        state Cycle {
            on done do { log.push("beep"); };
            state Soak { on Rinse => Drain; on Spin => Dry; }
            state Drain { always => Dry; }
            final state Dry { enter { if fails { resume_unwind(Box::new(())) } } }
        }
    }
}

/// What the next two ticks do.
fn goes_on(mut wash: Wash) -> String {
    let mut log = Log::default();
    wash.tick(false, &mut log);
    log.push("then");
    wash.tick(false, &mut log);
    log.take()
}

#[test]
fn the_call_after_a_limit_offers_the_completion_once() {
    let (mut wash, mut log) = (Wash::new(), Log::default());
    assert!(wash.handle(WashEvent::Rinse, false, &mut log).overflowed());
    assert_eq!(
        (log.take(), goes_on(wash)),
        ("".into(), "beep, then".into())
    );
}

#[test]
fn so_does_the_call_after_a_panic() {
    let mut wash = Wash::new();
    let call = AssertUnwindSafe(|| wash.handle(WashEvent::Spin, true, &mut Log::default()));
    assert!(catch_unwind(call).is_err());
    assert_eq!(goes_on(wash), "beep, then");
}

#[test]
fn tick_all_tells_which_machines_overflowed() {
    state_machine! {
        #[each_step]
        machine Top(#[each] spins: &bool) {
            state Left { always if *spins => Right; }
            state Right { always if *spins => Left; }
        }
    }
    let mut tops = [Top::new(), Top::new(), Top::new()];
    let mut overflowed = Vec::new();
    Top::tick_all(&mut tops, &[false, true, false], |index, step| {
        overflowed.extend(step.overflowed().then_some(index));
    });
    assert_eq!(overflowed, [1]);
}
