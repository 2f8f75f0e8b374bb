//! What a workload is, and the ways to measure one.

pub mod builds;
pub mod callgrind;
pub mod child;
mod interleave;
mod sources;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use interleave::{check, interleave};

/// One run of one variant.
pub struct Sample {
    pub time: Duration,
    pub checksum: u32,
}

/// One way to do a workload's job.
pub struct Variant {
    pub name: &'static str,
    /// Variants must agree on the checksum if they have the same `job`.
    pub job: usize,
    /// Whether it runs in this process, where callgrind can count it.
    pub local: bool,
    pub sample: Box<dyn FnMut() -> Result<Sample>>,
}

impl Variant {
    /// A variant that times `run` on a fresh value from `setup`.
    pub fn new<S>(
        name: &'static str,
        setup: impl Fn() -> S + 'static,
        run: impl Fn(&mut S) + 'static,
        checksum: impl Fn(&S) -> u32 + 'static,
    ) -> Self {
        let sample = move || {
            let mut state = setup();
            let time = timed(&mut || run(&mut state));
            let checksum = checksum(&state);
            Ok(Sample { time, checksum })
        };
        Self {
            name,
            job: 0,
            local: true,
            sample: Box::new(sample),
        }
    }
}

/// Callgrind counts what runs inside this function, which it finds by name.
#[inline(never)]
fn timed(run: &mut dyn FnMut()) -> Duration {
    let start = Instant::now();
    std::hint::black_box(run)();
    start.elapsed()
}

/// Variants that are timed side by side. The first is the baseline.
pub struct Workload {
    /// What the command line and the targets call it.
    pub id: String,
    pub title: String,
    /// The ticks or events in one run.
    pub calls: usize,
    pub variants: Vec<Variant>,
}

/// What was measured of one variant, per call.
pub struct Measured {
    pub name: &'static str,
    /// One time for each round.
    pub nanos: Vec<f64>,
    pub instructions: Option<f64>,
}

impl Measured {
    pub fn median(&self) -> f64 {
        median(self.nanos.iter().copied())
    }

    pub fn fastest(&self) -> f64 {
        self.nanos.iter().copied().fold(f64::MAX, f64::min)
    }

    /// The median of the ratios within each round, which a drifting machine disturbs least.
    pub fn time_over(&self, other: &Self) -> f64 {
        median(self.nanos.iter().zip(&other.nanos).map(|(a, b)| a / b))
    }

    pub fn instructions_over(&self, other: &Self) -> Option<f64> {
        Some(self.instructions? / other.instructions?)
    }
}

/// What was measured of one workload.
pub struct Outcome {
    pub id: String,
    pub title: String,
    pub variants: Vec<Measured>,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
