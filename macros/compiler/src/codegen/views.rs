//! `as_attack()` and `data()`: a state's fields, by reference.

use std::collections::HashSet;

use proc_macro2::Ident;

use super::generics::Parts;
use super::{Gen, attributes};
use crate::model::{ROOT, StateId};
use crate::names;
use crate::plan::Member;
use crate::quote::{Quote, Tokens, format_ident, quote};

impl Gen<'_, '_> {
    fn viewed(&self) -> impl Iterator<Item = (StateId, bool)> {
        self.model
            .state_ids()
            .filter(|&state| !self.model[state].fields.is_empty())
            .flat_map(|state| [(state, false), (state, true)])
    }

    fn view(&self, state: StateId, mutable: bool) -> (Ident, Parts) {
        let name = format_ident!(
            "{}{}{}",
            self.model.header.name,
            self.model[state].variant,
            if mutable { "Mut" } else { "Ref" }
        );
        (
            name,
            Parts::new(&super::generics::generics_of(
                self.model,
                self.model[state]
                    .fields
                    .iter()
                    .map(|&field| &self.model[field].ty),
            )),
        )
    }

    pub(super) fn view_types(&self) -> Vec<Tokens> {
        let (model, vis, debug) = (self.model, &self.model.header.vis, &self.attrs.debug);
        let declare = |(state, mutable): (StateId, bool)| {
            let (
                (
                    name,
                    Parts {
                        declared,
                        predicates,
                        ..
                    },
                ),
                mutability,
            ) = (self.view(state, mutable), mutable.then(|| quote!(mut)));
            let fields = model[state].fields.iter().map(|&field| {
                let field = &model[field];
                let (docs, name, ty) = (
                    attributes::print(field.attrs.iter().filter(|attr| attr.name == "doc")),
                    field.name.ident(),
                    &field.ty,
                );
                quote!(#docs pub #name: &'__view #mutability #ty)
            });
            let doc = format!("The fields of `{}`.", model[state].variant);
            quote! {
                #[doc = #doc]
                #debug
                #[allow(
                    dead_code, missing_docs, missing_debug_implementations, non_camel_case_types, private_interfaces, unreachable_pub,
                    clippy::borrowed_box, clippy::mut_mut, clippy::pub_underscore_fields, clippy::ref_option, clippy::ref_option_ref, clippy::struct_field_names
                )]
                #vis struct #name<'__view, #declared> where #predicates { #(#fields),* }
            }
        };
        self.viewed().map(declare).collect()
    }

    pub(super) fn view_methods(&self) -> Tokens {
        let (model, vis) = (self.model, &self.model.header.vis);
        let mut taken = HashSet::new();
        let method = |(state, mutable): (StateId, bool)| {
            let ((view, Parts { arguments, .. }), mutability) =
                (self.view(state, mutable), mutable.then(|| quote!(mut)));
            let fields: Vec<Ident> = model[state]
                .fields
                .iter()
                .map(|&field| model[field].name.ident())
                .collect();
            let suffix = if mutable { "_mut" } else { "" };
            if state == ROOT {
                let name = format_ident!("data{suffix}");
                return quote! {
                    /// The machine's own fields.
                    #[must_use]
                    #[inline]
                    #vis fn #name(&#mutability self) -> #view<'_, #arguments> { #view { #(#fields: &#mutability self.#fields),* } }
                };
            }
            let mut name = format!(
                "as_{}{suffix}",
                names::snake_case(&model[state].variant.to_string())
            );
            if !taken.insert(name.clone()) {
                name = format!("{name}_{}", state.0);
            }
            let bindings: Vec<_> = model[state]
                .fields
                .iter()
                .zip(&fields)
                .map(|(&field, name)| (state, Member::Field(field), name.quoted()))
                .collect();
            let (name, pattern) = (
                format_ident!("{name}"),
                self.pattern_within(None, state, &bindings),
            );
            let doc = format!(
                "The fields of `{}`, while it is active.",
                model[state].variant
            );
            quote! {
                #[doc = #doc]
                #[must_use]
                #[inline]
                #vis fn #name(&#mutability self) -> __rt::Option<#view<'_, #arguments>> {
                    match &#mutability self.__state { #pattern => __rt::Some(#view { #(#fields),* }), _ => __rt::None }
                }
            }
        };
        self.viewed().map(method).collect()
    }
}
