//! Events that more than one region can take.
//!
//! Where it can, each region passes its choice to the next as a constant, and the last method acts
//! on them all. Inlined, each set of choices is straight-line code, and a region's state is asked
//! for once. Otherwise the choices wait in locals, and each phase of the step branches on them.

use std::collections::BTreeSet;

use proc_macro2::Ident;

use super::method::{Inline, Method};
use super::together::Step;
use super::walk::{MOST_FANNED, MOST_REPEATED};
use super::{Gen, number, private};
use crate::model::{LaneId, ROOT, StateId, TransitionId};
use crate::quote::{Tokens, quote};

/// The most copies of transitions. Few sets of choices can come from one event, so most fold away.
const MOST_CHOSEN: usize = 2 * MOST_FANNED;

/// The code for contested events.
#[derive(Default)]
pub(super) struct Contested {
    /// A statement for the start of `__dispatch`, which returns if it takes the event.
    pub divert: Tokens,
    pub methods: Tokens,
    /// The lanes in which that statement has also offered every other event.
    pub offered: Vec<LaneId>,
}

fn stage(at: usize) -> Ident {
    private("together", at)
}

fn keep_event() -> Tokens {
    quote!(let mut __event = __rt::Some(__event);)
}

impl Gen<'_, '_> {
    pub(super) fn contested(&self) -> Contested {
        let group = &self.plan.dispatch.events;
        if group.is_empty() {
            return Contested::default();
        }
        self.relay_choices().unwrap_or_else(|| {
            let method = Method {
                inline: Inline::Always,
                takes_event: true,
                returns: quote!(-> __rt::bool),
                ..Method::new(stage(0), ROOT)
            };
            Contested {
                divert: self.divert_by_event(),
                methods: self.method(method, self.together(group, &keep_event())),
                offered: Vec::new(),
            }
        })
    }

    fn divert_by_event(&self) -> Tokens {
        let transitions = self.plan.dispatch.events.transitions.iter();
        let patterns: Vec<_> = transitions
            .filter_map(|&id| self.model[id].trigger.pattern())
            .collect();
        let (path, call) = (
            self.model.event_path(),
            self.invoke(&stage(0), false, &quote!(__event,)),
        );
        let mut seen = BTreeSet::default();
        let names: Vec<Ident> = (patterns.iter().flat_map(|pattern| &pattern.alternatives))
            .filter(|one| seen.insert(one.variant))
            .map(|one| one.name.ident())
            .collect();
        let divert = quote!({ #call; return __rt::None; });
        if self.model.reloads()
            || patterns
                .iter()
                .any(|pattern| pattern.alternatives.is_empty())
        {
            divert
        } else if names.len() * patterns.len() <= MOST_REPEATED / 4 {
            // In a copy of its own, an event skips the regions that never take it.
            quote!(match __event { #(#path::#names { .. } => #divert)* _ => {} })
        } else {
            quote!(if let #(#path::#names { .. })|* = __event #divert)
        }
    }

    /// A method for each lane that chooses, and one that acts. That takes lanes that choose without
    /// regard to each other and bind nothing for later, and few enough sets of choices.
    fn relay_choices(&self) -> Option<Contested> {
        let (model, group) = (self.model, &self.plan.dispatch.events);
        let has_regions = |state: StateId| !model.lanes_below(state).is_empty();
        let is_shared = |&id: &TransitionId| has_regions(model[id].source);
        if group.entangled || group.transitions.iter().any(is_shared) {
            return None;
        }
        // Each lane at least doubles the size, and visiting the lanes one by one is not free.
        let sources = group.transitions.iter().map(|&id| model[id].source);
        let choosing: BTreeSet<LaneId> = sources.map(|source| model[source].lane).collect();
        if choosing.len() > MOST_CHOSEN.ilog2() as usize {
            return None;
        }
        let mut step = Step::new(self, group);
        let chooses = step.visit_each_lane();
        let lanes = step.outcomes_by_lane();
        let mut size = self.weight(&group.transitions);
        for (_, outcomes) in lanes.iter() {
            size = size.saturating_mul(outcomes.len() + 1);
        }
        if size > MOST_CHOSEN || step.carries() {
            return None;
        }

        let mut contested = Contested::default();
        let (mut params, mut args, mut idle) = (Tokens::new(), Tokens::new(), quote!(true));
        let method = |at: usize, params: &Tokens| Method {
            inline: Inline::Fanned,
            extra: *params,
            ..self.offer_method(stage(at), ROOT)
        };
        for (at, (lane, choose)) in chooses.iter().enumerate() {
            let (chosen, top) = (private("chosen", lane.0), model.lanes[lane.0]);
            let go_on = |code: usize| {
                let code = number(code);
                self.invoke(&stage(at + 1), false, &quote!(__event, #args #code,))
            };
            let arms = lanes.get(lane).into_iter().flatten().map(|outcome| {
                let (code, rest) = (number(outcome.0 + 1), go_on(outcome.0 + 1));
                quote!(#code => #rest,)
            });
            // No state has a better claim to an event that is not contested than an innermost lane.
            let others = (!has_regions(top)).then(|| {
                contested.offered.push(*lane);
                self.bottom_up(ROOT, &|state| {
                    self.offer_to(state).filter(|_| model[state].lane == *lane)
                })
            });
            let rest = go_on(0);
            let body = quote! {
                if #idle { #others }
                let (mut #chosen, mut __took) = (0_u32, false);
                #choose
                match #chosen { #(#arms)* _ => #rest }
            };
            contested
                .methods
                .extend(self.method(method(at, &params), body));
            params.extend(quote!(#chosen: __rt::u32,));
            args.extend(quote!(#chosen,));
            idle.extend(quote!(&& #chosen == 0));
        }
        let (keep, phases) = (keep_event(), step.phases(&lanes));
        let body = quote!(if #idle { return __rt::Some(__event); } #keep #phases __rt::None);
        contested
            .methods
            .extend(self.method(method(chooses.len(), &params), body));
        let call = self.invoke(&stage(0), false, &quote!(__event,));
        contested.divert = quote!(__event = #call?;);
        Some(contested)
    }
}
