//! The public methods that make and drive a machine, with and without an observer.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::generics::{enum_generics, enum_type};
use super::names::number;
use super::signature::Params;
use super::types::{Slot, slots};
use super::user_code::{UserCode, value_of};
use crate::model::{Model, ROOT};
use crate::steps::Routine;

/// A public method that runs the machine.
pub struct Driver {
    pub name: String,
    pub doc: String,
    /// The routine behind it.
    pub routine: Routine,
    /// Its parameters before the machine's own.
    pub leading: Params,
}

/// `start`, `stop`, `tick` and `handle`.
pub fn drivers(code: &UserCode<'_>) -> Vec<Driver> {
    let driver = |name: &str, routine: Routine, leading: Params, doc: &str| Driver {
        name: name.to_owned(),
        doc: doc.to_owned(),
        routine,
        leading,
    };
    let doc =
        "Enters the initial states, unless the machine is running. A finished one starts afresh.";
    let mut drivers = vec![driver("start", Routine::Start, Params::default(), doc)];
    let doc = "Exits every state. The machine is then finished.";
    drivers.push(driver("stop", Routine::Stop, Params::default(), doc));
    let doc = "Advances timers, checks polled transitions and runs `tick` hooks. A new machine starts first.";
    drivers.push(driver(
        "tick",
        Routine::Tick,
        code.signature.public_step.clone(),
        doc,
    ));
    if code.model.events.is_some() {
        let event = Params::one(&quote!(event), &code.signature.event);
        let doc =
            "Offers an event to the active states, innermost first. A new machine starts first.";
        drivers.push(driver("handle", Routine::Handle, event, doc));
    }
    drivers
}

impl Driver {
    /// The method, which runs `machine` and reports to `probe`.
    pub fn print(
        &self,
        code: &UserCode<'_>,
        machine: &TokenStream,
        probe: &TokenStream,
    ) -> TokenStream {
        let doc = &self.doc;
        let vis = &code.model.header.vis;
        let name = format_ident!("{}", self.name);
        let lifetimes = self
            .routine
            .takes_event()
            .then_some(&code.signature.event_lifetimes);
        let mut params = self.leading.clone();
        params.push(code.signature.public.clone());
        let Params { declared, passed } = params;
        let step = step_type(code.model);
        let inner = code.names.routine(self.routine);
        let finish = step_of_call(code.model);
        quote! {
            #[doc = #doc]
            #[inline]
            #vis fn #name<#lifetimes>(&mut self, #declared) -> #step {
                let mut __call = __rt::Call::new(#probe);
                #machine.#inner(&mut __call, #passed);
                __call.#finish()
            }
        }
    }
}

/// The method that turns a call into its step.
pub fn step_of_call(model: &Model) -> TokenStream {
    match model.actions {
        Some(_) => quote!(action_step),
        None => quote!(step),
    }
}

/// `NameStep`, with its arguments.
pub fn step_type(model: &Model) -> TokenStream {
    let name = model.type_name("Step");
    let arguments = model
        .actions
        .as_ref()
        .map(|it| enum_generics(model, it).arguments);
    quote!(#name<#arguments>)
}

/// `NameStep` and `NameObserved`.
pub fn types(code: &UserCode<'_>) -> Vec<TokenStream> {
    let model = code.model;
    let runtime = code.names.runtime;
    let vis = &model.header.vis;
    let [step, observed] = ["Step", "Observed"].map(|suffix| model.type_name(suffix));
    let mut generics = None;
    let mut ty = quote!(#runtime::Step);
    if let Some(actions) = &model.actions {
        let action = enum_type(model, actions, "Action").0;
        let capacity = number(code.plan.action_capacity);
        let declared = enum_generics(model, actions).declared;
        generics = Some(crate::tokens::ours_where(&declared, &|word| {
            word != "$crate"
        }));
        ty = quote!(#runtime::ActionStep<#action, #capacity>);
    }
    let declared = &code.names.generics.declared;
    let predicates = &code.names.generics.predicates;
    let machine = code.names.machine();
    vec![
        quote! {
            /// What one call of the machine did.
            #vis type #step<#generics> = #ty;
        },
        quote! {
            /// The machine with an observer, which is told what each call does.
            #vis struct #observed<'__borrow, #declared __Observer: ?::core::marker::Sized> where #predicates {
                machine: &'__borrow mut #machine,
                observer: &'__borrow mut __Observer,
            }
        },
    ]
}

/// `new`, the drivers and `observed`.
pub fn methods(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let mut params = TokenStream::new();
    let mut defaults = TokenStream::new();
    let mut members = TokenStream::new();
    for field in model[ROOT].fields.iter().map(|&field| &model[field]) {
        let name = field.name.ident();
        let ty = &field.ty;
        match field.default.as_ref().map(|it| value_of(ty, it)) {
            Some(default) => defaults.extend(quote!(let #name: #ty = #default;)),
            None => params.extend(quote!(#name: #ty,)),
        }
        members.extend(quote!(#name,));
    }
    for Slot { name, empty, .. } in slots(code.storage) {
        members.extend(quote!(#name: #empty,));
    }
    let constant = defaults.is_empty().then(|| quote!(const));
    let drivers = drivers(code).into_iter();
    let drivers = drivers.map(|driver| driver.print(code, &quote!(self), &quote!(())));
    let vis = &model.header.vis;
    let states = code.names.storage_enum(None);
    let observed = model.type_name("Observed");
    let arguments = &code.names.generics.arguments;
    quote! {
        /// A machine that has not started. No hook runs.
        #[must_use]
        #[inline]
        #vis #constant fn new(#params) -> Self {
            #defaults
            Self { __state: #states::__New, #members }
        }

        #(#drivers)*

        /// The machine, with calls that also report to `observer`. Plain calls pay nothing for this.
        #[must_use]
        #[inline]
        #vis fn observed<'__borrow, __Observer: __rt::Observer + ?::core::marker::Sized>(
            &'__borrow mut self,
            observer: &'__borrow mut __Observer,
        ) -> #observed<'__borrow, #arguments __Observer> {
            #observed { machine: self, observer }
        }
    }
}

/// An `impl` for `NameObserved` with `drivers`, which report to `probe`.
pub fn observed_impl(code: &UserCode<'_>, drivers: &[Driver], probe: &TokenStream) -> TokenStream {
    let declared = &code.names.generics.declared;
    let arguments = &code.names.generics.arguments;
    let predicates = &code.names.generics.predicates;
    let observed = code.model.type_name("Observed");
    let drivers = drivers
        .iter()
        .map(|it| it.print(code, &quote!(self.machine), probe));
    let allowed = super::attributes::many_arguments(code.model);
    quote! {
        #allowed
        impl<#declared __Observer: __rt::Observer + ?::core::marker::Sized> #observed<'_, #arguments __Observer> where #predicates {
            #(#drivers)*
        }
    }
}

/// The drivers of `NameObserved`, and `Default` if `new` takes nothing.
pub fn impls(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let machine = code.names.machine();
    let probe = quote!(__rt::Watch(<#machine>::GRAPH, &mut *self.observer));
    let mut output = observed_impl(code, &drivers(code), &probe);
    let mut fields = model[ROOT].fields.iter();
    if fields.all(|&it| model[it].default.is_some()) {
        let default = quote!(
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        );
        output.extend(code.names.implement(&quote!(__rt::Default), &default));
    }
    output
}
