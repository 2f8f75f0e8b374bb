//! The public methods that make and drive a machine, with and without an observer.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::generics::{Parts, enum_type, generics_of};
use super::names::number;
use super::signature::Params;
use super::types::{Slot, slots};
use super::user_code::{UserCode, value_of};
use super::{flow, kept, signal, verify};
use crate::model::{Flow, Model, ROOT};
use crate::plan::Plan;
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
        let Params {
            declared,
            mut passed,
        } = params;
        let takes_state: bool = self.routine == Routine::StartIn;
        if takes_state {
            passed = code.signature.public.passed.clone();
        }
        let mut result = result_type(code);
        let keyword = flow::keyword(code.model.flow());
        // A step that holds actions says so itself, unless it is inside another type.
        let is_wrapped =
            code.model.actions.is_some() && code.plan.kept.is_some() && code.model.error.is_none();
        let must_use = (is_wrapped && !takes_state).then(
            || quote!(#[must_use = "a step holds the actions that the caller must carry out"]),
        );
        let (mut run, mut result_value) = run(
            code,
            machine,
            self.routine,
            &passed,
            &code.signature.public.passed,
        );
        if takes_state {
            let runtime = code.names.runtime;
            let prelude: TokenStream = verify::before_start_in(code);
            run = quote!(#prelude #run);
            result = quote!(::core::result::Result<#result, #runtime::verify::NeedsValue>);
            result_value = quote!(__rt::Ok(#result_value));
        }
        quote! {
            #[doc = #doc]
            #[inline]
            #must_use
            #vis #keyword fn #name<#lifetimes>(&mut self, #declared) -> #result {
                let mut __call = __rt::Call::new(#probe);
                #run
                #result_value
            }
        }
    }
}

/// Statements that run `routine` on `machine` as the public `__call`, and then an expression for its result.
/// `args` are the routine's arguments, and `again` are the machine's parameters alone.
pub fn run(
    code: &UserCode<'_>,
    machine: &TokenStream,
    routine: Routine,
    args: &TokenStream,
    again: &TokenStream,
) -> (TokenStream, TokenStream) {
    let call = |routine: Routine, args: &TokenStream| {
        let name = code.names.routine(routine);
        let wait = flow::after_call(Flow {
            fails: false,
            ..code.flow(routine)
        });
        quote!(#machine.#name(&mut __call, #args) #wait)
    };
    let mut first = call(routine, args);
    if routine == Routine::Tick && code.flow(routine).awaits && code.model.signals.is_some() {
        // A tick whose future is dropped has had its signals, as one that fails has.
        let slots = signal::slots(code.model).into_iter().map(|slot| slot.name);
        let name = code.names.routine(routine);
        first = quote!({
                  let __guard = __rt::UnlessDone(&mut *#machine, |__machine| { #(__machine.#slots = __rt::None;)* });
                  let __result = __guard.0.#name(&mut __call, #args).await;
                  __guard.done();
                  __result
        });
    }
    let step = step_of_call(code);
    let error = &code.model.error;
    let invariants: Option<TokenStream> = code.model.has_invariants().then(|| {
        let check: TokenStream = call(Routine::Invariants, again);
        quote!(if ::core::cfg!(debug_assertions) { #check; })
    });
    if !code.flow(routine).fails {
        return (
            quote!(#first; #invariants),
            flow::succeed(code.model.flow(), step),
        );
    }
    let mut run = quote!(let __result = #first;);
    if let Some(recovery) = routine.recovery(code.plan) {
        let recover = call(recovery, &quote!(__error, #again));
        run.extend(quote!(let __result: __rt::Result<(), #error> = match __result { __rt::Err(__error) => { __rt::rarely(); #recover } __rt::Ok(()) => __rt::Ok(()) };));
    }
    run.extend(invariants.map(|check| quote!(if __result.is_ok() { #check })));
    let runtime = code.names.runtime;
    let failure = match code.model.actions {
        Some(_) => quote!(#runtime::Failed { error: __error, step: #step }),
        None => quote!(__error),
    };
    (
        run,
        quote!(match __result { __rt::Ok(()) => __rt::Ok(#step), __rt::Err(__error) => __rt::Err(#failure) }),
    )
}

/// An expression that turns `__call` into its step.
fn step_of_call(code: &UserCode<'_>) -> TokenStream {
    let step = match code.model.actions {
        Some(_) => quote!(__call.action_step()),
        None => quote!(__call.step()),
    };
    let machine = code.names.machine();
    match code.plan.kept {
        Some(_) => {
            quote!({ let __refused = __call.refused.take().map(<#machine>::__from_kept); __rt::defer_step(#step, __refused) })
        }
        None => step,
    }
}

/// The generics of `NameStep`: those of the actions, and of the events if it can hold one.
pub fn step_generics(plan: &Plan<'_>) -> Parts {
    let model = plan.model;
    let enums = model
        .actions
        .iter()
        .chain(model.events.iter().filter(|_| plan.kept.is_some()));
    let types = enums.flat_map(|it| {
        it.variants
            .iter()
            .map(|variant| &variant.payload)
            .chain(&it.external)
    });
    Parts::new(&generics_of(model, types))
}

/// What a public call returns.
pub fn result_type(code: &UserCode<'_>) -> TokenStream {
    result_with(code, &code.model.type_name("Step"))
}

/// The same, with the step that is called `name`.
pub fn result_with(code: &UserCode<'_>, name: &proc_macro2::Ident) -> TokenStream {
    let arguments = step_generics(code.plan).arguments;
    let step = quote!(#name<#arguments>);
    let runtime = code.names.runtime;
    match (&code.model.error, &code.model.actions) {
        (None, _) => step,
        (Some(error), None) => quote!(::core::result::Result<#step, #error>),
        (Some(error), Some(_)) => {
            quote!(::core::result::Result<#step, #runtime::Failed<#error, #step>>)
        }
    }
}

/// The type `name` of a step with room for so many actions.
pub fn step_alias(code: &UserCode<'_>, name: &proc_macro2::Ident, room: usize) -> TokenStream {
    let model = code.model;
    let runtime = code.names.runtime;
    let vis = &model.header.vis;
    let generics =
        crate::tokens::ours_where(&step_generics(code.plan).declared, &|word| word != "$crate");
    let mut ty = quote!(#runtime::Step);
    if let Some(actions) = &model.actions {
        let action = enum_type(model, actions, "Action").0;
        let capacity = number(room);
        ty = quote!(#runtime::ActionStep<#action, #capacity>);
    }
    if code.plan.kept.is_some() {
        let event = kept::event_type(model);
        ty = quote!(#runtime::DeferStep<#ty, #event>);
    }
    quote! {
        /// What one call of the machine did.
        #vis type #name<#generics> = #ty;
    }
}

/// `NameStep` and `NameObserved`.
pub fn types(code: &UserCode<'_>) -> Vec<TokenStream> {
    let model = code.model;
    let vis = &model.header.vis;
    let [step, observed] = ["Step", "Observed"].map(|suffix| model.type_name(suffix));
    let declared = &code.names.generics.declared;
    let predicates = &code.names.generics.predicates;
    let machine = code.names.machine();
    vec![
        step_alias(code, &step, code.signature.room.actions),
        quote! {
            /// The machine with an observer, which is told what each call does.
            #vis struct #observed<'__borrow, #declared __Observer: ?::core::marker::Sized> where #predicates {
                machine: &'__borrow mut #machine,
                observer: &'__borrow mut __Observer,
            }
        },
    ]
}

/// The parameters of `new`, and statements that give each other field of the root its default.
pub fn root_fields(model: &Model) -> [TokenStream; 2] {
    let mut params = TokenStream::new();
    let mut defaults = TokenStream::new();
    for field in model[ROOT].fields.iter().map(|&field| &model[field]) {
        let name = field.name.ident();
        let ty = &field.ty;
        match field.default.as_ref().map(|it| value_of(model, ty, it)) {
            Some(default) => defaults.extend(quote!(let #name: #ty = #default;)),
            None => params.extend(quote!(#name: #ty,)),
        }
    }
    [params, defaults]
}

/// The drivers, and `start_in` if the machine has it.
fn own_drivers(code: &UserCode<'_>) -> Vec<Driver> {
    drivers(code)
        .into_iter()
        .chain(verify::start_in(code))
        .collect()
}

/// `new`, the drivers and `observed`.
pub fn methods(code: &UserCode<'_>) -> TokenStream {
    let model = code.model;
    let [params, defaults] = root_fields(model);
    let names = model[ROOT]
        .fields
        .iter()
        .map(|&field| model[field].name.ident());
    let mut members = quote!(#(#names,)*);
    for Slot { name, empty, .. } in slots(code.storage) {
        members.extend(quote!(#name: #empty,));
    }
    let constant = (defaults.is_empty() || model.header.is_const).then(|| quote!(const));
    let drivers = own_drivers(code).into_iter();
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
    let mut output = observed_impl(code, &own_drivers(code), &probe);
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
