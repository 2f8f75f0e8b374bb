//! What the feature `verify` adds to a machine, and what a proof leaves rustc to confirm.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::api::Driver;
use super::names::number;
use super::report::is_binding;
use super::signature::Params;
use super::spelling::enum_impl;
use super::user_code::UserCode;
use crate::model::{FieldId, Model};
use crate::names::ours_at;
use crate::steps::Routine;

/// `start_in`, if the machine has it.
pub fn start_in(code: &UserCode<'_>) -> Option<Driver> {
    let state_enum = &code.names.state_enum;
    code.plan.start_in.as_ref().map(|_| Driver {
        name: "start_in".to_owned(),
        doc: "As `start`, but into `state`.\n\n# Errors\n\nIf that would enter a field with no default. No hook has run then.".to_owned(),
        routine: Routine::StartIn,
        leading: Params::one(&quote!(state), &quote!(#state_enum)),
    })
}

/// Statements that tell the call its state, or return the field that stands in the way.
pub fn before_start_in(code: &UserCode<'_>) -> TokenStream {
    let model: &Model = code.model;
    let mut refused: BTreeMap<FieldId, Vec<usize>> = BTreeMap::new();
    for (state, field) in code
        .plan
        .start_in
        .iter()
        .flat_map(|it| &it.lacking)
        .enumerate()
    {
        field
            .iter()
            .for_each(|&it| refused.entry(it).or_default().push(state));
    }
    let checks = refused.into_iter().map(|(field, states)| {
        let states = states.into_iter().map(number);
        let [state, field] = [&model[model[field].state].label, &model[field].name.text];
        quote!(if let #(#states)|* = __call.wanted { return __rt::Err(__rt::needs_value(#state, #field)); })
    });
    quote!(__call.wanted = state as __rt::usize; #(#checks)*)
}

/// `NameEvent::ALL`.
pub fn all_events(model: &Model) -> Option<TokenStream> {
    let events = model
        .events
        .as_ref()
        .filter(|it| model.has_test_tools && it.external.is_none())?;
    let plain: Vec<Ident> = events
        .variants
        .iter()
        .filter(|it| it.fields.is_empty())
        .map(|it| crate::tokens::ours(&it.name.ident()))
        .collect();
    let count = number(plain.len());
    let vis = &model.header.vis;
    let ty: Ident = model.type_name("Event");
    let all: TokenStream = quote! {
        /// Every event that has no payload, in written order.
        #vis const ALL: [Self; #count] = [#(Self::#plain {}),*];
    };
    Some(enum_impl(model, events, quote!(#ty), all))
}

/// A proof takes a name in lower case to bind a payload, and so to match any. This fails the build if one is a constant.
pub fn assumed_bindings(model: &Model, runtime: &TokenStream) -> TokenStream {
    let patterns = model
        .transitions
        .iter()
        .filter(|it| !model.proofs.is_empty() && !it.loc.in_file())
        .filter_map(|it| it.trigger.pattern());
    let names = patterns.flat_map(|it| {
        it.alternatives
            .iter()
            .flat_map(|it| it.names_if_whole().unwrap_or_default())
            .chain(it.binder.clone())
    });
    let check = |name: Ident| {
        let message: String = format!(
            "`{name}` is a constant, but the machine's proofs take it to bind any payload\nhelp: write its name in capitals"
        );
        let binds: TokenStream = is_binding(&name, runtime);
        let fail: TokenStream =
            quote_spanned!(ours_at(name.span())=> ::core::panic!("{}", #message));
        quote!(const _: () = if !#binds { #fail };)
    };
    names.map(check).collect()
}
