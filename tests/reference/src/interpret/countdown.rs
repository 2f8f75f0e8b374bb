//! Cooldowns, and signals that last.

use std::collections::HashMap;

use super::Interpreter;
use super::choose::matches;
use crate::chart::{Delay, Pattern, Transition, Trigger};
use crate::coverage::Feature;
use crate::world::{Message, Name};

/// The time that is left of each.
#[derive(Default)]
pub struct Countdowns {
    cooldowns: HashMap<*const Transition, u32>,
    /// For each name of a signal, 0 until a tick has seen it.
    signals: [u32; Name::ALL.len()],
}

impl Countdowns {
    pub fn renew(&mut self, signal: Name) {
        self.signals[signal as usize] = 0;
    }

    pub fn is_cooling(&self, transition: &Transition) -> bool {
        self.cooldowns
            .get(&std::ptr::from_ref(transition))
            .is_some_and(|&left| left > 0)
    }

    /// The time to the end of each cooldown that is running, and of each of these signals.
    pub fn waits(&self, signals: &[Message]) -> Vec<u32> {
        let cooldowns = self.cooldowns.values().copied().filter(|&left| left > 0);
        cooldowns
            .chain(signals.iter().map(|it| self.signals[it.0 as usize]))
            .collect()
    }
}

impl Interpreter<'_> {
    fn time_of(&mut self, delay: Delay) -> u32 {
        match delay {
            Delay::Fixed(time) => time,
            Delay::Computed { label } => {
                self.gate();
                self.world.roll(label, 0) * self.chart.clock.grain()
            }
        }
    }

    /// Begins a tick.
    pub(super) fn run_down(&mut self) {
        let dt = self.call.dt;
        for left in self.countdowns.cooldowns.values_mut() {
            *left = left.saturating_sub(dt);
        }
        for &(name, delay) in &self.chart.lasting {
            if self.latched(name).is_some() {
                let left = match self.countdowns.signals[name as usize] {
                    0 => self.time_of(delay),
                    left => left,
                };
                self.countdowns.signals[name as usize] = left.saturating_sub(dt);
            }
        }
    }

    /// Ends a tick.
    pub(super) fn expire_signals(&mut self) {
        self.signals
            .retain(|it| self.countdowns.signals[it.0 as usize] > 0);
        self.coverage
            .note_if(!self.signals.is_empty(), Feature::SignalLasted);
    }

    /// Makes this the last tick of each signal that a transition names.
    pub(super) fn take_signals(&mut self, transition: &Transition) {
        let Trigger::Signal(pattern) = transition.trigger else {
            return;
        };
        let pattern = match pattern {
            Pattern::CountOf(_) => Pattern::Named(Name::Count),
            other => other,
        };
        for name in Name::ALL
            .into_iter()
            .filter(|&name| matches(pattern, Message(name, 0)))
        {
            let left = std::mem::take(&mut self.countdowns.signals[name as usize]);
            self.coverage.note_if(left > 0, Feature::SignalTaken);
        }
    }

    pub(super) fn start_cooldown(&mut self, transition: &Transition) {
        if let Some(delay) = transition.cooldown {
            self.coverage.note(Feature::Cooldown);
            let time = self.time_of(delay);
            self.countdowns.cooldowns.insert(transition, time);
        }
    }
}
