//! The arbiter: its tables, its step in the tick, and the methods that make requests.

use proc_macro2::Literal;

use super::method::{Inline, Method};
use super::scope::At;
use super::storage::Slot;
use super::take::Flow;
use super::walk::{Departure, Walk};
use super::{Gen, number, private};
use crate::model::{LaneId, ROOT, StateId};
use crate::plan::Scope;
use crate::quote::{Tokens, format_ident, quote};

impl Gen<'_, '_> {
    pub(super) fn request_slot(&self) -> Option<Slot> {
        let (runtime, count) = (self.runtime, number(self.model.requests.len()));
        self.plan.routes.as_ref().map(|_| Slot {
            name: format_ident!("__requests"),
            ty: quote!(#runtime::__private::Requests<#count>),
            empty: quote!(__rt::Requests::NONE),
        })
    }

    pub(super) fn arbiter_tables(&self) -> Tokens {
        let Some(routes) = &self.plan.routes else {
            return Tokens::new();
        };
        let rules = self.model.requests.iter().map(|request| {
            let rule = &request.rule;
            let (kind, priority, urgent) = (format_ident!("{}", format!("{:?}", rule.kind)), rule.priority, rule.urgent);
            let (duration, lane, cancels) = (rule.duration.as_ref().map_or(0, |(ticks, _)| *ticks), number(request.lane.0), rule.cancels.iter().copied().map(number));
            let exit = rule.exit.map(number).map_or(quote!(__rt::None), |exit| quote!(__rt::Some(#exit)));
            quote!(__rt::Rule { kind: __rt::RequestKind::#kind, priority: #priority, duration: #duration, urgent: #urgent, exit: #exit, cancels: &[#(#cancels),*], lane: #lane })
        });
        let (states, table) = (
            number(self.model.states.len()),
            Literal::byte_string(&routes.bytes()),
        );
        quote!(const __ROUTES: __rt::Routes<'static> = __rt::Routes { rules: &[#(#rules),*], states: #states, table: #table };)
    }

    /// The states that have a tag of their own.
    fn tagged(&self, tag: usize) -> impl Iterator<Item = StateId> {
        self.model
            .state_ids()
            .filter(move |&state| self.model[state].tags.contains(&tag))
    }

    pub(super) fn request_methods(&self) -> Tokens {
        let (model, vis) = (self.model, &self.model.header.vis);
        let mut output = Tokens::new();
        if !model.tags.is_empty() {
            let (path, names) = (
                format_ident!("{}Tag", model.header.name),
                model.tags.iter().map(crate::names::Name::ident),
            );
            let tests = (0..model.tags.len())
                .map(|tag| self.any_active(self.tagged(tag), &quote!(self.__state)));
            output.extend(quote! {
                /// Whether an active state has the tag.
                #[must_use]
                #[inline]
                #vis fn has_tag(&self, tag: #path) -> __rt::bool { match tag { #(#path::#names => #tests,)* } }
            });
        }
        if !model.requests.is_empty() {
            let ty = format_ident!("{}Request", model.header.name);
            output.extend(quote! {
                /// Makes a request, or renews it. Nothing moves until the next tick.
                #[inline]
                #vis fn request(&mut self, request: #ty) -> __rt::Status {
                    self.__requests.make(__ROUTES.rules, request as __rt::u8, |__job| Self::__holds(&self.__state, __job))
                }
                /// Withdraws a request.
                #[inline]
                #vis fn cancel(&mut self, request: #ty) {
                    self.__requests.cancel(__ROUTES.rules, request as __rt::u8, |__job| Self::__holds(&self.__state, __job));
                }
                /// Where a request stands, as of the last tick.
                #[must_use]
                #[inline]
                #vis fn status(&self, request: #ty) -> __rt::Status { self.__requests.status(request as __rt::u8) }
            });
        }
        output
    }

    /// The arbiter's step, if the machine has one.
    pub(super) fn run_arbiter(&self) -> Option<Tokens> {
        self.plan.routes.as_ref()?;
        let (rules, routes) = if self.model.reloads() {
            (
                quote!(let __rules = __call.probe.rules();),
                quote!(
                    &__rules
                        .as_deref()
                        .map_or(__ROUTES, __rt::rules::Program::routes)
                ),
            )
        } else {
            (Tokens::new(), quote!(&__ROUTES))
        };
        let call = self.invoke(&format_ident!("__arbitrate"), true, &quote!(#routes,));
        Some(quote!(#rules #call;))
    }

    /// Whether `state` itself is busy, if it can be.
    pub(super) fn is_busy(&self, state: StateId) -> Option<Tokens> {
        self.model[state]
            .busy
            .as_ref()
            .map(|_| self.invoke(&private("busy", state.0), true, &Tokens::new()))
    }

    /// Whether any state that leaving `scope` would exit is busy, innermost first.
    fn scope_is_busy(&self, scope: Scope, source: StateId) -> Option<Tokens> {
        let test = |departure| match departure {
            Departure::State(state) => self.is_busy(state),
            Departure::Below(state) => self
                .model
                .subtree(state)
                .skip(1)
                .any(|inner| self.model[inner].busy.is_some())
                .then(|| self.walk(Walk::Busy, state)),
        };
        let tests: Vec<Tokens> = self
            .departures(scope, source)
            .into_iter()
            .filter_map(test)
            .collect();
        (!tests.is_empty()).then(|| quote!((#(#tests)||*)))
    }

    pub(super) fn arbiter_methods(&self) -> Tokens {
        let (model, Some(routes)) = (self.model, &self.plan.routes) else {
            return Tokens::new();
        };
        let answers = |name, state| Method {
            ticks: true,
            returns: quote!(-> __rt::bool),
            ..Method::new(name, state)
        };
        let mut output = Tokens::new();
        for (state, busy) in model
            .state_ids()
            .filter_map(|state| Some((state, model[state].busy.as_ref()?)))
        {
            output.extend(self.method(
                answers(private("busy", state.0), state),
                self.closed(busy, &At::new(state, true)),
            ));
        }
        let links = routes.links.iter().enumerate().map(|(index, &id)| {
            let source = model[id].source;
            let busy = self
                .plan
                .changes_of(id)
                .next()
                .and_then(|change| self.scope_is_busy(change.scope, source))
                .into_iter();
            let (index, take) = (
                number(index),
                self.take_decision(id, &At::new(source, true), &Flow::always(&Tokens::new())),
            );
            quote!(#index => { #(if !__urgent && #busy { return false; })* #take })
        });
        let follow = Method {
            extra: quote!(__link: __rt::u16, __urgent: __rt::bool,),
            ..answers(format_ident!("__follow"), ROOT)
        };
        let with_rules = self.follow_rule();
        output.extend(self.method(
            follow,
            quote!(#with_rules match __link { #(#links)* _ => {} } true),
        ));

        let jobs = model
            .requests
            .iter()
            .enumerate()
            .filter(|(_, request)| request.rule.exit.is_some())
            .filter_map(|(index, request)| {
                let (index, holds) = (
                    number(index),
                    self.any_active(self.tagged(request.tag?), &quote!(__states)),
                );
                Some(quote!(#index => #holds,))
            });
        let (states, arguments) = (self.storage_enum(None), &self.generics.arguments);
        output.extend(quote!(#[inline] fn __holds(__states: &#states<#arguments>, __job: __rt::u8) -> __rt::bool { match __job { #(#jobs)* _ => false } }));

        let subsets = model.subsets.iter().enumerate().map(|(index, subset)| {
            let (applies, index) = (
                self.closed(&subset.condition, &At::new(ROOT, true)),
                number(index + 1),
            );
            quote!(if (#applies) { #index } else)
        });
        let lanes = routes.lanes.iter().map(|&lane| self.arbitrate_lane(lane));
        let body = quote! {
            if !self.__requests.is_quiet() {
                self.__requests.age(__routes.rules, |__job| Self::__holds(&self.__state, __job));
            }
            let __subset: __rt::usize = #(#subsets)* { 0 };
            #(#lanes)*
        };
        let arbitrate = Method {
            ticks: true,
            inline: Inline::Always,
            extra: quote!(__routes: &__rt::Routes<'_>,),
            ..Method::new(format_ident!("__arbitrate"), ROOT)
        };
        output.extend(self.method(arbitrate, body));
        output
    }

    fn arbitrate_lane(&self, lane: LaneId) -> Tokens {
        let top = self.model.lanes[lane.0];
        let (index, leaf, active) = (
            number(lane.0),
            self.leaf_below(top),
            if top == ROOT {
                quote!(true)
            } else {
                self.is_active(top)
            },
        );
        let busy = self
            .scope_is_busy(
                Scope {
                    top,
                    inclusive: true,
                },
                top,
            )
            .unwrap_or(quote!(false));
        let follow = self.invoke(&format_ident!("__follow"), true, &quote!(__link, __urgent,));
        let unfinished = self
            .model
            .can_complete(ROOT)
            .then(|| quote!(&&!self.is_finished()));
        quote! {
            if !#active {
                self.__requests.block(__routes.rules, #index);
            } else if __call.is_untouched(#index) && !__call.overflowed() #unfinished {
                let __leaf = #leaf as __rt::usize;
                match self.__requests.choose(__routes, #index, __subset, __leaf) {
                    __rt::Intent::Rest => {}
                    __rt::Intent::Fire(__request) => if !#busy { self.__requests.complete(__request); },
                    __rt::Intent::Follow { link: __link, urgent: __urgent, request: __request } => {
                        if let (true, __rt::Some(__request)) = (#follow, __request) {
                            let __leaf = #leaf as __rt::usize;
                            self.__requests.moved(__routes, __request, __subset, __leaf);
                        }
                    }
                }
            }
        }
    }
}
