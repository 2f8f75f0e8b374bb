//! The `Inspect` implementations that the panels read.

use std::fmt::Debug;

use tickstate::inspect::Visitor;

use super::*;

struct Report(Graph<'static>, Vec<String>);

impl Visitor for Report {
    fn state(&mut self, index: usize) {
        self.1.push(self.0.state(index).unwrap().to_string());
    }

    fn field(&mut self, name: &'static str, value: &impl Debug) {
        self.1.push(format!("{name}={value:?}"));
    }
}

fn report<M: Inspect>(machine: &M) -> String {
    let mut report = Report(M::GRAPH, Vec::new());
    machine.inspect(&mut report);
    report.1.join(" ")
}

#[test]
fn generic_fields_print_where_a_bound_says_that_they_can() {
    state_machine! {
        parallel machine Pair<'a, T: Debug, U, const N: usize>() where U: Copy {
            known: &'a T;
            unknown: U;
            state Left { r#type: [u8; N] = [1; N]; }
            state Right { visitor: bool = true; }
        }
    }
    let mut pair = Pair::<_, _, 2>::new(&"x", 5_u8);
    assert_eq!(report(&pair), r#"Root known="x" unknown=<u8>"#);
    pair.start();
    assert_eq!(
        report(&pair),
        r#"Root known="x" unknown=<u8> Left type=[1, 1] Right visitor=true"#
    );
}

#[test]
fn a_clock_counts_seconds_if_it_has_a_unit() {
    state_machine! {
        machine Ticks() { state A {} }
        machine Counts() { clock dt: u32; state A {} }
        machine Millis() { clock dt: u32 in ms; state A {} }
    }
    let counts_seconds = [
        Ticks::COUNTS_SECONDS,
        Counts::COUNTS_SECONDS,
        Millis::COUNTS_SECONDS,
        Oven::COUNTS_SECONDS,
    ];
    assert_eq!(counts_seconds, [false, false, true, true]);
}
