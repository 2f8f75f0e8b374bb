//! A type that no state holds, but only a root field or a payload, causes no warning.

#![deny(warnings)]

tickstate::state_machine! {
    machine Gauge(level: f32) {
        include "lints.json" reloadable;
        events { Set { is_high: bool } }
        mark: f32;
    }
}

tickstate::state_machine! {
    machine Dial(level: f64) {
        include "lints.json" live;
        events { Set { is_high: bool } }
        mark: f64;
    }
}

#[test]
fn a_file_reads_a_root_field_and_a_payload() {
    let (rules, mut gauge) = (GaugeRules::default(), Gauge::new(2.0));
    gauge.tick_with(&rules, 1.0);
    assert!(!gauge.is_finished());
    gauge.handle_with(&rules, GaugeEvent::Set { is_high: true }, 1.0);
    assert!(gauge.is_finished());

    let mut dial = DialLive::new(&DialChart::default(), 2.0);
    dial.handle(DialEvent::Set { is_high: false }, 1.0);
    assert!(!dial.is_finished());
    dial.tick(3.0);
    assert!(dial.is_finished());
}
