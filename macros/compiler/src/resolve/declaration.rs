//! The machine's named things other than states, and whether each is used.

use std::collections::HashMap;

use ::quote::quote;

use super::{Resolver, duplicate};
use crate::diagnostic::Diagnostics;
use crate::model::{Clock, Enum, Lint, Quantum, ROOT};
use crate::names::Name;
use crate::syntax::{self, GenericKind};
use crate::tokens::Mentions;

/// Declarations of one kind, in written order.
pub(super) struct Table<T> {
    pub entries: Vec<Entry<T>>,
    places: HashMap<String, usize>,
}

pub(super) struct Entry<T> {
    pub name: Name,
    pub value: T,
    pub used: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            places: HashMap::new(),
        }
    }
}

impl<T> Table<T> {
    /// Adds a declaration, unless its name is taken.
    pub fn declare(&mut self, kind: &str, name: &Name, value: T, diags: &mut Diagnostics) -> bool {
        if let Some(&first) = self.places.get(&name.rust) {
            duplicate(diags, kind, &self.entries[first].name, name);
            return false;
        }
        self.places.insert(name.rust.clone(), self.entries.len());
        self.entries.push(Entry {
            name: name.clone(),
            value,
            used: false,
        });
        true
    }

    /// The index of `name`. A file's spelling finds a block's name in any case, as `[Low HP]`
    /// and `lowHp` both find `low_hp`.
    pub fn position(&self, name: &Name) -> Option<usize> {
        let spelled = || self.places.get(&name.text).filter(|_| name.loc.in_file());
        self.places.get(&name.rust).or_else(spelled).copied()
    }

    /// The index of `name`, which now counts as used.
    pub fn find(&mut self, name: &Name) -> Option<usize> {
        let at = self.position(name)?;
        self.entries[at].used = true;
        Some(at)
    }

    /// Reports that there is no `name`.
    pub fn unknown(&mut self, kind: &str, name: &Name, otherwise: String, diags: &mut Diagnostics) {
        let before = diags.errors();
        let known = || self.entries.iter().map(|entry| entry.name.rust.as_str());
        // The one that was meant is not also reported as unused.
        let meant = (before < 64)
            .then(|| crate::diagnostic::nearest(&name.rust, known()))
            .flatten()
            .map(|meant| self.places[meant]);
        let error = diags.error(&name.loc, format!("unknown {kind} `{}`", name.text));
        match meant {
            Some(meant) => {
                self.entries[meant].used = true;
                error.help(format!("did you mean `{}`?", self.entries[meant].name.text))
            }
            None => error.help(otherwise),
        };
    }

    fn warn_of_unused(&self, kind: &str, diags: &mut Diagnostics) {
        for entry in self.entries.iter().filter(|entry| !entry.used) {
            diags
                .warning(
                    &entry.name.loc,
                    format!("nothing uses the {kind} `{}`", entry.name.text),
                )
                .help(format!(
                    "remove it, or {}",
                    crate::check::how_to_allow(Lint::Unused, &entry.name.loc, "the machine")
                ));
        }
    }
}

pub(super) fn clock(body: &syntax::Body, diags: &mut Diagnostics) -> Clock {
    let default_unit = body.dialect.default_unit();
    let Some(clock) = &body.clock else {
        return Clock {
            step: None,
            type_name: "u32".to_owned(),
            quantum: Quantum::Count(default_unit),
        };
    };
    let written = clock.type_name.as_str();
    let (ty, type_name) = match written {
        "Instant" => (quote!(::core::time::Duration), "Duration"),
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => (quote!(u64), "u64"),
        _ => (clock.ty.clone(), written),
    };
    if type_name != written {
        let last = clock.ty.clone().into_iter().last();
        let span = last.map_or(clock.name.span(), |last| last.span());
        let message = format!("`{written}` cannot be a machine's clock");
        let fix = "a clock is the time since the last tick: `f32` or `f64` seconds, `Duration`, or an unsigned integer";
        diags.error(&span.into(), message).help(fix);
    }
    let in_seconds = matches!(type_name, "f32" | "f64" | "Duration");
    if in_seconds && clock.unit.is_some_and(|unit| unit != 1_000_000_000) {
        let message = format!("a clock of type `{type_name}` counts seconds, and takes no unit");
        let fix = "remove `in ..`, or use an unsigned integer: `clock dt: u32 in ms;`";
        diags.error(&clock.name.span().into(), message).help(fix);
    }
    let is_unsigned = matches!(type_name, "u8" | "u16" | "u32" | "u64" | "u128" | "usize");
    let quantum = if is_unsigned || (clock.unit.is_some() && !in_seconds) {
        Quantum::Count(clock.unit.or(default_unit))
    } else {
        Quantum::Nanosecond
    };
    Clock {
        step: Some((clock.name.clone(), ty)),
        type_name: type_name.to_owned(),
        quantum,
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn declare(&mut self, body: &'a syntax::Body) {
        let model = &mut self.model;
        let enums = [
            ("event", &mut model.events, &mut self.events),
            ("signal", &mut model.signals, &mut self.signals),
            ("action", &mut model.actions, &mut self.actions),
        ];
        for (kind, declared, table) in enums {
            let Some(declared) = declared else { continue };
            declared
                .variants
                .retain(|variant| table.declare(kind, &variant.name, (), self.diags));
            declared.generics.params.retain(|param| {
                !model
                    .header
                    .generics
                    .params
                    .iter()
                    .any(|other| other.name == param.name)
            });
            if let Some(param) = declared
                .generics
                .params
                .iter()
                .find(|param| kind != "event" || param.kind != GenericKind::Lifetime)
            {
                self.diags.error(&declared.loc, format!("`{}` is not a generic parameter of the machine", param.name))
                    .help(format!("declare it there: `machine {}<{}>`; only events have lifetimes of their own", model.header.name, param.name));
            }
        }
        for (name, cond) in &body.conditions {
            self.conditions
                .declare("condition", name, Some(cond), self.diags);
        }
        for (name, item) in &body.templates {
            self.templates.declare("template", name, item, self.diags);
        }
        for (name, path) in &body.functions {
            self.functions.declare("function", name, path, self.diags);
        }
        self.reject_endless_conditions();
        self.reject_endless_templates();
        let mut parameters = Table::default();
        for name in self.parameter_names() {
            parameters.declare("parameter", &name, (), self.diags);
        }
    }

    /// The parameters, and the clock's step.
    pub(super) fn parameter_names(&self) -> Vec<Name> {
        let params = self.model.header.params.iter().map(|param| &param.name);
        params
            .chain(self.model.clock.step.as_ref().map(|(name, _)| name))
            .map(Name::of)
            .collect()
    }

    pub(super) fn warn_of_unused(&mut self) {
        if self.model.partial || self.model[ROOT].allow.contains(&Lint::Unused) {
            return;
        }
        let allows = |declared: &Option<Enum>| {
            declared
                .iter()
                .flat_map(|declared| &declared.attrs)
                .any(|attr| attr.name == "allow" && Mentions::of(&attr.meta).has("unused"))
        };
        // Imported charts may name events that only the outside world cares about.
        if !allows(&self.model.events) && !self.model.dialect.lenient {
            self.events.warn_of_unused("event", self.diags);
        }
        if !allows(&self.model.signals) {
            self.signals.warn_of_unused("signal", self.diags);
        }
        // The block may use what a file declares.
        if !self.model.header.standalone {
            self.templates.warn_of_unused("template", self.diags);
            self.conditions.warn_of_unused("condition", self.diags);
        }
    }
}
