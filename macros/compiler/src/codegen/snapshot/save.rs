//! `Serialize`: answers the runtime's questions about a machine.

use super::schema::{Record, Schema, Value};
use super::slots::Place;
use crate::codegen::generics::Parts;
use crate::codegen::{Gen, number, private, signal};
use crate::model::{ROOT, StateId};
use crate::plan::Member;
use crate::quote::{Quote, Tokens, quote};

impl Gen<'_, '_> {
    pub(super) fn save(&self, schema: &Schema) -> Tokens {
        let (name, clock, state_enum, storage) = (
            &self.model.header.name,
            &self.clock,
            &self.state_enum,
            self.storage_enum(None),
        );
        let Parts {
            declared,
            arguments,
            predicates,
            ..
        } = &self.generics;
        let bounds = self.bounds(
            schema,
            |value| value.options.serialize_with.is_none(),
            &quote!(__rt::snapshot::Serialize),
        );
        let (values, timers, cases) = (
            self.value_arms(schema),
            self.timer_answers(schema),
            self.case_arms(schema),
        );
        let (indices, signals): (Vec<_>, Vec<_>) = (0..schema.signals.len())
            .map(|index| (number(index), private("signal", index)))
            .collect();
        let request = self.request_slot().map(|_| {
            quote!(
                fn request(&self, __index: __rt::usize) -> __rt::snapshot::Standing {
                    self.__requests.standing(__index)
                }
            )
        });
        quote! {
            #[doc(hidden)]
            #[automatically_derived]
            impl<#declared> __rt::snapshot::Save for #name<#arguments> where #predicates #bounds {
                type Time = __rt::Time<#clock>;

                fn phase(&self) -> __rt::snapshot::Phase {
                    match self.__state {
                        #storage::__New => __rt::snapshot::Phase::New,
                        #storage::__Vacant { .. } => __rt::snapshot::Phase::Stopped,
                        _ => __rt::snapshot::Phase::Running,
                    }
                }
                fn is_active(&self, __index: __rt::usize) -> __rt::bool { self.is_in(#state_enum::__ALL[__index]) }
                fn value<__S: __rt::snapshot::Serializer>(&self, __cell: __rt::usize, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    match __cell { #values _ => {} }
                    __rt::impossible()
                }
                #timers
                fn case(&self, __index: __rt::usize) -> __rt::Option<__rt::usize> { match __index { #cases _ => __rt::None } }
                fn is_latched(&self, __index: __rt::usize) -> __rt::bool { match __index { #(#indices => self.#signals.is_some(),)* _ => false } }
                #request
            }

            #[automatically_derived]
            impl<#declared> __rt::snapshot::Serialize for #name<#arguments> where #predicates #bounds {
                fn serialize<__S: __rt::snapshot::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __rt::snapshot::write(self, &__LAYOUT, __to)
                }
            }
        }
    }

    /// For each cell, an arm that finds its value and returns it written.
    fn value_arms(&self, schema: &Schema) -> Tokens {
        let mut arms = Tokens::new();
        // `find` gives a pattern that binds the value at a position as `__value`, and what it matches.
        let mut add = |record: &Record, find: &dyn Fn(usize) -> (Tokens, Tokens)| {
            for (
                at,
                Value {
                    cell, ty, options, ..
                },
            ) in record.values.iter().enumerate()
            {
                let Some(cell) = cell.map(number) else {
                    continue;
                };
                let write = options.serialize_with.as_ref().map_or_else(
                    || quote!(<#ty as __rt::snapshot::Serialize>::serialize),
                    |with| quote!(#with),
                );
                let (pattern, place) = find(at);
                arms.extend(
                    quote!(#cell => if let #pattern = #place { return #write(__value, __to); },),
                );
            }
        };
        for (state, record) in self.model.state_ids().zip(&schema.states) {
            add(record, &|at| {
                let field = self.model[state].fields[at];
                let name = self.model[field].name.ident();
                if state == ROOT {
                    return (quote!(__value), quote!(&self.#name));
                }
                (
                    self.pattern_within(
                        None,
                        state,
                        &[(state, Member::Field(field), quote!(__value))],
                    ),
                    quote!(&self.__state),
                )
            });
        }
        for slot in &schema.slots {
            for (case, record) in slot.cases.iter().enumerate() {
                add(record, &|at| {
                    let before = std::iter::repeat_n(quote!(_,), at);
                    self.held(slot.place, case, &quote!(#(#before)* __value, ..))
                });
            }
        }
        for (index, record) in schema.signals.iter().enumerate() {
            let (name, slot, members) = (
                self.signal_struct(index),
                private("signal", index),
                signal::members(&self.signals()[index]).0,
            );
            add(record, &|at| {
                let member = &members[at];
                (
                    quote!(__rt::Some(#name { #member: __value, .. })),
                    quote!(&self.#slot),
                )
            });
        }
        arms
    }

    /// A pattern for one case of a slot, with `fields` for its fields, and what it matches.
    fn held(&self, place: Place, case: usize, fields: &Tokens) -> (Tokens, Tokens) {
        match place {
            Place::Memory(id) => {
                let (name, variant) = (
                    self.memory_enum(id),
                    &self.model[self.plan[id].cases[case].state].variant,
                );
                (quote!(__rt::Some(#name::#variant(#fields))), self.slot(id))
            }
            Place::Exit(state) => {
                let saved = private("saved", state.0);
                (quote!(__rt::Some((#fields))), quote!(&self.#saved))
            }
        }
    }

    fn case_arms(&self, schema: &Schema) -> Tokens {
        let arms = schema.slots.iter().enumerate().filter(|(_, slot)| !slot.cases.is_empty()).map(|(index, slot)| {
            let (index, place) = (number(index), self.held(slot.place, 0, &quote!(..)).1);
            let patterns = (0..slot.cases.len()).map(|case| self.held(slot.place, case, &quote!(..)).0);
            let cases = (0..slot.cases.len()).map(number);
            quote!(#index => match #place { #(#patterns => __rt::Some(#cases),)* _ => __rt::None },)
        });
        arms.collect()
    }

    fn timer_answers(&self, schema: &Schema) -> Tokens {
        let layout = &self.plan.layout;
        // An arm that gives `answer` while `state` is active, with those of `members` that it has.
        let arm = |index: usize, state: StateId, members: &[Member], answer: Tokens| {
            let present = members.iter().filter(|&&member| layout.has(state, member));
            let bindings: Vec<_> = present
                .map(|&member| (state, member, self.member_name(member).quoted()))
                .collect();
            let (index, pattern) = (number(index), self.pattern_within(None, state, &bindings));
            quote!(#index => match &self.__state { #pattern => __rt::Some(#answer), _ => __rt::None },)
        };
        let timed = self
            .model
            .state_ids()
            .filter(|&state| layout.has(state, Member::Time(state)));
        let elapsed = timed.map(|state| {
            let time = self.member_name(Member::Time(state));
            arm(state.0, state, &[Member::Time(state)], quote!(*#time))
        });
        let afters = schema.afters.iter().enumerate().map(|(index, &(id, _))| {
            let (state, members) = (
                self.model[id].source,
                [
                    Member::Fired(id),
                    Member::Limit(id),
                    Member::Armed(id),
                    Member::Marks(self.model[id].source),
                ],
            );
            let [fired, limit, armed, marks] = members.map(|member| self.member_name(member));
            let fired = if layout.has(state, Member::Fired(id)) {
                let mark = self.mark(id).into_iter();
                quote!(*#fired #(|| *#marks & #mark != 0)*)
            } else {
                quote!(false)
            };
            let delay = if layout.has(state, Member::Limit(id)) {
                quote!(#armed.then_some(*#limit))
            } else {
                quote!(__rt::None)
            };
            arm(
                index,
                state,
                &members,
                quote!(__rt::snapshot::After { fired: #fired, delay: #delay }),
            )
        });
        quote! {
            fn elapsed(&self, __index: __rt::usize) -> __rt::Option<Self::Time> { match __index { #(#elapsed)* _ => __rt::None } }
            fn after(&self, __index: __rt::usize) -> __rt::Option<__rt::snapshot::After<Self::Time>> { match __index { #(#afters)* _ => __rt::None } }
        }
    }
}
