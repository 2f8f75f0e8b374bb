//! All that a machine which is played holds between lines.

use std::collections::BTreeMap;
use std::mem::swap;

use serde_json::Value as Json;
use tickstate::__private::Requests;
use tickstate_compiler::model::{Delay, FieldId, Model, ROOT, StateId, TransitionId};
use tickstate_compiler::plan::MemoryId;
use tickstate_compiler::tokens;

use super::Game;

/// One machine.
#[derive(Clone)]
pub struct Machine {
    pub words: Box<[u32]>,
    pub states: States,
    /// The variables as each slot of history holds them, and as each state last exited.
    pub(super) remembered: BTreeMap<MemoryId, Vec<Json>>,
    pub(super) saved: BTreeMap<FieldId, Json>,
    /// The time that each countdown has left.
    pub countdowns: Vec<u128>,
    /// Whether each signal is waiting.
    pub signals: Vec<bool>,
    /// It is there once a request has been made.
    pub requests: Option<Box<Requests<255, 255>>>,
    pub supplied: Supplied,
}

/// The data of the states. That of one which is not active means nothing.
#[derive(Clone)]
pub struct States {
    /// For each state, the time and the ticks for which it has been active.
    pub times: Vec<[u128; 2]>,
    /// For each timer: its delay, once an expression has been evaluated, and the periods that are spent.
    pub(super) timers: BTreeMap<TransitionId, (Option<u128>, u128)>,
    /// For each field, its value if it is a variable.
    pub variables: Vec<Json>,
    /// What is suspended, by its stack's owner and its level.
    levels: BTreeMap<(StateId, u32), States>,
}

/// What the game would supply, by the names that `set` has given.
#[derive(Clone, Default)]
pub struct Supplied(BTreeMap<String, Json>);

/// What a variable starts with.
pub(super) fn first_value(model: &Model, field: FieldId) -> Json {
    let default = model[field]
        .default
        .as_ref()
        .filter(|_| model[field].variable.is_some());
    default
        .and_then(|it| tokens::text(&it.tokens).parse().ok())
        .unwrap_or_default()
}

impl Machine {
    /// One that has not started.
    pub fn new(game: &Game<'_>) -> Self {
        Self {
            words: game.player.new_words(),
            states: States::new(game.model),
            remembered: BTreeMap::new(),
            saved: BTreeMap::new(),
            countdowns: vec![0; game.plan.countdowns.len()],
            signals: vec![
                false;
                game.model
                    .signals
                    .as_ref()
                    .map_or(0, |it| it.variants.len())
            ],
            requests: None,
            supplied: Supplied::default(),
        }
    }
}

impl States {
    fn new(model: &Model) -> Self {
        let variables = (0..model.fields.len()).map(|it| first_value(model, FieldId(it)));
        Self {
            times: vec![[0; 2]; model.states.len()],
            timers: BTreeMap::new(),
            variables: variables.collect(),
            levels: BTreeMap::new(),
        }
    }

    /// The time that a timer shows, and the time at which it is next due, if its delay is known.
    pub fn timer(&self, model: &Model, id: TransitionId) -> Option<[u128; 2]> {
        let (evaluated, spent) = self.timers.get(&id).copied().unwrap_or_default();
        let delay: u128 = match model[id].trigger.delay()? {
            Delay::Fixed(delay) => *delay,
            _ => evaluated?,
        };
        let timer = model.timer(id);
        Some([
            self.times[timer.state.0][usize::from(timer.in_ticks)],
            spent.saturating_add(delay),
        ])
    }

    /// Exchanges what is below `owner` with a level of its stack.
    pub(super) fn swap_level(&mut self, model: &Model, owner: StateId, level: u32) {
        let mut other: Self = self
            .levels
            .remove(&(owner, level))
            .unwrap_or_else(|| Self::new(model));
        let is_below = |state: StateId| model.is_below(state, owner);
        for state in model
            .subtree(owner)
            .filter(|&it| it != ROOT && is_below(it))
        {
            swap(&mut self.times[state.0], &mut other.times[state.0]);
            model[state]
                .fields
                .iter()
                .for_each(|it| swap(&mut self.variables[it.0], &mut other.variables[it.0]));
        }
        swap_where(&mut self.timers, &mut other.timers, |id| {
            is_below(model[*id].source)
        });
        swap_where(&mut self.levels, &mut other.levels, |(inner, _)| {
            is_below(*inner)
        });
        self.levels.insert((owner, level), other);
    }
}

/// Exchanges the `wanted` entries of `own` with all of `other`.
fn swap_where<K: Ord, V>(
    own: &mut BTreeMap<K, V>,
    other: &mut BTreeMap<K, V>,
    wanted: impl Fn(&K) -> bool,
) {
    let (leaving, staying) = std::mem::take(own)
        .into_iter()
        .partition(|(key, _)| wanted(key));
    *own = staying;
    own.append(other);
    *other = leaving;
}

/// The rest of `name`, if it is `whole` or names a part of it.
pub(super) fn part_of<'n>(name: &'n str, whole: &str) -> Option<&'n str> {
    name.strip_prefix(whole)
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl Supplied {
    pub fn get(&self, name: &str) -> Option<&Json> {
        self.0.get(name)
    }

    /// Each member of an object and each item of a list gets a name of its own too, as an accessor spells it.
    pub fn set(&mut self, name: &str, value: &Json) {
        self.0.retain(|other, _| part_of(other, name).is_none());
        match value {
            Json::Object(members) => members
                .iter()
                .for_each(|(key, it)| self.set(&format!("{name}.{key}"), it)),
            Json::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(at, it)| self.set(&format!("{name}[{at}]"), it)),
            _ => {}
        }
        let length: Option<usize> = value
            .as_array()
            .map(Vec::len)
            .or(value.as_str().map(str::len));
        self.0
            .extend(length.map(|it| (format!("{name}.len()"), it.into())));
        self.0
            .extend(length.map(|it| (format!("{name}.is_empty()"), (it == 0).into())));
        self.0.insert(name.to_owned(), value.clone());
    }

    /// Gives `to` all that is known of `from` and its parts.
    pub(super) fn copy(&mut self, from: &str, to: &str) {
        let parts = self.0.iter().filter_map(|(name, value)| {
            Some((format!("{to}{}", part_of(name, from)?), value.clone()))
        });
        let parts: Vec<(String, Json)> = parts.collect();
        self.0.extend(parts);
    }
}
