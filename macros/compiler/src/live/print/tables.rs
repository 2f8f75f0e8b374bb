//! The catalogue as the loader gets it: the block and its files, the key of each piece, and what rustc
//! knows of the types.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Live;
use super::pieces::expression_of;
use super::scope::{Payload, prelude};
use super::values::{event_names, external_borrows};
use crate::expand::{Library, Sources};
use crate::live::catalogue::{Entry, own_variants};
use crate::live::key::{machine_key, portable};
use crate::live::piece::{Does, GivenTo};
use crate::model::{FieldId, HOST, Model, Variant};
use crate::names::{Name, unraw};
use crate::rust::names::{number, numbered};
use crate::rust::operand;
use crate::syntax::Passing;
use crate::tokens::{self, Mentions};

/// The function `__catalogue`.
pub fn method(live: &Live<'_>, (library, sources): (&Library, &Sources<'_>)) -> TokenStream {
    let Live { code, model, .. } = live;
    let blocks: String = portable(library.export(&model.header.name, None)).to_string();
    let name: String = unraw(&model.header.name);
    let files = sources.texts.iter().map(|(key, file)| {
        let text: &String = &file.text;
        quote!((#key, #text))
    });
    let spelt = |names: Vec<&Name>| {
        let pairs = names
            .iter()
            .map(|Name { rust, text, .. }| quote!((#rust, #text)));
        quote!(&[#(#pairs),*])
    };
    let [signals, actions] = [&model.signals, &model.actions]
        .map(|it| spelt(own_variants(it).iter().map(|it| &it.name).collect()));
    let events: TokenStream = spelt(event_names(model));
    let states = model.state_ids().map(|id| {
        let (path, variant) = (model.path(id), unraw(&model[id].variant));
        quote!((#path, #variant))
    });
    let tags = model.tags.iter().map(|it| &it.rust);
    let requests = model.requests.iter().map(|it| &it.rule.name.rust);
    let fields = (0..model.fields.len()).map(FieldId).map(|id| {
        let field = &model[id];
        let (name, machine) = (&field.name.rust, machine_key(model, field.written_in));
        let [state, class] = [field.state.0, live.class(id)].map(number);
        quote!(__rt::live::KnownField { name: #name, machine: #machine, state: #state, class: #class })
    });
    let mut spellings: Vec<(&String, &usize)> = live.catalogue.classes.of_key.iter().collect();
    spellings.sort_unstable();
    let spellings = spellings.into_iter().map(|(key, &class)| {
        let class = number(class);
        quote!((#key, #class))
    });
    let classes = live.catalogue.classes.types.iter().map(class);
    let pieces = live.catalogue.entries.iter().map(|it| piece(live, it));
    let [signal_clones, event_clones] = [&model.signals, &model.events]
        .map(|it| Vec::from_iter(own_variants(it).iter().map(is_clone)));
    let [event, error] = [live.event(), live.error()];
    let borrows: bool = external_borrows(model);
    let [most_actions, most_queued] = [live.actions, live.queue].map(number);
    let lifetimes: &TokenStream = &code.signature.event_lifetimes;
    let body: TokenStream = quote! {
        __rt::live::Catalogue {
            written: __rt::live::Written { blocks: #blocks, name: #name, files: &[#(#files),*], variants: [#events, #signals, #actions] },
            states: &[#(#states),*], tags: &[#(#tags),*], requests: &[#(#requests),*], fields: &[#(#fields),*],
            spellings: &[#(#spellings),*],
            classes: [#(#classes),*].into(),
            pieces: [#(#pieces),*].into(),
            signals_clone: [#(#signal_clones),*].into(),
            events_clone: [#(#event_clones),*].into(),
            whole_event_clones: __rt::rules::Of::<#event>::new().is_clone(),
            error_clones: __rt::rules::Of::<#error>::new().is_clone(),
            whole_event_borrows: #borrows,
            most_actions: #most_actions,
            most_queued: #most_queued,
        }
    };
    quote!(fn __catalogue<#lifetimes>() -> __rt::live::Catalogue { use __rt::rules::Lacking as _; #body })
}

fn is_clone(variant: &Variant) -> TokenStream {
    let types = variant.fields.iter().map(|it| &it.ty);
    quote!(true #(&& __rt::rules::Of::<#types>::new().is_clone())*)
}

fn class(ty: &TokenStream) -> TokenStream {
    let shape: TokenStream = operand::shape(quote!(__rt::missing::<&#ty>()));
    quote!({
        let __type = __rt::rules::Of::<#ty>::new();
        __rt::live::Class {
            traits: __rt::rules::Traits { clone: __type.is_clone(), default: __type.is_default() },
            takes: __type.takes(),
            shape: __rt::rules::Shape::of(|| #shape),
        }
    })
}

fn piece(live: &Live<'_>, entry: &Entry) -> TokenStream {
    let key: &String = &entry.key;
    let fields = entry.fields.iter().map(|it| number(it.0));
    let piece = &entry.piece;
    let probed =
        |at: usize| (piece.arguments[at].given_to == GivenTo::Rust).then(|| numbered("probe", at));
    let probes: Vec<Option<Ident>> = (0..piece.arguments.len()).map(probed).collect();
    let mut shape: TokenStream = quote!(__rt::None);
    let mut takes: Vec<TokenStream> = Vec::new();
    let mut statements = TokenStream::new();
    let needs_types: bool =
        matches!(piece.does, Does::Operand(_)) || probes.iter().any(Option::is_some);
    if let Some(scope) = needs_types.then(|| stand_ins(live, entry)).flatten() {
        let declared = probes.iter().flatten();
        statements = quote!(#(let #declared = __rt::rules::Of::new();)*);
        if let Does::Operand(it) = &piece.does {
            let types: TokenStream = operand::with_reference(live.model, it, operand::shape);
            statements.extend(quote!(let __shape = __rt::rules::Shape::of(|| { #scope #types });));
            shape = quote!(__rt::Some(__shape));
        } else {
            let code: Option<TokenStream> = expression_of(live, &piece.does);
            statements.extend(quote!(let _ = || { #scope let _ = #code; };));
        }
        takes.extend(probes.iter().map(|probe| {
            probe
                .as_ref()
                .map_or(quote!(__rt::None), |it| quote!(#it.takes()))
        }));
    }
    if let Does::Send(is_event, name) = &piece.does {
        let variants: &[Variant] = own_variants(if *is_event {
            &live.model.events
        } else {
            &live.model.actions
        });
        let fields = variants
            .iter()
            .filter(|it| it.name.rust == *name)
            .flat_map(|it| &it.fields);
        takes.extend(
            fields
                .map(|it| &it.ty)
                .map(|ty| quote!(__rt::rules::Of::<#ty>::new().takes())),
        );
    }
    quote!({ #statements __rt::live::KnownPiece { key: #key, fields: &[#(#fields),*], shape: #shape, takes: [#(#takes),*].into() } })
}

/// Declarations of all that a piece reads, unless that takes a type with no name: an `impl Trait`.
fn stand_ins(live: &Live<'_>, entry: &Entry) -> Option<TokenStream> {
    let model: &Model = live.model;
    let mentions: Mentions = entry.piece.mentions(live.code.plan);
    let mut scope = TokenStream::new();
    for (name, param) in live
        .code
        .signature
        .private_names
        .iter()
        .zip(&model.header.params)
    {
        let is_unnamed: bool = tokens::has_word(param.ty.clone(), "impl");
        if is_unnamed && (entry.piece.place.block != HOST || mentions.has(&unraw(&param.name))) {
            return None;
        }
        let ty: TokenStream = match &param.passing {
            _ if is_unnamed => quote!(&mut ()),
            Passing::Mutable(referent) => quote!(&mut #referent),
            _ => param.ty.clone(),
        };
        scope.extend(quote!(let #name: #ty = __rt::missing();));
    }
    scope.extend(live.code.signature.touched.clone());
    if let Some(Payload { pattern, .. }) = Payload::of_file(live, entry) {
        let ty: TokenStream = match &model.signals {
            Some(signals) if entry.payload.as_ref()?.1 => {
                crate::rust::generics::enum_type(model, signals, "Signal").0
            }
            _ => live.event(),
        };
        scope.extend(quote!(let __rt::Some(#pattern) = __rt::missing::<__rt::Option<#ty>>() else { __rt::impossible() };));
    }
    scope.extend(prelude(live, entry, false));
    Some(scope)
}
