//! Gives the names and words of a snapshot their meaning in one machine.

use core::fmt::Display;
use core::mem::replace;

use serde::de::Error;

use super::part::{COOLDOWNS, FLOATS, LEFT, NONES, PHASES, Part, STACK, STATUSES, UNITS};
use super::{After, Cause, Fault, Found, Layout, Record, Timer};
use crate::__private::snapshot::part::{DEFERRED, DUE};
use crate::Status;

/// A snapshot that is being read.
pub(super) struct Loading<'a, T> {
    pub layout: &'a Layout<'a>,
    pub found: Found<'a, T>,
    pub cause: Cause,
    /// Whether it has a time that is not among the timers of `found`.
    pub has_times: bool,
    /// Whether the root has suspended anything.
    pub root_suspends: bool,
    /// The format, which is taken for the newest until it has been read.
    pub version: u32,
    /// The unit of the times, if the snapshot has told it.
    pub clock: Option<&'a str>,
    /// Whether the record that is being read has its floats as text.
    pub floats_are_text: bool,
    /// Which event the kept one that is being read is, and whether it is due.
    pub kept: (Option<usize>, bool),
}

impl<'a, T: Timer> Loading<'a, T> {
    pub fn new(layout: &'a Layout<'a>, found: Found<'a, T>) -> Self {
        Self {
            layout,
            found,
            cause: Cause::NONE,
            has_times: false,
            root_suspends: false,
            version: super::VERSION,
            clock: None,
            floats_are_text: false,
            kept: (None, false),
        }
    }

    /// Whether anything so far depends on the clock's unit.
    pub fn counts_time(&self) -> bool {
        self.has_times || self.found.elapsed.iter().any(Option::is_some)
    }

    /// Keeps the message of an error, which the format may not.
    pub fn note(&mut self, cause: impl Display) -> Cause {
        let machine = self.layout.machine;
        self.cause = Cause::of(format_args!(
            "cannot load this snapshot of `{machine}`: {cause}"
        ));
        self.cause
    }

    pub fn fail<E: Error>(&mut self, cause: impl Display) -> E {
        E::custom(self.note(cause).text())
    }

    /// Refuses timers that count in another unit than the machine's.
    pub fn check_clock(&self) -> Result<(), Fault<'a>> {
        match self.clock {
            Some(saved) if saved != self.layout.clock && self.counts_time() => {
                Err(Fault::Clock(saved, self.layout.clock))
            }
            _ => Ok(()),
        }
    }

    /// Notes a key of the map at `map`, and returns what its value is.
    pub fn key<'k>(&mut self, map: Part<'a>, key: &'k str) -> Result<Part<'a>, Fault<'k>>
    where
        'a: 'k,
    {
        let Self { layout, found, .. } = self;
        let owner = found.owner;
        let state = || {
            let state = layout
                .states
                .iter()
                .position(|state| state.record.name == key);
            let state = state.ok_or(Fault::Unknown("state", key))?;
            match owner.filter(|&it| !(it + 1..layout.states[it].end).contains(&state)) {
                Some(owner) => Err(Fault::NotBelow(key, layout.states[owner].record.name)),
                None => Ok(state),
            }
        };
        let (part, repeated) = match map {
            Part::States => {
                let state = Some(state()?)
                    .filter(|&state| state > 0)
                    .ok_or(Fault::Unknown("state", key))?;
                (Part::State(state), replace(&mut found.active[state], true))
            }
            Part::Timers => {
                let state = state()?;
                (
                    Part::Timer(state),
                    found.elapsed[state].replace(T::ZERO).is_some(),
                )
            }
            Part::Afters(state) => {
                // Tuning a delay renames its `after`, and that must not spoil a save.
                let after = layout
                    .afters
                    .iter()
                    .position(|&after| after == (state, key));
                let repeated = after.and_then(|after| found.afters[after].replace(After::FRESH));
                (Part::After(after), repeated.is_some())
            }
            Part::Slots => {
                let slot = layout
                    .slots
                    .iter()
                    .position(|slot| slot.names.contains(&key));
                let slot = slot.ok_or(Fault::Unknown("history", key))?;
                (Part::Slot(slot), found.cases[slot].is_some())
            }
            Part::Slot(index) => {
                let slot = &layout.slots[index];
                let Some(case) = slot.cases.iter().position(|case| case.name == key) else {
                    return Err(state()
                        .err()
                        .unwrap_or(Fault::WrongCase(slot.names[0], key)));
                };
                if found.cases[index].replace(case).is_some() {
                    return Err(Fault::NotOneState(slot.names[0]));
                }
                (Part::Record(&slot.cases[case]), false)
            }
            Part::Signals if key == DEFERRED => (Part::KeptEvents, false),
            Part::Kept if key == DUE => (Part::Due, false),
            Part::Kept => {
                let event = layout.events.iter().position(|event| event.name == key);
                let event = event.ok_or(Fault::Unknown("deferred event", key))?;
                if self.kept.0.replace(event).is_some() {
                    return Err(Fault::NotOneEvent);
                }
                let record = &layout.events[event];
                for field in record.fields {
                    found.filled[field.cell] = false;
                }
                (Part::Record(record), false)
            }
            Part::Signals => {
                let signal = layout.signals.iter().position(|signal| signal.name == key);
                let signal = signal.ok_or(Fault::Unknown("signal", key))?;
                (
                    Part::Signal(signal),
                    replace(&mut found.latched[signal], true),
                )
            }
            Part::Requests => {
                let request = layout.requests.iter().position(|&request| request == key);
                let request = request.ok_or(Fault::Unknown("request", key))?;
                (
                    Part::Request(request),
                    found.requests[request].status != Status::Idle,
                )
            }
            Part::Offered => (Part::WasOffered(state().ok()), false),
            Part::State(state) if key == STACK => {
                layout
                    .stack(state)
                    .ok_or(Fault::NoStack(layout.states[state].record.name))?;
                (Part::Stack(state), false)
            }
            Part::State(0) if key == COOLDOWNS => (Part::Cooldowns, false),
            // As with an `after`, an edit of the transition must not spoil a save.
            Part::Cooldowns => (
                Part::Left(layout.cooldowns.iter().position(|it| *it == key)),
                false,
            ),
            Part::Signal(signal) if key == LEFT => (Part::Left(layout.countdown_of(signal)), false),
            Part::State(state) => {
                let record = &layout.states[state].record;
                return self.key(Part::Record(record), key);
            }
            Part::Signal(signal) => {
                let record = &layout.signals[signal];
                return self.key(Part::Record(record), key);
            }
            Part::Record(record) if key == NONES => (Part::Nones(record), false),
            Part::Record(_) if key == FLOATS => (Part::Floats, false),
            Part::Record(record) => {
                let field = record.find(key)?;
                (
                    Part::Value(record, field),
                    replace(&mut found.filled[record.fields[field].cell], true),
                )
            }
            _ => return Err(Fault::Unknown("key", key)),
        };
        self.check_clock()?;
        if repeated {
            Err(Fault::Repeated(key))
        } else {
            Ok(part)
        }
    }

    /// Notes the value of a part that is text.
    pub fn text<'t>(&mut self, part: Part<'a>, text: &'t str) -> Result<(), Fault<'t>>
    where
        'a: 't,
    {
        let time = || T::parse(text).ok_or(Fault::NotATime(text));
        match part {
            Part::Clock => {
                let mut known = UNITS.into_iter().chain([self.layout.clock]);
                let rate = text.ends_with("hz").then_some("hz, at another rate");
                let unit = known.find(|unit| *unit == text).or(rate);
                self.clock = Some(unit.ok_or(Fault::Unknown("unit", text))?);
            }
            Part::Floats => {
                self.floats_are_text = meaning(&[("text", true)], "form of floats", text)?
            }
            Part::Phase => self.found.phase = meaning(&PHASES, "phase", text)?,
            Part::Status(request) => {
                self.found.requests[request].status = meaning(&STATUSES, "status", text)?
            }
            Part::Elapsed(state) => self.found.elapsed[state] = Some(time()?),
            Part::Left(Some(countdown)) => {
                self.found.countdowns[countdown] = time()?;
                self.has_times = true;
            }
            Part::Delay(Some(after)) => self.after(after).delay = Some(time()?),
            _ => {}
        }
        Ok(())
    }

    pub fn after(&mut self, after: usize) -> &mut After<T> {
        self.found.afters[after].get_or_insert(After::FRESH)
    }
}

impl Record<'_> {
    /// The field that loads by `name`.
    pub(super) fn find<'k>(&'k self, name: &'k str) -> Result<usize, Fault<'k>> {
        let field = self.fields.iter().position(|it| it.names.contains(&name));
        field.ok_or(Fault::UnknownField(self.name, name))
    }
}

fn meaning<'t, T: Copy>(
    words: &[(&str, T)],
    kind: &'static str,
    text: &'t str,
) -> Result<T, Fault<'t>> {
    let known = words.iter().find(|(word, _)| *word == text);
    known
        .map(|&(_, value)| value)
        .ok_or(Fault::Unknown(kind, text))
}
