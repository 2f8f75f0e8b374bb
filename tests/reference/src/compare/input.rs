//! Random calls.

use fastrand::Rng;

use crate::chart::{Chart, Clock, Events, RequestKind};
use crate::world::{Message, Name};

/// One call of a machine.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    /// `start`
    Start,
    /// `stop`
    Stop,
    /// `tick`, by this many milliseconds or ticks.
    Tick(i32),
    /// `handle`
    Handle(Message),
    /// `signal`
    Signal(Message),
    /// `request`
    Request(usize),
    /// `cancel`
    Cancel(usize),
}

/// The outside world of one machine.
pub struct Caller<'c> {
    chart: &'c Chart,
    pub rng: Rng,
    /// The world's flags, which change now and then.
    pub flags: u32,
    /// The jobs and actions that are being asked for before every tick.
    renewing: Vec<usize>,
    /// Those of them that have not been asked for since the last tick.
    due: Vec<usize>,
}

impl<'c> Caller<'c> {
    pub fn new(chart: &'c Chart, seed: u64) -> Self {
        Self {
            chart,
            rng: Rng::with_seed(seed),
            flags: 0,
            renewing: Vec::new(),
            due: Vec::new(),
        }
    }

    pub fn next(&mut self, is_finished: bool) -> Input {
        let (chart, rng) = (self.chart, &mut self.rng);
        if rng.u32(..4) == 0 {
            let flag = 1 << rng.u32(..5);
            self.flags = if rng.u32(..3) == 0 {
                self.flags | flag
            } else {
                self.flags & !flag
            };
        }
        if is_finished && rng.bool() {
            return Input::Start;
        }
        if let Some(request) = self.due.pop() {
            return Input::Request(request);
        }
        let message = Message(Name::ALL[rng.usize(..4)], rng.u32(..3));
        let requests = chart.requests.len();
        match rng.u32(..100) {
            0 => Input::Start,
            1 => Input::Stop,
            2..20 if requests > 0 => {
                let request = rng.usize(..requests);
                if let RequestKind::Job { .. } | RequestKind::Action = chart.requests[request].kind
                {
                    self.renewing.retain(|&other| other != request);
                    self.renewing.push(request);
                }
                Input::Request(request)
            }
            20..27 if requests > 0 => Input::Cancel(rng.usize(..requests)),
            27..90 if requests > 0 => self.tick(),
            2..20 if chart.signals => Input::Signal(message),
            55.. if chart.events != Events::None => Input::Handle(message),
            _ => self.tick(),
        }
    }

    fn tick(&mut self) -> Input {
        self.renewing.retain(|_| self.rng.u32(..5) > 0);
        self.due.clone_from(&self.renewing);
        Input::Tick(self.dt())
    }

    pub fn dt(&mut self) -> i32 {
        let grain = self.chart.clock.grain() as i32;
        match (self.chart.clock, self.rng.i32(..).rem_euclid(20)) {
            (Clock::Ticks, _) => 1,
            (Clock::F32 | Clock::F64, 0) => -1,
            (Clock::F32 | Clock::F64, 1) => -grain,
            (_, 2) => 8 * grain,
            (_, roll) => roll % 4 * grain,
        }
    }
}
