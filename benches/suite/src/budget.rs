//! Holds tickstate's instruction counts and flash sizes to those in `budget.json`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::measure::Outcome;
use crate::measure::flash::Flash;
use crate::paths;
use crate::workloads::used::{IN_PLACE, USED};

const FILE: &str = "benches/suite/budget.json";

/// The share by which a figure may grow.
const MOST_GROWTH: f64 = 0.03;

/// Instructions per call and bytes, by name.
pub type Figures = BTreeMap<String, f64>;

/// Whether the variant with this name runs generated code.
pub fn covers(variant: &str) -> bool {
    variant.starts_with("tickstate") || [USED, IN_PLACE].contains(&variant)
}

pub fn figures(outcomes: &[Outcome], flash: &[Flash]) -> Figures {
    let mut figures: Figures = flash
        .iter()
        .map(|it| (it.id.into(), it.ours as f64))
        .collect();
    for Outcome { id, variants, .. } in outcomes {
        for variant in variants {
            let rounded = variant.instructions.map(|it| (it * 100.0).round() / 100.0);
            figures.extend(rounded.map(|count| (format!("{id}: {}", variant.name), count)));
        }
    }
    figures
}

pub fn set(figures: &Figures) -> Result<()> {
    fs::write(
        paths::root(FILE),
        serde_json::to_string_pretty(figures)? + "\n",
    )?;
    println!("wrote {FILE}");
    Ok(())
}

pub fn check(figures: &Figures) -> Result<()> {
    let text: String = fs::read_to_string(paths::root(FILE)).context(FILE)?;
    let faults: Vec<String> = faults(&serde_json::from_str(&text).context(FILE)?, figures);
    ensure!(
        faults.is_empty(),
        "{}\nIf that is meant, run `.ci/budget --set-budget` and commit {FILE}.",
        faults.join("\n")
    );
    println!("{} figures are within their budget", figures.len());
    Ok(())
}

fn faults(budget: &Figures, figures: &Figures) -> Vec<String> {
    let of_figure = |(name, &now): (&String, &f64)| match budget.get(name) {
        None => Some(format!("{name} has no budget")),
        Some(&was) => (now > was * (1.0 + MOST_GROWTH))
            .then(|| format!("{name} has grown from {was} to {now}")),
    };
    let gone = budget.keys().filter(|name| !figures.contains_key(*name));
    let gone = gone.map(|name| format!("{name} was not measured"));
    figures.iter().filter_map(of_figure).chain(gone).collect()
}
