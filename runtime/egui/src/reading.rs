//! What a machine holds at this moment.

use std::collections::BTreeMap;
use std::fmt::{self, Debug, Write};

use tickstate::Status;
use tickstate::inspect::{Inspect, Left, Visitor};

/// A field is printed on every frame, and could be a map of the whole level.
const LONGEST_VALUE: usize = 300;

pub(crate) struct Reading {
    /// The root and the active states, in written order.
    pub states: Vec<ActiveState>,
    /// The requests that are not idle.
    pub requests: Vec<(usize, Status)>,
    /// The states of each interruption, by the owner of its stack and its level.
    pub suspended: BTreeMap<(usize, usize), Vec<usize>>,
    /// The transitions that are in their cooldown.
    pub cooldowns: Vec<(usize, Left)>,
    /// The signals that are waiting.
    pub signals: Vec<(&'static str, Option<Left>)>,
    pub counts_seconds: bool,
}

pub(crate) struct ActiveState {
    pub index: usize,
    pub fields: Vec<(&'static str, String)>,
}

impl Reading {
    pub fn of<M: Inspect>(machine: &M) -> Self {
        let mut reading = Self {
            states: Vec::new(),
            requests: Vec::new(),
            suspended: BTreeMap::new(),
            cooldowns: Vec::new(),
            signals: Vec::new(),
            counts_seconds: M::COUNTS_SECONDS,
        };
        machine.inspect(&mut reading);
        reading
    }

    /// Whether the machine has started, and has not been stopped.
    pub fn is_running(&self) -> bool {
        self.states.len() > 1
    }

    pub fn is_active(&self, index: usize) -> bool {
        self.is_running() && self.states.iter().any(|state| state.index == index)
    }

    /// How long a cooldown or a signal still lasts.
    pub fn left(&self, left: Left) -> String {
        match left {
            Left::Time(time) => self.duration(time),
            Left::Ticks(ticks) => format!("{ticks} ticks"),
        }
    }

    /// A length of time in the machine's own unit.
    pub fn duration(&self, time: f64) -> String {
        if self.counts_seconds {
            format!("{time:.2} s")
        } else {
            format!("{time:.0}")
        }
    }
}

impl Visitor for Reading {
    fn state(&mut self, index: usize) {
        let fields = Vec::new();
        self.states.push(ActiveState { index, fields });
    }

    fn field(&mut self, name: &'static str, value: &impl Debug) {
        let mut text = Bounded(String::new());
        if write!(text, "{value:?}").is_err() {
            text.0.push('…');
        }
        if let Some(state) = self.states.last_mut() {
            state.fields.push((name, text.0));
        }
    }

    fn suspended(&mut self, owner: usize, level: usize, index: usize) {
        self.suspended
            .entry((owner, level))
            .or_default()
            .push(index);
    }

    fn cooldown(&mut self, transition: usize, left: Left) {
        self.cooldowns.push((transition, left));
    }

    fn signal(&mut self, name: &'static str, left: Option<Left>) {
        self.signals.push((name, left));
    }

    fn request(&mut self, index: usize, status: Status) {
        if status != Status::Idle {
            self.requests.push((index, status));
        }
    }
}

/// Fails once it is full, which stops the formatting.
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(LONGEST_VALUE - self.0.len());
        self.0.push_str(&text[..fits]);
        (fits == text.len()).then_some(()).ok_or(fmt::Error)
    }
}
