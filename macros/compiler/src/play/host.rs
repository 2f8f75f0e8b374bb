//! What each step of a player does to its words.
//!
//! A proof runs this inside the macro, which cargo does not optimise. So the common steps only index slices.

use std::ops::Range;

use super::Trace;
use super::layout::{Layout, Stack, Word};
use crate::interpret::{self, END, Host, Next, Step, Steps, Way};
use crate::steps;

/// One step. A number that is not said to be a value is the index of a word.
pub enum Op {
    Pass,
    /// Whether the value of a word is in this range.
    Within(usize, u32, u32),
    /// Goes on by the value of a word, less the first that the table has.
    Switch(usize, u32, Box<[Next]>),
    Set(usize, u32),
    Clear(Range<usize>),
    /// From one word to another.
    Copy(usize, usize),
    /// Adds one to a word, unless it is past this value. It passes unless it then is.
    Count(usize, u32),
    Decrease(usize),
    /// Whether two words are equal.
    Same(usize, usize),
    /// Notes that a lane's states from a depth on are new, unless no step asks about that depth.
    MarkNew {
        lane: usize,
        depth: u32,
    },
    /// Runs the routine that starts here, and goes on as this entry of [`Code::sites`] says.
    Call(Next, usize),
    ClearVariables,
    /// Pauses for the question with this index.
    Ask(usize),
    Report(steps::Op),
    /// Exchanges the active states below a stack's owner with the level that a word names.
    Swap(Stack, usize),

    /// Queues the event with this value, and passes if there is room.
    Raise(u32),
    TakeRaised,
    Withdraw(u32),
    /// Keeps the event that is offered, and passes if there is room.
    Keep,
    TakeKept,
    KeptDue,
    RenewKept,

    /// By its index in [`Code::proposals`].
    Propose(usize),
    /// A lane, and the word for its choice.
    ReadChoice(usize, usize),
    NextChoice(usize),
}

impl interpret::Op for Op {
    const PASS: Self = Self::Pass;

    fn is_pass(&self) -> bool {
        matches!(self, Self::Pass)
    }
}

/// A choice that a region can make.
pub(super) struct Proposal {
    pub lane: usize,
    /// The outcome plus one, or 0 if it only wins conflicts.
    pub outcome: u32,
    /// The subtree of the state that declares it, and the states that it would exit.
    pub source: Range<usize>,
    pub exits: Range<usize>,
}

/// The steps, and the tables that they refer to.
#[derive(Default)]
pub(super) struct Code {
    pub steps: Steps<Op>,
    /// For each call of a routine: where to go on if it answers `false` or `true`, fails, or is cut short.
    pub sites: Vec<[Next; 4]>,
    pub proposals: Vec<Proposal>,
    /// The words of the routines' variables, which an error leaves behind.
    pub variables: Vec<usize>,
    /// For each lane: the word that says how new its states are, and the depths that steps ask about.
    /// The word is 0 while none is new, and rises the further up they are.
    pub new_states: Vec<(usize, u32)>,
}

/// The value of such a word once the states from `depth` on are new.
pub(super) fn newness(depth: u32) -> u32 {
    u32::MAX - depth
}

/// A part of a call, up to the next question.
pub(super) struct Run<'a> {
    pub code: &'a Code,
    pub layout: &'a Layout,
    pub words: &'a mut [u32],
    pub trace: &'a mut Trace,
    pub question: usize,
}

impl Host for Run<'_> {
    type Op = Op;

    #[inline(always)]
    fn step(&mut self, step: &Step<Op>) -> Way {
        self.trace.steps += 1;
        let passed: bool = match step.op {
            Op::Within(word, least, most) => least <= self.words[word] && self.words[word] <= most,
            Op::Switch(word, first, ref table) => {
                let value: u32 = self.words[word];
                if value >= first && ((value - first) as usize) < table.len() {
                    return Way::to(table[(value - first) as usize]);
                }
                false
            }
            Op::Set(word, value) => {
                self.words[word] = value;
                true
            }
            Op::Call(start, site) => {
                let height: usize = self.layout.lasting + Word::Frames as usize;
                self.words[self.layout.frames + self.words[height] as usize] = site as u32;
                self.words[height] += 1;
                return Way::to(start);
            }
            Op::Ask(question) => {
                self.question = question;
                return Way::to(END);
            }
            ref other => self.other(other),
        };
        step.way(passed)
    }

    #[inline(always)]
    fn is_observed(&self) -> bool {
        false
    }

    fn checked(&mut self, _: usize, _: bool) {}
}

impl Run<'_> {
    /// Ends the innermost routine, and gives the site that called it.
    pub fn pop_frame(&mut self) -> Option<usize> {
        let height: usize = self.layout.lasting + Word::Frames as usize;
        if self.words[height] == 0 {
            return None;
        }
        self.words[height] -= 1;
        let frame: usize = self.layout.frames + self.words[height] as usize;
        let site: u32 = self.words[frame];
        self.words[frame] = 0;
        Some(site as usize)
    }

    fn other(&mut self, op: &Op) -> bool {
        let words: &mut [u32] = self.words;
        match *op {
            Op::Clear(ref range) => words[range.start..range.end].fill(0),
            Op::Copy(from, to) => words[to] = words[from],
            Op::Count(word, most) => {
                words[word] += (words[word] <= most) as u32;
                return words[word] <= most;
            }
            Op::Decrease(word) => words[word] -= 1,
            Op::Same(first, second) => return words[first] == words[second],
            Op::MarkNew { lane, depth } => {
                let (word, asked) = self.code.new_states[lane];
                if depth < asked && words[word] < newness(depth) {
                    words[word] = newness(depth);
                }
            }
            Op::ClearVariables => self.code.variables.iter().for_each(|&it| words[it] = 0),
            Op::Report(op) => self.trace.reports.push(op),
            Op::Swap(ref stack, level) => {
                let first: usize = stack.first + words[level] as usize * (1 + stack.below.len());
                for (at, word) in [stack.leaf]
                    .into_iter()
                    .chain(stack.below.clone())
                    .enumerate()
                {
                    words.swap(word, first + at);
                }
            }
            Op::Raise(_) | Op::TakeRaised | Op::Withdraw(_) => return self.raised(op),
            Op::Keep | Op::TakeKept | Op::KeptDue | Op::RenewKept => return self.kept(op),
            Op::Propose(_) | Op::ReadChoice(..) | Op::NextChoice(_) => return self.choices(op),
            Op::Pass
            | Op::Within(..)
            | Op::Switch(..)
            | Op::Set(..)
            | Op::Call(..)
            | Op::Ask(_) => {}
        }
        true
    }

    fn raised(&mut self, op: &Op) -> bool {
        let [queued, older, event] =
            [Word::Queued, Word::Older, Word::Event].map(|it| self.layout.word(it));
        let first: usize = self.layout.queue.start;
        let end: usize = first + self.words[queued] as usize;
        let taken: usize = match *op {
            Op::Raise(_) if end == self.layout.queue.end => return false,
            Op::Raise(raised) => {
                self.words[end] = raised;
                self.words[queued] += 1;
                return true;
            }
            Op::Withdraw(raised) => match (first + self.words[older] as usize..end)
                .find(|&it| self.words[it] == raised)
            {
                Some(place) => place,
                None => return true,
            },
            _ if end == first => return false,
            _ => {
                self.words[event] = self.words[first];
                first
            }
        };
        remove(&mut self.words[taken..end]);
        self.words[queued] -= 1;
        true
    }

    fn kept(&mut self, op: &Op) -> bool {
        let [event, from] = [Word::Event, Word::OfferedFrom].map(|it| self.layout.word(it));
        let (offered, place): (u32, u32) = (self.words[event], self.words[from]);
        let kept: &mut [u32] = &mut self.words[self.layout.kept.clone()];
        let end: usize = kept.iter().position(|&it| it == 0).unwrap_or(kept.len());
        let due: Option<usize> = kept[..end].iter().position(|it| it % 2 == 1);
        match (op, due) {
            (Op::Keep, _) if end == kept.len() => return false,
            (Op::Keep, _) => {
                kept[end] = 2 * offered;
                // One that was kept before goes back to its place.
                kept[(place as usize).checked_sub(1).unwrap_or(end)..=end].rotate_right(1);
            }
            (Op::RenewKept, _) => kept[..end].iter_mut().for_each(|it| *it |= 1),
            (Op::TakeKept, Some(due)) => {
                self.words[event] = remove(&mut kept[due..end]) / 2;
                self.words[from] = due as u32 + 1;
            }
            _ => return due.is_some(),
        }
        true
    }

    fn choices(&mut self, op: &Op) -> bool {
        let [count, read] = [Word::Choices, Word::ChoicesRead].map(|it| self.layout.word(it));
        let first: usize = self.layout.choices;
        let proposals: &[Proposal] = &self.code.proposals;
        let mut made: Vec<u32> = self.words[first..first + self.words[count] as usize].to_vec();
        let proposal = |&at: &u32| &proposals[at as usize];
        match *op {
            // Of two that would exit the same state the earlier wins, unless the later is declared inside it.
            Op::Propose(at) => {
                let new: &Proposal = &proposals[at];
                let conflicts = |it: &Proposal| {
                    new.exits.start.max(it.exits.start) < new.exits.end.min(it.exits.end)
                };
                let is_inside = |it: &Proposal| {
                    it.source.start < new.source.start && new.source.start < it.source.end
                };
                if made
                    .iter()
                    .map(proposal)
                    .all(|it| !conflicts(it) || is_inside(it))
                {
                    self.words[first..first + made.len()].fill(0);
                    made.retain(|it| !conflicts(proposal(it)));
                    made.push(at as u32);
                    self.words[first..first + made.len()].copy_from_slice(&made);
                    self.words[count] = made.len() as u32;
                }
            }
            Op::ReadChoice(lane, word) => {
                self.words[word] = made
                    .iter()
                    .map(proposal)
                    .find(|it| it.lane == lane)
                    .map_or(0, |it| it.outcome)
            }
            Op::NextChoice(word) if (self.words[read] as usize) < made.len() => {
                self.words[word] = proposal(&made[self.words[read] as usize]).outcome;
                self.words[read] += 1;
            }
            _ => return false,
        }
        true
    }
}

/// Takes the first word out, and closes the gap.
fn remove(words: &mut [u32]) -> u32 {
    let first: u32 = std::mem::take(&mut words[0]);
    words.rotate_left(1);
    first
}
