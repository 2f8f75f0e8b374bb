//! The enum that holds a field of any type, and what the runtime can do with the machine's types.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Live;
use crate::live::catalogue::own_variants;
use crate::model::{Model, Trigger, Variant};
use crate::names::Name;
use crate::rust::generics::{Parts, enum_type};
use crate::rust::names::{number, numbered};
use crate::rust::{event, kept};

/// The classes that are not those of a file's variables, each with its variant and its type.
fn classes<'l>(
    live: &'l Live<'_>,
) -> impl Iterator<Item = (usize, Ident, &'l TokenStream)> + Clone {
    let types = live.catalogue.classes.types.iter().enumerate();
    types
        .skip(3)
        .map(|(class, ty)| (class, numbered("Class", class), ty))
}

pub fn value_enum(live: &Live<'_>) -> TokenStream {
    let name: &Ident = &live.value_enum;
    let clause: TokenStream = live.code.names.generics.clause();
    let machine: TokenStream = live.code.names.machine();
    let variants = classes(live).map(|(_, variant, ty)| quote!(#variant(#ty),));
    quote!(enum #name #clause { #(#variants)* __Never(::core::convert::Infallible, ::core::marker::PhantomData<fn() -> #machine>) })
}

/// The events that the program can tell apart. Of an enum that the user already had, those are the ones
/// that the machine names.
pub fn event_names(model: &Model) -> Vec<&Name> {
    let mut names: Vec<&Name> = own_variants(&model.events)
        .iter()
        .map(|it| &it.name)
        .collect();
    for transition in model.transitions.iter().filter(|_| {
        model
            .events
            .as_ref()
            .is_some_and(|it| it.external.is_some())
    }) {
        if let Trigger::Event(pattern) = &transition.trigger {
            for name in pattern.alternatives.iter().map(|it| &it.name) {
                names.extend(names.iter().all(|it| it.rust != name.rust).then_some(name));
            }
        }
    }
    names
}

/// An `Option` of a clone of `place`, which is a reference to a `ty`.
fn try_clone(ty: &TokenStream, place: &TokenStream) -> TokenStream {
    quote!(__rt::rules::Of::<#ty>::new().try_clone(#place))
}

/// Arms that clone each of `variants`, member by member.
fn clone_arms(path: &TokenStream, variants: &[Variant]) -> TokenStream {
    let arm = |variant: &Variant| {
        let name: Ident = variant.name.ident();
        let parts: TokenStream = event::by_locals(variant);
        let members: Vec<TokenStream> = event::members(variant);
        let clones = variant.fields.iter().enumerate().map(|(at, it)| {
            let local: Ident = numbered("part", at);
            try_clone(&it.ty, &quote!(#local))
        });
        quote!(#path::#name #parts if true => __rt::Some(#path::#name { #(#members: #clones?),* }),)
    };
    variants.iter().map(arm).collect()
}

/// The runtime's `Compiled` and `Events`.
pub fn impls(live: &Live<'_>) -> TokenStream {
    let Live {
        code, model, value, ..
    } = live;
    let never: TokenStream = quote!(::core::convert::Infallible);
    let clock: &TokenStream = &code.storage.clock;
    let counts_in_floats: bool = ["f32", "f64"].contains(&model.clock.type_name.as_str());
    let signal: TokenStream = model
        .signals
        .as_ref()
        .map_or(never.clone(), |it| enum_type(model, it, "Signal").0);
    let action: TokenStream = model
        .actions
        .as_ref()
        .map_or(never.clone(), |it| enum_type(model, it, "Action").0);
    let kept: TokenStream = kept::event_type(model).unwrap_or(never);
    let error: TokenStream = live.error();
    let clone_error: TokenStream = try_clone(&error, &quote!(__error));

    let variants: Vec<Ident> = classes(live).map(|it| it.1).collect();
    let indices: Vec<_> = classes(live).map(|it| number(it.0)).collect();
    let types: Vec<&TokenStream> = classes(live).map(|it| it.2).collect();
    let signal_path: TokenStream = crate::tokens::one(model.type_name("Signal"));
    let signals: &[Variant] = own_variants(&model.signals);
    let signal_names = signals.iter().map(|it| it.name.ident());
    let slots = (0..signals.len()).map(number);
    let clone_signals: TokenStream = clone_arms(&signal_path, signals);
    let event_path: TokenStream = model.event_path();
    let plain = own_variants(&model.events)
        .iter()
        .enumerate()
        .filter(|it| it.1.fields.is_empty());
    let plain = plain.map(|(at, variant)| {
        let (at, name) = (number(at), variant.name.ident());
        quote!(#at => __rt::Some(#event_path::#name {}),)
    });
    let compiled: TokenStream = code.names.generics.implement(&quote!(__rt::live::Compiled for #value), &quote! {
        type Clock = #clock;
        type Signal = #signal;
        type Action = #action;
        type Kept = #kept;
        type Error = #error;
        const COUNTS_IN_FLOATS: __rt::bool = #counts_in_floats;

        #[inline]
        fn value(&self) -> __rt::operand::Value<'_> {
            match self { #(Self::#variants(__field) => __rt::operand::Side::new(__field).value(),)* Self::__Never(__never, _) => match *__never {} }
        }
        fn try_clone(&self) -> __rt::Option<Self> {
            use __rt::rules::Lacking as _;
            match self { #(Self::#variants(__field) => __rt::rules::Of::<#types>::new().try_clone(__field).map(Self::#variants),)* Self::__Never(..) => __rt::None }
        }
        fn try_default(__class: __rt::u32) -> __rt::Option<Self> {
            use __rt::rules::Lacking as _;
            match __class { #(#indices => __rt::rules::Of::<#types>::new().try_default().map(Self::#variants),)* _ => __rt::None }
        }
        fn try_from(__class: __rt::u32, __value: __rt::operand::Value<'static>) -> __rt::Option<Self> {
            use __rt::rules::Lacking as _;
            match __class { #(#indices => __rt::rules::Of::<#types>::new().try_from_value(__value).map(Self::#variants),)* _ => __rt::None }
        }
        fn show(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
            use __rt::{Printable as _, Unprintable as _};
            match self { #(Self::#variants(__field) => ::core::fmt::Debug::fmt(&(&__rt::Field(__field)).printable(), __f),)* Self::__Never(..) => __rt::Ok(()) }
        }
        #[inline]
        fn slot(__signal: &#signal) -> __rt::usize { match *__signal { #(#signal_path::#signal_names { .. } => #slots,)* } }
        fn clone_signal(__signal: &#signal) -> __rt::Option<#signal> {
            use __rt::rules::Lacking as _;
            match __signal { #clone_signals _ => __rt::None }
        }
        fn clone_error(__error: &#error) -> __rt::Option<#error> { use __rt::rules::Lacking as _; #clone_error }
        fn plain_event(__number: __rt::u32) -> __rt::Option<#kept> { match __number { #(#plain)* _ => __rt::None } }
    });
    let events: TokenStream = events(live, &kept);
    quote!(#compiled #events)
}

/// Whether an event of an enum that the user already had may borrow, and so cannot be kept.
pub fn external_borrows(model: &Model) -> bool {
    model
        .events
        .iter()
        .flat_map(|it| &it.external)
        .any(|ty| model.event_borrows(ty))
}

fn events(live: &Live<'_>, kept: &TokenStream) -> TokenStream {
    let Live {
        code, model, value, ..
    } = live;
    let Parts {
        declared,
        predicates,
        ..
    } = &code.names.generics;
    let lifetimes: &TokenStream = &code.signature.event_lifetimes;
    let event: TokenStream = live.event();
    let path: TokenStream = model.event_path();
    let names: Vec<Ident> = event_names(model).iter().map(|it| it.ident()).collect();
    let numbers = (0..names.len()).map(number);
    let own: &[Variant] = own_variants(&model.events);
    let lasting = own.iter().filter(|it| !model.event_borrows(&it.payload));
    let lasting = lasting.map(|variant| {
        let (name, parts) = (variant.name.ident(), event::by_locals(variant));
        quote!(#path::#name #parts if true => __rt::Some(#path::#name #parts),)
    });
    let is_external: bool = model
        .events
        .as_ref()
        .is_some_and(|it| it.external.is_some());
    let convert: TokenStream = match is_external && !external_borrows(model) {
        true => quote!(__rt::Some(__event)),
        false => quote!(match __event { #(#lasting)* _ => __rt::None }),
    };
    let arms: TokenStream = clone_arms(&path, own);
    let clone: TokenStream = match is_external {
        true => try_clone(&event, &quote!(__event)),
        false => quote!(match __event { #arms _ => __rt::None }),
    };
    quote! {
        impl<#lifetimes #declared> __rt::live::Events<#event> for #value where #predicates {
            #[inline]
            fn number(__event: &#event) -> __rt::u32 { match __event { #(#path::#names { .. } if true => #numbers,)* _ => __rt::u32::MAX } }
            fn to_kept(__event: #event) -> __rt::Option<#kept> { #convert }
            fn from_kept(__event: #kept) -> __rt::Option<#event> { #convert }
            fn clone_event(__event: &#event) -> __rt::Option<#event> { use __rt::rules::Lacking as _; #clone }
        }
    }
}
