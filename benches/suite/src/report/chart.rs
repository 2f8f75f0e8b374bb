//! The chart of the page: each variant's time over hand-written code, as bars on a log scale.

use std::fmt::Write;

use anyhow::Result;

use super::{Outcomes, ratio};
use crate::workloads::{AGAIN, FILE, HAND};

const WORKLOADS: [&str; 12] = [
    "tick-robot",
    "tick-nested",
    "tick-parallel",
    "handle-flat",
    "handle-nested",
    "handle-parallel",
    "robots-mixed",
    "robots-engines",
    "sleepers",
    "swarm-mixed",
    "swarm-sorted",
    "check-bare",
];

const WIDTH: f64 = 820.0;
const ROW: f64 = 17.0;
/// Where 1× is.
const ORIGIN: f64 = 320.0;
/// The length of a factor of ten.
const DECADE: f64 = 130.0;

fn x(share: f64) -> f64 {
    ORIGIN + DECADE * share.log10()
}

fn label(svg: &mut String, (x, y): (f64, f64), style: &str, text: &str) {
    let text = text
        .replace('`', "")
        .replace('&', "&amp;")
        .replace('<', "&lt;");
    let _ = writeln!(svg, r#"<text x="{x:.1}" y="{y}" {style}>{text}</text>"#);
}

pub fn draw(outcomes: Outcomes<'_>) -> Result<String> {
    let (mut bars, mut y) = (String::new(), 52.0);
    for id in WORKLOADS {
        let (outcome, hand) = (outcomes.workload(id)?, outcomes.variant(id, HAND)?);
        y += ROW + 6.0;
        label(
            &mut bars,
            (12.0, y),
            r#"font-weight="bold""#,
            &outcome.title,
        );
        for variant in &outcome.variants {
            let name = variant.name;
            if [HAND, AGAIN, FILE].contains(&name) || name.contains("2,000") {
                continue;
            }
            y += ROW;
            let share = variant.time_over(hand).median;
            let (left, right) = (x(share).min(ORIGIN), x(share).max(ORIGIN));
            let (top, width) = (y - 11.0, (right - left).max(1.5));
            let fill = if name.starts_with("tickstate") {
                "#0b6bcb"
            } else {
                "#9aa4af"
            };
            let _ = writeln!(
                bars,
                r#"<rect x="{left:.1}" y="{top}" width="{width:.1}" height="13" fill="{fill}"/>"#
            );
            label(&mut bars, (26.0, y), "", name);
            label(&mut bars, (right + 6.0, y), "", &ratio(share));
        }
    }
    let height = y + 16.0;
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
    );
    let title = "Time as a multiple of hand-written code (log scale; left of 1× is faster)";
    label(
        &mut svg,
        (12.0, 22.0),
        r#"font-size="14" font-weight="bold""#,
        title,
    );
    for share in [0.3, 1.0, 10.0, 100.0, 1000.0] {
        let (x, color) = (x(share), if share == 1.0 { "#8c959f" } else { "#e6e9ed" });
        let _ = writeln!(svg, r#"<path d="M{x:.1} 54V{y}" stroke="{color}"/>"#);
        label(
            &mut svg,
            (x, 48.0),
            r#"text-anchor="middle""#,
            &format!("{share}×"),
        );
    }
    Ok(svg + &bars + "</svg>\n")
}
