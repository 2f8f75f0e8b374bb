//! Which events a machine can defer.

use crate::model::{Model, Pattern};

/// What the machine's room for deferred events must be able to hold.
#[derive(Debug)]
pub enum Kept {
    /// These variants of its own enum, in order. The others may then borrow, or be large.
    Variants(Vec<usize>),
    /// A value of an enum that the user already has, whose payloads are not known here.
    Whole,
}

impl Kept {
    pub(super) fn new(model: &Model) -> Option<Self> {
        let defers = model.transitions.iter().filter(|it| it.defers());
        let patterns: Vec<&Pattern> = defers.filter_map(|it| it.trigger.pattern()).collect();
        let events = model.events.as_ref().filter(|_| !patterns.is_empty())?;
        if events.external.is_some() {
            return Some(Self::Whole);
        }
        let is_kept = |&variant: &usize| patterns.iter().any(|it| it.covers(variant));
        Some(Self::Variants(
            (0..events.variants.len()).filter(is_kept).collect(),
        ))
    }
}
