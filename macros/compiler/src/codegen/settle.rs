//! Settling: `always`, `on done` and raised events, until none is left.

use super::method::Method;
use super::scope::At;
use super::take::Flow;
use super::{Gen, number, private};
use crate::model::{Kind, ROOT, StateId, TransitionId, Trigger};
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    /// A statement that settles the machine, or nothing if it is always at rest.
    pub(super) fn settle(&self) -> Tokens {
        let call = self.invoke(&format_ident!("__settle"), false, &Tokens::new());
        if self.model.reloads() {
            let compiled = self.plan.settles();
            quote!(if __call.probe.rules().map_or(#compiled, |__rules| __rules.settles) { #call; })
        } else if self.settles {
            quote!(#call;)
        } else {
            Tokens::new()
        }
    }

    /// The final children of `state`.
    pub(super) fn finals(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.model[state]
            .children
            .iter()
            .copied()
            .filter(|&child| self.model[child].kind == Kind::Final)
    }

    /// Whether `state` is active and complete.
    pub(super) fn is_complete(&self, state: StateId) -> Tokens {
        if self.model[state].kind == Kind::Final {
            return self.is_active(state);
        }
        if !self.model.is_parallel(state) {
            return self.any_active(self.finals(state), &quote!(self.__state));
        }
        let regions = self.model[state]
            .children
            .iter()
            .map(|&region| self.is_complete(region));
        if self.model.can_complete(state) {
            quote!((#(#regions)&&*))
        } else {
            quote!(false)
        }
    }

    /// A method that takes the first enabled one of `transitions`, and returns whether it did.
    fn first_of(
        &self,
        stem: &str,
        state: StateId,
        transitions: &[TransitionId],
        admit: &Tokens,
    ) -> Tokens {
        let flow = Flow {
            skipped: quote!(return false;),
            admit: *admit,
            ..Flow::always(&quote!(return true;))
        };
        let with_rules = || {
            let first = self.first_rule(&quote!(&mut __rt::None), false);
            quote!(match #first { __rt::rules::Taken::None => {} __taken => return __taken != __rt::rules::Taken::Skipped })
        };
        let compiled = |ids: &[TransitionId]| {
            ids.iter()
                .map(|&id| self.guarded(id, None, &At::new(state, false), &flow))
                .collect()
        };
        let attempts = self.list((state, stem), transitions, with_rules, compiled);
        self.method(
            Method {
                returns: quote!(-> __rt::bool),
                ..Method::new(private(stem, state.0), state)
            },
            quote!(#attempts false),
        )
    }

    pub(super) fn settle_methods(&self) -> Tokens {
        if !self.settles {
            return Tokens::new();
        }
        let (limit, nothing) = (number(self.model.limits.cascade), Tokens::new());
        let admit = quote!(if !__call.admit(#limit) { return true; });
        let lone_always = |state| {
            self.transitions_where(state, |id, trigger| {
                matches!(trigger, Trigger::Always) && !self.plan.dispatch.together[id.0]
            })
        };
        let has_always = |state| !lone_always(state).is_empty() || self.rules_take_turns();
        let mut output = Tokens::new();
        for state in self.model.state_ids().filter(|&state| has_always(state)) {
            output.extend(self.first_of("always", state, &lone_always(state), &admit));
        }
        for &state in &self.completions {
            let done = self.transitions_where(state, |_, trigger| matches!(trigger, Trigger::Done));
            output.extend(self.first_of("done", state, &done, &admit));
        }

        let rests = self.model.dialect.always_rests;
        let leaves = (0..self.model.lanes.len()).map(|lane| private("leaf", lane));
        let leaves = quote!([#(self.#leaves()),*]);
        let compare = rests.then(|| quote!(__resting = __before == #leaves;));
        let mut always = self.bottom_up(ROOT, &|state| {
            let call = has_always(state)
                .then(|| self.invoke(&private("always", state.0), false, &nothing))?;
            Some(quote!(if #call { #compare continue; }))
        });
        if !self.plan.dispatch.always.is_empty() {
            let method = Method {
                returns: quote!(-> __rt::bool),
                ..Method::new(format_ident!("__always_together"), ROOT)
            };
            let call = self.invoke(&method.name, false, &nothing);
            output.extend(self.method(method, self.together(&self.plan.dispatch.always, &admit)));
            always = quote!(if #call { #compare continue; });
        }
        if rests && !always.is_empty() {
            always = quote!(if !__rt::replace(&mut __resting, false) { let __before = #leaves; #always });
        }
        let (mut done, mut root_done) = (Tokens::new(), Tokens::new());
        for (index, &state) in self.completions.iter().enumerate() {
            let (index, complete, call) = (
                number(index),
                self.is_complete(state),
                self.invoke(&private("done", state.0), false, &nothing),
            );
            if state == ROOT {
                &mut root_done
            } else {
                &mut done
            }
            .extend(quote!(if __call.take_due(#index) && #complete && #call { continue; }));
        }
        let dispatch = self.invoke(&format_ident!("__dispatch"), false, &quote!(__event,));
        let raised = if self.model.raises {
            quote!(let __rt::Some(__event) = __call.raised() else { break }; if __call.admit(#limit) { #dispatch; })
        } else {
            quote!(break;)
        };
        let (declare, rest) = rests
            .then(|| (quote!(let mut __resting = false;), quote!(__call.rest();)))
            .unzip();
        let finish = self.exit_if_finishing();
        let body = quote! {
            #declare
            while !__call.overflowed() {
                if self.is_finished() { #root_done break; }
                #always
                #done
                #raised
            }
            #rest
            #finish
        };
        output.extend(self.method(Method::new(format_ident!("__settle"), ROOT), body));
        output
    }
}
