//! `Serialize`: answers the runtime's questions about a machine.

use proc_macro2::TokenStream;
use quote::quote;

use super::schema::{Record, Schema};
use super::slots::Place;
use crate::model::{ROOT, StateId};
use crate::plan::{self, Member};
use crate::rust::names::number;
use crate::rust::{Storage, event, kept, memory, signal, stack};

pub fn items(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let model = storage.model;
    let names = storage.names;
    let clock = &storage.clock;
    let machine = names.machine();
    let state_enum = &names.state_enum;
    let states = names.storage_enum(None);
    let declared = &names.generics.declared;
    let predicates = &names.generics.predicates;
    let bound = quote!(__rt::snapshot::Serialize);
    let bounds = schema.bounds(model, |it| it.serialize_with.is_none(), &bound);
    let values = value_arms(storage, schema);
    let timers = timer_methods(storage, schema);
    let cases = case_arms(storage, schema);
    let indices = (0..schema.signals.len()).map(number);
    let signals = (0..schema.signals.len()).map(signal::slot_name);
    let offered = offered_arms(storage);
    let is_active = match storage.plan.stacks.is_empty() {
        true => quote!(self.is_in(#state_enum::__ALL[__index])),
        false => quote!(self.__is_at(__index, __place)),
    };
    let countdown = (!storage.plan.countdowns.is_empty()).then(|| quote! {
fn countdown(&self, __index: __rt::usize) -> __rt::Option<Self::Time> { __rt::Some(self.__countdowns[__index]).filter(|__left| !__left.is_zero()) }
});
    let kept = storage.plan.kept.as_ref().map(|_| {
 let variants = kept::paths(storage.plan).into_iter().map(|(path, _)| path);
 let indices = (0..schema.events.len()).map(number);
 quote! {
            fn kept(&self, __place: __rt::usize) -> __rt::Option<(__rt::usize, __rt::bool)> {
                match self.__kept.get(__place) {
                    #(__rt::Some((#variants { .. }, __is_due)) => __rt::Some((#indices, __is_due)),)*
                    _ => __rt::None,
                }
            }
 }
});
    let request = storage.plan.routes.as_ref().map(|_| quote! {
        fn request(&self, __index: __rt::usize) -> __rt::snapshot::Standing { self.__requests.standing(__index) }
    });
    quote! {
        #[doc(hidden)]
        #[automatically_derived]
        impl<#declared> __rt::snapshot::Save for #machine where #predicates #bounds {
            type Time = __rt::Time<#clock>;

            fn phase(&self) -> __rt::snapshot::Phase {
                match self.__state {
                    #states::__New => __rt::snapshot::Phase::New,
                    #states::__Vacant { .. } => __rt::snapshot::Phase::Stopped,
                    _ => __rt::snapshot::Phase::Running,
                }
            }
            fn is_active(&self, __index: __rt::usize, __place: __rt::usize) -> __rt::bool { #is_active }
            fn value<__S: __rt::snapshot::Serializer>(&self, __cell: __rt::usize, __place: __rt::usize, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                match __cell { #values _ => {} }
                __rt::impossible()
            }
            #timers
            fn is_offered(&self, __index: __rt::usize, __place: __rt::usize) -> __rt::bool { match __index { #offered _ => false } }
            #countdown
            fn case(&self, __index: __rt::usize) -> __rt::Option<__rt::usize> { match __index { #cases _ => __rt::None } }
            fn is_latched(&self, __index: __rt::usize) -> __rt::bool { match __index { #(#indices => self.#signals.is_some(),)* _ => false } }
            #request
            #kept
        }

        #[automatically_derived]
        impl<#declared> __rt::snapshot::Serialize for #machine where #predicates #bounds {
            fn serialize<__S: __rt::snapshot::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                __rt::snapshot::write(self, &__LAYOUT, __to)
            }
        }
    }
}

/// A suspended state has its own record of whether its completion was offered.
fn offered_arms(storage: &Storage<'_>) -> TokenStream {
    let arm = |(at, &state): (usize, &StateId)| {
        let [at, index] = [at, state.0].map(number);
        let member = Member::Offered(state);
        let suspended = storage.plan.layout.has(state, member).then(|| {
            let [pattern, states] =
                stack::at_place(storage, state, &[(state, member, quote!(true))]);
            quote!(#index if __place > 0 => match #states { #pattern => true, _ => false },)
        });
        quote!(#suspended #index => !self.__completions[#at].is_owed(),)
    };
    storage.plan.offered.iter().enumerate().map(arm).collect()
}

/// For each cell, an arm that finds its value and returns it written.
fn value_arms(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let model = storage.model;
    let mut arms = TokenStream::new();
    // `find` gives a pattern that binds the value at a position as `__value`, and what it matches.
    let mut add = |record: &Record, find: &dyn Fn(usize) -> [TokenStream; 2]| {
        for (at, value) in record.values.iter().enumerate() {
            let Some(cell) = value.cell.map(number) else {
                continue;
            };
            let ty = &value.ty;
            let own = value.options.serialize_with.clone();
            let write =
                own.unwrap_or_else(|| quote!(<#ty as __rt::snapshot::Serialize>::serialize));
            let [pattern, place] = find(at);
            arms.extend(
                quote!(#cell => if let #pattern = #place { return #write(__value, __to); },),
            );
        }
    };
    for (state, record) in model.state_ids().zip(&schema.states) {
        add(record, &|at| {
            let field = model[state].fields[at];
            let name = model[field].name.ident();
            if state == ROOT {
                return [quote!(__value), quote!(&self.#name)];
            }
            let binding = storage.field(field, quote!(__value));
            stack::at_place(storage, state, &[binding])
        });
    }
    for slot in &schema.slots {
        for (case, record) in slot.cases.iter().enumerate() {
            add(record, &|at| {
                let before = std::iter::repeat_n(quote!(_,), at);
                held(storage, slot.place, case, &quote!(#(#before)* __value, ..))
            });
        }
    }
    for (index, (record, declared)) in schema.signals.iter().zip(signal::all(model)).enumerate() {
        let name = signal::struct_name(model, declared);
        let slot = signal::slot_name(index);
        let members = event::members(declared);
        add(record, &|at| {
            let member = &members[at];
            [
                quote!(__rt::Some(#name { #member: __value, .. })),
                quote!(&self.#slot),
            ]
        });
    }
    for (record, (path, members)) in schema.events.iter().zip(kept::paths(storage.plan)) {
        add(record, &|at| {
            let member = &members[at];
            [
                quote!(__rt::Some((#path { #member: __value, .. }, _))),
                quote!(self.__kept.get(__place)),
            ]
        });
    }
    arms
}

/// A pattern for one case of a slot, with `fields` for its fields, and what it matches.
fn held(
    storage: &Storage<'_>,
    place: Place,
    case: usize,
    fields: &TokenStream,
) -> [TokenStream; 2] {
    match place {
        Place::Memory(id) => {
            let name = storage.names.memory_enum(id);
            let variant = &storage.model[storage.plan[id].cases[case].state].variant;
            [
                quote!(__rt::Some(#name::#variant(#fields))),
                memory::slot(storage, id),
            ]
        }
        Place::Exit(state) => {
            let saved = storage.names.of("saved", state);
            [quote!(__rt::Some((#fields))), quote!(&self.#saved)]
        }
    }
}

fn case_arms(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let slots = schema.slots.iter().enumerate();
    let arms = slots
        .filter(|(_, slot)| !slot.cases.is_empty())
        .map(|(index, slot)| {
            let any = |case: usize| held(storage, slot.place, case, &quote!(..));
            let index = number(index);
            let [_, place] = any(0);
            let patterns = (0..slot.cases.len()).map(any).map(|[pattern, _]| pattern);
            let cases = (0..slot.cases.len()).map(number);
            quote!(#index => match #place { #(#patterns => __rt::Some(#cases),)* _ => __rt::None },)
        });
    arms.collect()
}

fn timer_methods(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    // An arm that gives `answer` while `state` is active, with those of `members` that it has.
    let arm = |index: usize, state: StateId, members: &[Member], answer: TokenStream| {
        let index = number(index);
        let [pattern, states] = stack::at_place(storage, state, &storage.members(state, members));
        quote!(#index => match #states { #pattern => __rt::Some(#answer), _ => __rt::None },)
    };
    let timed = model
        .state_ids()
        .filter(|&it| plan.layout.has(it, Member::Time(it)));
    let elapsed = timed.map(|state| {
        let time = names.member(Member::Time(state));
        arm(state.0, state, &[Member::Time(state)], quote!(*#time))
    });
    let only_ticking = schema
        .ticking
        .iter()
        .filter(|&&it| !plan.layout.has(it, Member::Time(it)));
    let elapsed = elapsed
        .chain(only_ticking.map(|&state| arm(state.0, state, &[], quote!(__rt::Time::ZERO))));
    let ticks = schema
        .ticking
        .iter()
        .zip(schema.afters.len() + schema.periods.len()..)
        .map(|(&state, index)| {
            let ticks = names.member(Member::Ticks(state));
            arm(
                index,
                state,
                &[Member::Ticks(state)],
                quote!(__rt::snapshot::After { fired: false, delay: __rt::Some(*#ticks) }),
            )
        });
    let marked = model
        .state_ids()
        .filter(|&it| plan.layout.has(it, Member::Marks(it)));
    let taken = marked.map(|state| {
        let marks = names.member(Member::Marks(state));
        arm(state.0, state, &[Member::Marks(state)], quote!(*#marks))
    });
    let afters = schema.afters.iter().enumerate().map(|(index, &(id, _))| {
        let state = model[id].source;
        let members = [
            Member::Fired(id),
            Member::Limit(id),
            Member::Armed(id),
            Member::Marks(state),
        ];
        let [fired, limit, armed, marks] = members.map(|member| names.member(member));
        let mark = plan::mark(model, id).into_iter();
        let fired = match plan.layout.has(state, Member::Fired(id)) {
            true => quote!(*#fired #(|| *#marks & #mark != 0)*),
            false => quote!(false),
        };
        let delay = match plan.layout.has(state, Member::Limit(id)) {
            true => quote!(#armed.then_some(*#limit)),
            false => quote!(__rt::None),
        };
        arm(
            index,
            state,
            &members,
            quote!(__rt::snapshot::After { fired: #fired, delay: #delay }),
        )
    });
    let periods = schema
        .periods
        .iter()
        .zip(schema.afters.len()..)
        .map(|(&(id, _), index)| {
            let spent = names.member(Member::Spent(id));
            arm(
                index,
                model[id].source,
                &[Member::Spent(id)],
                quote!(__rt::snapshot::After { fired: false, delay: __rt::Some(*#spent) }),
            )
        });
    quote! {
        fn elapsed(&self, __index: __rt::usize, __place: __rt::usize) -> __rt::Option<Self::Time> { match __index { #(#elapsed)* _ => __rt::None } }
        fn taken(&self, __index: __rt::usize) -> __rt::u32 { let __marks = match __index { #(#taken)* _ => __rt::None }; __marks.unwrap_or(0) }
        fn after(&self, __index: __rt::usize, __place: __rt::usize) -> __rt::Option<__rt::snapshot::After<Self::Time>> { match __index { #(#afters)* #(#periods)* #(#ticks)* _ => __rt::None } }
    }
}
