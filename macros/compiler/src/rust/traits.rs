//! `Machine`, `Handles` and `Timed`.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;

use super::event;
use super::user_code::UserCode;
use crate::model::{Alternative, StateId, Trigger};
use crate::steps::Routine;
use crate::tokens;

/// Those traits.
pub fn impls(code: &UserCode<'_>) -> TokenStream {
    let names = code.names;
    let runtime = names.runtime;
    let state_enum = &names.state_enum;
    let machine = quote! {
        type State = #state_enum;
        const GRAPH: #runtime::Graph<'static> = Self::GRAPH;
        #[inline]
        fn state(&self) -> #state_enum { Self::state(self) }
        #[inline]
        fn is_in(&self, __state: #state_enum) -> __rt::bool { Self::is_in(self, __state) }
        #[inline]
        fn is_finished(&self) -> __rt::bool { Self::is_finished(self) }
    };
    let step = &code.signature.step_type;
    let deadline = names.routine(Routine::Deadline(true));
    let timed = quote! {
        type Time = #step;
        #[inline]
        fn next_wake(&self) -> __rt::Option<#step> { self.#deadline(true) }
    };
    let mut output = names.implement(&quote!(#runtime::Machine), &machine);
    output.extend(names.implement(&quote!(#runtime::Timed), &timed));
    output.extend(code.model.events.is_some().then(|| handles(code)));
    output
}

/// A pattern that looks at the payload has an arm of its own, and so has one that stops when its used
/// machine finishes. The others only add their state to a table for their variant, which rustc checks much faster.
fn handles(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let names = code.names;
    let path = model.event_path();
    let variants = event::variants(model);
    let mut arms = TokenStream::new();
    let mut takers: BTreeMap<usize, BTreeSet<StateId>> = BTreeMap::new();
    let mut of_any = BTreeSet::new();
    for id in model.transition_ids() {
        let transition = &model[id];
        let Trigger::Event(pattern) = &transition.trigger else {
            continue;
        };
        let state = names.state(transition.source);
        let finished: Vec<TokenStream> = model
            .transition_silenced_by(id)
            .map(|root| {
                let groups = model.endings(root).into_iter();
                let groups =
                    groups.map(|finals| code.storage.any_active(&finals, &quote!(self.__state)));
                quote!(#(#groups)&&*)
            })
            .collect();
        let is_heard = quote!(self.is_in(#state) #(&& !(#finished))*);
        if pattern.alternatives.is_empty() && finished.is_empty() {
            of_any.insert(transition.source);
        } else if pattern.alternatives.is_empty() {
            arms.extend(quote!(_ if #is_heard => return true,));
        }
        for one in &pattern.alternatives {
            if one.is_whole() && finished.is_empty() {
                takers
                    .entry(one.variant)
                    .or_default()
                    .insert(transition.source);
            } else if one.is_whole() {
                let pattern = tokens::all_ours(&variants[&one.variant]);
                arms.extend(quote!(#pattern if #is_heard => return true,));
            } else {
                let pattern = through_a_reference(one);
                arms.extend(quote!(#path::#pattern if #is_heard => return true,));
            }
        }
    }
    let table = |states: &BTreeSet<StateId>| {
        let bytes = states
            .union(&of_any)
            .flat_map(|it| (it.0 as u16).to_le_bytes());
        Literal::byte_string(&bytes.collect::<Vec<u8>>())
    };

    for (variant, states) in &takers {
        let pattern = tokens::all_ours(&variants[variant]);
        let table = table(states);
        arms.extend(quote!(#pattern if true => #table,));
    }
    let others = table(&BTreeSet::new());
    let runtime = names.runtime;
    let state_enum = &names.state_enum;
    let machine = names.machine();
    let event = &code.signature.event;
    let lifetimes = &code.signature.event_lifetimes;
    let declared = &names.generics.declared;
    let predicates = &names.generics.predicates;
    quote! {
        #[automatically_derived]
        impl<#lifetimes #declared> #runtime::Handles<#event> for #machine where #predicates {
            #[inline]
            fn accepts(&self, __event: &#event) -> __rt::bool {
                if self.is_finished() { return false; }
                let __states: &[__rt::u8] = match __event { #arms _ => #others };
                __rt::any_active(self, &#state_enum::__ALL, __states)
            }
        }
    }
}

/// An alternative as a pattern for a reference. There each name binds by reference, and a reference in
/// the payload needs no `&`.
fn through_a_reference(one: &Alternative) -> TokenStream {
    fn plain(stream: TokenStream) -> TokenStream {
        let is_mode = |it: &TokenTree| {
            tokens::is_punct(Some(it), '&')
                || tokens::is_word(Some(it), "ref")
                || tokens::is_word(Some(it), "mut")
        };
        let deep = |token: TokenTree| match &token {
            TokenTree::Group(group) => tokens::regroup(group, plain(group.stream())).into(),
            _ => token,
        };
        stream
            .into_iter()
            .filter(|it| !is_mode(it))
            .map(deep)
            .collect()
    }
    tokens::all_ours(&plain(one.with_payload().unwrap_or_default()))
}
