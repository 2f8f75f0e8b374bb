//! A choice in the block, while the file's transitions come from rules.

use tickstate::Observer;
use tickstate::graph::Transition;

tickstate::state_machine! {
    machine Gauge(level: f32) {
        include "lints.json" reloadable;
        events { Set { is_high: bool } }
        mark: f32;
        state Low { when level < 0.0 => best { 1.0 => Low, 2.0 => High }; }
    }
}

#[test]
fn an_observer_hears_the_scores_under_rules_too() {
    struct Scores(Vec<(usize, f64)>);

    impl Observer for Scores {
        fn score(&mut self, transition: Transition<'_>, _: &str, value: f64) {
            self.0.push((transition.index(), value));
        }
    }

    // With one transition more in the file, that of the block has another index.
    let more = r#""transitions": [{ "conditions": ["level > 9"], "target": "high" },"#;
    let text = super::edited(include_str!("lints.json"), r#""transitions": ["#, more);
    let rules = GaugeRules::parse(text).unwrap();
    let mut scores = Scores(Vec::new());
    Gauge::new(2.0)
        .observed(&mut scores)
        .tick_with(&rules, -1.0);
    assert_eq!(scores.0, [(3, 1.0), (3, 2.0)]);
}
