//! `NameChart` and `NameLive`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Live;
use crate::model::{Quantum, ROOT};
use crate::rust::api::{self, Driver};
use crate::rust::generics::{Parts, enum_type};
use crate::rust::names::number;
use crate::rust::signature::Params;
use crate::rust::{attributes, views};
use crate::tokens;

pub fn types(live: &Live<'_>) -> Vec<TokenStream> {
    let Live {
        code, model, value, ..
    } = live;
    let runtime = code.names.runtime;
    let vis = &model.header.vis;
    let [chart, machine, step, observed] =
        ["Chart", "Live", "LiveStep", "LiveObserved"].map(|it| model.type_name(it));
    let Parts {
        declared,
        arguments,
        predicates,
        ..
    } = &code.names.generics;
    let attrs: TokenStream = attributes::print(&code.names.attrs.live);
    vec![
        quote! {
            /// A version of the machine's file, read at run time. Clones share it, and one value can serve
            /// any number of live machines on any number of threads.
            #vis struct #chart<#declared>(#runtime::__private::live::Shared, ::core::marker::PhantomData<fn() -> #value>) where #predicates;
        },
        quote! {
            /// A machine that follows a chart, and can change to another while it runs.
            #attrs
            #vis struct #machine<#declared>(#runtime::__private::live::Live<#value>) where #predicates;
        },
        api::step_alias(code, &step, live.actions),
        quote! {
            /// The live machine with an observer, which is told what each call does.
            #vis struct #observed<'__borrow, #declared __Observer: ?::core::marker::Sized>(&'__borrow mut #machine<#arguments>, &'__borrow mut __Observer) where #predicates;
        },
    ]
}

pub fn impls(live: &Live<'_>, inspects: bool) -> TokenStream {
    let Live { code, model, .. } = live;
    let runtime = code.names.runtime;
    let generics: &Parts = &code.names.generics;
    let Parts {
        declared,
        arguments,
        predicates,
        ..
    } = generics;
    let [machine, observed] = ["Live", "LiveObserved"].map(|it| model.type_name(it));
    let implement = |name: TokenStream, items: TokenStream| {
        generics.implement(&quote!(#name for #machine<#arguments>), &items)
    };
    let step = &code.signature.step_type;
    let compiled: TokenStream = code.names.machine();
    let counts_seconds: bool = model.clock.quantum != Quantum::Count(None);
    let states = &code.names.state_enum;
    let mut traits: Vec<TokenStream> = vec![
        implement(
            quote!(#runtime::Machine),
            quote! {
                type State = #states;
                const GRAPH: #runtime::Graph<'static> = <#compiled>::GRAPH;
                fn state(&self) -> #states { #states::__ALL[self.0.known_state()] }
                fn is_in(&self, __state: #states) -> __rt::bool { self.0.is_in_known(__state as __rt::usize) }
                fn is_finished(&self) -> __rt::bool { self.0.is_finished() }
            },
        ),
        implement(
            quote!(::core::fmt::Debug),
            quote!(
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    self.0.show(__f)
                }
            ),
        ),
        implement(
            quote!(#runtime::Timed),
            quote!(type Time = #step; fn next_wake(&self) -> __rt::Option<#step> { self.0.deadline(true) }),
        ),
    ];
    traits.extend(inspects.then(|| implement(quote!(#runtime::inspect::Inspect), quote! {
        const GRAPH: #runtime::Graph<'static> = <#compiled>::GRAPH;
        const COUNTS_SECONDS: __rt::bool = #counts_seconds;
        fn inspect(&self, __visitor: &mut impl #runtime::inspect::Visitor) { self.0.inspect(__visitor); }
    })));
    let allowed = attributes::many_arguments(model);
    let own = generics.implement(
        &quote!(#machine<#arguments>),
        &TokenStream::from_iter([
            making(live),
            drivers(live, &quote!(self.0), &quote!(__rt::None)),
            questions(live),
        ]),
    );
    let watched: TokenStream = drivers(live, &quote!(self.0.0), &quote!(__rt::Some(&mut self.1)));
    let chart: TokenStream = chart(live);
    quote! {
        #chart
        #allowed #own
        #allowed
        impl<#declared __Observer: __rt::Observer + ?::core::marker::Sized> #observed<'_, #arguments __Observer> where #predicates { #watched }
        #(#traits)*
    }
}

fn chart(live: &Live<'_>) -> TokenStream {
    let Live { code, model, .. } = live;
    let generics: &Parts = &code.names.generics;
    let arguments: &TokenStream = &generics.arguments;
    let name: Ident = model.type_name("Chart");
    let compiled: TokenStream = code.names.machine();
    let read: TokenStream = quote!(<#compiled>::__catalogue().read(__source).map(|__chart| Self(__chart, __rt::PhantomData)));
    let implement = |head: TokenStream, items: TokenStream| {
        generics.implement(&quote!(#head #name<#arguments>), &items)
    };
    TokenStream::from_iter([
        crate::rust::loading::impls(code.names, implement, &read),
        implement(
            quote!(__rt::Clone for),
            quote!(
                fn clone(&self) -> Self {
                    Self(__rt::Clone::clone(&self.0), __rt::PhantomData)
                }
            ),
        ),
        implement(
            quote!(::core::fmt::Debug for),
            quote!(
                fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.0, __f)
                }
            ),
        ),
    ])
}

/// `new` and `observed`.
fn making(live: &Live<'_>) -> TokenStream {
    let Live { code, model, .. } = live;
    let vis = &model.header.vis;
    let arguments: &TokenStream = &code.names.generics.arguments;
    let [chart, observed] = ["Chart", "LiveObserved"].map(|it| model.type_name(it));
    let compiled: TokenStream = code.names.machine();
    let [params, _] = api::root_fields(model);
    let given = model[ROOT]
        .fields
        .iter()
        .filter(|&&it| model[it].default.is_none());
    let given = given.map(|&it| model[it].name.ident());
    quote! {
        /// A machine that follows `chart`, and has not started. No hook runs.
        #[must_use]
        #vis fn new(chart: &#chart<#arguments>, #params) -> Self {
            Self(__rt::live::Live::new(&chart.0, <#compiled>::__root_cells(#(#given),*)))
        }

        /// The machine, with calls that also report to `observer`.
        #[must_use]
        #vis fn observed<'__borrow, __Observer: __rt::Observer + ?::core::marker::Sized>(&'__borrow mut self, observer: &'__borrow mut __Observer) -> #observed<'__borrow, #arguments __Observer> {
            #observed(self, observer)
        }
    }
}

/// The calls that run the `machine`.
fn drivers(live: &Live<'_>, machine: &TokenStream, observer: &TokenStream) -> TokenStream {
    let Live { code, model, .. } = live;
    let vis = &model.header.vis;
    let compiled: TokenStream = code.names.machine();
    let Params { declared, passed } = &code.signature.public;
    let result: TokenStream = api::result_with(code, &model.type_name("LiveStep"));
    let call = |start: TokenStream| quote!(<#compiled>::__live(&mut #machine, __rt::live::Start::#start, #observer, #passed));
    let driver = |Driver {
                      name, doc, leading, ..
                  }: Driver| {
        let lifetimes = (name == "handle").then_some(&code.signature.event_lifetimes);
        let given: &TokenStream = &leading.passed;
        let call: TokenStream = call(match name.as_str() {
            "start" => quote!(Start),
            "stop" => quote!(Stop),
            "handle" => quote!(Handle(#given)),
            _ if given.is_empty() => quote!(Tick(1)),
            _ => quote!(Tick(#given)),
        });
        let name: Ident = format_ident!("{name}");
        let leading: &TokenStream = &leading.declared;
        quote!(#[doc = #doc] #[inline] #vis fn #name<#lifetimes>(&mut self, #leading #declared) -> #result { #call })
    };
    let drivers = api::drivers(code).into_iter().map(driver);
    let chart: Ident = model.type_name("Chart");
    let arguments: &TokenStream = &code.names.generics.arguments;
    let [send, switch] = [quote!(Send(__event)), quote!(Switch(&chart.0))].map(call);
    quote! {
        #(#drivers)*

        /// Offers the event with this name, which has no payload. It gives `None` if the chart has no such event.
        #vis fn send(&mut self, name: &__rt::str, #declared) -> __rt::Option<#result> {
            let __event = #machine.event_named(name)?;
            __rt::Some(#send)
        }

        /// Follows `chart` from now on. States that keep their path stay active, those that are gone exit, and
        /// where that leaves a state with no active child, its initial one enters.
        #vis fn switch_to(&mut self, chart: &#chart<#arguments>, #declared) -> #result { #switch }
    }
}

/// The calls that run no hook.
fn questions(live: &Live<'_>) -> TokenStream {
    let Live { code, model, .. } = live;
    let runtime = code.names.runtime;
    let vis = &model.header.vis;
    let step = &code.signature.step_type;
    let mut output: TokenStream = quote! {
        /// The graph of the chart that it follows.
        #[must_use]
        #vis fn graph(&self) -> #runtime::Graph<'_> { self.0.graph() }
        /// The name of the active leaf; with regions, of the deepest state that holds all active leaves.
        #[must_use]
        #vis fn state(&self) -> &__rt::str { self.0.state() }
        /// Whether a state with this name or path is active.
        #[must_use]
        #vis fn is_in(&self, state: &__rt::str) -> __rt::bool { self.0.is_in(state) }
        /// The names of the active states in written order, parents first, without the root.
        #vis fn active(&self) -> impl ::core::iter::Iterator<Item = &__rt::str> { self.0.active() }
        /// Whether the machine has reached its end, or has been stopped.
        #[must_use]
        #vis fn is_finished(&self) -> __rt::bool { self.0.is_finished() }
        /// The time until the nearest timer is due, if any is running.
        #[must_use]
        #vis fn next_deadline(&self) -> __rt::Option<#step> { self.0.deadline(false) }
    };
    if let Some(signals) = &model.signals {
        let ty: TokenStream = enum_type(model, signals, "Signal").0;
        output.extend(quote! {
            /// Latches a signal until the end of the next tick, or for as long as it lasts. A later one of its kind replaces it.
            #[inline]
            #vis fn signal(&mut self, signal: #ty) { self.0.signal(signal); }
        });
    }
    if !model.tags.is_empty() {
        let ty: Ident = model.type_name("Tag");
        output.extend(quote! {
            /// Whether an active state has the tag.
            #[must_use]
            #vis fn has_tag(&self, tag: #ty) -> __rt::bool { self.0.has_tag(tag as __rt::usize) }
        });
    }
    if !model.requests.is_empty() {
        let ty: Ident = model.type_name("Request");
        output.extend(quote! {
            /// Makes a request, or renews it. One that the chart lacks stays idle.
            #vis fn request(&mut self, request: #ty) -> __rt::Status { self.0.request(request as __rt::usize) }
            /// Withdraws a request.
            #vis fn cancel(&mut self, request: #ty) { self.0.cancel(request as __rt::usize); }
            /// Where a request stands, as of the last tick.
            #[must_use]
            #vis fn status(&self, request: #ty) -> __rt::Status { self.0.status(request as __rt::usize) }
        });
    }
    output.extend(views::methods_with(model, |view, fields| {
        let ids = &model[view.state].fields;
        let indices = ids.iter().map(|it| number(it.0));
        let cells = ids.iter().zip(fields).map(|(&id, name)| live.field_cell(id, &tokens::one(name.clone())));
        let method: Ident = format_ident!("{}", if view.mutability.is_some() { "fields_mut" } else { "fields" });
        let name: &Ident = &view.name;
        let (found, otherwise) = match view.state {
            ROOT => (quote!(#name { #(#fields),* }), quote!(__rt::impossible())),
            _ => (quote!(__rt::Some(#name { #(#fields),* })), quote!(__rt::None)),
        };
        quote!(match self.0.#method([#(#indices),*]) { __rt::Some([#(#cells),*]) => #found, _ => #otherwise })
    }));
    output
}
