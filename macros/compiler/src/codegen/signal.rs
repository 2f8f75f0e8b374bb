//! Signals: one slot each, with a type of its own so that no slot is larger than its payload.

use proc_macro2::Ident;

use super::generics::Parts;
use super::scope::At;
use super::storage::Slot;
use super::take::Flow;
use super::{Gen, number, private};
use crate::model::{Alternative, Pattern, TransitionId, Trigger};
use crate::names;
use crate::quote::{Quote, Tokens, format_ident, quote, quote_spanned};
use crate::syntax::Variant;

/// The members of a payload, and a local for each.
pub(super) fn members(variant: &Variant) -> (Vec<Tokens>, Vec<Ident>) {
    let member = |(index, field): (usize, &crate::syntax::PayloadField)| {
        (
            field
                .name
                .as_ref()
                .map_or_else(|| number(index), Quote::quoted),
            private("part", index),
        )
    };
    variant.fields.iter().enumerate().map(member).collect()
}

/// The braces of a clone of a payload, whose members are in scope by reference.
pub(super) fn cloned(variant: &Variant) -> Tokens {
    let (members, locals) = members(variant);
    let clones = variant.fields.iter().zip(&locals).map(|(field, local)| {
        let span = names::ours_at(
            field
                .ty
                .clone()
                .into_iter()
                .next()
                .map_or(variant.name.loc.span(), |first| first.span()),
        );
        let local = Ident::new(&local.to_string(), span);
        quote_spanned!(span=> __rt::Duplicate::duplicate(#local))
    });
    quote!({ #(#members: #clones),* })
}

/// The pattern of an alternative after its path. A bare name matches any payload.
pub(super) fn payload(alternative: &Alternative) -> Tokens {
    if alternative.payload.is_empty() {
        quote!({ .. })
    } else {
        alternative.payload.quoted()
    }
}

impl Gen<'_, '_> {
    pub(super) fn signals(&self) -> &[Variant] {
        self.model
            .signals
            .as_ref()
            .map_or(&[], |signals| &signals.variants)
    }

    pub(super) fn signal_struct(&self, index: usize) -> Ident {
        format_ident!(
            "__{}Signal{}",
            self.model.header.name,
            self.signals()[index].name.rust
        )
    }

    fn signal_generics(&self, index: usize) -> Parts {
        Parts::new(&super::generics::generics_of(
            self.model,
            [&self.signals()[index].payload],
        ))
    }

    pub(super) fn signal_types(&self) -> Vec<Tokens> {
        let declare = |(index, signal): (usize, &Variant)| {
            let (
                name,
                attrs,
                Parts {
                    declared,
                    predicates,
                    ..
                },
            ) = (
                self.signal_struct(index),
                &self.attrs.storage,
                self.signal_generics(index),
            );
            let types = signal.fields.iter().map(|field| &field.ty);
            let body = if signal
                .fields
                .first()
                .is_some_and(|field| field.name.is_some())
            {
                let names = members(signal).0;
                quote!(where #predicates { #(#names: #types),* })
            } else {
                quote!((#(#types),*) where #predicates;)
            };
            quote!(#[doc(hidden)] #attrs #[allow(dead_code, non_camel_case_types)] struct #name<#declared> #body)
        };
        self.signals().iter().enumerate().map(declare).collect()
    }

    pub(super) fn signal_slots(&self) -> Vec<Slot> {
        let slot = |index: usize| {
            let (name, arguments) = (
                self.signal_struct(index),
                self.signal_generics(index).arguments,
            );
            Slot {
                name: private("signal", index),
                ty: quote!(::core::option::Option<#name<#arguments>>),
                empty: quote!(__rt::None),
            }
        };
        (0..self.signals().len()).map(slot).collect()
    }

    /// The slots that a pattern looks at, each once.
    fn slots_of(&self, pattern: &Pattern) -> Vec<usize> {
        (0..self.signals().len())
            .filter(|&index| pattern.covers(index))
            .collect()
    }

    /// The patterns of the `wanted` triggers that bind a copy of their payload.
    pub(super) fn cloned_patterns(&self, wanted: fn(&Trigger) -> bool) -> Vec<&Pattern> {
        let transitions = self
            .model
            .transitions
            .iter()
            .zip(&self.plan.dispatch.clones);
        transitions
            .filter(|(transition, clones)| **clones && wanted(&transition.trigger))
            .filter_map(|(transition, _)| transition.trigger.pattern())
            .collect()
    }

    /// `__duplicate` for each signal that two transitions can take in one tick.
    pub(super) fn signal_impls(&self) -> Tokens {
        let patterns = self.cloned_patterns(|trigger| matches!(trigger, Trigger::Signal(_)));
        let shared = self
            .signals()
            .iter()
            .enumerate()
            .filter(|&(index, _)| patterns.iter().any(|pattern| pattern.covers(index)));
        let implement = |(index, signal): (usize, &Variant)| {
            let (
                name,
                Parts {
                    declared,
                    arguments,
                    predicates,
                    ..
                },
            ) = (self.signal_struct(index), self.signal_generics(index));
            let ((members, locals), clone) = (members(signal), cloned(signal));
            quote! {
                impl<#declared> #name<#arguments> where #predicates {
                    #[inline]
                    fn __duplicate(&self) -> Self { let Self { #(#members: #locals),* } = self; Self #clone }
                }
            }
        };
        shared.map(implement).collect()
    }

    pub(super) fn signal_method(&self) -> Tokens {
        let Some(declared) = &self.model.signals else {
            return Tokens::new();
        };
        let (vis, path, ty) = (
            &self.model.header.vis,
            format_ident!("{}Signal", self.model.header.name),
            super::generics::enum_type(self.model, declared, "Signal").0,
        );
        let arms = declared.variants.iter().enumerate().map(|(index, signal)| {
            let (variant, slot, name, (members, locals)) = (signal.name.ident(), private("signal", index), self.signal_struct(index), members(signal));
            quote!(#path::#variant { #(#members: #locals),* } => self.#slot = __rt::Some(#name { #(#members: #locals),* }),)
        });
        quote! {
            /// Latches a signal until the end of the next tick. A later one of its kind replaces it.
            #[inline]
            #vis fn signal(&mut self, signal: #ty) { match signal { #(#arms)* } }
        }
    }

    pub(super) fn clear_signals(&self) -> Tokens {
        let slots = (0..self.signals().len()).map(|index| private("signal", index));
        quote!(#(self.#slots = __rt::None;)*)
    }

    /// An `on signal` transition.
    pub(super) fn poll_signal(
        &self,
        id: TransitionId,
        pattern: &Pattern,
        at: &At,
        flow: &Flow,
    ) -> Tokens {
        let indices = self.slots_of(pattern);
        let slots: Vec<Ident> = indices
            .iter()
            .map(|&index| private("signal", index))
            .collect();
        let latched = quote!((false #(|| self.#slots.is_some())*));
        if pattern.alternatives.is_empty() {
            return self.guarded(id, Some(latched), at, flow);
        }
        let alternatives = pattern.alternatives.iter().map(|one| {
            let (mut name, payload) = (self.signal_struct(one.variant), payload(one));
            name.set_span(names::ours_at(one.name.loc.span()));
            let places = indices.iter().map(|&index| {
                if index == one.variant {
                    quote!(__rt::Some(#name #payload))
                } else {
                    quote!(_)
                }
            });
            quote!((#(#places,)*))
        });
        let wanted = quote!(#(#alternatives)|*);
        if pattern.bindings.is_empty() {
            return self.guarded(
                id,
                Some(quote!((match (#(&self.#slots,)*) { #wanted => true, _ => false }))),
                at,
                flow,
            );
        }
        let (before, arm) = self.binding_arm(id, &at.with(&pattern.bindings), flow);
        let index = number(id.0);
        // A guard that ran has been reported; one that did not is no news while the signal is there.
        let attempt = if self.plan.dispatch.clones[id.0] {
            let names = indices.iter().map(|&index| self.signal_struct(index));
            quote!(match (#(self.#slots.as_ref().map(#names::__duplicate),)*) { #wanted #arm _ => {} })
        } else {
            quote!(match (#(self.#slots.take(),)*) { #wanted #arm (#(#slots,)*) => { #(self.#slots = #slots;)* } })
        };
        quote!(if #latched { #before #attempt } else { __call.probe.tested(#index, false); })
    }
}
