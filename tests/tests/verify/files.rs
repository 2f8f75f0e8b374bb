//! Proofs, coverage and invariants for files that are read at run time.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickstate::verify::Coverage;

const FILE: &str = include_str!("lift.json");

tickstate::state_machine! {
    machine Ruled(load: u8) { include "lift.json" reloadable; }

    machine Lift(load: u8) {
        include "lift.json" live;
        prove reachable Open;
        state Open { invariant load < 5; }
    }
}

#[test]
fn a_file_that_breaks_a_proof_does_not_load() {
    let broken = FILE.replace(
        r#""call", "target": "shut""#,
        r#""call", "target": "broken""#,
    );
    let errors = [
        RuledRules::parse(&broken).unwrap_err(),
        LiftChart::parse(&broken).unwrap_err(),
    ];
    for error in errors {
        let text = error.to_string();
        assert!(
            text.contains("this can happen") && text.contains("assuming that `load > 8` is false"),
            "{text}"
        );
        assert_eq!(error.position(), Some((3, 13)));
    }
    // The block's proofs hold for every chart too.
    let text = LiftChart::parse(FILE.replace(r#""default": "open""#, r#""default": "shut""#))
        .unwrap_err()
        .to_string();
    assert!(text.contains("nothing leads to `open`"), "{text}");
}

#[test]
fn the_proof_of_a_used_file_speaks_only_of_when_it_is_active() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("proofs");
    std::fs::create_dir_all(&folder).unwrap();
    let load = |cabin: &str| {
        std::fs::write(folder.join("cabin.json"), cabin).unwrap();
        std::fs::write(
            folder.join("lift.json"),
            FILE.replace(r#""open": {"#, r#""open": { "use": "cabin.json","#),
        )
        .unwrap();
        LiftChart::load(folder.join("lift.json"))
    };
    let cabin = include_str!("cabin.json");
    load(cabin).unwrap();
    let text = load(&cabin.replace(r#""state": "lit" }"#, r#""state": "dark" }"#))
        .unwrap_err()
        .to_string();
    assert!(
        text.contains("this can happen") && text.contains("cabin.json:3"),
        "{text}"
    );
}

#[test]
fn coverage_follows_rules_and_charts_to_their_leaves() {
    let (rules, chart) = (RuledRules::default(), LiftChart::default());
    let (mut of_rules, mut of_chart) = (Coverage::new(rules.graph()), Coverage::new(chart.graph()));
    Ruled::new()
        .observed(&mut of_rules)
        .handle_with(&rules, RuledEvent::Call, 9);
    LiftLive::new(&chart)
        .observed(&mut of_chart)
        .handle(LiftEvent::Call, 9);
    for coverage in [of_rules, of_chart] {
        assert_eq!(
            Vec::from_iter(coverage.missing().filter_map(|it| it.leaf)),
            ["else => open"]
        );
        assert_eq!(coverage.missing().count(), 4);
    }
}

#[test]
fn a_live_machine_checks_its_invariants() {
    let mut lift = LiftLive::new(&LiftChart::default());
    lift.handle(LiftEvent::Call, 4);
    assert_eq!(
        catch_unwind(AssertUnwindSafe(|| lift.tick(5))).is_err(),
        cfg!(debug_assertions)
    );
}
