//! Patterns for events, and the payloads of events and signals.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::{number, numbered};
use super::user_code::UserCode;
use crate::model::{Alternative, Enum, Model, Pattern, Trigger, Variant};
use crate::names::ours_at;
use crate::plan::Plan;
use crate::tokens;

/// The pattern of an alternative after its path. A bare name matches any payload.
pub fn payload(alternative: &Alternative) -> TokenStream {
    match alternative.payload.is_empty() {
        true => quote!({ .. }),
        false => alternative.payload.clone(),
    }
}

/// A transition's pattern over the events or the errors.
pub fn pattern(model: &Model, pattern: Option<&Pattern>) -> TokenStream {
    let Some(pattern) = pattern else {
        return quote!(_);
    };
    if let Some(whole) = &pattern.whole {
        return whole.clone();
    }
    let path = model.event_path();
    let alternatives = pattern.alternatives.iter().map(|one| {
        let variant = one.name.ident();
        let own = model.events.as_ref().filter(|it| it.external.is_none());
        let declared = own.and_then(|events| events.variants.get(one.variant));
        // The plainest pattern is the quickest to check, and no error of rustc's can point at it.
        if one.payload.is_empty() && declared.is_some_and(|it| it.payload.is_empty()) {
            return quote!(#path::#variant);
        }
        let payload = payload(one);
        let mut path = tokens::list(tokens::located(quote!(#path::), variant.span()));
        if own.is_some() {
            // rustc suggests the names of fields only in a pattern that is all the user's.
            path[0].set_span(variant.span());
        }
        quote!(#(#path)* #variant #payload)
    });
    match (&pattern.binder, pattern.alternatives.is_empty()) {
        (None, true) => quote!(_),
        (None, false) => quote!(#(#alternatives)|*),
        (Some(binder), true) => quote!(#binder),
        (Some(binder), false) => quote!(#binder @ (#(#alternatives)|*)),
    }
}

/// For each variant that a transition names, a pattern that matches it with any payload.
pub fn variants(model: &Model) -> BTreeMap<usize, TokenStream> {
    let path = model.event_path();
    let mut variants = BTreeMap::new();
    for transition in &model.transitions {
        let Trigger::Event(pattern) = &transition.trigger else {
            continue;
        };
        for one in &pattern.alternatives {
            let name = one.name.ident();
            variants
                .entry(one.variant)
                .or_insert_with(|| quote!(#path::#name { .. }));
        }
    }
    variants
}

/// The members of a payload.
pub fn members(variant: &Variant) -> Vec<TokenStream> {
    let fields = variant.fields.iter().enumerate();
    let members = fields.map(|(index, field)| match &field.name {
        Some(name) => name.to_token_stream(),
        None => number(index).into_token_stream(),
    });
    members.collect()
}

/// Braces that give each member of a payload a local, as a pattern or as a value.
pub fn by_locals(variant: &Variant) -> TokenStream {
    let members = members(variant);
    let locals = (0..members.len()).map(|index| numbered("part", index));
    quote!({ #(#members: #locals),* })
}

/// Braces that clone those locals. A missing `Clone` is shown at the member's type.
pub fn cloned(variant: &Variant) -> TokenStream {
    let members = members(variant);
    let clones = variant.fields.iter().enumerate().map(|(index, field)| {
        let first = field.ty.clone().into_iter().next();
        let span = ours_at(first.map_or(variant.name.loc.span(), |first| first.span()));
        let local = Ident::new(&format!("__part{index}"), span);
        quote_spanned!(span=> __rt::Duplicate::duplicate(#local))
    });
    quote!({ #(#members: #clones),* })
}

/// The patterns of the `wanted` triggers that bind a clone of their payload.
pub fn cloned_patterns<'p>(plan: &Plan<'p>, wanted: fn(&Trigger) -> bool) -> Vec<&'p Pattern> {
    let ids = plan.model.transition_ids();
    let triggers = ids.filter(|id| plan.dispatch.clones[id.0]);
    let triggers = triggers.map(|id| &plan.model[id].trigger);
    triggers
        .filter(|it| wanted(it))
        .filter_map(Trigger::pattern)
        .collect()
}

/// The variants of `declared` that any of `patterns` can match.
pub fn covered<'p>(declared: &'p Enum, patterns: &[&Pattern]) -> Vec<&'p Variant> {
    let variants = declared.variants.iter().enumerate();
    let covered = variants.filter(|&(at, _)| patterns.iter().any(|it| it.covers(at)));
    covered.map(|(_, variant)| variant).collect()
}

/// A method that clones those events, and only those, that more than one transition may bind.
pub fn clone_method(code: &UserCode<'_>) -> Option<TokenStream> {
    let patterns = cloned_patterns(code.plan, |it| matches!(it, Trigger::Event(_)));
    let events = code
        .model
        .events
        .as_ref()
        .filter(|_| !patterns.is_empty())?;
    let path = code.model.event_path();
    let arms = covered(events, &patterns).into_iter().map(|variant| {
        let name = variant.name.ident();
        let [parts, clone] = [by_locals(variant), cloned(variant)];
        quote!(#path::#name #parts => __rt::Some(#path::#name #clone),)
    });
    let span = ours_at(events.loc.span());
    let body = match &events.external {
        Some(_) => quote_spanned!(span=> __rt::Some(__rt::Duplicate::duplicate(__event))),
        None => quote!(match __event { #(#arms)* _ => __rt::None }),
    };
    let event = &code.signature.event;
    let lifetimes = &code.signature.event_lifetimes;
    Some(quote! {
        #[inline]
        fn __clone_event<#lifetimes>(__event: &#event) -> __rt::Option<#event> { #body }
    })
}

/// The same for the error.
pub fn clone_error_method(code: &UserCode<'_>) -> Option<TokenStream> {
    let is_cloned = !cloned_patterns(code.plan, |it| matches!(it, Trigger::Error(_))).is_empty();
    let error = code.model.error.as_ref().filter(|_| is_cloned)?;
    let span = ours_at(error.clone().into_iter().next()?.span());
    let body = quote_spanned!(span=> __rt::Some(__rt::Duplicate::duplicate(__event)));
    Some(quote!(#[inline] fn __clone_error(__event: &#error) -> __rt::Option<#error> { #body }))
}

/// The one of those two methods that serves `trigger`.
pub fn cloner(trigger: &Trigger) -> TokenStream {
    match trigger {
        Trigger::Error(_) => quote!(Self::__clone_error),
        _ => quote!(Self::__clone_event),
    }
}
