//! Offers an event to the active states, innermost first, where only one of them can take it.

use proc_macro2::Ident;

use super::contested::Contested;
use super::method::{Inline, Method};
use super::scope::At;
use super::take::Flow;
use super::walk::MOST_REPEATED;
use super::{Gen, private, signal};
use crate::model::{Cond, LaneId, Pattern, ROOT, StateId, TransitionId, Trigger};
use crate::plan::Decision;
use crate::quote::{Tokens, format_ident, quote, quote_spanned};

impl Gen<'_, '_> {
    pub(super) fn event_pattern(&self, pattern: &Pattern) -> Tokens {
        let alternatives = pattern.alternatives.iter().map(|one| {
            let (variant, payload) = (one.name.ident(), signal::payload(one));
            let path = self.event_prefix.located_at(variant.span());
            quote!(#path #variant #payload)
        });
        match (&pattern.binder, pattern.alternatives.is_empty()) {
            (None, true) => quote!(_),
            (None, false) => quote!(#(#alternatives)|*),
            (Some(binder), true) => quote!(#binder),
            (Some(binder), false) => quote!(#binder @ (#(#alternatives)|*)),
        }
    }

    /// A statement for before the `match`, and the guard and body of the arm that takes `id`.
    ///
    /// The arm moves the payload, so all that can still refuse the transition is in its guard.
    pub(super) fn binding_arm(&self, id: TransitionId, at: &At, flow: &Flow) -> (Tokens, Tokens) {
        let (decision, guard) = (&self.plan.decisions[id.0], self.model[id].guard.as_ref());
        let check = self.check(None, guard, at, &|| self.mentions(decision));
        let mut body = self.take_decision(id, &check.at, flow);
        // What a `let` binds may borrow from the payload, which the arm would move. If nothing later
        // wants the payload itself, the transition is taken from inside the guard, where it stays put.
        if guard.is_some_and(Cond::binds)
            && !at.bound.is_empty()
            && super::guard::needed(&at.bound, &self.mentions(decision)).is_empty()
        {
            let attempt = check.then(Some(id), &body);
            return (
                Tokens::new(),
                quote!(if { #attempt; false } => __rt::impossible(),),
            );
        }
        let moves = !self.plan.dispatch.clones[id.0] && !at.bound.is_empty();
        let recalls = match decision {
            Decision::If(branches, _) if moves && decision.is_fallible() => Some(
                branches
                    .last()
                    .map_or(quote!(false), |(widest, _)| self.memory_test(widest)),
            ),
            _ => None,
        };
        // Every branch leaves the function, but the borrow checker must see that.
        if !matches!(decision, Decision::Take(_)) && (moves || !decision.is_fallible()) {
            body.extend(flow.passed);
        }
        check.arm_if(id.0, Some(id), recalls.as_ref(), &body)
    }

    pub(super) fn lone_handlers(&self, state: StateId) -> Vec<TransitionId> {
        self.transitions_where(state, |id, trigger| {
            matches!(trigger, Trigger::Event(_)) && !self.plan.dispatch.together[id.0]
        })
    }

    /// Code for each active state from the leaves up, with `own`'s for those that have any.
    pub(super) fn bottom_up(
        &self,
        state: StateId,
        own: &dyn Fn(StateId) -> Option<Tokens>,
    ) -> Tokens {
        let mut output = self.each_child(state, &|child| own(child).is_some(), &mut |child| {
            self.bottom_up(child, own)
        });
        output.extend(own(state));
        output
    }

    /// A method that gives the event back unless it takes it.
    pub(super) fn offer_method(&self, name: Ident, state: StateId) -> Method {
        let event = &self.signature.event;
        Method {
            inline: Inline::Always,
            takes_event: true,
            returns: quote!(-> __rt::Option<#event>),
            ..Method::new(name, state)
        }
    }

    pub(super) fn handle_methods(&self) -> Tokens {
        if self.model.events.is_none() {
            return Tokens::new();
        }
        let mut output = Tokens::new();
        for state in self.model.state_ids() {
            output.extend(self.takes_events(state).then(|| {
                self.method(
                    self.offer_method(private("offer", state.0), state),
                    self.offer(state, &self.lone_handlers(state)),
                )
            }));
        }
        let Contested {
            divert,
            methods,
            offered,
        } = self.contested();
        let ((rows, tables), offers) = (self.offer_to_tables(), self.offers(&offered));
        // Raised events make a second caller.
        let dispatch = Method {
            inline: if self.model.raises {
                Inline::Hint
            } else {
                Inline::Always
            },
            ..self.offer_method(format_ident!("__dispatch"), ROOT)
        };
        output.extend(Tokens::join(&[
            self.method(dispatch, quote!(#divert #rows #offers __rt::Some(__event))),
            self.event_copier(),
            methods,
            tables,
        ]));
        output
    }

    /// Whether `state` has a method that is offered events.
    fn takes_events(&self, state: StateId) -> bool {
        !self.tabled[state.0] && (!self.lone_handlers(state).is_empty() || self.rules_take_turns())
    }

    /// The call that offers the event to `state`, and whether an ancestor would be offered it next.
    fn offer_call(&self, state: StateId) -> Option<(Tokens, bool)> {
        self.takes_events(state).then(|| {
            let call = self.invoke(&private("offer", state.0), false, &quote!(__event,));
            let mut above = self.model.upwards(state).skip(1);
            (call, above.any(|above| self.takes_events(above)))
        })
    }

    /// A statement that offers the event to `state`, and returns if it is taken.
    pub(super) fn offer_to(&self, state: StateId) -> Option<Tokens> {
        let (call, bubbles) = self.offer_call(state)?;
        // rustc takes far longer to check a `?` than a `return`.
        Some(if self.model.lanes.len() == 1 && !bubbles {
            quote!(return #call;)
        } else {
            quote!(__event = #call?;)
        })
    }

    /// A statement that offers the event to `leaf`, if nothing else would be offered it. With
    /// ancestors, a second copy keeps the optimiser from joining their tests into one jump.
    pub(super) fn offer_alone(&self, leaf: StateId) -> Option<Tokens> {
        let (call, bubbles) = self.offer_call(leaf)?;
        (!bubbles).then(|| quote!(#call;))
    }

    /// Passes the event from the active leaves up, but not in the lanes that have been `offered` it.
    fn offers(&self, offered: &[LaneId]) -> Tokens {
        let offer = |state| {
            self.offer_to(state)
                .filter(|_| !offered.contains(&self.model[state].lane))
        };
        let repeated = self.repeated(&|state| self.weight(&self.lone_handlers(state)));
        let is_plain = self.model.lanes.len() == 1 && !self.model.reloads();
        if is_plain && (1..=MOST_REPEATED).contains(&repeated) {
            self.by_leaf(&|leaf| self.model.upwards(leaf).filter_map(offer).collect())
        } else {
            self.bottom_up(ROOT, &offer)
        }
    }

    /// The body of one state's method. It gives the event back if nothing takes it.
    fn offer(&self, state: StateId, handlers: &[TransitionId]) -> Tokens {
        let with_rules = || {
            let first = self.first_rule(&quote!(&mut __offered), false);
            quote!(let mut __offered = __rt::Some(__event); if #first != __rt::rules::Taken::None { return __rt::None; } __event = __offered?;)
        };
        let attempts = self.list((state, "events"), handlers, with_rules, |handlers| {
            self.match_event(state, handlers)
        });
        quote!(#attempts __rt::Some(__event))
    }

    fn match_event(&self, state: StateId, handlers: &[TransitionId]) -> Tokens {
        let flow = Flow::always(&quote!(return __rt::None;));
        let (mut output, mut arms) = (Tokens::new(), Tokens::new());
        let flush = |arms: &mut Tokens| {
            Some(std::mem::take(arms))
                .filter(|arms| !arms.is_empty())
                .map(|arms| quote!(match __event { #arms _ => {} }))
        };
        for &id in handlers {
            let Trigger::Event(pattern) = &self.model[id].trigger else {
                continue;
            };
            let (wanted, (before, arm)) = (
                self.event_pattern(pattern),
                self.binding_arm(id, &At::new(state, false).with(&pattern.bindings), &flow),
            );
            output.extend(before);
            if self.plan.dispatch.clones[id.0] {
                output.extend(flush(&mut arms));
                output.extend(
                    quote!(match Self::__copy_event(&__event) { __rt::Some(#wanted) #arm _ => {} }),
                );
                continue;
            }
            arms.extend(quote!(#wanted #arm));
            // An arm that can fall through must not hide the later ones.
            if self.plan.decisions[id.0].is_fallible() {
                output.extend(flush(&mut arms));
            }
        }
        output.extend(flush(&mut arms));
        output
    }

    /// Clones those events, and only those, that more than one transition may bind.
    fn event_copier(&self) -> Tokens {
        let patterns = self.cloned_patterns(|trigger| matches!(trigger, Trigger::Event(_)));
        let Some(events) = self.model.events.as_ref().filter(|_| !patterns.is_empty()) else {
            return Tokens::new();
        };
        let (path, event, lifetimes) = (
            self.model.event_path(),
            &self.signature.event,
            &self.signature.event_lifetimes,
        );
        let shared = events
            .variants
            .iter()
            .enumerate()
            .filter(|&(index, _)| patterns.iter().any(|pattern| pattern.covers(index)));
        let arms = shared.map(|(_, variant)| {
            let (name, (members, locals), clone) = (
                variant.name.ident(),
                signal::members(variant),
                signal::cloned(variant),
            );
            quote!(#path::#name { #(#members: #locals),* } => __rt::Some(#path::#name #clone),)
        });
        let body = match &events.external {
            Some(_) => {
                quote_spanned!(crate::names::ours_at(events.loc.span())=> __rt::Some(__rt::Duplicate::duplicate(__event)))
            }
            None => quote!(match __event { #(#arms)* _ => __rt::None }),
        };
        quote!(#[inline] fn __copy_event<#lifetimes>(__event: &#event) -> __rt::Option<#event> { #body })
    }
}
