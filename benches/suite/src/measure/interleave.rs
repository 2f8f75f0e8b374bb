//! Runs a workload's variants in turn, round after round.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Workload;

/// Runs each variant once, starting with variant `first`, and returns their times. It fails if
/// two that do the same job disagree.
fn round(workload: &mut Workload, first: usize) -> Result<Vec<Duration>> {
    let count = workload.variants.len();
    let mut times = vec![Duration::ZERO; count];
    let mut answers = HashMap::new();
    for at in (first..first + count).map(|at| at % count) {
        let variant = &mut workload.variants[at];
        let (id, name) = (&workload.id, variant.name);
        let sample = (variant.sample)().with_context(|| format!("{id}: running `{name}`"))?;
        let checksum = sample.checksum;
        let (other, expected) = *answers.entry(variant.job).or_insert((name, checksum));
        ensure!(
            checksum == expected,
            "{id}: `{name}` gives checksum {checksum:08x}, but `{other}` gives {expected:08x}"
        );
        times[at] = sample.time;
    }
    Ok(times)
}

/// Runs each variant once, in order, and compares their checksums.
pub fn check(workload: &mut Workload) -> Result<()> {
    round(workload, 0).map(drop)
}

/// Times rounds until `budget` is spent and there are at least `min_rounds`, and returns each
/// variant's nanoseconds per call in each. Each round starts with a different variant.
pub fn interleave(
    workload: &mut Workload,
    budget: Duration,
    min_rounds: usize,
) -> Result<Vec<Vec<f64>>> {
    let mut variants: Vec<Vec<f64>> = vec![Vec::new(); workload.variants.len()];
    let start = Instant::now();
    let mut rounds = 0;
    while rounds < min_rounds || start.elapsed() < budget {
        for (nanos, time) in variants.iter_mut().zip(round(workload, rounds)?) {
            nanos.push(time.as_secs_f64() * 1e9 / workload.calls as f64);
        }
        rounds += 1;
    }
    Ok(variants)
}
