//! `Deserialize`: gathers the values in a draft, and builds the machine once all are there.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::schema::{Record, Schema, Value};
use super::slots::Place;
use crate::model::{ROOT, StateId, TransitionId};
use crate::plan::{self, Member};
use crate::rust::names::{number, numbered};
use crate::rust::{Storage, event, kept, memory, signal, stack, types};

pub fn items(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let model = storage.model;
    let names = storage.names;
    let clock = &storage.clock;
    let machine = names.machine();
    let declared = &names.generics.declared;
    let arguments = &names.generics.arguments;
    let predicates = &names.generics.predicates;
    let bound = quote!(__rt::snapshot::Deserialize<'__de>);
    let bounds = schema.bounds(model, |it| it.deserialize_with.is_none(), &bound);
    let indices = (0..schema.cells).map(number);
    let cells: Vec<Ident> = (0..schema.cells).map(|it| numbered("cell", it)).collect();
    let types = schema.values().map(|value| &value.ty);
    let reads = schema.values().map(|Value { ty, options, .. }| {
        let own = options.deserialize_with.clone();
        own.unwrap_or_else(|| quote!(<#ty as #bound>::deserialize))
    });
    let sizes = [
        schema.states.len(),
        schema.afters.len() + schema.periods.len() + schema.ticking.len(),
        schema.slots.len(),
        schema.signals.len(),
        model.requests.len(),
        schema.cells,
        storage.plan.countdowns.len(),
    ];
    let sizes = sizes.map(number);
    let result = quote!(::core::result::Result);
    let finish = finish(storage, schema);
    let keep = keep(storage, schema);
    let (kept_types, no_kept): (Vec<_>, Vec<_>) = kept::slot(storage)
        .map(|it| (it.ty, it.empty))
        .into_iter()
        .unzip();
    let owners = storage.plan.stacks.iter().map(|it| it.owner);
    let stacks: Vec<Ident> = owners
        .clone()
        .map(|it| names.member(Member::Stack(it)))
        .collect();
    let stack_types = owners.map(|it| stack::ty(storage, it));
    let empty = quote! {
    let mut __draft = __Draft::<#arguments> { #(#cells: __rt::None,)* #(__kept: #no_kept,)* #(#stacks: __rt::Stack::EMPTY,)* __machine: __rt::PhantomData };
    let mut __room = __rt::snapshot::Room::<__rt::Time<#clock>, #(#sizes),*>::EMPTY;
    };
    let (suspend, level) = suspended(storage, schema, &empty).unzip();
    quote! {
        struct __Draft<#declared> where #predicates {
            #(#cells: __rt::Option<#types>,)*
            #(__kept: #kept_types,)*
            #(#stacks: #stack_types,)*
            __machine: __rt::PhantomData<#machine>,
        }

        // On the machine, so that `Self` in a field's default means what it does elsewhere.
        impl<#declared> #machine where #predicates {
            fn __finish(
                __draft: &mut __Draft<#arguments>,
                __found: &__rt::snapshot::Found<'_, __rt::Time<#clock>>,
            ) -> #result<Self, __rt::snapshot::Fault<'static>> {
                #finish
            }
            #suspend
        }

        impl<'__de, #declared> __rt::snapshot::Draft<'__de> for __Draft<#arguments> where #predicates #bounds {
            type Time = __rt::Time<#clock>;
            type Machine = #machine;

            fn value<__D: __rt::snapshot::Deserializer<'__de>>(&mut self, __cell: __rt::usize, __from: __D) -> #result<(), __D::Error> {
                match __cell { #(#indices => self.#cells = __rt::Some(#reads(__from)?),)* _ => {} }
                #result::Ok(())
            }
            #keep
            #level
            fn finish(&mut self, __found: &__rt::snapshot::Found<'_, Self::Time>) -> #result<Self::Machine, __rt::snapshot::Fault<'static>> {
                <#machine>::__finish(self, __found)
            }
        }

        #[doc(hidden)]
        #[automatically_derived]
        impl<'__de, #declared> __rt::snapshot::Load<'__de> for #machine where #predicates #bounds {
            fn load<__D: __rt::snapshot::Deserializer<'__de>>(__from: __D, __cause: &mut __rt::snapshot::Cause) -> #result<Self, __D::Error> {
                #empty
                __rt::snapshot::read(&mut __draft, &__LAYOUT, __room.found(), __from, __cause)
            }
        }

        #[automatically_derived]
        impl<'__de, #declared> __rt::snapshot::Deserialize<'__de> for #machine where #predicates #bounds {
            fn deserialize<__D: __rt::snapshot::Deserializer<'__de>>(__from: __D) -> #result<Self, __D::Error> {
                let mut __cause = __rt::snapshot::Cause::NONE;
                <Self as __rt::snapshot::Load<'__de>>::load(__from, &mut __cause)
            }
        }
    }
}

/// If the machine has a stack: its method that builds one level, and the draft's that reads one. Each level
/// has a draft of its own, which the statements in `empty` make.
fn suspended(
    storage: &Storage<'_>,
    schema: &Schema,
    empty: &TokenStream,
) -> Option<(TokenStream, TokenStream)> {
    storage.plan.stacks.first()?;
    let names = storage.names;
    let arms = storage.plan.stacks.iter().map(|it| {
let index = number(it.owner.0);
let room = number(it.room);
let stack = names.member(Member::Stack(it.owner));
let states = loaded_enum(storage, schema, Some(it.owner));
quote! {
#index if __outer.#stack.has_room() => __outer.#stack.push(#states),
#index => return __rt::Err(__rt::snapshot::Fault::TooDeep(__LAYOUT.states[#index].record.name, #room)),
}
});
    let arguments = &names.generics.arguments;
    let clock = &storage.clock;
    let machine = names.machine();
    let suspend = quote! {
    fn __suspend(__outer: &mut __Draft<#arguments>, __owner: __rt::usize, __draft: &mut __Draft<#arguments>, __found: &__rt::snapshot::Found<'_, __rt::Time<#clock>>) -> __rt::Result<(), __rt::snapshot::Fault<'static>> {
    match __owner { #(#arms)* _ => {} }
    __rt::Ok(())
    }
    };
    let level = quote! {
    fn level<__E>(&mut self, __owner: __rt::usize, __read: impl for<'__f> ::core::ops::FnOnce(&mut Self, __rt::snapshot::Found<'__f, Self::Time>) -> __rt::Result<__rt::snapshot::Found<'__f, Self::Time>, __E>) -> __rt::Result<__rt::Result<(), __rt::snapshot::Fault<'static>>, __E> {
    #empty
    let __found = __read(&mut __draft, __room.found())?;
    __rt::Ok(<#machine>::__suspend(self, __owner, &mut __draft, &__found))
    }
    };
    Some((suspend, level))
}

/// The method that adds an event to the kept ones of the draft, if the machine keeps any.
fn keep(storage: &Storage<'_>, schema: &Schema) -> Option<TokenStream> {
    storage.plan.kept.as_ref()?;
    let events =
        schema
            .events
            .iter()
            .zip(kept::paths(storage.plan))
            .map(|(record, (path, members))| {
                let values = record.taken();
                quote!(#path { #(#members: #values),* })
            });
    let indices = (0..schema.events.len()).map(number);
    let limit = number(storage.model.limits.deferred);
    Some(quote! {
           fn keep(&mut self, __index: __rt::usize, __is_due: __rt::bool) -> __rt::Result<(), __rt::snapshot::Fault<'static>> {
               let __draft = self;
               let __event = match __index { #(#indices => #events,)* _ => __rt::missing() };
               __draft.__kept.insert(#limit, __event, __is_due).map_err(|_| __rt::snapshot::Fault::TooManyEvents(#limit))
           }
    })
}

/// Builds the machine from `__draft` and `__found`.
fn finish(storage: &Storage<'_>, schema: &Schema) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    let mut locals = TokenStream::new();
    for (index, slot) in schema.slots.iter().enumerate() {
        let (name, empty) = match slot.place {
            Place::Memory(id) => (
                numbered("memory", id.0),
                storage.vacant(&names.memory_enum(id)),
            ),
            Place::Exit(state) => (names.of("saved", state), quote!(__rt::None)),
        };
        let cases = slot.cases.iter().enumerate().map(|(at, record)| {
            let mut values = record.taken();
            match slot.place {
                Place::Memory(id) => memory::case(storage, id, &plan[id].cases[at], |_| {
                    values.next().unwrap_or_default()
                }),
                Place::Exit(_) => quote!(__rt::Some((#(#values,)*))),
            }
        });
        let index = number(index);
        let numbers = (0..slot.cases.len()).map(number);
        locals.extend(quote!(let #name = match __found.cases[#index] { #(__rt::Some(#numbers) => #cases,)* _ => #empty };));
    }
    for (index, (record, declared)) in schema.signals.iter().zip(signal::all(model)).enumerate() {
        let slot = signal::slot_name(index);
        let name = signal::struct_name(model, declared);
        let members = event::members(declared);
        let values = record.taken();
        let index = number(index);
        locals.extend(quote!(let #slot = if __found.latched[#index] { __rt::Some(#name { #(#members: #values),* }) } else { __rt::None };));
    }
    if plan.kept.is_some() {
        locals.extend(quote!(let __kept = __rt::replace(&mut __draft.__kept, __rt::Kept::NONE);));
    }
    if !plan.countdowns.is_empty() {
        let indices = (0..plan.countdowns.len()).map(number);
        locals.extend(quote!(let __countdowns = [#(__found.countdowns[#indices]),*];));
    }
    if plan.routes.is_some() {
        locals.extend(quote!(let __requests = __rt::Requests::restored(__found.requests);));
    }

    if !plan.offered.is_empty() {
        let states = plan.offered.iter().map(|state| number(state.0));
        locals.extend(quote!(let __completions = [#(__found.completion(#states)),*];));
    }

    let states = names.storage_enum(None);
    let stopped = storage.stopped();
    let running = loaded_enum(storage, schema, None);
    let fields = model[ROOT].fields.iter().map(|&field| &model[field]);
    // As in `new`, a default sees the fields that have none, and those before it.
    let mut roots: Vec<_> = fields.clone().zip(schema.states[0].taken()).collect();
    roots.sort_by_key(|(field, _)| field.default.is_some());
    let roots = roots.into_iter().map(|(field, value)| {
        let name = field.name.ident();
        quote!(let #name = #value;)
    });
    let slots = types::slots(storage).into_iter().map(|slot| slot.name);
    let members = fields.map(|field| field.name.ident()).chain(slots);
    quote! {
        #locals
        let __state = match __found.phase {
            __rt::snapshot::Phase::New => #states::__New,
            __rt::snapshot::Phase::Stopped => #stopped,
            __rt::snapshot::Phase::Running => #running,
        };
        #(#roots)*
        ::core::result::Result::Ok(Self { __state, #(#members,)* })
    }
}

/// The active variant of the enum of `owner`, with its members.
fn loaded_enum(storage: &Storage<'_>, schema: &Schema, owner: Option<StateId>) -> TokenStream {
    let value = |of: StateId, member: Member| loaded_member(storage, schema, of, member);
    let states = storage.plan.layout.variants_in(storage.model, owner);
    let indices = states.iter().map(|state| number(state.0));
    let variants = states.iter().map(|&it| storage.variant_with(it, &value));
    quote!(match () { #(() if __found.active[#indices] => #variants,)* () => __rt::impossible() })
}

fn loaded_member(
    storage: &Storage<'_>,
    schema: &Schema,
    state: StateId,
    member: Member,
) -> TokenStream {
    let Storage { model, plan, .. } = storage;
    let after = |id: TransitionId, part: TokenStream| {
        let index = number(schema.afters.partition_point(|&(other, _)| other < id));
        quote!(__found.after(#index).#part)
    };
    match member {
        Member::Below(_) => loaded_enum(storage, schema, Some(state)),
        Member::Field(field) => {
            let record = &schema.states[state.0];
            record.take(&record.values[field.0 - model[state].fields[0].0])
        }
        Member::Time(_) => {
            let index = number(state.0);
            quote!(__found.elapsed(#index))
        }
        Member::Ticks(_) => {
            let place = schema.ticking.partition_point(|&it| it < state);
            let index = number(schema.afters.len() + schema.periods.len() + place);
            quote!(__found.after(#index).delay.unwrap_or(__rt::Time::ZERO))
        }
        Member::Stack(_) => {
            let stack = storage.names.member(member);
            quote!(__rt::replace(&mut __draft.#stack, __rt::Stack::EMPTY))
        }
        Member::Offered(_) => {
            let index = number(state.0);
            quote!(__found.was_offered_when_suspended(#index))
        }
        Member::Limit(id) => after(id, quote!(delay.unwrap_or(__rt::Time::ZERO))),
        Member::Armed(id) => after(id, quote!(delay.is_some())),
        Member::Fired(id) => after(id, quote!(fired)),
        Member::Spent(id) => {
            // An `every` that is new, or whose period has been tuned, starts now and owes nothing.
            let place = schema.periods.iter().position(|&(other, _)| other == id);
            let index = number(schema.afters.len() + place.unwrap_or(0));
            let now = loaded_member(storage, schema, state, model.timer(id).into());
            quote!(__found.after(#index).delay.unwrap_or(#now))
        }
        Member::Marks(_) => {
            // An `after` that the compiled file has goes by its name, which outlasts a change of order.
            let index = number(state.0);
            let mut marks = quote!(__found.taken[#index]);
            for id in model
                .transitions_of(state)
                .filter(|&id| plan.layout.has(state, Member::Fired(id)))
            {
                let fired = after(id, quote!(fired));
                let mark = plan::mark(model, id).into_iter();
                marks = quote!((#marks #(& !#mark | if #fired { #mark } else { 0 })*));
            }
            marks
        }
        Member::Carried(memory) => numbered("memory", memory.0).into_token_stream(),
    }
}

impl Record {
    /// A value out of the draft, or else its default.
    fn take(&self, value: &Value) -> TokenStream {
        let record = &self.name;
        let Value { name, ty, .. } = value;
        let otherwise = match &value.default {
            Some(default) => quote!({ let __default: #ty = #default; __default }),
            None => {
                quote!(return ::core::result::Result::Err(__rt::snapshot::Fault::MissingField(#record, #name)))
            }
        };
        let Some(cell) = value.cell.map(|cell| numbered("cell", cell)) else {
            return otherwise;
        };
        quote!(match __draft.#cell.take() { __rt::Some(__value) => __value, __rt::None => #otherwise })
    }

    pub(super) fn taken(&self) -> impl Iterator<Item = TokenStream> {
        self.values.iter().map(|value| self.take(value))
    }
}
