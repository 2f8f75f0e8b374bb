//! What a workload is, and the ways to measure one.

pub mod builds;
pub mod callgrind;
pub mod child;
pub mod flash;
mod interleave;
pub mod proofs;
pub mod runs;
mod sources;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use interleave::check;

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

impl Workload {
    /// Whether it times the compiler.
    pub fn is_build(&self) -> bool {
        self.calls == 1
    }
}

/// What was measured of one variant, per call.
pub struct Measured {
    pub name: &'static str,
    /// For each whole run of the suite, the time in each of its rounds.
    pub runs: Vec<Vec<f64>>,
    pub instructions: Option<f64>,
}

/// The median of the runs' figures, and their range.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub least: f64,
    pub most: f64,
}

impl Spread {
    pub fn of(runs: impl Iterator<Item = f64> + Clone) -> Self {
        Self {
            median: median(runs.clone()),
            least: runs.clone().fold(f64::MAX, f64::min),
            most: runs.fold(f64::MIN, f64::max),
        }
    }

    pub fn inverse(self) -> Self {
        Self {
            median: 1.0 / self.median,
            least: 1.0 / self.most,
            most: 1.0 / self.least,
        }
    }
}

impl Measured {
    pub fn nanos(&self) -> Spread {
        Spread::of(self.runs.iter().map(|run| median(run.iter().copied())))
    }

    /// A run's figure is the median of the ratios within each round, which a drifting machine
    /// disturbs least.
    pub fn time_over(&self, other: &Self) -> Spread {
        let runs = self.runs.iter().zip(&other.runs);
        Spread::of(runs.map(|(own, other)| median(own.iter().zip(other).map(|(a, b)| a / b))))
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

impl Outcome {
    /// One in which nothing has been measured yet.
    pub fn new(workload: &Workload) -> Self {
        let variant = |variant: &Variant| Measured {
            name: variant.name,
            runs: Vec::new(),
            instructions: None,
        };
        Self {
            id: workload.id.clone(),
            title: workload.title.clone(),
            variants: workload.variants.iter().map(variant).collect(),
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
