//! A machine as a state.

use tickstate::{Handles, state_machine};

use crate::Log;

state_machine! {
    machine Combat(log: &mut Log, reach: u32) {
        events { Hit(u32), Win, Flee }
        actions { Swing }
        blows: u32 = 0;
        condition ready = reach > 1;
        on_enter(state) { let _: CombatState = state; log.push(format!("+{state}")); }
        on_transition(from, to) { log.push(format!("{from}>{to}")); }
        on Win => Won;
        on Flee => Fled;

        state Chase { when ready && !is_in!(Strike) => Strike do [Swing]; }
        state Strike { on Hit(by) => Chase do { *blows += by; }; after 2 => Chase; }
        final state Won {}
        final state Fled {}
    }

    machine Orc(log: &mut Log, arm: u32) {
        clock dt: f32;
        events { Go, Ambush }
        condition ready = false;

        state Strike { on Go => Fight; on Ambush => Fight.Strike { blows: 9 }; when ready => Rematch; }
        state Fight = Combat(log, arm + 1) {
            on done Won => Root.Strike do { log.push(*blows); };
            on done Fled => Rematch;
        }
        state Rematch = Combat(log, 0) { on Go => history(Fight); }
    }
}

#[test]
fn its_states_are_the_hosts_and_carry_the_states_name() {
    let names: Vec<_> = OrcState::ALL.iter().map(|it| format!("{it:?}")).collect();
    assert_eq!(
        names[..5],
        ["Root", "Strike", "Fight", "FightChase", "FightStrike"]
    );
    assert_eq!(OrcState::RematchWon.parent(), Some(OrcState::Rematch));
    let (mut orc, mut log) = (Orc::new(), Log::default());
    let _ = orc.handle(OrcEvent::Ambush, &mut log, 0);
    assert_eq!(
        (orc.state(), *orc.as_fight().unwrap().blows),
        (OrcState::FightStrike, 9)
    );
}

#[test]
fn it_runs_with_its_own_names_hooks_and_ticks() {
    let (mut orc, mut log) = (Orc::new(), Log::default());
    let _ = orc.handle(OrcEvent::Go, &mut log, 0);
    assert_eq!(Vec::from_iter(orc.tick(9.0, &mut log, 0)), []);
    assert_eq!(
        Vec::from_iter(orc.tick(9.0, &mut log, 1)),
        [OrcAction::Swing]
    );
    let _ = orc.tick(9.0, &mut log, 1);
    assert_eq!(orc.state(), OrcState::FightStrike);
    let _ = orc.handle(OrcEvent::Hit(4), &mut log, 0);
    let _ = orc.handle(OrcEvent::Win, &mut log, 0);
    assert_eq!(
        log.take(),
        "+Chase, Chase>Strike, +Strike, Strike>Chase, +Chase, Chase>Won, +Won, 4"
    );
    assert_eq!(orc.state(), OrcState::Strike);
}

#[test]
fn a_finished_root_takes_no_more_transitions() {
    let (mut orc, mut log) = (Orc::new(), Log::default());
    for event in [OrcEvent::Go, OrcEvent::Flee, OrcEvent::Win, OrcEvent::Flee] {
        let _ = orc.handle(event, &mut log, 0);
    }
    assert_eq!(orc.state(), OrcState::RematchWon);
    assert!(!orc.accepts(&OrcEvent::Flee) && orc.accepts(&OrcEvent::Go));
}

#[test]
fn a_diagram_names_the_used_machine() {
    assert!(Orc::GRAPH.mermaid().to_string().contains("Fight = Combat"));
    assert!(Orc::GRAPH.dot().to_string().contains("Rematch = Combat"));
}

fn limit() -> u8 {
    3
}

mod library {
    tickstate::state_machine! {
        #[reusable]
        pub(crate) machine Above<T: PartialOrd>(value: &T, limit: T) where T: Copy {
            requests { switch Rest; }
            state Low { when *value > limit => High; link High; }
            final state High { tags [Rest]; }
        }

        #[reusable]
        pub(crate) machine Twice(value: u8) {
            state First = Above::<u8>(&value, crate::uses::limit()) { on done => next; }
            state Second = Above::<u16>(&value.into(), 10) { on done => next; }
            final state Both {}
        }
    }
}

state_machine! {
    machine Gauge(reads: &mut u8) {
        state Watch = library::Twice({ *reads += 1; *reads }) { on done => Off; }
        final state Off {}
    }
}

#[test]
fn uses_nest_across_modules_and_an_argument_is_evaluated_at_each_use() {
    let (mut gauge, mut reads) = (Gauge::new(), 0);
    for _ in 0..4 {
        gauge.tick(&mut reads);
    }
    assert_eq!((gauge.state(), reads), (GaugeState::WatchSecondLow, 4));
    gauge.request(GaugeRequest::Rest);
    gauge.tick(&mut reads);
    assert!(gauge.is_finished());
}
