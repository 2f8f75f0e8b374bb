//! `Inspect`, through which tools read a machine.

use proc_macro2::TokenStream;
use quote::quote;

use super::entry::{owned, owned_bindings};

use super::names::number;
use super::storage::Storage;
use crate::model::{FieldId, Quantum, ROOT, StateId};
use crate::names::unraw;

/// The `impl`.
pub fn implementation(storage: &Storage<'_>) -> TokenStream {
    let Storage { model, names, .. } = storage;
    let runtime = names.runtime;
    let machine = names.machine();
    let counts_seconds = model.clock.quantum != Quantum::Count(None);
    let report = |field: FieldId, reference: TokenStream| {
        let name = unraw(&model[field].name.ident());
        quote!(__visitor.field(#name, &(&__rt::Field(#reference)).printable());)
    };
    let of_root = model[ROOT].fields.iter().map(|&field| {
        let name = model[field].name.ident();
        report(field, quote!(&self.#name))
    });
    let states = model.state_ids().skip(1);
    let arm = |state: StateId| {
        let fields = &model[state].fields;
        let variant = names.state(state);
        let pattern = storage.pattern_within(None, state, &owned_bindings(storage, fields));
        let reports = fields.iter().map(|&field| report(field, owned(field)));
        quote!((#variant, #pattern) => { #(#reports)* })
    };
    let arms = states.filter(|&it| !model[it].fields.is_empty()).map(arm);
    let requests = (0..model.requests.len()).map(number);
    let items = quote! {
        const GRAPH: #runtime::Graph<'static> = <#machine>::GRAPH;
        const COUNTS_SECONDS: __rt::bool = #counts_seconds;

        fn inspect(&self, __visitor: &mut impl #runtime::inspect::Visitor) {
            #[allow(unused_imports)]
            use __rt::{Printable as _, Unprintable as _};
            __visitor.state(0);
            #(#of_root)*
            for __active in self.active() {
                __visitor.state(__active as __rt::usize);
                match (__active, &self.__state) { #(#arms)* _ => {} }
            }
            #(__visitor.request(#requests, self.__requests.status(#requests));)*
        }
    };
    names.implement(&quote!(#runtime::inspect::Inspect), &items)
}
