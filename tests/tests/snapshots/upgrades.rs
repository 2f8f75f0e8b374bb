//! A snapshot opens in a later version of its machine, or says why it cannot.

use serde::{Deserialize, Serialize};
use tickstate::{Status, state_machine};

use crate::{assert_refused, reloaded};

state_machine! {
    #[derive(Serialize)]
    machine Before(log: &mut Vec<&'static str>) {
        events { Next, Pause, Back }
        signals { Ping, Pong(u8) }
        requests { switch Work {} switch Rest {} }
        score: u32 = 5;
        on signal _ do {};

        state Busy {
            tags [Work];
            on Pause => Paused;
            state One { on Next => Two { item: 7, spare: 8 }; }
            state Two { item: u8; spare: u8; }
        }
        state Paused {
            tags [Rest];
            after 1 do { log.push("first"); };
            after 3 do { log.push("third"); };
            on Back => history(Busy);
        }
    }

    /// Everything is in another order, and there is one more of each.
    #[derive(Deserialize)]
    machine After(log: &mut Vec<&'static str>) {
        events { Next, Pause, Back }
        signals { Added, Pong(u8), Ping }
        requests { switch Idle {} switch Rest {} switch Work {} }
        lives: u8 = 3;
        score: u32 = 0;
        on_enter(_) { log.push("enter"); }
        on signal Pong(2) do { log.push("pong"); };
        on signal _ do {};

        state Fresh { tags [Idle]; on Next => Busy; }
        state Paused {
            tags [Rest];
            on Back => history(Busy);
            after 3 do { log.push("third"); };
            after 2 do { log.push("second"); };
            after 1 do { log.push("first"); };
        }
        state Busy {
            tags [Work];
            effort: u8 = 40 + 2;
            on Pause => Paused;
            state Two { spare: u8; added: bool = true; item: u8; after log.len() + 2 => One; }
            initial state One { on Next => Two { item: 0, spare: 0 }; }
        }
    }
}

fn before(events: &[BeforeEvent]) -> Before {
    let mut machine = Before::new();
    events
        .iter()
        .for_each(|&event| _ = machine.handle(event, &mut Vec::new()));
    machine
}

#[test]
fn states_fields_signals_requests_and_transitions_may_be_reordered_and_added() {
    let mut old = before(&[BeforeEvent::Next, BeforeEvent::Pause]);
    old.tick(&mut Vec::new());
    old.signal(BeforeSignal::Pong(2));
    old.request(BeforeRequest::Rest);
    for mut new in reloaded::<After>(&old) {
        assert_eq!(new.state(), AfterState::Paused);
        assert_eq!((*new.data().score, *new.data().lives), (5, 3));
        assert_eq!(
            AfterRequest::ALL.map(|one| new.status(one)),
            [Status::Idle, Status::Waiting, Status::Idle]
        );
        let mut log = Vec::new();
        new.tick(&mut log);
        new.tick(&mut log);
        assert_eq!(log, ["pong", "second", "third"]);
        new.handle(AfterEvent::Back, &mut log);
        let two = new.as_two().unwrap();
        assert_eq!((*two.item, *two.spare, *two.added), (7, 8, true));
        assert_eq!(*new.as_busy().unwrap().effort, 42);
    }
}

#[test]
fn a_new_timer_starts_at_zero() {
    let mut old = before(&[BeforeEvent::Next]);
    (0..9).for_each(|_| _ = old.tick(&mut Vec::new()));
    for mut new in reloaded::<After>(&old) {
        new.tick(&mut Vec::new());
        assert_eq!(
            (new.state(), new.next_deadline()),
            (AfterState::Two, Some(1))
        );
        new.tick(&mut Vec::new());
        assert_eq!(new.state(), AfterState::One);
    }
}

state_machine! {
    #[derive(Serialize)]
    parallel machine Pair() {
        state Legs { after 5 do {}; }
        state Arms {}
    }
}

fn pair() -> Pair {
    let mut pair = Pair::new();
    pair.tick();
    pair
}

#[test]
fn a_delay_may_change_or_go() {
    state_machine! {
        #[derive(Deserialize)]
        parallel machine Slower() { state Legs { after 8 do {}; } state Arms {} }
        #[derive(Deserialize)]
        parallel machine Untimed() { state Legs {} state Arms {} }
    }
    assert!(
        reloaded::<Slower>(&pair())
            .iter()
            .all(|new| new.next_deadline() == Some(7))
    );
    assert!(
        reloaded::<Untimed>(&pair())
            .iter()
            .all(|new| new.is_in(UntimedState::Legs))
    );
}

#[test]
fn what_cannot_be_is_named_in_every_format() {
    state_machine! {
        #[derive(Deserialize)]
        parallel machine Region() { state Legs {} state Arms {} state Head {} }
        #[derive(Deserialize)]
        #[allow(dead_end)]
        parallel machine Children() { state Legs { state Walking {} } state Arms {} }
        #[derive(Deserialize)]
        parallel machine Renamed() { state Feet {} state Arms {} }
        #[derive(Deserialize)]
        parallel machine Needy(speed: u8) { state Legs { pace: u8 = speed; } state Arms {} }
        #[derive(Deserialize)]
        machine Turns() { state Legs { after 1 => Arms; } state Arms { after 1 => Legs; } }
    }
    assert_refused!(
        pair(),
        Region,
        "the region `Head` is not active, but its parallel state is"
    );
    assert_refused!(
        pair(),
        Children,
        "`Legs` is active, but none of its children is"
    );
    assert_refused!(pair(), Renamed, "unknown state `Legs`");
    assert_refused!(pair(), Needy, "missing field `pace` of `Legs`");
    assert_refused!(pair(), Turns, "`Legs` and `Arms` cannot both be active");
}

#[test]
fn previous_survives_a_longer_list_of_exceptions() {
    state_machine! {
        #[derive(Serialize)]
        machine Old() {
            state Working { task: u8 = 0; enter { *task += 1; } after 1 => Charging; }
            state Charging { after 1 => previous(except Charging); }
        }
        #[derive(Deserialize)]
        machine Longer() {
            state Working { task: u8 = 0; enter { *task += 1; } after 1 => Queueing; }
            state Queueing { after 1 => Charging; }
            state Charging { after 1 => previous(except Queueing, Charging); }
        }
    }
    let mut old = Old::new();
    old.tick();
    for mut new in reloaded::<Longer>(&old) {
        new.tick();
        assert_eq!(*new.as_working().unwrap().task, 2);
    }
}
