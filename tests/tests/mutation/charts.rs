//! Damaged charts and scripts go to a real `NameChart::parse`, and a running machine changes to those that load.

use crate::damage::{JSON, Random, edit, retuned};
use crate::{assert_reached, survive};

const FILE: &str = include_str!("charts.json");

/// No chart this small has a reason to need more bytes.
const MOST_MEMORY: u64 = 16 << 20;

tickstate::state_machine! {
    machine Crane(load: u8, notes: &mut i32) {
        include "charts.json" live;
        condition low = load < 2;
        expose {
            fn level() -> u8 { load }
            fn note(number: i32) { *notes = notes.wrapping_add(number) }
        }
        state Lift { tries: u8 = 0; tick { *tries = tries.wrapping_add(1); } }
    }
}

/// Pieces of the file that can stand in for each other.
const ALIKE: [&[&str]; 7] = [
    &["0", "1", "2", "3", "5", "2147483647", "-2147483648", "1e38"],
    &["idle", "work", "lift", "rest"],
    &[
        "count",
        "heat",
        "level()",
        "load",
        "(count",
        "-count",
        "abs(count)",
        "min(heat, count)",
        "'text'",
    ],
    &[
        " + ", " - ", " * ", " / ", " % ", " < ", " > ", " >= ", " = ", " OR ", " AND ", ") ", ", ",
    ],
    &["history", "deep_history", "push", "unwind", "within"],
    &["enter", "exit", "tick", "resume"],
    &["\"after\"", "\"every\"", "\"always\": true, \"cooldown\""],
];

/// A checksum of a fixed series of calls, in which the machine changes to `chart` and back.
fn trace(compiled: &CraneChart, chart: &CraneChart) -> i32 {
    let (mut crane, mut random, mut notes) = (CraneLive::new(compiled), Random(0), 0);
    for (chart, calls) in [(compiled, 5), (chart, 60), (compiled, 5)] {
        _ = crane.switch_to(chart, 0, &mut notes);
        let used = allocation_counter::measure(|| {
            for _ in 0..calls {
                let load = random.below(5) as u8;
                let step = match random.below(4) {
                    0 => crane.handle(CraneEvent::Poke, load, &mut notes),
                    _ => crane.tick(load, &mut notes),
                };
                notes = notes
                    .wrapping_mul(31)
                    .wrapping_add(step.actions().count() as i32 + crane.active().count() as i32);
            }
        });
        assert_eq!(used.count_total, 0);
    }
    notes
}

#[test]
fn damaged_charts_run_or_are_refused() {
    let compiled = CraneChart::default();
    let unchanged = trace(&compiled, &compiled);
    let outcomes = survive(
        2000,
        |seed| {
            let mut random = Random(seed);
            let text = retuned(FILE, &ALIKE, &mut random);
            match seed % 2 {
                0 => retuned(&text, &ALIKE, &mut random),
                _ => edit(&text, &JSON, &mut random),
            }
        },
        move |text| {
            let mut outcome = None;
            let used = allocation_counter::measure(|| match CraneChart::parse(text) {
                Ok(chart) => outcome = Some(trace(&compiled, &chart)),
                Err(error) => assert!(error.to_string().contains("<chart>"), "{error}"),
            });
            assert!(used.bytes_max < MOST_MEMORY + 100 * text.len() as u64);
            outcome
        },
    );
    assert_reached(&outcomes, "were refused", Option::is_none);
    assert_reached(&outcomes, "changed what the machine does", |outcome| {
        outcome.is_some_and(|it| it != unchanged)
    });
}
