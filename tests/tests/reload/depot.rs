//! Regions, history, timers, actions and the arbiter under edited rules.

use serde::{Deserialize, Serialize};
use tickstate::state_machine;

use crate::edited;

const FILE: &str = include_str!("depot.json");

struct Yard {
    fuel: u8,
    wind: f32,
}

const CALM: Yard = Yard {
    fuel: 50,
    wind: 0.0,
};

state_machine! {
    #[derive(Serialize, Deserialize)]
    machine Depot(yard: &Yard, log: &mut impl Extend<String>) {
        include "depot.json" reloadable;
        events { Deliver { load: String }, Close, Open }
        #[derive(Debug, PartialEq)]
        actions { Horn(u8), Bell }
        condition stormy = yard.wind > 9.0;
        on_transition(from, to) { log.extend([format!("{from}>{to}")]); }

        state Lifting { load: String; tries: u8; }
        state Gate { on Deliver { .. } do [Bell]; }
    }
}

fn rules(old: &str, new: &str) -> DepotRules {
    DepotRules::parse(edited(FILE, old, new)).unwrap()
}

fn lifting(rules: &DepotRules) -> Depot {
    let mut depot = Depot::new();
    let step = depot.handle_with(
        rules,
        DepotEvent::Deliver { load: "ore".into() },
        &CALM,
        &mut Vec::new(),
    );
    assert_eq!(
        step.into_iter().collect::<Vec<_>>(),
        [DepotAction::Bell],
        "the block's transition runs beside the rule"
    );
    depot
}

fn actions(depot: &mut Depot, rules: &DepotRules) -> Vec<DepotAction> {
    depot
        .tick_with(rules, &CALM, &mut Vec::new())
        .into_iter()
        .collect()
}

#[test]
fn constants_and_delays_change() {
    let text = edited(
        &edited(FILE, r#""after": 2"#, r#""after": 3"#),
        r#""value": 3"#,
        r#""value": 7"#,
    );
    let rules = DepotRules::parse(edited(&text, r#""value": 1 }"#, r#""value": 4 }"#)).unwrap();
    let mut depot = lifting(&rules);
    assert_eq!(
        (
            *depot.as_lifting().unwrap().tries,
            depot.next_deadline_with(&rules)
        ),
        (4, Some(3))
    );
    assert_eq!(
        [(); 4].map(|()| actions(&mut depot, &rules)),
        [vec![], vec![], vec![DepotAction::Horn(7)], vec![]]
    );
    assert_eq!(depot.next_deadline_with(&rules), None);
}

#[test]
fn a_snapshot_knows_that_a_rules_timer_has_fired() {
    let rules = DepotRules::default();
    let mut depot = lifting(&rules);
    assert_eq!([(); 2].map(|()| actions(&mut depot, &rules).len()), [0, 1]);
    let mut loaded: Depot = serde_json::from_str(&serde_json::to_string(&depot).unwrap()).unwrap();
    assert_eq!(actions(&mut loaded, &rules), []);
}

#[test]
fn a_script_is_rearranged_over_the_blocks_condition() {
    let rules = rules("[Tired] OR [Stormy]", "[Stormy] AND NOT [Tired]");
    let stops = |fuel, wind| {
        lifting(&rules)
            .tick_with(&rules, &Yard { fuel, wind }, &mut Vec::new())
            .changed()
    };
    assert_eq!(
        [stops(50, 0.0), stops(5, 20.0), stops(50, 20.0)],
        [false, false, true]
    );
}

#[test]
fn history_comes_back_with_its_fields() {
    let (rules, mut log) = (DepotRules::default(), Vec::new());
    let mut depot = lifting(&rules);
    for event in [DepotEvent::Close, DepotEvent::Open] {
        assert!(depot.handle_with(&rules, event, &CALM, &mut log).changed());
    }
    assert_eq!(log, ["Open>Shut", "Shut>Open"]);
    assert_eq!(depot.as_lifting().unwrap().load, "ore");
}

#[test]
fn costs_and_priorities_change_the_route() {
    let walk = |rules: &DepotRules, requests: &[DepotRequest]| {
        let (mut depot, mut log) = (Depot::new(), Vec::new());
        requests
            .iter()
            .for_each(|&request| _ = depot.request(request));
        (0..2).for_each(|_| _ = depot.tick_with(rules, &CALM, &mut log));
        log
    };
    let (park, both) = (
        [DepotRequest::Park],
        [DepotRequest::Park, DepotRequest::Wash],
    );
    assert_eq!(walk(&DepotRules::default(), &park), ["Gate>Bay", "Bay>Lot"]);
    assert_eq!(
        walk(&rules(r#""cost": 5"#, r#""cost": 0.5"#), &park),
        ["Gate>Lane", "Lane>Lot"]
    );
    assert_eq!(walk(&DepotRules::default(), &both), ["Gate>Bay"]);
    assert_eq!(
        walk(&rules(r#""priority": 1"#, r#""priority": -1"#), &both),
        ["Gate>Bay", "Bay>Lot"]
    );
}

#[test]
fn what_has_no_code_is_refused_at_its_place() {
    for (old, new, message, line) in [
        (
            r#""event": "close""#,
            r#""event": "burn""#,
            "the new event `burn` needs a rebuild",
            8,
        ),
        (
            r#""initial": "Gate""#,
            r#""initial": "Bay""#,
            "another initial state needs a rebuild",
            27,
        ),
        (
            r#""type": "deep_history", "state": "Open""#,
            r#""type": "history", "state": "Crane""#,
            "history that the machine does not yet keep needs a rebuild",
            37,
        ),
        (
            r#""Lane": { "links""#,
            r#""Lane": { "tags": ["Park"], "links""#,
            "changing the tags of `Lane` needs a rebuild",
            31,
        ),
        (
            r#""value": 3"#,
            r#""value": 300"#,
            "this value is not a `u8`",
            20,
        ),
    ] {
        let error = DepotRules::parse(edited(FILE, old, new)).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
        assert_eq!(error.position().unwrap().0, line, "{error}");
    }
}

#[test]
fn an_unoptimised_call_needs_little_stack() {
    let rules = DepotRules::default();
    let thread = std::thread::Builder::new().stack_size(48 << 10);
    let run = move || actions(&mut lifting(&rules), &rules).len();
    assert_eq!(thread.spawn(run).unwrap().join().unwrap(), 0);
}
