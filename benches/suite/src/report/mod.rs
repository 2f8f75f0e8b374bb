//! Turns what was measured into the figures of `docs/performance.md`.

mod chart;
mod tables;
mod targets;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::flash::Flash;
use crate::measure::proofs::Proved;
use crate::measure::{Measured, Outcome, Spread, child};
use crate::paths;
use crate::workloads::robot::IN_BEVY;

#[derive(Clone, Copy)]
struct Outcomes<'a>(&'a [Outcome]);

impl<'a> Outcomes<'a> {
    fn workload(self, id: &str) -> Result<&'a Outcome> {
        let found = self.0.iter().find(|outcome| outcome.id == id);
        found.with_context(|| format!("no workload `{id}` was measured"))
    }

    fn variant(self, id: &str, name: &str) -> Result<&'a Measured> {
        let mut variants = self.workload(id)?.variants.iter();
        let found = variants.find(|variant| variant.name == name);
        found.with_context(|| format!("`{id}` has no variant `{name}`"))
    }
}

/// A whole number with commas.
pub fn grouped(number: f64) -> String {
    let mut text = format!("{number:.0}");
    for at in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// A number to about three digits.
fn short(number: f64) -> String {
    match number {
        ..10.0 => format!("{number:.2}"),
        10.0..100.0 => format!("{number:.1}"),
        _ => grouped(number),
    }
}

fn ratio(share: f64) -> String {
    short(share) + "×"
}

/// The median of the runs, and their range.
fn ratios(
    Spread {
        median,
        least,
        most,
    }: Spread,
) -> String {
    format!("{} ({}–{})", ratio(median), short(least), short(most))
}

fn duration(nanos: f64) -> String {
    match nanos {
        ..1e6 => short(nanos) + " ns",
        _ => short(nanos / 1e9) + " s",
    }
}

/// Shows one workload on the terminal.
pub fn print(outcome: &Outcome) {
    println!("{}: {}", outcome.id, outcome.title);
    for variant in &outcome.variants {
        let count = variant
            .instructions
            .map(|count| format!("{count:9.2} instructions"));
        println!(
            "  {:30}{:>10}{:>26}{}",
            variant.name,
            duration(variant.nanos().median),
            ratios(variant.time_over(&outcome.variants[0])),
            count.unwrap_or_default(),
        );
    }
}

/// A sentence on the hardware and the tools. It fails if a tool is missing.
pub fn setting() -> Result<String> {
    let (node, valgrind) = (version("node")?, version("valgrind")?);
    Ok(format!("{},\nnode {node} and {valgrind}.\n", machine()?))
}

fn version(tool: &str) -> Result<String> {
    child::finish(Command::new(tool).arg("--version"))
}

/// The processor and the compiler.
fn machine() -> Result<String> {
    let rustc: String = version("rustc")?;
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| {
        let line = info.lines().find(|line| line.starts_with(name));
        let value = line.and_then(|line| line.split_once(": "));
        value.map_or("unknown", |(_, value)| value)
    };
    let (processor, family) = (field("model name"), field("cpu family"));
    let cores = std::thread::available_parallelism()?;
    Ok(format!(
        "Measured on {processor} (family {family}), {cores} cores, with {rustc}"
    ))
}

/// Replaces what stands between `<!-- name -->` and the next `<!-- end -->`.
fn fill(page: &mut String, name: &str, text: &str) -> Result<()> {
    let (open, close) = (format!("<!-- {name} -->\n"), "<!-- end -->");
    let lacks = |mark: &str| format!("a page lacks `{}`", mark.trim());
    let start = page.find(&open).with_context(|| lacks(&open))? + open.len();
    let length = page[start..].find(close).with_context(|| lacks(close))?;
    page.replace_range(start..start + length, &format!("\n{text}\n"));
    Ok(())
}

/// Rewrites the page's tables and chart and the README's table, and leaves their prose alone.
pub fn write(setting: &str, outcomes: &[Outcome], flash: &[Flash]) -> Result<()> {
    let outcomes = Outcomes(outcomes);
    let path = paths::root("docs/performance.md");
    let page = fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
    let mut page = page.replace("\r\n", "\n");
    fill(&mut page, "setting", setting)?;
    fill(
        &mut page,
        "targets",
        &tables::targets(outcomes, targets::TARGETS)?,
    )?;
    fill(&mut page, "mixed", &tables::mixed(outcomes)?)?;
    fill(&mut page, "flash", &tables::flash(flash))?;
    fill(&mut page, "scale", &tables::scale(outcomes)?)?;
    fill(&mut page, "sizes", &tables::sizes())?;
    fill(&mut page, "futures", &tables::futures())?;
    fill(
        &mut page,
        "variants",
        &tables::variants(outcomes, tables::is_only_listed),
    )?;
    fs::write(path.with_extension("svg"), chart::draw(outcomes)?)?;
    fs::write(&path, page)?;

    let path = paths::root("README.md");
    let mut page = fs::read_to_string(&path)?.replace("\r\n", "\n");
    fill(&mut page, "headlines", &tables::headlines(outcomes, flash)?)?;
    fs::write(&path, page)?;
    println!("wrote docs/performance.md, docs/performance.svg and README.md");
    Ok(())
}

/// Rewrites the page's table of proofs.
pub fn write_proofs(proofs: &[Proved]) -> Result<()> {
    write_part("proofs", &tables::proofs(proofs))
}

/// Rewrites the page's tables for Bevy.
pub fn write_bevy(outcomes: &[Outcome]) -> Result<()> {
    let outcomes = Outcomes(outcomes);
    let targets: String = tables::targets(outcomes, targets::BEVY)?;
    let variants: String = tables::variants(outcomes, |id| id == IN_BEVY);
    write_part("bevy", &format!("{targets}\n{variants}"))
}

/// Such a part can be measured by itself, so it says where that was.
fn write_part(name: &str, text: &str) -> Result<()> {
    let path = paths::root("docs/performance.md");
    let mut page: String = fs::read_to_string(&path)?.replace("\r\n", "\n");
    print!("{text}");
    fill(&mut page, name, &format!("{text}\n{}.\n", machine()?))?;
    Ok(fs::write(&path, page)?)
}
