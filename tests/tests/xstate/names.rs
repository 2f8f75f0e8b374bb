//! Spellings, and what the block adds to a file.

use tickstate::state_machine;

use crate::{actions, send};

state_machine! {
    machine Odd(jam: bool) {
        include xstate "charts/names.json";
        condition open = true;
        condition locked = false;
        condition jammed = jam;
    }

    machine Old() {
        include xstate "charts/version4.json";
        condition allowed = true;
    }

    machine Form(tries: &mut u32) {
        include xstate "charts/data.json";
        events { Submit(u32) }
        actions {
            Notify { text: &'static str, show_for: u8 },
            StartPost { headers: &'static str },
            InlineFormSendingExit0,
        }
        condition over_limit_3 = *tries > 3;
        state Sending { enter { *tries += 4; } }
    }

    machine Bare() { include xstate "charts/bare.json"; }
}

#[test]
fn a_name_parses_to_its_own_variant_or_the_narrowest_wildcard() {
    for (text, event, name) in [
        ("key.up.shift", OddEvent::KeyUpShift, "key.up.shift"),
        ("key.up.ctrl", OddEvent::KeyUpAny, "key.up.*"),
        ("key.up", OddEvent::KeyUpAny, "key.up.*"),
        ("key.upper", OddEvent::KeyAny, "key.*"),
        ("keys", OddEvent::Any, "*"),
        ("go home", OddEvent::GoHome2, "go home"),
    ] {
        assert_eq!((text.parse(), event.name()), (Ok(event), name));
    }
    assert!("open".parse::<OldEvent>().is_err());
}

#[test]
fn wildcards_are_tried_after_the_name_and_from_the_narrowest() {
    let mut m = Odd::new();
    assert_eq!(send!(m, "key.up.ctrl", false), "up");
    assert_eq!(send!(m, "key.up.ctrl", true), "key");
    assert_eq!(send!(m, "mouse", false), "any");
    assert_eq!(
        send!(m, "key.up.shift", false),
        "b1.1, b11, 🎉, 🔥, , self, Err"
    );
}

#[test]
fn states_whose_rust_names_would_collide_stay_apart() {
    let mut m = Odd::new();
    let _ = m.start(false);
    let mut seen = vec![m.active().next().unwrap().name()];
    for event in ["go home", "GO_HOME", "err", "next", "next"] {
        let _ = m.handle(event.parse().unwrap(), false);
        seen.push(m.active().next().unwrap().name());
    }
    assert_eq!(seen, ["root", "b1.1", "b11", "🙂", "a", "aIdle"]);
    assert_eq!(
        (OddState::B11.name(), OddState::B11_2.name()),
        ("b11", "b1.1")
    );
}

#[test]
fn the_spellings_of_xstate_4_are_read() {
    let mut m = Old::new();
    assert_eq!(send!(m, "OPEN"), "");
    assert_eq!(send!(m, "KNOCK"), "creak");
    assert_eq!(send!(m, "TURN"), "click");
    assert_eq!(
        send!(m, "OPEN"),
        "creak, xstate.start.motor, xstate.start.beep"
    );
    assert_eq!("xstate.done.actor.motor".parse(), Ok(OldEvent::MotorDone));
    assert_eq!(
        send!(m, "done.invoke.motor"),
        "slam, xstate.stop.motor, xstate.stop.beep"
    );
    assert!(m.is_in(OldState::Shut));
}

#[test]
fn the_block_adds_payloads_and_hooks() {
    let mut m = Form::new();
    let mut tries = 0;
    assert_eq!(actions!(m.start(&mut tries)), "boot");
    let mut step = m.handle(FormEvent::Submit(7), &mut tries).into_iter();
    assert!(matches!(
        step.next(),
        Some(FormAction::StartPost {
            headers: r#"["a","b"]"#
        })
    ));
    assert!(!m.handle(FormEvent::PostError, &mut tries).handled());
    assert_eq!(
        actions!(m.handle(FormEvent::PostDone, &mut tries)),
        "inline:form.sending#exit[0], xstate.stop.post"
    );
    let mut step = m.handle(FormEvent::Submit(7), &mut tries).into_iter();
    assert!(matches!(
        step.next(),
        Some(FormAction::Notify {
            text: "Too many",
            show_for: 2
        })
    ));
    assert!("SUBMIT".parse::<FormEvent>().is_err());
}

#[test]
fn a_chart_with_no_events_or_actions_has_the_same_api() {
    let mut m = Bare::new();
    assert_eq!(actions!(m.start()), "");
    assert!(
        "go".parse::<BareEvent>()
            .map(|event| m.handle(event))
            .is_err()
    );
    assert_eq!(m.state().name(), "only");
}
