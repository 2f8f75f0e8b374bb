//! The values of the states that are entered, and the moment at which those become active.

use super::choose::Change;
use super::code::Bindings;
use super::{Interpreter, Visit};
use crate::chart::{FieldId, Number, ROOT, StateId, Target, Trigger, Value};
use crate::coverage::Feature;
use crate::world::note_drop;

/// The value for a field of a state that is being entered.
#[derive(Clone, Copy)]
pub struct Built {
    pub field: FieldId,
    pub value: u32,
    /// Whether its drop will leave a trace, as that of a field which has moved may.
    is_seen: bool,
}

impl Built {
    pub fn new(field: FieldId, value: u32) -> Self {
        Self {
            field,
            value,
            is_seen: false,
        }
    }
}

impl Interpreter<'_> {
    /// Drops a field for `take!`.
    pub(super) fn consume(&mut self, field: FieldId) {
        self.drop_field(field);
        self.call.taken.get_or_insert_default().push(field);
    }

    pub(super) fn drop_field(&mut self, field: FieldId) {
        if self.seen[field] {
            note_drop(self.now.values[field]);
        }
    }

    /// A value in a target's braces. A bare field that `exits` take away joins `moved`.
    pub(super) fn value(
        &mut self,
        field: FieldId,
        value: Value,
        bindings: &Bindings,
        exits: &[StateId],
        moved: &mut Vec<FieldId>,
    ) -> Built {
        let mut is_seen = false;
        let value = match value {
            Value::Made(roll) => {
                self.gate();
                let shown = self.number(roll.shown, bindings);
                self.world.make(roll.label, shown).n
            }
            Value::Gift => {
                self.coverage.note(Feature::PayloadMoved);
                bindings.payload
            }
            Value::Taken(source) => {
                self.coverage.note(Feature::FieldTaken);
                self.consume(source);
                self.now.values[source] + 1
            }
            Value::Bare(source) => {
                let state = self.chart.fields[source].state;
                if state != ROOT && exits.contains(&state) {
                    self.coverage.note(Feature::FieldMoved);
                    moved.push(source);
                    is_seen = self.seen[source];
                } else {
                    self.coverage.note(Feature::FieldCloned);
                }
                self.number(Number::Field(source), bindings)
            }
        };
        Built {
            field,
            value,
            is_seen,
        }
    }

    /// Goes down the states that a change enters. Each gets the defaults of the fields that are not among
    /// `values`, and then picks its child if it has an `initial =>`. Returns those states, and all the values.
    pub(super) fn build(
        &mut self,
        change: &Change,
        mut values: Vec<Built>,
    ) -> (Vec<StateId>, Vec<Built>) {
        let chart = self.chart;
        let mut wanted = change.wanted.clone();
        for state in chart.ids() {
            let is_entered = chart.entered(change.reach, &wanted).contains(&state);
            for &field in chart.states[state]
                .fields
                .iter()
                .filter(|_| is_entered && state != ROOT)
            {
                if values.iter().all(|it| it.field != field) {
                    assert!(chart.fields[field].has_default, "a field has no value");
                    self.coverage.note(Feature::FieldDefault);
                    self.gate();
                    values.push(Built::new(
                        field,
                        self.world.make(chart.fields[field].label, 0).n,
                    ));
                }
            }
            if (is_entered || state == change.reach.top) && chart.is_left_to_pick(state, &wanted) {
                wanted.extend(self.pick(state, &mut values));
            }
        }
        (chart.entered(change.reach, &wanted), values)
    }

    /// Runs the tree and the values of the `initial =>` of `state`, and returns its targets.
    fn pick(&mut self, state: StateId, values: &mut Vec<Built>) -> Vec<StateId> {
        let mut transitions = self.chart.states[state].transitions.iter();
        let initial = transitions
            .find(|it| it.trigger == Trigger::Initial)
            .expect("it picks");
        let mut bindings = Bindings::default();
        bindings.built.clone_from(values);
        let leaf = initial
            .target
            .as_ref()
            .and_then(|tree| self.decide(tree, &mut bindings));
        let Some((Target::States(entry), effect)) = leaf else {
            unreachable!("it always leads to states")
        };
        for &(field, value) in &entry.values {
            values.push(self.value(field, value, &bindings, &[], &mut Vec::new()));
        }
        self.coverage.note(Feature::Picked);
        let effects = effect.into_iter().chain(&initial.effect).cloned();
        self.call.picked.push((state, effects.collect()));
        entry.states.clone()
    }

    /// The commit. The fields that are `gone` do not drop, and nor do the root's.
    pub(super) fn swap(
        &mut self,
        exits: &[StateId],
        entered: &[StateId],
        values: Vec<Built>,
        gone: &[FieldId],
    ) {
        let chart = self.chart;
        for &state in exits {
            self.clear_stack(state);
        }
        for &state in exits {
            for &field in chart.states[state]
                .fields
                .iter()
                .filter(|it| state != ROOT && !gone.contains(it))
            {
                self.drop_field(field);
            }
            self.now.active[state] = false;
        }
        for Built {
            field,
            value,
            is_seen,
        } in values
        {
            self.now.values[field] = value;
            self.seen[field] = is_seen;
        }
        for &state in entered {
            self.now.active[state] = true;
            self.visits[state] = Visit::new(&chart.states[state].transitions, 0);
        }
        self.call.entered.extend(entered);
        self.completed.retain(|state| !exits.contains(state));
        for &state in entered.iter().filter(|_| !chart.is_imported) {
            self.completed.extend(self.completed_by(state));
        }
        self.call.changed |= !exits.is_empty() || !entered.is_empty();
        if !entered.is_empty() {
            self.kept.iter_mut().for_each(|it| it.is_due = true);
        }
    }

    /// If `state` is final: its parent, and each parallel state whose last region that was.
    pub(super) fn completed_by(&self, state: StateId) -> Vec<StateId> {
        let chart = self.chart;
        let above = chart
            .upwards(state)
            .skip(1)
            .enumerate()
            .filter(|_| chart.is_final(state));
        let completed = above.take_while(|&(height, outer)| {
            height == 0 || (chart.is_parallel(outer) && self.is_complete(outer))
        });
        completed.map(|(_, outer)| outer).collect()
    }
}
