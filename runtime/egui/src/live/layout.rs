//! Where the boxes and arrows of a chart go. The `dagre` crate decides.

use dagre::graph::{Graph as Dagre, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use egui::{FontId, Pos2, Rect, Vec2, pos2, vec2};
use tickstate::Graph;

use super::chart::{Arrow, Chart, Line, Node, Role};

pub(super) const TITLE_FONT: FontId = FontId::proportional(15.0);
pub(super) const LABEL_FONT: FontId = FontId::proportional(12.0);
pub(super) const TITLE_HEIGHT: f32 = 19.0;
pub(super) const LINE_HEIGHT: f32 = 14.0;
pub(super) const PADDING: Vec2 = vec2(10.0, 5.0);

pub(super) struct Layout {
    pub bounds: Rect,
    /// One for each node of the chart.
    pub nodes: Vec<Rect>,
    /// States with children, parents first.
    pub frames: Vec<(usize, Rect)>,
    /// One for each arrow of the chart.
    pub arrows: Vec<Path>,
}

pub(super) struct Path {
    pub points: Vec<Pos2>,
    pub label: Rect,
}

/// Measures the width of one line of text.
pub(super) type Measure<'a> = &'a dyn Fn(&str, FontId) -> f32;

impl Layout {
    pub fn new(graph: Graph<'_>, chart: &Chart, rankdir: RankDir, measure: Measure<'_>) -> Self {
        let placed = place(graph, chart, rankdir, measure);
        let rect = |key: String| {
            let node = placed.node(&key);
            node.map_or(Rect::ZERO, |n| centered(n.x, n.y, n.width, n.height))
        };
        let mut layout = Self {
            bounds: Rect::NOTHING,
            nodes: (0..chart.nodes.len()).map(|i| rect(node_key(i))).collect(),
            frames: framed(chart).map(|s| (s, rect(frame_key(s)))).collect(),
            arrows: Vec::new(),
        };
        for (index, arrow) in chart.arrows.iter().enumerate() {
            let [from, to] = ends(chart, arrow);
            let edge = placed.edge(&from, &to, Some(&index.to_string()));
            let edge = edge.cloned().unwrap_or_default();
            let bends = edge.points.iter().map(|p| pos2(p.x as f32, p.y as f32));
            let mut bends: Vec<_> = bends.collect();
            if from != node_key(arrow.from) {
                bends.reverse();
            }
            let points = layout.route(chart, arrow, bends);
            let label = centered(edge.x, edge.y, edge.width, edge.height);
            layout.arrows.push(Path { points, label });
        }

        let frames = layout.frames.iter().map(|&(_, rect)| rect);
        let labels = layout.arrows.iter().map(|path| path.label);
        let paths = (layout.arrows.iter()).map(|path| Rect::from_points(&path.points));
        let boxes = layout.nodes.iter().copied().chain(frames).chain(labels);
        let all = boxes.filter(Rect::is_positive).chain(paths);
        layout.bounds = all.fold(Rect::NOTHING, Rect::union).expand(12.0);
        layout
    }

    /// Rounds an arrow's corners. One that joins a state with children to something outside it
    /// stops at that state's frame, as statecharts draw it, and does not go on to the header.
    fn route(&self, chart: &Chart, arrow: &Arrow, bends: Vec<Pos2>) -> Vec<Pos2> {
        let mut points = smooth(bends);
        for (end, other) in [(arrow.to, arrow.from), (arrow.from, arrow.to)] {
            let node = &chart.nodes[end];
            let frame = self.frames.iter().find(|(state, _)| *state == node.state);
            if let Some(&(_, frame)) = frame.filter(|_| node.role == Role::Header)
                && !frame.contains(self.nodes[other].center())
            {
                stop_at(frame, &mut points);
            }
            points.reverse();
        }
        points
    }
}

/// dagre cannot attach an edge to a cluster, which is why each frame holds a header node.
fn place(
    graph: Graph<'_>,
    chart: &Chart,
    rankdir: RankDir,
    measure: Measure<'_>,
) -> Dagre<NodeLabel, EdgeLabel> {
    let mut dagre = Dagre::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: true,
    });
    for state in framed(chart) {
        dagre.set_node(frame_key(state), Some(NodeLabel::default()));
        let parent = graph.state(state).and_then(|state| state.parent());
        if let Some(parent) = parent.filter(|parent| parent.index() > 0) {
            dagre.set_parent(&frame_key(state), Some(&frame_key(parent.index())));
        }
    }
    for (index, node) in chart.nodes.iter().enumerate() {
        let size = node_size(node, measure);
        let label = NodeLabel {
            width: size.x.into(),
            height: size.y.into(),
            ..NodeLabel::default()
        };
        dagre.set_node(node_key(index), Some(label));
        if let Some(frame) = node.frame {
            dagre.set_parent(&node_key(index), Some(&frame_key(frame)));
        }
    }
    for (index, arrow) in chart.arrows.iter().enumerate() {
        let size = text_size(&arrow.label, measure);
        let label = EdgeLabel {
            width: size.x.into(),
            height: size.y.into(),
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        let [from, to] = ends(chart, arrow);
        dagre.set_edge(from, to, Some(label), Some(&index.to_string()));
    }
    let options = LayoutOptions {
        rankdir,
        nodesep: 18.0,
        edgesep: 14.0,
        ranksep: 36.0,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut dagre, Some(options));
    dagre
}

/// An arrow's ends, with the state that was written first ahead. Left to itself, dagre breaks
/// cycles wherever its search meets them, and one edited rule could turn the picture over.
fn ends(chart: &Chart, arrow: &Arrow) -> [String; 2] {
    let mut ends = [arrow.from, arrow.to];
    ends.sort_by_key(|&node| (chart.nodes[node].state, node));
    ends.map(node_key)
}

/// The states that have a frame, parents first.
fn framed(chart: &Chart) -> impl Iterator<Item = usize> {
    let headers = chart.nodes.iter().filter(|node| node.role == Role::Header);
    headers.filter_map(|node| node.frame)
}

fn node_key(index: usize) -> String {
    format!("node {index}")
}

fn frame_key(state: usize) -> String {
    format!("frame {state}")
}

fn centered(x: Option<f64>, y: Option<f64>, width: f64, height: f64) -> Rect {
    let center = pos2(x.unwrap_or(0.0) as f32, y.unwrap_or(0.0) as f32);
    Rect::from_center_size(center, vec2(width as f32, height as f32))
}

fn node_size(node: &Node, measure: Measure<'_>) -> Vec2 {
    let notes = text_size(&node.notes, measure);
    let title = measure(&node.title, TITLE_FONT);
    vec2(notes.x.max(title), TITLE_HEIGHT + notes.y) + 2.0 * PADDING
}

fn text_size(lines: &[Line], measure: Measure<'_>) -> Vec2 {
    let widths = lines
        .iter()
        .map(|line| measure(&line.text, LABEL_FONT) + 6.0);
    vec2(widths.fold(0.0, f32::max), LINE_HEIGHT * lines.len() as f32)
}

/// Cuts the corners of a line a few times over, which makes it a curve with the same ends.
fn smooth(mut points: Vec<Pos2>) -> Vec<Pos2> {
    for _ in 0..3 {
        let [first, .., last] = points[..] else { break };
        let cut = |pair: &[Pos2]| [0.25, 0.75].map(|share| pair[0].lerp(pair[1], share));
        let inner = points.windows(2).flat_map(cut);
        points = [first].into_iter().chain(inner).chain([last]).collect();
    }
    points
}

/// Ends a line where it last enters `frame`.
fn stop_at(frame: Rect, points: &mut Vec<Pos2>) {
    let outside = points.iter().rposition(|&point| !frame.contains(point));
    if let Some(last) = outside.filter(|last| last + 1 < points.len()) {
        let (mut out, mut inside) = (points[last], points[last + 1]);
        for _ in 0..10 {
            let middle = out.lerp(inside, 0.5);
            *(if frame.contains(middle) {
                &mut inside
            } else {
                &mut out
            }) = middle;
        }
        points.truncate(last + 1);
        points.push(inside);
    }
}
