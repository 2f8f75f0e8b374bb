//! `Deserialize`: gathers the values in a draft, and builds the machine once all are there.

use super::schema::{Record, Schema, Value};
use super::slots::Place;
use crate::codegen::generics::Parts;
use crate::codegen::{Gen, number, private, signal};
use crate::model::{ROOT, StateId};
use crate::plan::Member;
use crate::quote::{Quote, Tokens, quote};

impl Gen<'_, '_> {
    pub(super) fn load(&self, schema: &Schema) -> Tokens {
        let (name, clock) = (&self.model.header.name, &self.clock);
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = &self.generics;
        let bounds = self.bounds(
            schema,
            |value| value.options.deserialize_with.is_none(),
            &quote!(__rt::snapshot::Deserialize<'__de>),
        );
        let (indices, cells): (Vec<_>, Vec<_>) = (0..schema.cells)
            .map(|cell| (number(cell), private("cell", cell)))
            .collect();
        let types = schema.values().map(|value| &value.ty);
        let reads = schema.values().map(|Value { ty, options, .. }| {
            options.deserialize_with.as_ref().map_or_else(
                || quote!(<#ty as __rt::snapshot::Deserialize<'__de>>::deserialize),
                |with| quote!(#with),
            )
        });
        let sizes = [
            schema.states.len(),
            schema.afters.len(),
            schema.slots.len(),
            schema.signals.len(),
            self.model.requests.len(),
            schema.cells,
        ]
        .map(number);
        let (result, finish) = (quote!(::core::result::Result), self.finish(schema));
        quote! {
            struct __Draft<#declared> where #predicates {
                #(#cells: __rt::Option<#types>,)*
                __machine: __rt::PhantomData<#name<#arguments>>,
            }

            // On the machine, so that `Self` in a field's default means what it does elsewhere.
            impl<#declared> #name<#arguments> where #predicates {
                fn __finish(
                    __draft: &mut __Draft<#arguments>,
                    __found: &__rt::snapshot::Found<'_, __rt::Time<#clock>>,
                ) -> #result<Self, __rt::snapshot::Fault<'static>> {
                    #finish
                }
            }

            impl<'__de, #declared> __rt::snapshot::Draft<'__de> for __Draft<#arguments> where #predicates #bounds {
                type Time = __rt::Time<#clock>;
                type Machine = #name<#arguments>;

                fn value<__D: __rt::snapshot::Deserializer<'__de>>(&mut self, __cell: __rt::usize, __from: __D) -> #result<(), __D::Error> {
                    match __cell { #(#indices => self.#cells = __rt::Some(#reads(__from)?),)* _ => {} }
                    #result::Ok(())
                }
                fn finish(&mut self, __found: &__rt::snapshot::Found<'_, Self::Time>) -> #result<Self::Machine, __rt::snapshot::Fault<'static>> {
                    <#name<#arguments>>::__finish(self, __found)
                }
            }

            #[doc(hidden)]
            #[automatically_derived]
            impl<'__de, #declared> __rt::snapshot::Load<'__de> for #name<#arguments> where #predicates #bounds {
                fn load<__D: __rt::snapshot::Deserializer<'__de>>(__from: __D, __cause: &mut __rt::snapshot::Cause) -> #result<Self, __D::Error> {
                    let mut __draft = __Draft::<#arguments> { #(#cells: __rt::None,)* __machine: __rt::PhantomData };
                    let mut __room = __rt::snapshot::Room::<__rt::Time<#clock>, #(#sizes),*>::EMPTY;
                    __rt::snapshot::read(&mut __draft, &__LAYOUT, __room.found(), __from, __cause)
                }
            }

            #[automatically_derived]
            impl<'__de, #declared> __rt::snapshot::Deserialize<'__de> for #name<#arguments> where #predicates #bounds {
                fn deserialize<__D: __rt::snapshot::Deserializer<'__de>>(__from: __D) -> #result<Self, __D::Error> {
                    let mut __cause = __rt::snapshot::Cause::NONE;
                    <Self as __rt::snapshot::Load<'__de>>::load(__from, &mut __cause)
                }
            }
        }
    }

    /// Builds the machine from `__draft` and `__found`.
    fn finish(&self, schema: &Schema) -> Tokens {
        let mut locals = Tokens::new();
        for (index, slot) in schema.slots.iter().enumerate() {
            let (index, values) = (
                number(index),
                slot.cases
                    .iter()
                    .map(|record| record.taken().collect::<Vec<_>>()),
            );
            let (name, cases, empty): (_, Vec<Tokens>, _) = match slot.place {
                Place::Memory(id) => {
                    let cases = self.plan[id]
                        .cases
                        .iter()
                        .zip(values)
                        .map(|(case, values)| self.case(id, case, values));
                    (
                        private("memory", id.0),
                        cases.collect(),
                        self.vacant(&self.memory_enum(id)),
                    )
                }
                Place::Exit(state) => (
                    private("saved", state.0),
                    values
                        .map(|values| quote!(__rt::Some((#(#values,)*))))
                        .collect(),
                    quote!(__rt::None),
                ),
            };
            let numbers = (0..cases.len()).map(number);
            locals.extend(quote!(let #name = match __found.cases[#index] { #(__rt::Some(#numbers) => #cases,)* _ => #empty };));
        }
        for (index, record) in schema.signals.iter().enumerate() {
            let (slot, name, members) = (
                private("signal", index),
                self.signal_struct(index),
                signal::members(&self.signals()[index]).0,
            );
            let (index, values) = (number(index), record.taken());
            locals.extend(quote!(let #slot = if __found.latched[#index] { __rt::Some(#name { #(#members: #values),* }) } else { __rt::None };));
        }
        locals.extend(
            self.request_slot()
                .map(|_| quote!(let __requests = __rt::Requests::restored(__found.requests);)),
        );

        let (storage, stopped, running) = (
            self.storage_enum(None),
            self.stopped(),
            self.loaded_enum(schema, None),
        );
        let fields = self.model[ROOT]
            .fields
            .iter()
            .map(|&field| &self.model[field]);
        // As in `new`, a default sees the fields that have none, and those before it.
        let mut roots: Vec<_> = fields.clone().zip(schema.states[0].taken()).collect();
        roots.sort_by_key(|(field, _)| field.default.is_some());
        let roots = roots.into_iter().map(|(field, value)| {
            let name = field.name.ident();
            quote!(let #name = #value;)
        });
        let members = fields
            .map(|field| field.name.ident())
            .chain(self.slots().into_iter().map(|slot| slot.name));
        quote! {
            #locals
            let __state = match __found.phase {
                __rt::snapshot::Phase::New => #storage::__New,
                __rt::snapshot::Phase::Stopped => #stopped,
                __rt::snapshot::Phase::Running => #running,
            };
            #(#roots)*
            ::core::result::Result::Ok(Self { __state, #(#members,)* })
        }
    }

    /// The active variant of the enum of `owner`, with its members.
    fn loaded_enum(&self, schema: &Schema, owner: Option<StateId>) -> Tokens {
        let value = |of, member| self.loaded_member(schema, of, member);
        let variants = self.plan.layout.variants_in(self.model, owner);
        let arms = variants.into_iter().map(|state| {
            let (index, variant) = (number(state.0), self.variant_with(state, &value));
            quote!(() if __found.active[#index] => #variant,)
        });
        quote!(match () { #(#arms)* () => __rt::impossible() })
    }

    fn loaded_member(&self, schema: &Schema, state: StateId, member: Member) -> Tokens {
        let after = |id| {
            let index = number(schema.afters.partition_point(|&(other, _)| other < id));
            quote!(__found.after(#index))
        };
        match member {
            Member::Below(_) => self.loaded_enum(schema, Some(state)),
            Member::Field(field) => {
                let record = &schema.states[state.0];
                record.take(&record.values[field.0 - self.model[state].fields[0].0])
            }
            Member::Time(_) => {
                let index = number(state.0);
                quote!(__found.elapsed(#index))
            }
            Member::Limit(id) => [after(id), quote!(.delay.unwrap_or(__rt::Time::ZERO))]
                .into_iter()
                .collect(),
            Member::Armed(id) => [after(id), quote!(.delay.is_some())].into_iter().collect(),
            Member::Fired(id) => [after(id), quote!(.fired)].into_iter().collect(),
            Member::Marks(_) => {
                let kept = self
                    .model
                    .transitions_of(state)
                    .filter(|&id| self.plan.layout.has(state, Member::Fired(id)));
                let (afters, marks): (Vec<_>, Vec<_>) = kept
                    .filter_map(|id| Some((after(id), self.mark(id)?)))
                    .collect();
                quote!(0 #(| if #afters.fired { #marks } else { 0 })*)
            }
            Member::Carried(memory) => Quote::quoted(&private("memory", memory.0)),
        }
    }
}

impl Record {
    /// A value out of the draft, or else its default.
    fn take(&self, value: &Value) -> Tokens {
        let (record, name, ty) = (&self.name, &value.name, &value.ty);
        let otherwise = match &value.default {
            Some(default) => quote!({ let __default: #ty = #default; __default }),
            None => {
                quote!(return ::core::result::Result::Err(__rt::snapshot::Fault::MissingField(#record, #name)))
            }
        };
        let Some(cell) = value.cell.map(|cell| private("cell", cell)) else {
            return otherwise;
        };
        quote!(match __draft.#cell.take() { __rt::Some(__value) => __value, __rt::None => #otherwise })
    }

    fn taken(&self) -> impl Iterator<Item = Tokens> {
        self.values.iter().map(|value| self.take(value))
    }
}
