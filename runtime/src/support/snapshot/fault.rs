//! Why a snapshot does not load.

use core::fmt::{self, Display, Formatter, Write};

use super::VERSION;

/// What is wrong with a snapshot.
#[derive(Clone, Copy)]
pub enum Fault<'a> {
    Version(u32),
    /// A kind of thing, and a name that is none of that kind.
    Unknown(&'static str, &'a str),
    /// A record, and a name that is none of its fields.
    UnknownField(&'a str, &'a str),
    /// A record, and a field of it that has neither a value nor a default that can be used.
    MissingField(&'a str, &'a str),
    Missing(&'static str),
    Repeated(&'a str),
    NotATime(&'a str),
    /// The unit of the saved times, and that of the machine's clock.
    Clock(&'a str, &'a str),
    NotRunning(&'a str),
    /// An active state and its inactive parent.
    Orphan(&'a str, &'a str),
    /// Two active siblings that take turns.
    Rivals(&'a str, &'a str),
    Childless(&'a str),
    MissingRegion(&'a str),
    InactiveTimer(&'a str),
    /// A slot, and a state that it cannot hold.
    WrongCase(&'a str, &'a str),
    NotOneState(&'a str),
    NotOneEvent,
    /// The machine's limit.
    TooManyEvents(usize),
    /// A state that has no stack.
    NoStack(&'a str),
    /// The owner of a stack, and its room.
    TooDeep(&'a str, usize),
    /// A state, and the owner of a stack that cannot hold it.
    NotBelow(&'a str, &'a str),
    /// A slot, and an empty one that restoring it would read.
    Forgotten(&'a str, &'a str),
    /// Two requests with the same place in the queue.
    SamePlace(&'a str, &'a str),
}

impl Display for Fault<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Version(found) if found > VERSION => write!(
                f,
                "it has format version {found}, which is newer than the version {VERSION} that this program reads"
            ),
            Self::Version(found) => write!(f, "there is no format version {found}"),
            Self::Unknown(kind, name) => write!(f, "unknown {kind} `{name}`"),
            Self::UnknownField(record, name) => write!(f, "unknown field `{name}` of `{record}`"),
            Self::MissingField(record, name) => write!(f, "missing field `{name}` of `{record}`"),
            Self::Missing(name) => write!(f, "`{name}` is missing"),
            Self::Repeated(name) => write!(f, "`{name}` is there twice"),
            Self::NotATime(text) => write!(
                f,
                "`{text}` is not a time that the machine's clock can show"
            ),
            Self::Clock(saved, own) => write!(
                f,
                "its timers count in `{saved}`, but the machine's clock counts in `{own}`"
            ),
            Self::NotRunning(state) => {
                write!(f, "`{state}` is active, but the machine is not running")
            }
            Self::Orphan(state, parent) => {
                write!(f, "`{state}` is active, but its parent `{parent}` is not")
            }
            Self::Rivals(one, other) => write!(f, "`{one}` and `{other}` cannot both be active"),
            Self::Childless(state) => write!(f, "`{state}` is active, but none of its children is"),
            Self::MissingRegion(region) => write!(
                f,
                "the region `{region}` is not active, but its parallel state is"
            ),
            Self::InactiveTimer(state) => {
                write!(f, "`{state}` has a timer running, but is not active")
            }
            Self::WrongCase(slot, state) => write!(f, "`{slot}` cannot return to `{state}`"),
            Self::NotOneState(slot) => write!(f, "`{slot}` must hold one state"),
            Self::NotOneEvent => f.write_str("each item of `$deferred` must hold one event"),
            Self::TooManyEvents(limit) => {
                write!(f, "it has more deferred events than the limit of {limit}")
            }
            Self::NoStack(owner) => write!(f, "`{owner}` cannot have suspended states here"),
            Self::TooDeep(owner, room) => write!(
                f,
                "the stack of `{owner}` has more levels than its room of {room}"
            ),
            Self::NotBelow(state, owner) => {
                write!(f, "`{state}` cannot be on the stack of `{owner}`")
            }
            Self::Forgotten(slot, empty) => {
                write!(f, "`{slot}` cannot be restored without `{empty}`")
            }
            Self::SamePlace(one, other) => {
                write!(f, "the requests `{one}` and `{other}` have the same place")
            }
        }
    }
}

/// A message that is kept without a heap, and cut short if it must be.
#[derive(Clone, Copy)]
pub struct Cause {
    bytes: [u8; Self::ROOM],
    len: u8,
}

impl Cause {
    const ROOM: usize = 255;

    pub const NONE: Self = Self {
        bytes: [0; Self::ROOM],
        len: 0,
    };

    pub(super) fn of(message: impl Display) -> Self {
        let mut cause = Self::NONE;
        // An error only says that the room is used up.
        let _ = write!(cause, "{message}");
        cause
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..usize::from(self.len)]).unwrap_or_default()
    }
}

impl Write for Cause {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            let start = usize::from(self.len);
            let room = self
                .bytes
                .get_mut(start..start + c.len_utf8())
                .ok_or(fmt::Error)?;
            self.len += c.encode_utf8(room).len() as u8;
        }
        Ok(())
    }
}
