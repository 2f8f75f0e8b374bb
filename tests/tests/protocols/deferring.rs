//! `defer`, `pass` and `accepts`.

use tickstate::{Handles, state_machine};

use crate::{Fault, Log, failing, fault};

/// It cannot be cloned.
#[derive(Debug, PartialEq)]
struct Packet(u8);

state_machine! {
    #[deny(unhandled_event)]
    machine Link(log: &mut Log) {
        error Fault;
        limits { deferred: 3 }
        events<'a> { Send(Packet), Ping, Raw(&'a [u8]), Up }
        on Raw(_) | Up => stay;

        state Down {
            on Send(Packet(0)) do { log.push("empty"); };
            defer Send(_) | Ping;
            on Up => Slow;
        }
        state Slow {
            defer Send(packet) if packet.0 > 5;
            on Send(packet) do { log.run(format!("slow {}", packet.0))?; };
            on Ping => stay;
            on Up => Fast;
        }
        state Fast {
            enter { raise!(Ping); }
            on Ping do { log.push("raised"); };
            on Send(Packet(9)) => Down;
            on Send(packet) do { log.run(format!("fast {}", packet.0))?; };
        }
    }
}

fn link(packets: &[u8], log: &mut Log) -> Link {
    let mut link = Link::new();
    for &packet in packets {
        assert!(
            link.handle(LinkEvent::Send(Packet(packet)), log)
                .unwrap()
                .handled()
        );
    }
    link
}

#[test]
fn kept_events_come_back_oldest_first_and_keep_their_places() {
    let mut log = Log::default();
    let mut link = link(&[7, 0, 1, 6], &mut log);
    link.handle(LinkEvent::Raw(&[1]), &mut log).unwrap();
    assert_eq!(log.take(), "empty");
    link.handle(LinkEvent::Up, &mut log).unwrap();
    link.handle(LinkEvent::Send(Packet(8)), &mut log).unwrap();
    assert_eq!(log.take(), "slow 1");
    link.handle(LinkEvent::Up, &mut log).unwrap();
    assert_eq!(log.take(), "raised, fast 7, fast 6, fast 8");
}

#[test]
fn a_kept_event_that_changes_state_leaves_the_rest_to_the_new_state() {
    let mut log = Log::default();
    let mut link = link(&[9, 6], &mut log);
    for _ in 0..2 {
        link.handle(LinkEvent::Up, &mut log).unwrap();
    }
    assert_eq!(
        (log.take().as_str(), link.state()),
        ("raised", LinkState::Down)
    );
    for _ in 0..2 {
        link.handle(LinkEvent::Up, &mut log).unwrap();
    }
    assert_eq!(log.take(), "raised, fast 6");
}

#[test]
fn an_event_with_no_room_is_given_back_and_stop_forgets_the_rest() {
    let mut log = Log::default();
    let mut link = link(&[1, 2, 3], &mut log);
    let step = link.handle(LinkEvent::Send(Packet(4)), &mut log).unwrap();
    assert!(step.overflowed() && !step.handled());
    assert!(matches!(
        step.into_refused(),
        Some(LinkEvent::Send(Packet(4)))
    ));
    assert!(link.stop(&mut log).unwrap().into_refused().is_none());
    link.start(&mut log).unwrap();
    link.handle(LinkEvent::Up, &mut log).unwrap();
    assert_eq!(log.take(), "");
}

#[test]
fn offers_that_an_error_cut_short_come_before_the_next_event() {
    use tickstate::Timed;
    let mut log = failing(&["slow 1"]);
    let mut link = link(&[1, 2, 3], &mut log);
    assert_eq!(
        link.handle(LinkEvent::Up, &mut log).map(drop),
        fault("slow 1")
    );
    assert_eq!(link.next_wake(), Some(0));
    link.handle(LinkEvent::Send(Packet(4)), &mut log).unwrap();
    assert_eq!(
        (log.take().as_str(), link.next_wake()),
        ("slow 1, slow 2, slow 3, slow 4", None)
    );
}

#[derive(Clone, Debug, PartialEq)]
enum Input {
    Job(u8),
    Open,
    Listen,
}

state_machine! {
    #[derive(Clone, PartialEq, Debug)]
    parallel machine Desk() {
        events = Input;
        actions { Did(u8), Heard(u8) }
        limits { deferred: 1 }
        state Door { state Shut { defer Job(_); on Open => Wide; } #[allow(dead_end)] state Wide { on Job(n) do [Did(n)]; } }
        state Ear { state Deaf { on Listen => Keen; } state Keen { on Job(n) if n > 5 do [Heard(n)]; on Listen => Deaf; } }
    }
}

#[test]
fn a_transition_in_any_region_wins_over_a_defer() {
    let mut desk = Desk::new();
    let mut send = |event| {
        Vec::from_iter(desk.handle(event).into_iter().map(|it| match it {
            DeskAction::Did(n) => n,
            DeskAction::Heard(n) => 100 + n,
        }))
    };
    let events = [
        Input::Job(7),
        Input::Listen,
        Input::Job(8),
        Input::Job(1),
        Input::Open,
    ];
    assert_eq!(
        events.map(&mut send),
        [vec![], vec![107], vec![108], vec![], vec![1]]
    );
}

#[test]
fn kept_events_are_part_of_the_machine() {
    let mut desk = Desk::new();
    let _ = desk.start();
    let empty = desk.clone();
    let _ = desk.handle(Input::Job(1));
    assert!(desk != empty && desk == desk.clone());
    assert_eq!(
        desk.handle(Input::Job(2)).take_refused(),
        Some(Input::Job(2))
    );
}

state_machine! {
    machine Tap(log: &mut Log) {
        events { Data(Packet), Key(char, &'static str), Unused }
        state Outer {
            on Data(packet) => Done { packet };
            on Key(mut key, "up") if false do { key.make_ascii_uppercase(); log.push(key); };
            state Inner {
                on Data(packet) => pass do { log.push(packet.0); };
                on Data(Packet(n)) => if n == 1 { stay } else { pass do { log.push("leaf"); } } do { log.push("second"); };
                on Key('a'..='z', _) => stay;
            }
        }
        state Done { packet: Packet; on _ => Outer; }
    }
}

#[test]
fn pass_lends_the_payload_and_lets_the_event_go_on() {
    let mut log = Log::default();
    let mut tap = Tap::new();
    tap.handle(TapEvent::Data(Packet(1)), &mut log);
    assert_eq!(
        (log.take().as_str(), tap.state()),
        ("1, second", TapState::Inner)
    );
    tap.handle(TapEvent::Data(Packet(2)), &mut log);
    assert_eq!(
        (log.take().as_str(), tap.as_done().unwrap().packet),
        ("2, leaf, second", &Packet(2))
    );
}

#[test]
fn accepts_matches_patterns_and_runs_no_guard() {
    let events = [
        TapEvent::Data(Packet(2)),
        TapEvent::Key('a', ""),
        TapEvent::Key('1', "up"),
        TapEvent::Key('1', ""),
        TapEvent::Unused,
    ];
    let mut tap = Tap::new();
    let accepted = |tap: &Tap| events.each_ref().map(|it| tap.accepts(it));
    assert_eq!(accepted(&tap), [false; 5]);
    tap.start(&mut Log::default());
    assert_eq!(accepted(&tap), [true, true, true, false, false]);
    tap.handle(TapEvent::Data(Packet(2)), &mut Log::default());
    assert_eq!(accepted(&tap), [true; 5]);
    assert!(link(&[1], &mut Log::default()).accepts(&LinkEvent::Ping));
}
