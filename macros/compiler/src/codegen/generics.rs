//! Generic parameters, for the machine and for the types that use only some of them.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::Gen;
use crate::model::Enum;
use crate::quote::{Quote, Tokens, format_ident, quote, stream};
use crate::syntax::{GenericKind, GenericParam, Generics};
use crate::tokens::{self, Mentions};

/// Generics as they are written in each place. Every list ends with a comma, or is empty.
#[derive(Default)]
pub(super) struct Parts {
    /// After `impl`.
    pub declared: Tokens,
    /// After `struct Name`.
    pub with_defaults: Tokens,
    /// After a type's name.
    pub arguments: Tokens,
    /// After `where`.
    pub predicates: Tokens,
}

impl Parts {
    pub fn new(generics: &Generics) -> Self {
        let mut params: Vec<&GenericParam> = generics.params.iter().collect();
        params.sort_by_key(|param| param.kind != GenericKind::Lifetime);
        let declarations: Vec<&TokenStream> =
            params.iter().map(|param| &param.declaration).collect();
        let (defaults, arguments) = (
            params.iter().map(|param| &param.default),
            params.iter().map(|param| &param.argument),
        );
        let predicates = &generics.predicates;
        Self {
            declared: quote!(#(#declarations,)*),
            with_defaults: quote!(#(#declarations #defaults,)*),
            arguments: quote!(#(#arguments,)*),
            predicates: quote!(#(#predicates,)*),
        }
    }
}

/// Replaces each lifetime that is not in `known` with `'__event`.
fn name_lifetimes(stream: TokenStream, known: &[GenericParam], found: &mut bool) -> TokenStream {
    let mut after_quote = false;
    let rename = |token: TokenTree| {
        let is_lifetime = std::mem::replace(&mut after_quote, tokens::is_punct(Some(&token), '\''));
        match token {
            TokenTree::Ident(name)
                if is_lifetime
                    && name != "static"
                    && known.iter().all(|param| param.name != format!("'{name}")) =>
            {
                *found = true;
                Ident::new("__event", Span::call_site()).into()
            }
            TokenTree::Group(group) => proc_macro2::Group::new(
                group.delimiter(),
                name_lifetimes(group.stream(), known, found),
            )
            .into(),
            other => other,
        }
    };
    stream.into_iter().map(rename).collect()
}

/// Adds each name that stands before `::`.
fn add_projected(ty: &TokenStream, names: &mut Mentions) {
    let found = tokens::list(ty.clone());
    for (at, token) in found.iter().enumerate() {
        match token {
            TokenTree::Group(group) => add_projected(&group.stream(), names),
            TokenTree::Ident(name) if tokens::is_pair(&found, at + 1, ':', ':') => {
                names.insert(name.to_string())
            }
            _ => {}
        }
    }
}

/// `T: A + B` without the bounds that name a `dropped` parameter, if any is left.
fn without(clause: &TokenStream, dropped: &[&GenericParam]) -> Option<TokenStream> {
    let stands_alone = |part: &&[TokenTree]| {
        let mentions = Mentions::of(&tokens::stream(part));
        dropped.iter().all(|param| !mentions.has(&param.name))
    };
    let found = tokens::list(clause.clone());
    let is_path = |at: usize| tokens::is_pair(&found, at, ':', ':');
    let colon = (1..found.len())
        .find(|&at| tokens::is_punct(found.get(at), ':') && !is_path(at) && !is_path(at - 1));
    let (subject, bounds) = found.split_at(colon.map_or(found.len(), |at| at + 1));
    let bounds: Vec<_> = tokens::split_at_mark(bounds, '+')
        .into_iter()
        .filter(stands_alone)
        .map(tokens::stream)
        .collect();
    let subject = Some(subject).filter(stands_alone).map(tokens::stream)?;
    (!bounds.is_empty()).then(|| stream!(#subject #(#bounds)+*))
}

impl Gen<'_, '_> {
    /// The machine's generics that `types` use, with the bounds that need no others.
    pub(super) fn generics_of<'t>(
        &self,
        types: impl IntoIterator<Item = &'t TokenStream>,
    ) -> Generics {
        let all = &self.model.header.generics;
        if all.params.is_empty() {
            return Generics::default();
        }
        let mut used = Mentions::default();
        let mut projected = Mentions::default();
        for ty in types {
            used.add(ty);
            add_projected(ty, &mut projected);
        }
        // `S::Item` is found through the bounds of `S`, so those stay, with all that they name.
        let declarations = all.params.iter().map(|param| &param.declaration);
        for clause in declarations.chain(&all.predicates) {
            if clause
                .clone()
                .into_iter()
                .next()
                .is_some_and(|subject| projected.has(&subject.to_string()))
            {
                used.add(clause);
            }
        }
        let (kept, dropped): (Vec<&GenericParam>, Vec<&GenericParam>) =
            all.params.iter().partition(|param| used.has(&param.name));
        let params = kept.into_iter().map(|param| GenericParam {
            declaration: without(&param.declaration, &dropped)
                .unwrap_or_else(|| param.argument.clone()),
            default: TokenStream::new(),
            ..param.clone()
        });
        Generics {
            params: params.collect(),
            predicates: all
                .predicates
                .iter()
                .filter_map(|clause| without(clause, &dropped))
                .collect(),
        }
    }

    /// The generics of a generated enum: its own, and the machine's that its payloads use.
    pub(super) fn enum_generics(&self, declared: &Enum) -> Parts {
        let mut generics = self.generics_of(
            declared
                .variants
                .iter()
                .map(|variant| &variant.payload)
                .chain(&declared.external),
        );
        generics
            .params
            .splice(0..0, declared.generics.params.clone());
        Parts::new(&generics)
    }

    /// The type of an enum of events, signals or actions, and the lifetimes that a function must
    /// declare to name it.
    pub(super) fn enum_type(&self, declared: &Enum, suffix: &str) -> (Tokens, Tokens) {
        let own = declared
            .generics
            .params
            .iter()
            .map(|param| &param.declaration);
        let mut lifetimes = quote!(#(#own,)*);
        let Some(external) = &declared.external else {
            let (name, arguments) = (
                format_ident!("{}{suffix}", self.model.header.name),
                self.enum_generics(declared).arguments,
            );
            return (quote!(#name<#arguments>), lifetimes);
        };
        let known = [
            &self.model.header.generics.params[..],
            &declared.generics.params,
        ]
        .concat();
        let mut found = false;
        let ty = name_lifetimes(external.clone(), &known, &mut found);
        if found {
            lifetimes.extend(quote!('__event,));
        }
        (ty.quoted(), lifetimes)
    }

    /// The payload of a variant that only uses the machine's generics, if it has any.
    pub(super) fn marker_type(&self) -> Option<Tokens> {
        let params = &self.model.header.generics.params;
        let uses = params.iter().filter_map(|param| {
            let argument = &param.argument;
            match param.kind {
                GenericKind::Lifetime => Some(quote!(&#argument ())),
                GenericKind::Type => Some(quote!(fn() -> ::core::marker::PhantomData<#argument>)),
                GenericKind::Const => None,
            }
        });
        (!params.is_empty()).then(|| quote!((::core::marker::PhantomData<(#(#uses,)*)>)))
    }

    /// The empty variant of a storage enum.
    pub(super) fn vacant(&self, name: &Ident) -> Tokens {
        let marker =
            (!self.model.header.generics.params.is_empty()).then(|| quote!((__rt::PhantomData)));
        quote!(#name::__Vacant #marker)
    }
}
