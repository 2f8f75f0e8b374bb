//! What the macro has compiled for a live machine, as the runtime sees it.

use core::fmt::{self, Formatter};
use std::sync::Arc;
use std::vec::Vec;

use tickstate_compiler::check;
use tickstate_compiler::live::{self, Written};
use tickstate_compiler::plan::Plan;

use super::chart::Shared;
use super::{Takes, link};
use crate::__private::Clock;
use crate::__private::operand::Value;
use crate::reload::load::{Read, Source};
use crate::reload::shape::{Shape, Traits};

/// The types of one machine. The macro implements this for an enum with a variant for each type of field.
pub trait Compiled: Sized {
    type Clock: Clock;
    type Signal;
    type Action;
    /// An event that borrows nothing.
    type Kept;
    type Error;
    /// Whether the clock counts in floats, which a delay in seconds suits best.
    const COUNTS_IN_FLOATS: bool;

    fn value(&self) -> Value<'_>;
    fn try_clone(&self) -> Option<Self>;
    fn try_default(class: u32) -> Option<Self>;
    fn try_from(class: u32, value: Value<'static>) -> Option<Self>;
    fn show(&self, f: &mut Formatter<'_>) -> fmt::Result;
    /// The index of a signal's variant.
    fn slot(signal: &Self::Signal) -> usize;
    fn clone_signal(signal: &Self::Signal) -> Option<Self::Signal>;
    fn clone_error(error: &Self::Error) -> Option<Self::Error>;
    /// The event with this number, if it has no payload.
    fn plain_event(number: u32) -> Option<Self::Kept>;
}

/// The same for its events, which may borrow for one call.
pub trait Events<E>: Compiled {
    /// Its index among the events of [`Written`], or `u32::MAX` if it is none of them.
    fn number(event: &E) -> u32;
    fn to_kept(event: E) -> Option<Self::Kept>;
    fn from_kept(event: Self::Kept) -> Option<E>;
    fn clone_event(event: &E) -> Option<E>;
}

/// All that a chart can refer to.
pub struct Catalogue {
    pub written: Written,
    /// The path and the Rust name of each compiled state.
    pub states: &'static [(&'static str, &'static str)],
    pub tags: &'static [&'static str],
    pub requests: &'static [&'static str],
    pub fields: &'static [KnownField],
    /// The class of each type of field, by its key and in the order of those.
    pub spellings: &'static [(&'static str, u32)],
    pub classes: Vec<Class>,
    pub pieces: Vec<KnownPiece>,
    /// For each declared signal and event, whether its payload is `Clone`.
    pub signals_clone: Vec<bool>,
    pub events_clone: Vec<bool>,
    /// What holds of events of an enum that the user already had.
    pub whole_event_clones: bool,
    pub whole_event_borrows: bool,
    pub error_clones: bool,
    /// The room of a call.
    pub most_actions: usize,
    pub most_queued: usize,
}

/// A field of the compiled machine.
pub struct KnownField {
    pub name: &'static str,
    /// The key of the machine that declares it.
    pub machine: &'static str,
    pub state: usize,
    pub class: u32,
}

/// A type of field.
pub struct Class {
    pub traits: Traits,
    pub takes: Option<Takes>,
    pub shape: Shape,
}

/// A compiled piece.
pub struct KnownPiece {
    pub key: &'static str,
    /// It needs fields that are like these of the compiled machine.
    pub fields: &'static [usize],
    /// What it gives, if it is an operand and rustc could be asked.
    pub shape: Option<Shape>,
    /// What each argument must be, likewise.
    pub takes: Vec<Option<Takes>>,
}

impl Catalogue {
    /// Reads a chart, by way of the compiler's own stages.
    pub fn read(&self, source: Source<'_>) -> Read<Shared> {
        let compiled: &str = self.written.files.first().map_or("", |it| it.1);
        Read::new(source, [compiled, "<chart>"], |file, diags| {
            let given = match source {
                Source::Given(.., files) => Some(files),
                _ => None,
            };
            let (model, used) = live::model(&self.written, file.clone(), given, diags);
            let chart = model.and_then(|mut model| {
                model.has_test_tools = cfg!(feature = "verify");
                let mut plan: Plan<'_> = Plan::new(&model);
                check::run(&plan, diags);
                tickstate_compiler::prove::run(&plan, diags);
                if diags.errors() > 0 {
                    return None;
                }
                let entries = plan.default_entries();
                link::chart(self, &plan, &entries, &file, diags).map(Arc::new)
            });
            (chart, used)
        })
    }
}
