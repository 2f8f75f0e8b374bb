//! What generated methods take, and how one calls another.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::generics::enum_type;
use super::names::{number, numbered};
use super::user_code::touch;
use super::{Names, attributes, flow, kept};
use crate::model::{Flow, Model, StateId};
use crate::plan::{Plan, let_names};
use crate::steps::{Program, Room};
use crate::syntax::{Param, Passing};
use crate::{names, tokens};

/// Parameters as a function declares them, and as it passes them on. Each ends with a comma.
#[derive(Clone, Default)]
pub struct Params {
    /// With their types.
    pub declared: TokenStream,
    /// As arguments.
    pub passed: TokenStream,
}

impl Params {
    /// One parameter that is passed on by its name.
    pub fn one(name: &impl ToTokens, ty: &impl ToTokens) -> Self {
        Self {
            declared: quote!(#name: #ty,),
            passed: quote!(#name,),
        }
    }

    /// Adds `others` at the end.
    pub fn push(&mut self, others: Self) {
        self.declared.extend(others.declared);
        self.passed.extend(others.passed);
    }
}

/// The parameters of one machine.
#[derive(Default)]
pub struct Signature {
    /// As the user wrote them, for public methods.
    pub public: Params,
    /// The clock's step, for public methods.
    pub public_step: Params,
    /// For private methods.
    pub private: Params,
    /// Their names there.
    pub private_names: Vec<Ident>,
    /// The clock's step, for private methods.
    pub step: Params,
    /// The clock's step as a value: 1 where there is no clock.
    pub elapsed: TokenStream,
    /// The type of that value.
    pub step_type: TokenStream,
    /// A pattern somewhere binds a parameter's name, so private methods use other names, and each
    /// piece of the user's code gets the real ones back.
    aliased: bool,
    /// The machine has code of another, which must not see the parameters. Private methods then number them.
    pub is_numbered: bool,
    /// Statements that use each private parameter, and the step, so that none is reported as unused.
    pub touched: TokenStream,
    step_touched: TokenStream,
    /// The type of `__call`.
    call: TokenStream,
    /// The alias that shortens that type, if one can.
    pub call_alias: TokenStream,
    /// What it has room for.
    pub room: Room,
    /// The event's type.
    pub event: TokenStream,
    /// The lifetimes in it.
    pub event_lifetimes: TokenStream,
}

/// A private method that takes the call and the parameters.
pub struct Method {
    pub name: Ident,
    /// The state whose lint attributes it carries.
    pub state: StateId,
    /// Whether it takes the clock's step.
    pub ticks: bool,
    /// Whether rustc must inline it.
    pub inlined: bool,
    /// Whether its other parameters name the event's type.
    pub names_event: bool,
    /// Those parameters, each with its comma.
    pub extra: TokenStream,
    /// The type that it gives, or nothing.
    pub gives: TokenStream,
    /// Whether it can fail or await.
    pub flow: Flow,
}

impl Method {
    /// A method that takes and returns nothing more.
    pub fn new(name: Ident, state: StateId) -> Self {
        Self {
            name,
            state,
            ticks: false,
            inlined: false,
            names_event: false,
            extra: TokenStream::new(),
            gives: TokenStream::new(),
            flow: Flow::PLAIN,
        }
    }
}

/// A copy of a parameter that is passed by value. A missing `Copy` is shown at its type.
pub fn copied(param: &Param, place: TokenStream) -> TokenStream {
    let first = param.ty.clone().into_iter().next();
    let span = names::ours_at(first.map_or(param.name.span(), |first| first.span()));
    let place = tokens::located(place, span);
    quote_spanned!(span=> __rt::Parameter::copied(&#place))
}

/// Whether any pattern binds the name of a parameter or of the clock's step.
fn hides_a_parameter(plan: &Plan<'_>) -> bool {
    let model = plan.model;
    let payloads = model.transition_ids().flat_map(|id| plan.payload_names(id));
    let mut bound: Vec<Ident> = payloads.cloned().collect();
    let arms = plan.matches.iter().flat_map(|one| &one.arms);
    bound.extend(arms.clone().flat_map(|arm| tokens::bindings(arm.pattern)));
    let guards = plan
        .conditions
        .iter()
        .map(|one| one.cond)
        .chain(arms.flat_map(|arm| arm.guard));
    bound.extend(
        guards
            .filter(|it| it.binds())
            .flat_map(let_names)
            .map(|it| it.name),
    );
    let params = model.header.params.iter().map(|param| &param.name);
    let mut names = params.chain(model.clock.step.iter().map(|(name, _)| name));
    names.any(|name| bound.contains(name) || model.hidden.contains(&names::unraw(name)))
}

/// A parameter's name in a public method. clippy reports any use of a name such as `_world`.
pub fn public_name(name: &Ident) -> Ident {
    match name.to_string().starts_with('_') {
        true => tokens::ours(name),
        false => name.clone(),
    }
}

impl Signature {
    /// The parameters of the machine that `program` runs.
    pub fn new(plan: &Plan<'_>, names: &Names<'_>, program: &Program) -> Self {
        let model = plan.model;
        let mut signature = Self {
            aliased: hides_a_parameter(plan),
            is_numbered: model.uses_machines(),
            elapsed: quote!(1),
            step_type: quote!(__rt::u32),
            event: quote!(()),
            room: program.room,
            ..Self::default()
        };
        for (index, param) in model.header.params.iter().enumerate() {
            let name = match param.pattern.is_some() || signature.is_numbered {
                true => numbered("param", index),
                false => signature.private_name(&param.name),
            };
            signature.touched.extend(touch([&name]));
            let mut private = Params::one(&name, &param.ty);
            match &param.passing {
                // A named lifetime would let the first hook keep the borrow for good.
                Passing::Mutable(referent) => private.declared = quote!(#name: &mut #referent,),
                Passing::Value => {
                    let copy = copied(param, quote!(#name));
                    private.passed = quote!(#copy,);
                }
                Passing::Shared(_) => {}
            }
            signature.private.push(private);
            signature.private_names.push(name);
            signature
                .public
                .push(Params::one(&public_name(&param.name), &param.ty));
        }
        if let Some((name, ty)) = &model.clock.step {
            let private = match signature.is_numbered {
                true => quote::format_ident!("__step"),
                false => signature.private_name(name),
            };
            signature.step_touched = touch([&private]);
            signature.elapsed = quote!(#private);
            signature.public_step = Params::one(&public_name(name), ty);
            signature.step = Params::one(&signature.elapsed, ty);
            signature.step_type = ty.clone();
        }
        if let Some(events) = &model.events {
            (signature.event, signature.event_lifetimes) = enum_type(model, events, "Event");
        }

        let action = model.actions.as_ref();
        let action = action.map_or(quote!(()), |it| enum_type(model, it, "Action").0);
        let raised = if model.raises {
            &signature.event
        } else {
            &quote!(())
        };
        let sizes = [
            program.room.actions,
            program.room.queue,
            usize::from(program.notes_what_is_new()) * model.lanes.len(),
            plan.acting_initials.len(),
        ];
        let kept = kept::ty(plan, names);
        let sizes = sizes.map(number);
        let arguments = quote!(#action, #raised, #kept, #(#sizes),*);
        let borrows = model.raises && !signature.event_lifetimes.is_empty();
        if model.header.generics.params.is_empty() && !borrows {
            signature.call = quote!(__Call<impl __rt::Probe>);
            signature.call_alias = quote!(type __Call<__Probe> = __rt::Call<__Probe, #arguments>;);
        } else {
            signature.call = quote!(__rt::Call<impl __rt::Probe, #arguments>);
        }
        signature
    }

    /// Whether private methods have this parameter as the macro's own name.
    pub fn is_ours(&self, name: &Ident) -> bool {
        self.aliased || name.to_string().starts_with('_')
    }

    fn private_name(&self, name: &Ident) -> Ident {
        match self.is_ours(name) {
            true => tokens::ours(name),
            false => name.clone(),
        }
    }

    /// A private method with `body`.
    pub fn method(&self, model: &Model, method: Method, body: &TokenStream) -> TokenStream {
        let Method {
            name, extra, flow, ..
        } = method;
        let returns = flow::returns(model, flow, &method.gives);
        let keyword = flow::keyword(flow);
        // Unoptimised, all that is forced inline would share one stack frame.
        let inline = match method.inlined {
            true => quote!(#[cfg_attr(not(debug_assertions), inline(always))]),
            false => quote!(#[inline]),
        };
        let lints = attributes::lints_around(model, method.state);
        let lifetimes = &self.event_lifetimes;
        let has_lifetimes = (method.names_event || model.raises) && !lifetimes.is_empty();
        let generics = has_lifetimes.then(|| quote!(<#lifetimes>));
        let step = method.ticks.then_some(&self.step.declared);
        let step_touched = method.ticks.then_some(&self.step_touched);
        let touched = &self.touched;
        let call = &self.call;
        let params = &self.private.declared;
        quote! {
            #inline #lints #keyword fn #name #generics(&mut self, __call: &mut #call, #extra #step #params) #returns { #step_touched #touched #body }
        }
    }

    /// A call of a private method, with `extra` arguments that each end in a comma.
    pub fn invoke(
        &self,
        name: &Ident,
        ticks: bool,
        extra: &TokenStream,
        flow: Flow,
    ) -> TokenStream {
        self.invoke_on(&quote!(self), name, ticks, extra, flow)
    }

    /// The same for another expression than `self`.
    pub fn invoke_on(
        &self,
        machine: &TokenStream,
        name: &Ident,
        ticks: bool,
        extra: &TokenStream,
        flow: Flow,
    ) -> TokenStream {
        let after = flow::after_call(flow);
        let step = ticks.then_some(&self.step.passed);
        let args = &self.private.passed;
        quote!(#machine.#name(__call, #extra #step #args) #after)
    }
}
