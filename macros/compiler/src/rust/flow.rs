//! How code that can fail or await is declared, called and set apart.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{Flow, Model};

/// What follows a call of a function with this flow.
pub fn after_call(flow: Flow) -> TokenStream {
    let wait = flow.awaits.then(|| quote!(.await));
    let fail = flow.fails.then(|| quote!(?));
    quote!(#wait #fail)
}

/// What stands before `fn`.
pub fn keyword(flow: Flow) -> Option<TokenStream> {
    flow.awaits.then(|| quote!(async))
}

/// The result of a function that gives `ty`, which is empty for none.
pub fn result(model: &Model, flow: Flow, ty: &TokenStream) -> TokenStream {
    let error = &model.error;
    match (flow.fails, ty.is_empty()) {
        (false, _) => ty.clone(),
        (true, true) => quote!(__rt::Result<(), #error>),
        (true, false) => quote!(__rt::Result<#ty, #error>),
    }
}

/// The same with its arrow, or nothing.
pub fn returns(model: &Model, flow: Flow, ty: &TokenStream) -> Option<TokenStream> {
    let result = result(model, flow, ty);
    (!result.is_empty()).then(|| quote!(-> #result))
}

/// A value of ours, or none, as such a result.
pub fn succeed(flow: Flow, value: TokenStream) -> TokenStream {
    match (flow.fails, value.is_empty()) {
        (false, _) => value,
        (true, true) => quote!(__rt::Ok(())),
        (true, false) => quote!(__rt::Ok(#value)),
    }
}

/// The same for the user's code, which may never end. Under `if true`, it makes nothing unreachable.
pub fn succeed_with(flow: Flow, code: TokenStream) -> TokenStream {
    match flow.fails {
        true => quote!(__rt::Ok(if true { #code } else { __rt::missing() })),
        false => code,
    }
}

/// `code` as a function or a future of its own, which gives `ty`. A `return` in it ends only that, and
/// an error goes on to the code around it.
pub fn apart(model: &Model, flow: Flow, ty: &TokenStream, code: TokenStream) -> TokenStream {
    let result = result(model, flow, ty);
    let body = succeed_with(flow, code);
    let after = after_call(flow);
    match flow.awaits {
        true => quote!(__rt::giving::<#result, _>(async { #body }) #after),
        false => quote!(__rt::apart(|| -> #result { #body }) #after),
    }
}
