//! `after`, and `next_deadline`.

use proc_macro2::Literal;

use super::method::Method;
use super::scope::{At, tests_in};
use super::storage::Binding;
use super::{Gen, private};
use crate::model::{Delay, Model, Quantum, ROOT, StateId, TransitionId, Trigger};
use crate::names;
use crate::plan::{Member, Outcome};
use crate::quote::{Quote, Tokens, quote, quote_spanned};

/// The clock's own type, or a wider one if a fixed delay would not fit in it.
pub(super) fn clock_type(model: &Model, runtime: &Tokens) -> Tokens {
    let step = model.clock.step.as_ref();
    let ty = step.map_or(quote!(::core::primitive::u32), |(_, ty)| ty.quoted());
    let most: u128 = match model.clock.type_name.as_str() {
        "u16" => u16::MAX.into(),
        "u32" | "usize" => u32::MAX.into(),
        "u64" | "u128" => u128::MAX,
        _ => u8::MAX.into(),
    };
    let too_long = |transition: &crate::model::Transition| matches!(transition.trigger, Trigger::After(Delay::Fixed(delay)) if delay > most);
    // The constant for an alarm is in milliseconds, so the clock's type says nothing of its size.
    let is_named_alarm =
        |id| model.is_alarm(id) && matches!(model[id].trigger, Trigger::After(Delay::Rust(_)));
    let widens = model.clock.quantum != Quantum::Nanosecond
        && (model.reloads()
            || model.transitions.iter().any(too_long)
            || model.transition_ids().any(is_named_alarm));
    if widens {
        quote!(#runtime::__private::Wide<#ty>)
    } else {
        ty
    }
}

impl Gen<'_, '_> {
    pub(super) fn timers(&self, state: StateId) -> impl Iterator<Item = (TransitionId, &Delay)> {
        self.model.transitions_and_alarms(state).filter_map(|id| {
            if let Trigger::After(delay) = &self.model[id].trigger {
                Some((id, delay))
            } else {
                None
            }
        })
    }

    /// Binds those of `members` that `state` has, each by its own name.
    pub(super) fn bind_timer(&self, state: StateId, members: &[Member], states: &Tokens) -> Tokens {
        let present = members
            .iter()
            .filter(|&&member| self.plan.layout.has(state, member));
        let bindings: Vec<Binding> = present
            .map(|&member| (state, member, Quote::quoted(&self.member_name(member))))
            .collect();
        self.bind_members(&bindings, states)
    }

    pub(super) fn advance_timer(&self, state: StateId) -> Tokens {
        if !self.plan.layout.has(state, Member::Time(state)) {
            return Tokens::new();
        }
        let (bind, time) = (
            self.bind_timer(state, &[Member::Time(state)], &quote!(&mut self.__state)),
            self.member_name(Member::Time(state)),
        );
        let elapsed = &self.signature.elapsed;
        quote!(#bind #time.advance(#elapsed);)
    }

    /// A `let` for an `after`'s members, whether it is still to be taken, and its limit.
    pub(super) fn timer(&self, id: TransitionId, delay: &Delay) -> (Tokens, Tokens, Tokens) {
        let state = self.model[id].source;
        let bind = self.bind_timer(
            state,
            &[Member::Time(state), Member::Limit(id), Member::Fired(id)],
            &quote!(&self.__state),
        );
        let (fired, limit) = (
            self.member_name(Member::Fired(id)),
            self.member_name(Member::Limit(id)),
        );
        let pending = if self.plan.layout.has(state, Member::Fired(id)) {
            quote!(!*#fired)
        } else {
            quote!(true)
        };
        let limit = match delay {
            Delay::Fixed(quanta) => {
                let quanta = Literal::u128_unsuffixed(*quanta);
                quote!(__rt::Time::fixed(#quanta))
            }
            _ => quote!(*#limit),
        };
        (bind, pending, limit)
    }

    /// Statements to run before an `after` is checked, and whether it is due.
    pub(super) fn due(&self, id: TransitionId, delay: &Delay) -> (Tokens, Tokens) {
        let state = self.model[id].source;
        let ((bind, pending, limit), time) =
            (self.timer(id, delay), self.member_name(Member::Time(state)));
        let mut before = Tokens::new();
        if !matches!(delay, Delay::Fixed(_)) {
            let (bind, armed) = (
                self.bind_timer(state, &[Member::Armed(id)], &quote!(self.__state)),
                self.member_name(Member::Armed(id)),
            );
            let arm = self.invoke(&private("arm", id.0), false, &Tokens::new());
            before = quote!(#bind if !#armed { #arm; });
        }
        (
            before,
            quote!(({ #bind #pending && #time.reached(#limit) })),
        )
    }

    /// Notes that an `after` has been taken, if its state outlives that.
    pub(super) fn mark_fired(&self, outcome: &Outcome<'_>) -> Tokens {
        let (state, fired) = (
            self.model[outcome.transition].source,
            Member::Fired(outcome.transition),
        );
        if !self.plan.layout.has(state, fired) || self.plan.leaves_source(outcome) {
            return Tokens::new();
        }
        let (bind, name) = (
            self.bind_timer(state, &[fired], &quote!(&mut self.__state)),
            self.member_name(fired),
        );
        quote!(#bind *#name = true;)
    }

    /// Evaluates the `after` expressions of a state that has just been entered.
    pub(super) fn arm_timers(&self, state: StateId) -> Tokens {
        let calls = self
            .timers(state)
            .filter(|(_, delay)| !matches!(delay, Delay::Fixed(_)))
            .map(|(id, _)| self.invoke(&private("arm", id.0), false, &Tokens::new()));
        quote!(#(#calls;)*)
    }

    pub(super) fn timer_methods(&self) -> Tokens {
        let (clock, mut output) = (&self.clock, Tokens::new());
        for (id, delay) in self.model.state_ids().flat_map(|state| self.timers(state)) {
            let (tests, value) = match delay {
                Delay::Fixed(_) => continue,
                Delay::Data(_) if self.model.unresolved_operands => (Vec::new(), quote!(ZERO)),
                Delay::Data(operand) => {
                    let number = self.number(operand);
                    (
                        tests_in(|visit| operand.each_piece(visit)),
                        quote!(number(#number)),
                    )
                }
                Delay::Rust(code) if self.model.is_alarm(id) => {
                    let (span, value) = (names::ours_at(code.loc.span()), &code.tokens);
                    let unit = match self.model.clock.quantum {
                        Quantum::Count(Some(unit)) => unit,
                        _ => 1,
                    };
                    (
                        Vec::new(),
                        quote_spanned!(span=> fixed(__rt::Milliseconds::nanos(#value).div_ceil(#unit))),
                    )
                }
                Delay::Rust(code) => {
                    let (span, value) = (names::ours_at(code.loc.span()), self.expression(code));
                    (
                        code.tests.clone(),
                        if self.model.clock.step.is_some() {
                            quote!(of(#value))
                        } else {
                            quote_spanned!(span=> fixed(__rt::Count::count(#value)))
                        },
                    )
                }
            };
            let state = self.model[id].source;
            let (prelude, bind) = (
                self.prelude(&At::new(state, false), &tests),
                self.bind_timer(
                    state,
                    &[Member::Limit(id), Member::Armed(id)],
                    &quote!(&mut self.__state),
                ),
            );
            let (limit, armed) = (
                self.member_name(Member::Limit(id)),
                self.member_name(Member::Armed(id)),
            );
            let body = quote!(#prelude let __delay = __rt::Time::<#clock>::#value; #bind *#limit = __delay; *#armed = true;);
            output.extend(self.method(Method::new(private("arm", id.0), state), body));
        }
        output
    }

    pub(super) fn next_deadline(&self) -> Tokens {
        let (vis, walk) = (&self.model.header.vis, self.deadlines(ROOT, &|_| true));
        let ty = self
            .model
            .clock
            .step
            .as_ref()
            .map_or(quote!(__rt::u32), |(_, ty)| ty.quoted());
        let body = if walk.is_empty() {
            quote!(__rt::None)
        } else {
            let root = self.state(ROOT);
            quote!(let mut __nearest = __rt::None; if self.is_in(#root) && !self.is_finished() { #walk } __nearest)
        };
        quote! {
            /// The time until the nearest timer is due, if any is running.
            #[must_use]
            #vis fn next_deadline(&self) -> __rt::Option<#ty> { #body }
        }
    }

    /// Lowers `__nearest` for each active timer that is `wanted`.
    pub(super) fn deadlines(
        &self,
        state: StateId,
        wanted: &dyn Fn(TransitionId) -> bool,
    ) -> Tokens {
        let time = self.member_name(Member::Time(state));
        let own = self
            .timers(state)
            .filter(|&(id, _)| wanted(id))
            .map(|(id, delay)| {
                let (bind, pending, limit) = self.timer(id, delay);
                quote!(#bind if #pending { __rt::sooner(&mut __nearest, #time.until(#limit)); })
            });
        let below = self.each_child(
            state,
            &|child| self.timers(child).next().is_some(),
            &mut |child| self.deadlines(child, wanted),
        );
        own.chain([below]).collect()
    }
}
