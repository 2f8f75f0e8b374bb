//! The methods that ask a machine where it is.

use proc_macro2::Literal;

use super::{Gen, number, private};
use crate::model::{ROOT, StateId};
use crate::quote::{Tokens, quote};

impl Gen<'_, '_> {
    /// The active leaf or parallel state at or below `state`, in its lane, while it is active.
    pub(super) fn leaf_below(&self, state: StateId) -> Tokens {
        let method = private("leaf", self.model[state].lane.0);
        if self.model.is_compound(state) {
            quote!(self.#method())
        } else {
            self.state(state)
        }
    }

    /// For each lane, a method that gives its active leaf, or `Root`.
    pub(super) fn leaf_methods(&self) -> Tokens {
        let (state_enum, root) = (&self.state_enum, self.state(ROOT));
        let method = |(lane, &top): (usize, &StateId)| {
            let (patterns, states): (Vec<_>, Vec<_>) = self
                .model
                .lane_leaves(top)
                .map(|leaf| (self.pattern(leaf), self.state(leaf)))
                .collect();
            let name = private("leaf", lane);
            quote!(#[inline] fn #name(&self) -> #state_enum { match self.__state { #(#patterns => #states,)* _ => #root } })
        };
        self.model.lanes.iter().enumerate().map(method).collect()
    }

    pub(super) fn queries(&self) -> Tokens {
        let (model, runtime, vis, state_enum, storage) = (
            self.model,
            self.runtime,
            &self.model.header.vis,
            &self.state_enum,
            self.storage_enum(None),
        );
        // A parallel state with one region does not part the active leaves.
        let lone = model
            .state_ids()
            .filter(|&state| model.is_parallel(state) && model[state].children.len() == 1)
            .map(|state| {
                let (parallel, inner) = (
                    self.state(state),
                    private("leaf", model[model[state].children[0]].lane.0),
                );
                quote!(if __leaf == #parallel { __leaf = self.#inner(); })
            });
        let table = |value: &dyn Fn(StateId) -> usize| {
            Literal::byte_string(
                &model
                    .state_ids()
                    .flat_map(|state| (value(state) as u16).to_le_bytes())
                    .collect::<Vec<u8>>(),
            )
        };
        let ends = table(&|state| model[state].end);
        let leaf = if model.lanes.len() == 1 {
            quote!(self.__leaf0())
        } else {
            let (lanes, indices, methods) = (
                table(&|state| model[state].lane.0),
                (1..model.lanes.len()).map(number),
                (1..model.lanes.len()).map(|lane| private("leaf", lane)),
            );
            quote!(match __rt::entry(#lanes, __index) { #(#indices => self.#methods(),)* _ => self.__leaf0() })
        };
        let (words, text) = crate::describe::graph(self.plan);
        let (words, complete, deadline) = (
            Literal::byte_string(&words),
            self.is_complete(ROOT),
            self.next_deadline(),
        );
        quote! {
            /// The machine's states, transitions, tags and links. It can draw itself.
            #vis const GRAPH: #runtime::Graph<'static> = __rt::graph(#words, #text);

            /// The active leaf; with regions, the deepest state that holds all active leaves.
            /// `Root` before the start and after `stop`.
            #[must_use]
            #[inline]
            #vis fn state(&self) -> #state_enum {
                let mut __leaf = self.__leaf0();
                #(#lone)*
                __leaf
            }

            /// Whether `state` is active.
            #[must_use]
            #[inline]
            #vis fn is_in(&self, state: #state_enum) -> __rt::bool {
                let __index = state as __rt::usize;
                if __index == 0 {
                    return match self.__state { #storage::__New | #storage::__Vacant { .. } => false, _ => true };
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
            #vis fn is_finished(&self) -> __rt::bool {
                (match self.__state { #storage::__Vacant { .. } => true, _ => false }) || #complete
            }

            #deadline
        }
    }
}
