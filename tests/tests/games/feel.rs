//! Cooldowns, signals that last, eager hooks and `next`.

use tickstate::{Timed, state_machine};

use crate::Log;

state_machine! {
    machine Caster(log: &mut Log, grounded: bool) {
        clock dt: u32 in ms;
        events { Cast }
        signals { #[lasts(100ms)] Jump }

        state Ready {
            #[cooldown(1s)]
            on Cast if { log.push("guard"); true } => next;
            on signal Jump if grounded do { log.push("jump"); };
        }
        state Windup { after 10ms => next; }
        state Release {
            tick { log.push("late"); }
            #[eager]
            tick { log.push("eager"); }
            after 20ms => Ready;
        }
    }
}

#[test]
fn a_cooldown_runs_in_any_state_and_keeps_the_guard_from_running() {
    let (mut caster, mut log) = (Caster::new(), Log::default());
    caster.handle(CasterEvent::Cast, &mut log, true);
    for _ in 0..2 {
        caster.tick(499, &mut log, true);
    }
    log.take();
    assert!(!caster.handle(CasterEvent::Cast, &mut log, true).handled());
    assert_eq!((log.take().as_str(), caster.next_wake()), ("", Some(2)));
    caster.tick(2, &mut log, true);
    assert!(caster.handle(CasterEvent::Cast, &mut log, true).changed());
}

#[test]
fn each_tick_that_begins_in_time_sees_a_signal_until_one_takes_it() {
    for (step, expected) in [(99, "jump"), (100, "")] {
        let (mut caster, mut log) = (Caster::new(), Log::default());
        caster.signal(CasterSignal::Jump);
        caster.tick(step, &mut log, false);
        for _ in 0..2 {
            caster.tick(0, &mut log, true);
        }
        assert_eq!(log.take(), expected);
    }
}

#[test]
fn an_eager_hook_also_runs_in_the_tick_that_entered_its_state() {
    let (mut caster, mut log) = (Caster::new(), Log::default());
    caster.handle(CasterEvent::Cast, &mut log, true);
    for _ in 0..2 {
        caster.tick(10, &mut log, true);
    }
    assert_eq!(log.take(), "guard, eager, late, eager");
}
