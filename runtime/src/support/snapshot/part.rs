//! The shape of a snapshot, which reading and writing share.

use super::{Phase, Record};
use crate::Status;

/// One place in a snapshot. Indices are those of the layout.
#[derive(Clone, Copy)]
pub(super) enum Part<'l> {
    Snapshot,
    Version,
    Clock,
    Phase,
    /// The record of a state or a signal, which may have more than its fields.
    State(usize),
    Signal(usize),
    /// The stack of a state, one of its levels, and what is in that.
    Stack(usize),
    Level(usize),
    Suspended,
    Cooldowns,
    /// What a countdown has left. With no index, it is one that the machine no longer has.
    Left(Option<usize>),
    States,
    Timers,
    Slots,
    Signals,
    Requests,
    /// The list of kept events, one of them, and whether that is due.
    KeptEvents,
    Kept,
    Due,
    Offered,
    /// With no index, a state that the machine no longer has.
    WasOffered(Option<usize>),
    Record(&'l Record<'l>),
    /// The list of a record's fields that are `None`, and one of its names.
    Nones(&'l Record<'l>),
    None(&'l Record<'l>),
    /// The sign that a record's floats are text.
    Floats,
    /// A record's field.
    Value(&'l Record<'l>, usize),
    Timer(usize),
    Elapsed(usize),
    Afters(usize),
    Taken(usize),
    /// With no index, an `after` that the machine no longer has.
    After(Option<usize>),
    Fired(Option<usize>),
    Delay(Option<usize>),
    Slot(usize),
    Request(usize),
    Status(usize),
    Age(usize),
    Place(usize),
}

impl Part<'_> {
    /// Its name and its members' names, if it is a struct. Compact formats go by their order.
    pub fn shape(self, version: u32) -> Option<(&'static str, &'static [&'static str])> {
        Some(match (self, version) {
            (Self::Snapshot, 1) => ("Snapshot", &SNAPSHOT_1),
            (Self::Snapshot, _) => ("Snapshot", &SNAPSHOT_2),
            (Self::Timer(_), 1) => ("Timer", &["elapsed", "after"]),
            (Self::Timer(_), _) => ("Timer", &["elapsed", "after", "taken"]),
            (Self::After(_), _) => ("After", &["fired", "delay"]),
            (Self::Suspended, _) => ("Level", &["states", "timers", "offered"]),
            (Self::Request(_), _) => ("Request", &["status", "age", "place"]),
            _ => return None,
        })
    }

    /// The member that has this name in [`Self::shape`].
    pub fn member(self, name: &str) -> Self {
        match (self, name) {
            (Self::Timer(state), "elapsed") => Self::Elapsed(state),
            (Self::Timer(state), "after") => Self::Afters(state),
            (Self::Timer(state), _) => Self::Taken(state),
            (Self::After(after), "fired") => Self::Fired(after),
            (Self::After(after), _) => Self::Delay(after),
            (Self::Request(request), "status") => Self::Status(request),
            (Self::Request(request), "age") => Self::Age(request),
            (Self::Request(request), _) => Self::Place(request),
            (_, "format_version") => Self::Version,
            (_, "clock") => Self::Clock,
            (_, "phase") => Self::Phase,
            (_, "root") => Self::State(0),
            (_, "states") => Self::States,
            (_, "timers") => Self::Timers,
            (_, "history") => Self::Slots,
            (_, "signals") => Self::Signals,
            (_, "requests") => Self::Requests,
            _ => Self::Offered,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Clock
                | Self::Phase
                | Self::Status(_)
                | Self::Elapsed(_)
                | Self::Delay(_)
                | Self::None(_)
                | Self::Floats
                | Self::Left(_)
        )
    }

    /// Whether a struct may lack it.
    pub fn is_optional(self) -> bool {
        matches!(
            self,
            Self::Timers | Self::Elapsed(_) | Self::Afters(_) | Self::Taken(_) | Self::Delay(_)
        )
    }
}

const SNAPSHOT_1: [&str; 8] = [
    "format_version",
    "phase",
    "root",
    "states",
    "timers",
    "history",
    "signals",
    "requests",
];
const SNAPSHOT_2: [&str; 10] = [
    "format_version",
    "clock",
    "phase",
    "root",
    "states",
    "timers",
    "history",
    "signals",
    "requests",
    "offered",
];

/// The keys that a record may have beside its fields. They sort before any field's name.
pub(super) const NONES: &str = "$none";
pub(super) const FLOATS: &str = "$floats";

/// The keys of a state's stack, of the cooldowns in the root's record, and of the time that a signal still lasts.
pub(super) const STACK: &str = "$stack";
pub(super) const COOLDOWNS: &str = "$cooldowns";
pub(super) const LEFT: &str = "$left";

/// The key of the kept events among the signals, and that of a kept event that is due.
pub(super) const DEFERRED: &str = "$deferred";
pub(super) const DUE: &str = "$due";

/// What a clock can count.
pub(super) const UNITS: [&str; 8] = ["ns", "us", "ms", "s", "min", "h", "count", "tick"];

pub(super) const PHASES: [(&str, Phase); 3] = [
    ("new", Phase::New),
    ("running", Phase::Running),
    ("stopped", Phase::Stopped),
];

/// An idle request is not saved.
pub(super) const STATUSES: [(&str, Status); 5] = [
    ("waiting", Status::Waiting),
    ("moving", Status::Moving),
    ("holding", Status::Holding),
    ("blocked", Status::Blocked),
    ("done", Status::Done),
];
