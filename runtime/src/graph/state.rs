//! The states and requests of a graph.

use core::fmt;

use super::Table::{Requests, States};
use super::{Graph, Record, Transition};

/// What a state's children do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateKind {
    /// It has none.
    Leaf,
    /// One is active at a time.
    Compound,
    /// All are active together.
    Parallel,
    /// It has none, and entering it completes its parent.
    Final,
}

/// One state of a [`Graph`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct State<'a>(pub(super) Record<'a>);

impl<'a> State<'a> {
    /// The graph that it is in.
    #[must_use]
    pub fn graph(self) -> Graph<'a> {
        self.0.graph
    }

    /// Its place in [`Graph::states`], which is `NameState::X as usize`.
    #[must_use]
    pub fn index(self) -> usize {
        self.0.index
    }

    /// Its index in `Name::GRAPH`. That differs only in a live machine's chart, where a new state has none.
    #[inline]
    #[must_use]
    pub fn compiled_index(self) -> Option<usize> {
        #[cfg(feature = "reload")]
        if let Some(&known) = self.0.graph.known.get(self.0.index) {
            return known;
        }
        Some(self.0.index)
    }

    /// Its name as written, which a state under another parent may share.
    #[must_use]
    pub fn short_name(self) -> &'a str {
        self.0.string(States, 0)
    }

    /// Its name as `NameState::name` gives it, which is unique.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.0.string(States, 1)
    }

    /// Its doc comment or description.
    #[must_use]
    pub fn description(self) -> Option<&'a str> {
        self.0.optional(States, 2)
    }

    /// The name of the machine or the file that it uses.
    #[must_use]
    pub fn uses(self) -> Option<&'a str> {
        self.0.optional(States, 12)
    }

    /// The text of its `busy while`.
    #[must_use]
    pub fn busy(self) -> Option<&'a str> {
        self.0.optional(States, 3)
    }

    /// Its own tags, without those that it inherits.
    pub fn tags(self) -> impl ExactSizeIterator<Item = &'a str> + Clone {
        self.0
            .range(States, 4)
            .map(move |index| self.0.graph.string(index))
    }

    /// Its parent, unless it is the root.
    #[must_use]
    pub fn parent(self) -> Option<Self> {
        (self.0.index > 0).then(|| Self(self.0.graph.record(self.0.number(States, 6))))
    }

    /// Its children, in written order.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let inside =
            move |index: usize| (index < self.end()).then(|| Self(self.0.graph.record(index)));
        core::iter::successors(inside(self.0.index + 1), move |child| inside(child.end()))
    }

    /// Whether `other` is this state or one of its descendants.
    #[must_use]
    pub fn contains(self, other: Self) -> bool {
        (self.0.index..self.end()).contains(&other.0.index)
    }

    fn end(self) -> usize {
        self.0.number(States, 7)
    }

    /// What its children do.
    #[must_use]
    pub fn kind(self) -> StateKind {
        [
            StateKind::Leaf,
            StateKind::Compound,
            StateKind::Parallel,
            StateKind::Final,
        ][self.0.number(States, 8)]
    }

    /// The child that is entered by default, if its children take turns and no `initial =>` picks one.
    #[must_use]
    pub fn initial(self) -> Option<Self> {
        let index = self.0.number(States, 9);
        (index > 0).then(|| Self(self.0.graph.record(index)))
    }

    /// The transitions and links that it declares, in written order.
    pub fn transitions(self) -> impl ExactSizeIterator<Item = Transition<'a>> + Clone {
        self.0
            .range(States, 10)
            .map(move |index| Transition(self.0.graph.record(index)))
    }
}

impl fmt::Display for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a request is made and how it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestKind {
    /// Made once; ends on arrival.
    Switch,
    /// Renewed every tick; holds the unit.
    Job,
    /// Renewed every tick; fires once.
    Action,
    /// Made once; holds the unit until it is cancelled.
    State,
}

/// One request of a [`Graph`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Request<'a>(pub(super) Record<'a>);

impl<'a> Request<'a> {
    /// Its place in [`Graph::requests`], which is `NameRequest::X as usize`.
    #[must_use]
    pub fn index(self) -> usize {
        self.0.index
    }

    /// Its name, which is also the tag that it aims at.
    #[must_use]
    pub fn name(self) -> &'a str {
        self.0.string(Requests, 0)
    }

    /// Its kind.
    #[must_use]
    pub fn kind(self) -> RequestKind {
        [
            RequestKind::Switch,
            RequestKind::Job,
            RequestKind::Action,
            RequestKind::State,
        ][self.0.number(Requests, 1)]
    }

    /// Its priority; higher wins.
    #[must_use]
    pub fn priority(self) -> i32 {
        (self.0.number(Requests, 2) as u32).cast_signed()
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
