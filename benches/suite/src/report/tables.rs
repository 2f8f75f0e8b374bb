//! The tables of the page, as Markdown.

use anyhow::{Context, Result};

use super::targets::{Bound, FLASH, HEADLINES, LEVEL, MIXED, PROOF_BYTES, PROOF_SECONDS, Target};
use super::{Outcomes, duration, grouped, ratio, ratios, short};
use crate::measure::flash::Flash;
use crate::measure::proofs::Proved;
use crate::workloads::robot::IN_BEVY;
use crate::workloads::{self, AGAIN, HAND, IN_CROWD, OURS, SCALE, mixed};

fn table(head: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rule = vec!["---"; head.split('|').count()].join("|");
    let rows: String = rows.into_iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {head} |\n|{rule}|\n{rows}")
}

pub fn targets(outcomes: Outcomes<'_>, targets: &[Target]) -> Result<String> {
    let mut rows = Vec::new();
    for &(id, subject, other, bound) in targets {
        let (ours, theirs) = (outcomes.variant(id, subject)?, outcomes.variant(id, other)?);
        let (time, instructions) = (ours.time_over(theirs), ours.instructions_over(theirs));
        let shown = match bound {
            Bound::Faster(_) => format!("{} faster", ratios(time.inverse())),
            _ => ratios(time),
        };
        let time = time.median;
        let (target, met) = match bound {
            Bound::Level => {
                let counted = instructions.is_some_and(|share| share <= LEVEL);
                (
                    format!("at most {LEVEL}×, in both"),
                    counted && time <= LEVEL,
                )
            }
            Bound::AtMost(most) => (format!("at most {most}×"), time <= most),
            Bound::Counted(most) => (
                format!("at most {most}×, in instructions"),
                instructions.is_some_and(|share| share <= most),
            ),
            Bound::Faster(least) => (format!("{least}× faster"), 1.0 / time >= least),
            Bound::Open => ("none".into(), true),
        };
        let missed = if met { "" } else { ": **missed**" };
        let title = &outcomes.workload(id)?.title;
        let instructions = instructions.map(ratio).unwrap_or_default();
        rows.push(format!(
            "{title} | {subject} | {other} | {shown} | {instructions} | {target}{missed}"
        ));
    }
    Ok(table(
        "Workload | This | Against | Time | Instructions | Target",
        rows,
    ))
}

/// Whether no other table has all of a workload.
pub fn is_only_listed(id: &str) -> bool {
    !(id.starts_with("scale-") || id.starts_with(mixed::PREFIX) || id == IN_BEVY)
}

/// Every variant of each workload that `is_wanted`.
pub fn variants(outcomes: Outcomes<'_>, is_wanted: fn(&str) -> bool) -> String {
    let mut rows = Vec::new();
    for outcome in (outcomes.0.iter()).filter(|outcome| is_wanted(&outcome.id)) {
        let mut title = outcome.title.as_str();
        for variant in &outcome.variants {
            let (name, time) = (variant.name, duration(variant.nanos().median));
            let share = ratios(variant.time_over(&outcome.variants[0]));
            let count = variant.instructions.map(|count| format!("{count:.1}"));
            let (title, count) = (std::mem::take(&mut title), count.unwrap_or_default());
            rows.push(format!("{title} | {name} | {time} | {share} | {count}"));
        }
    }
    table(
        "Workload | Variant | Time | Against the first | Instructions",
        rows,
    )
}

pub fn scale(outcomes: Outcomes<'_>) -> Result<String> {
    let mut rows = Vec::new();
    for robots in SCALE {
        let variant = |name| outcomes.variant(&format!("scale-{robots}"), name);
        let (hand, again, ours) = (variant(HAND)?, variant(AGAIN)?, variant(OURS)?);
        rows.push(format!(
            "{} | {} | {} | {} | {}",
            grouped(robots as f64),
            duration(hand.nanos().median),
            ratios(ours.time_over(hand)),
            ratios(variant(IN_CROWD)?.time_over(hand)),
            ratios(again.time_over(hand)),
        ));
    }
    Ok(table(
        "Robots | Loop by hand | `tick_all` | `Crowd` | Second copy of the loop",
        rows,
    ))
}

/// Marks a figure that is over its target.
fn judged(text: String, is_met: bool) -> String {
    if is_met { text } else { format!("**{text}**") }
}

/// For each machine that mixes features, its instructions over those of its twin.
fn mixed_shares(outcomes: Outcomes<'_>) -> Result<Vec<f64>> {
    let share = |pair: &mixed::Pair| {
        let variant = |name| outcomes.variant(&pair.workload.id, name);
        let share = variant(OURS)?.instructions_over(variant(HAND)?);
        share.context("no instructions were counted")
    };
    mixed::all().iter().map(share).collect()
}

fn geometric_mean(shares: &[f64]) -> f64 {
    shares
        .iter()
        .product::<f64>()
        .powf(1.0 / shares.len() as f64)
}

pub fn mixed(outcomes: Outcomes<'_>) -> Result<String> {
    let shares: Vec<f64> = mixed_shares(outcomes)?;
    let mut rows: Vec<String> = Vec::new();
    for (mixed::Pair { workload, size }, &share) in mixed::all().iter().zip(&shares) {
        let variant = |name| outcomes.variant(&workload.id, name);
        let (hand, ours) = (variant(HAND)?, variant(OURS)?);
        let [by_hand, count] = [hand, ours].map(|it| it.instructions.unwrap_or_default());
        rows.push(format!(
            "{} | {by_hand:.1} | {count:.1} | {} | {} | {} | {}",
            size.title,
            judged(ratio(share), share <= MIXED),
            ratios(ours.time_over(hand)),
            size.by_hand,
            judged(size.ours.to_string(), size.ours <= size.by_hand),
        ));
    }
    let mean: f64 = geometric_mean(&shares);
    rows.push(format!(
        "Geometric mean | | | {} | | |",
        judged(ratio(mean), mean <= LEVEL)
    ));
    Ok(table(
        "Machine | Instructions by hand | In tickstate | Ratio | Time | Bytes by hand | In tickstate",
        rows,
    ))
}

pub fn flash(drivers: &[Flash]) -> String {
    let row = |it: &Flash| {
        let share = |other: u64| it.ours as f64 / other as f64;
        format!(
            "{} | {} | {} | {} | {} | {}",
            it.title,
            it.by_hand,
            it.statig,
            it.ours,
            judged(ratio(share(it.by_hand)), share(it.by_hand) <= FLASH),
            judged(ratio(share(it.statig)), it.ours < it.statig),
        )
    };
    table(
        "Driver | Bytes by hand | In statig | In tickstate | Against by hand | Against statig",
        drivers.iter().map(row),
    )
}

/// The figures that the README quotes.
pub fn headlines(outcomes: Outcomes<'_>, drivers: &[Flash]) -> Result<String> {
    let mut rows: Vec<String> = Vec::new();
    for &(title, id, subject, other) in HEADLINES {
        let time = outcomes
            .variant(id, subject)?
            .time_over(outcomes.variant(id, other)?);
        rows.push(format!("{title} | {}", ratios(time)));
    }
    let range = |shares: &[f64]| {
        let [least, most] = [f64::min, f64::max].map(|pick| shares.iter().copied().reduce(pick));
        format!(
            "{} to {}",
            ratio(least.unwrap_or_default()),
            ratio(most.unwrap_or_default())
        )
    };
    let shares: Vec<f64> = mixed_shares(outcomes)?;
    rows.push(format!(
        "Instructions of {} small machines that mix features | {}, from {}",
        shares.len(),
        ratio(geometric_mean(&shares)),
        range(&shares),
    ));
    let shares: Vec<f64> = drivers
        .iter()
        .map(|it| it.ours as f64 / it.by_hand as f64)
        .collect();
    rows.push(format!(
        "Flash of three small drivers on a Cortex-M4 | {}",
        range(&shares)
    ));
    Ok(table("Workload | Against hand-written code", rows))
}

pub fn sizes() -> String {
    let row = |size: workloads::Size| format!("{} | {} | {}", size.title, size.by_hand, size.ours);
    let rows = workloads::sizes().into_iter().map(row);
    table("Machine | Bytes by hand | Bytes in tickstate", rows)
}

pub fn futures() -> String {
    let rows = workloads::future_sizes().map(|(name, bytes)| format!("{name} | {bytes}"));
    table(
        "The connection's `async fn handle` | Bytes in its future",
        rows,
    )
}

pub fn proofs(all: &[Proved]) -> String {
    let row = |it: &Proved| {
        let is_refused: bool = it.machine.is_past_the_limit();
        let most: f64 = PROOF_SECONDS[usize::from(is_refused)];
        let time: String = format!(
            "{} s ({}–{})",
            short(it.with_proof.median),
            short(it.with_proof.least),
            short(it.with_proof.most)
        );
        format!(
            "{} | {} | {} | {} | {} s | {} | {most} s",
            it.machine.title,
            grouped(it.machine.configurations()),
            if is_refused { "refused" } else { "proved" },
            judged(time, it.with_proof.median < most),
            short(it.without_proof.median),
            judged(
                format!("{} MB", it.bytes / 1_000_000),
                it.bytes < PROOF_BYTES
            ),
        )
    };
    table(
        "Machine | Configurations | Result | `cargo check` | Without the proof | Memory | Target",
        all.iter().map(row),
    )
}
