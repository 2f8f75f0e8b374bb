//! Counts instructions, which unlike times are the same on every run.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{Outcome, Workload, child};
use crate::paths;

/// Runs this program under callgrind, which writes one file for each variant that it runs. With the
/// option `check`, those must be the variants of `workloads` that need no other program.
pub fn count(workloads: &[Workload], outcomes: &mut [Outcome], check: &str) -> Result<()> {
    let folder = paths::empty_scratch("callgrind")?;
    let timed = "tickstate_suite::measure::timed";
    child::finish(
        Command::new("valgrind")
            .args(["--tool=callgrind", "--callgrind-out-file=count"])
            .arg(format!("--toggle-collect={timed}"))
            .arg(format!("--dump-after={timed}"))
            .arg(env::current_exe()?)
            .arg(check)
            .args(workloads.iter().map(|workload| &workload.id))
            .current_dir(&folder),
    )?;
    let mut number: usize = 0;
    for (workload, outcome) in workloads.iter().zip(outcomes) {
        let variants = workload.variants.iter().zip(&mut outcome.variants);
        for (_, measured) in variants.filter(|(variant, _)| variant.local) {
            number += 1;
            let path = folder.join(format!("count.{number}"));
            let text = fs::read_to_string(&path).with_context(|| format!("{}", path.display()))?;
            let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
            let total: f64 = total.context("callgrind wrote no total")?.parse()?;
            ensure!(total > 0.0, "callgrind did not find `{timed}`");
            measured.instructions = Some(total / workload.calls as f64);
        }
    }
    Ok(())
}
