//! The arbiter's tables, and the methods for requests and tags.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::names::number;
use super::storage::Storage;
use crate::model::{Request, StateId};
use crate::names::Name;
use crate::plan::Plan;

/// The constant `__ROUTES`, if the machine has an arbiter.
pub fn tables(plan: &Plan<'_>) -> Option<TokenStream> {
    let table = Literal::byte_string(&plan.routes.as_ref()?.bytes());
    let rules = plan
        .model
        .requests
        .iter()
        .map(|Request { rule, lane, .. }| {
            let kind = format_ident!("{}", format!("{:?}", rule.kind));
            let priority = rule.priority;
            let duration = rule.duration.as_ref().map_or(0, |(ticks, _)| *ticks);
            let urgent = rule.urgent;
            let exit = rule.exit.map(number);
            let exit = exit.map_or(quote!(__rt::None), |exit| quote!(__rt::Some(#exit)));
            let cancels = rule.cancels.iter().copied().map(number);
            let lane = number(lane.0);
            quote! {
                __rt::Rule {
                    kind: __rt::RequestKind::#kind, priority: #priority, duration: #duration,
                    urgent: #urgent, exit: #exit, cancels: &[#(#cancels),*], lane: #lane,
                }
            }
        });
    let states = number(plan.model.states.len());
    Some(quote! {
        const __ROUTES: __rt::Routes<'static> = __rt::Routes { rules: &[#(#rules),*], states: #states, table: #table };
    })
}

/// Whether a state that has a tag of its own is active in `states`.
fn has_tag(storage: &Storage<'_>, tag: usize, states: &TokenStream) -> TokenStream {
    let model = storage.model;
    let tagged = model
        .state_ids()
        .filter(|&it| model[it].tags.contains(&tag));
    storage.any_active(&tagged.collect::<Vec<StateId>>(), states)
}

/// The methods for tags and requests.
pub fn methods(storage: &Storage<'_>) -> TokenStream {
    let model = storage.model;
    let vis = &model.header.vis;
    let mut output = TokenStream::new();
    if !model.tags.is_empty() {
        let path = model.type_name("Tag");
        let names = model.tags.iter().map(Name::ident);
        let tests = (0..model.tags.len()).map(|it| has_tag(storage, it, &quote!(self.__state)));
        output.extend(quote! {
            /// Whether an active state has the tag.
            #[must_use]
            #[inline]
            #vis fn has_tag(&self, tag: #path) -> __rt::bool { match tag { #(#path::#names => #tests,)* } }
        });
    }
    if storage.plan.routes.is_some() {
        let jobs = model.requests.iter().enumerate().filter_map(|(at, it)| {
            let holds = has_tag(storage, it.rule.exit.and(it.tag)?, &quote!(__states));
            let index = number(at);
            Some(quote!(#index => #holds,))
        });
        let states = storage.names.storage_enum(None);
        let arguments = &storage.names.generics.arguments;
        output.extend(quote! {
            #[inline]
            fn __holds(__states: &#states<#arguments>, __job: __rt::u8) -> __rt::bool { match __job { #(#jobs)* _ => false } }
        });
    }
    if !model.requests.is_empty() {
        let ty = model.type_name("Request");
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
