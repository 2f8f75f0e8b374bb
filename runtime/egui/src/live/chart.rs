//! Which boxes and arrows stand for a graph. Nothing here has a position yet.

use std::collections::{BTreeSet, HashMap};
use std::iter;

use tickstate::Graph;
use tickstate::graph::{Edge, EdgeKind, State, StateKind, Transition, Trigger};

/// The most states, and the most edges, that are drawn at once. More would stall the frame in
/// which they are laid out, and could not be read.
const MOST_STATES: usize = 100;
const MOST_EDGES: usize = 200;

/// A label wraps at this many characters, and is cut after this many lines.
const COLUMNS: usize = 32;
const ROWS: usize = 4;

#[derive(Default)]
pub(super) struct Chart {
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
    /// Whether states or transitions were left out.
    pub is_partial: bool,
    node_of: HashMap<usize, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Leaf,
    /// The name of a state with children. It lies in that state's frame, beside them.
    Header,
    /// Where a transition with several destinations forks.
    Fork,
}

pub(super) struct Node {
    pub role: Role,
    /// The state that it is, or for a fork the state that declares it.
    pub state: usize,
    /// The innermost frame around it. The root has none.
    pub frame: Option<usize>,
    pub title: String,
    /// Tags, and transitions that end where they began.
    pub notes: Vec<Line>,
}

/// One line of a label, already wrapped.
pub(super) struct Line {
    pub text: String,
    pub transition: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Solid,
    /// A `then` link.
    Dashed,
    /// From a header to the child that is entered by default.
    Initial,
    /// Only keeps a header ahead of its regions.
    Hidden,
}

pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub style: Style,
    pub both_ways: bool,
    pub label: Vec<Line>,
    /// The transitions that it stands for, each with its target, if the arrow ends there.
    pub routes: Vec<(usize, Option<usize>)>,
}

/// The states to draw: all of them, or in a large graph the active ones and what they lead to.
fn visible(graph: Graph<'_>, active: &[usize]) -> BTreeSet<usize> {
    let edges: usize = graph.transitions().map(|t| t.edges().len().max(1)).sum();
    if graph.states().len() <= MOST_STATES && edges <= MOST_EDGES {
        return (0..graph.states().len()).collect();
    }
    let active = active.iter().filter_map(|&index| graph.state(index));
    let transitions = active.clone().rev().flat_map(State::transitions);
    let next = transitions.flat_map(Transition::edges).map(Edge::target);
    let mut states = BTreeSet::new();
    for state in active.chain(next) {
        if states.len() < MOST_STATES {
            states.extend(iter::successors(Some(state), |s| s.parent()).map(State::index));
        }
    }
    states
}

impl Chart {
    pub fn new(graph: Graph<'_>, active: &[usize]) -> Self {
        let visible = visible(graph, active);
        let mut chart = Self {
            is_partial: visible.len() < graph.states().len(),
            ..Self::default()
        };
        let mut states: Vec<_> = visible.iter().filter_map(|&i| graph.state(i)).collect();
        states.iter().for_each(|&state| chart.add_state(state));
        states.iter().for_each(|&state| chart.add_entry(state));

        let count = |transition: Transition<'_>| {
            let edges = transition.edges();
            let drawn = edges.filter(|edge| visible.contains(&edge.target().index()));
            drawn.count().max(1)
        };
        let transitions = states.iter().flat_map(|state| state.transitions());
        if transitions.map(count).sum::<usize>() > MOST_EDGES {
            states.retain(|state| active.contains(&state.index()));
            chart.is_partial = true;
        }
        let mut edges = 0;
        for transition in states.into_iter().flat_map(State::transitions) {
            edges += count(transition);
            if edges <= MOST_EDGES {
                chart.add_transition(transition);
            }
        }
        chart
    }

    fn add_state(&mut self, state: State<'_>) {
        let is_leaf = state.children().next().is_none();
        let frame = if is_leaf { state.parent() } else { Some(state) };
        let mut title = match state.parent() {
            Some(_) => match state.uses() {
                Some(used) => format!("{} = {used}", state.short_name()),
                None => state.short_name().to_owned(),
            },
            None => state.graph().name().to_owned(),
        };
        if state.kind() == StateKind::Parallel {
            title += " (parallel)";
        }
        let tags: Vec<_> = state.tags().map(|tag| format!("#{tag}")).collect();
        self.node_of.insert(state.index(), self.nodes.len());
        self.nodes.push(Node {
            role: if is_leaf { Role::Leaf } else { Role::Header },
            state: state.index(),
            frame: frame.map(State::index).filter(|&index| index > 0),
            title,
            notes: wrap(&tags.join(" "), None),
        });
    }

    fn add_entry(&mut self, state: State<'_>) {
        let Some(parent) = state.parent() else { return };
        let style = match parent.initial() {
            Some(initial) if initial == state => Style::Initial,
            _ if parent.kind() == StateKind::Parallel => Style::Hidden,
            _ => return,
        };
        let [from, to] = [parent, state].map(|state| self.node_of[&state.index()]);
        self.add_arrow(from, to, style, Vec::new(), None);
    }

    fn add_transition(&mut self, transition: Transition<'_>) {
        let (index, source) = (transition.index(), transition.source());
        let from = self.node_of[&source.index()];
        let (label, style) = match transition.trigger() {
            Trigger::Link("1") => (String::new(), Style::Solid),
            Trigger::Link(cost) => (format!("cost {cost}"), Style::Solid),
            Trigger::Then => (String::new(), Style::Dashed),
            // A bare condition says as much, and takes less room.
            Trigger::Tick => (
                transition
                    .to_string()
                    .trim_start_matches("when ")
                    .to_owned(),
                Style::Solid,
            ),
            _ => (transition.to_string(), Style::Solid),
        };

        let edges: Vec<_> = transition.edges().collect();
        if edges.iter().all(|edge| edge.target() == source) {
            let reenters = edges.iter().any(|edge| edge.kind().changes_state());
            let note = format!("{transition}{}", if reenters { " => self" } else { "" });
            self.nodes[from].notes.extend(wrap(&note, Some(index)));
            return;
        }
        let node_of = |edge: &Edge<'_>| self.node_of.get(&edge.target().index()).copied();
        let ends = edges
            .iter()
            .filter_map(|edge| Some((*edge, node_of(edge)?)));
        let ends: Vec<_> = ends.collect();

        let returns = edges.iter().all(|edge| edge.kind() == EdgeKind::Previous);
        let (from, label) = if edges.len() > 1 && !ends.is_empty() {
            let decides = edges.iter().any(|edge| edge.branch().is_some());
            let fork = self.nodes.len();
            let title = match (returns, decides) {
                (true, _) => "previous",
                (false, true) => "?",
                (false, false) => "+",
            };
            self.nodes.push(Node {
                role: Role::Fork,
                title: title.to_owned(),
                notes: Vec::new(),
                ..self.nodes[from]
            });
            let label = wrap(&label, Some(index));
            self.add_arrow(from, fork, style, label, Some((index, None)));
            (fork, String::new())
        } else {
            (from, label)
        };
        for (edge, to) in ends {
            let kind = match edge.kind() {
                EdgeKind::History => "(history)",
                EdgeKind::DeepHistory => "(deep history)",
                EdgeKind::Previous if !(returns && edges.len() > 1) => "(previous)",
                EdgeKind::Stay => "(stay)",
                EdgeKind::Pass => "(pass)",
                EdgeKind::Within => "(within)",
                EdgeKind::Push => "(push)",
                EdgeKind::Pop => "(pop)",
                EdgeKind::Unwind => "(unwind)",
                _ => "",
            };
            let text = format!("{label} {} {kind}", edge.branch().unwrap_or(""));
            let route = (index, Some(edge.target().index()));
            self.add_arrow(from, to, style, wrap(&text, Some(index)), Some(route));
        }
    }

    /// Arrows with no label and the same ends share a line, whichever way they point.
    fn add_arrow(
        &mut self,
        from: usize,
        to: usize,
        style: Style,
        label: Vec<Line>,
        route: Option<(usize, Option<usize>)>,
    ) {
        let shares = |arrow: &&mut Arrow| {
            arrow.style == style
                && arrow.label.is_empty()
                && label.is_empty()
                && [(from, to), (to, from)].contains(&(arrow.from, arrow.to))
        };
        if let Some(arrow) = self.arrows.iter_mut().find(shares) {
            arrow.both_ways |= arrow.from != from;
            arrow.routes.extend(route);
        } else {
            self.arrows.push(Arrow {
                from,
                to,
                style,
                both_ways: false,
                label,
                routes: route.into_iter().collect(),
            });
        }
    }
}

/// Breaks a text between words, and cuts it short if it is very long.
fn wrap(text: &str, transition: Option<usize>) -> Vec<Line> {
    let mut rows: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        // A lone bracket stays with what it closes.
        let closes = matches!(word, "}" | ")" | "]");
        match rows.last_mut() {
            Some(row) if closes || row.chars().count() + word.chars().count() < COLUMNS => {
                *row += " ";
                *row += word;
            }
            _ => rows.push(word.to_owned()),
        }
    }
    if rows.len() > ROWS {
        rows.truncate(ROWS);
        rows[ROWS - 1] += " …";
    }
    let line = |mut text: String| {
        if let Some((end, _)) = text.char_indices().nth(2 * COLUMNS) {
            text.replace_range(end.., "…");
        }
        Line { text, transition }
    };
    rows.into_iter().map(line).collect()
}
