//! Damaged files go to a real `NameRules::parse`, and a machine runs on those that load.

use crate::damage::{JSON, Random, edit, retuned};
use crate::{assert_reached, survive};

const FILE: &str = include_str!("../reload/depot.json");

struct Yard {
    fuel: u8,
    wind: f32,
}

tickstate::state_machine! {
    machine Depot(yard: &Yard) {
        include "../reload/depot.json" reloadable;
        events { Deliver { load: String }, Close, Open }
        #[derive(Debug)]
        #[allow(dead_code)]
        actions { Horn(u8) }
        condition stormy = yard.wind > 9.0;
        state Lifting { load: String; tries: u8; }
    }
}

/// Pieces of the file that can stand in for each other.
const ALIKE: [&[&str]; 6] = [
    &["0", "1", "2", "3", "5", "300"],
    &[
        "Waiting", "Lifting", "Shut", "Open", "Crane", "Gate", "Bay", "Lane", "Lot",
    ],
    &["close", "open", "deliver"],
    &["<", ">=", "!="],
    &[" OR ", " AND ", " OR NOT "],
    &["deep_history", "history"],
];

/// The actions and the active states after each of a fixed series of calls.
fn trace(rules: &DepotRules) -> Vec<String> {
    let mut random = Random(0);
    let mut depot = Depot::new();
    let call = |_| {
        let yard = Yard {
            fuel: random.below(60) as u8,
            wind: random.below(11) as f32,
        };
        let load = "ore".to_owned();
        let step = match random.below(12) {
            0 | 1 => depot.handle_with(rules, DepotEvent::Deliver { load }, &yard),
            2 => depot.handle_with(rules, DepotEvent::Close, &yard),
            3 | 4 => depot.handle_with(rules, DepotEvent::Open, &yard),
            5 => {
                _ = depot.request([DepotRequest::Park, DepotRequest::Wash][random.below(2)]);
                depot.tick_with(rules, &yard)
            }
            _ => depot.tick_with(rules, &yard),
        };
        let actions: Vec<_> = step.into_iter().collect();
        let active: Vec<_> = depot.active().collect();
        assert!(!active.is_empty());
        format!("{actions:?} {active:?}")
    };
    (0..200).map(call).collect()
}

#[test]
fn damaged_rules_run_or_are_refused() {
    let outcomes = survive(
        1000,
        |seed| {
            let mut random = Random(seed);
            let text = retuned(FILE, &ALIKE, &mut random);
            match seed % 2 {
                0 => retuned(&text, &ALIKE, &mut random),
                _ => edit(&text, &JSON, &mut random),
            }
        },
        |text| DepotRules::parse(text).map(|rules| trace(&rules)),
    );
    for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
        assert!(error.to_string().contains("<rules>"), "{error}");
    }
    let unchanged = trace(&DepotRules::default());
    assert_reached(&outcomes, "were refused", Result::is_err);
    assert_reached(&outcomes, "changed what the machine does", |outcome| {
        outcome.as_ref().is_ok_and(|trace| *trace != unchanged)
    });
}
