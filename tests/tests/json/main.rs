//! Machines that come from JSON files.

mod arbiter;
mod base;
mod conditions;
mod graph;
mod rebuild;
mod saved;
mod schema;
mod values;

/// Seeded choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

/// Compares two traces, and shows only the lines that lead up to a difference.
#[track_caller]
fn assert_same(left: &[String], right: &[String]) {
    let same = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let near = |trace: &[String]| trace[same.saturating_sub(8)..trace.len().min(same + 1)].to_vec();
    assert_eq!(near(left), near(right), "at line {same}");
}
