//! Whole runs of the suite. Each is a process of its own, so that the runs differ as a user's would.

use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::interleave::{check, interleave};
use super::{Outcome, Workload, child};

/// Makes this program time each workload once, and print the times.
pub const ONE_RUN: &str = "--one-run";

/// For each workload and each of its variants, the time in each round.
type Times = Vec<Vec<Vec<f64>>>;

/// Adds the times of one more run to `outcomes`.
pub fn add(outcomes: &mut [Outcome]) -> Result<()> {
    let ids = outcomes.iter().map(|outcome| &outcome.id);
    let printed: String = child::finish(Command::new(env::current_exe()?).arg(ONE_RUN).args(ids))?;
    let times: Times = serde_json::from_str(&printed)?;
    for (outcome, times) in outcomes.iter_mut().zip(times) {
        for (variant, rounds) in outcome.variants.iter_mut().zip(times) {
            variant.runs.push(rounds);
        }
    }
    Ok(())
}

/// The other side of [`add`].
pub fn print_one(workloads: Vec<Workload>) -> Result<()> {
    let times = workloads.into_iter().map(|mut workload| {
        if workload.is_build() {
            return interleave(&mut workload, Duration::from_secs(4), 1);
        }
        // One round that is not timed starts the engines, and warms the caches.
        check(&mut workload)?;
        interleave(&mut workload, Duration::from_secs(1), 5)
    });
    println!(
        "{}",
        serde_json::to_string(&times.collect::<Result<Times>>()?)?
    );
    Ok(())
}
