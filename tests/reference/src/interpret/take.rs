//! Taking the transitions that were chosen.

use std::rc::Rc;

use super::choose::{Change, Choice, Restore};
use super::code::Bindings;
use super::{Configuration, Departure, Interpreter, Visit};
use crate::chart::{Clock, Delay, FieldId, Hook, ROOT, StateId, Trigger, Value};
use crate::coverage::Feature;
use crate::world::{Line, note_drop};

impl<'c> Choice<'c> {
    fn effect(&self) -> Option<&'c Hook> {
        self.transition?.effect.as_ref()
    }

    fn taken_in_do(&self) -> Option<FieldId> {
        match self.effect()? {
            Hook::Code(code) => code.taken,
            Hook::Actions(_) => None,
        }
    }
}

impl<'c> Interpreter<'c> {
    pub(super) fn exits(&self, choice: &Choice) -> Vec<StateId> {
        let reach = choice.change.as_ref().map(|change| change.reach);
        let mut exits = self.active();
        exits.retain(|&state| reach.is_some_and(|reach| reach.covers(self.chart, state)));
        exits
    }

    pub(super) fn take(&mut self, chosen: Vec<Choice<'c>>) {
        (self.coverage).note_if(chosen.len() > 1, Feature::SeveralChosen);
        let mut exits = Vec::new();
        for choice in &chosen {
            self.call.handled = true;
            self.note_choice(choice);
            if let Some(change) = &choice.change {
                exits.extend(self.exits(choice).iter().map(|&state| (state, change.to)));
            }
        }
        exits.sort_unstable();
        for &(state, next) in exits.iter().rev() {
            self.exit(state, next);
        }
        let before = Rc::new(self.now.clone());
        for &(state, _) in &exits {
            self.last_exit[state] = Some(before.clone());
        }
        for choice in chosen.iter().filter(|c| c.taken_in_do().is_none()) {
            self.run_effect(choice);
        }
        let mut entered = Vec::new();
        for choice in &chosen {
            if choice.taken_in_do().is_some() {
                self.coverage.note(Feature::TakenInDo);
                self.run_effect(choice);
            }
            if let Some(change) = &choice.change {
                entered.extend(self.change_state(choice, change, &before));
            }
        }
        entered.sort_unstable();
        self.enter(&entered);
    }

    fn run_effect(&mut self, choice: &Choice) {
        if let Some(effect) = choice.effect() {
            self.run_hook(effect, &choice.bindings);
        }
    }

    /// The values, the commit and `on_transition`. Returns the states that are to be entered.
    fn change_state(
        &mut self,
        choice: &Choice,
        change: &Change,
        before: &Rc<Configuration>,
    ) -> Vec<StateId> {
        let chart = self.chart;
        let exits = self.exits(choice);
        let entered = chart.entered(change.reach, &change.wanted);
        let mut consumed = Vec::from_iter(choice.taken_in_do());
        let mut given = self.restored(change, &entered);
        (self.coverage).note_if(!given.is_empty(), Feature::FieldRestored);
        for &(field, value) in change.values {
            let value = self.value(value, &choice.bindings, &exits, &mut consumed);
            self.coverage.note(Feature::FieldSupplied);
            (self.coverage).note_if(!chart.fields[field].has_default, Feature::FieldRequired);
            given.push((field, value));
        }
        self.commit(&exits, &entered, &given, &consumed);

        for &leaf in &exits {
            let region = chart.region(leaf);
            let ends_where_it_began = self.now.active[leaf];
            if self.leaf(before, region) == leaf && !ends_where_it_began {
                let from = before.clone();
                self.departures.push(Departure { region, leaf, from });
            }
        }
        if chart.on_transition {
            let from = self.leaf(before, choice.source);
            self.coverage.note(Feature::MachineHook);
            self.world.log(Line::Transition(from, change.to));
        }
        entered
    }

    /// The fields that history or `previous` gives back.
    fn restored(&self, change: &Change, entered: &[StateId]) -> Vec<(FieldId, u32)> {
        let mut restored = Vec::new();
        for &state in entered {
            let past = match &change.restore {
                Restore::History(of) if change.wanted.contains(&state) => {
                    self.last_exit[*of].as_ref()
                }
                Restore::Previous(left) if state == left.leaf => Some(&left.from),
                Restore::Previous(_) => self.last_exit[state].as_ref(),
                _ => None,
            };
            if let Some(past) = past.filter(|_| state != ROOT) {
                let fields = self.chart.states[state].fields.iter();
                restored.extend(fields.map(|&field| (field, past.values[field])));
            }
        }
        restored
    }

    fn value(
        &mut self,
        value: Value,
        bindings: &Bindings,
        exits: &[StateId],
        consumed: &mut Vec<FieldId>,
    ) -> u32 {
        match value {
            Value::Made(roll) => {
                let shown = self.number(roll.shown, bindings);
                self.world.make(roll.label, shown).n
            }
            Value::Gift => {
                self.coverage.note(Feature::PayloadMoved);
                bindings.payload
            }
            Value::Taken(field) => {
                self.coverage.note(Feature::FieldTaken);
                consumed.push(field);
                note_drop(self.now.values[field]);
                self.now.values[field] + 1
            }
            Value::Bare(field) => {
                let state = self.chart.fields[field].state;
                if state != ROOT && exits.contains(&state) {
                    self.coverage.note(Feature::FieldMoved);
                    consumed.push(field);
                } else {
                    self.coverage.note(Feature::FieldCloned);
                }
                self.now.values[field]
            }
        }
    }

    /// Makes the defaults of the fields that are not `given`, and then swaps the states. The
    /// root's fields take no part.
    pub(super) fn commit(
        &mut self,
        exits: &[StateId],
        entered: &[StateId],
        given: &[(FieldId, u32)],
        consumed: &[FieldId],
    ) {
        let chart = self.chart;
        let fields_of = |states: &[StateId]| -> Vec<FieldId> {
            let states = states.iter().filter(|&&state| state != ROOT);
            states
                .flat_map(|&id| chart.states[id].fields.clone())
                .collect()
        };
        let mut values = given.to_vec();
        for field in fields_of(entered) {
            if given.iter().all(|&(other, _)| other != field) {
                assert!(chart.fields[field].has_default, "a field has no value");
                self.coverage.note(Feature::FieldDefault);
                values.push((field, self.world.make(chart.fields[field].label, 0).n));
            }
        }
        for field in fields_of(exits) {
            if !consumed.contains(&field) {
                note_drop(self.now.values[field]);
            }
        }
        for (field, value) in values {
            self.now.values[field] = value;
        }
        for &state in exits {
            self.now.active[state] = false;
        }
        for &state in entered {
            self.now.active[state] = true;
        }
        self.completed.retain(|state| !exits.contains(state));
        self.call.changed |= !exits.is_empty() || !entered.is_empty();
    }

    pub(super) fn exit(&mut self, state: StateId, next: StateId) {
        self.run_hooks(&self.chart.states[state].exit, next);
        if self.chart.on_exit && state != ROOT {
            self.world.log(Line::Exit(state));
        }
    }

    pub(super) fn enter(&mut self, states: &[StateId]) {
        let chart = self.chart;
        self.call.older = self.call.queue.len();
        for &state in states {
            if chart.on_enter && state != ROOT {
                self.world.log(Line::Enter(state));
            }
            self.run_hooks(&chart.states[state].enter, ROOT);
            let delays = chart.states[state]
                .transitions
                .iter()
                .map(|transition| match transition.trigger {
                    Trigger::After(Delay::Fixed(delay)) => Some(delay),
                    Trigger::After(Delay::Computed { label }) => {
                        Some(self.world.roll(label, 0) * chart.clock.grain())
                    }
                    _ => None,
                });
            let delays = delays.collect();
            self.visits[state] = Visit { age: 0, delays };
            self.call.entered.push(state);
            if chart.is_final(state) {
                // Its parent, and each parallel state whose last region that was.
                for (height, outer) in chart.upwards(state).enumerate().skip(1) {
                    if height > 1 && !(chart.is_parallel(outer) && self.is_complete(outer)) {
                        break;
                    }
                    self.completed.push(outer);
                    if chart.is_imported {
                        self.complete_as_xstate(outer);
                    }
                }
            }
        }
    }

    fn note_choice(&mut self, choice: &Choice) {
        let (chart, coverage) = (self.chart, &mut self.coverage);
        let Some(transition) = choice.transition else {
            return;
        };
        coverage.note(match transition.trigger {
            Trigger::When => Feature::When,
            Trigger::Decide => Feature::Decide,
            Trigger::Signal(_) => Feature::Signal,
            Trigger::After(Delay::Fixed(_)) => Feature::FixedTimer,
            Trigger::After(Delay::Computed { .. }) => Feature::ComputedTimer,
            Trigger::Event(_) => Feature::Event,
            Trigger::Done => Feature::Done,
            Trigger::Always => Feature::Always,
        });
        if let Trigger::After(_) = transition.trigger {
            coverage.note(match chart.clock {
                Clock::Ticks => Feature::TimerInTicks,
                Clock::F32 => Feature::TimerInF32,
                Clock::F64 => Feature::TimerInF64,
                Clock::Duration => Feature::TimerInDuration,
                Clock::U8 => Feature::TimerInU8,
                Clock::U32 => Feature::TimerInU32,
            });
        }
        coverage.note_if(transition.template.is_some(), Feature::Template);
        let Some(Change { reach, targets, .. }) = &choice.change else {
            return coverage.note(match transition.target {
                Some(_) => Feature::Stay,
                None => Feature::Targetless,
            });
        };
        coverage.note_if(targets.len() > 1, Feature::SeveralTargets);
        coverage.note_if(chart.is_parallel(ROOT), Feature::ParallelRoot);
        if targets.contains(&reach.top) {
            coverage.note(Feature::SelfOrAncestor);
        } else if reach.with_top && reach.top == choice.source {
            coverage.note(Feature::Reenter);
        } else if reach.with_top {
            coverage.note(Feature::BetweenRegions);
        }
    }
}
