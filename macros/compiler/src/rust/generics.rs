//! Generic parameters, for the machine and for the types that use only some of them.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::WherePredicate;
use syn::parse::Parse;
use syn::punctuated::Punctuated;
use syn::token::Plus;

use crate::model::{Enum, Model};
use crate::syntax::{GenericKind, GenericParam, Generics};
use crate::tokens::{self, Mentions};

/// Generics as they are written in each place. Every list ends with a comma, or is empty.
#[derive(Default)]
pub struct Parts {
    /// After `impl`.
    pub declared: TokenStream,
    /// After `struct Name`.
    pub with_defaults: TokenStream,
    /// After a type's name.
    pub arguments: TokenStream,
    /// After `where`.
    pub predicates: TokenStream,
}

impl Parts {
    /// Writes out `generics`.
    pub fn new(generics: &Generics) -> Self {
        let mut params: Vec<&GenericParam> = generics.params.iter().collect();
        params.sort_by_key(|param| param.kind != GenericKind::Lifetime);
        let declarations: Vec<&TokenStream> =
            params.iter().map(|param| &param.declaration).collect();
        let defaults = params.iter().map(|param| &param.default);
        let arguments = params.iter().map(|param| &param.argument);
        let predicates = &generics.predicates;
        Self {
            declared: quote!(#(#declarations,)*),
            with_defaults: quote!(#(#declarations #defaults,)*),
            arguments: quote!(#(#arguments,)*),
            predicates: quote!(#(#predicates,)*),
        }
    }

    /// An `impl` with these generics. `head` is the type, after any trait and `for`.
    pub fn implement(&self, head: &TokenStream, items: &TokenStream) -> TokenStream {
        let declared = &self.declared;
        let predicates = &self.predicates;
        quote!(impl<#declared> #head where #predicates { #items })
    }

    /// What follows the name of a struct or an enum, up to its braces.
    pub fn clause(&self) -> TokenStream {
        let declared = &self.declared;
        let predicates = &self.predicates;
        quote!(<#declared> where #predicates)
    }
}

/// The machine's generics that `types` use, with the bounds that need no others.
pub fn generics_of<'t>(
    model: &Model,
    types: impl IntoIterator<Item = &'t TokenStream>,
) -> Generics {
    let all = &model.header.generics;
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
        let subject = clause.clone().into_iter().next();
        if subject.is_some_and(|subject| projected.has(&subject.to_string())) {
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
    let predicates = all.predicates.iter();
    Generics {
        params: params.collect(),
        predicates: predicates
            .filter_map(|clause| without(clause, &dropped))
            .collect(),
    }
}

/// Adds each name that stands before `::`.
fn add_projected(ty: &TokenStream, names: &mut Mentions) {
    let found = tokens::list(ty.clone());
    for (at, token) in found.iter().enumerate() {
        match token {
            TokenTree::Group(group) => add_projected(&group.stream(), names),
            TokenTree::Ident(name) if tokens::is_pair(&found, at + 1, ':', ':') => {
                names.insert(name.to_string());
            }
            _ => {}
        }
    }
}

/// `T: A + B` without the bounds that name a `dropped` parameter, if any is left.
fn without(clause: &TokenStream, dropped: &[&GenericParam]) -> Option<TokenStream> {
    let stays = |part: &dyn ToTokens| {
        let mentions = Mentions::of(&part.to_token_stream());
        dropped.iter().all(|param| !mentions.has(&param.name))
    };
    if stays(clause) {
        return Some(clause.clone());
    }
    let mut clause = tokens::parse(clause, WherePredicate::parse)?;
    let has_bounds = match &mut clause {
        WherePredicate::Type(clause) => retain(&mut clause.bounds, &stays),
        WherePredicate::Lifetime(clause) => retain(&mut clause.bounds, &stays),
        _ => false,
    };
    (has_bounds && stays(&clause)).then(|| clause.into_token_stream())
}

/// Keeps the bounds that `stay`, and returns whether there are any.
fn retain<T: ToTokens>(
    bounds: &mut Punctuated<T, Plus>,
    stay: &dyn Fn(&dyn ToTokens) -> bool,
) -> bool {
    let written = std::mem::take(bounds).into_iter();
    bounds.extend(written.filter(|bound| stay(bound)));
    !bounds.is_empty()
}

/// The generics of a generated enum: its own, and the machine's that its payloads use.
pub fn enum_generics(model: &Model, declared: &Enum) -> Parts {
    let payloads = declared.variants.iter().map(|variant| &variant.payload);
    let mut generics = generics_of(model, payloads.chain(&declared.external));
    generics
        .params
        .splice(0..0, declared.generics.params.clone());
    Parts::new(&generics)
}

/// The type of an enum of events, signals or actions, and the lifetimes that a function must
/// declare to name it.
pub fn enum_type(model: &Model, declared: &Enum, suffix: &str) -> (TokenStream, TokenStream) {
    let own = &declared.generics.params;
    let mut lifetimes = Parts::new(&declared.generics).declared;
    let Some(external) = &declared.external else {
        let name = model.type_name(suffix);
        let arguments = enum_generics(model, declared).arguments;
        return (quote!(#name<#arguments>), lifetimes);
    };
    let known = [&model.header.generics.params[..], own].concat();
    let ty = name_lifetimes(external.clone(), &known, "__event");
    if Mentions::of(&ty).has("'__event") {
        lifetimes.extend(quote!('__event,));
    }
    (ty, lifetimes)
}

/// `ty` with `'static` for each lifetime that is not the machine's.
pub fn outliving_the_call(model: &Model, ty: TokenStream) -> TokenStream {
    name_lifetimes(ty, &model.header.generics.params, "static")
}

/// Replaces each lifetime that is not in `known` with the one called `new`.
fn name_lifetimes(stream: TokenStream, known: &[GenericParam], new: &str) -> TokenStream {
    let is_known = |name: &Ident| {
        name == "static" || known.iter().any(|param| param.name == format!("'{name}"))
    };
    let mut after_quote = false;
    let rename = |token: TokenTree| {
        let is_lifetime = std::mem::replace(&mut after_quote, tokens::is_punct(Some(&token), '\''));
        match token {
            TokenTree::Ident(name) if is_lifetime && !is_known(&name) => {
                Ident::new(new, Span::call_site()).into()
            }
            TokenTree::Group(group) => {
                tokens::regroup(&group, name_lifetimes(group.stream(), known, new)).into()
            }
            other => other,
        }
    };
    stream.into_iter().map(rename).collect()
}

/// The payload of a variant that only uses the machine's generics, if it has any.
pub fn marker_type(model: &Model) -> Option<TokenStream> {
    let params = &model.header.generics.params;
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
