//! Signals: one slot each, with a type of its own so that no slot is larger than its payload.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::event::{self, by_locals};
use super::generics::{Parts, enum_type, generics_of};
use super::names::Names;
use super::types::Slot;
use crate::model::{Model, Pattern, Trigger, Variant};
use crate::names::ours_at;
use crate::plan::{Counted, Plan};

/// The machine's signals.
pub fn all(model: &Model) -> &[Variant] {
    model.signals.as_ref().map_or(&[], |it| &it.variants)
}

/// The struct of a signal's payload.
pub fn struct_name(model: &Model, signal: &Variant) -> Ident {
    format_ident!(
        "__{}Signal{}",
        crate::tokens::ours(&model.header.name),
        signal.name.rust
    )
}

/// The field in which a signal waits.
pub fn slot_name(index: usize) -> Ident {
    super::names::numbered("signal", index)
}

fn generics(model: &Model, signal: &Variant) -> Parts {
    Parts::new(&generics_of(model, [&signal.payload]))
}

/// The struct of each signal.
pub fn types(names: &Names<'_>) -> Vec<TokenStream> {
    let model = names.model;
    let declare = |signal: &Variant| {
        let name = struct_name(model, signal);
        let attrs = &names.attrs.storage;
        let Parts {
            declared,
            predicates,
            ..
        } = generics(model, signal);
        let members = event::members(signal);
        let types = signal.fields.iter().map(|field| &field.ty);
        let body = match signal.fields.iter().any(|field| field.name.is_some()) {
            true => quote!(where #predicates { #(#members: #types),* }),
            false => quote!((#(#types),*) where #predicates;),
        };
        quote!(#[doc(hidden)] #attrs struct #name<#declared> #body)
    };
    all(model).iter().map(declare).collect()
}

/// The slot of each signal.
pub fn slots(model: &Model) -> Vec<Slot> {
    let slot = |(index, signal): (usize, &Variant)| {
        let name = struct_name(model, signal);
        let arguments = generics(model, signal).arguments;
        Slot {
            name: slot_name(index),
            ty: quote!(::core::option::Option<#name<#arguments>>),
            empty: quote!(__rt::None),
        }
    };
    all(model).iter().enumerate().map(slot).collect()
}

/// `__duplicate` for each signal that two transitions can take in one tick.
pub fn impls(plan: &Plan<'_>) -> TokenStream {
    let model = plan.model;
    let patterns = event::cloned_patterns(plan, |it| matches!(it, Trigger::Signal(_)));
    let implement = |signal: &Variant| {
        let name = struct_name(model, signal);
        let generics = generics(model, signal);
        let arguments = &generics.arguments;
        let [parts, clone] = [by_locals(signal), event::cloned(signal)];
        let method =
            quote!(#[inline] fn __duplicate(&self) -> Self { let Self #parts = self; Self #clone });
        generics.implement(&quote!(#name<#arguments>), &method)
    };
    let shared = model
        .signals
        .iter()
        .flat_map(|it| event::covered(it, &patterns));
    shared.map(implement).collect()
}

/// The public method `signal`.
pub fn method(plan: &Plan<'_>) -> Option<TokenStream> {
    let model = plan.model;
    let ty = enum_type(model, model.signals.as_ref()?, "Signal").0;
    let vis = &model.header.vis;
    let path = model.type_name("Signal");
    let arms = all(model).iter().enumerate().map(|(index, signal)| {
        let variant = signal.name.ident();
        let slot = slot_name(index);
        let name = struct_name(model, signal);
        let parts = by_locals(signal);
        let latch = quote!(self.#slot = __rt::Some(#name #parts));
        match plan
            .countdown(Counted::Signal(index))
            .map(super::countdown::left)
        {
            Some(left) => quote!(#path::#variant #parts => { #latch; #left = __rt::Time::ZERO; }),
            None => quote!(#path::#variant #parts => #latch,),
        }
    });
    Some(quote! {
        /// Latches a signal until the end of the next tick, or for as long as it lasts. A later one of its kind replaces it.
        #[inline]
        #vis fn signal(&mut self, signal: #ty) { match signal { #(#arms)* } }
    })
}

/// The signals that a pattern looks at.
fn looked_at(model: &Model, pattern: Option<&Pattern>) -> Vec<usize> {
    let covers = |&index: &usize| pattern.is_some_and(|it| it.covers(index));
    (0..all(model).len()).filter(covers).collect()
}

/// A pattern over a tuple of the slots that `pattern` looks at.
fn over_slots(model: &Model, pattern: &Pattern) -> TokenStream {
    let indices = looked_at(model, Some(pattern));
    let alternatives = pattern.alternatives.iter().map(|one| {
        let mut name = struct_name(model, &all(model)[one.variant]);
        name.set_span(ours_at(one.name.loc.span()));
        let payload = event::payload(one);
        let places = indices.iter().map(|&index| match index == one.variant {
            true => quote!(__rt::Some(#name #payload)),
            false => quote!(_),
        });
        quote!((#(#places,)*))
    });
    match pattern.alternatives.is_empty() {
        true => quote!(_),
        false => quote!(#(#alternatives)|*),
    }
}

/// Whether a signal that `pattern` names is waiting.
pub fn is_waiting(model: &Model, pattern: Option<&Pattern>) -> TokenStream {
    let slots = looked_at(model, pattern).into_iter().map(slot_name);
    quote!((false #(|| self.#slots.is_some())*))
}

/// Whether a waiting signal matches `pattern`, which binds nothing.
pub fn matches(model: &Model, pattern: Option<&Pattern>) -> TokenStream {
    let Some(named) = pattern.filter(|it| !it.alternatives.is_empty()) else {
        return is_waiting(model, pattern);
    };
    let slots = looked_at(model, pattern).into_iter().map(slot_name);
    let wanted = over_slots(model, named);
    quote!((match (#(&self.#slots,)*) { #wanted => true, _ => false }))
}

/// A `match` that binds the payload of a waiting signal for `arm`, its guard and body. A payload
/// that is not taken goes back.
pub fn take(model: &Model, pattern: &Pattern, clones: bool, arm: &TokenStream) -> TokenStream {
    let indices = looked_at(model, Some(pattern));
    let slots: Vec<Ident> = indices.iter().copied().map(slot_name).collect();
    let wanted = over_slots(model, pattern);
    if clones {
        let names = indices
            .iter()
            .map(|&at| struct_name(model, &all(model)[at]));
        return quote!(match (#(self.#slots.as_ref().map(#names::__duplicate),)*) { #wanted #arm _ => {} });
    }
    quote!(match (#(self.#slots.take(),)*) { #wanted #arm (#(#slots,)*) => { #(self.#slots = #slots;)* } })
}
