//! A tick that branches on each lane's state once, where nothing comes between polls and hooks.
//!
//! All regions are polled before any `tick` hook runs. So that the hooks need not ask again which
//! leaves are active, each region's poll ends in a call of the next one's, with its leaf as a
//! constant. Inlined, that is one copy of the rest of the tick for each leaf that has a hook.

use proc_macro2::Ident;

use super::method::{Inline, Method};
use super::walk::{MOST_FANNED, MOST_REPEATED};
use super::{Gen, number, private};
use crate::model::{Moment, ROOT, StateId};
use crate::quote::{Tokens, quote};

/// In a debug build, each region's call stays on the stack until the hooks have run.
const MOST_REGIONS: usize = 16;

impl Gen<'_, '_> {
    /// Whether the `tick` hooks follow the polls at once.
    pub(super) fn ticks_straight(&self) -> bool {
        !self.settles && self.plan.routes.is_none()
    }

    /// The size of one state's own part of a tick.
    pub(super) fn tick_weight(&self, state: StateId) -> usize {
        let polled = self.transitions_where(state, |_, trigger| trigger.is_polled());
        let hooks = self.model[state].hooks.iter();
        let hooks = hooks.filter(|hook| hook.moment == Moment::Tick);
        self.weight(&polled)
            + hooks
                .map(|hook| self.effect_weight(&hook.effect))
                .sum::<usize>()
    }

    /// The whole tick as one `match` on the leaf, and the methods that it calls, if that is worth
    /// its copies.
    pub(super) fn straight_tick(&self) -> Option<(Tokens, Tokens)> {
        let model = self.model;
        let is_wide = |leaf: StateId| model[leaf].children.len() > MOST_REGIONS;
        if !self.ticks_straight() || model.lane_leaves(ROOT).any(is_wide) {
            return None;
        }
        let repeated = self.repeated(&|state| self.tick_weight(state));
        if repeated > MOST_REPEATED || (repeated == 0 && model.lanes.len() == 1) {
            return None;
        }
        let parallels = model
            .lane_leaves(ROOT)
            .filter(|&leaf| model.is_parallel(leaf));
        let methods = parallels.map(|parallel| self.relay(parallel)).collect();
        Some((self.by_leaf(&|leaf| self.leaf_tick(leaf)), methods))
    }

    /// The tick of a machine that is known to be in `leaf`, a leaf of the root's lane.
    pub(super) fn leaf_tick(&self, leaf: StateId) -> Tokens {
        let (model, nothing) = (self.model, Tokens::new());
        let (mut stays, mut hooks, mut spared) = (quote!(true), nothing, nothing);
        for state in model.downwards(leaf) {
            if self.polls(state) {
                let poll = self.invoke(&private("poll", state.0), true, &nothing);
                stays.extend(quote!(&& !#poll));
            }
            let hook = self.run_hook(state, Moment::Tick);
            // A change of state replaces the leaf, but may spare its ancestors.
            if !hook.is_empty() && !model[state].children.is_empty() {
                let old = self.is_old(state);
                spared.extend(quote!(if #old { #hook }));
            }
            hooks.extend(hook);
        }
        if model.is_parallel(leaf) {
            let regions = self.invoke(&relay_name(model[leaf].children[0]), true, &nothing);
            quote!(if !(#stays && #regions) { #spared })
        } else if spared.is_empty() {
            quote!(if #stays { #hooks })
        } else {
            quote!(if #stays { #hooks } else { #spared })
        }
    }

    /// For each region of `parallel`, the leaves that get a copy of the rest of the tick. The last
    /// regions are served first, as less follows them.
    fn relayed_leaves(&self, parallel: StateId) -> Vec<Vec<StateId>> {
        let model = self.model;
        let weights = model
            .upwards(parallel)
            .skip(1)
            .chain(model.subtree(parallel));
        let mut size: usize = weights.map(|state| self.tick_weight(state)).sum();
        let mut relayed = Vec::new();
        for &region in model[parallel].children.iter().rev() {
            let mut leaves: Vec<StateId> = model
                .lane_leaves(region)
                .filter(|&leaf| leaf != region && self.has_hook(leaf, Moment::Tick))
                .collect();
            if !model.lanes_below(region).is_empty() || size * (leaves.len() + 1) > MOST_FANNED {
                leaves.clear();
            }
            size *= leaves.len() + 1;
            relayed.insert(0, leaves);
        }
        relayed
    }

    /// A method for each region of `parallel`, and one for all the hooks. They return whether the
    /// hooks ran, which they do unless a transition leaves the regions.
    fn relay(&self, parallel: StateId) -> Tokens {
        let (model, regions) = (self.model, &self.model[parallel].children);
        let (mut output, mut params, mut args) = <(Tokens, Tokens, Tokens)>::default();
        let path = model.downwards(parallel).into_iter();
        let mut hooks: Tokens = path
            .map(|state| self.run_hook(state, Moment::Tick))
            .collect();
        let method = |state: StateId, params: &Tokens| Method {
            ticks: true,
            inline: Inline::Fanned,
            extra: *params,
            returns: quote!(-> __rt::bool),
            ..Method::new(relay_name(state), state)
        };
        for (at, leaves) in self.relayed_leaves(parallel).into_iter().enumerate() {
            let (region, next) = (regions[at], *regions.get(at + 1).unwrap_or(&parallel));
            let go_on = |leaf: StateId| {
                let leaf = (!leaves.is_empty()).then(|| number(leaf.0)).into_iter();
                self.invoke(&relay_name(next), true, &quote!(#args #(#leaf,)*))
            };
            let mut polls = self.poll_walk(region, &|leaf| {
                let rest = leaves.contains(&leaf).then(|| go_on(leaf)).into_iter();
                quote!(#(return #rest;)*)
            });
            if at > 0 && model.is_parallel(ROOT) && model.can_complete(ROOT) {
                polls = quote!(if !self.is_finished() { #polls });
            }
            if self.polls_escape(region) {
                let lane = number(model[region].lane.0);
                polls.extend(quote!(if !__call.is_old(#lane, 0) { return false; }));
            }
            let rest = go_on(ROOT);
            output.extend(self.method(method(region, &params), quote!(#polls #rest)));

            let known = private("leaf", at);
            hooks.extend(self.relayed_hooks(region, &leaves, &known));
            if !leaves.is_empty() {
                params.extend(quote!(#known: __rt::usize,));
                args.extend(quote!(#known,));
            }
        }
        output.extend(self.method(method(parallel, &params), quote!(#hooks true)));
        output
    }

    /// The hooks of `region`, where `known` names the one of `leaves` that it has stayed in.
    fn relayed_hooks(&self, region: StateId, leaves: &[StateId], known: &Ident) -> Tokens {
        let model = self.model;
        if leaves.is_empty() {
            return self.hook_walk(region);
        }
        let arms = leaves.iter().map(|&leaf| {
            let path = model.downwards(leaf).into_iter().skip(model[region].depth);
            let hooks = path.map(|state| self.run_hook(state, Moment::Tick));
            let leaf = number(leaf.0);
            quote!(#leaf => { #(#hooks)* })
        });
        let spared = self.hooks_where(region, &|state| model.is_compound(state));
        quote!(match #known { #(#arms)* _ => { #spared } })
    }

    /// Whether a polled transition in `region` can leave it.
    fn polls_escape(&self, region: StateId) -> bool {
        let model = self.model;
        model
            .subtree(region)
            .flat_map(|state| self.transitions_where(state, |_, trigger| trigger.is_polled()))
            .flat_map(|id| self.plan.changes_of(id))
            .any(|change| !model.contains(region, change.scope.top))
    }
}

/// The method that polls a region or, for a parallel state, runs the hooks.
fn relay_name(state: StateId) -> Ident {
    private("relay", state.0)
}
