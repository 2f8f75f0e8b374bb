//! Drawing a chart that has been laid out, in the colours of the moment.

use egui::emath::{Rot2, TSTransform};
use egui::{
    Align2, Color32, FontId, Id, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind,
    Ui, accesskit, vec2,
};
use tickstate::Graph;
use tickstate::graph::{State, StateKind};

use super::chart::{Arrow, Chart, Line, Node, Role, Style};
use super::layout::{LABEL_FONT, LINE_HEIGHT, Layout, PADDING, Path, TITLE_FONT, TITLE_HEIGHT};
use crate::palette::Palette;
use crate::reading::Reading;
use crate::trace::{Trace, identity};

pub(super) struct Canvas<'a> {
    pub ui: &'a Ui,
    pub id: Id,
    pub painter: &'a Painter,
    pub to_screen: TSTransform,
    pub palette: Palette,
    pub graph: Graph<'a>,
    pub reading: &'a Reading,
    pub trace: &'a Trace,
    /// How brightly the last transition flashes, from 1 down to 0.
    pub glow: f32,
}

impl Canvas<'_> {
    pub fn draw(&self, chart: &Chart, layout: &Layout) {
        for &(state, rect) in &layout.frames {
            self.frame(state, rect);
        }
        let arrows = chart.arrows.iter().zip(&layout.arrows).enumerate();
        let arrows = arrows.filter(|(_, (arrow, _))| arrow.style != Style::Hidden);
        for (_, (arrow, path)) in arrows.clone() {
            self.line(arrow, &path.points);
        }
        for (index, (arrow, path)) in arrows {
            self.label(index, chart, arrow, path);
        }
        for (index, (node, &rect)) in chart.nodes.iter().zip(&layout.nodes).enumerate() {
            self.node(index, node, rect);
        }
    }

    fn frame(&self, state: usize, rect: Rect) {
        let color = if self.reading.is_active(state) {
            self.palette.lit
        } else {
            self.palette.line
        };
        let stroke = self.stroke(1.0, color.gamma_multiply(0.55));
        self.rounded(rect, 10.0, color.gamma_multiply(0.04), stroke);
    }

    fn node(&self, index: usize, node: &Node, rect: Rect) {
        let Some(state) = self.graph.state(node.state) else {
            return;
        };
        let palette = self.palette;
        let is_lit = node.role != Role::Fork && self.reading.is_active(node.state);
        let outline = if is_lit { palette.lit } else { palette.line };
        let (radius, fill, width) = match node.role {
            Role::Leaf if is_lit => (6.0, palette.node.lerp_to_gamma(palette.lit, 0.35), 2.5),
            Role::Leaf => (6.0, palette.node, 1.0),
            Role::Header | Role::Fork => (14.0, palette.background, 1.0),
        };
        self.rounded(rect, radius, fill, self.stroke(width, outline));
        if node.role == Role::Leaf && state.kind() == StateKind::Final {
            let stroke = self.stroke(1.0, outline);
            self.rounded(rect.shrink(3.0), 4.0, Color32::TRANSPARENT, stroke);
        }

        let top = rect.center_top() + vec2(0.0, PADDING.y);
        let color = match node.role {
            Role::Header if is_lit => palette.lit,
            Role::Fork => palette.weak,
            _ => palette.text,
        };
        let title = top + vec2(0.0, TITLE_HEIGHT / 2.0);
        self.text(title, &node.title, TITLE_FONT, color);
        let notes = top + vec2(0.0, TITLE_HEIGHT);
        let color = if is_lit { palette.text } else { palette.weak };
        self.lines(notes, &node.notes, color);

        if node.role != Role::Fork {
            let name = || match state.uses() {
                Some(used) => format!("state {state} = {used}"),
                None => format!("state {state}"),
            };
            let response = self.widget(("node", index), rect, is_lit, name);
            response.on_hover_ui(|ui| describe(ui, state));
        }
    }

    fn line(&self, arrow: &Arrow, points: &[Pos2]) {
        let stroke = if self.was_last(arrow) {
            self.stroke(2.0 + 3.0 * self.glow, self.palette.flash)
        } else {
            self.stroke(1.2, self.palette.line)
        };
        let mut points: Vec<_> = points.iter().map(|&point| self.to_screen * point).collect();
        self.head(&mut points, stroke);
        points.reverse();
        if arrow.both_ways {
            self.head(&mut points, stroke);
        }
        let scale = self.to_screen.scaling;
        if let (Style::Initial, &[.., next, tail]) = (arrow.style, &points[..]) {
            let center = tail + (next - tail).normalized() * 4.0 * scale;
            self.painter
                .circle_filled(center, 4.0 * scale, stroke.color);
        }
        if arrow.style == Style::Dashed {
            let dashes = Shape::dashed_line(&points, stroke, 5.0 * scale, 4.0 * scale);
            self.painter.extend(dashes);
        } else {
            self.painter.line(points, stroke);
        }
    }

    /// Draws a head at the end of a line, and shortens the line so as not to blunt it.
    fn head(&self, points: &mut Vec<Pos2>, stroke: Stroke) {
        let Some(&tip) = points.last() else { return };
        let length = 7.0 * self.to_screen.scaling + 1.5 * stroke.width;
        let Some(behind) = points.iter().rposition(|p| p.distance(tip) >= length) else {
            return;
        };
        let back = (points[behind] - tip).normalized() * length;
        let [left, right] = [0.42, -0.42].map(|angle| tip + Rot2::from_angle(angle) * back);
        let head = Shape::convex_polygon(vec![tip, left, right], stroke.color, Stroke::NONE);
        self.painter.add(head);
        points.truncate(behind + 1);
        points.push(tip + 0.8 * back);
    }

    fn label(&self, index: usize, chart: &Chart, arrow: &Arrow, path: &Path) {
        if arrow.routes.is_empty() {
            return;
        }
        let was_last = self.was_last(arrow);
        let mut rect = path.label;
        if arrow.label.is_empty() {
            let middle = path.points.get(path.points.len() / 2).copied();
            rect = Rect::from_center_size(middle.unwrap_or_default(), vec2(12.0, 12.0));
        } else {
            let Palette { flash, weak, .. } = self.palette;
            let fill = self.palette.background.gamma_multiply(0.92);
            self.rounded(rect, 3.0, fill, Stroke::NONE);
            let color = if was_last { flash } else { weak };
            self.lines(rect.center_top(), &arrow.label, color);
        }

        // The label may have been cut short, so this gives the whole text.
        let text = || {
            let [from, to] = [arrow.from, arrow.to].map(|node| &chart.nodes[node].title);
            let mut text = format!("{from} {} {to}", if arrow.both_ways { '↔' } else { '→' });
            let transitions = arrow.routes.iter().map(|route| route.0);
            for transition in transitions.filter_map(|index| self.graph.transition(index)) {
                text += &format!("\n{transition}");
            }
            text
        };
        let response = self.widget(("arrow", index), rect, was_last, text);
        response.on_hover_ui(|ui| drop(ui.monospace(text())));
    }

    /// Whether the last change of state went along this arrow.
    fn was_last(&self, arrow: &Arrow) -> bool {
        self.trace.last_change().any(|taken| {
            arrow.routes.iter().any(|&(transition, target)| {
                target.is_none_or(|target| taken.entered().any(|entered| entered == target))
                    && self.graph.transition(transition).map(identity) == Some(taken.identity)
            })
        })
    }

    /// The transitions of active states stand out from the rest.
    fn lines(&self, top: Pos2, lines: &[Line], color: Color32) {
        for (row, line) in lines.iter().enumerate() {
            let transition = line.transition.and_then(|i| self.graph.transition(i));
            let is_live = transition.is_some_and(|t| self.reading.is_active(t.source().index()));
            let stands_out = is_live && color == self.palette.weak;
            let color = if stands_out { self.palette.text } else { color };
            let center = top + vec2(0.0, LINE_HEIGHT * (row as f32 + 0.5));
            self.text(center, &line.text, LABEL_FONT, color);
        }
    }

    fn text(&self, center: Pos2, text: &str, mut font: FontId, color: Color32) {
        // Each size takes room in the font atlas, so zooming goes through few of them.
        font.size = (font.size * self.to_screen.scaling * 2.0).floor() / 2.0;
        if font.size >= 3.0 {
            let center = self.to_screen * center;
            (self.painter).text(center, Align2::CENTER_CENTER, text, font, color);
        }
    }

    fn rounded(&self, rect: Rect, radius: f32, fill: Color32, stroke: Stroke) {
        let (rect, radius) = (self.to_screen * rect, radius * self.to_screen.scaling);
        (self.painter).rect(rect, radius, fill, stroke, StrokeKind::Inside);
    }

    fn stroke(&self, width: f32, color: Color32) -> Stroke {
        Stroke::new((width * self.to_screen.scaling).max(1.0), color)
    }

    /// Makes a painted thing known to tooltips and to screen readers.
    fn widget(
        &self,
        salt: (&str, usize),
        rect: Rect,
        is_lit: bool,
        name: impl Fn() -> String,
    ) -> Response {
        let (rect, id) = (self.to_screen * rect, self.id.with(salt));
        let response = self.ui.interact(rect, id, Sense::hover());
        // `WidgetInfo` differs between the versions of egui that are supported.
        self.ui.ctx().accesskit_node_builder(id, |node| {
            node.set_role(accesskit::Role::GraphicsSymbol);
            node.set_label(name());
            let [x0, y0, x1, y1] = [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f64::from);
            node.set_bounds(accesskit::Rect { x0, y0, x1, y1 });
            node.set_toggled(is_lit.into());
        });
        response
    }
}

fn describe(ui: &mut Ui, state: State<'_>) {
    ui.strong(state.name());
    if let Some(description) = state.description() {
        ui.label(description.trim());
    }
    if let Some(busy) = state.busy() {
        ui.monospace(format!("busy while {busy}"));
    }
    for transition in state.transitions() {
        ui.monospace(format!(
            "{transition}{}",
            crate::overlay::destinations(transition)
        ));
    }
}
