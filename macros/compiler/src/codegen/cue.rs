//! Events that a machine sends to itself, in a notation whose delays and completion are events.

use super::method::Method;
use super::{Gen, number};
use crate::model::{ROOT, StateId, Target, Trigger};
use crate::names::Name;
use crate::plan::{Outcome, Scope};
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    fn event(&self, name: &Name) -> Tokens {
        let (path, variant) = (self.model.event_path(), name.ident());
        quote!(#path::#variant {})
    }

    /// Raises the event of each state that entering `state` completes.
    pub(super) fn raise_completions(&self, state: StateId) -> Tokens {
        let mut output = Tokens::new();
        for above in self.model.completed_by(state) {
            if above == ROOT && self.model.exits_on_finish() {
                output.extend(quote!(__call.mark_finishing();));
            }
            let Some(name) = &self.model[above].done_event else {
                continue;
            };
            let (event, complete) = (self.event(name), self.is_complete(above));
            output.extend(if self.model.is_parallel(above) {
                // Regions that end in the same step all see it complete, and the last one counts.
                quote!(if #complete {
                    __call.withdraw(|__event| match __event { #event => true, _ => false });
                    __call.raise(#event);
                })
            } else {
                quote!(__call.raise(#event);)
            });
        }
        output
    }

    /// Runs the exit hooks of a machine that has just finished, which stays where it is.
    pub(super) fn exit_if_finishing(&self) -> Option<Tokens> {
        self.model.exits_on_finish().then(|| {
            let everything = Scope {
                top: ROOT,
                inclusive: true,
            };
            let (root, exits) = (self.state(ROOT), self.exit_scope(everything, ROOT));
            quote!(if __call.take_finishing() && self.is_finished() { let __next = #root; #exits })
        })
    }

    /// Whether an `always` is passed over: nothing has happened since the machine came to rest,
    /// and it leads nowhere new.
    pub(super) fn rest_test(&self, outcome: &Outcome<'_>) -> Option<Tokens> {
        let transition = &self.model[outcome.transition];
        if !self.model.dialect.always_rests || !matches!(transition.trigger, Trigger::Always) {
            return None;
        }
        let destinations = match (&outcome.change, &transition.target) {
            (None, _) => &[][..],
            (_, Target::States { destinations, .. }) => destinations,
            _ => return None,
        };
        let active = destinations.iter().map(|one| self.is_active(one.state));
        Some(quote!(__call.is_at_rest() #(&& #active)*))
    }

    /// A statement that lets each `always` run again, or nothing where they always can.
    pub(super) fn stir(&self) -> Option<Tokens> {
        (self.model.dialect.always_rests).then(|| quote!(__call.stir();))
    }

    /// A method that handles the event of each alarm that is due, the earliest first, and a
    /// statement that calls it.
    pub(super) fn ring_alarms(&self) -> Option<(Tokens, Tokens)> {
        let alarms = self.model.states.iter().flat_map(|state| &state.alarms);
        let arms: Vec<Tokens> = alarms
            .map(|(id, event)| {
                let outcomes = self.plan.outcomes_of(*id);
                let marks = outcomes.map(|outcome| self.mark_fired(&self.plan[outcome]));
                let (index, event) = (number(id.0), self.event(event));
                quote!(__rt::Some((_, #index)) => { #(#marks)* #event })
            })
            .collect();
        if arms.is_empty() {
            return None;
        }
        let (search, stir, settle) = (self.due_alarms(ROOT), self.stir(), self.settle());
        let dispatch = self.invoke(&format_ident!("__dispatch"), false, &quote!(__event,));
        let method = Method::new(format_ident!("__ring"), ROOT);
        let call = self.invoke(&method.name, false, &Tokens::new());
        let body = quote! {
            while !__call.overflowed() && !self.is_finished() {
                let mut __first = __rt::None;
                #search
                let __event = match __first { #(#arms)* _ => break };
                #stir
                #dispatch;
                #settle
            }
        };
        Some((self.method(method, body), quote!(#call;)))
    }

    fn due_alarms(&self, state: StateId) -> Tokens {
        let mut output = Tokens::new();
        for (id, _) in &self.model[state].alarms {
            let Trigger::After(delay) = &self.model[*id].trigger else {
                continue;
            };
            let ((before, due), (bind, _, limit)) = (self.due(*id, delay), self.timer(*id, delay));
            let time = self.member_name(crate::plan::Member::Time(state));
            let (old, index) = (self.is_old(state), number(id.0));
            output.extend(quote! {
                #before
                if #old && #due { #bind #time.rank(#limit, #index, &mut __first); }
            });
        }
        let has_alarms = |child: StateId| !self.model[child].alarms.is_empty();
        output.extend(self.each_child(state, &has_alarms, &mut |child| self.due_alarms(child)));
        output
    }
}
