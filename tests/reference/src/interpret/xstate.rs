//! What an imported chart does differently, as `docs/xstate.md` words it.

use std::cmp::Reverse;

use super::choose::{Check, Choice, matches};
use super::{Event, Interpreter};
use crate::chart::{Delay, Pattern, ROOT, StateId, Trigger};
use crate::coverage::Feature;

impl<'c> Interpreter<'c> {
    pub(super) fn choose_as_xstate(&mut self, event: Event) -> Vec<Choice<'c>> {
        let mut chosen = Vec::new();
        for choice in self.takers(ROOT, event) {
            self.add_unless_beaten(&mut chosen, choice);
        }
        chosen
    }

    /// A state is asked only if nothing below it takes the event, and `*` comes last.
    fn takers(&mut self, state: StateId, event: Event) -> Vec<Choice<'c>> {
        let written = &self.chart.states[state];
        let mut below = Vec::new();
        for &child in &written.children {
            if self.now.active[child] {
                below.extend(self.takers(child, event));
            }
        }
        if !below.is_empty() {
            return below;
        }
        let any = Trigger::Event(Pattern::Any);
        let is_named = |trigger: Trigger| match (trigger, event) {
            (Trigger::Event(pattern), Event::Sent(sent)) => {
                trigger != any && matches(pattern, sent)
            }
            (Trigger::Done, _) => event == Event::Done(state),
            (Trigger::After(Delay::Fixed(delay)), _) => event == Event::After(state, delay),
            _ => false,
        };
        let named = written.transitions.iter().filter(|it| is_named(it.trigger));
        let wild = written.transitions.iter().filter(|it| it.trigger == any);
        for transition in named.chain(wild) {
            if let Check::Enabled(choice) = self.check(state, transition, 0) {
                let is_own = transition.trigger == any && !matches!(event, Event::Sent(_));
                self.coverage.note_if(is_own, Feature::ImportedWildcard);
                return vec![*choice];
            }
        }
        Vec::new()
    }

    pub(super) fn settle_as_xstate(&mut self) {
        let mut rests = false;
        while self.may_start_transition() {
            let mut chosen = match std::mem::take(&mut rests) {
                true => Vec::new(),
                false => self.choose_upwards(Trigger::Always, None),
            };
            chosen.retain(|choice| self.call.is_awake || self.leads_elsewhere(choice));
            if !chosen.is_empty() {
                let before = self.active();
                if self.count_step() {
                    self.call.is_awake = true;
                    self.take(chosen);
                }
                rests = before == self.active();
                self.coverage.note_if(rests, Feature::ImportedAlwaysRests);
            } else if let Some(event) = self.call.queue.pop_front() {
                if self.count_step() {
                    self.call.is_awake = true;
                    self.offer(event);
                }
            } else {
                break;
            }
        }
        self.call.is_awake = false;
        if !self.call.overflowed {
            self.completed.clear();
        }
        if std::mem::take(&mut self.call.is_finishing) && self.is_finished() {
            self.coverage.note(Feature::ImportedFinish);
            self.exit_all();
        }
    }

    fn leads_elsewhere(&self, choice: &Choice) -> bool {
        let mut wanted = choice.change.iter().flat_map(|change| &change.targets);
        wanted.any(|&state| !self.now.active[state])
    }

    /// Sends the event of each delay that has passed, the earliest first, and of equals the oldest.
    pub(super) fn ring_alarms(&mut self) {
        while self.may_start_transition() {
            let stayed = self.chart.ids().filter(|&state| self.has_stayed(state));
            let due = stayed.flat_map(|state| {
                let visit = &self.visits[state];
                let delays = visit.delays.iter().flatten();
                delays.filter_map(move |&it| {
                    Some((Reverse((visit.age.checked_sub(it)?, visit.age)), state, it))
                })
            });
            let Some((_, state, delay)) = due.min() else {
                return;
            };
            for waiting in &mut self.visits[state].delays {
                waiting.take_if(|it| *it == delay);
            }
            self.coverage.note(Feature::ImportedAfter);
            self.call.is_awake = true;
            self.offer(Event::After(state, delay));
            self.settle();
        }
    }

    /// Follows the entry that completes `state`.
    pub(super) fn complete_as_xstate(&mut self, state: StateId) {
        let chart = self.chart;
        // An event that can have no effect takes no room in the queue.
        let mut triggers = chart.transitions().map(|it| it.trigger);
        let is_heard = triggers
            .any(|it| matches!(it, Trigger::Always | Trigger::Event(Pattern::Any)))
            || chart.states[state]
                .transitions
                .iter()
                .any(|it| it.trigger == Trigger::Done);
        if state == ROOT {
            self.call.is_finishing = true;
        } else if is_heard {
            if chart.is_parallel(state) {
                // Of the regions that end in one step, only the last raises it.
                let mut new = self
                    .call
                    .queue
                    .split_off(self.call.older.min(self.call.queue.len()));
                new.retain(|&it| it != Event::Done(state));
                self.call.queue.extend(new);
            }
            self.coverage.note(Feature::ImportedDone);
            self.raise(Event::Done(state));
        }
    }

    pub(super) fn raise_owed_completions(&mut self) {
        for state in self.chart.ids() {
            if self.completed.contains(&state) && self.is_complete(state) && !self.is_finished() {
                self.complete_as_xstate(state);
            }
        }
    }
}
