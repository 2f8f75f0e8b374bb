//! Writes a snapshot.

use core::fmt;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, SerializeStruct, Serializer};

use super::floats_to_text::ToText;
use super::look::Findings;
use super::part::{COOLDOWNS, FLOATS, LEFT, NONES, PHASES, Part, STACK, STATUSES};
use super::{After, Field, Layout, Phase, Record, Save, Timer, VERSION};
use crate::__private::Shape;
use crate::__private::snapshot::part::{DEFERRED, DUE};
use crate::Status;

pub fn write<M: Save, S: Serializer>(
    machine: &M,
    layout: &Layout<'_>,
    to: S,
) -> Result<S::Ok, S::Error> {
    Writer {
        machine,
        layout,
        part: Part::Snapshot,
        place: 0,
        owner: None,
    }
    .serialize(to)
}

struct Writer<'a, M> {
    machine: &'a M,
    layout: &'a Layout<'a>,
    part: Part<'a>,
    /// The place of the suspended states or of the kept event that the part is in.
    place: usize,
    /// The state on whose stack those states are.
    owner: Option<usize>,
}

impl<'a, M: Save> Writer<'a, M> {
    fn at(&self, part: Part<'a>) -> Self {
        Self { part, ..*self }
    }

    /// Writes the entries that `entry` has among `0..candidates`.
    fn map<S: Serializer>(
        &self,
        to: S,
        candidates: usize,
        entry: impl Fn(usize) -> Option<(&'a str, Part<'a>)>,
    ) -> Result<S::Ok, S::Error> {
        let entries = || (0..candidates).filter_map(&entry);
        // Compact formats want the length first.
        let mut map = to.serialize_map(Some(entries().count()))?;
        for (key, part) in entries() {
            map.serialize_entry(key, &self.at(part))?;
        }
        map.end()
    }

    fn look(&self, field: &Field<'_>) -> Findings {
        let mut findings = Findings::default();
        // A value that cannot be saved fails again, with the format's own error.
        let _ = self.machine.value(field.cell, self.place, &mut findings);
        findings
    }

    /// Of the formats for people, TOML leaves `None` out and JSON has no infinity. A record says where
    /// that matters.
    fn record<S: Serializer>(
        &self,
        record: &'a Record<'a>,
        more: &[Option<(&str, Part<'a>)>],
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let mut has_none = false;
        let mut as_text = false;
        if to.is_human_readable() {
            for findings in record.fields.iter().map(|field| self.look(field)) {
                has_none |= findings.is_none;
                as_text |= findings.has_non_finite;
            }
        }
        let length = record.fields.len()
            + usize::from(has_none)
            + usize::from(as_text)
            + more.iter().flatten().count();
        let mut map = to.serialize_map(Some(length))?;
        if as_text {
            map.serialize_entry(FLOATS, &self.at(Part::Floats))?;
        }
        for field in record.fields {
            let value = Value(self.machine, field.cell, self.place);
            match as_text {
                true => map.serialize_entry(field.names[0], &ToText(&value))?,
                false => map.serialize_entry(field.names[0], &value)?,
            }
        }
        if has_none {
            map.serialize_entry(NONES, &self.at(Part::Nones(record)))?;
        }
        for &(key, part) in more.iter().flatten() {
            map.serialize_entry(key, &self.at(part))?;
        }
        map.end()
    }

    fn after(&self, after: Option<usize>) -> After<M::Time> {
        after
            .and_then(|after| self.machine.after(after, self.place))
            .unwrap_or(After::FRESH)
    }

    /// As [`Self::map`], with an entry under its name for each state of this part that `entry` has one for.
    fn states<S: Serializer>(
        &self,
        to: S,
        entry: impl Fn(usize) -> Option<Part<'a>>,
    ) -> Result<S::Ok, S::Error> {
        let states = self.layout.states;
        let own = self
            .owner
            .map_or(0..states.len(), |owner| owner + 1..states[owner].end);
        self.map(to, own.end, |state| {
            Some((
                states[state].record.name,
                own.contains(&state).then(|| entry(state))??,
            ))
        })
    }

    /// The place of each level of the stack of `owner`.
    fn levels(&self, owner: usize) -> impl Iterator<Item = usize> {
        let levels = |stack: &'a Shape| {
            stack.levels(self.place, |state, place| {
                self.machine.is_active(state, place)
            })
        };
        self.layout.stack(owner).into_iter().flat_map(levels)
    }
}

impl<M: Save> Serialize for Writer<'_, M> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self {
            machine,
            layout,
            part,
            place,
            ..
        } = *self;
        let (states, afters) = (layout.states, layout.afters);
        match part {
            Part::Snapshot
            | Part::Suspended
            | Part::Timer(_)
            | Part::After(_)
            | Part::Request(_) => {
                let (name, members) = part.shape(VERSION).unwrap_or_default();
                let mut fields = to.serialize_struct(name, members.len())?;
                for member in members {
                    fields.serialize_field(member, &self.at(part.member(member)))?;
                }
                fields.end()
            }
            Part::Version => to.serialize_u32(VERSION),
            Part::Clock => to.serialize_str(layout.clock),
            Part::Offered => self.states(to, |state| {
                machine
                    .is_offered(state, place)
                    .then_some(Part::WasOffered(Some(state)))
            }),
            Part::WasOffered(_) | Part::Due => to.serialize_bool(true),
            Part::Taken(state) => to.serialize_u32(machine.taken(state)),
            Part::Floats => to.serialize_str("text"),
            Part::Nones(record) | Part::None(record) => {
                let is_none = |field: &&Field<'_>| self.look(field).is_none;
                to.collect_seq(record.fields.iter().filter(is_none).map(|it| it.names[0]))
            }
            Part::Phase => to.serialize_str(word(&PHASES, machine.phase())),
            Part::State(state) => {
                let stack = self
                    .levels(state)
                    .next()
                    .map(|_| (STACK, Part::Stack(state)));
                let mut running =
                    (0..layout.cooldowns.len()).filter_map(|it| machine.countdown(it));
                let cooldowns = (state == 0 && running.next().is_some())
                    .then_some((COOLDOWNS, Part::Cooldowns));
                self.record(&states[state].record, &[cooldowns, stack], to)
            }
            Part::Signal(signal) => {
                let countdown = layout
                    .countdown_of(signal)
                    .filter(|&it| machine.countdown(it).is_some());
                self.record(
                    &layout.signals[signal],
                    &[countdown.map(|it| (LEFT, Part::Left(Some(it))))],
                    to,
                )
            }
            Part::Stack(owner) | Part::Level(owner) => {
                // Compact formats want the length first.
                let mut levels = to.serialize_seq(Some(self.levels(owner).count()))?;
                for place in self.levels(owner) {
                    levels.serialize_element(&Self {
                        place,
                        owner: Some(owner),
                        ..self.at(Part::Suspended)
                    })?;
                }
                levels.end()
            }
            Part::Cooldowns => self.map(to, layout.cooldowns.len(), |it| {
                machine
                    .countdown(it)
                    .map(|_| (layout.cooldowns[it], Part::Left(Some(it))))
            }),
            Part::Left(countdown) => Text(
                countdown
                    .and_then(|it| machine.countdown(it))
                    .unwrap_or(Timer::ZERO),
            )
            .serialize(to),
            Part::States => self.states(to, |state| {
                (state > 0 && machine.is_active(state, place)).then_some(Part::State(state))
            }),
            Part::Timers => self.states(to, |state| {
                machine.elapsed(state, place).map(|_| Part::Timer(state))
            }),
            Part::Slots => self.map(to, layout.slots.len(), |slot| {
                // A panic can stop a machine with history left over, which `start` would forget.
                machine
                    .case(slot)
                    .filter(|_| machine.phase() == Phase::Running)
                    .map(|_| (layout.slots[slot].names[0], Part::Slot(slot)))
            }),
            Part::Signals => self.map(to, layout.signals.len() + 1, |signal| {
                match layout.signals.get(signal) {
                    Some(record) => machine
                        .is_latched(signal)
                        .then_some((record.name, Part::Signal(signal))),
                    None => machine.kept(0).map(|_| (DEFERRED, Part::KeptEvents)),
                }
            }),
            Part::KeptEvents => {
                let count = (0..)
                    .take_while(|&place| machine.kept(place).is_some())
                    .count();
                to.collect_seq((0..count).map(|place| Self {
                    place,
                    ..self.at(Part::Kept)
                }))
            }
            Part::Kept => self.map(to, 2, |entry| {
                let (event, is_due) = machine.kept(place)?;
                let record = &layout.events[event];
                [
                    is_due.then_some((DUE, Part::Due)),
                    Some((record.name, Part::Record(record))),
                ][entry]
            }),
            Part::Requests => self.map(to, layout.requests.len(), |request| {
                let idle = machine.request(request).status == Status::Idle;
                (!idle).then_some((layout.requests[request], Part::Request(request)))
            }),
            Part::Record(record) => self.record(record, &[], to),
            Part::Value(record, field) => {
                Value(machine, record.fields[field].cell, place).serialize(to)
            }
            Part::Elapsed(state) => {
                Text(machine.elapsed(state, place).unwrap_or(Timer::ZERO)).serialize(to)
            }
            Part::Afters(state) => self.map(to, afters.len(), |after| {
                let (source, name) = afters[after];
                (source == state).then_some((name, Part::After(Some(after))))
            }),
            Part::Fired(after) => to.serialize_bool(self.after(after).fired),
            Part::Delay(after) => self.after(after).delay.map(Text).serialize(to),
            Part::Slot(slot) => self.map(to, 1, |_| {
                let record = &layout.slots[slot].cases[machine.case(slot)?];
                Some((record.name, Part::Record(record)))
            }),
            Part::Status(request) => {
                to.serialize_str(word(&STATUSES, machine.request(request).status))
            }
            Part::Age(request) => to.serialize_u32(machine.request(request).age),
            Part::Place(request) => to.serialize_u32(machine.request(request).place),
        }
    }
}

fn word<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
    words
        .iter()
        .find(|(_, other)| *other == value)
        .map_or("", |(word, _)| word)
}

/// The value in one cell of a machine, at one place.
struct Value<'a, M>(&'a M, usize, usize);

impl<M: Save> Serialize for Value<'_, M> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.value(self.1, self.2, to)
    }
}

struct Text<T>(T);

impl<T: Timer> fmt::Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f)
    }
}

impl<T: Timer> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}
