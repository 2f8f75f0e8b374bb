//! Times tickstate beside hand-written code and other libraries, and rewrites the figures in
//! `docs/performance.md`.

mod measure;
mod paths;
mod report;
mod workloads;

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use measure::{Outcome, Workload, builds, callgrind};

const USAGE: &str = "\
usage: cargo run --release -p tickstate-suite [-- [--check] [WORKLOAD...]]

With no arguments, measures everything and rewrites docs/performance.md.
With workloads, measures those and prints their figures. `tick` stands for every `tick-*`.
With --check, only compares the checksums of the variants that need no other program.";

/// Keeps the workloads that `names` asks for.
fn select(mut all: Vec<Workload>, names: &[String]) -> Result<Vec<Workload>> {
    let is = |workload: &Workload, name: &String| {
        workload.id == *name || workload.id.starts_with(&format!("{name}-"))
    };
    if let Some(unknown) = (names.iter()).find(|name| !all.iter().any(|one| is(one, name))) {
        let ids: Vec<&str> = all.iter().map(|workload| workload.id.as_str()).collect();
        let ids = ids.join(" ");
        bail!("`{unknown}` is not a workload\n\n{USAGE}\n\nworkloads: {ids}");
    }
    all.retain(|workload| names.is_empty() || names.iter().any(|name| is(workload, name)));
    Ok(all)
}

fn measure(workload: &mut Workload) -> Result<Outcome> {
    let is_build = workload.calls == 1;
    // One round that is not timed builds, installs and warms whatever the workload needs. A clean
    // build needs nothing.
    let is_clean_build = workload.id == "clean-build";
    if !is_clean_build {
        measure::check(workload)?;
    }
    let (seconds, min_rounds) = match (is_build, is_clean_build) {
        (_, true) => (0, 3),
        (true, false) => (20, 7),
        (false, false) => (6, 9),
    };
    let mut outcome = measure::interleave(workload, Duration::from_secs(seconds), min_rounds)?;
    if workload.variants.iter().all(|variant| variant.local) {
        callgrind::count(workload, &mut outcome)?;
    }
    report::print(&outcome);
    Ok(outcome)
}

fn main() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) =
        (std::env::args().skip(1)).partition(|argument| argument.starts_with('-'));
    if flags.iter().any(|flag| flag == "--help" || flag == "-h") {
        println!("{USAGE}");
        return Ok(());
    }
    if let Some(flag) = flags.iter().find(|flag| *flag != "--check") {
        bail!("`{flag}` is not an option\n\n{USAGE}");
    }
    let mut all = workloads::all();
    all.extend(builds::checks());
    all.extend([builds::release(), builds::clean()]);
    let mut chosen = select(all, &names)?;

    if !flags.is_empty() {
        for workload in &mut chosen {
            workload.variants.retain(|variant| variant.local);
            measure::check(workload)?;
        }
        let variants: usize = chosen.iter().map(|workload| workload.variants.len()).sum();
        println!("{variants} variants agree on their checksums");
        return Ok(());
    }
    ensure!(!cfg!(debug_assertions), "timing needs `--release`");
    // Asked first, so that a missing tool does not waste a run.
    let setting = names.is_empty().then(report::setting).transpose()?;
    let outcomes: Vec<Outcome> = (chosen.into_iter())
        .map(|mut workload| measure(&mut workload))
        .collect::<Result<_>>()?;
    setting.map_or(Ok(()), |setting| report::write(&setting, &outcomes))
}
