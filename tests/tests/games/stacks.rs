//! `push`, `pop` and `unwind`.

use tickstate::state_machine;

use self::UnitEvent::*;
use crate::Log;

/// Not `Clone`.
struct Tool(u8);

state_machine! {
    machine Unit(log: &mut Log) {
        limits { stack: 2 }
        events { Stun, Fall, Wake, Reset, Recall }
        on Stun => push Stunned;
        on Reset => unwind Idle;
        on Wake => pop else Work;
        on_exit(state) { log.push(format!("-{state}")); }

        state Work {
            tool: Tool = Tool(7);
            suspend { log.push("suspend"); tool.0 += 1; }
            resume { log.push(format!("resume {}", tool.0)); }
            state Dig { after 3 => Rest; }
            state Rest {}
        }
        state Stunned { on Fall => Down; }
        state Down { state Flat { on Recall => push history(Down); } }
        state Idle {}
    }

    machine Once() {
        events { Stun }
        state Work { load: u64 = 0; on Stun => push Stunned; }
        state Stunned { after 1 => pop; }
    }
}

fn after(events: &[UnitEvent]) -> (Unit, Log) {
    let (mut unit, mut log) = (Unit::new(), Log::default());
    for &event in events {
        unit.handle(event, &mut log);
    }
    (unit, log)
}

#[test]
fn timers_stop_and_fields_come_back() {
    let (mut unit, mut log) = after(&[]);
    unit.tick(&mut log);
    unit.handle(Stun, &mut log);
    for _ in 0..9 {
        unit.tick(&mut log);
    }
    unit.handle(Fall, &mut log);
    unit.handle(Wake, &mut log);
    assert_eq!(log.take(), "suspend, -Stunned, -Flat, -Down, resume 8");
    assert_eq!(
        (unit.state(), unit.next_deadline()),
        (UnitState::Dig, Some(2))
    );
}

#[test]
fn a_pop_with_nothing_suspended_takes_its_else() {
    let (unit, mut log) = after(&[Reset, Wake]);
    assert_eq!(
        (unit.state(), log.take().as_str()),
        (UnitState::Dig, "-Dig, -Work, -Idle")
    );
}

#[test]
fn unwind_and_stop_exit_all_that_is_suspended_latest_first() {
    let expected = "suspend, -Stunned, -Stunned, -Dig, -Work";
    assert_eq!(after(&[Stun, Stun, Reset]).1.take(), expected);
    let (mut unit, mut log) = after(&[Stun, Stun]);
    unit.stop(&mut log);
    assert_eq!(log.take(), expected);
}

#[test]
fn a_push_with_no_room_is_not_taken() {
    let (mut unit, mut log) = after(&[Stun, Fall, Recall]);
    let step = unit.handle(Stun, &mut log);
    assert_eq!(
        (step.overflowed(), step.changed(), unit.state()),
        (true, false, UnitState::Flat)
    );
}

#[test]
fn a_stack_has_no_more_room_than_it_can_need() {
    // The active state and one suspended state, each with a `u64` and a tag, and the height.
    assert!(size_of::<Once>() <= 40, "{}", size_of::<Once>());
}

#[test]
fn a_completion_that_is_owed_waits_on_the_stack() {
    state_machine! {
        machine Errand(stunned: bool) {
            limits { cascade: 1 }
            when stunned => push Stunned;
            state Work {
                on done if !stunned => Home;
                state Begin { always => End; }
                final state End {}
            }
            state Stunned { after 1 => pop; }
            final state Home {}
        }
    }
    let mut errand = Errand::new();
    assert!(errand.start(false).overflowed());
    errand.tick(true);
    errand.tick(false);
    assert_eq!(errand.state(), ErrandState::Home);
}
