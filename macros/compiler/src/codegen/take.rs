//! Taking a transition, phase by phase.

use super::scope::{At, tests_in};
use super::walk::{Departure, Walk};
use super::{Gen, number};
use crate::model::{MachineMoment, Piece, StateId, TransitionId, Trigger};
use crate::plan::{Below, Change, Entry, Next, Outcome, OutcomeId, Scope, Skip};
use crate::quote::{Tokens, quote};

/// What the surrounding code does after each kind of outcome.
pub(super) struct Flow {
    pub changed: Tokens,
    pub stayed: Tokens,
    /// After a transition with no target.
    pub passed: Tokens,
    pub skipped: Tokens,
    /// Statements that run before anything is taken.
    pub admit: Tokens,
}

impl Flow {
    /// The same statement after every outcome.
    pub fn always(then: &Tokens) -> Self {
        Self {
            changed: *then,
            stayed: *then,
            passed: *then,
            skipped: *then,
            admit: Tokens::new(),
        }
    }
}

impl Gen<'_, '_> {
    /// The decision of a transition whose guard has passed, with each outcome taken on the spot.
    pub(super) fn take_decision(&self, id: TransitionId, at: &At, flow: &Flow) -> Tokens {
        self.decide(&self.plan.decisions[id.0], at, &mut |outcome, at| {
            self.take(outcome, at, flow)
        })
    }

    fn take(&self, id: OutcomeId, at: &At, flow: &Flow) -> Tokens {
        let outcome = &self.plan[id];
        let mut output = self
            .skip_test(outcome)
            .map(|skips| {
                let skipped = &flow.skipped;
                quote!(if #skips { #skipped })
            })
            .unwrap_or_default();
        if let Some(rests) = self.rest_test(outcome) {
            let stayed = &flow.stayed;
            output.extend(quote!(if #rests { #stayed }));
        }
        output.extend(Tokens::join(&[flow.admit, self.mark_fired(outcome)]));
        let Some(change) = &outcome.change else {
            output.extend(Tokens::join(&[
                self.act(outcome, at),
                *if outcome.ends_list {
                    &flow.stayed
                } else {
                    &flow.passed
                },
            ]));
            return output;
        };
        let acts = !self.model[outcome.transition].effects.is_empty();
        if let Some(to) = self.hop(outcome, change).filter(|_| !acts) {
            let (from, id) = (self.model[outcome.transition].source, outcome.transition);
            let [from, id, to] = [from.0, id.0, to.0].map(number);
            let hop = quote!(__call.hopped(#from, #id, #to););
            output.extend(Tokens::join(&[
                self.commit(outcome, change, at),
                hop,
                self.renew(change.scope),
            ]));
        } else {
            let captures = self
                .captures(change)
                .into_iter()
                .map(|(local, value)| quote!(let #local = #value;));
            output.extend(
                self.ends(outcome, change)
                    .map(|ends| quote!(let (__from, __next) = #ends;)),
            );
            output.extend(Tokens::join(&[
                super::scope::blamed_on(&at.bound, self.exits(outcome, change)),
                captures.collect(),
                self.act(outcome, at),
                self.commit(outcome, change, at),
            ]));
            output.extend(Tokens::join(&[
                self.after_commit(change),
                self.entries(change),
            ]));
        }
        output.extend(flow.changed);
        output
    }

    /// The target of a move between two leaves with no hooks between them, which one report
    /// serves. Most transitions of a large machine are like that, and rustc's time goes by the token.
    pub(super) fn hop(&self, outcome: &Outcome<'_>, change: &Change<'_>) -> Option<StateId> {
        let transition = &self.model[outcome.transition];
        let (from, Below::Child(to)) = (transition.source, &change.entry.below) else {
            return None;
        };
        let is_leaf = |state: StateId| {
            self.model[state].children.is_empty()
                && self.model[state].parent == Some(change.scope.top)
        };
        let is_quiet = || {
            let hooks = self.exit_work(from).is_empty()
                && self.enter_work(to.state).is_empty()
                && !self.has_machine_hook(MachineMoment::Transition);
            hooks && self.captures(change).is_empty()
        };
        (!change.scope.inclusive && is_leaf(from) && is_leaf(to.state) && is_quiet())
            .then_some(to.state)
    }

    /// Whether the outcome is skipped because the machine is already where it leads.
    pub(super) fn skip_test(&self, outcome: &Outcome<'_>) -> Option<Tokens> {
        match &outcome.change.as_ref()?.skip {
            Skip::Never => None,
            Skip::Active(states) => {
                let each = states.iter().map(|&state| self.is_active(state));
                Some(quote!(#(#each)&&*))
            }
            Skip::Recalled(memory) => {
                let (below, leaf) = (
                    self.recalls(*memory, self.model[outcome.transition].source),
                    self.recalled(*memory),
                );
                Some(quote!(#below && self.is_in(#leaf)))
            }
        }
    }

    /// Whether any hook is told where a transition comes from or goes.
    pub(super) fn tells_ends(&self) -> bool {
        self.passes_next || self.has_machine_hook(MachineMoment::Transition)
    }

    /// `(from, next)`, to be evaluated before anything exits.
    pub(super) fn ends(&self, outcome: &Outcome<'_>, change: &Change<'_>) -> Option<Tokens> {
        if !self.tells_ends() {
            return None;
        }
        let next = match change.next {
            Next::State(state) => self.state(state),
            Next::Recalled(memory) => self.recalled(memory),
            Next::History {
                memory,
                exits,
                otherwise,
            } => self.upcoming(memory, exits, otherwise),
        };
        let from = self.leaf_below(self.model[outcome.transition].source);
        Some(quote!((#from, #next)))
    }

    pub(super) fn exits(&self, outcome: &Outcome<'_>, change: &Change<'_>) -> Tokens {
        self.exit_scope(change.scope, self.model[outcome.transition].source)
    }

    pub(super) fn exit_scope(&self, scope: Scope, source: StateId) -> Tokens {
        let step = |departure| match departure {
            Departure::State(state) => self.exit_state(state),
            Departure::Below(state) => {
                let walk = self.walk(Walk::Exit, state);
                quote!(#walk;)
            }
        };
        self.departures(scope, source)
            .into_iter()
            .map(step)
            .collect()
    }

    /// Whether the `do` consumes a field, and so must run inside the commit.
    pub(super) fn acts_in_commit(&self, outcome: &Outcome<'_>) -> bool {
        let mut takes = false;
        for effect in &self.model[outcome.transition].effects {
            effect.each_piece(&mut |piece| {
                takes |= matches!(piece, Piece::Code(code) if !code.takes.is_empty())
            });
        }
        takes && outcome.change.is_some()
    }

    /// Reports the transition, and runs its `do`.
    pub(super) fn act(&self, outcome: &Outcome<'_>, at: &At) -> Tokens {
        let id = number(outcome.transition.0);
        let effects = self.transition_effects(outcome, at);
        if outcome.change.is_some() {
            quote!(__call.took(#id); #effects)
        } else {
            quote!(__call.stayed(#id); #effects)
        }
    }

    /// The `do`, unless that runs inside the commit.
    pub(super) fn transition_effects(&self, outcome: &Outcome<'_>, at: &At) -> Tokens {
        let effects = &self.model[outcome.transition].effects;
        if effects.is_empty() || self.acts_in_commit(outcome) {
            return Tokens::new();
        }
        let mut prelude = self.prelude(
            at,
            &tests_in(|visit| effects.iter().for_each(|effect| effect.each_piece(visit))),
        );
        if outcome.change.is_none() {
            prelude.extend(self.untakeable(outcome, &[]));
        }
        let effects = self.effects(effects, false);
        if prelude.is_empty() {
            effects
        } else {
            quote!({ #prelude #effects })
        }
    }

    /// What comes between the commit and the entries.
    pub(super) fn after_commit(&self, change: &Change<'_>) -> Tokens {
        let mut output = self.keep_captures(change);
        output.extend(Tokens::join(&[
            self.renew(change.scope),
            self.run_machine_hook(MachineMoment::Transition, || quote!(__from, __next)),
        ]));
        output
    }

    /// Notes that the states in `scope` are new in this tick.
    pub(super) fn renew(&self, scope: Scope) -> Tokens {
        let (model, mut output) = (self.model, Tokens::new());
        if self.tracks_entries && (scope.inclusive || !model.is_parallel(scope.top)) {
            let (lane, depth) = (
                number(model[scope.top].lane.0),
                number(model[scope.top].depth + usize::from(!scope.inclusive)),
            );
            output.extend(quote!(__call.renew(#lane, #depth);));
        }
        let lanes = model.lanes_below(scope.top);
        let (first, end) = (number(lanes.start), number(lanes.end));
        output.extend((!lanes.is_empty()).then(|| quote!(__call.renew_lanes(#first, #end);)));
        output
    }

    pub(super) fn entries(&self, change: &Change<'_>) -> Tokens {
        self.enter_scope(&change.entry, change.scope.inclusive)
    }

    pub(super) fn enter_scope(&self, top: &Entry, inclusive: bool) -> Tokens {
        let mut output = Tokens::new();
        top.each_certain(&mut |entry| {
            output.extend(
                (inclusive || entry.state != top.state).then(|| self.enter_state(entry.state)),
            );
            if entry.below.is_dynamic() {
                let walk = self.walk(Walk::Enter, entry.state);
                output.extend(quote!(#walk;));
            }
        });
        output
    }

    /// The transitions of `state` whose trigger is `wanted`.
    pub(super) fn transitions_where(
        &self,
        state: StateId,
        wanted: impl Fn(TransitionId, &Trigger) -> bool,
    ) -> Vec<TransitionId> {
        self.model
            .transitions_of(state)
            .filter(|&id| wanted(id, &self.model[id].trigger))
            .collect()
    }

    /// A transition that waits for nothing but its guard, and for `first`.
    pub(super) fn guarded(
        &self,
        id: TransitionId,
        first: Option<Tokens>,
        at: &At,
        flow: &Flow,
    ) -> Tokens {
        let check = self.check(first, self.model[id].guard.as_ref(), at, &|| {
            self.mentions(&self.plan.decisions[id.0])
        });
        check.then(Some(id), &self.take_decision(id, &check.at, flow))
    }
}
