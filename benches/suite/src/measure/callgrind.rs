//! Counts instructions, which unlike times are the same on every run.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{Outcome, Workload, child};
use crate::paths;

/// Runs this program's `--check` under callgrind, which writes one file for each variant.
pub fn count(workload: &Workload, outcome: &mut Outcome) -> Result<()> {
    let folder = paths::empty_scratch(&format!("callgrind/{}", workload.id))?;
    let timed = "tickstate_suite::measure::timed";
    child::finish(
        Command::new("valgrind")
            .args(["--tool=callgrind", "--callgrind-out-file=count"])
            .arg(format!("--toggle-collect={timed}"))
            .arg(format!("--dump-after={timed}"))
            .arg(env::current_exe()?)
            .args(["--check", &workload.id])
            .current_dir(&folder),
    )?;
    for (at, measured) in outcome.variants.iter_mut().enumerate() {
        let path = folder.join(format!("count.{}", at + 1));
        let text = fs::read_to_string(&path).with_context(|| format!("{}", path.display()))?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
        let total: f64 = total.context("callgrind wrote no total")?.parse()?;
        ensure!(total > 0.0, "callgrind did not find `{timed}`");
        measured.instructions = Some(total / workload.calls as f64);
    }
    Ok(())
}
