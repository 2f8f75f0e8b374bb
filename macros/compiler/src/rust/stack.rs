//! Stacks: their types, and the ways into the states that they hold.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::{Names, number};
use super::storage::{Binding, Storage};
use crate::model::{ROOT, StateId};
use crate::plan::{Member, Stack};

/// The type of the stack of `owner`.
pub fn ty(storage: &Storage<'_>, owner: StateId) -> TokenStream {
    let runtime = storage.names.runtime;
    let states = storage.names.storage_enum(Some(owner));
    let arguments = &storage.names.generics.arguments;
    let room = number(storage.plan.stack(owner).map_or(0, |it| it.room));
    quote!(#runtime::__private::Stack<#states<#arguments>, #room>)
}

/// The stack of the active `owner`, as `states` lends it.
pub fn of(storage: &Storage<'_>, owner: StateId, states: &TokenStream) -> TokenStream {
    storage.member(owner, Member::Stack(owner), states)
}

/// The method that exchanges the active states below `owner` with one level of its stack.
pub fn swap_name(names: &Names<'_>, owner: StateId) -> Ident {
    names.of("swap", owner)
}

/// The leaf that is last on the stack of `owner`, or `owner` if that is parallel.
pub fn last_leaf(storage: &Storage<'_>, owner: StateId) -> TokenStream {
    let Storage { model, names, .. } = storage;
    let own = names.state(owner);
    if model.is_parallel(owner) {
        return own;
    }
    let stack = of(storage, owner, &quote!(&self.__state));
    let patterns = model
        .lane_leaves(owner)
        .map(|leaf| storage.pattern_within(Some(owner), leaf, &[]));
    let leaves = model.lane_leaves(owner).map(|leaf| names.state(leaf));
    quote!(match #stack.last() { #(__rt::Some(#patterns) => #leaves,)* _ => #own })
}

/// A pattern that binds members of `state` if it is there at `__place`, and what that pattern matches.
pub fn at_place(storage: &Storage<'_>, state: StateId, bindings: &[Binding]) -> [TokenStream; 2] {
    let owner = storage.plan.owner_above(state);
    let pattern = storage.pattern_within(owner, state, bindings);
    match owner.map(|owner| storage.names.of("level", owner)) {
        Some(level) => [quote!(__rt::Some(#pattern)), quote!(self.#level(__place))],
        None => [pattern, quote!(&self.__state)],
    }
}

/// The runtime's `Shape` of each stack, as a slice.
pub fn shapes(storage: &Storage<'_>) -> TokenStream {
    let shapes = storage.plan.stacks.iter().map(
        |&Stack {
             owner,
             room,
             stride,
         }| {
            let [owner, end, room, stride] =
                [owner.0, storage.model[owner].end, room, stride].map(number);
            quote!(__rt::Shape { owner: #owner, end: #end, room: #room, stride: #stride })
        },
    );
    quote!(&[#(#shapes),*])
}

/// A statement that calls `visit` with the owner, the level and the index of each suspended state.
pub fn each_suspended(storage: &Storage<'_>, visit: &TokenStream) -> Option<TokenStream> {
    let shapes = shapes(storage);
    (!storage.plan.stacks.is_empty()).then(|| quote!(__rt::each_suspended(#shapes, &|__index, __place| self.__is_at(__index, __place), &mut #visit);))
}

/// The methods of each stack, and `__is_at`.
pub fn methods(storage: &Storage<'_>) -> TokenStream {
    let Storage {
        model, plan, names, ..
    } = storage;
    if plan.stacks.is_empty() {
        return TokenStream::new();
    }
    let own = plan.stacks.iter().map(|&Stack { owner, room, stride }| {
        let members = [Member::Below(owner), Member::Stack(owner)];
        let bindings = storage.members(owner, &members);
        let [active, stack] = members.map(|it| names.member(it));
        let bind = storage.bind(&bindings, &quote!(&mut self.__state));
        let [pattern, states] = at_place(storage, owner, &bindings);
        let swap = swap_name(names, owner);
        let level = names.of("level", owner);
        let ty = names.storage_enum(Some(owner));
        let arguments = &names.generics.arguments;
        let [digits, stride] = [room + 1, stride].map(number);
        quote! {
            #[inline]
            fn #swap(&mut self, __level: __rt::usize) { #bind #stack.swap(__level, #active); }
            fn #level(&self, __place: __rt::usize) -> __rt::Option<&#ty<#arguments>> {
                match #states { #pattern => #stack.level(#active, __place / #stride % #digits), _ => __rt::None }
            }
        }
    });
    let arms = model
        .state_ids()
        .filter(|&it| it != ROOT && plan.owner_above(it).is_some())
        .map(|state| {
            let index = number(state.0);
            let [pattern, states] = at_place(storage, state, &[]);
            quote!(#index => match #states { #pattern => true, _ => false },)
        });
    let state_enum = &names.state_enum;
    quote! {
        #(#own)*
        fn __is_at(&self, __index: __rt::usize, __place: __rt::usize) -> __rt::bool {
            match __index { #(#arms)* _ => self.is_in(#state_enum::__ALL[__index]) }
        }
    }
}
