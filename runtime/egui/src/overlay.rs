//! The overlay: a machine's present and recent past, as text.

use std::iter;

use egui::{CollapsingHeader, Color32, Frame, Label, RichText, ScrollArea, Ui};
use tickstate::graph::{EdgeKind, State, Transition, Trigger};
use tickstate::inspect::Left;
use tickstate::{Graph, Status};

use crate::palette::Palette;
use crate::reading::Reading;
use crate::trace::{Trace, identity};

const INDENT: f32 = 12.0;

pub(crate) struct Overlay<'a> {
    pub graph: Graph<'a>,
    pub reading: &'a Reading,
    pub trace: &'a Trace,
    pub error: Option<&'a str>,
}

impl Overlay<'_> {
    /// The sections whose height changes least come first, so that the rest do not jump about.
    pub fn show(&self, ui: &mut Ui, contributions: impl FnOnce(&mut Ui)) {
        let palette = Palette::of(ui.visuals());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if let Some(error) = self.error {
                show_error(ui, error, palette);
            }
            contributions(ui);
            section(ui, "Active states", |ui| self.states(ui, palette));
            if self.graph.transitions().any(is_checked) {
                section(ui, "Transitions", |ui| self.transitions(ui, palette));
            }
            if self.graph.requests().len() > 0 {
                section(ui, "Requests", |ui| self.requests(ui, palette));
            }
            for (title, rows) in [
                ("Stack", self.stack()),
                ("Cooldowns", self.cooldowns()),
                ("Signals", self.signals()),
                ("Scores", self.scores()),
            ] {
                if !rows.is_empty() {
                    section(ui, title, |ui| {
                        for (head, text) in &rows {
                            row(ui, 0, (head, palette.weak), (text, palette.text));
                        }
                    });
                }
            }
            section(ui, "History", |ui| self.history(ui, palette));
        });
    }

    fn states(&self, ui: &mut Ui, palette: Palette) {
        if !self.reading.is_running() {
            ui.weak("not running");
        }
        let counts_ticks =
            !self.reading.counts_seconds && self.trace.time == self.trace.ticks as f64;
        let unit = if counts_ticks { " ticks" } else { "" };
        for active in &self.reading.states {
            let Some(state) = self.graph.state(active.index) else {
                continue;
            };
            let depth = iter::successors(state.parent(), |state| state.parent()).count();
            if depth > 0 {
                let time = match self.trace.time_in(active.index) {
                    Some(time) => self.reading.duration(time),
                    None => format!("at least {}", self.reading.duration(self.trace.time)),
                };
                let name = (state.short_name(), palette.lit);
                row(ui, depth - 1, name, (&(time + unit), palette.weak));
            }
            for (name, value) in &active.fields {
                let name = format!("{name}:");
                row(ui, depth, (&name, palette.weak), (value, palette.text));
            }
        }
    }

    fn transitions(&self, ui: &mut Ui, palette: Palette) {
        let indices = self.reading.states.iter().map(|active| active.index);
        for state in indices.filter_map(|index| self.graph.state(index)) {
            if !self.reading.is_running() || !state.transitions().any(is_checked) {
                continue;
            }
            ui.label(code(state.name(), palette.weak));
            for transition in state.transitions().filter(|&t| is_checked(t)) {
                let check = self.trace.check(transition);
                let (result, color) = match check.map(|check| check.passed) {
                    Some(true) => ("true ", palette.lit),
                    Some(false) => ("false", palette.failed),
                    None => ("-    ", palette.weak),
                };
                let is_fresh = check.is_some_and(|check| check.is_fresh);
                let color = color.gamma_multiply(if is_fresh { 1.0 } else { 0.6 });
                let text = format!("{transition}{}", destinations(transition));
                row(ui, 1, (result, color), (&text, palette.text));
            }
        }
    }

    fn requests(&self, ui: &mut Ui, palette: Palette) {
        if self.reading.requests.is_empty() {
            ui.weak("none pending");
        }
        for &(index, status) in &self.reading.requests {
            let Some(request) = self.graph.requests().nth(index) else {
                continue;
            };
            let color = match status {
                Status::Blocked => palette.failed,
                Status::Idle | Status::Waiting => palette.weak,
                Status::Moving => palette.flash,
                Status::Holding | Status::Done => palette.lit,
            };
            let status = format!("{:7}", format!("{status:?}"));
            let text = format!("{}, priority {}", request.name(), request.priority());
            row(ui, 0, (&status, color), (&text, palette.text));
        }
    }

    /// Each interruption, latest first, beside the state that owns its stack.
    fn stack(&self) -> Vec<(String, String)> {
        let name = |index: usize| self.graph.state(index).map_or("?", State::name);
        let levels = self.reading.suspended.iter().rev();
        levels
            .map(|(&(owner, _), states)| {
                let names: Vec<&str> = states.iter().map(|&index| name(index)).collect();
                (format!("{}:", name(owner)), names.join(", "))
            })
            .collect()
    }

    fn cooldowns(&self) -> Vec<(String, String)> {
        let cooldowns = self.reading.cooldowns.iter();
        cooldowns
            .filter_map(|&(index, left)| {
                let transition = self.graph.transitions().nth(index)?;
                Some((
                    self.reading.left(left),
                    format!("{}: {transition}", transition.source()),
                ))
            })
            .collect()
    }

    fn signals(&self) -> Vec<(String, String)> {
        let time =
            |left: Option<Left>| left.map_or("new".to_owned(), |left| self.reading.left(left));
        self.reading
            .signals
            .iter()
            .map(|&(name, left)| (time(left), name.to_owned()))
            .collect()
    }

    /// The latest weights or scores of each transition that has had any.
    fn scores(&self) -> Vec<(String, String)> {
        let scores = self.trace.scores.iter();
        scores
            .filter_map(|(&index, scores)| {
                let transition = self
                    .graph
                    .transitions()
                    .nth(index)
                    .filter(|&it| identity(it) == scores.identity)?;
                let arms: Vec<String> = scores
                    .arms
                    .iter()
                    .map(|(arm, value)| format!("{arm} {value:.2}"))
                    .collect();
                Some((format!("{}:", transition.source()), arms.join(", ")))
            })
            .collect()
    }

    fn history(&self, ui: &mut Ui, palette: Palette) {
        if self.trace.history.is_empty() {
            ui.weak("nothing observed yet");
        }
        let name = |index| self.graph.state(index).map_or("?", State::name);
        let width = self.reading.duration(self.trace.time).len();
        for taken in self.trace.history.iter().rev() {
            let mut text = name(taken.source).to_owned();
            let entered: Vec<_> = taken.entered().map(name).collect();
            if entered.is_empty() {
                text += &format!(": {} (×{})", taken.label, taken.times);
            } else {
                text += &format!(" → {}", entered.join(", "));
            }
            let time = format!("{:>width$}", self.reading.duration(taken.time));
            row(ui, 0, (&time, palette.weak), (&text, palette.text)).on_hover_text(&taken.label);
        }
    }
}

pub(crate) fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).strong());
    header.default_open(true).show(ui, contents);
    ui.add_space(4.0);
}

fn show_error(ui: &mut Ui, error: &str, palette: Palette) {
    let frame = Frame::group(ui.style()).fill(palette.failed.gamma_multiply(0.12));
    frame.stroke((1.0, palette.failed)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(code(error.trim_end(), palette.failed)).wrap());
    });
}

/// A short head, and a text that wraps beside it.
fn row(ui: &mut Ui, depth: usize, head: (&str, Color32), text: (&str, Color32)) -> egui::Response {
    let row = ui.horizontal_top(|ui| {
        ui.add_space(INDENT * depth as f32);
        ui.label(code(head.0, head.1));
        ui.add(Label::new(code(text.0, text.1)).wrap())
    });
    row.inner
}

fn code(text: &str, color: Color32) -> RichText {
    RichText::new(text).monospace().color(color)
}

/// A link or an `initial` has no guard.
fn is_checked(transition: Transition<'_>) -> bool {
    !matches!(
        transition.trigger(),
        Trigger::Link(_) | Trigger::Then | Trigger::Initial
    )
}

/// Where a transition can lead, as ` → A | B`.
pub(crate) fn destinations(transition: Transition<'_>) -> String {
    let mut names = Vec::new();
    for edge in transition.edges() {
        let name = match edge.kind() {
            EdgeKind::Stay => "stay".to_owned(),
            EdgeKind::Pass => "pass".to_owned(),
            EdgeKind::Pop => "pop".to_owned(),
            EdgeKind::Push => format!("push {}", edge.target()),
            EdgeKind::Unwind => format!("unwind {}", edge.target()),
            EdgeKind::Within => format!("within {}", edge.target()),
            EdgeKind::Previous => "previous".to_owned(),
            EdgeKind::History => format!("history({})", edge.target()),
            EdgeKind::DeepHistory => format!("deep_history({})", edge.target()),
            _ => edge.target().to_string(),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        return String::new();
    }
    format!(" → {}", names.join(" | "))
}
