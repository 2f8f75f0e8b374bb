//! A state's transitions, in the order that XState tries them.

use std::cmp::Reverse;

use super::{Translator, events};
use crate::front::xstate::config::{self, Kind, Text};
use crate::names::{ident, snake_case};
use crate::source::Loc;
use crate::syntax::{Code, Delay, Item, Transition, Trigger};

impl Translator<'_> {
    pub(super) fn transitions(&mut self, source: usize) -> Vec<Item> {
        let state = &self.chart.states[source];
        let mut list = Vec::new();
        let mut handlers: Vec<(String, &Loc, &[config::Transition])> = Vec::new();
        if let Some(first) = state.on_done.first() {
            if source == 0 || !self.events.completing.contains(&source) {
                let why = match source {
                    0 => "the machine has finished by then; ask `is_finished()`",
                    _ => "a state is done when it enters a child with `\"type\": \"final\"`",
                };
                self.diags
                    .warning(&first.loc, "this `onDone` is never taken")
                    .help(why);
            }
            handlers.push((events::done_event(state), &first.loc, &state.on_done));
        }
        for invoke in &state.invokes {
            for (kind, candidates) in &invoke.events {
                handlers.push((
                    events::invoke_event(invoke, *kind),
                    &invoke.id.loc,
                    candidates,
                ));
            }
        }
        for after in &state.after {
            let event = events::after_event(state, &after.key);
            handlers.push((event, &after.key.loc, &after.candidates));
        }
        handlers.extend(
            (state.on.iter()).map(|on| (on.key.text.clone(), &on.key.loc, &*on.candidates)),
        );
        // An event's own name comes first, and then the wildcards from the narrowest.
        handlers.sort_by_key(|(key, ..)| events::is_wildcard(key).then_some(Reverse(key.len())));

        for (key, loc, candidates) in handlers {
            let trigger = Trigger::Event(self.events.pattern(&key, loc));
            for candidate in candidates {
                list.extend(self.transition(source, trigger.clone(), candidate));
            }
        }
        for candidate in &state.always {
            list.extend(self.transition(source, Trigger::Always, candidate));
        }
        list
    }

    fn transition(
        &mut self,
        source: usize,
        trigger: Trigger,
        written: &config::Transition,
    ) -> Option<Item> {
        let chart = self.chart;
        let guard = (written.guard.as_ref()).map(|guard| self.condition(source, guard));
        let mut effects = self.effects(&written.actions);
        let mut targets: Vec<(usize, &Loc)> = (written.targets.iter())
            .filter_map(|target| Some((chart.target(source, target, self.diags)?, &target.loc)))
            .collect();
        if targets.len() < written.targets.len() {
            return None;
        }
        let root = &chart.states[0];
        let restarts = source != 0 && matches!(targets[..], [(0, _)]);
        // XState would start the root's timers and work again, and leave the old ones running.
        let is_busy = !root.after.is_empty() || !root.invokes.is_empty();
        let mut reenter = written.reenter || (restarts && is_busy);
        if restarts && !reenter {
            // XState starts the machine over: the root does not exit, but its `entry` runs again.
            let loc = targets[0].1;
            targets = match root.kind {
                Kind::Parallel => chart.substates(0).map(|region| (region, loc)).collect(),
                _ => self.defaults[0].iter().map(|&state| (state, loc)).collect(),
            };
            reenter = true;
            effects.extend(self.effects(&root.entry));
            if let Some(initial) = &root.default {
                effects.extend(self.effects(&initial.actions));
            }
        }
        Some(Item::Transition(Box::new(Transition {
            trigger,
            guard,
            target: self.target(&targets, reenter),
            cooldown: None,
            effects,
            loc: written.loc.clone(),
        })))
    }
}

/// A number of milliseconds, or the constant that holds one: `retryDelay` is `RETRY_DELAY`.
pub fn delay(key: &Text) -> Delay {
    let text = key.text.trim();
    if let Ok(milliseconds) = text.parse::<f64>()
        && milliseconds.is_finite()
    {
        return Delay::Time((milliseconds * 1e6).round() as u128);
    }
    let is_constant = text.starts_with(|c: char| c.is_ascii_uppercase())
        && text
            .chars()
            .all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    let mut name = match is_constant {
        true => text.to_owned(),
        false => snake_case(text).to_uppercase(),
    };
    name.retain(unicode_ident::is_xid_continue);
    Delay::Rust(Code {
        tokens: crate::tokens::one(ident(&name, key.loc.span())),
        loc: key.loc.clone(),
    })
}
