//! Prints a machine as Rust: its storage, its public items and its steps. It decides nothing.
//!
//! Three read-only values serve the functions here: [`Names`], [`Storage`] and [`UserCode`].
//! Generated code reaches the runtime as `__rt`.
//!
//! It has no `#[allow]`, which would cover the user's code and clash with a `#![forbid]`. Lints pass
//! over the tokens of another crate's macro, so each name that we declare has our own span.

pub mod api;
mod arbiter;
pub mod attributes;
mod commit;
pub mod condition;
pub mod countdown;
pub mod crowd;
mod doc;
pub mod entry;
mod enums;
pub mod event;
mod exposed;
pub mod flow;
pub mod generics;
pub mod hooks;
mod initial;
pub mod inspect;
pub mod kept;
#[cfg(feature = "reload")]
pub mod loading;
pub mod memory;
pub mod names;
pub mod operand;
mod query;
mod report;
pub mod routine;
pub mod signal;
pub mod signature;
mod spelling;
pub mod stack;
pub mod storage;
pub mod timer;
mod traits;
pub mod types;
pub mod used;
pub mod user_code;
mod verify;
pub mod views;

pub use names::Names;
use proc_macro2::TokenStream;
use quote::quote;
pub use report::{report, track};
pub use storage::Storage;
pub use user_code::UserCode;

use crate::steps::Program;

/// What optional features add to a machine.
#[derive(Default)]
pub struct Extras {
    /// Items that users can name.
    pub types: Vec<TokenStream>,
    /// Items that see `__rt`, and that nothing outside the machine's own code can name.
    pub impls: TokenStream,
    /// What `Coverage` needs besides the graph.
    pub places: Option<String>,
}

/// The items of one machine.
pub fn machine(code: &UserCode<'_>, program: &Program, extras: Extras) -> TokenStream {
    let model = code.model;
    let plan = code.plan;
    let names = code.names;
    let storage = code.storage;
    let arms = model
        .transition_ids()
        .filter_map(|id| timer::arm_method(code, id));
    // rust-analyzer completes a name by comparing offsets in two expansions, so what quotes a
    // guard's text (`GRAPH`, and the machine's documentation) must come after the guard itself.
    let methods = [
        routine::methods(code, program),
        hooks::methods(code, program),
        exposed::items(model),
        arms.collect(),
        plan.countdown_ids()
            .map(|id| countdown::start_method(code, id))
            .collect(),
        stack::methods(storage),
        memory::methods(code),
        event::clone_method(code).unwrap_or_default(),
        event::clone_error_method(code).unwrap_or_default(),
        kept::methods(code),
        api::methods(code),
        query::methods(code, program, extras.places.as_deref()),
        signal::method(plan).unwrap_or_default(),
        arbiter::methods(storage),
        views::methods(storage),
        crowd::methods(code, program),
    ];
    let impls = [
        code.signature.call_alias.clone(),
        enums::impls(names),
        spelling::impls(names),
        api::impls(code),
        traits::impls(code),
        used::impls(names),
        inspect::debug(storage).unwrap_or_default(),
        signal::impls(plan),
        arbiter::tables(plan).unwrap_or_default(),
        verify::all_events(model).unwrap_or_default(),
        verify::assumed_bindings(model, names.runtime),
        extras.impls,
    ];
    let runtime = names.runtime;
    let lints = &names.attrs.lints;
    let methods = inherent_impl(names, &methods);
    let implementation = quote! {
        #lints
        const _: () = {
            use #runtime::__private as __rt;
            #methods
            #(#impls)*
        };
    };
    let items = [
        types::state_enums(storage),
        memory::types(storage),
        enums::types(names),
        views::types(names),
        api::types(code),
        signal::types(names),
        kept::types(storage),
        extras.types,
        vec![implementation, types::machine(storage)],
    ];
    let conditions = &names.attrs.conditions;
    let items = items.into_iter().flatten();
    quote!(#(#conditions #items)*)
}

/// An `impl` for the machine with `methods`.
pub fn inherent_impl(names: &Names<'_>, methods: &[TokenStream]) -> TokenStream {
    let allowed = attributes::many_arguments(names.model);
    let item = names
        .generics
        .implement(&names.machine(), &quote!(#(#methods)*));
    quote!(#allowed #item)
}
