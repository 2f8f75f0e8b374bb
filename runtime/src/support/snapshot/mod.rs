//! Snapshots, in the formats that `docs/snapshots.md` states.
//!
//! The format, and every check of it, is here. Generated code only describes its machine in a
//! [`Layout`], moves single values in and out, and puts a machine together from what was found.

mod fault;
mod floats_from_text;
mod floats_to_text;
mod found;
mod load;
mod look;
mod part;
mod read;
mod time;
mod write;

pub use fault::{Cause, Fault};
#[cfg(feature = "reload")]
pub(crate) use found::HeapRoom;
pub use found::{Found, Room};
pub use read::read;
pub use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use time::Timer;
pub use write::write;

pub use crate::arbiter::Standing;
pub use crate::graph::StateKind;

/// The format that is written. Every earlier one is read too.
const VERSION: u32 = 2;

/// All that a machine can save, under the names that it is saved by.
pub struct Layout<'l> {
    pub machine: &'l str,
    /// What its times count.
    pub clock: &'l str,
    /// In written order, from the root on.
    pub states: &'l [State<'l>],
    /// The state and the name of each `after` that has more to save than its state's time.
    pub afters: &'l [(usize, &'l str)],
    pub slots: &'l [Slot<'l>],
    pub stacks: &'l [super::Shape],
    /// The name of each cooldown. They are the first of the countdowns.
    pub cooldowns: &'l [&'l str],
    /// Each signal that lasts. They are the others.
    pub lasting: &'l [usize],
    pub needs: &'l [Need],
    pub signals: &'l [Record<'l>],
    /// The events that the machine can defer.
    pub events: &'l [Record<'l>],
    pub requests: &'l [&'l str],
}

impl<'l> Layout<'l> {
    fn stack(&self, owner: usize) -> Option<&'l super::Shape> {
        self.stacks.iter().find(|stack| stack.owner == owner)
    }

    /// The countdown of a signal that lasts.
    fn countdown_of(&self, signal: usize) -> Option<usize> {
        Some(self.cooldowns.len() + self.lasting.iter().position(|&it| it == signal)?)
    }
}

/// The values that belong to one state, signal or event.
#[derive(Clone, Copy)]
pub struct Record<'l> {
    pub name: &'l str,
    pub fields: &'l [Field<'l>],
}

pub struct Field<'l> {
    /// The name that it is saved by, and then others that it loads by.
    pub names: &'l [&'l str],
    /// The number by which generated code knows this value. The same field has another in a slot.
    pub cell: usize,
}

pub struct State<'l> {
    pub record: Record<'l>,
    pub kind: StateKind,
    /// The index after its last descendant.
    pub end: usize,
}

/// What a machine remembers for history or `previous`: nothing, or one of its cases.
pub struct Slot<'l> {
    /// As [`Field::names`].
    pub names: &'l [&'l str],
    /// The state whose exit fills it.
    pub state: usize,
    pub cases: &'l [Record<'l>],
    /// It holds just the fields of its state, so their defaults can stand in for it.
    pub fields_only: bool,
}

/// Restoring one slot reads another, which must then not be empty.
pub struct Need {
    pub slot: usize,
    /// The case that does, unless all do.
    pub case: Option<usize>,
    pub reads: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    New,
    Running,
    Stopped,
}

/// What is saved of one `after`.
#[derive(Clone, Copy)]
pub struct After<T> {
    pub fired: bool,
    /// The value of its expression, once that has been evaluated.
    pub delay: Option<T>,
}

impl<T> After<T> {
    const FRESH: Self = Self {
        fired: false,
        delay: None,
    };
}

/// A machine that can be saved. Every index is one of its [`Layout`]. A `place` is 0 for the active states, and
/// otherwise tells which [suspended ones](super::Shape) or which kept event is meant.
#[allow(unused_variables)]
pub trait Save {
    type Time: Timer;

    fn phase(&self) -> Phase;
    fn is_active(&self, state: usize, place: usize) -> bool;
    /// Writes a value of a record that the machine holds.
    fn value<S: Serializer>(&self, cell: usize, place: usize, to: S) -> Result<S::Ok, S::Error>;

    /// The time spent in a state that is active and has a timer.
    fn elapsed(&self, state: usize, place: usize) -> Option<Self::Time> {
        None
    }
    fn after(&self, after: usize, place: usize) -> Option<After<Self::Time>> {
        None
    }
    /// The `after`s of a state that rules read at run time have taken, a bit for each.
    fn taken(&self, state: usize) -> u32 {
        0
    }
    /// Whether a state is complete, and has been offered that.
    fn is_offered(&self, state: usize, place: usize) -> bool {
        false
    }

    /// The time that a countdown has left, if any.
    fn countdown(&self, countdown: usize) -> Option<Self::Time> {
        None
    }
    fn case(&self, slot: usize) -> Option<usize> {
        None
    }
    fn is_latched(&self, signal: usize) -> bool {
        false
    }
    /// Which event is kept at `place`, and whether it is due.
    fn kept(&self, place: usize) -> Option<(usize, bool)> {
        None
    }

    fn request(&self, request: usize) -> Standing {
        Standing::IDLE
    }
}

/// The values of a machine that is being loaded. A format may deliver them in any order.
pub trait Draft<'de> {
    type Time: Timer;
    type Machine;

    fn value<D: Deserializer<'de>>(&mut self, cell: usize, from: D) -> Result<(), D::Error>;
    /// Moves the values of an event that has been read to the end of the kept ones.
    fn keep(&mut self, _event: usize, _is_due: bool) -> Result<(), Fault<'static>> {
        Ok(())
    }

    /// Has `read` fill a new draft with one level of the stack of `owner`, and puts that level on the stack.
    fn level<E>(
        &mut self,
        _owner: usize,
        _read: impl for<'f> FnOnce(&mut Self, Found<'f, Self::Time>) -> Result<Found<'f, Self::Time>, E>,
    ) -> Result<Result<(), Fault<'static>>, E> {
        Ok(Ok(()))
    }

    /// Builds the machine. What was found is a configuration that the machine can be in.
    fn finish(&mut self, found: &Found<'_, Self::Time>) -> Result<Self::Machine, Fault<'static>>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a machine that can be loaded",
    note = "put `#[derive(Deserialize)]` on the machine"
)]
pub trait Load<'de>: Sized {
    /// As `Deserialize`, but it also notes the cause of a failure, which some formats discard.
    fn load<D: Deserializer<'de>>(from: D, cause: &mut Cause) -> Result<Self, D::Error>;
}
