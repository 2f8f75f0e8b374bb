//! The public enums: states, events, signals, actions, tags and requests.

use proc_macro2::Literal;

use super::attributes::{print, with_derives};
use super::generics::Parts;
use super::{Gen, number};
use crate::model::{Attribute, Enum};
use crate::quote::{Tokens, format_ident, quote};

/// What every enum without payloads derives.
const PLAIN: [&str; 6] = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "Hash"];

impl Gen<'_, '_> {
    fn public_enum(
        &self,
        suffix: &str,
        derives: &[&str],
        attrs: &[Attribute],
        generics: &Parts,
        variants: &Tokens,
    ) -> Tokens {
        let (
            vis,
            name,
            Parts {
                declared,
                predicates,
                ..
            },
        ) = (
            &self.model.header.vis,
            self.model.type_name(suffix),
            generics,
        );
        let doc = format!(
            "The {}s of [`{}`].",
            suffix.to_lowercase(),
            crate::names::unraw(&self.model.header.name)
        );
        let (doc, attrs) = (
            attrs
                .iter()
                .all(|attr| attr.name != "doc")
                .then(|| quote!(#[doc = #doc])),
            with_derives(derives, attrs),
        );
        quote! {
            #doc
            #attrs
            #[allow(dead_code, missing_docs, non_camel_case_types, clippy::enum_variant_names, clippy::upper_case_acronyms)]
            #vis enum #name<#declared> where #predicates { #variants }
        }
    }

    fn declared_enum(&self, declared: &Enum, suffix: &str) -> Tokens {
        let variants = declared.variants.iter().map(|variant| {
            let (attrs, name, payload, discriminant) = (
                print(&variant.attrs),
                variant.name.ident(),
                &variant.payload,
                &variant.discriminant,
            );
            quote!(#attrs #name #payload #discriminant,)
        });
        let derives: &[&str] = if declared
            .variants
            .iter()
            .all(|variant| variant.fields.is_empty())
        {
            &PLAIN
        } else {
            &[]
        };
        self.public_enum(
            suffix,
            derives,
            &declared.attrs,
            &super::generics::enum_generics(self.model, declared),
            &variants.collect(),
        )
    }

    pub(super) fn public_enums(&self) -> Vec<Tokens> {
        let (model, none) = (self.model, Parts::default());
        let states = model.states.iter().map(|state| {
            let (attrs, variant) = (
                print(state.attrs.iter().filter(|attr| attr.name != "expect")),
                &state.variant,
            );
            quote!(#attrs #variant,)
        });
        let mut enums = vec![self.public_enum(
            "State",
            &[&PLAIN[..], &["PartialOrd", "Ord"]].concat(),
            &self.attrs.states,
            &none,
            &states.collect(),
        )];
        for (declared, suffix) in [
            (&model.events, "Event"),
            (&model.signals, "Signal"),
            (&model.actions, "Action"),
        ] {
            enums.extend(
                declared
                    .as_ref()
                    .filter(|declared| declared.external.is_none())
                    .map(|declared| self.declared_enum(declared, suffix)),
            );
        }
        if !model.tags.is_empty() {
            let tags = model.tags.iter().map(crate::names::Name::ident);
            enums.push(self.public_enum("Tag", &PLAIN, &[], &none, &quote!(#(#tags),*)));
        }
        if !model.requests.is_empty() {
            let (attrs, names): (Vec<_>, Vec<_>) = model
                .requests
                .iter()
                .map(|request| (print(&request.rule.attrs), request.rule.name.ident()))
                .collect();
            enums.push(self.public_enum(
                "Request",
                &PLAIN,
                &model.request_attrs,
                &none,
                &quote!(#(#attrs #names),*),
            ));
        }
        enums
    }

    pub(super) fn state_impls(&self) -> Tokens {
        let (model, runtime, vis, name) = (
            self.model,
            self.runtime,
            &self.model.header.vis,
            &self.state_enum,
        );
        let (count, variants, labels) = (
            number(model.states.len()),
            model.states.iter().map(|state| &state.variant),
            model.states.iter().map(|state| &state.label),
        );
        let parents: Vec<u8> = model
            .states
            .iter()
            .flat_map(|state| (state.parent.map_or(0, |parent| parent.0) as u16).to_le_bytes())
            .collect();
        let (parents, text) = (Literal::byte_string(&parents), name.to_string());
        let aliases = model.state_ids().skip(1).flat_map(|id| {
            let (state, spellings) = (
                self.state(id),
                [model[id].variant.to_string(), model.path(id)],
            );
            spellings
                .into_iter()
                .filter(move |other| *other != model[id].label)
                .map(move |other| quote!((#other, #state)))
        });
        let requests = (!model.requests.is_empty()).then(|| {
            let (ty, count) = (
                format_ident!("{}Request", model.header.name),
                number(model.requests.len()),
            );
            let names = model
                .requests
                .iter()
                .map(|request| request.rule.name.ident());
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
                    __rt::parse(#text, &Self::__ALL, Self::name, &[#(#aliases),*], __text)
                }
            }

            #requests
        }
    }
}
