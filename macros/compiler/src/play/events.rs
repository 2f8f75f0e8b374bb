//! The events that a player can tell apart.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Model, Trigger};
use crate::names::Name;

/// The events by number, which is their index in the model.
pub struct Events {
    /// The variants of an existing enum that no pattern names all count as one, which has no name.
    pub names: Vec<Option<Name>>,
    numbers: HashMap<String, usize>,
}

impl Events {
    pub(super) fn new(model: &Model) -> Self {
        let names: Vec<Option<Name>> = match &model.events {
            None => Vec::new(),
            Some(own) if own.external.is_none() => own
                .variants
                .iter()
                .map(|it| Some(it.name.clone()))
                .collect(),
            Some(_) => {
                let patterns = model
                    .transitions
                    .iter()
                    .filter(|it| matches!(it.trigger, Trigger::Event(_)))
                    .filter_map(|it| it.trigger.pattern());
                let named: BTreeMap<usize, &Name> = patterns
                    .flat_map(|it| &it.alternatives)
                    .map(|it| (it.variant, &it.name))
                    .collect();
                let count: usize = named.last_key_value().map_or(0, |(last, _)| last + 1);
                (0..=count)
                    .map(|at| named.get(&at).copied().cloned())
                    .collect()
            }
        };
        let numbers = names
            .iter()
            .enumerate()
            .filter_map(|(at, name)| Some((name.as_ref()?.rust.clone(), at)));
        Self {
            numbers: numbers.collect(),
            names,
        }
    }

    /// The number of the variant with this name in Rust.
    pub fn number(&self, rust: &str) -> usize {
        self.numbers
            .get(rust)
            .copied()
            .unwrap_or(self.names.len().saturating_sub(1))
    }

    /// What a message calls an event.
    pub fn text(&self, event: usize) -> &str {
        self.names[event]
            .as_ref()
            .map_or("any other event", |it| &it.text)
    }
}
