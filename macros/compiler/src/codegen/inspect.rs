//! `Inspect`, through which tools read a machine.

use super::generics::Parts;
use super::{Gen, number, private};
use crate::model::{FieldId, Quantum, ROOT, StateId};
use crate::names;
use crate::plan::Member;
use crate::quote::{Quote, Tokens, quote};

impl Gen<'_, '_> {
    pub(super) fn inspect_impl(&self) -> Tokens {
        let (model, runtime, name) = (self.model, self.runtime, &self.model.header.name);
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = &self.generics;
        let counts_seconds = model.clock.quantum != Quantum::Count(None);
        let root_fields = model[ROOT].fields.iter().map(|&field| {
            let name = model[field].name.ident();
            self.report_field(field, &quote!(&self.#name))
        });
        let with_fields = model
            .state_ids()
            .filter(|&state| state != ROOT && !model[state].fields.is_empty())
            .map(|state| self.report_fields(state));
        let requests = (0..model.requests.len()).map(number);
        quote! {
            #[automatically_derived]
            impl<#declared> #runtime::inspect::Inspect for #name<#arguments> where #predicates {
                const GRAPH: #runtime::Graph<'static> = <#name<#arguments>>::GRAPH;
                const COUNTS_SECONDS: __rt::bool = #counts_seconds;

                fn inspect(&self, __visitor: &mut impl #runtime::inspect::Visitor) {
                    #[allow(unused_imports)]
                    use __rt::{Printable as _, Unprintable as _};
                    __visitor.state(0);
                    #(#root_fields)*
                    for __active in self.active() {
                        __visitor.state(__active as __rt::usize);
                        match (__active, &self.__state) { #(#with_fields)* _ => {} }
                    }
                    #(__visitor.request(#requests, self.__requests.status(#requests));)*
                }
            }
        }
    }

    /// The arm of a `match` that reports the fields of an active state.
    fn report_fields(&self, state: StateId) -> Tokens {
        let fields = &self.model[state].fields;
        let local = |field: FieldId| private("field", field.0).quoted();
        let bindings: Vec<_> = fields
            .iter()
            .map(|&field| (state, Member::Field(field), local(field)))
            .collect();
        let (variant, pattern) = (
            self.state(state),
            self.pattern_within(None, state, &bindings),
        );
        let reports = fields
            .iter()
            .map(|&field| self.report_field(field, &local(field)));
        quote!((#variant, #pattern) => { #(#reports)* })
    }

    fn report_field(&self, field: FieldId, reference: &Tokens) -> Tokens {
        let name = names::unraw(&self.model[field].name.ident());
        quote!(__visitor.field(#name, &(&__rt::Field(#reference)).printable());)
    }
}
