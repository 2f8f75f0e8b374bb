//! Plays a machine with no build. The compiler's player has its states, and this its time, variables and requests.
//! No Rust runs: whatever the game would supply has the value that a `set` has given it.

mod clock;
mod data;
mod evaluate;
mod line;
mod names;
mod turn;
mod world;

use std::collections::BTreeSet;

pub use clock::{Clock, has_delay_as_text};
pub use data::Machine;
pub use line::Line;
pub use names::Names;
use tickstate_compiler::model::{Model, StateId};
use tickstate_compiler::plan::Plan;
use tickstate_compiler::play::{Call, Player, Trace};
use turn::Turn;
use world::Script;

/// A machine's graph, ready to be played.
pub struct Game<'p> {
    pub plan: &'p Plan<'p>,
    pub model: &'p Model,
    pub clock: Clock,
    pub names: Names,
    pub player: Player<'p, Script>,
    /// The arbiter's table, and what each request cancels.
    routes: Vec<u8>,
    cancels: Vec<Vec<u8>>,
}

/// What has come of one line.
#[derive(Default)]
pub struct Outcome {
    pub actions: Vec<String>,
    /// The supplied values that were read, in order, and those of them that had not been set.
    pub read: Vec<String>,
    pub unset: BTreeSet<String>,
    /// The result of each test.
    pub tests: Vec<bool>,
    pub trace: Trace,
    pub overflowed: bool,
}

impl<'p> Game<'p> {
    /// `has_units` tells whether a JSON machine has a delay such as `"5s"`.
    pub fn new(plan: &'p Plan<'p>, has_units: bool) -> Option<Self> {
        let model: &Model = plan.model;
        let player: Player<'p, Script> = Player::new(plan, Script::default())?;
        Some(Self {
            plan,
            model,
            clock: Clock::new(model, has_units),
            names: Names::new(plan),
            player,
            routes: plan
                .routes
                .as_ref()
                .map(|it| it.bytes())
                .unwrap_or_default(),
            cancels: model
                .requests
                .iter()
                .map(|it| it.rule.cancels.iter().map(|&at| at as u8).collect())
                .collect(),
        })
    }

    /// Plays one line. One that expects something, or starts afresh, is the caller's to deal with.
    pub fn play(&self, machine: &mut Machine, line: &Line) -> Outcome {
        let mut turn: Turn<'_, 'p> = Turn::new(self, machine);
        match *line {
            Line::Start => turn.call(Call::Start, 0),
            Line::Event(event) => turn.call(Call::Handle(event), 0),
            Line::Tick(time) => {
                let (ticks, step) = self.clock.ticks(time);
                (0..ticks).for_each(|_| turn.call(Call::Tick, step));
            }
            Line::Signal(signal) => turn.signal(signal),
            Line::Request(request) => turn.request(request),
            Line::Cancel(request) => turn.cancel(request),
            Line::Set(ref name, ref value) => turn.set(name, value),
            Line::Expect(_) | Line::Afresh => {}
        }
        turn.outcome
    }

    /// The events that have a name, but for those of its delays and completions that an XState chart sends itself.
    pub fn events_from_outside(&self) -> impl Iterator<Item = usize> {
        let own = self
            .model
            .states
            .iter()
            .flat_map(|it| it.alarms.iter().map(|it| &it.1).chain(&it.done_event));
        let own: BTreeSet<&str> = own.map(|it| it.rust.as_str()).collect();
        let names = &self.player.events.names;
        (0..names.len()).filter(move |&at| {
            names[at]
                .as_ref()
                .is_some_and(|it| !own.contains(it.rust.as_str()))
        })
    }

    pub fn is_in(&self, machine: &Machine, state: StateId) -> bool {
        self.player.layout.is_in(self.model, &machine.words, state)
    }

    /// The active states that have no active child.
    pub fn leaves(&self, machine: &Machine) -> Vec<StateId> {
        self.player.layout.leaves(self.model, &machine.words)
    }

    pub fn has_started(&self, machine: &Machine) -> bool {
        !self.player.layout.is_new(&machine.words)
    }

    pub fn is_finished(&self, machine: &Machine) -> bool {
        self.player.is_finished(&mut machine.words.clone())
    }
}
