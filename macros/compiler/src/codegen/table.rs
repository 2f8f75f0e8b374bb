//! The events of a large machine's plain leaves, as rows of one `match`.
//!
//! rustc's time goes by the method and by the call. Where a transition only leads from one leaf to
//! the next, with no hook or field at either end, its row names the target, and the code that takes
//! a row is written once. The optimiser makes the same of it as of a method per state.

use super::scope::At;
use super::{Gen, attributes, number, private};
use crate::lists::{Gather, SortedMap};
use crate::model::{Cond, StateId, TransitionId};
use crate::plan::{Decision, Outcome, Scope};
use crate::quote::{Tokens, quote};

/// Fewer leaves than this are quick to check anyway.
const FEWEST: usize = 16;

/// The most leaves in one method, since the time to check a method grows faster than its size.
const MOST_IN_ONE: usize = 64;

/// Siblings whose events one method takes.
pub(super) struct Table {
    parent: StateId,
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

    pub(super) fn tables(&self) -> Vec<Table> {
        let (model, layout) = (self.model, &self.plan.layout);
        if model.states.len() < FEWEST || model.reloads() {
            return Vec::new();
        }
        let (mut groups, mut count) = (SortedMap::<_, Vec<StateId>>::default(), 0);
        for leaf in model.state_ids() {
            let handlers = self.lone_handlers(leaf);
            let fits = layout.is_bare(model, leaf)
                && layout.owner(model, leaf).is_none()
                && !model[leaf].attrs.iter().any(attributes::is_lint)
                && !handlers.is_empty()
                && handlers.iter().all(|&id| self.row(id).is_some());
            if let Some(parent) = model[leaf].parent.filter(|_| fits) {
                let has_code =
                    |&id: &TransitionId| model[id].guard.is_some() || !model[id].effects.is_empty();
                groups
                    .entry((parent, handlers.iter().any(has_code)))
                    .push(leaf);
                count += 1;
            }
        }
        let mut tables = Vec::new();
        for &((parent, has_code), ref leaves) in groups.iter().filter(|_| count >= FEWEST) {
            for leaves in leaves.chunks(MOST_IN_ONE) {
                let leaves = leaves.to_vec();
                tables.push(Table {
                    parent,
                    has_code,
                    leaves,
                });
            }
        }
        tables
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
        let (mut arms, mut methods) = (Tokens::new(), Tokens::new());
        for (at, table) in self.tables.iter().enumerate() {
            let patterns: Vec<Tokens> =
                table.leaves.iter().map(|&leaf| self.variant(leaf)).gather();
            let method = self.offer_method(private("table", at), table.parent);
            let call = self.invoke(&method.name, false, &quote!(__event,));
            arms.extend(quote!(#(#patterns)|* => #call,));
            methods.extend(self.method(method, self.table(table, &patterns)));
        }
        let offer = (!arms.is_empty()).then(|| quote! {
            // rustc takes far longer to check a `?`.
            #[allow(clippy::question_mark)]
            let __rt::Some(mut __event) = (match self.__state { #arms _ => __rt::Some(__event) }) else { return __rt::None };
        });
        (offer.unwrap_or_default(), methods)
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
            quote!(self.__state = __row.0; __call.departs(__from, __row.1, true);)
        };
        let renew = self.renew(Scope {
            top: table.parent,
            inclusive: false,
        });
        quote! {
            '__table: {
                let __from = self.__leaf0() as __rt::usize;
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
        Some(quote!(#wanted if __call.departs(__from, #id, #guard) => { #effects #value }))
    }
}
