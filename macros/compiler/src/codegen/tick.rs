//! The tick: polled transitions from the outside in, then the arbiter, then the `tick` hooks.

use super::method::{Inline, Method};
use super::scope::At;
use super::take::Flow;
use super::{Gen, number, private};
use crate::model::{Moment, ROOT, StateId, TransitionId, Trigger};
use crate::plan::Member;
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    pub(super) fn polls(&self, state: StateId) -> bool {
        self.plan.layout.has(state, Member::Time(state))
            || self
                .model
                .transitions_of(state)
                .any(|id| self.model[id].trigger.is_polled())
    }

    pub(super) fn tick_methods(&self) -> Tokens {
        let mut output: Tokens = self
            .model
            .state_ids()
            .filter(|&state| self.polls(state))
            .map(|state| self.poll_method(state))
            .collect();
        let (begin, clear) = (self.begin_tick(), self.clear_signals());
        let mut body = self.ensure_running(&|leaf| {
            let tick = self.ticks_straight().then(|| self.leaf_tick(leaf))?;
            Some(quote!(#begin #tick #clear))
        });
        body.extend(begin);
        if let Some((tick, methods)) = self.straight_tick() {
            body.extend(tick);
            output.extend(methods);
        } else if !self.tracks_entries {
            // Only leaves have `tick` hooks and nothing comes between, so one pass does it all.
            body.extend(self.poll_walk(ROOT, &|state| self.run_hook(state, Moment::Tick)));
        } else {
            body.extend(self.poll_walk(ROOT, &|_| Tokens::new()));
            let settle = self.settle();
            body.extend(settle);
            if let Some((method, ring)) = self.ring_alarms() {
                output.extend(method);
                body.extend(ring);
            }
            body.extend(
                self.run_arbiter()
                    .map(|arbitrate| quote!(#arbitrate #settle)),
            );
            let mut hooks = self.hook_walk(ROOT);
            if self.model.exits_on_finish() && !hooks.is_empty() {
                hooks = quote!(if !self.is_finished() { #hooks });
            }
            body.extend(Tokens::join(&[hooks, settle]));
        }
        output.extend(self.method(
            Method {
                ticks: true,
                inline: Inline::Always,
                ..Method::new(format_ident!("__tick"), ROOT)
            },
            quote!(#body #clear),
        ));
        output
    }

    pub(super) fn begin_tick(&self) -> Tokens {
        let (clock, elapsed) = (&self.clock, &self.signature.elapsed);
        quote!(__call.begin_tick(<#clock as __rt::Clock>::measure(#elapsed));)
    }

    /// One polled transition.
    pub(super) fn poll(&self, id: TransitionId, flow: &Flow) -> Tokens {
        let at = At::new(self.model[id].source, true);
        match &self.model[id].trigger {
            Trigger::Signal(pattern) => self.poll_signal(id, pattern, &at, flow),
            Trigger::After(delay) => {
                let (before, due) = self.due(id, delay);
                [before, self.guarded(id, Some(due), &at, flow)]
                    .into_iter()
                    .collect()
            }
            _ => self.guarded(id, None, &at, flow),
        }
    }

    /// A method that checks one state's list, and returns whether that changed state.
    fn poll_method(&self, state: StateId) -> Tokens {
        let flow = Flow {
            changed: quote!(return true;),
            passed: Tokens::new(),
            ..Flow::always(&quote!(return false;))
        };
        let mut body = self.advance_timer(state);
        let room = self.settles.then(|| {
            quote!(if __call.overflowed() {
                return false;
            })
        });
        let with_rules = || {
            let first = self.first_rule(&quote!(&mut __rt::None), true);
            quote!(if !__list.is_empty() { match #first { __rt::rules::Taken::None => {} __taken => return __taken == __rt::rules::Taken::Changed } })
        };
        let compiled = |ids: &[TransitionId]| {
            ids.iter()
                .flat_map(|&id| [room.unwrap_or_default(), self.poll(id, &flow)])
                .collect()
        };
        let polled = self.transitions_where(state, |_, trigger| trigger.is_polled());
        body.extend(self.list((state, "polled"), &polled, with_rules, compiled));
        self.method(
            Method {
                ticks: true,
                inline: Inline::Always,
                returns: quote!(-> __rt::bool),
                ..Method::new(private("poll", state.0), state)
            },
            quote!(#body false),
        )
    }

    /// Whether the active `state` was active when the tick began.
    pub(super) fn is_old(&self, state: StateId) -> Tokens {
        let (lane, depth) = (
            number(self.model[state].lane.0),
            number(self.model[state].depth),
        );
        quote!(__call.is_old(#lane, #depth))
    }

    /// Polls `state` and what is active below it, with `stayed`'s code for a leaf that is not left.
    pub(super) fn poll_walk(&self, state: StateId, stayed: &dyn Fn(StateId) -> Tokens) -> Tokens {
        let model = self.model;
        let mut below = self.each_child(state, &|child| self.polls(child), &mut |child| {
            let walk = self.poll_walk(child, stayed);
            if walk.is_empty() || !model.is_parallel(state) || model[state].children[0] == child {
                return walk;
            }
            // An earlier region may have left this one, or finished the machine.
            let (old, unfinished) = (
                self.is_old(child),
                (model.is_parallel(ROOT) && model.can_complete(ROOT))
                    .then(|| quote!(&&!self.is_finished())),
            );
            quote!(if #old #unfinished { #walk })
        });
        if model[state].children.is_empty() {
            below = stayed(state);
        }
        if !self.polls(state) {
            return below;
        }
        let poll = self.invoke(&private("poll", state.0), true, &Tokens::new());
        if below.is_empty() {
            quote!(#poll;)
        } else {
            quote!(if !#poll { #below })
        }
    }

    pub(super) fn hook_walk(&self, state: StateId) -> Tokens {
        self.hooks_where(state, &|_| true)
    }

    /// Runs the `tick` hooks of the `wanted` states, at and below `state`, that are not new.
    pub(super) fn hooks_where(&self, state: StateId, wanted: &dyn Fn(StateId) -> bool) -> Tokens {
        if !wanted(state) {
            return Tokens::new();
        }
        let below = self.each_child(
            state,
            &|child| self.has_hook(child, Moment::Tick),
            &mut |child| self.hooks_where(child, wanted),
        );
        let (own, old) = (self.run_hook(state, Moment::Tick), self.is_old(state));
        if own.is_empty() {
            below
        } else {
            quote!(if #old { #own #below })
        }
    }
}
