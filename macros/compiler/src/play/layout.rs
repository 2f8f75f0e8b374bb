//! What each word of a player holds. Nothing is always 0, and a state or an event is its index plus one.
//!
//! The words that last between calls come first. Each state's own stand before those of its descendants, so a
//! subtree is a range, and a level of a stack is a copy of that range.

use std::collections::HashMap;
use std::ops::Range;

use crate::limits::PLAYED_WORDS;
use crate::model::{LaneId, Model, ROOT, StateId};
use crate::plan::{CountdownId, Member, MemoryId, Plan};

/// The word that tells a machine which has never started, with 0, from one that runs or has been stopped.
pub(super) const PHASE: usize = 0;
pub(super) const RUNNING: u32 = 1;
pub(super) const STOPPED: u32 = 2;

/// The single words that live for one call.
#[derive(Clone, Copy)]
pub enum Word {
    /// For a world's own use.
    Place,
    Overflowed,
    /// The steps of settling so far.
    Cascade,
    /// The event of `handle`.
    Incoming,
    /// The event that is being offered.
    Event,
    /// The place that it had among the kept events.
    OfferedFrom,
    /// How many events are queued, and how many of those were raised before the step under way.
    Queued,
    Older,
    Recovering,
    /// Whether anything has happened since the machine last came to rest.
    Awake,
    Finishing,
    /// The transition of the alarm that fell due first.
    Alarm,
    /// How many choices the regions have made, and how many of those have had their turn.
    Choices,
    ChoicesRead,
    /// How many routines are under way.
    Frames,
}

/// Where the words of a stack are.
#[derive(Clone)]
pub struct Stack {
    pub height: usize,
    /// The first level. Each has the leaf of the owner's lane, and then the words of `below`.
    pub first: usize,
    pub leaf: usize,
    pub below: Range<usize>,
}

/// The place of each word.
#[derive(Default)]
pub struct Layout {
    /// The number of words that last between calls.
    pub lasting: usize,
    /// The number of all words.
    pub size: usize,
    pub(super) zeros: Box<[u32]>,
    /// For each lane, its active leaf.
    leaves: Vec<usize>,
    /// For each state: its first word, the first of its descendants, and the one after theirs.
    bounds: Vec<[usize; 3]>,
    members: HashMap<Member, usize>,
    pub(super) stacks: HashMap<StateId, Stack>,
    /// All that `stop` forgets.
    pub(super) remembered: Range<usize>,
    memories: usize,
    countdowns: usize,
    /// Whether a parallel state has exited before, and what a state has been offered of its completion.
    pub(super) has_left: HashMap<StateId, usize>,
    pub(super) completions: HashMap<StateId, usize>,
    /// Each is twice an event, plus one if it is due to be offered.
    pub(super) kept: Range<usize>,
    pub(super) queue: Range<usize>,
    pub(super) choices: usize,
    pub(super) frames: usize,
}

impl Layout {
    pub(super) fn new(plan: &Plan<'_>) -> Option<Self> {
        let model: &Model = plan.model;
        let mut layout: Self = Self {
            size: PHASE + 1,
            bounds: vec![[0; 3]; model.states.len()],
            ..Self::default()
        };
        let mut sizes: Vec<usize> = vec![0; model.states.len()];
        for state in model.state_ids().rev() {
            let below: usize = model[state].children.iter().map(|it| sizes[it.0]).sum();
            let stack: usize = plan.stack(state).map_or(0, |it| 1 + it.room * (1 + below));
            sizes[state.0] =
                usize::from(model.starts_lane(state)) + flags(plan, state).count() + stack + below;
            if sizes[state.0] > PLAYED_WORDS {
                return None;
            }
        }
        for state in model.state_ids() {
            layout.add_state(plan, state, &sizes);
        }

        layout.memories = layout.take(plan.memories.len()).start;
        layout.countdowns = layout.take(plan.countdowns.len()).start;
        for state in model
            .state_ids()
            .filter(|&it| plan.saved[it.0] && model.is_parallel(it))
        {
            let word: usize = layout.take(1).start;
            layout.has_left.insert(state, word);
        }
        for &state in &plan.offered {
            let word: usize = layout.take(1).start;
            layout.completions.insert(state, word);
        }
        layout.kept = layout.take(usize::from(plan.kept.is_some()) * model.limits.deferred);
        layout.remembered = layout.memories..layout.size;
        layout.lasting = layout.size;

        layout.take(Word::Frames as usize + 1);
        layout.queue = layout.take(usize::from(model.raises) * model.limits.queue);
        layout.choices = layout.take(plan.dispatch.most_choices).start;
        // An exit takes up to three routines for each level of states, where it unwinds stacks.
        let depth: usize = model.states.iter().map(|it| it.depth).max().unwrap_or(0);
        layout.frames = layout
            .take(8 + depth * if plan.stacks.is_empty() { 1 } else { 3 })
            .start;
        Some(layout)
    }

    fn add_state(&mut self, plan: &Plan<'_>, state: StateId, sizes: &[usize]) {
        let model: &Model = plan.model;
        let first: usize = self.size;
        if model.starts_lane(state) {
            self.leaves.push(first);
            self.take(1);
        }
        for member in flags(plan, state) {
            let word: usize = self.take(1).start;
            self.members.insert(member, word);
        }
        let end: usize = first + sizes[state.0];
        let below: usize = end
            - model[state]
                .children
                .iter()
                .map(|it| sizes[it.0])
                .sum::<usize>();
        if plan.stack(state).is_some() {
            let stack: Stack = Stack {
                height: self.size,
                first: self.size + 1,
                leaf: self.leaf_word(model[state].lane),
                below: below..end,
            };
            self.stacks.insert(state, stack);
        }
        self.bounds[state.0] = [first, below, end];
        self.size = below;
    }

    /// Adds some words.
    pub fn take(&mut self, count: usize) -> Range<usize> {
        self.size += count;
        self.size - count..self.size
    }

    pub fn word(&self, word: Word) -> usize {
        self.lasting + word as usize
    }

    pub fn leaf_word(&self, lane: LaneId) -> usize {
        self.leaves[lane.0]
    }

    /// A word that a world may use for a countdown.
    pub fn countdown(&self, id: CountdownId) -> usize {
        self.countdowns + id.0
    }

    pub(super) fn memory(&self, id: MemoryId) -> usize {
        self.memories + id.0
    }

    pub(super) fn member(&self, member: Member) -> usize {
        self.members[&member]
    }

    /// The words of the descendants of `state`, and with `inclusive` its own.
    pub(super) fn subtree(&self, state: StateId, inclusive: bool) -> Range<usize> {
        let [first, below, end] = self.bounds[state.0];
        if inclusive { first..end } else { below..end }
    }

    /// The active leaf of a lane.
    pub fn leaf(&self, words: &[u32], lane: LaneId) -> Option<StateId> {
        (words[self.leaf_word(lane)] as usize)
            .checked_sub(1)
            .map(StateId)
    }

    pub fn is_in(&self, model: &Model, words: &[u32], state: StateId) -> bool {
        self.leaf(words, model[state].lane)
            .is_some_and(|leaf| model.contains(state, leaf))
    }

    /// The active states that have no active child.
    pub fn leaves(&self, model: &Model, words: &[u32]) -> Vec<StateId> {
        let mut leaves: Vec<StateId> = model
            .lane_ids()
            .filter_map(|lane| self.leaf(words, lane))
            .collect();
        leaves.retain(|&it| {
            !model[it]
                .children
                .iter()
                .any(|&child| self.is_in(model, words, child))
        });
        leaves.sort_unstable();
        leaves
    }

    pub fn is_new(&self, words: &[u32]) -> bool {
        words[PHASE] == 0
    }

    /// Whether any state is active.
    pub fn is_running(&self, model: &Model, words: &[u32]) -> bool {
        self.is_in(model, words, ROOT)
    }
}

/// The members of a state that are only true or false, and that a player holds.
fn flags<'p>(plan: &'p Plan<'_>, state: StateId) -> impl Iterator<Item = Member> + 'p {
    let own = plan.layout.own(state).iter().copied();
    own.filter(|it| matches!(it, Member::Fired(_) | Member::Offered(_)))
}
