//! All that a live machine holds between calls.

use core::mem;
use std::boxed::Box;
use std::vec;
use std::vec::Vec;

use super::catalogue::Compiled;
use super::chart::{Area, Chart, Offset, PHASE, RUNNING, State};
use super::op::{Delay, Piece};
use super::plain::Plain;
use super::work::Sent;
use crate::__private::operand::Value;
use crate::__private::{Choice, Chosen, Clock, Requests, Score, Time};
use crate::graph::StateKind;

/// The room for one field or one time.
pub enum Cell<M: Compiled> {
    Empty,
    Int(i32),
    Number(f32),
    Bool(bool),
    Time(Time<M::Clock>),
    Rust(M),
    /// In a commit: the field that is to come from this cell.
    Moved(usize),
}

impl<M: Compiled> Cell<M> {
    #[inline]
    pub fn take(&mut self) -> Self {
        mem::replace(self, Self::Empty)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    #[inline(always)]
    pub(super) fn time(&self) -> Time<M::Clock> {
        if let Self::Time(time) = self {
            *time
        } else {
            Time::ZERO
        }
    }

    #[inline]
    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Int(it) => Value::Signed((*it).into()),
            Self::Number(it) => Value::F32(*it),
            Self::Bool(it) => Value::Bool(*it),
            Self::Rust(it) => it.value(),
            _ => Value::Other,
        }
    }

    pub(super) fn from_value(class: u32, value: Value<'static>) -> Option<Self> {
        match class {
            0 => Plain::from_value(value).map(Self::Int),
            1 => Plain::from_value(value).map(Self::Number),
            2 => Plain::from_value(value).map(Self::Bool),
            _ => M::try_from(class, value).map(Self::Rust),
        }
    }

    pub(super) fn try_default(class: u32) -> Option<Self> {
        match class {
            0..3 => Self::from_value(class, Value::Signed(0)),
            _ => M::try_default(class).map(Self::Rust),
        }
    }

    pub(super) fn try_clone(&self) -> Option<Self> {
        match self {
            Self::Int(it) => Some(Self::Int(*it)),
            Self::Number(it) => Some(Self::Number(*it)),
            Self::Bool(it) => Some(Self::Bool(*it)),
            Self::Time(it) => Some(Self::Time(*it)),
            Self::Rust(it) => it.try_clone().map(Self::Rust),
            Self::Empty | Self::Moved(_) => None,
        }
    }
}

/// Room for as many requests as a machine can have.
pub(super) type AllRequests = Requests<255, 255>;

/// What only some charts need.
pub(super) struct Extra<M: Compiled> {
    pub requests: Option<Box<AllRequests>>,
    /// The deferred events, oldest first, each with whether it is due.
    pub kept: Vec<(Sent<M::Kept>, bool)>,
    pub choices: Chosen<Vec<Choice>>,
    pub scores: Vec<Score>,
}

pub struct Storage<M: Compiled> {
    pub(super) words: Box<[u32]>,
    pub(super) cells: Box<[Cell<M>]>,
    /// A slot for each signal of the compiled machine.
    pub signals: Box<[Option<M::Signal>]>,
    pub(super) extra: Option<Box<Extra<M>>>,
}

impl<M: Compiled> Storage<M> {
    /// That of a machine which has not started, and has no fields yet.
    pub(super) fn new(chart: &Chart) -> Self {
        let room = &chart.room;
        let needs_extra: bool =
            !chart.routes.is_empty() || room.kept + room.choices + room.scores > 0;
        let extra = || Extra {
            requests: (!chart.routes.is_empty()).then(|| Box::new(AllRequests::NONE)),
            kept: Vec::with_capacity(room.kept),
            choices: Chosen::new(vec![Choice::NONE; room.choices]),
            scores: vec![Score::ZERO; room.scores],
        };
        Self {
            words: vec![0; chart.size.word].into(),
            cells: (0..chart.size.cell).map(|_| Cell::Empty).collect(),
            signals: (0..room.signals).map(|_| None).collect(),
            extra: needs_extra.then(extra).map(Box::new),
        }
    }

    #[inline]
    pub(super) fn is_running(&self) -> bool {
        self.words[PHASE] == RUNNING
    }

    /// Whether `state` is active, in a machine that has states.
    pub fn is_in(&self, chart: &Chart, mut state: usize) -> bool {
        while state != 0 {
            let parent: usize = chart.states[state].parent;
            if !self.has_child(&chart.states[parent], state, Offset::default()) {
                return false;
            }
            state = parent;
        }
        true
    }

    /// Whether `child` is active in an active `parent` that lies `shift` away from its own place.
    #[inline]
    pub(super) fn has_child(&self, parent: &State, child: usize, shift: Offset) -> bool {
        parent.kind == StateKind::Parallel
            || self.words[parent.below.start.plus(shift).word] as usize == child
    }

    /// The states that are active below `top`, in written order.
    pub(super) fn below(
        &self,
        chart: &Chart,
        top: usize,
        shift: Offset,
    ) -> impl Iterator<Item = usize> {
        let states: &[State] = &chart.states[..chart.states[top].end];
        let next = move |&last: &usize| {
            let mut at: usize = last + 1;
            while !self.has_child(&states[states.get(at)?.parent], at, shift) {
                at = states[at].end;
            }
            Some(at)
        };
        core::iter::successors(Some(top), next).skip(1)
    }

    /// The active leaf at or below `state` in its lane.
    pub(super) fn leaf(&self, chart: &Chart, mut state: usize, shift: Offset) -> usize {
        while chart.states[state].kind == StateKind::Compound {
            match self.words[chart.states[state].below.start.plus(shift).word] as usize {
                0 => break,
                child => state = child,
            }
        }
        state
    }

    #[inline]
    pub fn time_in(&self, _: &Chart, cell: usize) -> <M::Clock as Clock>::Step {
        self.cells[cell].time().elapsed()
    }

    #[inline]
    pub fn ticks_in(&self, _: &Chart, cell: usize) -> u32 {
        self.cells[cell].time().as_ticks()
    }

    #[inline]
    pub(super) fn length(&self, delay: Delay) -> Time<M::Clock> {
        match delay {
            Delay::Fixed {
                seconds, in_ticks, ..
            } if M::COUNTS_IN_FLOATS || in_ticks => Time::number(seconds),
            Delay::Fixed { quanta, .. } => Time::fixed(quanta),
            Delay::Evaluated(cell) => self.cells[cell].time(),
        }
    }

    /// The time that a timer goes by, and the time at which it is next due.
    #[inline]
    pub(super) fn timer(&self, chart: &Chart, timer: usize) -> [Time<M::Clock>; 2] {
        let (after, delay) = &chart.timers[timer];
        let limit: Time<M::Clock> = self.length(*delay);
        [
            self.cells[after.time].time(),
            after
                .spent
                .map_or(limit, |it| self.cells[it].time().plus(limit)),
        ]
    }

    /// Where a field is. In a commit, that of a state which is being entered is not in its own cell yet.
    #[inline]
    pub(super) fn find(&self, chart: &Chart, cell: usize, is_in_commit: bool) -> usize {
        if !is_in_commit || !chart.states[0].whole.cells().contains(&cell) {
            return cell;
        }
        match self.cells[cell + chart.entering.cell] {
            Cell::Empty => cell,
            Cell::Moved(from) => from,
            _ => cell + chart.entering.cell,
        }
    }

    /// The cells of the fields that a piece uses.
    #[inline]
    pub fn lend<const N: usize>(
        &mut self,
        chart: &Chart,
        piece: &Piece,
    ) -> Option<[&mut Cell<M>; N]> {
        let cells: [usize; N] = (*piece.cells).try_into().ok()?;
        let cells: [usize; N] = cells.map(|it| self.find(chart, it, piece.is_in_commit));
        self.cells.get_disjoint_mut(cells).ok()
    }

    /// Puts a member of a payload where the piece that opens it is told to, if anywhere.
    pub fn put(&mut self, piece: &Piece, member: usize, value: Cell<M>) {
        if let Some(cell) = piece
            .cells
            .get(member)
            .and_then(|&it| self.cells.get_mut(it))
        {
            *cell = value;
        }
    }

    pub fn take_signal(&mut self, slot: usize, piece: &Piece) -> Option<M::Signal> {
        match piece.clones {
            true => self.signals[slot].as_ref().and_then(M::clone_signal),
            false => self.signals[slot].take(),
        }
    }

    /// Empties an area. Inner fields drop before outer ones.
    pub(super) fn clear(&mut self, area: Area) {
        self.words[area.words()].fill(0);
        self.cells[area.cells()]
            .iter_mut()
            .rev()
            .for_each(|it| *it = Cell::Empty);
    }

    /// Exchanges an area with the one that lies `distance` away.
    pub(super) fn swap(&mut self, area: Area, distance: Offset) {
        area.words()
            .for_each(|it| self.words.swap(it, it.wrapping_add(distance.word)));
        area.cells()
            .for_each(|it| self.cells.swap(it, it.wrapping_add(distance.cell)));
    }

    pub(super) fn requests(&self) -> Option<&AllRequests> {
        self.extra.as_ref()?.requests.as_deref()
    }

    /// Has `change` work on the requests, with a function that tells whether the unit is in the states of a job.
    pub(super) fn change_requests<T>(
        &mut self,
        chart: &Chart,
        change: impl FnOnce(&mut AllRequests, &dyn Fn(u8) -> bool) -> T,
    ) -> Option<T> {
        let mut requests: Box<AllRequests> = self.extra.as_mut()?.requests.take()?;
        let holds = |job: u8| {
            self.is_running()
                && chart.requests[usize::from(job)]
                    .holds_in
                    .iter()
                    .any(|&it| self.is_in(chart, it))
        };
        let result: T = change(&mut requests, &holds);
        self.extra.as_mut()?.requests = Some(requests);
        Some(result)
    }
}
