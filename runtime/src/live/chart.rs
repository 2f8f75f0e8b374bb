//! A loaded chart as plain data: its states, where each piece of data lives, and its steps.

use core::fmt;
use core::ops::Range;
use std::boxed::Box;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::op::{Delay, Op, Piece};
use crate::__private::operand::Value;
use crate::__private::{Routes, Rule};
use crate::Graph;
use crate::graph::StateKind;
use tickstate_compiler::interpret::{Next, Steps};

/// A chart that clones share.
pub type Shared = Arc<Chart>;

/// The word that says whether the machine runs, and its values.
pub(super) const PHASE: usize = 0;
pub(super) const NEW: u32 = 0;
pub(super) const RUNNING: u32 = 1;
pub(super) const STOPPED: u32 = 2;
/// A `take!` has consumed a field. Unless the commit ends, this counts as stopped.
pub(super) const TAKING: u32 = 3;
/// The word that says whether a commit has left anything in the [`Chart::entering`] area.
pub(super) const IS_ENTERING: usize = 1;
/// The words for the states that `enter(from)` and `exit(next)` are told.
pub(super) const FROM: usize = 2;
pub(super) const NEXT: usize = 3;

/// The values of the word for a completion, as in `Completion`.
pub(super) const OWED: u32 = 0;
pub(super) const BEING_OFFERED: u32 = 1;
pub(super) const OFFERED: u32 = 2;

/// A number of words and of cells: a place in both arrays, a size, or a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Offset {
    pub word: usize,
    pub cell: usize,
}

impl Offset {
    /// A distance may be negative, so sums wrap.
    pub fn plus(self, other: Self) -> Self {
        Self {
            word: self.word.wrapping_add(other.word),
            cell: self.cell.wrapping_add(other.cell),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        Self {
            word: self.word.wrapping_sub(other.word),
            cell: self.cell.wrapping_sub(other.cell),
        }
    }
}

/// Some words and some cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Area {
    pub start: Offset,
    pub end: Offset,
}

impl Area {
    pub fn words(self) -> Range<usize> {
        self.start.word..self.end.word
    }

    pub fn cells(self) -> Range<usize> {
        self.start.cell..self.end.cell
    }

    pub fn moved(self, by: Offset) -> Self {
        Self {
            start: self.start.plus(by),
            end: self.end.plus(by),
        }
    }
}

/// One state. Children that take turns share the area below it, and regions lie side by side.
pub(super) struct State {
    /// What `name()` would give, and then its other spellings.
    pub names: [String; 3],
    pub path: String,
    /// Its path as a snapshot has it.
    pub key: String,
    pub kind: StateKind,
    pub parent: usize,
    /// The index after its last descendant.
    pub end: usize,
    /// All that it and its descendants hold. The root's fields are no part of that.
    pub whole: Area,
    /// The part that is below it. In a compound state, its first word is the active child.
    pub below: Area,
    pub fields: Range<usize>,
    /// The cells of its time, and of its ticks. An empty one counts as zero.
    pub times: [Option<usize>; 2],
    pub afters: Vec<After>,
    pub stack: Option<Stack>,
    /// The word for its completion, and the one that holds that while it is suspended.
    pub offered: [Option<usize>; 2],
    /// The slot with the fields that it last exited with.
    pub saved: Option<usize>,
    /// The compiled state that it is, or else the nearest that it lies in.
    pub known: usize,
    /// The compiled tags that it has.
    pub tags: Vec<usize>,
    /// How to enter it by default, if each field that this needs has a default.
    pub entry: Option<Entry>,
    /// The routines that a change of chart may need.
    pub routines: Routines,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Routines {
    pub enter: Next,
    pub enter_below: Next,
    pub exit: Next,
    pub exit_below: Next,
    /// Exits what stands in for its children, as a level of its stack does.
    pub unwind: Next,
}

/// What an `after` or an `every` keeps beside the time of its state.
#[derive(Clone, Default)]
pub(super) struct After {
    /// Its name in a snapshot.
    pub name: String,
    /// The cell of the time that it goes by.
    pub time: usize,
    /// The word for whether it has been taken.
    pub fired: Option<usize>,
    /// The cell of its delay, which is empty until that has been evaluated.
    pub limit: Option<usize>,
    /// The cell of the periods that it has dealt with.
    pub spent: Option<usize>,
}

/// The stack of a state. Each level is a copy of the area below that state.
#[derive(Clone, Copy)]
pub(super) struct Stack {
    /// The word with the number of levels in use.
    pub height: usize,
    pub first: Offset,
    pub room: usize,
    /// As in the plan, for snapshots.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub stride: usize,
}

impl State {
    /// The distance from the area below it to a level of its stack.
    pub fn to_level(&self, stack: Stack, level: usize) -> Offset {
        let size: Offset = self.below.end.minus(self.below.start);
        stack
            .first
            .plus(Offset {
                word: level * size.word,
                cell: level * size.cell,
            })
            .minus(self.below.start)
    }
}

pub(super) struct Field {
    pub name: String,
    pub state: usize,
    /// The key of the machine that declares it.
    pub machine: String,
    pub cell: usize,
    pub class: u32,
    pub default: FieldDefault,
    /// The field of the compiled machine that it is.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub known: Option<usize>,
}

pub(super) enum FieldDefault {
    None,
    /// That of a variable.
    Value(Value<'static>),
    Piece(Piece),
}

/// A slot for history, for `previous`, or for the fields that a state last exited with.
pub(super) struct Slot {
    /// Its names in a snapshot.
    pub names: Vec<String>,
    /// The word with the state that it holds, plus one, and its first cell.
    pub at: Offset,
    /// Each state that it can hold, in order, with the fields that it then has.
    pub cases: Arc<[(usize, Vec<usize>)]>,
    /// The state whose exit fills it.
    pub state: usize,
    pub holds: Holds,
    /// If the compiled machine would carry it inside some states, and so lack it in others: those states.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub carriers: Option<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Itself,
    Child,
    Leaf,
}

impl Slot {
    /// The fields that it has while it holds `state`.
    pub fn fields(&self, state: usize) -> Option<&[usize]> {
        let case: usize = self.cases.binary_search_by_key(&state, |it| it.0).ok()?;
        Some(&self.cases[case].1)
    }
}

/// A state that is entered, and what is entered inside it.
pub(super) struct Entry {
    pub state: usize,
    pub fill: Fill,
    pub below: Below,
}

/// As in the plan.
#[derive(Clone, Copy)]
pub(super) enum Fill {
    Default,
    AnyDefault,
    Remembered,
    Saved,
}

pub(super) enum Below {
    Entries(Vec<Entry>),
    /// A slot, an index of [`Chart::restores`], and the fallback.
    Restore(usize, usize, Option<Box<Below>>),
    /// The first if this slot is filled, and the second if not.
    IfLeft(usize, Box<Below>, Box<Below>),
    /// An index of [`Chart::initials`].
    Initial(usize),
}

/// A cooldown, or the time that a signal still lasts.
pub(super) struct Countdown {
    /// Its name in a snapshot, or the number of its signal.
    pub name: String,
    pub cell: usize,
    /// The transition of a cooldown, or else the slot of the signal.
    pub of: Result<usize, usize>,
    /// What one of its units is: a tick, or so many seconds or counts.
    #[cfg_attr(not(feature = "inspect"), expect(dead_code))]
    pub unit: Option<f64>,
}

/// An event. Its number is its index, and those of the compiled machine come first.
pub(super) struct Event {
    /// Its spelling, and its name in Rust.
    pub names: [String; 2],
    /// Whether the chart has it, and `send` can make one.
    pub can_be_sent: bool,
    /// Whether only the chart knows it.
    pub is_new: bool,
    pub is_deferred: bool,
}

pub(super) struct Request {
    /// Its spelling, and its name in Rust.
    pub names: [String; 2],
    /// The states with its tag, if it is a job that asks for a switch as it ends there.
    pub holds_in: Vec<usize>,
}

/// Where each call starts.
#[derive(Default)]
pub(super) struct Starts {
    pub start: Next,
    pub stop: Next,
    pub tick: Next,
    pub handle: Next,
    pub settle: Next,
    pub deadline: Next,
    pub is_finished: Next,
    pub invariants: Option<Next>,
    /// What follows an error in a tick, and in any other call but `stop`.
    pub recover: [Option<Next>; 2],
}

/// The limits of a call, and the room for what only some charts need.
#[derive(Default)]
pub(super) struct Room {
    pub actions: usize,
    pub queue: usize,
    pub cascade: usize,
    pub kept: usize,
    pub choices: usize,
    pub scores: usize,
    pub signals: usize,
}

/// One version of a machine's file.
#[derive(Default)]
pub struct Chart {
    pub(super) steps: Steps<Op>,
    pub(super) starts: Starts,
    pub(super) room: Room,
    pub(super) states: Vec<State>,
    pub(super) fields: Vec<Field>,
    /// The cell of each field of the compiled machine, and its state here, if the chart still has it.
    pub(super) known_fields: Vec<Option<(usize, usize)>>,
    /// The size of a machine.
    pub(super) size: Offset,
    /// The distance from the area of the root to a second one, in which a commit builds the new states.
    pub(super) entering: Offset,
    /// For each lane, the word with the depth from which its states are new in this tick.
    pub(super) new_from: Range<usize>,
    /// The words and cells that `stop` forgets: slots, completions and countdowns.
    pub(super) remembered: Area,
    /// The words that tell which outcome each `initial =>` has picked.
    pub(super) picked: Range<usize>,
    pub(super) slots: Vec<Slot>,
    /// As in a snapshot's layout: a slot, a case of it, and another slot that restoring this reads.
    pub(super) needs: Vec<(usize, Option<usize>, usize)>,
    /// For each way of reading a slot: a state, and what each state that the slot can hold enters below that.
    pub(super) restores: Vec<(usize, Vec<(usize, Entry)>)>,
    /// Where each `initial =>` starts, by its state.
    pub(super) initials: Vec<Next>,
    pub(super) timers: Vec<(After, Delay)>,
    pub(super) countdowns: Vec<Countdown>,
    pub(super) events: Vec<Event>,
    /// The spelling of each signal.
    pub(super) signals: Vec<String>,
    pub(super) requests: Vec<Request>,
    /// Which of those each compiled request is.
    pub(super) known_requests: Vec<Option<u8>>,
    pub(super) rules: Vec<Rule<'static>>,
    /// The table of routes, which is empty with no arbiter.
    pub(super) routes: Vec<u8>,
    pub(super) subsets: usize,
    /// The seconds in one count of the clock, or 1.
    pub(super) seconds: f64,
    pub(super) graph: crate::reload::load::OwnedGraph,
}

impl Chart {
    pub fn graph(&self) -> Graph<'_> {
        self.graph.get()
    }

    pub(super) fn routes(&self) -> Routes<'_> {
        Routes {
            rules: &self.rules,
            states: self.states.len(),
            table: &self.routes,
        }
    }

    pub(super) fn children(&self, state: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self.states[state].end).then_some(child);
        core::iter::successors(inside(state + 1), move |&child| {
            inside(self.states[child].end)
        })
    }
}

impl fmt::Debug for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths: Vec<&String> = self.states.iter().skip(1).map(|it| &it.path).collect();
        f.debug_struct(self.graph().name())
            .field("states", &paths)
            .finish_non_exhaustive()
    }
}
