//! Drawings of a graph. This file decides what is drawn; the others spell it in one notation each.
//!
//! Every function here is `#[inline]`, so that only a program that draws has it compiled.

mod dot;
mod mermaid;

use core::fmt::{self, Display, Write};

pub use dot::Dot;
pub use mermaid::Mermaid;

use super::{Edge, EdgeKind, Graph, State, Transition, Trigger};

impl<'a> Graph<'a> {
    /// The machine as a [Mermaid](https://mermaid.js.org) state diagram, to print.
    #[must_use]
    #[inline]
    pub fn mermaid(self) -> Mermaid<'a> {
        Mermaid(self)
    }

    /// The machine in [Graphviz](https://graphviz.org)'s DOT language, to print.
    #[must_use]
    #[inline]
    pub fn dot(self) -> Dot<'a> {
        Dot(self)
    }
}

/// With more candidates than this, arrows from a `previous` to each would bury the real ones.
const PREVIOUS_ARROWS: usize = 4;

/// What an arrow can touch.
#[derive(Clone, Copy, PartialEq)]
enum Node<'a> {
    State(State<'a>),
    /// Stands inside a state's frame for that state as a source, since neither notation can draw
    /// an arrow between a frame and what is in it.
    Any(State<'a>),
    /// The same, for that state as a target.
    Again(State<'a>),
    History(State<'a>),
    DeepHistory(State<'a>),
    /// Where a decision tree forks.
    Choice(Transition<'a>),
    /// A `previous`, with the position of its first edge.
    Previous(Transition<'a>, usize),
    /// A `pop`, with the position of its edge.
    Pop(Transition<'a>, usize),
}

impl<'a> Node<'a> {
    /// The state in whose frame it is drawn.
    #[inline]
    fn frame(self) -> Option<State<'a>> {
        match self {
            Self::State(state) => state.parent(),
            Self::Any(state)
            | Self::Again(state)
            | Self::History(state)
            | Self::DeepHistory(state) => Some(state),
            Self::Choice(transition) | Self::Previous(transition, _) | Self::Pop(transition, _) => {
                let source = transition.source();
                let inward = has_frame(source)
                    && transition
                        .edges()
                        .any(|edge| source.contains(edge.target()));
                source.parent().filter(|_| !inward).or(Some(source))
            }
        }
    }

    #[inline]
    fn is_inside(self, state: State<'a>) -> bool {
        state.parent().is_none() || self.frame().is_some_and(|frame| state.contains(frame))
    }

    /// Writes a name that no state's can equal, since it has an underscore.
    #[inline]
    fn write_id(self, out: &mut dyn Write) -> fmt::Result {
        match self {
            Self::State(state) if is_plain_word(state.name()) => out.write_str(state.name()),
            Self::State(state) => write!(out, "state_{}", state.index()),
            Self::Any(state) => write!(out, "any_{}", state.index()),
            Self::Again(state) => write!(out, "again_{}", state.index()),
            Self::History(state) => write!(out, "history_{}", state.index()),
            Self::DeepHistory(state) => write!(out, "deep_{}", state.index()),
            Self::Choice(transition) => write!(out, "choice_{}", transition.index()),
            Self::Previous(transition, at) => write!(out, "previous_{}_{at}", transition.index()),
            Self::Pop(transition, at) => write!(out, "pop_{}_{at}", transition.index()),
        }
    }

    /// Writes the text that names it.
    #[inline]
    fn write_title(self, out: &mut dyn Write) -> fmt::Result {
        match self {
            Self::State(state) if state.parent().is_none() => out.write_str(state.graph().name()),
            Self::State(state) => {
                out.write_str(state.short_name())?;
                state.uses().map_or(Ok(()), |used| write!(out, " = {used}"))
            }
            Self::Any(state) if state.parent().is_none() => out.write_str("any state"),
            Self::Any(state) => write!(out, "any state in {}", state.short_name()),
            Self::Again(state) => write!(out, "re-enter {}", state.short_name()),
            Self::History(_) => out.write_str("H"),
            Self::DeepHistory(_) => out.write_str("H*"),
            Self::Choice(_) => Ok(()),
            Self::Previous(..) => out.write_str("previous"),
            Self::Pop(..) => out.write_str("pop"),
        }
    }

    /// Visits the lines under its title: tags, `busy while`, and transitions that change no state.
    #[inline]
    fn details(self, mut line: impl FnMut(&dyn Display) -> fmt::Result) -> fmt::Result {
        let state = match self {
            Self::Any(state) => state,
            Self::State(state) if !has_frame(state) => state,
            _ => return Ok(()),
        };
        if state.tags().len() > 0 {
            line(&format_args!("tags {}", Commas(state.tags())))?;
        }
        if let Some(busy) = state.busy() {
            line(&format_args!("busy while {busy}"))?;
        }
        for transition in state.transitions().filter(|&one| is_internal(one)) {
            let stay = if transition.edges().len() > 0 {
                " => stay"
            } else {
                ""
            };
            line(&format_args!("{}{stay}", Label::Trigger(transition)))?;
        }
        Ok(())
    }
}

/// Displays as its name in the diagram's source.
impl Display for Node<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_id(f)
    }
}

/// Whether a state's name can serve as its id in both notations, which keeps the source readable.
#[inline]
fn is_plain_word(name: &str) -> bool {
    // Both notations ignore the case of keywords.
    const KEYWORDS: &str = "accDescr accTitle as class click default digraph edge end graph hide \
        href node note root scale state stateDiagram strict subgraph";
    // Mermaid finds these even inside a longer word.
    const FRAGMENTS: [&str; 3] = ["classDef", "direction", "style"];
    let holds = |part: &str| {
        let mut windows = name.as_bytes().windows(part.len());
        windows.any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    };
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !KEYWORDS
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(name))
        && !FRAGMENTS.into_iter().any(holds)
}

#[inline]
fn has_frame(state: State<'_>) -> bool {
    state.parent().is_none() || state.children().next().is_some()
}

#[inline]
fn is_link(transition: Transition<'_>) -> bool {
    matches!(transition.trigger(), Trigger::Link(_) | Trigger::Then)
}

/// Whether it is listed in its state's box, having no arrow.
#[inline]
fn is_internal(transition: Transition<'_>) -> bool {
    let stays = |edge: Edge<'_>| !edge.kind().changes_state() && edge.branch().is_none();
    transition.edges().all(stays)
}

/// What the end of an arrow does not show about its edge.
#[inline]
fn manner(edge: Edge<'_>) -> &'static str {
    match edge.kind() {
        EdgeKind::Stay => " => stay",
        EdgeKind::Pass => " => pass",
        EdgeKind::Within => " => within",
        EdgeKind::Push => " => push",
        EdgeKind::Unwind => " => unwind",
        _ => "",
    }
}

/// The text on an arrow.
#[derive(Clone, Copy)]
enum Label<'a> {
    /// A transition's trigger and guard, after its place in its state's list if there are several.
    Trigger(Transition<'a>),
    /// The decisions that lead to one leaf of a tree.
    Branch(Edge<'a>),
}

impl Display for Label<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Trigger(transition) => {
                let list = transition
                    .source()
                    .transitions()
                    .filter(|&one| !is_link(one));
                if !is_link(transition) && list.clone().nth(1).is_some() {
                    let earlier = list.take_while(|&one| one != transition).count();
                    write!(f, "({}) ", earlier + 1)?;
                }
                write!(f, "{transition}")?;
                let whole = transition.edges().find(|edge| edge.branch().is_none());
                whole
                    .filter(|edge| edge.kind() != EdgeKind::Stay)
                    .map_or(Ok(()), |edge| f.write_str(manner(edge)))
            }
            Self::Branch(edge) => {
                write!(f, "{}{}", edge.branch().unwrap_or_default(), manner(edge))
            }
        }
    }
}

/// One arrow. Those with no label lead from a `previous` to its candidates.
#[derive(Clone, Copy)]
struct Arrow<'a> {
    from: Node<'a>,
    to: Node<'a>,
    label: Option<Label<'a>>,
}

impl<'a> Arrow<'a> {
    #[inline]
    fn new(from: Node<'a>, to: Node<'a>, label: Option<Label<'a>>) -> Self {
        let from = match from {
            Node::State(state) if has_frame(state) && (from == to || to.is_inside(state)) => {
                Node::Any(state)
            }
            _ => from,
        };
        let to = match to {
            Node::State(state) if from.is_inside(state) => Node::Again(state),
            _ => to,
        };
        Self { from, to, label }
    }
}

/// The arrows that draw one transition.
#[inline]
fn arrows(transition: Transition<'_>) -> impl Iterator<Item = Arrow<'_>> {
    let source = Node::State(transition.source());
    let trigger = Some(Label::Trigger(transition));
    let forks = transition.edges().any(|edge| edge.branch().is_some());
    let stem = forks.then(|| Arrow::new(source, Node::Choice(transition), trigger));
    let leave = move |edge, to| {
        if forks {
            Arrow::new(Node::Choice(transition), to, Some(Label::Branch(edge)))
        } else {
            Arrow::new(source, to, trigger)
        }
    };
    // The `previous` whose candidates are being listed, and whether each gets an arrow.
    let mut previous: Option<(Node<'_>, Option<&str>, bool)> = None;
    let edges = transition.edges().enumerate().flat_map(move |(at, edge)| {
        let target = edge.target();
        let to = match edge.kind() {
            EdgeKind::Previous => {
                let begun = previous.filter(|&(_, branch, _)| branch == edge.branch());
                let (node, _, few) = *previous.insert(begun.unwrap_or_else(|| {
                    let alike = |other: &Edge<'_>| {
                        other.kind() == EdgeKind::Previous && other.branch() == edge.branch()
                    };
                    let candidates = transition.edges().skip(at).take_while(alike).count();
                    let few = candidates <= PREVIOUS_ARROWS;
                    (Node::Previous(transition, at), edge.branch(), few)
                }));
                return [
                    begun.is_none().then(|| leave(edge, node)),
                    few.then(|| Arrow::new(node, Node::State(target), None)),
                ];
            }
            EdgeKind::History => Node::History(target),
            EdgeKind::DeepHistory => Node::DeepHistory(target),
            EdgeKind::Pop => Node::Pop(transition, at),
            EdgeKind::State
            | EdgeKind::Stay
            | EdgeKind::Pass
            | EdgeKind::Within
            | EdgeKind::Push
            | EdgeKind::Unwind => Node::State(target),
        };
        previous = None;
        [(!is_internal(transition)).then(|| leave(edge, to)), None]
    });
    stem.into_iter().chain(edges.flatten())
}

/// The nodes that `state`'s own transitions fork at, of those that are drawn in `frame`.
#[inline]
fn forks<'a>(state: State<'a>, frame: State<'a>) -> impl Iterator<Item = Node<'a>> {
    let ends = state.transitions().flat_map(arrows).map(|arrow| arrow.to);
    ends.filter(move |node| {
        matches!(node, Node::Choice(_) | Node::Previous(..) | Node::Pop(..))
            && node.frame() == Some(frame)
    })
}

/// What is drawn in a state's frame, other than its children and their forks.
#[inline]
fn extras(state: State<'_>) -> impl Iterator<Item = Node<'_>> {
    let graph = state.graph();
    let touched = |by: State<'_>, node: Node<'_>| {
        let mut all = by.transitions().flat_map(arrows);
        all.any(|arrow| arrow.from == node || arrow.to == node)
    };
    let restored = |kind| {
        let mut edges = graph.transitions().flat_map(Transition::edges);
        edges.any(|edge| edge.kind() == kind && edge.target() == state)
    };
    let has_details = Node::Any(state).details(|_| Err(fmt::Error)).is_err();
    let mut subtree = (state.index()..)
        .map_while(|index| graph.state(index).filter(|&inner| state.contains(inner)));
    [
        (has_details || touched(state, Node::Any(state))).then_some(Node::Any(state)),
        subtree
            .any(|inner| touched(inner, Node::Again(state)))
            .then_some(Node::Again(state)),
        restored(EdgeKind::History).then_some(Node::History(state)),
        restored(EdgeKind::DeepHistory).then_some(Node::DeepHistory(state)),
    ]
    .into_iter()
    .flatten()
    .chain(forks(state, state))
}

struct Commas<I>(I);

impl<'a, I: Iterator<Item = &'a str> + Clone> Display for Commas<I> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, item) in self.0.clone().enumerate() {
            write!(f, "{}{item}", if at == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

/// The spaces before a line at this depth.
struct Indent(usize);

impl Display for Indent {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:1$}", "", 2 * self.0)
    }
}

/// `c`, unless no picture can hold it.
#[inline]
fn printable(c: char) -> char {
    match c {
        '\n' => c,
        _ if c.is_whitespace() => ' ',
        '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
