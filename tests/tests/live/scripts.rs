//! Arithmetic gives the same compiled and live, and never panics.

tickstate::state_machine! {
    machine Sums(a: i32, b: i32, seen: &mut i32) {
        include "scripts.json" live;
        state Shown { enter { *seen = *copy; } }
    }
}

#[test]
fn arithmetic_saturates() {
    const MAX: i32 = i32::MAX;
    const MIN: i32 = i32::MIN;
    let chart = SumsChart::default();
    for (a, b, expected) in [
        (7, 2, (12, 14, 1, 3.5, true, 8)),
        (-7, 2, (-2, -14, -1, -3.5, false, -6)),
        (7, 0, (8, 0, 0, f32::INFINITY, true, 8)),
        (MAX, MAX, (MAX, MAX, 0, 1.0, true, MAX)),
        (MIN, -1, (MIN + 1, MAX, 0, 2_147_483_648.0, false, MIN + 1)),
    ] {
        macro_rules! results {
            ($machine:expr) => {{
                let (mut machine, mut seen) = ($machine, 0);
                machine.tick(a, b, &mut seen);
                let it = machine.data();
                (
                    *it.sum,
                    *it.product,
                    *it.rest,
                    *it.quotient,
                    *it.is_between,
                    seen,
                )
            }};
        }
        assert_eq!(results!(Sums::new()), expected, "compiled, {a} and {b}");
        assert_eq!(
            results!(SumsLive::new(&chart)),
            expected,
            "live, {a} and {b}"
        );
    }
}
