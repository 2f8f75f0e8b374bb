//! The methods that ask a machine where it is.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::names::number;
use super::routine::Printer;
use super::user_code::UserCode;
use crate::describe;
use crate::model::{LaneId, Model, ROOT, StateId};
use crate::steps::{Program, Routine};

/// A table with a number for each state, as the runtime's `entry` reads it.
pub fn table(model: &Model, value: impl Fn(StateId) -> usize) -> Literal {
    let bytes = model
        .state_ids()
        .flat_map(|it| (value(it) as u16).to_le_bytes());
    Literal::byte_string(&bytes.collect::<Vec<u8>>())
}

/// Those methods.
pub fn methods(code: &UserCode<'_>, program: &Program, places: Option<&str>) -> TokenStream {
    let model = code.model;
    let names = code.names;
    let storage = code.storage;
    let runtime = names.runtime;
    let vis = &model.header.vis;
    let state_enum = &names.state_enum;
    let root = names.state(ROOT);
    let leaf_methods = model.lane_ids().map(|lane| {
        let name = names.leaf(lane);
        let leaves = || model.lane_leaves(model.lanes[lane.0]);
        let patterns = leaves().map(|leaf| storage.pattern(leaf));
        let states = leaves().map(|leaf| names.state(leaf));
        quote!(#[inline] fn #name(&self) -> #state_enum { match self.__state { #(#patterns => #states,)* _ => #root } })
    });
    let outermost = names.leaf(LaneId(0));
    // A parallel state with one region does not part the active leaves.
    let lone_regions = model
        .state_ids()
        .filter_map(|state| match model[state].children[..] {
            [region] if model.is_parallel(state) => {
                let parallel = names.state(state);
                let inner = names.leaf(model[region].lane);
                Some(quote!(if __leaf == #parallel { __leaf = self.#inner(); }))
            }
            _ => None,
        });
    let mut leaf = quote!(self.#outermost());
    if model.lanes.len() > 1 {
        let lanes = table(model, |state| model[state].lane.0);
        let indices = (1..model.lanes.len()).map(number);
        let methods = model.lane_ids().skip(1).map(|lane| names.leaf(lane));
        leaf = quote!(match __rt::entry(#lanes, __index) { #(#indices => self.#methods(),)* _ => #leaf });
    }
    let ends = table(model, |state| model[state].end);
    let (words, text) = describe::graph(code.plan);
    let words = Literal::byte_string(&words);
    let mut graph: TokenStream = quote!(__rt::graph(#words, #text));
    if let Some(places) = places {
        graph = quote!(__rt::with_places(#graph, #places));
    }
    let states = names.storage_enum(None);
    let finished = Printer::new(code, Routine::Stop).test(&program.finished);
    let step = &code.signature.step_type;
    let deadline = names.routine(Routine::Deadline(true));
    quote! {
        #(#leaf_methods)*

        /// The machine's states, transitions, tags and links. It can draw itself.
        #vis const GRAPH: #runtime::Graph<'static> = #graph;

        /// The active leaf; with regions, the deepest state that holds all active leaves.
        /// `Root` before the start and after `stop`.
        #[must_use]
        #[inline]
        #vis fn state(&self) -> #state_enum {
            let mut __leaf = self.#outermost();
            #(#lone_regions)*
            __leaf
        }

        /// Whether `state` is active.
        #[must_use]
        #[inline]
        #vis fn is_in(&self, state: #state_enum) -> __rt::bool {
            let __index = state as __rt::usize;
            if __index == 0 {
                return match self.__state { #states::__New | #states::__Vacant { .. } => false, _ => true };
            }
            let __leaf = #leaf;
            __rt::is_within(#ends, __index, __leaf as __rt::usize)
        }

        /// The active states in written order, parents first, without the root.
        #vis fn active(&self) -> #runtime::Active<'_, Self, #state_enum> {
            __rt::active(self, &#state_enum::__ALL, Self::is_in)
        }

        /// Whether the machine has reached its end, or has been stopped.
        #[must_use]
        #[inline]
        #vis fn is_finished(&self) -> __rt::bool { #finished }

        /// The time until the nearest timer is due, if any is running.
        #[must_use]
        #vis fn next_deadline(&self) -> __rt::Option<#step> { self.#deadline(false) }
    }
}
