//! Walks a snapshot in any format. It never asks a format what comes next, which a compact one
//! could not tell, and never borrows from the input, which a reader could not lend.

// A key's look-up returns its message by value, having no heap to put it on.
#![allow(clippy::result_large_err)]

use core::fmt::{self, Formatter};
use core::marker::PhantomData;

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::floats_from_text::FromText;
use super::load::Loading;
use super::part::Part;
use super::{Cause, Draft, Fault, Found, Layout, Record, VERSION};

pub fn read<'a, 'de, M: Draft<'de>, D: Deserializer<'de>>(
    draft: &mut M,
    layout: &'a Layout<'a>,
    found: Found<'a, M::Time>,
    from: D,
    cause: &'a mut Cause,
) -> Result<M::Machine, D::Error> {
    let mut loading = Loading::new(layout, found);
    let machine = whole(draft, &mut loading, from);
    *cause = loading.cause;
    machine
}

fn whole<'de, M: Draft<'de>, D: Deserializer<'de>>(
    draft: &mut M,
    loading: &mut Loading<'_, M::Time>,
    from: D,
) -> Result<M::Machine, D::Error> {
    let layout = loading.layout;
    Reader {
        draft,
        loading,
        part: Part::Snapshot,
    }
    .deserialize(from)?;
    // Format 1 has no record of this, and its machines offered each completion at once.
    if loading.version == 1 {
        loading.found.offered.fill(true);
    }
    if loading.root_suspends && loading.found.phase != super::Phase::Running {
        return Err(loading.fail(Fault::NoStack(layout.states[0].record.name)));
    }
    let checked = loading
        .check_clock()
        .and_then(|()| loading.found.check(layout));
    let machine = checked.and_then(|()| draft.finish(&loading.found));
    machine.map_err(|fault| loading.fail(fault))
}

/// Reads one part.
struct Reader<'r, 'a, M, T> {
    draft: &'r mut M,
    loading: &'r mut Loading<'a, T>,
    part: Part<'a>,
}

impl<'a, 'de, M: Draft<'de>> Reader<'_, 'a, M, M::Time> {
    fn at(&mut self, part: Part<'a>) -> Reader<'_, 'a, M, M::Time> {
        Reader {
            draft: self.draft,
            loading: self.loading,
            part,
        }
    }

    fn value<D: Deserializer<'de>>(
        self,
        record: &Record<'_>,
        field: usize,
        from: D,
    ) -> Result<(), D::Error> {
        let field = &record.fields[field];
        let read = match from.is_human_readable() && self.loading.floats_are_text {
            true => self.draft.value(field.cell, FromText(from)),
            false => self.draft.value(field.cell, from),
        };
        read.map_err(|error| {
            let said = Cause::of(&error);
            let placed = self.loading.fail(format_args!(
                "field `{}` of `{}`: {error}",
                field.names[0], record.name
            ));
            // serde's own complaints about a value do not say which value. Any other error passes
            // as it is, so that a caller can still tell the end of the input or a failed read.
            let is_serdes = ["invalid ", "unknown ", "missing ", "duplicate "]
                .iter()
                .any(|word| said.text().starts_with(word));
            if is_serdes { placed } else { error }
        })
    }

    /// Reads one level of the stack of `owner` as a small snapshot of its own.
    fn level<D: Deserializer<'de>>(self, owner: usize, from: D) -> Result<(), D::Error> {
        let Self { draft, loading, .. } = self;
        let layout = loading.layout;
        loading.root_suspends |= owner == 0;
        let added = draft.level(owner, |draft, mut found| {
            found.owner = Some(owner);
            let mut inner = Loading::new(layout, found.reborrow());
            let read = Reader {
                draft,
                loading: &mut inner,
                part: Part::Suspended,
            }
            .deserialize(from);
            loading.cause = inner.cause;
            loading.has_times |= inner.counts_time();
            read?;
            inner
                .found
                .check_level(layout, owner)
                .map_err(|fault| loading.fail::<D::Error>(fault))?;
            found.phase = inner.found.phase;
            Ok::<_, D::Error>(found)
        })?;
        added.map_err(|fault| loading.fail(fault))
    }

    /// The members of this part, as far as the format is known yet.
    fn names(&self) -> &'static [&'static str] {
        self.part
            .shape(self.loading.version)
            .map_or(&[], |(_, names)| names)
    }

    fn members<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let newest = self.part.shape(VERSION).map_or(&[][..], |(_, names)| names);
        let bit = |name: &str| {
            newest
                .iter()
                .position(|it| *it == name)
                .map_or(0, |at| 1_u32 << at)
        };
        let mut seen = 0;
        while let Some(name) = map.next_key_seed(Key {
            members: Some(self.names()),
            find: |key: &str| match newest.iter().find(|name| **name == key) {
                Some(name) if seen & bit(name) == 0 => Ok(name),
                Some(_) => Err(self.loading.note(Fault::Repeated(key))),
                None => Err(self.loading.note(Fault::Unknown("key", key))),
            },
        })? {
            seen |= bit(name);
            map.next_value_seed(self.at(self.part.member(name)))?;
        }
        let is_lacking =
            |name: &&&str| seen & bit(name) == 0 && !self.part.member(name).is_optional();
        let lacking = self.names().iter().find(is_lacking);
        lacking.map_or(Ok(()), |name| Err(self.loading.fail(Fault::Missing(name))))
    }

    /// Gives a field `None`, unless the format has kept its value.
    fn none<E: Error>(self, record: &Record<'_>, name: &str) -> Result<(), E> {
        let field = record
            .find(name)
            .map_err(|fault| self.loading.fail(fault))?;
        match self.loading.found.filled[record.fields[field].cell] {
            true => Ok(()),
            false => self.value(record, field, Absent(PhantomData)),
        }
    }
}

/// A value that the format has left out.
struct Absent<E>(PhantomData<E>);

impl<'de, E: Error> Deserializer<'de> for Absent<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de, M: Draft<'de>> DeserializeSeed<'de> for Reader<'_, '_, M, M::Time> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        if let Some((name, members)) = self.part.shape(self.loading.version) {
            return from.deserialize_struct(name, members, self);
        }
        match self.part {
            Part::Version => match u32::deserialize(from)? {
                version @ 1..=VERSION => self.loading.version = version,
                other => return Err(self.loading.fail(Fault::Version(other))),
            },
            Part::Fired(after) => {
                let fired = bool::deserialize(from)?;
                after
                    .into_iter()
                    .for_each(|after| self.loading.after(after).fired = fired);
            }
            Part::Taken(state) => self.loading.found.taken[state] = u32::deserialize(from)?,
            Part::WasOffered(state) => {
                let offered = bool::deserialize(from)?;
                if let Some(state) = state {
                    self.loading.found.offered[state] = offered;
                }
            }
            Part::Level(owner) => self.level(owner, from)?,
            Part::Nones(_) | Part::KeptEvents | Part::Stack(_) => from.deserialize_seq(self)?,
            Part::Due => self.loading.kept.1 = bool::deserialize(from)?,
            Part::Age(request) => {
                self.loading.found.requests[request].age = u32::deserialize(from)?
            }
            Part::Place(request) => {
                self.loading.found.requests[request].place = u32::deserialize(from)?
            }

            Part::Value(record, field) => self.value(record, field, from)?,
            Part::Delay(_) => from.deserialize_option(self)?,
            text if text.is_text() => from.deserialize_str(self)?,
            _ => from.deserialize_map(self)?,
        }
        Ok(())
    }
}

impl<'de, M: Draft<'de>> Visitor<'de> for Reader<'_, '_, M, M::Time> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.part {
            Part::Snapshot => write!(f, "a snapshot of `{}`", self.loading.layout.machine),
            Part::Record(record) => write!(f, "a map of the fields of `{}`", record.name),
            Part::State(state) => write!(
                f,
                "a map of the fields of `{}`",
                self.loading.layout.states[state].record.name
            ),
            Part::Signal(signal) => write!(
                f,
                "a map of the fields of `{}`",
                self.loading.layout.signals[signal].name
            ),
            Part::Stack(_) => f.write_str("a list of suspended states"),
            Part::Cooldowns => f.write_str("a map of cooldowns"),
            Part::Phase => f.write_str("a snapshot's phase, as a string"),
            Part::Status(_) => f.write_str("a request's status, as a string"),
            Part::Elapsed(_) | Part::Delay(_) | Part::Left(_) => {
                f.write_str("a timer's time, as a string")
            }
            Part::Timer(_) | Part::Afters(_) | Part::After(_) | Part::Timers => {
                f.write_str("a map of timers")
            }
            Part::Slot(_) | Part::Slots => f.write_str("a map of history"),
            Part::Request(_) | Part::Requests => f.write_str("a map of requests"),
            Part::Clock => f.write_str("a clock's unit, as a string"),
            Part::Nones(_) | Part::None(_) => f.write_str("the names of fields"),
            Part::Floats => f.write_str("the string `text`"),
            Part::KeptEvents | Part::Kept => f.write_str("a list of deferred events"),
            Part::Signals => f.write_str("a map of signals"),
            _ => f.write_str("a map of states"),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        if let Part::None(record) = self.part {
            return self.none(record, text);
        }
        if !self.part.is_text() {
            return Err(E::invalid_type(Unexpected::Str(text), &self));
        }
        self.loading
            .text(self.part, text)
            .map_err(|fault| self.loading.fail(fault))
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        match self.part {
            Part::Delay(_) => Ok(()),
            _ => Err(E::invalid_type(Unexpected::Unit, &self)),
        }
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_str(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut seq: A) -> Result<(), A::Error> {
        let item = match self.part {
            Part::Nones(record) => Some(Part::None(record)),
            Part::KeptEvents => Some(Part::Kept),
            Part::Stack(owner) => Some(Part::Level(owner)),
            _ => None,
        };
        if let Some(item) = item {
            while seq.next_element_seed(self.at(item))?.is_some() {}
            return Ok(());
        }
        if self.names().is_empty() {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        }
        // The first member of a snapshot is its version, which decides the others.
        let mut at = 0;
        while let Some(name) = self.names().get(at) {
            let found = seq.next_element_seed(self.at(self.part.member(name)))?;
            found.ok_or_else(|| self.loading.fail(Fault::Missing(name)))?;
            at += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let part = self.part;
        if !self.names().is_empty() {
            return self.members(map);
        }
        if part.is_text() {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        // The cooldowns may stand between the fields of the root.
        self.loading.floats_are_text &= matches!(part, Part::Cooldowns);
        while let Some(value) = map.next_key_seed(Key {
            members: None,
            find: |key: &str| {
                self.loading
                    .key(part, key)
                    .map_err(|fault| self.loading.note(fault))
            },
        })? {
            map.next_value_seed(self.at(value))?;
        }
        match part {
            Part::Kept => {
                let (event, is_due) = core::mem::take(&mut self.loading.kept);
                let kept = event
                    .ok_or(Fault::NotOneEvent)
                    .and_then(|event| self.draft.keep(event, is_due));
                kept.map_err(|fault| self.loading.fail(fault))
            }
            Part::Slot(slot) if self.loading.found.cases[slot].is_none() => Err(self
                .loading
                .fail(Fault::NotOneState(self.loading.layout.slots[slot].names[0]))),
            _ => Ok(()),
        }
    }
}

/// Looks a key up while the format still holds its text.
struct Key<F> {
    /// For a struct, its members. Some formats spell those differently from a map's keys, or number them.
    members: Option<&'static [&'static str]>,
    find: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, Cause>> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        if self.members.is_some() {
            from.deserialize_identifier(self)
        } else {
            from.deserialize_str(self)
        }
    }
}

impl<T, F: FnOnce(&str) -> Result<T, Cause>> Visitor<'_> for Key<F> {
    type Value = T;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<T, E> {
        (self.find)(key).map_err(|cause| E::custom(cause.text()))
    }

    fn visit_u64<E: Error>(self, place: u64) -> Result<T, E> {
        let name = self
            .members
            .zip(usize::try_from(place).ok())
            .and_then(|(names, at)| names.get(at));
        match name {
            Some(name) => self.visit_str(name),
            None => Err(E::invalid_value(Unexpected::Unsigned(place), &self)),
        }
    }
}
