//! The shape of a snapshot, which reading and writing share.

use super::{Phase, Record};
use crate::Status;

/// One place in a snapshot. Indices are those of the layout.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Snapshot,
    Version,
    Phase,
    Root,
    States,
    Timers,
    Slots,
    Signals,
    Requests,
    Record(&'static Record),
    /// A record's field.
    Value(&'static Record, usize),
    Timer(usize),
    Elapsed(usize),
    Afters(usize),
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

impl Part {
    /// Its name and its members' names, if it is a struct. Compact formats go by their order.
    pub fn shape(self) -> Option<(&'static str, &'static [&'static str])> {
        Some(match self {
            // The version also sorts first, so it is read first from a map with sorted keys.
            Self::Snapshot => (
                "Snapshot",
                &[
                    "format_version",
                    "phase",
                    "root",
                    "states",
                    "timers",
                    "history",
                    "signals",
                    "requests",
                ],
            ),
            Self::Timer(_) => ("Timer", &["elapsed", "after"]),
            Self::After(_) => ("After", &["fired", "delay"]),
            Self::Request(_) => ("Request", &["status", "age", "place"]),
            _ => return None,
        })
    }

    /// The member that has this place in [`Self::shape`].
    pub fn member(self, at: usize) -> Self {
        use Part::*;
        match self {
            Timer(state) => [Elapsed(state), Afters(state)][at],
            After(after) => [Fired(after), Delay(after)][at],
            Request(request) => [Status(request), Age(request), Place(request)][at],
            _ => [
                Version, Phase, Root, States, Timers, Slots, Signals, Requests,
            ][at],
        }
    }

    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Phase | Self::Status(_) | Self::Elapsed(_) | Self::Delay(_)
        )
    }

    /// Whether a struct may lack it.
    pub fn is_optional(self) -> bool {
        matches!(
            self,
            Self::Timers | Self::Elapsed(_) | Self::Afters(_) | Self::Delay(_)
        )
    }
}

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
