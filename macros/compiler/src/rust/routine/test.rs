//! Each test as an expression.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Printer;
use crate::model::{ROOT, StateId, TransitionId};
use crate::plan::Member;
use crate::rust::condition::{self, Check};
use crate::rust::names::number;
use crate::rust::user_code::At;
use crate::rust::{countdown, memory, signal, stack, timer};
use crate::steps::{Test, Var};

impl<'p> Printer<'p> {
    /// A test, with the names that it binds.
    pub(super) fn check(&mut self, test: &Test) -> Check<'p> {
        match test {
            Test::Condition(id) => condition::check(self.code, *id),
            Test::Checked(id, inner) => {
                let Check { value, binds } = self.check(inner);
                let id = number(id.0);
                let value = match binds {
                    Some(_) => quote!(__call.probe.found(#id, #value)),
                    // A long guard is a routine, which borrows the whole call.
                    None => quote!(({ let __passed = #value; __call.probe.tested(#id, __passed) })),
                };
                Check { value, binds }
            }
            Test::All(parts) => self.all(parts),
            _ => Check::plain(self.test(test)),
        }
    }

    /// At most one of `parts` binds names, and those around it only decide whether they count.
    fn all(&mut self, parts: &[Test]) -> Check<'p> {
        let checks: Vec<Check<'p>> = parts.iter().map(|part| self.operand(part)).collect();
        let values: Vec<&TokenStream> = checks.iter().map(|check| &check.value).collect();
        let Some(at) = checks.iter().position(|check| check.binds.is_some()) else {
            return Check::plain(quote!(#(#values)&&*));
        };
        let mut value = values[at].clone();
        if let after @ [_, ..] = &values[at + 1..] {
            value = quote!(#value.filter(|_| #(#after)&&*));
        }
        if let before @ [_, ..] = &values[..at] {
            value = quote!(if #(#before)&&* { #value } else { __rt::None });
        }
        let binds = checks[at].binds;
        Check { value, binds }
    }

    /// A test in a form that can stand beside an operator.
    fn operand(&mut self, test: &Test) -> Check<'p> {
        let Check { value, binds } = self.check(test);
        let value = match test {
            Test::All(_) | Test::Any(_) | Test::Condition(_) | Test::IsSet(_) => quote!((#value)),
            _ => value,
        };
        Check { value, binds }
    }

    /// A test that binds nothing, as a `bool`.
    pub fn test(&mut self, test: &Test) -> TokenStream {
        let code = self.code;
        let model = code.model;
        let names = code.names;
        let storage = code.storage;
        let states = || names.storage_enum(None);
        let flag = |id: TransitionId, member: Member| {
            storage.member(model[id].source, member, &quote!(self.__state))
        };
        let intends = |intent: TokenStream| quote!((match __intent { __rt::Intent::#intent => true, _ => false }));
        match *test {
            Test::Is(value) => quote!(#value),
            Test::Not(ref inner) => {
                let inner = self.operand(inner).value;
                quote!(!#inner)
            }
            Test::Any(ref parts) => {
                let parts = parts.iter().map(|part| self.operand(part).value);
                quote!(#(#parts)||*)
            }
            Test::All(_) | Test::Condition(_) | Test::Checked(..) => self.check(test).value,
            Test::Call(routine) => self.call(routine),
            Test::IsSet(var) => {
                let var = self.var(var);
                quote!(#var != 0)
            }

            Test::Busy(state) => {
                let name = names.of("busy", state);
                code.signature
                    .invoke(&name, true, &TokenStream::new(), code.plan.busy_flow(state))
            }
            Test::Subset(at) => {
                let subset = &model.subsets[at];
                let root = model[subset.written_in].state;
                let holds = code.closed(
                    &subset.condition,
                    At::state(root, true).of(subset.written_in),
                );
                // That of a used machine needs that machine's state.
                let is_active = storage.any_active(&[root], &quote!(self.__state));
                if root == ROOT {
                    holds
                } else {
                    quote!(#is_active && (#holds))
                }
            }
            Test::Signal(index) => {
                let slot = signal::slot_name(index);
                quote!(self.#slot.is_some())
            }
            Test::Running(id) => {
                let left = countdown::left(id);
                quote!((!#left.is_zero()))
            }
            Test::Suspends(owner) => {
                let stack = stack::of(storage, owner, &quote!(&self.__state));
                quote!((!#stack.is_empty()))
            }
            Test::CanPush(owner) => {
                let stack = stack::of(storage, owner, &quote!(&self.__state));
                quote!(__call.can_push(#stack.has_room()))
            }
            Test::Departs(id, ref guard) => {
                let guard = self.test(guard);
                let [from, id] = [model[id].source.0, id.0].map(number);
                quote!(__call.departs(#from, #id, #guard))
            }
            // Only an `If` of its own has one of these.
            Test::Pattern { .. } | Test::Fails(_) => quote!(__rt::impossible()),
            Test::Waiting(id) => signal::is_waiting(model, model[id].trigger.pattern()),
            Test::Matches(id) => signal::matches(model, model[id].trigger.pattern()),

            Test::New => {
                let states = states();
                quote!((match self.__state { #states::__New => true, _ => false }))
            }
            Test::Stopped => {
                let states = states();
                quote!((match self.__state { #states::__Vacant { .. } => true, _ => false }))
            }
            Test::Finished => quote!(self.is_finished()),
            Test::Active(ref states) => storage.any_active(states, &quote!(self.__state)),
            Test::Old { lane, depth } => {
                let [lane, depth] = [lane.0, depth].map(number);
                quote!(__call.is_old(#lane, #depth))
            }
            Test::Untouched(lane) => {
                let lane = number(lane.0);
                quote!(__call.is_untouched(#lane))
            }

            Test::Reached(id) => {
                timer::with_limit(storage, id, |time, limit| quote!(#time.reached(#limit)))
            }
            Test::Fired(id) => flag(id, Member::Fired(id)),
            Test::Armed(id) => flag(id, Member::Armed(id)),
            Test::Recalls(slot, state) => {
                let held = memory::recalled(slot);
                let [first, end] = [state.0 + 1, model[state].end].map(number);
                quote!((#first..#end).contains(&(#held as __rt::usize)))
            }
            Test::RecallsActive(slot) => {
                let held = memory::recalled(slot);
                quote!(self.is_in(#held))
            }
            Test::HasLeft(state) => {
                let saved = names.of("saved", state);
                quote!(self.#saved.is_some())
            }

            Test::Overflowed => quote!(__call.overflowed()),
            Test::Admit => {
                let limit = number(model.limits.cascade);
                quote!(__call.admit(#limit))
            }
            Test::WasRefused => {
                let limit = number(model.limits.cascade);
                quote!(__call.was_refused(#limit))
            }
            Test::Owed(state) => {
                let completion = self.completion(state);
                quote!(#completion.is_owed())
            }
            Test::TakeRaised => quote!(__call.raised()),
            Test::TakeKept => quote!(__call.take_kept(&mut self.__kept).map(Self::__from_kept)),
            Test::KeptDue => quote!(self.__kept.any_due()),
            Test::HasRoomFor(actions) => {
                let actions = number(actions);
                quote!(__call.has_room_for(#actions))
            }
            Test::Recovering => quote!(__call.recovering),
            Test::Waking => quote!(__waking),

            Test::HasStep(lane) => {
                let leaf = storage.leaf_below(model.lanes[lane.0]);
                let [lane, subsets] = [lane.0, model.subsets.len()].map(number);
                quote!(self.__requests.has_step(&__ROUTES, #lane, #subsets, #leaf as __rt::usize))
            }
            Test::NextChoice => {
                let choices = self.choices();
                let current = self.var(Var::Current);
                quote!(#choices.next(&mut #current))
            }

            Test::HasRequests => quote!((!self.__requests.is_quiet())),
            Test::WantsToFire => intends(quote!(Fire(_))),
            Test::WantsToMove => intends(quote!(Follow { .. })),
            Test::Urgent => intends(quote!(Follow { urgent: true, .. })),

            Test::HasRules => quote!(__call.probe.rules().is_some()),
            Test::RulesSettle => {
                quote!(__call.probe.rules().is_some_and(|__rules| __rules.settles))
            }

            Test::AtRest => quote!(__call.is_at_rest()),
            Test::SameLeaves => {
                let leaves = self.leaves();
                let noted = self.optional(format_ident!("__leaves"));
                quote!((#noted == __rt::Some(#leaves)))
            }
            Test::TakeFinishing => quote!(__call.take_finishing()),
        }
    }

    /// What the machine remembers of the completion of `state`.
    pub(super) fn completion(&self, state: StateId) -> TokenStream {
        let index = number(
            self.code
                .plan
                .offered
                .partition_point(|&other| other < state),
        );
        quote!(self.__completions[#index])
    }

    /// An array of the active leaf of each lane.
    pub(super) fn leaves(&self) -> TokenStream {
        let leaves = self
            .code
            .model
            .lane_ids()
            .map(|it| self.code.names.leaf(it));
        quote!([#(self.#leaves()),*])
    }
}
