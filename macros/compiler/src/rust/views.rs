//! `as_attack()` and `data()`: a state's fields, by reference.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::attributes;
use super::generics::{Parts, generics_of};
use super::names::Names;
use super::storage::{Binding, Storage};
use crate::model::{Model, ROOT, StateId};
use crate::names::{snake_case, unraw};
use crate::tokens;

/// The struct of references to the fields of one state.
pub struct View {
    pub state: StateId,
    pub name: Ident,
    pub generics: Parts,
    /// `mut`, for the view that can change them.
    pub mutability: Option<TokenStream>,
}

fn views(model: &Model) -> impl Iterator<Item = View> {
    let viewed = model.state_ids().filter(|&it| !model[it].fields.is_empty());
    viewed.flat_map(move |state| {
        [("Ref", None), ("Mut", Some(quote!(mut)))].map(|(suffix, mutability)| {
            let types = model[state].fields.iter().map(|&field| &model[field].ty);
            View {
                state,
                name: model.type_name(&format!("{}{suffix}", unraw(&model[state].variant))),
                generics: Parts::new(&generics_of(model, types)),
                mutability,
            }
        })
    })
}

/// The struct of each view.
pub fn types(names: &Names<'_>) -> Vec<TokenStream> {
    let model = names.model;
    let vis = &model.header.vis;
    let debug = &names.attrs.debug;
    let declare = |view: View| {
        let View { state, name, .. } = view;
        let mutability = view.mutability;
        let declared = view.generics.declared;
        let predicates = view.generics.predicates;
        let fields = model[state].fields.iter().map(|&field| {
            let field = &model[field];
            let docs = attributes::print(field.attrs.iter().filter(|attr| attr.name == "doc"));
            let empty = attributes::documented(model, &field.attrs);
            let name = tokens::ours(&field.name.ident());
            let ty = &field.ty;
            quote!(#docs #empty pub #name: &'__view #mutability #ty)
        });
        let doc = format!("The fields of `{}`.", model[state].variant);
        quote! {
            #[doc = #doc]
            #debug
            #vis struct #name<'__view, #declared> where #predicates { #(#fields),* }
        }
    };
    views(model).map(declare).collect()
}

/// The method that gives each view.
pub fn methods(storage: &Storage<'_>) -> TokenStream {
    let model = storage.model;
    methods_with(model, |view, fields| {
        let View {
            state,
            name,
            mutability,
            ..
        } = view;
        if *state == ROOT {
            return quote!(#name { #(#fields: &#mutability self.#fields),* });
        }
        let ids = model[*state].fields.iter().zip(fields);
        let bindings: Vec<Binding> = ids.map(|(&id, it)| storage.field(id, it)).collect();
        let pattern = storage.pattern_within(None, *state, &bindings);
        quote!(match &#mutability self.__state { #pattern => __rt::Some(#name { #(#fields),* }), _ => __rt::None })
    })
}

/// The same, with the body that `body` makes of a view and the names of its fields.
pub fn methods_with(model: &Model, body: impl Fn(&View, &[Ident]) -> TokenStream) -> TokenStream {
    let vis = &model.header.vis;
    let mut taken = HashSet::new();
    let method = |it: View| {
        let ids = model[it.state].fields.iter();
        let fields: Vec<Ident> = ids
            .map(|&id| tokens::ours(&model[id].name.ident()))
            .collect();
        let body = body(&it, &fields);
        let View {
            state,
            name: view,
            mutability,
            ..
        } = it;
        let arguments = it.generics.arguments;
        let suffix = if mutability.is_some() { "_mut" } else { "" };
        if state == ROOT {
            let name = format_ident!("data{suffix}");
            return quote! {
                /// The machine's own fields.
                #[must_use]
                #[inline]
                #vis fn #name(&#mutability self) -> #view<'_, #arguments> { #body }
            };
        }
        let variant = model[state].variant.to_string();
        let mut name = format!("as_{}{suffix}", snake_case(&variant));
        if !taken.insert(name.clone()) {
            name = format!("{name}_{}", state.0);
        }
        let name = format_ident!("{name}");
        let doc = format!("The fields of `{variant}`, while it is active.");
        quote! {
            #[doc = #doc]
            #[must_use]
            #[inline]
            #vis fn #name(&#mutability self) -> __rt::Option<#view<'_, #arguments>> { #body }
        }
    };
    views(model).map(method).collect()
}
