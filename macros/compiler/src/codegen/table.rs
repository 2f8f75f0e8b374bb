//! The events of a large machine's plain leaves, as rows of one `match`.
//!
//! rustc's time goes by the method and by the call. Where a transition only leads from one leaf to
//! the next, with no hook or field at either end, its row names the target, and the code that takes
//! a row is written once.

use super::scope::At;
use super::{Gen, attributes, number, private};
use crate::model::{Cond, ROOT, StateId, TransitionId};
use crate::plan::{Decision, Outcome, Scope};
use crate::quote::{Tokens, quote};

/// Fewer leaves than this are quick to check anyway.
const FEWEST: usize = 16;

/// The most leaves in one method, since the time to check a method grows faster than its size. A
/// second table costs a second jump, as do the calls of any machine with more states than this.
const MOST_IN_ONE: usize = 256;

/// Leaves whose events one method takes.
pub(super) struct Table {
    /// Whether the user's code runs in the rows. If not, reports can wait until a row is picked.
    has_code: bool,
    leaves: Vec<StateId>,
}

impl Gen<'_, '_> {
    /// The outcome of an event transition that can be a row, and its target.
    fn row(&self, id: TransitionId) -> Option<(&Outcome<'_>, StateId)> {
        let Decision::Take(outcome) = self.plan.decisions[id.0] else {
            return None;
        };
        let (transition, outcome) = (&self.model[id], &self.plan[outcome]);
        let change = outcome.change.as_ref()?;
        let to = self.hop(outcome, change)?;
        let binds = transition.guard.as_ref().is_some_and(Cond::binds)
            || !transition.trigger.pattern()?.bindings.is_empty();
        let is_plain = change.supplied.is_empty() && self.plan.layout.is_bare(self.model, to);
        (is_plain && !binds && !self.acts_in_commit(outcome)).then_some((outcome, to))
    }

    /// Whether all events of `leaf` can be rows. An ancestor that takes events would need a second
    /// jump on the state, and one with lint attributes a method of its own.
    fn fits_table(&self, leaf: StateId) -> bool {
        let (model, layout, handlers) = (self.model, &self.plan.layout, self.lone_handlers(leaf));
        let is_neutral = |state: StateId| {
            let has_lints = model[state].attrs.iter().any(attributes::is_lint);
            state == ROOT || (!has_lints && (state == leaf || self.lone_handlers(state).is_empty()))
        };
        // An event that is raised in a tick must note how deep the new states begin.
        let notes_depth = model.raises && model[leaf].parent != Some(ROOT);
        layout.is_bare(model, leaf)
            && layout.owner(model, leaf).is_none()
            && !handlers.is_empty()
            && !notes_depth
            && model.upwards(leaf).all(is_neutral)
            && handlers.iter().all(|&id| self.row(id).is_some())
    }

    pub(super) fn tables(&self) -> Vec<Table> {
        let model = self.model;
        if model.states.len() < FEWEST || model.reloads() {
            return Vec::new();
        }
        let leaves: Vec<StateId> = model
            .state_ids()
            .filter(|&leaf| self.fits_table(leaf))
            .collect();
        if leaves.len() < FEWEST {
            return Vec::new();
        }
        let has_code =
            |id: TransitionId| model[id].guard.is_some() || !model[id].effects.is_empty();
        let table = |leaves: &[StateId]| Table {
            has_code: (leaves.iter())
                .any(|&leaf| self.lone_handlers(leaf).into_iter().any(has_code)),
            leaves: leaves.to_vec(),
        };
        leaves.chunks(MOST_IN_ONE).map(table).collect()
    }

    /// For each state, whether one of `tables` takes its events.
    pub(super) fn tabled(&self, tables: &[Table]) -> Vec<bool> {
        let mut tabled = vec![false; self.model.states.len()];
        for table in tables {
            for leaf in &table.leaves {
                tabled[leaf.0] = true;
            }
        }
        tabled
    }

    /// A statement that returns if a table takes the event, and the methods that it calls.
    pub(super) fn offer_to_tables(&self) -> (Tokens, Tokens) {
        let (mut arms, mut methods, mut calls) = (Tokens::new(), Tokens::new(), Vec::new());
        for (at, table) in self.tables.iter().enumerate() {
            let patterns: Vec<Tokens> = table
                .leaves
                .iter()
                .map(|&leaf| self.variant(leaf))
                .collect();
            let method = self.offer_method(private("table", at), ROOT);
            let call = self.invoke(&method.name, false, &quote!(__event,));
            arms.extend(quote!(#(#patterns)|* => #call,));
            calls.push(call);
            methods.extend(self.method(method, self.table(table, &patterns)));
        }
        let call = match calls[..] {
            [] => return Default::default(),
            // A table passes on the events of states that it lacks.
            [only] => only,
            _ => quote!((match self.__state { #arms _ => __rt::Some(__event) })),
        };
        let offer = quote! {
            // rustc takes far longer to check a `?`.
            #[allow(clippy::question_mark)]
            let __rt::Some(mut __event) = #call else { return __rt::None };
        };
        (offer, methods)
    }

    fn table(&self, table: &Table, patterns: &[Tokens]) -> Tokens {
        let mut arms = Tokens::new();
        for (&leaf, pattern) in table.leaves.iter().zip(patterns) {
            let mut rows = Tokens::new();
            for id in self.lone_handlers(leaf) {
                rows.extend(self.row_arm(id, table.has_code));
            }
            arms.extend(quote!(#pattern => match __event { #rows _ => break '__table },));
        }
        let take = if table.has_code {
            quote!(self.__state = __row;)
        } else {
            quote!(__call.departs(self.__leaf0() as __rt::usize, __row.1, true); self.__state = __row.0;)
        };
        let renew = self.model.raises.then(|| {
            self.renew(Scope {
                top: ROOT,
                inclusive: false,
            })
        });
        quote! {
            '__table: {
                let __row = match self.__state { #arms _ => break '__table };
                #take
                __call.probe.enter(self.__leaf0() as __rt::usize);
                #renew
                return __rt::None;
            }
            __rt::Some(__event)
        }
    }

    fn row_arm(&self, id: TransitionId, has_code: bool) -> Option<Tokens> {
        let ((outcome, to), transition) = (self.row(id)?, &self.model[id]);
        let wanted = self.event_pattern(transition.trigger.pattern()?);
        let (value, id) = (self.variant(to), number(id.0));
        if !has_code {
            return Some(quote!(#wanted => (#value, #id),));
        }
        let at = At::new(transition.source, false);
        let guard = match &transition.guard {
            Some(guard) => self.closed(guard, &at),
            None => quote!(true),
        };
        let effects = self.transition_effects(outcome, &at);
        let from = number(transition.source.0);
        Some(quote!(#wanted if __call.departs(#from, #id, #guard) => { #effects #value }))
    }
}
