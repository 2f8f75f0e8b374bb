//! `name()` and `FromStr` for events and actions, over an imported file's spelling.

use std::cmp::Reverse;

use super::Gen;
use super::generics::Parts;
use crate::model::{Enum, Variant};
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    pub(super) fn spelling_impls(&self) -> Tokens {
        let model = self.model;
        if !model.dialect.spelled {
            return Tokens::new();
        }
        let [events, actions] = [&model.events, &model.actions]
            .map(|declared| declared.as_ref().filter(|one| one.external.is_none()));
        let impls = [
            events.map(|events| self.name_impl(events, "Event")),
            events.map(|events| self.parse_impl(events)),
            actions.map(|actions| self.name_impl(actions, "Action")),
        ];
        impls.into_iter().flatten().collect()
    }

    /// An `impl` for one of the enums, of the trait in `head` if there is one.
    fn enum_impl(&self, declared: &Enum, suffix: &str, head: &Tokens, items: &Tokens) -> Tokens {
        let name = format_ident!("{}{suffix}", self.model.header.name);
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = super::generics::enum_generics(self.model, declared);
        quote!(impl<#declared> #head #name<#arguments> where #predicates { #items })
    }

    fn name_impl(&self, declared: &Enum, suffix: &str) -> Tokens {
        let vis = &self.model.header.vis;
        let arms = declared.variants.iter().map(|variant| {
            let (ident, text) = (variant.name.ident(), &variant.name.text);
            quote!(Self::#ident { .. } => #text,)
        });
        let name = quote! {
            /// The name as the included file spells it.
            #[must_use]
            #vis const fn name(&self) -> &'static __rt::str { match *self { #(#arms)* } }
        };
        self.enum_impl(declared, suffix, &Tokens::new(), &name)
    }

    fn parse_impl(&self, events: &Enum) -> Tokens {
        let (runtime, of) = (self.runtime, self.model.type_name("Event").to_string());
        let refusal = quote!(__rt::unknown_name(#of));
        // A name cannot supply a payload.
        let value = |variant: &Variant| {
            let ident = variant.name.ident();
            match variant.fields.is_empty() {
                true => quote!(::core::result::Result::Ok(Self::#ident {})),
                false => refusal,
            }
        };
        let mut wildcards = Vec::new();
        let mut arms = Tokens::new();
        for variant in &events.variants {
            let (text, value) = (&variant.name.text, value(variant));
            let aliases = self.model.event_aliases.get(text).into_iter();
            arms.extend(quote!(#text #(| #aliases)* => #value,));
            wildcards.extend(text.strip_suffix(".*").map(|stem| (stem, value)));
        }
        wildcards.sort_by_key(|(stem, _)| Reverse(stem.len()));
        let (stems, values): (Vec<_>, Vec<_>) = wildcards.into_iter().collect();
        let any = events.variants.iter().find(|one| one.name.text == "*");
        let otherwise = any.map_or(refusal, value);
        let items = quote! {
            type Err = #runtime::UnknownName;
            fn from_str(__text: &__rt::str) -> ::core::result::Result<Self, #runtime::UnknownName> {
                match __text { #arms #(_ if __rt::has_stem(__text, #stems) => #values,)* _ => #otherwise }
            }
        };
        let parse = self.enum_impl(events, "Event", &quote!(::core::str::FromStr for), &items);
        quote!(#[automatically_derived] #parse)
    }
}
