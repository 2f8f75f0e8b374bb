//! Deferred events: the type that holds one, and the room for them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::event::{by_locals, members};
use super::generics::enum_type;
use super::names::{Names, number};
use super::storage::Storage;
use super::types::{Slot, private_enum};
use super::user_code::UserCode;
use crate::model::{Model, Variant};
use crate::plan::{Kept, Plan};
use crate::tokens;

/// The private enum of the events that can be kept. It has the machine's derives, so the events need none.
pub fn enum_name(model: &Model) -> Ident {
    format_ident!("__{}", model.type_name("Kept"))
}

/// The variants of that enum. One that borrows is left out, and has been reported.
pub fn variants<'p>(plan: &Plan<'p>) -> Vec<&'p Variant> {
    let (Some(Kept::Variants(kept)), Some(events)) = (&plan.kept, &plan.model.events) else {
        return Vec::new();
    };
    let variants = kept.iter().map(|&at| &events.variants[at]);
    variants
        .filter(|it| !plan.model.event_borrows(&it.payload))
        .collect()
}

/// The path and the members of each variant of that enum.
pub fn paths(plan: &Plan<'_>) -> Vec<(TokenStream, Vec<TokenStream>)> {
    let name = enum_name(plan.model);
    let path = |variant: &Variant| {
        let ident = variant.name.ident();
        (quote!(#name::#ident), members(variant))
    };
    match plan.kept {
        Some(Kept::Whole) => vec![(quote!(#name::Event), vec![quote!(0)])],
        _ => variants(plan).into_iter().map(path).collect(),
    }
}

/// The type of a kept event, or one with no values if the machine keeps none.
pub fn ty(plan: &Plan<'_>, names: &Names<'_>) -> TokenStream {
    let name = enum_name(plan.model);
    let arguments = &names.generics.arguments;
    match plan.kept {
        Some(_) => quote!(#name<#arguments>),
        None => quote!(::core::convert::Infallible),
    }
}

/// The type of an event that has been kept, which therefore borrows nothing.
pub fn event_type(model: &Model) -> Option<TokenStream> {
    let events = model.events.as_ref()?;
    let ty = enum_type(model, events, "Event").0;
    Some(super::generics::outliving_the_call(model, ty))
}

/// The enum of the events that can be kept, if any can.
pub fn types(storage: &Storage<'_>) -> Vec<TokenStream> {
    let declare = |variant: &Variant| {
        let name = tokens::ours(&variant.name.ident());
        let members = members(variant);
        let types = variant.fields.iter().map(|field| &field.ty);
        match variant.fields.iter().any(|field| field.name.is_some()) {
            true => quote!(#name { #(#members: #types),* },),
            false => quote!(#name(#(#types),*),),
        }
    };
    let variants = match &storage.plan.kept {
        None => return Vec::new(),
        Some(Kept::Variants(_)) => variants(storage.plan).into_iter().map(declare).collect(),
        Some(Kept::Whole) => {
            let event = event_type(storage.model);
            quote!(Event(#event),)
        }
    };
    vec![private_enum(
        storage,
        &enum_name(storage.model),
        &variants,
        false,
    )]
}

/// The room for kept events, if the machine needs any.
pub fn slot(storage: &Storage<'_>) -> Option<Slot> {
    let runtime = storage.names.runtime;
    let ty = ty(storage.plan, storage.names);
    let count = number(storage.model.limits.deferred);
    storage.plan.kept.as_ref().map(|_| Slot {
        name: format_ident!("__kept"),
        ty: quote!(#runtime::__private::Kept<#ty, #count>),
        empty: quote!(__rt::Kept::NONE),
    })
}

/// The functions between an event and its kept form.
pub fn methods(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let name = enum_name(model);
    let path = model.event_path();
    let pair = |variant: &Variant| {
        let ident = tokens::ours(&variant.name.ident());
        let parts = by_locals(variant);
        (quote!(#path::#ident #parts), quote!(#name::#ident #parts))
    };
    let borrows = model
        .events
        .iter()
        .flat_map(|it| &it.external)
        .any(|ty| model.event_borrows(ty));
    let (events, kept): (Vec<_>, Vec<_>) = match &code.plan.kept {
        None => return TokenStream::new(),
        Some(Kept::Variants(_)) => variants(code.plan).into_iter().map(pair).unzip(),
        Some(Kept::Whole) if borrows => (Vec::new(), Vec::new()),
        Some(Kept::Whole) => (vec![quote!(__whole)], vec![quote!(#name::Event(__whole))]),
    };
    let ty = ty(code.plan, code.names);
    let event = &code.signature.event;
    let lifetimes = &code.signature.event_lifetimes;
    quote! {
        #[inline]
        fn __to_kept<#lifetimes>(__event: #event) -> #ty {
            match __event { #(#events if true => #kept,)* _ => __rt::impossible() }
        }
        #[inline]
        fn __from_kept<#lifetimes>(__kept: #ty) -> #event {
            match __kept { #(#kept if true => #events,)* _ => __rt::impossible() }
        }
    }
}
