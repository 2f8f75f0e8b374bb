//! What `start_in` enters, for any state that it is given.

use super::{Below, Entry, Fill, Plan};
use crate::model::{FieldId, Model, ROOT, StateId};

/// The plan of `start_in`.
#[derive(Debug)]
pub struct StartIn {
    pub entry: Entry,
    /// What each state enters when it is the one that was asked for.
    pub defaults: Vec<Entry>,
    /// For each state, a field with no default that would be entered with it.
    pub lacking: Vec<Option<FieldId>>,
}

impl Plan<'_> {
    pub(super) fn plan_start_in(&mut self) -> StartIn {
        let model: &Model = self.model;
        // These entries are few for each state, and must not make a machine too large that otherwise is not.
        let budget: usize = self.budget;
        let defaults: Vec<Entry> = self.default_entries();
        self.budget = budget;

        let own = |state: StateId| {
            model[state]
                .fields
                .iter()
                .copied()
                .find(|&it| state != ROOT && model[it].default.is_none())
        };
        let first_below = |entry: &Entry| {
            let mut first: Option<FieldId> = None;
            entry.below.each_possible(
                &mut |it| first = first.or(own(it.state).filter(|_| it.fill != Fill::Remembered)),
                &mut |_| {},
            );
            first
        };
        let below: Vec<Option<FieldId>> = defaults.iter().map(first_below).collect();
        // What is lacking in the states that are entered whichever descendant is wanted.
        let mut around: Vec<Option<FieldId>> = vec![None; model.states.len()];
        for state in model.state_ids() {
            let regions = model[state]
                .children
                .iter()
                .filter(|_| model.is_parallel(state));
            let beside: Vec<(StateId, FieldId)> = regions
                .filter_map(|&it| Some((it, own(it).or(below[it.0])?)))
                .take(2)
                .collect();
            for &child in &model[state].children {
                around[child.0] = around[state.0]
                    .or(own(child))
                    .or(beside.iter().find(|it| it.0 != child).map(|it| it.1));
            }
        }
        StartIn {
            entry: toward_wanted(model, ROOT, &defaults),
            lacking: around
                .iter()
                .zip(below)
                .map(|(around, below)| around.or(below))
                .collect(),
            defaults,
        }
    }
}

fn toward_wanted(model: &Model, state: StateId, defaults: &[Entry]) -> Entry {
    let children: Vec<Entry> = model[state]
        .children
        .iter()
        .map(|&it| toward_wanted(model, it, defaults))
        .collect();
    let below: Below = match children.len() {
        0 => Below::Nothing,
        _ if model.is_parallel(state) => Below::Regions(children),
        _ => Below::Wanted(children, Box::new(defaults[state.0].below.clone())),
    };
    Entry::new(state, Fill::Default, below)
}
