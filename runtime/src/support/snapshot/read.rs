//! Walks a snapshot in any format. It never asks a format what comes next, which a compact one
//! could not tell, and never borrows from the input, which a reader could not lend.

// A key's look-up returns its message by value, having no heap to put it on.
#![allow(clippy::result_large_err)]

use core::fmt::{self, Formatter};

use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::load::Loading;
use super::part::Part;
use super::{Cause, Draft, Fault, Found, Layout, Record, VERSION};

pub fn read<'a, 'de, M: Draft<'de>, D: Deserializer<'de>>(
    draft: &mut M,
    layout: &'static Layout,
    found: Found<'a, M::Time>,
    from: D,
    cause: &'a mut Cause,
) -> Result<M::Machine, D::Error> {
    let loading = &mut Loading {
        layout,
        found,
        cause,
    };
    Reader {
        draft,
        loading,
        part: Part::Snapshot,
    }
    .deserialize(from)?;
    let machine = loading
        .found
        .check(layout)
        .and_then(|()| draft.finish(&loading.found));
    machine.map_err(|fault| loading.fail(fault))
}

/// Reads one part.
struct Reader<'r, 'a, M, T> {
    draft: &'r mut M,
    loading: &'r mut Loading<'a, T>,
    part: Part,
}

impl<'a, 'de, M: Draft<'de>> Reader<'_, 'a, M, M::Time> {
    fn at(&mut self, part: Part) -> Reader<'_, 'a, M, M::Time> {
        Reader {
            draft: self.draft,
            loading: self.loading,
            part,
        }
    }

    fn value<D: Deserializer<'de>>(
        self,
        record: &Record,
        field: usize,
        from: D,
    ) -> Result<(), D::Error> {
        let field = &record.fields[field];
        self.draft.value(field.cell, from).map_err(|error| {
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

    fn members<A: MapAccess<'de>>(
        mut self,
        names: &'static [&'static str],
        mut map: A,
    ) -> Result<(), A::Error> {
        let mut seen = 0_u32;
        while let Some(at) = map.next_key_seed(Key {
            is_member: true,
            find: |key: &str| match names.iter().position(|name| *name == key) {
                Some(at) if seen & (1 << at) == 0 => Ok(at),
                Some(_) => Err(self.loading.note(Fault::Repeated(key))),
                None => Err(self.loading.note(Fault::Unknown("key", key))),
            },
        })? {
            seen |= 1 << at;
            map.next_value_seed(self.at(self.part.member(at)))?;
        }
        let lacking = (0..names.len())
            .find(|&at| seen & (1 << at) == 0 && !self.part.member(at).is_optional());
        lacking.map_or(Ok(()), |at| {
            Err(self.loading.fail(Fault::Missing(names[at])))
        })
    }
}

impl<'de, M: Draft<'de>> DeserializeSeed<'de> for Reader<'_, '_, M, M::Time> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, from: D) -> Result<(), D::Error> {
        if let Some((name, members)) = self.part.shape() {
            return from.deserialize_struct(name, members, self);
        }
        match self.part {
            Part::Version => match u32::deserialize(from)? {
                VERSION => {}
                other => return Err(self.loading.fail(Fault::Version(other))),
            },
            Part::Fired(after) => {
                let fired = bool::deserialize(from)?;
                after
                    .into_iter()
                    .for_each(|after| self.loading.after(after).fired = fired);
            }
            Part::Age(request) => {
                self.loading.found.requests[request].age = u32::deserialize(from)?
            }
            Part::Place(request) => {
                self.loading.found.requests[request].place = u32::deserialize(from)?
            }
            Part::Root => self
                .at(Part::Record(&self.loading.layout.states[0].record))
                .deserialize(from)?,
            Part::Value(record, field) => self.value(record, field, from)?,
            Part::Phase | Part::Elapsed(_) | Part::Status(_) => from.deserialize_str(self)?,
            Part::Delay(_) => from.deserialize_option(self)?,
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
            Part::Phase => f.write_str("a snapshot's phase, as a string"),
            Part::Status(_) => f.write_str("a request's status, as a string"),
            Part::Elapsed(_) | Part::Delay(_) => f.write_str("a timer's time, as a string"),
            Part::Timer(_) | Part::Afters(_) | Part::After(_) | Part::Timers => {
                f.write_str("a map of timers")
            }
            Part::Slot(_) | Part::Slots => f.write_str("a map of history"),
            Part::Request(_) | Part::Requests => f.write_str("a map of requests"),
            Part::Signals => f.write_str("a map of signals"),
            _ => f.write_str("a map of states"),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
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
        let Some((_, names)) = self.part.shape() else {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        };
        for (at, name) in names.iter().enumerate() {
            if seq
                .next_element_seed(self.at(self.part.member(at)))?
                .is_none()
            {
                return Err(self.loading.fail(Fault::Missing(name)));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let part = self.part;
        if let Some((_, names)) = part.shape() {
            return self.members(names, map);
        }
        if part.is_text() {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        while let Some(value) = map.next_key_seed(Key {
            is_member: false,
            find: |key: &str| {
                self.loading
                    .key(part, key)
                    .map_err(|fault| self.loading.note(fault))
            },
        })? {
            map.next_value_seed(self.at(value))?;
        }
        match part {
            Part::Slot(slot) if self.loading.found.cases[slot].is_none() => Err(self
                .loading
                .fail(Fault::NotOneState(self.loading.layout.slots[slot].names[0]))),
            _ => Ok(()),
        }
    }
}

/// Looks a key up while the format still holds its text.
struct Key<F> {
    /// Some formats spell a struct's keys differently from a map's.
    is_member: bool,
    find: F,
}

impl<'de, T, F: FnOnce(&str) -> Result<T, Cause>> DeserializeSeed<'de> for Key<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        if self.is_member {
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
}
