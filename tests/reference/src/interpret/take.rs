//! Taking the transitions that were chosen.

use std::rc::Rc;

use super::choose::{Change, Choice, Restore};
use super::commit::Built;
use super::stack::Stacking;
use super::{Configuration, Departure, Interpreter};
use crate::chart::{Clock, Delay, FieldId, Hook, ROOT, StateId, Trigger, Value};
use crate::coverage::Feature;
use crate::world::Line;

impl Choice<'_> {
    fn taken_in_do(&self) -> Option<FieldId> {
        match self.effects.last()? {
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
            self.note_choice(choice);
            if let Some(change) = &choice.change {
                exits.extend(self.exits(choice).iter().map(|&state| (state, change.to)));
            }
        }
        exits.sort_unstable();
        self.call.has_committed = (!exits.is_empty()).then_some(false);
        let completed = self.completed.clone();
        self.leave(&chosen);
        self.call.handled |= !chosen.is_empty();
        let before = Rc::new(self.now.clone());
        for &(state, _) in &exits {
            self.last_exit[state] = Some(before.clone());
        }
        for choice in &chosen {
            if let Some(transition) = choice.transition {
                self.take_signals(transition);
                self.start_cooldown(transition);
            }
            if choice.taken_in_do().is_none() {
                self.run_effect(choice);
            }
        }
        let mut entered = Vec::new();
        for choice in &chosen {
            if choice.taken_in_do().is_some() {
                self.coverage.note(Feature::TakenInDo);
                self.call.taken = Some(Vec::new());
                self.run_effect(choice);
            }
            if let Some(change) = &choice.change {
                entered.extend(self.change_state(choice, change, &before, &completed));
            }
        }
        entered.sort_unstable();
        self.enter(&entered);
        self.call.resumed.clear();
        self.call.has_committed = None;
    }

    /// Exits or suspends the states of each choice, last region first.
    fn leave(&mut self, chosen: &[Choice<'c>]) {
        let mut changes: Vec<_> = chosen
            .iter()
            .filter_map(|it| Some((self.exits(it), it.change.as_ref()?)))
            .collect();
        changes.sort_by_key(|it| it.1.reach.top);
        let mut unwound = Vec::new();
        for (exits, change) in changes.into_iter().rev() {
            for state in exits.into_iter().rev() {
                if change.stacking == Stacking::Push {
                    self.run_suspend_hooks(state);
                    self.owe_completions(state);
                } else {
                    self.exit(state, change.to);
                }
            }
            if let Stacking::Unwind(owner) = change.stacking
                && !unwound.contains(&owner)
            {
                unwound.push(owner);
                self.coverage.note(Feature::Unwind);
                self.exit_suspended(owner, change.to);
            }
        }
    }

    fn run_effect(&mut self, choice: &Choice) {
        for effect in &choice.effects {
            self.run_hook(effect, &choice.bindings);
        }
    }

    /// The values, the commit and `on_transition`. Returns the states that are to be entered, each with its `from`.
    fn change_state(
        &mut self,
        choice: &Choice,
        change: &Change,
        before: &Rc<Configuration>,
        completed: &[StateId],
    ) -> Vec<(StateId, StateId)> {
        let chart = self.chart;
        let exits = self.exits(choice);
        if change
            .values
            .iter()
            .any(|(_, value)| matches!(value, Value::Taken(_)))
        {
            self.call.taken.get_or_insert_default();
        }
        let mut moved = Vec::new();
        let mut given = self.restored(change, &chart.entered(change.reach, &change.wanted));
        (self.coverage).note_if(!given.is_empty(), Feature::FieldRestored);
        for &(field, value) in change.values {
            let ending = if change.stacking == Stacking::Push {
                &[]
            } else {
                &exits[..]
            };
            given.push(self.value(field, value, &choice.bindings, ending, &mut moved));
            self.coverage.note(Feature::FieldSupplied);
            (self.coverage).note_if(!chart.fields[field].has_default, Feature::FieldRequired);
        }
        let (mut entered, values) = match change.stacking {
            Stacking::Pop => Default::default(),
            _ => self.build(change, given),
        };
        moved.extend(self.call.taken.take().into_iter().flatten());
        match change.stacking {
            Stacking::Push => self.suspend(change.reach.top, completed),
            Stacking::Unwind(owner) => self.clear_stack(owner),
            Stacking::None | Stacking::Pop => {}
        }
        self.swap(&exits, &entered, values, &moved);
        self.call.has_committed = Some(true);
        for &state in &entered {
            self.visits[state].age = choice.late;
        }
        if change.stacking == Stacking::Pop {
            entered = self.resume(change.reach.top);
            self.call.resumed.extend(&entered);
        }
        self.coverage.note_if(choice.late > 0, Feature::CarriedOver);

        for &leaf in &exits {
            let region = chart.region(leaf);
            let ends_where_it_began = self.now.active[leaf];
            if self.leaf(before, region) == leaf && !ends_where_it_began {
                let from = before.clone();
                self.departures.push(Departure { region, leaf, from });
            }
        }
        let from = self.leaf(before, choice.source);
        if chart.on_transition {
            self.gate();
            self.coverage.note(Feature::MachineHook);
            self.world.log(Line::Transition(from, change.to));
        }
        entered.into_iter().map(|state| (state, from)).collect()
    }

    /// The fields that history or `previous` gives back.
    fn restored(&self, change: &Change, entered: &[StateId]) -> Vec<Built> {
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
                restored.extend(fields.map(|&field| Built::new(field, past.values[field])));
            }
        }
        restored
    }

    pub(super) fn exit(&mut self, state: StateId, next: StateId) {
        self.run_exit_hooks(state, next);
        self.owe_completions(state);
    }

    /// Those of all that `state` has suspended come first.
    pub(super) fn run_exit_hooks(&mut self, state: StateId, next: StateId) {
        self.coverage
            .note_if(!self.stacks[state].is_empty(), Feature::UnwoundByOwner);
        self.exit_suspended(state, next);
        self.run_hooks(
            &self.chart.states[state].exit,
            self.as_known_to(state, next),
        );
        if self.chart.on_exit && state != ROOT {
            self.gate();
            self.world.log(Line::Exit(state));
        }
    }

    /// If the transition that leaves `state` does not get to its commit, they are owed again.
    fn owe_completions(&mut self, state: StateId) {
        if self.chart.can_be_cut() {
            self.completed.extend(self.completed_by(state));
        }
    }

    /// Enters each state, and tells it where its transition came from.
    pub(super) fn enter(&mut self, states: &[(StateId, StateId)]) {
        let chart = self.chart;
        self.call.older = self.call.queue.len();
        for &(state, from) in states {
            if self.call.resumed.contains(&state) {
                self.run_hooks(&chart.states[state].resume, ROOT);
                continue;
            }
            let picked = self
                .call
                .picked
                .iter()
                .position(|it| Some(it.0) == chart.states[state].parent);
            if let Some((_, effects)) = picked.map(|at| self.call.picked.remove(at)) {
                self.coverage
                    .note_if(!effects.is_empty(), Feature::InitialDo);
                self.run_hooks(&effects, ROOT);
            }
            if chart.on_enter && state != ROOT {
                self.gate();
                self.world.log(Line::Enter(state));
            }
            self.run_hooks(&chart.states[state].enter, self.as_known_to(state, from));
            for index in 0..chart.states[state].transitions.len() {
                self.arm(state, index);
            }
            for outer in self
                .completed_by(state)
                .into_iter()
                .filter(|_| chart.is_imported)
            {
                self.completed.push(outer);
                self.complete_as_xstate(outer);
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
            Trigger::Every(_) => Feature::Every,
            Trigger::Error(_) | Trigger::Initial => return,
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
        coverage.note_if(transition.done_in.is_some(), Feature::DoneIn);
        coverage.note_if(transition.home != ROOT, Feature::InUsed);
        coverage.note_if(
            chart.uses_around(transition.home).count() > 1,
            Feature::InNestedUse,
        );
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
