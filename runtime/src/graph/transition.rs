//! The transitions and links of a graph.

use core::fmt;
use core::hash::{Hash, Hasher};

use super::Table::{Edges, Transitions};
use super::{Record, State};

/// What makes a transition a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Trigger<'a> {
    /// Every tick: `when` and `decide`.
    Tick,
    /// A signal, with the text of its pattern.
    Signal(&'a str),
    /// Time in the state, with the text of its delay.
    After(&'a str),
    /// An event, with the text of its pattern.
    Event(&'a str),
    /// The state's completion.
    Done,
    /// Any settling step.
    Always,
    /// The arbiter, with the text of the link's cost.
    Link(&'a str),
    /// The arbiter, or the unit by itself: `then`.
    Then,
    /// Each period in the state, with the text of its delay.
    Every(&'a str),
    /// An error, with the text of its pattern.
    Error(&'a str),
    /// An event that is kept for later, with the text of its pattern.
    Defer(&'a str),
    /// The entry of the state by default: `initial =>`.
    Initial,
}

/// One transition or link of a [`Graph`](super::Graph). It displays as its trigger, guard and
/// actions, as a diagram labels it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Transition<'a>(pub(super) Record<'a>);

impl<'a> Transition<'a> {
    /// Its place in [`Graph::transitions`](super::Graph::transitions).
    #[must_use]
    pub fn index(self) -> usize {
        self.0.index
    }

    /// The state that declares it.
    #[must_use]
    pub fn source(self) -> State<'a> {
        State(self.0.graph.record(self.0.number(Transitions, 0)))
    }

    /// What makes it a candidate.
    #[must_use]
    pub fn trigger(self) -> Trigger<'a> {
        let text = self.0.string(Transitions, 2);
        match self.0.number(Transitions, 1) {
            0 => Trigger::Tick,
            1 => Trigger::Signal(text),
            2 => Trigger::After(text),
            3 => Trigger::Event(text),
            4 => Trigger::Done,
            5 => Trigger::Always,
            6 => Trigger::Link(text),
            7 => Trigger::Then,
            8 => Trigger::Every(text),
            9 => Trigger::Error(text),
            10 => Trigger::Defer(text),
            _ => Trigger::Initial,
        }
    }

    /// The text of its guard, with named conditions by name.
    #[must_use]
    pub fn guard(self) -> Option<&'a str> {
        self.0.optional(Transitions, 3)
    }

    /// The text of its cooldown.
    #[must_use]
    pub fn cooldown(self) -> Option<&'a str> {
        self.0.optional(Transitions, 7)
    }

    /// The final state that its `on done` names.
    fn final_state(self) -> Option<&'a str> {
        self.0
            .optional(Transitions, 2)
            .filter(|_| self.trigger() == Trigger::Done)
    }

    /// The text of the actions that it returns.
    #[must_use]
    pub fn actions(self) -> Option<&'a str> {
        self.0.optional(Transitions, 4)
    }

    /// Where it can lead: an edge for each destination of each leaf of its decision tree, and
    /// none if it has no target.
    pub fn edges(self) -> impl ExactSizeIterator<Item = Edge<'a>> + Clone {
        self.0
            .range(Transitions, 5)
            .map(move |index| Edge(self.0.graph.record(index)))
    }
}

/// Hashes what it says and not where it is, so that a tool can recognise it in other rules.
impl Hash for Transition<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let source = self.source().index();
        (source, self.trigger(), self.guard(), self.actions()).hash(state);
        (self.final_state(), self.cooldown()).hash(state);
        for edge in self.edges() {
            (edge.kind(), edge.target().index(), edge.branch()).hash(state);
        }
    }
}

impl fmt::Display for Transition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let trigger = self.trigger();
        match trigger {
            Trigger::Tick if self.guard().is_some() => f.write_str("when"),
            Trigger::Tick => f.write_str("each tick"),
            Trigger::Signal(pattern) => write!(f, "on signal {pattern}"),
            Trigger::After(delay) => write!(f, "after {delay}"),
            Trigger::Event(pattern) => write!(f, "on {pattern}"),
            Trigger::Done => f.write_str("on done"),
            Trigger::Always => f.write_str("always"),
            Trigger::Link("1") => f.write_str("link"),
            Trigger::Link(cost) => write!(f, "link cost {cost}"),
            Trigger::Then => f.write_str("then"),
            Trigger::Every(delay) => write!(f, "every {delay}"),
            Trigger::Error(pattern) => write!(f, "on error {pattern}"),
            Trigger::Defer(pattern) => write!(f, "defer {pattern}"),
            Trigger::Initial => f.write_str("initial"),
        }?;
        if let Some(state) = self.final_state() {
            write!(f, " {state}")?;
        }
        if let Some(guard) = self.guard() {
            write!(
                f,
                "{} {guard}",
                if trigger == Trigger::Tick { "" } else { " if" }
            )?;
        }
        if let Some(actions) = self.actions() {
            write!(f, " do [{actions}]")?;
        }
        self.cooldown()
            .map_or(Ok(()), |delay| write!(f, " (cooldown {delay})"))
    }
}

impl fmt::Debug for Transition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {self} => ", self.source())?;
        f.debug_list().entries(self.edges()).finish()
    }
}

/// How an edge reaches its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EdgeKind {
    /// It enters the target.
    State,
    /// It enters the target with its last child.
    History,
    /// It enters the target with all its last descendants.
    DeepHistory,
    /// It returns to the leaf most recently left, and the target is one that this can be.
    Previous,
    /// Nothing exits or enters, and the target is the source.
    Stay,
    /// The same, and the event goes on to other transitions.
    Pass,
    /// The target stays active, and all below it starts afresh.
    Within,
    /// It enters the target, and suspends the states that it leaves.
    Push,
    /// It resumes the states that were last suspended, and the target is the source.
    Pop,
    /// It enters the target, and exits what is suspended.
    Unwind,
}

impl EdgeKind {
    /// Whether a state exits or enters.
    #[must_use]
    pub const fn changes_state(self) -> bool {
        !matches!(self, Self::Stay | Self::Pass)
    }
}

/// One place where a [`Transition`] can lead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge<'a>(Record<'a>);

impl<'a> Edge<'a> {
    /// How it reaches its target.
    #[must_use]
    pub fn kind(self) -> EdgeKind {
        use EdgeKind::*;
        [
            State,
            History,
            DeepHistory,
            Previous,
            Stay,
            Pass,
            Within,
            Push,
            Pop,
            Unwind,
        ][self.0.number(Edges, 0)]
    }

    /// The state that it leads to.
    #[must_use]
    pub fn target(self) -> State<'a> {
        State(self.0.graph.record(self.0.number(Edges, 1)))
    }

    /// The text of the decisions that lead here, such as `low_hp` or `else`.
    #[must_use]
    pub fn branch(self) -> Option<&'a str> {
        self.0.optional(Edges, 2)
    }
}

impl fmt::Debug for Edge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            EdgeKind::State => write!(f, "{}", self.target()),
            kind => write!(f, "{kind:?}({})", self.target()),
        }
    }
}
