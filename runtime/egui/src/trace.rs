//! What the panels remember of the calls that they observed.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use tickstate::Observer;
use tickstate::graph::{EdgeKind, State, Transition};

const HISTORY: usize = 32;

/// Stands for a graph or a transition, which may borrow from rules that will be replaced.
pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Tells a transition from its twins in one graph, and from its successor in another.
pub(crate) fn identity(transition: Transition<'_>) -> u64 {
    fingerprint((transition.index(), transition))
}

#[derive(Default)]
pub(crate) struct Trace {
    pub ticks: u64,
    pub time: f64,
    /// By the index of the state.
    visits: HashMap<usize, Visit>,
    /// The time that each suspended state had spent, by its index, oldest first.
    suspended: HashMap<usize, Vec<Option<f64>>>,
    /// The arms of the latest `random` or `best` of each transition, by its index.
    pub scores: BTreeMap<usize, Scores>,
    /// Whether the last report was a score, so that another one is of the same choice.
    scoring: bool,
    /// Oldest first.
    pub history: VecDeque<Taken>,
    /// Counts groups of transitions that were taken together, as regions do.
    group: u64,
    /// Whether the last report was a transition, so that another one joins its group.
    joining: bool,
}

/// The latest stay in a state.
#[derive(Default)]
struct Visit {
    /// Unknown for a state that was entered before the panels began to watch.
    entered: Option<f64>,
    /// Whether it has yet to exit or be suspended. An exit at any other time is that of a suspended stay.
    is_open: bool,
    /// By the index of the transition: its identity, the tick, and the result.
    checks: HashMap<usize, (u64, u64, bool)>,
}

/// The weights or scores of one check of a transition.
#[derive(Default)]
pub(crate) struct Scores {
    pub identity: u64,
    pub arms: Vec<(String, f64)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub passed: bool,
    /// Whether it was made in the last tick, or since.
    pub is_fresh: bool,
}

/// A transition that was taken. It owns its text, so history outlives a change of rules.
pub(crate) struct Taken {
    pub identity: u64,
    pub group: u64,
    pub time: f64,
    pub source: usize,
    pub label: String,
    /// The states that it could enter, and whether it did.
    targets: Vec<(usize, bool)>,
    /// Whether it can end in a `pop`.
    pops: bool,
    /// How often in a row it was taken without changing state.
    pub times: u64,
}

impl Taken {
    /// The targets that it entered.
    pub fn entered(&self) -> impl Iterator<Item = usize> {
        let entered = self.targets.iter().filter(|(_, entered)| *entered);
        entered.map(|&(state, _)| state)
    }
}

impl Trace {
    /// How long an active state has been so, unless its entry was not observed.
    pub fn time_in(&self, state: usize) -> Option<f64> {
        Some(self.time - self.visits.get(&state)?.entered?)
    }

    /// The last check of a transition in the latest stay in its state.
    pub fn check(&self, transition: Transition<'_>) -> Option<Check> {
        let visit = self.visits.get(&transition.source().index())?;
        let &(checked, tick, passed) = visit.checks.get(&transition.index())?;
        let is_fresh = tick == self.ticks;
        (checked == identity(transition)).then_some(Check { passed, is_fresh })
    }

    /// The transitions of the last change of state.
    pub fn last_change(&self) -> impl Iterator<Item = &Taken> {
        let mut newest = self.history.iter().rev();
        let last = newest.find(|taken| taken.entered().next().is_some());
        let group = last.map(|taken| taken.group);
        (self.history.iter()).filter(move |taken| Some(taken.group) == group)
    }
}

impl Observer for Trace {
    fn tick(&mut self, elapsed: f64) {
        self.ticks += 1;
        self.time += elapsed;
        self.joining = false;
        self.scoring = false;
    }

    fn guard(&mut self, transition: Transition<'_>, passed: bool) {
        let visit = self.visits.entry(transition.source().index()).or_default();
        let check = (identity(transition), self.ticks, passed);
        visit.checks.insert(transition.index(), check);
        self.scoring = false;
        self.joining = false;
    }

    fn score(&mut self, transition: Transition<'_>, arm: &str, value: f64) {
        let scores = self.scores.entry(transition.index()).or_default();
        if !std::mem::replace(&mut self.scoring, true) {
            scores.identity = identity(transition);
            scores.arms.clear();
        }
        scores.arms.push((arm.to_owned(), value));
    }

    fn exit(&mut self, state: State<'_>) {
        self.joining = false;
        let visit = self.visits.entry(state.index()).or_default();
        if !std::mem::take(&mut visit.is_open) {
            self.suspended.entry(state.index()).or_default().pop();
        }
    }

    fn suspend(&mut self, state: State<'_>) {
        self.joining = false;
        let spent = self.time_in(state.index());
        self.suspended.entry(state.index()).or_default().push(spent);
        self.visits.remove(&state.index());
    }

    fn resume(&mut self, state: State<'_>) {
        self.enter(state);
        let spent = self
            .suspended
            .get_mut(&state.index())
            .and_then(Vec::pop)
            .flatten();
        self.visits.entry(state.index()).or_default().entered =
            spent.map(|spent| self.time - spent);
        // A `pop` has no target of its own.
        let newest = self.history.iter_mut().rev();
        let mut pops = newest
            .take_while(|taken| taken.group == self.group)
            .filter(|taken| taken.pops);
        if let Some(taken) = pops.next() {
            taken.targets = vec![(state.index(), true)];
        }
    }

    fn transition(&mut self, transition: Transition<'_>) {
        self.group += u64::from(!self.joining);
        self.joining = true;

        let moves = transition.edges().filter(|e| e.kind().changes_state());
        let mut targets: Vec<_> = moves.map(|edge| (edge.target().index(), false)).collect();
        targets.sort_unstable();
        targets.dedup();

        // One that runs on every tick and changes nothing would otherwise fill the history.
        let identity = identity(transition);
        let newest = self.history.iter().rev();
        let mut idle = newest.take_while(|taken| taken.entered().next().is_none());
        let repeated = idle.position(|taken| taken.identity == identity && targets.is_empty());
        let earlier = repeated.and_then(|back| self.history.remove(self.history.len() - 1 - back));
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(Taken {
            identity,
            group: self.group,
            time: self.time,
            source: transition.source().index(),
            label: transition.to_string(),
            targets,
            pops: transition.edges().any(|edge| edge.kind() == EdgeKind::Pop),
            times: earlier.map_or(1, |earlier| earlier.times + 1),
        });
    }

    fn enter(&mut self, state: State<'_>) {
        self.joining = false;
        let visit = self.visits.entry(state.index()).or_default();
        visit.entered = Some(self.time);
        visit.is_open = true;
        visit.checks.clear();

        let newest = self.history.iter_mut().rev();
        for taken in newest.take_while(|taken| taken.group == self.group) {
            for (target, entered) in &mut taken.targets {
                *entered |= *target == state.index();
            }
        }
    }
}
