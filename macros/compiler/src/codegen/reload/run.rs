//! Checks and takes a rule, in the same phases as a compiled transition.

use crate::codegen::method::{Inline, Method};
use crate::codegen::{Gen, number, private};
use crate::model::{Delay, MachineMoment, ROOT, StateId, TransitionId};
use crate::plan::{Member, MemoryId, MemoryKind};
use crate::quote::{Tokens, format_ident, quote};
use crate::reload::Catalogue;
use crate::{names, tokens};

impl Gen<'_, '_> {
    /// Reads one member of the active state `__index`.
    fn read_member(&self, member: fn(StateId) -> Member) -> Tokens {
        self.by_state(&quote!(__rt::impossible()), |state| {
            let (bind, name) = (
                self.bind_timer(state, &[member(state)], &quote!(&mut self.__state)),
                self.member_name(member(state)),
            );
            Some(quote!(#bind #name))
        })
    }

    fn previous_slots(&self) -> Vec<MemoryId> {
        self.memory_ids()
            .filter(|&id| matches!(self.plan[id].kind, MemoryKind::Previous { .. }))
            .collect()
    }

    /// The type of what the exits of a rule hand to its commit.
    fn captured_type(&self) -> Tokens {
        let types = self
            .previous_slots()
            .into_iter()
            .map(|id| self.memory_type(id));
        quote!((#(__rt::Option<#types>,)*))
    }

    /// The file's `after` transitions whose delays are operands. Their limits are evaluated on entry.
    fn evaluated_timers(&self) -> impl Iterator<Item = (TransitionId, &Delay)> {
        let model = self.model;
        model
            .state_ids()
            .flat_map(|state| self.timers(state))
            .filter(move |&(id, delay)| model.is_rule(id) && !matches!(delay, Delay::Fixed(_)))
    }

    /// The `Time` of a rule's `__limit`.
    fn limit(&self) -> Tokens {
        let is_float = self
            .model
            .clock
            .step
            .as_ref()
            .is_some_and(|(_, ty)| matches!(tokens::text(ty).as_str(), "f32" | "f64"));
        if is_float {
            quote!(__rt::Time::number(__limit.seconds))
        } else {
            quote!(__rt::Time::fixed(__limit.quanta))
        }
    }

    pub(super) fn rule_methods(&self, catalogue: &Catalogue) -> Tokens {
        [
            self.lookups(),
            self.atom_method(),
            self.choice_methods(catalogue),
            self.phase_methods(),
            self.commit_method(catalogue),
        ]
        .into_iter()
        .collect()
    }

    fn lookups(&self) -> Tokens {
        let (state_enum, clock, count) = (
            &self.state_enum,
            &self.clock,
            number(self.model.lanes.len()),
        );
        let leaves = (0..self.model.lanes.len()).map(|lane| private("leaf", lane));
        let (memories, recalled): (Vec<_>, Vec<_>) = self
            .memory_ids()
            .map(|id| (number(id.0), self.recalled(id)))
            .collect();
        let (time, marks) = (
            self.read_member(Member::Time),
            self.read_member(Member::Marks),
        );
        let saved = self.by_state(&quote!(false), |state| {
            let slot = private("saved", state.0);
            self.plan.saved[state.0].then(|| quote!(self.#slot.is_some()))
        });
        quote! {
            #[inline]
            fn __leaves(&self) -> [__rt::u16; #count] { [#(self.#leaves() as __rt::u16),*] }
            #[inline]
            fn __state_at(__index: __rt::u16) -> #state_enum { (&#state_enum::__ALL)[__index as __rt::usize] }
            #[inline]
            fn __recalled(&self, __memory: __rt::u16) -> __rt::u16 { match __memory { #(#memories => #recalled as __rt::u16,)* _ => 0 } }
            #[inline]
            fn __has_left(&self, __index: __rt::u16) -> __rt::bool { #saved }
            #[inline]
            fn __time_in(&mut self, __index: __rt::u16) -> &mut __rt::Time<#clock> { #time }
            #[inline]
            fn __marks_of(&mut self, __index: __rt::u16) -> &mut __rt::u32 { #marks }
        }
    }

    fn atom_method(&self) -> Tokens {
        let against = self.invoke_piece(
            "__operand",
            &quote!(
                __operand,
                #[inline(always)]
                |__value| __bound.admits(__value),
            ),
        );
        let left = self.invoke_piece(
            "__operand",
            &quote!(__left, |__value| {
                __first = __rt::rules::detached(__value);
                true
            },),
        );
        let right = self.invoke_piece(
            "__operand",
            &quote!(__right, |__value| __rt::rules::compare(
                __first, __op, __value
            ),),
        );
        let (test, limit, rare) = (
            self.invoke_piece("__test", &quote!(__test,)),
            self.limit(),
            self.invoke_piece("__rare_atom", &quote!(__atom,)),
        );
        let (signals, slots): (Vec<_>, Vec<_>) = (0..self.signals().len())
            .map(|index| (number(index), private("signal", index)))
            .collect();
        let evaluated = self.evaluated_timers().map(|(id, delay)| {
            let (index, (before, due)) = (number(id.0), self.due(id, delay));
            quote!(#index => { #before #due })
        });
        let common = quote! {
            match *__atom {
                __rt::rules::Atom::Bound(__operand, ref __bound) => #against,
                __rt::rules::Atom::Latched(__signal) => match __signal { #(#signals => self.#slots.is_some(),)* _ => false },
                _ => #rare,
            }
        };
        let others = quote! {
            match *__atom {
                __rt::rules::Atom::Pair(__left, __op, __right) => { let mut __first = __rt::operand::Value::Other; #left; #right }
                __rt::rules::Atom::Test(__test) => #test,
                __rt::rules::Atom::In(__index) => self.is_in(Self::__state_at(__index)),
                __rt::rules::Atom::Due(__index, __limit) => self.__time_in(__index).reached(#limit),
                __rt::rules::Atom::Evaluated(__timer) => match __timer { #(#evaluated)* _ => false },
                __rt::rules::Atom::Marked(__index, __mark) => *self.__marks_of(__index) & __mark != 0,
                __rt::rules::Atom::Recalls(__memory, __scope) => __scope.covers(self.__recalled(__memory)),
                __rt::rules::Atom::RecallsActive(__memory) => self.is_in(Self::__state_at(self.__recalled(__memory))),
                __rt::rules::Atom::HasLeft(__index) => self.__has_left(__index),
                _ => false,
            }
        };
        let method = |name| {
            self.piece_method(
                name,
                &quote!(__atom: &__rt::rules::Atom,),
                quote!(-> __rt::bool),
            )
        };
        [
            self.method(
                Method {
                    inline: Inline::Always,
                    ..method("__atom")
                },
                common,
            ),
            self.method(method("__rare_atom"), others),
        ]
        .into_iter()
        .collect()
    }

    /// A method that takes the rules and an event that it may consume.
    fn rule_method(&self, name: &str, extra: &Tokens, returns: Tokens) -> Method {
        let (event, step) = self.now_types();
        let extra = quote!(__rules: &__rt::rules::Program, #extra __event: &mut __rt::Option<#event>, __elapsed: __rt::Option<#step>,);
        Method {
            extra,
            returns,
            ..Method::new(format_ident!("{name}"), ROOT)
        }
    }

    fn choice_methods(&self, catalogue: &Catalogue) -> Tokens {
        let (path, atom) = (
            self.model.event_path(),
            self.invoke_piece("__atom", &quote!(&__step.atom,)),
        );
        let (indices, events): (Vec<_>, Vec<_>) = catalogue
            .events
            .iter()
            .enumerate()
            .map(|(at, name)| {
                (
                    number(at),
                    names::ident(name, proc_macro2::Span::call_site()),
                )
            })
            .collect();
        let choose = quote! {
            if let __rt::Some(__offered) = __event {
                if !__rule.awaits(match __offered { #(#path::#events { .. } => #indices,)* _ => __rt::u32::MAX }) { return __rt::rules::Answer::No; }
            }
            let (mut __at, mut __guarding) = (__rule.guard, true);
            loop {
                while let __rt::Some(__step) = __rules.step(__at) {
                    __at = if #atom { __step.then } else { __step.otherwise };
                }
                if !__rt::replace(&mut __guarding, false) { return __rules.answer(__at); }
                if !__call.probe.tested(__rule.id, __at == __rt::rules::PASS) { return __rt::rules::Answer::No; }
                __at = __rule.decision;
            }
        };
        let (chosen, take, limit) = (
            self.invoke_piece("__choose_rule", &quote!(__rules, __rule,)),
            self.invoke_rule("__take_rule", &quote!(__outcome,)),
            number(self.model.limits.cascade),
        );
        let first = quote! {
            for __rule in __list {
                if __call.overflowed() { break; }
                match #chosen {
                    __rt::rules::Answer::No => {}
                    __rt::rules::Answer::Skip => return __rt::rules::Taken::Skipped,
                    __rt::rules::Answer::Take(__index) => {
                        let __outcome = &__rules.outcomes[__index as __rt::usize];
                        if __outcome.settles && !__call.admit(#limit) { return __rt::rules::Taken::Stayed; }
                        __rt::rarely();
                        #take;
                        if __outcome.change.is_some() { return __rt::rules::Taken::Changed; }
                        if __outcome.ends_list { return __rt::rules::Taken::Stayed; }
                    }
                }
            }
            __rt::rules::Taken::None
        };
        let choose_method = self.piece_method(
            "__choose_rule",
            &quote!(__rules: &__rt::rules::Program, __rule: &__rt::rules::Rule,),
            quote!(-> __rt::rules::Answer),
        );
        let first_method = self.rule_method(
            "__first_rule",
            &quote!(__list: &[__rt::rules::Rule],),
            quote!(-> __rt::rules::Taken),
        );
        [
            self.method(
                Method {
                    inline: Inline::Always,
                    ..choose_method
                },
                choose,
            ),
            self.method(
                Method {
                    // Each state then holds a copy, with a branch for every operand.
                    inline: if self.model.transitions.len() * self.model.states.len() <= 128 {
                        Inline::Always
                    } else {
                        Inline::Hint
                    },
                    ..first_method
                },
                first,
            ),
        ]
        .into_iter()
        .collect()
    }

    fn phase_methods(&self) -> Tokens {
        let (state_enum, root, captured, nothing) = (
            &self.state_enum,
            self.state(ROOT),
            self.captured_type(),
            Tokens::new(),
        );
        let outcome = quote!(__outcome: &__rt::rules::Outcome,);
        let ends = quote!((#state_enum, #state_enum));
        let [exit, act, commit, enter] = self.rule_phases(&quote!(__ends), &quote!(__captured));
        let take = quote!(let __ends = self.__rule_ends(__rules, __outcome); let mut __captured = __rt::Default::default(); #exit #act #commit #enter);
        let (exits, entries) = (
            self.by_state(&quote!({}), |state| Some(self.exit_state(state))),
            self.by_state(&quote!({}), |state| Some(self.enter_state(state))),
        );
        let captures = self.previous_slots().into_iter().map(|id| {
            let (index, capture) = (number(id.0), private("capture", id.0));
            quote!(if __change.writes.contains(&#index) { __rt::Some(self.#capture()) } else { __rt::None })
        });
        let exit_body = quote! {
            if let __rt::Some((__index, __mark)) = __outcome.mark { *self.__marks_of(__index) |= __mark; }
            let __rt::Some(__change) = &__outcome.change else { return };
            for __index in __rules.states_in(&self.__leaves(), __change.scope).rev() { #exits }
            *__captured = (#(#captures,)*);
        };
        let effect = self.invoke_piece("__effect", &quote!(*__index, __constants,));
        let act_body = quote! {
            if __outcome.change.is_some() { __call.took(__outcome.id); } else { __call.stayed(__outcome.id); }
            for (__index, __constants) in &__outcome.effects { #effect; }
        };
        let enter_body = quote! {
            let __rt::Some(__change) = &__outcome.change else { return };
            for __index in __rules.states_in(&self.__leaves(), __change.scope) { #entries }
        };
        let ends_body = if self.tells_ends() {
            quote!(let (__from, __next) = __rules.ends(__outcome, &self.__leaves(), |__memory| self.__recalled(__memory)); (Self::__state_at(__from), Self::__state_at(__next)))
        } else {
            quote!((#root, #root))
        };
        let mut output = quote!(#[inline] fn __rule_ends(&self, __rules: &__rt::rules::Program, #outcome) -> #ends { #ends_body });
        output.extend(Tokens::join(&[
            self.method(self.rule_method("__take_rule", &outcome, nothing), take),
            self.method(
                self.rule_method(
                    "__rule_exit",
                    &quote!(#outcome __next: #state_enum, __captured: &mut #captured,),
                    nothing,
                ),
                exit_body,
            ),
            self.method(self.rule_method("__rule_act", &outcome, nothing), act_body),
            self.method(
                self.rule_method("__rule_enter", &outcome, nothing),
                enter_body,
            ),
        ]));
        output
    }

    fn commit_method(&self, catalogue: &Catalogue) -> Tokens {
        let (state_enum, captured, parts, stopped, args) = (
            &self.state_enum,
            self.captured_type(),
            self.parts_type(catalogue),
            self.stopped(),
            &self.signature.args,
        );
        let (value, count) = (
            self.invoke_piece("__value", &quote!(__index,)),
            number(catalogue.parts.len()),
        );
        let keeps = self
            .previous_slots()
            .into_iter()
            .enumerate()
            .map(|(at, id)| {
                let (at, keep) = (number(at), private("keep", id.0));
                quote!(if let __rt::Some(__slot) = __captured.#at.take() { self.#keep(__slot); })
            });
        let told = self.run_machine_hook(MachineMoment::Transition, || quote!(__ends.0, __ends.1));
        let body = quote! {
            let __rt::Some(__change) = &__outcome.change else { return };
            let mut __new: #parts = [const { __rt::None }; #count];
            let mut __old: #parts = [const { __rt::None }; #count];
            for (__part, __source) in &__change.values {
                __new[*__part as __rt::usize] = match *__source {
                    __rt::rules::Source::Compiled(__index) => __rt::Some(#value),
                    __rt::rules::Source::Constant(__class, ref __constant) => __rt::Some(Self::__constant(__class, __constant)),
                    __rt::rules::Source::Clone(__index) => self.__clone_part(__index, __event),
                };
            }
            let mut __leaves = self.__leaves();
            __rules.enter(
                __change,
                &mut __leaves,
                |__memory| self.__recalled(__memory),
                |__index| self.__has_left(__index),
                |__part, __fill| __new[__part as __rt::usize] = self.__fill(__part, __fill, #args),
            );
            if let __rt::Some(__payload) = __change.payload { self.__move_payload(__payload, __event, &mut __old); }
            Self::__open(__rt::replace(&mut self.__state, #stopped), &mut __old);
            for &(__to, __from) in &__change.moves { __new[__to as __rt::usize] = __old[__from as __rt::usize].take(); }
            self.__state = Self::__assemble(&__leaves, __change.scope, &mut __old, &mut __new);
            { let __departed = __old; }
            #(#keeps)*
            if let __rt::Some((__lane, __depth)) = __change.lane { __call.renew(__lane, __depth.into()); }
            __call.renew_lanes(__change.lanes.start, __change.lanes.end);
            #told
        };
        let extra = quote!(__outcome: &__rt::rules::Outcome, __ends: (#state_enum, #state_enum), __captured: &mut #captured,);
        self.method(
            self.rule_method("__rule_commit", &extra, Tokens::new()),
            body,
        )
    }

    pub(super) fn next_deadline_with(&self) -> Tokens {
        let (vis, rules, step, root) = (
            &self.model.header.vis,
            format_ident!("{}Rules", self.model.header.name),
            self.now_types().1,
            self.state(ROOT),
        );
        let (own, limit) = (
            self.deadlines(ROOT, &|id| !self.model.is_rule(id)),
            self.limit(),
        );
        let members = self.by_state(&quote!(__rt::impossible()), |state| {
            let bind = self.bind_timer(
                state,
                &[Member::Time(state), Member::Marks(state)],
                &quote!(self.__state),
            );
            let (time, marks) = (
                self.member_name(Member::Time(state)),
                self.member_name(Member::Marks(state)),
            );
            Some(quote!(#bind (#time, #marks)))
        });
        let evaluated = self.evaluated_timers().map(|(id, _)| {
            let (index, bind, name) = (
                number(id.0),
                self.bind_timer(
                    self.model[id].source,
                    &[Member::Limit(id)],
                    &quote!(self.__state),
                ),
                self.member_name(Member::Limit(id)),
            );
            quote!(#index => { #bind #name })
        });
        quote! {
            /// As `next_deadline`, with the delays of `rules` in place of the file's.
            #[must_use]
            #vis fn next_deadline_with(&self, rules: &#rules) -> __rt::Option<#step> {
                let mut __nearest = __rt::None;
                if self.is_in(#root) && !self.is_finished() {
                    #own
                    for __index in rules.0.states_in(&self.__leaves(), __rt::rules::Scope::ALL) {
                        let (__time, __marks) = #members;
                        for (__atom, __mark) in &rules.0.states[__index as __rt::usize].timers {
                            let __limit = match *__atom {
                                __rt::rules::Atom::Due(_, __limit) => #limit,
                                __rt::rules::Atom::Evaluated(__timer) => match __timer { #(#evaluated)* _ => continue },
                                _ => continue,
                            };
                            if __marks & __mark == 0 { __rt::sooner(&mut __nearest, __time.until(__limit)); }
                        }
                    }
                }
                __nearest
            }
        }
    }
}
