//! Delays, periods, and what the machine says of them.

use super::Interpreter;
use super::choose::Check;
use crate::chart::{Clock, Delay, Hook, StateId, Target, Transition, Trigger};
use crate::coverage::Feature;

/// One stay in a state.
#[derive(Clone, Default)]
pub struct Visit {
    pub age: u32,
    /// For each of the state's transitions, its delay until it has been taken.
    pub delays: Vec<Option<u32>>,
    /// For each, the label of its delay while that is still to be computed.
    uncomputed: Vec<Option<u32>>,
    /// For each `every`, the end of its last spent period.
    spent: Vec<u32>,
}

impl Visit {
    pub fn new(transitions: &[Transition], age: u32) -> Self {
        let mut visit = Self {
            age,
            spent: vec![0; transitions.len()],
            ..Self::default()
        };
        for transition in transitions {
            let (delay, label) = match transition.trigger {
                Trigger::After(delay) | Trigger::Every(delay) => match delay {
                    Delay::Fixed(delay) => (Some(delay), None),
                    Delay::Computed { label } => (Some(0), Some(label)),
                },
                _ => (None, None),
            };
            visit.delays.push(delay);
            visit.uncomputed.push(label);
        }
        visit
    }

    fn time_left(&self, index: usize) -> Option<u32> {
        Some((self.spent[index] + self.delays[index]?).saturating_sub(self.age))
    }

    pub fn is_due(&self, index: usize) -> bool {
        self.time_left(index) == Some(0)
    }
}

impl<'c> Interpreter<'c> {
    /// Computes the delay of a timer, if that is still to be done, and says whether it was.
    pub(super) fn arm(&mut self, state: StateId, index: usize) -> bool {
        let Some(label) = self.visits[state].uncomputed[index] else {
            return false;
        };
        self.gate();
        self.visits[state].delays[index] =
            Some(self.world.roll(label, 0) * self.chart.clock.grain());
        self.visits[state].uncomputed[index] = None;
        true
    }

    /// Takes an `every` for each period that has ended, and says whether that ends its list.
    pub(super) fn each_period(&mut self, state: StateId, index: usize) -> bool {
        let transition = &self.chart.states[state].transitions[index];
        let actions = match &transition.effect {
            Some(Hook::Actions(actions)) => actions.len(),
            _ => 0,
        };
        let mut ends_list = false;
        let mut periods = 0;
        while self.has_stayed(state) && !self.is_finished() && self.visits[state].is_due(index) {
            if self.count_step() && self.call.actions.len() + actions > self.room {
                self.overflow(Feature::ActionLimit);
            }
            if self.call.overflowed {
                self.coverage.note(Feature::EveryOwed);
                break;
            }
            periods += 1;
            self.coverage.note_if(periods == 2, Feature::EveryTwice);
            let visit = &mut self.visits[state];
            visit.spent[index] += visit.delays[index].expect("it is due");
            if let Check::Enabled(choice) = self.check(state, transition, 0) {
                self.take(vec![*choice]);
                ends_list |= transition.target.is_some();
            }
        }
        ends_list
    }

    /// Whether an `after` may not be enabled, or stands behind a transition that can end the list and keep the state.
    fn may_be_held(&self, state: StateId, index: usize) -> bool {
        let chart = self.chart;
        let transitions = &chart.states[state].transitions;
        let holds = |transition: &Transition| {
            let keeps = |targets: &[StateId]| {
                !chart
                    .reach(state, targets, transition.reenter)
                    .covers(chart, state)
            };
            transition.leaves().into_iter().any(|leaf| match leaf {
                Target::States(entry) | Target::Next(entry) | Target::Unwind(entry) => {
                    keeps(&entry.states)
                }
                Target::History { of, otherwise, .. } => {
                    keeps(&[*of]) || otherwise.iter().any(|it| keeps(&it.states))
                }
                Target::Within(outer) => *outer == state,
                _ => true,
            })
        };
        transitions[index].guard.is_some()
            || transitions[index].cooldown.is_some()
            || transitions[index]
                .target
                .iter()
                .any(|tree| tree.may_lead_nowhere())
            || transitions[..index]
                .iter()
                .any(|it| it.trigger.is_polled() && holds(it))
    }

    /// The time with which the states start that an `after`, which is due, enters.
    pub(super) fn lateness(&self, state: StateId, index: usize) -> u32 {
        let visit = &self.visits[state];
        let delay = visit.delays[index].expect("it is due");
        let was_due = visit.age.saturating_sub(self.call.dt) >= delay;
        match self.chart.carries_over && !(was_due && self.may_be_held(state, index)) {
            true => visit.age - delay,
            false => 0,
        }
    }

    /// A time as the clock's type holds it.
    pub(super) fn as_step(&self, time: u32) -> u32 {
        match self.chart.clock {
            Clock::U8 => time.min(u8::MAX.into()),
            _ => time,
        }
    }

    /// The time to the nearest timer of those that count, given its state, its place and that time.
    fn nearest(&self, counts: impl Fn(StateId, usize, u32) -> bool) -> Option<u32> {
        let timers = self.active().into_iter().flat_map(|state| {
            (0..self.visits[state].delays.len()).map(move |index| (state, index))
        });
        let waits = timers.filter_map(|(state, index)| {
            self.visits[state].time_left(index).filter(|&left| {
                counts(state, index, left)
                    && !self.is_silent(&self.chart.states[state].transitions[index])
            })
        });
        waits
            .min()
            .filter(|_| !self.is_finished())
            .map(|wait| self.as_step(wait))
    }

    pub(super) fn next_deadline(&self) -> Option<u32> {
        self.nearest(|_, _, _| true)
    }

    pub(super) fn next_wake(&self) -> Option<u32> {
        if !self.is_finished() && self.kept.iter().any(|it| it.is_due) {
            return Some(0);
        }
        let timer = self.nearest(|state, index, left| {
            let is_after = matches!(
                self.chart.states[state].transitions[index].trigger,
                Trigger::After(_)
            );
            let is_held = is_after
                && self.visits[state].uncomputed[index].is_none()
                && self.may_be_held(state, index);
            left > 0 || !is_held
        });
        let waits = self
            .countdowns
            .waits(&self.signals)
            .into_iter()
            .map(|wait| self.as_step(wait));
        waits.chain(timer).min().filter(|_| !self.is_finished())
    }
}
