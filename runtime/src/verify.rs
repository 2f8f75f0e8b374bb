//! For the tests of a machine. Turn the feature `verify` on in `[dev-dependencies]`.
//!
//! It also gives every machine `start_in(state, ..)`, and its events `NameEvent::ALL`.

use alloc::collections::BTreeSet;
use core::fmt;

use crate::graph::{State, Transition};
use crate::{Graph, Observer};

/// Why `start_in` could not enter a state: a field there has no default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NeedsValue {
    /// The state that has the field, as its `name()`.
    pub state: &'static str,
    /// The field.
    pub field: &'static str,
}

impl fmt::Display for NeedsValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the field `{}` of `{}` has no default: give it one, or start in a state before it",
            self.field, self.state
        )
    }
}

impl core::error::Error for NeedsValue {}

/// Something that has been entered or taken, by its index in the graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Covered {
    State(usize),
    Transition(usize),
    /// A transition, and a leaf of its tree.
    Leaf(usize, usize),
}

/// An observer that notes which states are entered, and which transitions, links and leaves of trees are taken.
/// It displays as a list of the others, each with its line.
///
/// ```
/// use tickstate::verify::Coverage;
///
/// tickstate::state_machine! {
///     machine Door() {
///         events { Push, Pull }
///         state Shut { on Push => Open; }
///         state Open { on Pull => Shut; }
///     }
/// }
///
/// let mut coverage = Coverage::new(Door::GRAPH);
/// let mut door = Door::new();
/// door.observed(&mut coverage).handle(DoorEvent::Push);
/// assert_eq!(coverage.missing().count(), 1);
/// door.observed(&mut coverage).handle(DoorEvent::Pull);
/// assert!(coverage.is_complete(), "{coverage}");
/// ```
#[derive(Clone)]
pub struct Coverage<'a> {
    graph: Graph<'a>,
    covered: BTreeSet<Covered>,
}

impl<'a> Coverage<'a> {
    /// Nothing is covered yet. `graph` is that of the machine, rules or chart to be observed; calls that follow
    /// any other do not count.
    #[must_use]
    pub fn new(graph: Graph<'a>) -> Self {
        Self {
            graph,
            covered: BTreeSet::new(),
        }
    }

    /// Whether nothing is missing.
    #[must_use]
    pub fn is_complete(&self) -> bool {
        self.missing().next().is_none()
    }

    /// The states never entered, and the transitions, links and leaves never taken, state by state. A transition
    /// with a tree counts as its leaves.
    pub fn missing(&self) -> impl Iterator<Item = Missing<'a>> {
        self.all()
            .filter(|(covered, _)| !self.covered.contains(covered))
            .map(|(_, missing)| missing)
    }

    /// Adds what `other` has covered.
    ///
    /// # Panics
    ///
    /// If it is for another graph.
    pub fn merge(&mut self, other: &Coverage<'_>) {
        assert!(
            self.graph == other.graph,
            "the coverage of `{}` cannot be merged with that of another graph",
            self.graph.name()
        );
        self.covered.extend(&other.covered);
    }

    fn all(&self) -> impl Iterator<Item = (Covered, Missing<'a>)> + use<'a> {
        let graph: Graph<'a> = self.graph;
        graph.places.lines().filter_map(move |line| {
            let mut columns = line.split('\t');
            let index: usize = columns.next()?.parse().ok()?;
            let covered: Covered = match columns.next()? {
                "s" => Covered::State(index),
                "t" => Covered::Transition(index),
                leaf => Covered::Leaf(index, leaf.parse().ok()?),
            };
            let transition: Option<Transition<'a>> = graph
                .transition(index)
                .filter(|_| covered != Covered::State(index));
            let state: State<'a> = transition.map(Transition::source).or(graph.state(index))?;
            let [place, leaf] =
                [columns.next()?, columns.next()?].map(|it| Some(it).filter(|it| !it.is_empty()));
            Some((
                covered,
                Missing {
                    state,
                    transition,
                    leaf,
                    place,
                },
            ))
        })
    }

    /// A state that is seen to be active has been entered, if perhaps in a call that was not observed.
    fn is_active(&mut self, state: State<'_>) {
        if self.graph.state(state.index()) == Some(state) {
            let upwards = core::iter::successors(Some(state), |it| it.parent());
            self.covered
                .extend(upwards.map(|it| Covered::State(it.index())));
        }
    }

    fn is_own(&self, transition: Transition<'_>) -> bool {
        self.graph.transition(transition.index()) == Some(transition)
    }
}

impl Observer for Coverage<'_> {
    fn enter(&mut self, state: State<'_>) {
        self.is_active(state);
    }

    fn exit(&mut self, state: State<'_>) {
        self.is_active(state);
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.is_active(transition.source());
        self.covered.extend(
            self.is_own(transition)
                .then_some(Covered::Transition(transition.index())),
        );
    }

    fn __branch(&mut self, transition: Transition<'_>, leaf: usize) {
        self.covered.extend(
            self.is_own(transition)
                .then_some(Covered::Leaf(transition.index(), leaf)),
        );
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: usize = self.all().count();
        write!(
            f,
            "{}: {} of {all} covered",
            self.graph.name(),
            all - self.missing().count()
        )?;
        self.missing()
            .try_for_each(|missing| write!(f, "\n  {missing}"))
    }
}

impl fmt::Debug for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A state, a transition or a leaf that a [`Coverage`] has not seen. It displays as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missing<'a> {
    /// The state that was never entered, or that declares the transition.
    pub state: State<'a>,
    /// The transition or the link, unless the state itself is what is missing.
    pub transition: Option<Transition<'a>>,
    /// The branch and the target of the leaf, if the transition has a tree.
    pub leaf: Option<&'a str>,
    /// `file:line`. A chart or rules that were read at run time do not know the lines of their block.
    pub place: Option<&'a str>,
}

impl fmt::Display for Missing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.map_or(Ok(()), |place| write!(f, "{place}: "))?;
        let Some(transition) = self.transition else {
            return write!(f, "never entered: {}", self.state);
        };
        write!(f, "never taken in {}: {transition}", self.state)?;
        match (self.leaf, transition.edges().next()) {
            (Some(leaf), _) => write!(f, ", {leaf}"),
            (None, Some(edge)) if edge.kind() == crate::graph::EdgeKind::State => {
                write!(f, " => {}", edge.target())
            }
            _ => Ok(()),
        }
    }
}
