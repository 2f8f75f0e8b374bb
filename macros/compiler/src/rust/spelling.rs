//! `name()` and `FromStr` for events and actions, over an imported file's spelling.

use std::cmp::Reverse;

use proc_macro2::TokenStream;
use quote::quote;

use super::generics::enum_generics;
use super::names::Names;
use crate::model::{Enum, Model, Variant};

/// Those methods, for a machine whose dialect has them.
pub fn impls(names: &Names<'_>) -> TokenStream {
    let model = names.model;
    if !model.dialect.spelled {
        return TokenStream::new();
    }
    let [events, actions] = [&model.events, &model.actions]
        .map(|declared| declared.as_ref().filter(|one| one.external.is_none()));
    let impls = [
        events.map(|events| name_impl(model, events, "Event")),
        events.map(|events| parse_impl(names, events)),
        actions.map(|actions| name_impl(model, actions, "Action")),
    ];
    impls.into_iter().flatten().collect()
}

/// An `impl` for one of the enums. `head` is its name, after any trait and `for`.
pub(super) fn enum_impl(
    model: &Model,
    declared: &Enum,
    head: TokenStream,
    items: TokenStream,
) -> TokenStream {
    let generics = enum_generics(model, declared);
    let arguments = &generics.arguments;
    generics.implement(&quote!(#head<#arguments>), &items)
}

fn name_impl(model: &Model, declared: &Enum, suffix: &str) -> TokenStream {
    let vis = &model.header.vis;
    let arms = declared.variants.iter().map(|variant| {
        let ident = variant.name.ident();
        let text = &variant.name.text;
        quote!(Self::#ident { .. } => #text,)
    });
    let name = quote! {
        /// The name as the included file spells it.
        #[must_use]
        #vis const fn name(&self) -> &'static __rt::str { match *self { #(#arms)* } }
    };
    let ty = model.type_name(suffix);
    enum_impl(model, declared, quote!(#ty), name)
}

fn parse_impl(names: &Names<'_>, events: &Enum) -> TokenStream {
    let Names { model, runtime, .. } = names;
    let of = model.type_name("Event").to_string();
    let refusal = quote!(__rt::unknown_name(#of));
    // A name cannot supply a payload.
    let value = |variant: &Variant| {
        let ident = variant.name.ident();
        match variant.fields.is_empty() {
            true => quote!(::core::result::Result::Ok(Self::#ident {})),
            false => refusal.clone(),
        }
    };
    let mut wildcards = Vec::new();
    let mut arms = TokenStream::new();
    for variant in &events.variants {
        let text = &variant.name.text;
        let value = value(variant);
        let aliases = model.event_aliases.get(text).into_iter();
        arms.extend(quote!(#text #(| #aliases)* => #value,));
        wildcards.extend(text.strip_suffix(".*").map(|stem| (stem, value)));
    }
    wildcards.sort_by_key(|(stem, _)| Reverse(stem.len()));
    let (stems, values): (Vec<_>, Vec<_>) = wildcards.into_iter().collect();
    let any = events.variants.iter().find(|one| one.name.text == "*");
    let otherwise = any.map_or(refusal.clone(), value);
    let items = quote! {
        type Err = #runtime::UnknownName;
        fn from_str(__text: &__rt::str) -> ::core::result::Result<Self, #runtime::UnknownName> {
            match __text { #arms #(_ if __rt::has_stem(__text, #stems) => #values,)* _ => #otherwise }
        }
    };
    let ty = model.type_name("Event");
    let parse = enum_impl(model, events, quote!(::core::str::FromStr for #ty), items);
    quote!(#[automatically_derived] #parse)
}
