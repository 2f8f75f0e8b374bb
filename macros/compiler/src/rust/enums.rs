//! The public enums: states, events, signals, actions, tags and requests.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::attributes::{documented, print, with_derives};
use super::generics::enum_generics;
use super::names::{Names, number};
use super::query::table;
use crate::model::{Attribute, Enum, Model};
use crate::names::unraw;
use crate::tokens;

/// What every enum without payloads derives.
const PLAIN: [&str; 6] = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Hash"];

/// One of the enums. It derives `derives` whatever the user's `attrs` say.
fn public_enum(
    model: &Model,
    suffix: &str,
    derives: &[&str],
    attrs: &[Attribute],
    rest: TokenStream,
) -> TokenStream {
    let vis = &model.header.vis;
    let name = model.type_name(suffix);
    let machine = unraw(&model.header.name);
    let doc = format!("The {}s of [`{machine}`].", suffix.to_lowercase());
    let is_described = attrs.iter().any(|attr| attr.name == "doc");
    let doc = (!is_described).then(|| quote!(#[doc = #doc]));
    let attrs = with_derives(derives, attrs);
    quote! {
        #doc
        #attrs
        #vis enum #name #rest
    }
}

/// A payload as it is declared. Its named fields need doc comments too.
fn payload(model: &Model, written: &TokenStream) -> TokenStream {
    match (&tokens::list(written.clone())[..], documented(model, &[])) {
        ([TokenTree::Group(group)], Some(doc)) if group.delimiter() == Delimiter::Brace => {
            let fields = tokens::list(group.stream());
            let fields = tokens::split_commas(&fields)
                .into_iter()
                .map(tokens::stream);
            quote!({ #(#doc #fields),* })
        }
        // rustc is not to ask for a tuple's fields to be read. It suggests names only if they are the user's.
        ([TokenTree::Group(group)], _) if group.delimiter() == Delimiter::Parenthesis => {
            tokens::all_ours(written)
        }
        _ => written.clone(),
    }
}

fn declared_enum(model: &Model, declared: &Enum, suffix: &str) -> TokenStream {
    let variants = declared.variants.iter().map(|it| {
        let attrs = &it.attrs;
        let doc = documented(model, attrs);
        let name = tokens::ours(&it.name.ident());
        let payload = payload(model, &it.payload);
        let discriminant = &it.discriminant;
        quote!(#(#attrs)* #doc #name #payload #discriminant,)
    });
    let is_plain = declared.variants.iter().all(|it| it.fields.is_empty());
    let derives: &[&str] = if is_plain { &PLAIN } else { &[] };
    let generics = enum_generics(model, declared).clause();
    let rest = quote!(#generics { #(#variants)* });
    public_enum(model, suffix, derives, &declared.attrs, rest)
}

/// Those enums.
pub fn types(names: &Names<'_>) -> Vec<TokenStream> {
    let model = names.model;
    let states = model.states.iter().map(|state| {
        let attrs = print(state.attrs.iter().filter(|attr| attr.name != "expect"));
        let variant = &state.variant;
        let doc = documented(model, &state.attrs);
        quote!(#attrs #doc #variant,)
    });
    let ordered = [&PLAIN[..], &["PartialOrd", "Ord"]].concat();
    let states = quote!({ #(#states)* });
    let mut enums = vec![public_enum(
        model,
        "State",
        &ordered,
        &names.attrs.states,
        states,
    )];
    let declarations = [&model.events, &model.signals, &model.actions];
    for (declared, suffix) in declarations.into_iter().zip(["Event", "Signal", "Action"]) {
        let own = declared.as_ref().filter(|it| it.external.is_none());
        enums.extend(own.map(|declared| declared_enum(model, declared, suffix)));
    }
    if !model.tags.is_empty() {
        let doc = documented(model, &[]);
        let tags = model.tags.iter().map(|it| tokens::ours(&it.ident()));
        let tags = quote!({ #(#doc #tags),* });
        enums.push(public_enum(model, "Tag", &PLAIN, &[], tags));
    }
    if !model.requests.is_empty() {
        let attrs = model.requests.iter().map(|it| print(&it.rule.attrs));
        let docs = model
            .requests
            .iter()
            .map(|it| documented(model, &it.rule.attrs));
        let variants = model
            .requests
            .iter()
            .map(|it| tokens::ours(&it.rule.name.ident()));
        let requests = quote!({ #(#attrs #docs #variants),* });
        let attrs = &model.request_attrs;
        enums.push(public_enum(model, "Request", &PLAIN, attrs, requests));
    }
    enums
}

/// The methods and traits of `NameState` and `NameRequest`.
pub fn impls(names: &Names<'_>) -> TokenStream {
    let Names { model, runtime, .. } = names;
    let vis = &model.header.vis;
    let name = &names.state_enum;
    let text = name.to_string();
    let count = number(model.states.len());
    let variants = model.states.iter().map(|state| &state.variant);
    let labels = model.states.iter().map(|state| &state.label);
    let parents = table(model, |state| model[state].parent.map_or(0, |it| it.0));
    let mut aliases = TokenStream::new();
    for id in model.state_ids().skip(1) {
        let spellings = [model[id].variant.to_string(), model.path(id)];
        for other in spellings.iter().filter(|it| **it != model[id].label) {
            let state = names.state(id);
            aliases.extend(quote!((#other, #state),));
        }
    }
    let requests = (!model.requests.is_empty()).then(|| {
        let ty = model.type_name("Request");
        let count = number(model.requests.len());
        let names = model.requests.iter().map(|it| it.rule.name.ident());
        quote!(impl #ty {
            /// Every request, in written order.
            #vis const ALL: [Self; #count] = [#(Self::#names),*];
        })
    });
    quote! {
        impl #name {
            /// Every state in written order, parents first, from `Root` on.
            #vis const ALL: [Self; #count] = Self::__ALL;
            // A state named `ALL` would hide the other.
            const __ALL: [Self; #count] = [#(Self::#variants),*];

            /// The state's name as it was written, joined with its path if another shares it.
            #[must_use]
            #vis const fn name(self) -> &'static __rt::str { (&[#(#labels),*])[self as __rt::usize] }

            /// The state around this one, unless it is `Root`.
            #[must_use]
            #vis const fn parent(self) -> __rt::Option<Self> {
                match self {
                    Self::Root => __rt::None,
                    _ => __rt::Some((&Self::__ALL)[__rt::entry(#parents, self as __rt::usize)]),
                }
            }
        }

        #[automatically_derived]
        impl ::core::fmt::Display for #name {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { __f.pad(self.name()) }
        }

        #[automatically_derived]
        impl ::core::str::FromStr for #name {
            type Err = #runtime::UnknownName;
            fn from_str(__text: &__rt::str) -> ::core::result::Result<Self, #runtime::UnknownName> {
                __rt::parse(#text, &Self::__ALL, Self::name, &[#aliases], __text)
            }
        }

        #requests
    }
}
