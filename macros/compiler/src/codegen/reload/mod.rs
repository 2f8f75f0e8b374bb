//! `NameRules`, and the calls that follow it.
//!
//! The methods of a reloadable machine are the ordinary ones. Wherever they would check the file's
//! transitions, they first ask the call's probe for rules. A plain call's probe never has any, so
//! that branch is compiled away; otherwise the rules' own list runs there, over the pieces that
//! the catalogue compiles.

mod parts;
mod pieces;
mod rules;
mod run;

use proc_macro2::Ident;

use super::api::Driver;
use super::{Gen, number, private};
use crate::model::{LaneId, StateId, TransitionId};
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    /// The code for one of a state's lists: the file's transitions or the rules in their place, then
    /// the block's. `with_rules` sees the list as `__list`.
    pub(super) fn list(
        &self,
        (state, list): (StateId, &str),
        transitions: &[TransitionId],
        with_rules: impl FnOnce() -> Tokens,
        mut compiled: impl FnMut(&[TransitionId]) -> Tokens,
    ) -> Tokens {
        if !self.model.reloads() {
            return compiled(transitions);
        }
        let (file, block) =
            transitions.split_at(transitions.partition_point(|&id| self.model.is_rule(id)));
        let (index, list, with_rules, file, block) = (
            number(state.0),
            format_ident!("{list}"),
            with_rules(),
            compiled(file),
            compiled(block),
        );
        quote! {
            if let __rt::Some(__rules) = __call.probe.rules() {
                let __list = &*__rules.states[#index].#list;
                #with_rules
            } else {
                #file
            }
            #block
        }
    }

    /// Whether rules may give any state an event or `always` transition, with no regions to choose together.
    pub(super) fn rules_take_turns(&self) -> bool {
        self.model.reloads() && self.model.lanes.len() == 1
    }

    /// The bit that shows, under the compiled file's rules, that this `after` has been taken.
    #[cfg(feature = "serde")]
    pub(super) fn mark(&self, id: TransitionId) -> Option<u32> {
        let mut timers = self
            .timers(self.model[id].source)
            .map(|(id, _)| id)
            .filter(|&id| self.model.is_rule(id));
        1_u32.checked_shl(timers.position(|other| other == id)? as u32)
    }

    /// Takes the first enabled rule of `__list`, and gives a `Taken`.
    pub(super) fn first_rule(&self, event: &Tokens, ticks: bool) -> Tokens {
        let elapsed = &self.signature.elapsed;
        let step = if ticks {
            quote!(__rt::Some(#elapsed))
        } else {
            quote!(__rt::None)
        };
        self.invoke(
            &format_ident!("__first_rule"),
            false,
            &quote!(&__rules, __list, #event, #step,),
        )
    }

    pub(super) fn rules_type(&self) -> Option<Tokens> {
        let (runtime, vis, name) = (
            self.runtime,
            &self.model.header.vis,
            self.model.type_name("Rules"),
        );
        self.model.reloads().then(|| {
            quote! {
                /// The transitions of the machine's file, read at run time. Clones share them, and
                /// one value can serve any number of machines on any number of threads.
                #[derive(::core::clone::Clone, ::core::fmt::Debug)]
                #[allow(dead_code)]
                #vis struct #name(#runtime::__private::rules::Shared);
            }
        })
    }

    /// `start_with`, `tick_with` and `handle_with`, for the machine or for its observed form.
    pub(super) fn rule_drivers(&self, observed: bool) -> Tokens {
        let rules = format_ident!("{}Rules", self.model.header.name);
        let (machine, probe) = if observed {
            (
                quote!(self.machine),
                quote!(__rt::Watch(rules.graph(), &mut *self.observer)),
            )
        } else {
            (quote!(self), quote!(()))
        };
        let driver = |plain: Driver| {
            let (doc, name) = match plain.name {
                "start" => (
                    "As `start`, with the transitions of `rules` in place of the file's.",
                    "start_with",
                ),
                "tick" => (
                    "As `tick`, with the transitions of `rules` in place of the file's.",
                    "tick_with",
                ),
                "handle" => (
                    "As `handle`, with the transitions of `rules` in place of the file's.",
                    "handle_with",
                ),
                _ => return None,
            };
            let (params, args) = plain.leading;
            let driver = Driver {
                doc,
                name,
                leading: (quote!(rules: &#rules, #params), args),
                ..plain
            };
            Some(self.driver(
                &driver,
                &machine,
                &quote!(__rt::rules::Ruled(&rules.0, #probe)),
            ))
        };
        self.drivers()
            .into_iter()
            .filter(|_| self.model.reloads())
            .filter_map(driver)
            .collect()
    }

    /// A call of a method that takes the rules, the event and the step.
    pub(super) fn invoke_rule(&self, name: &str, extra: &Tokens) -> Tokens {
        self.invoke_piece(name, &quote!(&__rules, #extra))
    }

    /// In a step that regions choose together, offers the first enabled rule of `__list`.
    pub(super) fn choose_rule(&self, state: StateId, events: bool) -> Tokens {
        let (lane, choose) = (
            number(self.model[state].lane.0),
            self.invoke(
                &format_ident!("__choose_rule"),
                false,
                &quote!(&__rules, __rule, &__offered, __rt::None,),
            ),
        );
        let (offer, restore) = if events {
            (
                quote!(__rt::Some(__event)),
                quote!(__event = match __offered { __rt::Some(__event) => __event, __rt::None => __rt::impossible() };),
            )
        } else {
            (quote!(__rt::None), Tokens::new())
        };
        quote! {
            for __rule in __list {
                let __offered = #offer;
                let __answer = #choose;
                #restore
                match __answer {
                    __rt::rules::Answer::No => {}
                    __rt::rules::Answer::Skip => break '__ask,
                    __rt::rules::Answer::Take(__index) => {
                        __rules.offer(&mut __choices, #lane, __index);
                        __took = true;
                        break '__ask;
                    }
                }
            }
        }
    }

    /// A local, and the arm for each phase of such a step, that take a rule which `lane` chose.
    pub(super) fn chosen_rule(
        &self,
        lane: LaneId,
        ends: &Ident,
        events: bool,
    ) -> (Tokens, [Tokens; 5]) {
        let (captured, event) = (
            private("rule_captured", lane.0),
            if events {
                quote!(__event)
            } else {
                quote!(__rt::None)
            },
        );
        let [exit, act, commit, enter] = self.rule_phases(&quote!(#ends), &quote!(#captured));
        let arm = |body: Tokens| {
            quote! {
                __code @ __rt::rules::TAKE.. => {
                    let __rt::Some(__rules) = __call.probe.rules() else { __rt::impossible() };
                    let __outcome = &__rules.outcomes[(__code - __rt::rules::TAKE) as __rt::usize];
                    #body
                }
            }
        };
        let phase = |phase: Tokens| {
            arm(quote!(let (__event, __elapsed) = (&mut #event, __rt::None); #phase))
        };
        (
            quote!(let mut #captured = __rt::Default::default();),
            [
                arm(quote!(self.__rule_ends(&__rules, __outcome))),
                phase(exit),
                phase(act),
                phase(commit),
                phase(enter),
            ],
        )
    }

    /// The four phases of `__outcome` as statements. `ends` and `captured` name their locals.
    pub(super) fn rule_phases(&self, ends: &Tokens, captured: &Tokens) -> [Tokens; 4] {
        let calls = [
            ("__rule_exit", quote!(#ends.1, &mut #captured,)),
            ("__rule_act", Tokens::new()),
            ("__rule_commit", quote!(#ends, &mut #captured,)),
            ("__rule_enter", Tokens::new()),
        ];
        calls.map(|(name, extra)| {
            let call = self.invoke_rule(name, &quote!(__outcome, #extra));
            quote!(#call;)
        })
    }

    /// Follows the link `__link` of the rules, if the call has any.
    pub(super) fn follow_rule(&self) -> Option<Tokens> {
        let busy = self.by_state(&quote!(false), |state| self.is_busy(state));
        let take = self.invoke_rule("__take_rule", &quote!(__outcome,));
        self.model.reloads().then(|| {
            quote! {
                if let __rt::Some(__rules) = __call.probe.rules() {
                    let (__outcome, __scope) = __rules.link(__link);
                    for __index in __rules.states_in(&self.__leaves(), __scope).rev() {
                        if !__urgent && #busy { return false; }
                    }
                    let (__event, __elapsed) = (&mut __rt::None, __rt::None);
                    #take;
                    return true;
                }
            }
        })
    }

    /// A `match` on `__index` over the states for which `arm` has code.
    fn by_state(&self, otherwise: &Tokens, arm: impl Fn(StateId) -> Option<Tokens>) -> Tokens {
        let (indices, arms): (Vec<_>, Vec<_>) = self
            .model
            .state_ids()
            .filter_map(|state| Some((number(state.0), arm(state)?)))
            .collect();
        quote!(match __index { #(#indices => { #arms })* _ => #otherwise })
    }

    /// A call of a method that takes the event and the step.
    fn invoke_piece(&self, name: &str, extra: &Tokens) -> Tokens {
        self.invoke(
            &format_ident!("{name}"),
            false,
            &quote!(#extra __event, __elapsed,),
        )
    }
}
