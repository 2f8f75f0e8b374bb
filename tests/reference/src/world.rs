//! What the code in a random machine calls. Each call leaves a line in a trace, and guards throw
//! a seeded die, so two runs that make the same calls get the same answers.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use fastrand::Rng;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::future::poll_fn;
use std::mem::replace;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// A roll is below this.
pub(crate) const SIDES: u32 = 8;

/// One line of a trace. States are given by their place in written order, as in their names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    /// A guard, tree or delay threw the die: its label and the number that it showed.
    Roll(u32, u32),
    /// A hook or `do` ran: its label and the number that it showed.
    Hook(u32, u32),
    /// A field's value was made: its label and the number that it showed.
    Make(u32, u32),
    /// The value of a field, as the hook or the active state before this line has it.
    Field(u32),
    /// A field with this value was dropped.
    Drop(u32),
    /// `on_enter` ran.
    Enter(usize),
    /// `on_exit` ran.
    Exit(usize),
    /// `on_transition` ran.
    Transition(usize, usize),
    /// The call returned this error.
    Failed(Message),
    /// The future of the call was dropped.
    Abandoned,
    /// The step held this event, which there was no room to keep.
    Refused(Message),
    /// `accepts` holds for this event.
    Accepts(Name),
    /// `next_wake()`.
    Wake(Option<u32>),
    /// The step held this action.
    Action(u32),
    /// The step's `changed`, `handled` and `overflowed`.
    Step(bool, bool, bool),
    /// `state()` and `is_finished()`.
    State(usize, bool),
    /// An item of `active()`.
    Active(usize),
    /// `is_in` holds for this state.
    IsIn(usize),
    /// `has_tag` holds for this tag.
    Tag(usize),
    /// `next_deadline()`.
    Deadline(Option<u32>),
    /// What `request` or `status` returned for this request.
    Status(usize, Status),
}

/// The variants of `tickstate::Status`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Status {
    Idle,
    Waiting,
    Moving,
    Holding,
    Blocked,
    Done,
}

/// The names of every machine's events and signals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    /// No payload.
    Ping,
    /// No payload.
    Pong,
    /// Carries a number.
    Count,
    /// Carries a [`Token`].
    Gift,
}

impl Name {
    /// Every name.
    pub const ALL: [Self; 4] = [Self::Ping, Self::Pong, Self::Count, Self::Gift];
}

/// An event or signal, and the number in its payload.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message(pub Name, pub u32);

impl Message {
    /// The same, with 0 if it has no payload.
    pub(crate) fn without_idle_number(self) -> Self {
        Self(
            self.0,
            if matches!(self.0, Name::Ping | Name::Pong) {
                0
            } else {
                self.1
            },
        )
    }
}

/// Polls a call to its end, unless the world has it dropped.
pub fn drive<F: Future>(call: F) -> Option<F::Output> {
    let mut call = pin!(call);
    loop {
        match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(output) => return Some(output),
            Poll::Pending if ABANDONED.take() => return None,
            Poll::Pending => {}
        }
    }
}

/// The parameter of every random machine.
pub struct World {
    die: RefCell<Rng>,
    trace: RefCell<Vec<Line>>,
    last_logged: Cell<Option<u64>>,
    pub(crate) flags: u32,
    /// Whether a future may be dropped. One of a whole crowd is not.
    pub(crate) may_abandon: bool,
    may_fail: bool,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            die: RefCell::new(Rng::with_seed(seed)),
            trace: RefCell::default(),
            last_logged: Cell::new(None),
            flags: 0,
            may_abandon: true,
            may_fail: true,
        }
    }

    /// One in which no code fails, and no future is dropped.
    pub(crate) fn calm(seed: u64) -> Self {
        Self {
            may_abandon: false,
            may_fail: false,
            ..Self::new(seed)
        }
    }

    /// Makes room, so that tracing does not allocate while allocations are counted.
    pub(crate) fn reserve(&mut self, lines: usize) {
        self.trace.get_mut().reserve(lines);
    }

    pub(crate) fn take_trace(&mut self) -> Vec<Line> {
        self.log_drops();
        self.last_logged.set(None);
        self.trace.get_mut().drain(..).collect()
    }

    /// When the last line of the trace was added, by a count that all worlds share.
    pub(crate) fn last_logged(&self) -> Option<u64> {
        self.last_logged.get()
    }

    /// Adds a line to the trace.
    pub fn log(&self, line: Line) {
        self.log_drops();
        self.trace.borrow_mut().push(line);
        self.last_logged.set(Some(LINES.replace(LINES.get() + 1)));
    }

    /// The order of drops within a commit is not promised, so a run of them is sorted.
    fn log_drops(&self) {
        DROPPED.with_borrow_mut(|dropped| {
            if let Some(dropped) = dropped.as_mut().filter(|dropped| !dropped.is_empty()) {
                dropped.sort_unstable();
                (self.trace.borrow_mut()).extend(dropped.drain(..).map(Line::Drop));
            }
        });
    }

    /// Stands before a piece of code in a machine that has an error type, and fails now and then.
    ///
    /// # Errors
    ///
    /// As the die falls.
    pub fn gate(&self) -> Result<&Self, Message> {
        let mut die = self.die.borrow_mut();
        match die.u32(..20) {
            0 if self.may_fail => {
                Err(Message(Name::ALL[die.usize(..4)], die.u32(1..3)).without_idle_number())
            }
            _ => Ok(self),
        }
    }

    /// Stands before a piece of code in an `async` machine. It waits once, and now and then has [`drive`]
    /// drop the future.
    pub async fn pause(&self) -> &Self {
        ABANDONED.set(self.abandons());
        let mut has_waited = false;
        poll_fn(|_| match replace(&mut has_waited, true) {
            true => Poll::Ready(self),
            false => Poll::Pending,
        })
        .await
    }

    pub(crate) fn abandons(&self) -> bool {
        self.die.borrow_mut().u32(..30) == 0 && self.may_abandon
    }

    /// Throws the die.
    pub fn roll(&self, label: u32, shown: u32) -> u32 {
        self.log(Line::Roll(label, shown));
        self.die.borrow_mut().u32(..SIDES)
    }

    /// Throws the die for a `let` guard.
    pub fn pick(&mut self, label: u32) -> Option<u32> {
        self.pick_shared(label)
    }

    /// The same, after [`World::gate`].
    pub fn pick_shared(&self, label: u32) -> Option<u32> {
        Some(self.roll(label, 0)).filter(|roll| roll % 2 == 1)
    }

    /// The body of a hook: shows some fields, and changes them.
    pub fn hook(&self, label: u32, shown: u32, fields: &mut [&mut Token]) {
        self.log(Line::Hook(label, shown));
        for field in fields {
            self.see(field);
            field.n += 1;
        }
    }

    /// Shows a field of an active state.
    pub fn see(&self, field: &Token) {
        field.is_field.set(true);
        self.log(Line::Field(field.n));
    }

    /// Makes the value of a field.
    pub fn make(&self, label: u32, shown: u32) -> Token {
        self.log(Line::Make(label, shown));
        Token::new(self.die.borrow_mut().u32(..1000) * 1000)
    }

    /// A condition that holds or not for a whole call. It leaves no trace, because how often
    /// the arbiter asks is not promised.
    pub fn flag(&self, flag: usize) -> bool {
        self.flags >> flag & 1 == 1
    }
}

thread_local! {
    static ABANDONED: Cell<bool> = const { Cell::new(false) };
    static LINES: Cell<u64> = const { Cell::new(0) };
    static ALIVE: Cell<i64> = const { Cell::new(0) };
    static DROPPED: RefCell<Option<Vec<u32>>> = const { RefCell::new(None) };
}

/// How many more tokens this thread has made than dropped.
pub(crate) fn tokens_alive() -> i64 {
    ALIVE.get()
}

/// Turns the tracing of drops on or off. A token does not know its world, so a crowd goes without.
pub(crate) fn trace_drops(on: bool) {
    DROPPED.set(on.then(|| Vec::with_capacity(256)));
}

pub(crate) fn note_drop(value: u32) {
    DROPPED.with_borrow_mut(|dropped| dropped.as_mut().map(|dropped| dropped.push(value)));
}

/// The type of every field. A machine may clone it freely, so only the drop of an instance that
/// has been seen as a field of an active state is traced.
#[derive(Debug)]
pub struct Token {
    /// Its value.
    pub n: u32,
    is_field: Cell<bool>,
}

impl Token {
    /// A token with this value.
    pub fn new(n: u32) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        let is_field = Cell::new(false);
        Self { n, is_field }
    }

    /// Consumes it, as only `take!` allows, for a token that is greater by one.
    pub fn upgrade(self) -> Self {
        Self::new(self.n + 1)
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::new(self.n)
    }
}

impl Serialize for Token {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.n.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(Self::new)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        if self.is_field.get() {
            note_drop(self.n);
        }
    }
}

/// A type of clock, to and from whole milliseconds.
pub trait Millis {
    /// A negative number gives a negative or NaN float, and zero of any other type.
    fn from_ms(ms: i32) -> Self;
    /// Rounded to the nearest.
    fn ms(self) -> u32;
}

macro_rules! millis {
    ($($clock:ty: $from:expr, $to:expr;)*) => {$(
        impl Millis for $clock {
            fn from_ms(ms: i32) -> Self {
                $from(ms)
            }
            fn ms(self) -> u32 {
                $to(self)
            }
        }
    )*};
}

millis! {
    f64: |ms| if ms == -1 { f64::NAN } else { f64::from(ms) / 1e3 }, |s: f64| (s * 1e3).round() as u32;
    f32: |ms| f64::from_ms(ms) as f32, |s| f64::from(s).ms();
    Duration: |ms| Duration::from_millis(u32::from_ms(ms).into()), |d: Duration| d.as_millis() as u32;
    u32: |ms: i32| ms.max(0) as u32, u32::from;
    u8: |ms| u32::from_ms(ms) as u8, u32::from;
}
