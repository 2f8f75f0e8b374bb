//! The search: cheapest first, over configurations and the questions inside calls.
//!
//! A place where a call has paused is a node just as a configuration is. So two calls that have come to the same
//! place share all that follows, and a tick of many regions is not searched once for each combination of guards.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt;

use super::store::Store;
use super::world::{Anything, Arbiter, Assumed, Question};
use crate::interpret::Next;
use crate::limits::{PLAYED_WORDS, SEARCHED_STEPS, SEARCHED_WORDS};
use crate::model::{Flow, LaneId, Model, ROOT, StateId};
use crate::plan::{Intent, Plan};
use crate::play::{Call, Player, Trace, Word};
use crate::steps::Op;

/// The cost of a call or a signal. All that is assumed on the way to a node costs less than one of them.
const CALL: u64 = 1 << 32;
/// The cost of an assumption about the user's code. One about time or requests costs 1.
const DOUBT: u64 = 1 << 8;
/// The words that a node or an edge counts as, besides its own.
const OVERHEAD: [usize; 2] = [16, 4];

/// Why a search has ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Configurations(usize),
    /// The calls have too many ways to go.
    Work,
    Size,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Configurations(most) => {
                write!(f, "the machine has more than {most} configurations")
            }
            Self::Work => f.write_str("the machine's calls can go too many ways"),
            Self::Size => write!(
                f,
                "the machine's stacks hold more than {PLAYED_WORDS} states"
            ),
        }
    }
}

/// What a search notes of the calls that it plays.
#[derive(Clone)]
pub enum Watched {
    /// The entries of these states.
    Entries(BTreeSet<StateId>),
    /// Every entry, transition and leaf of a tree.
    Everything,
}

impl Watched {
    pub(super) fn has(&self, op: Op) -> bool {
        match (self, op) {
            (Self::Entries(states), Op::Entered(state) | Op::Resumed(state)) => {
                states.contains(&state)
            }
            (Self::Everything, Op::Entered(_) | Op::Took(_) | Op::Stayed(_) | Op::Branch(_)) => {
                true
            }
            _ => false,
        }
    }
}

/// A configuration, or a call that has paused.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// That of the cheapest way to it so far.
    cost: u64,
    /// The node before it on that way, and the call or the answer that leads here from there.
    pub parent: u32,
    pub choice: u32,
}

/// One search.
pub struct Search<'p> {
    pub(super) plan: &'p Plan<'p>,
    pub(super) player: Player<'p, Anything>,
    /// Each call that a caller can make.
    pub(super) calls: Vec<Call>,
    pub(super) store: Store,
    pub(super) nodes: Vec<Node>,
    configurations: Vec<usize>,
    /// The nodes that are still to be followed, by their costs.
    open: BTreeMap<u64, VecDeque<u32>>,
    /// Only `leading_to` needs these: each edge, and the nodes from which each watched operation can run.
    edges: Option<Vec<(u32, u32)>>,
    seen: HashMap<Op, Vec<u32>>,
    trace: Trace,
    words: Box<[u32]>,
}

impl<'p> Search<'p> {
    /// A search that ignores each state that is marked in `left_out`.
    ///
    /// # Errors
    ///
    /// If the machine is too large to be played.
    pub fn new(plan: &'p Plan<'p>, left_out: Vec<bool>, watched: Watched) -> Result<Self, Limit> {
        let needs_edges: bool = matches!(&watched, Watched::Entries(states) if !states.is_empty());
        let player =
            Player::new(plan, Anything::new(plan.model, left_out, watched)).ok_or(Limit::Size)?;
        let mut calls: Vec<Call> = vec![Call::Start];
        calls.extend((0..player.events.names.len()).map(Call::Handle));
        calls.push(Call::Tick);
        // A `stop` that runs to its end leads only to another start.
        calls.extend((plan.model.flow() != Flow::PLAIN).then_some(Call::Stop));
        let mut search: Self = Self {
            plan,
            words: player.new_words(),
            player,
            calls,
            store: Store::new(),
            nodes: Vec::new(),
            configurations: Vec::new(),
            open: BTreeMap::new(),
            edges: needs_edges.then(Vec::new),
            seen: HashMap::new(),
            trace: Trace::default(),
        };
        search.arrive(
            None,
            Node {
                cost: 0,
                parent: 0,
                choice: 0,
            },
        );
        Ok(search)
    }

    /// Shows `visit` each configuration, the nearest first, for as long as it answers `true`. It tells which limit
    /// has ended it, if one has.
    pub fn run(
        &mut self,
        most: usize,
        visit: &mut dyn FnMut(&Self, usize) -> bool,
    ) -> Option<Limit> {
        while let Some((cost, mut nodes)) = self.open.pop_first() {
            while let Some(node) = nodes.pop_front() {
                let node: usize = node as usize;
                if self.nodes[node].cost != cost {
                    continue;
                }
                if self.store.row(node).len() > self.player.layout.lasting {
                    self.answer(node, cost);
                } else if visit(self, node) {
                    self.call(node, cost);
                } else {
                    return None;
                }
                // One of them is the machine that has not started.
                if self.configurations.len() - 1 > most {
                    return Some(Limit::Configurations(most));
                }
                let edges: usize = self.edges.as_ref().map_or(0, Vec::len);
                if self.trace.steps > most * SEARCHED_STEPS
                    || self.store.words() + OVERHEAD[0] * self.nodes.len() + OVERHEAD[1] * edges
                        > most * SEARCHED_WORDS
                {
                    return Some(Limit::Work);
                }
            }
        }
        None
    }

    /// Makes each call in a configuration.
    fn call(&mut self, node: usize, cost: u64) {
        let lasting: usize = self.player.layout.lasting;
        let from: Box<[u32]> = self.store.row(node).into();
        let is_new: bool = self.player.layout.is_new(&from);
        self.words[..lasting].copy_from_slice(&from);
        let is_finished: bool = self.player.is_finished(&mut self.words);
        for choice in 0..self.calls.len() {
            let call: Call = self.calls[choice];
            let cost: u64 = match call {
                Call::Start if !is_new && !is_finished => continue,
                // That starts the machine too, and differs from two calls only in their limits.
                Call::Tick | Call::Handle(_) if is_new => cost + 2 * CALL + DOUBT,
                _ => cost + CALL,
            };
            self.words[..lasting].copy_from_slice(&from);
            let start: Next = self.player.begin(call, &mut self.words);
            let question: Option<usize> = self.player.run(&mut self.words, start, &mut self.trace);
            // Most calls change nothing.
            if question.is_some()
                || !self.trace.reports.is_empty()
                || self.words[..lasting] != *from
            {
                let to: usize = self.arrive(
                    question,
                    Node {
                        cost,
                        parent: node as u32,
                        choice: choice as u32,
                    },
                );
                self.connect(node, to, !matches!(call, Call::Start));
            }
        }
    }

    /// Takes a call up again with each answer.
    fn answer(&mut self, node: usize, cost: u64) {
        let question: usize = self.store.row(node)[self.player.layout.word(Word::Place)] as usize;
        let count: usize = match &self.player.questions[question].0 {
            Question::Either(answers) => answers.len(),
            Question::Request(..) => 1 + self.plan.model.requests.len(),
        };
        let mut intents: Vec<Intent> = Vec::new();
        for choice in 0..count {
            self.words.copy_from_slice(self.store.row(node));
            let (kind, ways) = &self.player.questions[question];
            let (start, extra): (Next, u64) = match *kind {
                Question::Either(ref answers) => {
                    (ways[choice], answers[choice].as_ref().map_or(0, weight))
                }
                Question::Request(lane, arbiter) => {
                    match self.intent(&self.words, lane, arbiter, choice.checked_sub(1)) {
                        Some(intent) if !intents.contains(&intent) => {
                            intents.push(intent);
                            note_intent(&mut self.words, arbiter, intent);
                            (ways[0], u64::from(choice > 0))
                        }
                        _ => continue,
                    }
                }
            };
            let question: Option<usize> = self.player.run(&mut self.words, start, &mut self.trace);
            let to: usize = self.arrive(
                question,
                Node {
                    cost: cost + extra,
                    parent: node as u32,
                    choice: choice as u32,
                },
            );
            self.connect(node, to, true);
        }
    }

    /// What a lane does if only `request` is pending, unless that is another lane's.
    pub(super) fn intent(
        &self,
        words: &[u32],
        lane: LaneId,
        arbiter: Arbiter,
        request: Option<usize>,
    ) -> Option<Intent> {
        let model: &Model = self.plan.model;
        let leaf: StateId = self
            .player
            .layout
            .leaf(words, lane)
            .filter(|_| request.is_none_or(|it| model.requests[it].lane == lane))?;
        Some(self.plan.routes.as_ref()?.intent(
            model,
            words[arbiter.subset] as usize,
            leaf,
            request,
        ))
    }

    /// The node for the words as they are now, which `way` has led to.
    fn arrive(&mut self, question: Option<usize>, way: Node) -> usize {
        let layout = &self.player.layout;
        let length: usize = match question {
            Some(question) => {
                self.words[layout.word(Word::Place)] = question as u32;
                layout.size
            }
            None => layout.lasting,
        };
        // Looking a node up takes about as long as a step for every few words.
        self.trace.steps += 16 + length / 4;
        let node: usize = self.store.add(&self.words[..length]);
        if node == self.nodes.len() {
            self.nodes.push(way);
            if question.is_none() {
                self.configurations.push(node);
            }
        } else if way.cost < self.nodes[node].cost {
            self.nodes[node] = way;
        } else {
            return node;
        }
        self.open
            .entry(way.cost)
            .or_default()
            .push_back(node as u32);
        node
    }

    /// Notes an edge, and what has been reported along it. To start a finished machine again is no way on.
    fn connect(&mut self, from: usize, to: usize, is_way_on: bool) {
        while let Some(op) = self.trace.reports.pop() {
            let nodes: &mut Vec<u32> = self.seen.entry(op).or_default();
            if is_way_on && self.edges.is_some() && matches!(op, Op::Entered(_) | Op::Resumed(_)) {
                nodes.push(from as u32);
            }
        }
        if let (Some(edges), true) = (&mut self.edges, is_way_on) {
            edges.push((from as u32, to as u32));
        }
    }

    /// The configurations that have been found.
    pub fn configurations(&self) -> &[usize] {
        &self.configurations
    }

    /// The watched operations that some call has run.
    pub fn seen(&self) -> impl Iterator<Item = Op> {
        self.seen.keys().copied()
    }

    pub fn is_in(&self, node: usize, state: StateId) -> bool {
        self.player
            .layout
            .is_in(self.plan.model, self.store.row(node), state)
    }

    /// Whether `state` is active and not complete, and the machine has not finished.
    pub(super) fn is_under_way(&self, node: usize, state: StateId) -> bool {
        let model: &Model = self.plan.model;
        let is_complete = |state: StateId| {
            model.can_complete(state)
                && model
                    .endings(state)
                    .iter()
                    .all(|group| group.iter().any(|&it| self.is_in(node, it)))
        };
        self.is_in(node, state) && !is_complete(state) && (state == ROOT || !is_complete(ROOT))
    }

    /// The calls and signals of the shortest run to a configuration.
    pub fn distance(&self, node: usize) -> usize {
        (self.nodes[node].cost / CALL) as usize
    }

    /// The `wanted` configuration that has the shortest run.
    pub(super) fn nearest(&self, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        self.configurations
            .iter()
            .copied()
            .filter(|&it| wanted(it))
            .min_by_key(|&it| self.nodes[it].cost)
    }

    /// For each node, whether `state`, which is watched, is active there or can be entered from there.
    pub(super) fn leading_to(&self, state: StateId) -> Vec<bool> {
        let edges: &[(u32, u32)] = self.edges.as_deref().unwrap_or_default();
        // The edges into each node, as lists that are threaded through one array.
        let mut latest: Box<[usize]> = vec![0; self.nodes.len()].into();
        let mut earlier: Box<[usize]> = vec![0; edges.len()].into();
        for (at, &(_, to)) in edges.iter().enumerate() {
            earlier[at] = std::mem::replace(&mut latest[to as usize], at + 1);
        }
        let entering = [Op::Entered(state), Op::Resumed(state)]
            .into_iter()
            .filter_map(|it| self.seen.get(&it))
            .flatten();
        let mut open: Vec<usize> = entering.map(|&it| it as usize).collect();
        open.extend(
            self.configurations
                .iter()
                .filter(|&&it| self.is_in(it, state)),
        );
        let mut leads: Box<[bool]> = vec![false; self.nodes.len()].into();
        while let Some(node) = open.pop() {
            let mut edge: usize = if std::mem::replace(&mut leads[node], true) {
                0
            } else {
                latest[node]
            };
            while edge != 0 {
                let from: usize = edges[edge - 1].0 as usize;
                if !leads[from] {
                    open.push(from);
                }
                edge = earlier[edge - 1];
            }
        }
        leads.into()
    }
}

pub(super) fn note_intent(words: &mut [u32], arbiter: Arbiter, intent: Intent) {
    let (link, is_urgent): (usize, bool) = match intent {
        Intent::Follow(link, is_urgent) => (link + 1, is_urgent),
        Intent::Rest | Intent::Fire => (0, false),
    };
    words[arbiter.link] = link as u32;
    words[arbiter.is_urgent] = is_urgent.into();
    words[arbiter.fires] = (intent == Intent::Fire).into();
}

/// Of two runs with as many calls, the one that assumes less is shown.
fn weight(assumed: &Assumed<'_>) -> u64 {
    match assumed {
        Assumed::Signal(_) => CALL,
        Assumed::Due(_, false) => 0,
        _ if assumed.is_about_time() => 1,
        Assumed::Fails(_) | Assumed::Dropped(_) | Assumed::Limit => 4 * DOUBT,
        _ => DOUBT,
    }
}
