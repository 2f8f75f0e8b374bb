//! Time as a script writes it. Inside, a time is a number of the machine's quanta.

use tickstate_compiler::model::{Delay, Model, Quantum, UseId};
use tickstate_compiler::syntax::{UNITS, nanoseconds_in, time_text};

/// The most ticks that one line stands for, in a machine with no clock.
const MOST_TICKS: u128 = 1_000_000;
const SECOND: f64 = 1e9;

/// How a machine counts time.
#[derive(Clone, Copy)]
pub struct Clock {
    quantum: Quantum,
    /// It has no clock, so that a time is so many ticks.
    counts_ticks: bool,
    /// The step of a `tick` that is given no time.
    pub plain_step: u128,
}

/// Whether a file that was read with no clock has a delay with a unit.
pub fn has_delay_as_text(model: &Model) -> bool {
    let of_transitions = model
        .transitions
        .iter()
        .flat_map(|it| it.trigger.delay().into_iter().chain(&it.cooldown));
    of_transitions
        .chain(model.lasting.iter().map(|it| &it.delay))
        .any(|it| matches!(it, Delay::Rust(_)))
}

/// A number of seconds or of counts, in the quanta of the code of `written_in`.
pub(super) fn quanta(model: &Model, written_in: UseId, number: f64) -> u128 {
    in_quanta(model.quantum(written_in), number)
}

fn in_quanta(quantum: Quantum, number: f64) -> u128 {
    match quantum {
        Quantum::Nanosecond => (number * SECOND).round() as u128,
        Quantum::Count(_) => number.ceil() as u128,
    }
}

impl Clock {
    pub(super) fn new(model: &Model, has_units: bool) -> Self {
        let counts_ticks: bool = model.clock.step.is_none() && !model.header.standalone;
        // The numbers of a file that names no unit may well be ticks.
        let may_count_ticks: bool =
            model.header.standalone && !has_units && model.clock.quantum == Quantum::Nanosecond;
        let plain_step: u128 = if counts_ticks || may_count_ticks {
            in_quanta(model.clock.quantum, 1.0)
        } else {
            0
        };
        Self {
            quantum: model.clock.quantum,
            counts_ticks,
            plain_step,
        }
    }

    /// How many ticks a `tick` line stands for, and the step of each.
    pub(super) fn ticks(self, time: Option<u128>) -> (u128, u128) {
        match time {
            Some(ticks) if self.counts_ticks => (ticks, 1),
            _ => (1, time.unwrap_or(self.plain_step)),
        }
    }

    /// Whether one line can let so much time pass.
    pub fn allows(self, time: u128) -> bool {
        !self.counts_ticks || (1..=MOST_TICKS).contains(&time)
    }

    /// `500ms`, or a number of seconds or counts.
    pub fn parse(self, text: &str) -> Result<u128, String> {
        let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let number: Option<f64> = number
            .trim()
            .parse()
            .ok()
            .filter(|it| (0.0..1e18).contains(it));
        let units: String = Vec::from_iter(UNITS.map(|it| it.0)).join("`, `");
        let mistake = || {
            format!(
                "`{text}` is not a time\nhelp: write a number, which may end in one of `{units}`"
            )
        };
        let number: f64 = number.ok_or_else(mistake)?;
        let nanos = || {
            nanoseconds_in(unit)
                .map(|it| (number * it as f64).round() as u128)
                .ok_or_else(mistake)
        };
        let time: u128 = match self.quantum {
            _ if unit.is_empty() => in_quanta(self.quantum, number),
            Quantum::Nanosecond => nanos()?,
            Quantum::Count(Some(rate)) => rate.counts_in(nanos()?),
            Quantum::Count(None) => {
                return Err(
                    "this machine's time has no unit\nhelp: write only the number".to_owned(),
                );
            }
        };
        match self.allows(time) {
            true => Ok(time),
            false => Err(format!(
                "this machine counts ticks, and a line is from 1 to {MOST_TICKS} of them"
            )),
        }
    }

    /// The inverse of that.
    pub fn text(self, time: u128) -> String {
        match self.quantum {
            Quantum::Nanosecond if self.plain_step > 0 && time.is_multiple_of(self.plain_step) => {
                (time / self.plain_step).to_string()
            }
            Quantum::Nanosecond => time_text(time),
            Quantum::Count(Some(rate)) if rate.counts_in(rate.time_of(time)) == time => {
                time_text(rate.time_of(time))
            }
            Quantum::Count(_) => time.to_string(),
        }
    }
}
