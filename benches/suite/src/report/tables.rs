//! The tables of the page, as Markdown.

use anyhow::Result;

use super::targets::{Bound, LEVEL, TARGETS};
use super::{Outcomes, duration, grouped, ratio};
use crate::workloads::{self, AGAIN, HAND, OURS, SCALE};

fn table(head: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rule = vec!["---"; head.split('|').count()].join("|");
    let rows: String = rows.into_iter().map(|row| format!("| {row} |\n")).collect();
    format!("| {head} |\n|{rule}|\n{rows}")
}

pub fn targets(outcomes: Outcomes<'_>) -> Result<String> {
    let mut rows = Vec::new();
    for &(id, subject, other, bound) in TARGETS {
        let (ours, theirs) = (outcomes.variant(id, subject)?, outcomes.variant(id, other)?);
        let (time, instructions) = (ours.time_over(theirs), ours.instructions_over(theirs));
        let show = |share: f64| match bound {
            Bound::Faster(_) => format!("{} faster", ratio(1.0 / share)),
            _ => ratio(share),
        };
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
        let time = show(time);
        rows.push(format!(
            "{title} | {subject} | {other} | {time} | {instructions} | {target}{missed}"
        ));
    }
    Ok(table(
        "Workload | This | Against | Time | Instructions | Target",
        rows,
    ))
}

/// Every variant of every workload but those of [`scale`].
pub fn variants(outcomes: Outcomes<'_>) -> String {
    let mut rows = Vec::new();
    for outcome in (outcomes.0.iter()).filter(|outcome| !outcome.id.starts_with("scale-")) {
        let mut title = outcome.title.as_str();
        for variant in &outcome.variants {
            let (name, time) = (variant.name, duration(variant.median()));
            let share = ratio(variant.time_over(&outcome.variants[0]));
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
            duration(hand.median()),
            duration(ours.median()),
            ratio(ours.time_over(hand)),
            ratio(again.time_over(hand)),
        ));
    }
    Ok(table(
        "Robots | Loop by hand | `tick_all` | Ratio | Second copy of the loop",
        rows,
    ))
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
