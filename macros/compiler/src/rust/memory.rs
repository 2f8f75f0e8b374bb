//! The slots of history and `previous`: their types, and the methods that write and read them.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::entry::{Builder, duplicate, owned, owned_bindings};
use super::names::{Names, number, numbered};
use super::storage::Storage;
use super::types::{Slot, private_enum};
use super::user_code::UserCode;
use crate::model::{FieldId, Flow, ROOT, StateId};
use crate::plan::{Case, Member, MemoryId, MemoryKind, Next, Restore, RestoreId};

/// The type of a slot.
pub fn ty(names: &Names<'_>, id: MemoryId) -> TokenStream {
    let name = names.memory_enum(id);
    let arguments = &names.generics.arguments;
    quote!(#name<#arguments>)
}

/// The enum of each slot.
pub fn types(storage: &Storage<'_>) -> Vec<TokenStream> {
    let Storage { model, plan, .. } = storage;
    let declare = |id: MemoryId| {
        let variants = plan[id].cases.iter().map(|case| {
            let variant = &model[case.state].variant;
            let types = plan[id].stored(case).iter().map(|&it| &model[it].ty);
            quote!(#variant(#(#types),*),)
        });
        private_enum(
            storage,
            &storage.names.memory_enum(id),
            &variants.collect(),
            true,
        )
    };
    plan.written.iter().copied().map(declare).collect()
}

/// The slots that live beside the states, and the fields that states last exited with.
pub fn slots(storage: &Storage<'_>) -> Vec<Slot> {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    let memories = plan.memory_ids().filter(|&id| !plan[id].is_carried());
    let memories = memories.map(|id| Slot {
        name: numbered("memory", id.0),
        ty: ty(names, id),
        empty: storage.vacant(&names.memory_enum(id)),
    });
    let saved = model.state_ids().filter(|state| plan.saved[state.0]);
    let saved = saved.map(|state| {
        let types = plan.saved_fields(state).iter().map(|&it| &model[it].ty);
        Slot {
            name: names.of("saved", state),
            ty: quote!(::core::option::Option<(#(#types,)*)>),
            empty: quote!(__rt::None),
        }
    });
    memories.chain(saved).collect()
}

/// A case of a slot, as a pattern or a value, with `each`'s code for each field that it stores.
pub fn case(
    storage: &Storage<'_>,
    id: MemoryId,
    case: &Case,
    each: impl FnMut(FieldId) -> TokenStream,
) -> TokenStream {
    let name = storage.names.memory_enum(id);
    let variant = &storage.model[case.state].variant;
    let fields = storage.plan[id].stored(case).iter().copied().map(each);
    quote!(#name::#variant(#(#fields),*))
}

/// The patterns of the states that carry a slot, each binding it as `__slot`.
fn carriers(storage: &Storage<'_>, id: MemoryId) -> TokenStream {
    let member = Member::Carried(id);
    let states = storage.model.state_ids();
    let states = states.filter(|&state| storage.plan.layout.has(state, member));
    let patterns =
        states.map(|it| storage.pattern_within(None, it, &[(it, member, quote!(__slot))]));
    quote!(#(#patterns)|*)
}

/// A slot as an `Option` of a reference, since a carried one is not always there.
pub fn slot(storage: &Storage<'_>, id: MemoryId) -> TokenStream {
    if !storage.plan[id].is_carried() {
        let name = numbered("memory", id.0);
        return quote!(__rt::Some(&self.#name));
    }
    let carriers = carriers(storage, id);
    quote!((match &self.__state { #carriers => __rt::Some(__slot), _ => __rt::None }))
}

/// The state that a slot holds, or `Root`.
pub fn recalled(id: MemoryId) -> TokenStream {
    let name = numbered("recalled", id.0);
    quote!(self.#name())
}

/// The state that `exit(next)` and `on_transition` are told.
pub fn next(storage: &Storage<'_>, next: Next) -> TokenStream {
    let names = storage.names;
    let (id, exits, otherwise) = match next {
        Next::State(state) => return names.state(state),
        Next::Recalled(id) => return recalled(id),
        Next::Resumed(owner) => return super::stack::last_leaf(storage, owner),
        Next::History {
            memory,
            exits,
            otherwise,
        } => (memory, exits, otherwise),
    };
    let held = recalled(id);
    let [root, otherwise] = [ROOT, otherwise].map(|state| names.state(state));
    let stored = quote!(match #held { #root => #otherwise, __recalled => __recalled });
    if !exits {
        return stored;
    }
    // The state is about to exit, and so to overwrite its history.
    let cases = &storage.plan[id].cases;
    let patterns = cases.iter().map(|case| storage.pattern(case.state));
    let states = cases.iter().map(|case| names.state(case.state));
    quote!(match self.__state { #(#patterns => #states,)* _ => #stored })
}

/// The methods that write and read the slots.
pub fn methods(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let plan = code.plan;
    let storage = code.storage;
    let slots = plan.written.iter().map(|&id| slot_methods(storage, id));
    let slots = slots.chain(plan.memory_ids().map(|id| recalled_method(storage, id)));
    let restores = (0..plan.restores.len()).filter_map(|at| restore_method(code, RestoreId(at)));
    let recorded = model.state_ids().filter(|&state| plan.records(state));
    let records = recorded.map(|state| record_method(storage, state));
    slots.chain(restores).chain(records).collect()
}

fn record_method(storage: &Storage<'_>, state: StateId) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    let slots: Vec<Ident> = plan
        .history_of(state)
        .map(|id| numbered("memory", id.0))
        .collect();
    let captures = plan.history_of(state).map(|id| numbered("capture", id.0));
    let save = plan.saved[state.0].then(|| {
        let saved = names.of("saved", state);
        let fields = plan.saved_fields(state);
        let bind = storage.bind(&owned_bindings(storage, fields), &quote!(&self.__state));
        let clones = fields.iter().map(|&it| duplicate(model, it, &owned(it)));
        quote!(#bind self.#saved = __rt::Some((#(#clones,)*));)
    });
    let name = names.of("record", state);
    // Every clone is made before any slot is written, in case one panics.
    quote! {
        #[inline]
        fn #name(&mut self) { #(let #slots = self.#captures();)* #save #(self.#slots = #slots;)* }
    }
}

fn slot_methods(storage: &Storage<'_>, id: MemoryId) -> TokenStream {
    let model = storage.model;
    let plan = storage.plan;
    let names = storage.names;
    let except = match &plan[id].kind {
        MemoryKind::Previous { except, .. } => Some(except),
        MemoryKind::History { .. } => None,
    };
    let mut states = TokenStream::new();
    let mut captures = TokenStream::new();
    let mut copies = TokenStream::new();
    for one in &plan[id].cases {
        let held = case(storage, id, one, owned);
        let copy = case(storage, id, one, |it| duplicate(model, it, &owned(it)));
        let state = names.state(one.state);
        let active = storage.pattern_within(
            None,
            one.state,
            &owned_bindings(storage, plan[id].stored(one)),
        );
        let skipped = except
            .filter(|_| plan[id].like.is_none())
            .into_iter()
            .flatten()
            .copied();
        let skipped: Vec<StateId> = skipped
            .filter(|&it| model.is_below(it, one.state))
            .collect();
        let unless =
            (!skipped.is_empty()).then(|| storage.any_active(&skipped, &quote!(self.__state)));
        let unless = unless.into_iter();
        states.extend(quote!(#held => #state,));
        captures.extend(quote!(#active #(if !#unless)* => #copy,));
        copies.extend(quote!(#held => #copy,));
    }
    let [case_of, capture, keep, place] =
        ["case", "capture", "keep", "memory"].map(|stem| numbered(stem, id.0));
    let root = names.state(ROOT);
    let vacant = storage.vacant(&names.memory_enum(id));
    let mut store = quote! {
        let __leaf = Self::#case_of(&__captured);
        if __leaf != #root && !self.is_in(__leaf) { self.#place = __captured; }
    };
    if plan[id].is_carried() {
        let carriers = carriers(storage, id);
        captures.extend(quote!(#carriers => match __slot { #copies _ => #vacant },));
        store = quote!(if let #carriers = &mut self.__state { *__slot = __captured; });
    }
    let ty = ty(names, id);
    let mut inline = quote!(#[inline(always)]);
    if plan[id].like.is_some() {
        inline = quote!(#[inline]);
        let stores = plan.memory_ids().filter(|&it| plan[it].like == Some(id));
        let stores = stores.map(|it| store_unless_skipped(storage, it));
        store = quote! {
            let __leaf = Self::#case_of(&__captured);
            if __leaf == #root || self.is_in(__leaf) { return; }
            let __copy = || match &__captured { #copies _ => #vacant };
            let __index = __leaf as __rt::usize;
            #(#stores)*
        };
    }
    let keep = except.map(|_| quote!(#inline fn #keep(&mut self, __captured: #ty) { #store }));
    let state_enum = &names.state_enum;
    quote! {
        #inline
        fn #case_of(__slot: &#ty) -> #state_enum { match __slot { #states _ => #root } }
        #[inline]
        fn #capture(&self) -> #ty { match &self.__state { #captures _ => #vacant } }
        #keep
    }
}

/// Gives one of many `previous` slots a `__copy` of the leaf at `__index`, unless it skips that leaf.
fn store_unless_skipped(storage: &Storage<'_>, id: MemoryId) -> TokenStream {
    let except = match &storage.plan[id].kind {
        MemoryKind::Previous { except, .. } => &except[..],
        MemoryKind::History { .. } => &[],
    };
    let firsts = except.iter().map(|state| number(state.0));
    let ends = except.iter().map(|&state| number(storage.model[state].end));
    let place = numbered("memory", id.0);
    quote!(match __index { #(#firsts..#ends => {})* _ => self.#place = __copy() })
}

fn recalled_method(storage: &Storage<'_>, id: MemoryId) -> TokenStream {
    let name = numbered("recalled", id.0);
    let case_of = numbered("case", storage.plan[id].like.unwrap_or(id).0);
    let state_enum = &storage.names.state_enum;
    let root = storage.names.state(ROOT);
    let slot = slot(storage, id);
    quote! {
        #[inline(always)]
        fn #name(&self) -> #state_enum { match #slot { __rt::Some(__slot) => Self::#case_of(__slot), __rt::None => #root } }
    }
}

/// Whether what `restore` enters may need more than a method of its own could have: a default that reads a
/// field, fails or awaits, or an `initial =>`.
fn is_built_in_place(code: &UserCode<'_>, restore: &Restore) -> bool {
    let model = code.model;
    let mut fields = model.fields.iter();
    fields.any(|it| !it.reads.is_empty() && model.is_below(it.state, restore.top))
        || model
            .subtree(restore.top)
            .any(|it| model[it].initial_transition.is_some())
        || code.plan.flow_below(restore.top) != Flow::PLAIN
}

/// An `Option` of the states that a slot brings back.
pub fn restore(builder: &Builder<'_>, code: &UserCode<'_>, id: RestoreId) -> TokenStream {
    let restore = &code.plan[id];
    let slot = slot(code.storage, restore.memory);
    let shared = restore.like.unwrap_or(id);
    if is_built_in_place(code, restore) {
        return builder.restored(&code.plan[shared], &slot);
    }
    let name = code.names.one_of("restore", restore.top, shared.0);
    let args = &code.signature.private.passed;
    quote!(self.#name(#slot, #args))
}

fn restore_method(code: &UserCode<'_>, id: RestoreId) -> Option<TokenStream> {
    let restore =
        Some(&code.plan[id]).filter(|it| it.like.is_none() && !is_built_in_place(code, it))?;
    let names = code.names;
    let name = names.one_of("restore", restore.top, id.0);
    let params = &code.signature.private.declared;
    let touched = &code.signature.touched;
    let ty = ty(names, restore.memory);
    let restored = Builder::new(code).restored(restore, &quote!(__slot));
    let states = names.storage_enum(code.plan.layout.owner_below(code.model, restore.top));
    let arguments = &names.generics.arguments;
    Some(quote! {
        #[inline]
        fn #name(&self, __slot: __rt::Option<&#ty>, #params) -> __rt::Option<#states<#arguments>> { #touched #restored }
    })
}
