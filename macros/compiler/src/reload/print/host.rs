//! The machine's `impl` of `Host`: its storage, by index.
//!
//! Every member has a place in an array of one enum, with a variant for each type. A rule fills such
//! an array with the new fields, opens the old states into another, and builds the new states from
//! the two.

use std::collections::BTreeMap;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote};

use crate::model::{Model, ROOT, StateId};
use crate::plan::{Member, MemoryId, MemoryKind};
use crate::reload::{Catalogue, Part};
use crate::rust::generics::marker_type;
use crate::rust::names::{number, numbered};
use crate::rust::{Names, Storage, UserCode, event, memory, signal};
use crate::{names, tokens};

/// The enum that can hold any part.
pub fn value_type(names: &Names<'_>) -> TokenStream {
    let arguments = &names.generics.arguments;
    quote!(__Value<#arguments>)
}

/// The variant of that enum for a member.
pub fn holder(catalogue: &Catalogue, member: Member) -> TokenStream {
    let variant = match member {
        Member::Field(field) => numbered("Class", catalogue.classes[field.0]),
        Member::Time(_) | Member::Limit(_) | Member::Spent(_) => format_ident!("Time"),
        Member::Marks(_) => format_ident!("Marks"),
        _ => format_ident!("Flag"),
    };
    quote!(__Value::#variant)
}

/// A `match` on `__index`, which is one of those that `arms` has.
fn by_index(arms: impl Iterator<Item = (usize, TokenStream)>) -> TokenStream {
    let (indices, bodies): (Vec<Literal>, Vec<TokenStream>) =
        arms.map(|(at, it)| (number(at), it)).unzip();
    quote!(match __index { #(#indices => { #bodies })* _ => __rt::missing() })
}

/// The enum and the `impl`.
pub fn items(code: &UserCode<'_>, catalogue: &Catalogue) -> TokenStream {
    let model = code.model;
    let names = code.names;
    let storage = code.storage;
    let declared = &names.generics.declared;
    let predicates = &names.generics.predicates;
    let classes = (0..catalogue.types.len()).map(|class| numbered("Class", class));
    let types = &catalogue.types;
    let slots = previous_slots(storage).map(|id| numbered("Slot", id.0));
    let slot_types = previous_slots(storage).map(|id| memory::ty(names, id));
    let clock = &storage.clock;
    let marker = marker_type(model);

    let machine = names.machine();
    let event = &code.signature.event;
    let lifetimes = &code.signature.event_lifetimes;
    let value = value_type(names);
    let [parts, lanes] = [catalogue.parts.len(), model.lanes.len()].map(number);
    let is_float = matches!(model.clock.type_name.as_str(), "f32" | "f64");
    let leaves = model.lane_ids().map(|lane| names.leaf(lane));
    let signals = (0..signal::all(model).len()).map(signal::slot_name);
    let signals = by_index(signals.map(|it| quote!(self.#it.is_some())).enumerate());
    let path = model.event_path();
    let events = catalogue
        .events
        .iter()
        .map(|it| names::ident(it, Span::call_site()));
    let variants = (0..catalogue.events.len()).map(number);
    let methods = [
        timer_methods(storage),
        memory_methods(storage, catalogue),
        part_methods(code, catalogue),
    ];
    quote! {
        enum __Value<#declared> where #predicates {
            #(#classes(#types),)* #(#slots(#slot_types),)*
            Time(__rt::Time<#clock>), Flag(__rt::bool), Marks(__rt::u32), Unused #marker
        }

        #[doc(hidden)]
        #[automatically_derived]
        impl<#lifetimes #declared> __rt::rules::Host<#event, #value, #parts, #lanes> for #machine where #predicates {
            type Clock = #clock;
            const COUNTS_IN_FLOATS: __rt::bool = #is_float;

            #[inline]
            fn leaves(&self) -> [__rt::u16; #lanes] { [#(self.#leaves() as __rt::u16),*] }
            #[inline]
            fn is_waiting(&self, __index: __rt::u32) -> __rt::bool { #signals }
            #[inline]
            fn variant(__event: &#event) -> __rt::u32 {
                match __event { #(#path::#events { .. } => #variants,)* _ => __rt::u32::MAX }
            }
            #(#methods)*
        }
    }
}

fn timer_methods(storage: &Storage<'_>) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let clock = &storage.clock;
    let read =
        |state: StateId, member: Member| storage.member(state, member, &quote!(self.__state));
    let timers = by_index(model.state_ids().map(|state| {
        let [time, marks] = [Member::Time(state), Member::Marks(state)].map(|it| read(state, it));
        (state.0, quote!((#time, #marks)))
    }));
    let marks = by_index(model.state_ids().map(|state| {
        let marks = storage.member(state, Member::Marks(state), &quote!(&mut self.__state));
        (state.0, quote!(*#marks |= __bit))
    }));
    let evaluated = model
        .transition_ids()
        .filter(|&id| plan.layout.has(model[id].source, Member::Limit(id)));
    let delays = by_index(evaluated.map(|id| (id.0, read(model[id].source, Member::Limit(id)))));
    quote! {
        #[inline]
        fn timer(&self, __index: __rt::u16) -> (__rt::Time<#clock>, __rt::u32) { #timers }
        #[inline]
        fn mark(&mut self, __index: __rt::u16, __bit: __rt::u32) { #marks }
        #[inline]
        fn delay(&self, __index: __rt::u32) -> __rt::Time<#clock> { #delays }
    }
}

fn previous_slots<'p>(storage: &Storage<'p>) -> impl Iterator<Item = MemoryId> + 'p {
    let plan = storage.plan;
    plan.memory_ids()
        .filter(move |&id| matches!(plan[id].kind, MemoryKind::Previous { .. }))
}

fn memory_methods(storage: &Storage<'_>, catalogue: &Catalogue) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    let recalled = by_index(plan.memory_ids().map(|id| (id.0, memory::recalled(id))));
    let saved = model.state_ids().filter(|state| plan.saved[state.0]);
    let has_left = by_index(saved.map(|state| {
        let slot = names.of("saved", state);
        (state.0, quote!(self.#slot.is_some()))
    }));
    let captures = by_index(previous_slots(storage).map(|id| {
        let [slot, capture] = ["Slot", "capture"].map(|stem| numbered(stem, id.0));
        (id.0, quote!(__Value::#slot(self.#capture())))
    }));
    let slots = previous_slots(storage).map(|id| numbered("Slot", id.0));
    let keeps = previous_slots(storage).map(|id| numbered("keep", id.0));
    // No state takes a type that only a root field or a payload has. Unless `keep` binds it, rustc
    // reports the user's type as never read.
    let classes = (0..catalogue.types.len()).map(|class| numbered("Class", class));
    let value = value_type(names);
    let state_enum = &names.state_enum;
    quote! {
        #[inline]
        fn recalled(&self, __index: __rt::u16) -> __rt::u16 { let __held: #state_enum = #recalled; __held as __rt::u16 }
        #[inline]
        fn has_left(&self, __index: __rt::u16) -> __rt::bool { #has_left }
        #[inline]
        fn capture(&self, __index: __rt::u16) -> #value { #captures }
        #[inline]
        fn keep(&mut self, __captured: #value) {
            match __captured { #(__Value::#slots(__leaf) => self.#keeps(__leaf),)* #(__Value::#classes(__part) => {})* _ => {} }
        }
    }
}

/// The index of each member's part, and its variant of `__Value`.
type Places = BTreeMap<Member, (Literal, TokenStream)>;

fn part_methods(code: &UserCode<'_>, catalogue: &Catalogue) -> TokenStream {
    let UserCode { model, storage, .. } = *code;
    let mut places = Places::new();
    let mut clones = TokenStream::new();
    let mut payloads: BTreeMap<(bool, usize), (TokenStream, TokenStream)> = BTreeMap::new();
    for (index, &(part, class)) in catalogue.parts.iter().enumerate() {
        let index = number(index);
        if let Part::Member(_, member) = part {
            places.insert(member, (index.clone(), holder(catalogue, member)));
        }
        let Some(class) = class else { continue };
        let holder = numbered("Class", class);
        let bind = match part {
            Part::Member(ROOT, Member::Field(field)) => {
                let name = model[field].name.ident();
                quote!(let __part = &self.#name;)
            }
            Part::Member(state, member) => {
                storage.bind(&[(state, member, quote!(__part))], &quote!(&self.__state))
            }
            Part::Signal(variant, at) | Part::Event(variant, at) => {
                let of = (matches!(part, Part::Signal(..)), variant);
                let (path, place, members) = payload(model, of);
                let member = &members[at];
                let local = numbered("part", at);
                let (pattern, stores) = payloads.entry(of).or_default();
                pattern.extend(quote!(#member: #local,));
                stores.extend(quote!(__old[#index] = __rt::Some(__Value::#holder(#local));));
                quote!(let __rt::Some(#path { #member: __part, .. }) = &#place else { return __rt::None };)
            }
        };
        let ty = &catalogue.types[class];
        clones.extend(quote!(#index => { #bind __rt::rules::Of::<#ty>::new().try_clone(__part).map(__Value::#holder) }));
    }
    let payloads = payloads.into_iter().map(|(of @ (is_signal, variant), (pattern, stores))| {
        let (path, place, _) = payload(model, of);
        let variant = number(variant);
        quote!((#is_signal, #variant) => if let __rt::Some(#path { #pattern .. }) = #place.take() { #stores },)
    });
    let primitives = (0..catalogue.types.len()).filter(|&it| catalogue.primitive(it).is_some());
    let constants = by_index(primitives.map(|class| {
        let holder = numbered("Class", class);
        (class, quote!(__Value::#holder(__constant.get())))
    }));
    let stopped = storage.stopped();
    let open = open(
        storage,
        &places,
        None,
        &quote!(__rt::replace(&mut self.__state, #stopped)),
    );
    let assemble = assemble(storage, &places, None);
    let value = value_type(code.names);
    let event = &code.signature.event;
    let [count, lanes] = [catalogue.parts.len(), model.lanes.len()].map(number);
    let parts = quote!(&mut [__rt::Option<#value>; #count]);
    quote! {
        fn constant(__index: __rt::u32, __constant: &__rt::rules::Constant) -> #value { #constants }
        fn clone_part(&self, __index: __rt::u32, __event: &__rt::Option<#event>) -> __rt::Option<#value> {
            use __rt::rules::Lacking as _;
            match __index { #clones _ => __rt::None }
        }
        #[inline]
        fn open_payload(&mut self, __of: (__rt::bool, __rt::u32), __event: &mut __rt::Option<#event>, __old: #parts) {
            match __of { #(#payloads)* _ => {} }
        }
        #[inline]
        fn open(&mut self, __old: #parts) { #open }
        #[inline]
        fn assemble(&mut self, __leaves: &[__rt::u16; #lanes], __scope: __rt::rules::Scope, __old: #parts, __new: #parts) {
            self.__state = #assemble;
        }
    }
}

/// The path of a signal's or an event's payload, the `Option` that holds it, and its members.
fn payload(
    model: &Model,
    (is_signal, index): (bool, usize),
) -> (TokenStream, TokenStream, Vec<TokenStream>) {
    if is_signal {
        let signal = &signal::all(model)[index];
        let name = signal::struct_name(model, signal);
        let slot = signal::slot_name(index);
        return (quote!(#name), quote!(self.#slot), event::members(signal));
    }
    let variant = model.events.as_ref().map(|events| &events.variants[index]);
    let path = model.event_path();
    let name = variant.map(|variant| variant.name.ident());
    let members = variant.map(event::members).unwrap_or_default();
    (quote!(#path::#name), quote!((*__event)), members)
}

/// Moves the members of `value`, of the enum of `owner`, into `__old`.
fn open(
    storage: &Storage<'_>,
    places: &Places,
    owner: Option<StateId>,
    value: &TokenStream,
) -> TokenStream {
    let Storage { model, plan, .. } = storage;
    let local = |member: Member| match member {
        Member::Below(_) => tokens::one(storage.names.member(member)),
        _ => tokens::one(format_ident!("__part{}", places[&member].0.to_string())),
    };
    let store = |(_, member): (StateId, Member)| {
        let local = local(member);
        if let Member::Below(inner) = member {
            return open(storage, places, Some(inner), &local);
        }
        let (index, holder) = &places[&member];
        quote!(__old[#index] = __rt::Some(#holder(#local));)
    };
    let states = plan.layout.variants_in(model, owner).into_iter();
    let arms = states.map(|state| {
        let pattern = storage.variant_with(state, &|_, member| local(member));
        let stores = plan.layout.members(model, state).into_iter().map(store);
        quote!(#pattern => { #(#stores)* })
    });
    quote!(match #value { #(#arms)* _ => {} })
}

/// The value of the enum of `owner` that `__leaves` asks for.
fn assemble(storage: &Storage<'_>, places: &Places, owner: Option<StateId>) -> TokenStream {
    let Storage { model, plan, .. } = storage;
    let value = |of: StateId, member: Member| {
        let blank = match member {
            Member::Below(inner) => return assemble(storage, places, Some(inner)),
            Member::Field(_) => quote!(__rt::impossible()),
            _ => storage.blank(member),
        };
        let (index, holder) = &places[&member];
        let of = number(of.0);
        quote! {
            match if __scope.covers(#of) { &mut __new[#index] } else { &mut __old[#index] }.take() {
                __rt::Some(#holder(__part)) => __part,
                _ => #blank,
            }
        }
    };
    let states = plan.layout.variants_in(model, owner).into_iter();
    let arms = states.map(|state| {
        let [first, end] = [state.0, model[state].end].map(number);
        let variant = storage.variant_with(state, &value);
        quote!(#first..#end => #variant,)
    });
    let lane = number(owner.map_or(0, |owner| model[owner].lane.0));
    quote!(match __leaves[#lane] { #(#arms)* _ => __rt::impossible() })
}
