//! What a step of a live machine can do or ask. A name that the compiler's steps also have means the same here.

use core::ops::Range;
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;

use tickstate_compiler::model::Builtin;
use tickstate_compiler::syntax::Operator;

use super::chart::{Area, Below, Entry, Offset};
use crate::__private::operand::{self, Value};
use crate::reload::bound::Bound;
use tickstate_compiler::interpret::{self, Next};

/// One step. The variants here are those that most ticks are made of.
#[repr(u8)]
pub(super) enum Op {
    Pass,
    /// Whether a word is at least the first number, and exceeds that by at most the second.
    Within(usize, u32, u32),
    /// Goes on by a word.
    Switch(usize, Table),
    /// Whether the signal in this slot is waiting. It is then the one whose payload pieces read.
    Signal(usize),
    /// Whether a bound admits an operand that is a piece with no arguments.
    Compare(Box<Piece>, Box<Bound>),
    /// Runs a piece, and passes unless it answers 0.
    Run(Box<Piece>),
    Overflowed,
    BeginTick,
    /// Adds the clock's step to a cell.
    Advance(usize),
    ClearSignals,
    Ask(Question),
    Do(Box<Deed>),
}

impl interpret::Op for Op {
    const PASS: Self = Self::Pass;

    fn is_pass(&self) -> bool {
        matches!(self, Self::Pass)
    }
}

/// The step to go on to for each value from `first` on.
pub(super) struct Table {
    pub first: u32,
    pub steps: Box<[Next]>,
}

impl Table {
    #[inline(always)]
    pub fn get(&self, value: u32) -> Option<Next> {
        self.steps
            .get(value.wrapping_sub(self.first) as usize)
            .copied()
    }
}

/// A step that changes nothing in the machine, and so can also be part of `next_deadline`.
#[derive(Clone, Copy)]
pub(super) enum Question {
    Active(usize),
    /// Whether the slot with this word holds an active state.
    RecallsActive(usize),
    /// By its index in [`Chart::timers`](super::chart::Chart::timers).
    Reached(usize),
    /// Whether a cell holds anything.
    Filled(usize),
    /// Whether the countdown in a cell has time left.
    Running(usize),
    KeptDue,
    HasRequests,
    /// A lane, and its top state.
    HasStep(u16, usize),
    Waking,
    Deadline(usize),
    DueNow,
    CountdownDeadline(usize),
}

/// Any other step.
pub(super) enum Deed {
    /// Runs a routine, and passes if it answers `true`.
    Call(Next),
    Fails(Next),
    /// Sets some words.
    Fill(Range<usize>, u32),
    /// Lowers some words to this, where they are greater.
    Lower(Range<usize>, u32),
    /// From one word to another.
    Copy(usize, usize),
    /// Puts the active leaf at or below a state into a word.
    NoteLeaf(usize, usize),
    /// Notes what `exit(next)` is told.
    NoteNext(Target),
    Clear(Area),

    Compare(Expr, Box<Bound>),
    ComparePair(Expr, operand::Op, Expr),
    /// Puts a value into a cell.
    Put(usize, Source),
    /// Runs a piece of a hook that is told the states in these words, or this state.
    Tell(Piece, Result<[usize; 2], usize>),
    Match(Piece, Table),
    Choose(Choice),

    Report(Report, usize),
    /// A transition, and the leaf of its tree.
    Branch(usize, usize),
    Changed,
    Admit,
    WasRefused,
    HasRoomFor(usize),
    /// The word with the height of a stack, and its room.
    CanPush(usize, u32),

    /// Readies the area in which a commit builds the new states.
    BeginCommit,
    /// Builds a state in that area, or only what is below it.
    Enter(Entry),
    EnterBelow(Below),
    /// Makes what has been built in an area active. The old states go on the stack of this state, if one is given.
    Commit(Area, Option<usize>),
    Pop(usize),
    ExitSuspended(usize),
    /// Fills a slot with what is active, or a place beside it. It takes nothing while one of these states is active.
    Record(usize, Offset, Vec<usize>),
    /// Copies that place to each of these slots, unless it holds an active state or one that the slot skips.
    Keep(Offset, Vec<(usize, Vec<Range<usize>>)>),

    /// Adds a tick to a cell.
    CountTick(usize),
    Spend(usize),
    NoteLate(usize, bool),
    StartLate(usize),
    /// Turns the delay in a cell into a countdown.
    StartCountdown(usize),
    /// With `true`, it counts ticks.
    RunDown(usize, bool),
    /// Forgets the signal in a slot.
    ForgetSignal(usize),

    /// Makes the event of `handle` the one that is offered.
    TakeIncoming,
    TakeRaised,
    TakeKept,
    DropEvent,
    /// Whether the event that is offered has this number.
    IsEvent(u32),
    /// Raises an event that only the chart knows.
    Raise(u32),
    KeepEvent(usize),
    RenewKept,
    EndKeptOffer,
    ClearQueue,
    ForgetKept,
    Recovering,
    SetRecovering(bool),

    ClearChoices,
    /// A lane, an outcome, the states of its source and those that it exits.
    Propose(u16, u32, [(u16, u16); 2]),
    /// A lane, and the word for its choice.
    ReadChoice(u16, usize),
    NextChoice(usize),
    Arbiter(Arbiter),
}

#[derive(Clone, Copy)]
pub(super) enum Report {
    Took,
    Stayed,
    Entered,
    Exited,
    Suspended,
    Resumed,
}

pub(super) enum Arbiter {
    Age,
    Forget,
    Block(u16),
    /// A lane, its top state, and the word with the subset.
    Pick(u16, usize, usize),
    Moved(usize, usize),
    Complete,
    WantsToFire,
    WantsToMove,
    Urgent,
    Link(Table),
}

/// The first target of a transition, with history resolved.
pub(super) enum Target {
    /// A slot, whether its state is about to fill it, and the answer if it is empty.
    Slot(usize, bool, usize),
    /// The leaf that is last on the stack of this state.
    Resumed(usize),
}

/// A `random` or a `best`.
pub(super) struct Choice {
    pub roll: Option<Source>,
    pub numbers: Vec<Source>,
    pub arms: Table,
    /// For an observer: the transition, and where each arm leads.
    pub report: Option<(usize, Vec<String>)>,
}

#[derive(Clone, Copy)]
pub(super) enum Delay {
    /// In both of the forms that clocks start from.
    Fixed {
        quanta: u128,
        seconds: f64,
        in_ticks: bool,
    },
    /// It is in a cell.
    Evaluated(usize),
}

/// Where a value comes from.
pub(super) enum Source {
    /// An expression, as a value of this class.
    Convert(Expr, u32),
    /// An expression, as seconds or counts.
    Length(Expr),
    Fixed(Delay),
    Piece(Piece),
    /// A clone of a cell. With `true`, of the one that is being entered, if there is one.
    Clone(usize, bool),
    /// The field in this cell, which moves as the commit ends.
    Moved(usize),
}

/// A file's operand.
pub(super) enum Expr {
    Constant(Value<'static>),
    /// A string that an exposed function only borrows.
    Text(Box<str>),
    /// As in [`Source::Clone`].
    Cell(usize, bool),
    Piece(Piece),
    /// Whether the steps from here answer `true`.
    Test(Next),
    Arithmetic(Box<(Expr, Operator, Expr)>),
    Builtin(Builtin, Vec<Expr>),
}

/// A call of one compiled piece.
#[derive(Default)]
pub struct Piece {
    pub index: u32,
    /// Whether it takes a clone of the payload, which others still need.
    pub(super) clones: bool,
    /// Whether it sees the fields of the states that are being entered.
    pub(super) is_in_commit: bool,
    /// The cells that it is lent or, for one that opens a payload, where each member goes.
    pub(super) cells: Box<[usize]>,
    /// For each of its questions, a state or the cell of a time.
    pub asked: Box<[usize]>,
    pub(super) arguments: Box<[Expr]>,
}

impl Piece {
    /// An argument that is a borrowed string.
    #[inline]
    pub fn text(&self, argument: usize) -> &str {
        match &self.arguments[argument] {
            Expr::Text(text) => text,
            _ => "",
        }
    }
}
