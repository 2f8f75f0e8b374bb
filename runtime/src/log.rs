//! A ready observer that remembers the recent past in a fixed amount of memory.

use core::fmt;
use core::hash::{Hash, Hasher};

use crate::graph::{Edge, EdgeKind, State, Transition};
use crate::{Graph, Observer};

/// An [`Observer`] that keeps the last `N` transitions that were taken, and the latest result of
/// the last `N` that were checked. It never allocates.
///
/// The two are kept apart, so that guards which fail on every tick do not push the history out.
/// The log holds numbers and no text, so reading it takes the machine's graph. A transition that
/// this graph lacks, as after a change of rules, is left out.
#[derive(Clone, Debug)]
pub struct Log<const N: usize = 16> {
    taken: Recent<(Key, Moment, Option<u32>), N>,
    checks: Recent<(Key, Moment, bool), N>,
    now: Moment,
    /// How many of the newest transitions were taken together. Regions take several before any
    /// state is entered.
    together: usize,
    /// Whether the last report was a transition, so that another one joins it.
    joining: bool,
}

/// A transition that was taken, from [`Log::transitions`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Taken<'a> {
    /// How many ticks the log had seen.
    pub tick: u64,
    /// The sum of their steps.
    pub time: f64,
    /// The transition or link.
    pub transition: Transition<'a>,
    /// The target that it entered, or the last of several. `None` if it stayed.
    pub target: Option<State<'a>>,
}

/// The latest check of a transition, from [`Log::checks`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Check<'a> {
    /// How many ticks the log had seen.
    pub tick: u64,
    /// The sum of their steps.
    pub time: f64,
    /// The transition.
    pub transition: Transition<'a>,
    /// Whether it was enabled.
    pub passed: bool,
}

impl<const N: usize> Log<N> {
    /// An empty log.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            taken: Recent([None; N]),
            checks: Recent([None; N]),
            now: Moment { tick: 0, time: 0.0 },
            together: 0,
            joining: false,
        }
    }

    /// The transitions that were taken, oldest first.
    pub fn transitions<'a>(&self, graph: Graph<'a>) -> impl DoubleEndedIterator<Item = Taken<'a>> {
        self.taken.iter().filter_map(move |(key, at, target)| {
            Some(Taken {
                tick: at.tick,
                time: at.time,
                transition: key.find(graph)?,
                target: target.and_then(|index| graph.state(index as usize)),
            })
        })
    }

    /// The latest check of each transition, oldest first.
    pub fn checks<'a>(&self, graph: Graph<'a>) -> impl DoubleEndedIterator<Item = Check<'a>> {
        self.checks.iter().filter_map(move |(key, at, passed)| {
            Some(Check {
                tick: at.tick,
                time: at.time,
                transition: key.find(graph)?,
                passed,
            })
        })
    }

    /// Makes `state` the target of each transition that was just taken and has an edge that `leads_here`.
    fn arrive(&mut self, state: State<'_>, leads_here: impl Fn(Edge<'_>) -> bool) {
        self.joining = false;
        let newest = self.taken.0.iter_mut().rev().take(self.together);
        for (key, _, target) in newest.flatten() {
            if key
                .find(state.graph())
                .is_some_and(|transition| transition.edges().any(&leads_here))
            {
                *target = Some(state.index() as u32);
            }
        }
    }

    /// The whole log as text, an entry a line: the transitions, then the checks.
    pub fn display<'a>(&'a self, graph: Graph<'a>) -> impl fmt::Display {
        Lines(self, graph)
    }
}

impl<const N: usize> Default for Log<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Observer for Log<N> {
    fn tick(&mut self, elapsed: f64) {
        self.now.tick += 1;
        self.now.time += elapsed;
        self.joining = false;
    }

    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        let key = Key::of(transition);
        let same = |slot: &Option<(Key, _, _)>| slot.is_some_and(|(other, ..)| other == key);
        let earlier = self.checks.0.iter().position(same);
        self.checks
            .push(earlier.unwrap_or(0), (key, self.now, passed));
        self.joining = false;
    }

    fn exit(&mut self, _: State<'_>) {
        self.joining = false;
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.taken.push(0, (Key::of(transition), self.now, None));
        self.together = if self.joining { self.together + 1 } else { 1 };
        self.joining = true;
    }

    fn enter(&mut self, state: State<'_>) {
        self.arrive(state, |edge| {
            edge.kind().changes_state() && edge.kind() != EdgeKind::Pop && edge.target() == state
        });
    }

    fn suspend(&mut self, _: State<'_>) {
        self.joining = false;
    }

    fn resume(&mut self, state: State<'_>) {
        self.arrive(state, |edge| edge.kind() == EdgeKind::Pop);
    }
}

impl fmt::Display for Taken<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: {}", self.tick, self.transition.source())?;
        if let Some(target) = self.target {
            write!(f, " -> {target}")?;
        }
        write!(f, ", {}", self.transition)
    }
}

impl fmt::Display for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, transition, passed) = (self.tick, self.transition, self.passed);
        let source = transition.source();
        write!(f, "tick {tick}: {source}, {transition}: {passed}")
    }
}

struct Lines<'a, const N: usize>(&'a Log<N>, Graph<'a>);

impl<const N: usize> fmt::Display for Lines<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(log, graph) = *self;
        log.transitions(graph)
            .try_for_each(|taken| writeln!(f, "{taken}"))?;
        log.checks(graph)
            .try_for_each(|check| writeln!(f, "{check}"))
    }
}

#[derive(Clone, Copy, Debug)]
struct Moment {
    tick: u64,
    time: f64,
}

/// The newest entry is last, and free slots come first.
#[derive(Clone, Debug)]
struct Recent<T, const N: usize>([Option<T>; N]);

impl<T: Copy, const N: usize> Recent<T, N> {
    /// Adds an entry, and makes room by dropping the slot `evict`.
    fn push(&mut self, evict: usize, entry: T) {
        if N > 0 {
            self.0.copy_within(evict + 1.., evict);
            self.0[N - 1] = Some(entry);
        }
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.0.iter().flatten().copied()
    }
}

/// Names a transition without borrowing its graph. Other rules can give the index to another
/// transition, which the hash tells apart.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    index: u32,
    hash: u32,
}

impl Key {
    fn of(transition: Transition<'_>) -> Self {
        let mut hasher = Fnv(0x811c_9dc5);
        transition.hash(&mut hasher);
        Self {
            index: transition.index() as u32,
            hash: hasher.0,
        }
    }

    fn find(self, graph: Graph<'_>) -> Option<Transition<'_>> {
        let transition = graph.transition(self.index as usize)?;
        (Self::of(transition) == self).then_some(transition)
    }
}

/// FNV-1a, since `core` has no hasher.
struct Fnv(u32);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}
