//! Times tickstate beside hand-written code and other libraries, and rewrites the figures in
//! `docs/performance.md`.

mod budget;
mod measure;
mod paths;
mod report;
mod workloads;

use anyhow::{Result, bail, ensure};

use measure::{Outcome, Workload, builds, callgrind, flash, proofs, runs};

const USAGE: &str = "\
usage: cargo run --release -p tickstate-suite [-- [OPTION] [WORKLOAD...]]

With no arguments, measures everything and rewrites docs/performance.md.
With workloads, measures those and prints their figures. `tick` stands for every `tick-*`.
With --proofs or --bevy, measures only that part of the page and rewrites it.
With --check, only compares the checksums of the variants that need no other program.
With --budget, fails if an instruction count or a flash size is over 3% above budget.json.
With --set-budget, rewrites that file.";

/// The whole runs of which each time is the median.
const RUNS: usize = 5;

/// As `--check`, for only the variants that have a budget.
const CHECK_BUDGETED: &str = "--check-budgeted";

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

/// Times the workloads in several whole runs, and counts their instructions.
fn measure(workloads: &mut [Workload]) -> Result<Vec<Outcome>> {
    ensure!(!cfg!(debug_assertions), "timing needs `--release`");
    let mut outcomes: Vec<Outcome> = workloads.iter().map(Outcome::new).collect();
    callgrind::count(workloads, &mut outcomes, "--check")?;
    // This builds the dependencies, which only a clean build is to time.
    for workload in workloads
        .iter_mut()
        .filter(|it| it.is_build() && it.id != "clean-build")
    {
        measure::check(workload)?;
    }
    for run in 1..=RUNS {
        eprintln!("run {run} of {RUNS}");
        runs::add(&mut outcomes)?;
    }
    outcomes.iter().for_each(report::print);
    Ok(outcomes)
}

/// Keeps the variants that `is_wanted`, if they need no other program.
fn keep_local(workloads: &mut Vec<Workload>, is_wanted: fn(&str) -> bool) {
    for workload in workloads.iter_mut() {
        workload
            .variants
            .retain(|it| it.local && is_wanted(it.name));
    }
    workloads.retain(|workload| !workload.variants.is_empty());
}

/// The figures that have a budget.
fn count_budgeted(mut workloads: Vec<Workload>) -> Result<budget::Figures> {
    ensure!(!cfg!(debug_assertions), "counting needs `--release`");
    keep_local(&mut workloads, budget::covers);
    let mut outcomes: Vec<Outcome> = workloads.iter().map(Outcome::new).collect();
    callgrind::count(&workloads, &mut outcomes, CHECK_BUDGETED)?;
    Ok(budget::figures(&outcomes, &flash::all()?))
}

fn check(mut workloads: Vec<Workload>, is_wanted: fn(&str) -> bool) -> Result<()> {
    keep_local(&mut workloads, is_wanted);
    workloads.iter_mut().try_for_each(measure::check)?;
    let variants: usize = workloads.iter().map(|it| it.variants.len()).sum();
    println!("{variants} variants agree on their checksums");
    Ok(())
}

fn main() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) =
        (std::env::args().skip(1)).partition(|argument| argument.starts_with('-'));
    let mut all = workloads::all();
    all.extend(builds::checks());
    all.extend([builds::release(), builds::clean()]);
    let mut chosen = select(all, &names)?;

    match (flags.join(" ").as_str(), names.is_empty()) {
        ("", true) => {
            // These come first, so that a missing tool does not waste the runs.
            let (setting, flash) = (report::setting()?, flash::all()?);
            report::write_proofs(&proofs::all(RUNS)?)?;
            let outcomes: Vec<Outcome> = measure(&mut chosen)?;
            report::write_bevy(&outcomes)?;
            report::write(&setting, &outcomes, &flash)
        }
        ("", false) => measure(&mut chosen).map(drop),
        ("--proofs", true) => report::write_proofs(&proofs::all(RUNS)?),
        ("--bevy", true) => report::write_bevy(&measure(&mut [workloads::robot::in_bevy()])?),
        ("--check", _) => check(chosen, |_| true),
        ("--budget", true) => budget::check(&count_budgeted(chosen)?),
        ("--set-budget", true) => budget::set(&count_budgeted(chosen)?),
        (CHECK_BUDGETED, _) => check(chosen, budget::covers),
        (runs::ONE_RUN, _) => runs::print_one(chosen),
        ("--help" | "-h", _) => {
            println!("{USAGE}");
            Ok(())
        }
        (flags, _) => bail!("`{flags}` is not an option here\n\n{USAGE}"),
    }
}
