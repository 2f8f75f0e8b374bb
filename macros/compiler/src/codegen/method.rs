//! Private methods: what each takes, and how one calls another.

use proc_macro2::Ident;

use super::{Gen, attributes, number, private};
use crate::model::{Cond, StateId, Target};
use crate::names::{self};
use crate::quote::{Quote, Tokens, quote, quote_spanned};
use crate::syntax::{Param, Passing};
use crate::tokens::{self, Mentions};

/// The parameters as each kind of function declares and passes them. Each list ends with a comma.
#[derive(Default)]
pub(super) struct Signature {
    /// As the user wrote them, for public methods.
    pub public: Tokens,
    pub public_args: Tokens,
    pub public_step: Tokens,
    pub public_step_arg: Tokens,
    /// For private methods.
    pub params: Tokens,
    pub args: Tokens,
    pub step: Tokens,
    pub step_arg: Tokens,
    /// The clock's step as a value: 1 where there is no clock.
    pub elapsed: Tokens,
    /// A pattern somewhere binds a parameter's name, so private methods use other names, and each
    /// piece of the user's code gets the real ones back.
    pub aliased: bool,
    /// The type of `__call`.
    pub call: Tokens,
    /// The event's type, and the lifetimes in it.
    pub event: Tokens,
    pub event_lifetimes: Tokens,
}

/// How firmly a method is inlined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inline {
    /// The optimiser decides.
    Hint,
    /// It has one caller, or must vanish for the tick to cost what a hand-written one does.
    Always,
    /// Each call is to become a copy that knows its constant arguments.
    Fanned,
}

/// A private method that takes the call and the parameters.
pub(super) struct Method {
    pub name: Ident,
    /// Whose lint attributes it carries.
    pub state: StateId,
    pub ticks: bool,
    pub inline: Inline,
    /// Its const generics.
    pub constants: Tokens,
    pub takes_event: bool,
    /// Further parameters, each with its comma.
    pub extra: Tokens,
    pub returns: Tokens,
}

impl Method {
    pub fn new(name: Ident, state: StateId) -> Self {
        Self {
            name,
            state,
            ticks: false,
            inline: Inline::Hint,
            constants: Tokens::new(),
            takes_event: false,
            extra: Tokens::new(),
            returns: Tokens::new(),
        }
    }
}

/// A copy of a parameter that is passed by value. A missing `Copy` is shown at its type.
pub(super) fn copied(param: &Param, place: &Tokens) -> Tokens {
    let span = names::ours_at(
        param
            .ty
            .clone()
            .into_iter()
            .next()
            .map_or(param.name.span(), |first| first.span()),
    );
    let place = Tokens::located_at(*place, span);
    quote_spanned!(span=> __rt::Parameter::copied(&#place))
}

impl Gen<'_, '_> {
    pub(super) fn signature(&self) -> Signature {
        let model = self.model;
        let mut signature = Signature {
            aliased: self.hides_a_parameter(),
            elapsed: quote!(1),
            ..Signature::default()
        };
        for (index, param) in model.header.params.iter().enumerate() {
            let (name, ty) = (&param.name, &param.ty);
            let inner = if signature.aliased || param.pattern.is_some() {
                private("param", index)
            } else {
                name.clone()
            };
            // A named lifetime would let the first hook keep the borrow for good.
            let lent = if let Passing::Mutable(referent) = &param.passing {
                quote!(&mut #referent)
            } else {
                ty.quoted()
            };
            signature.public.extend(quote!(#name: #ty,));
            signature.public_args.extend(quote!(#name,));
            signature.params.extend(quote!(#inner: #lent,));
            let arg = if matches!(param.passing, Passing::Value) {
                copied(param, &quote!(#inner))
            } else {
                quote!(#inner)
            };
            signature.args.extend(quote!(#arg,));
        }
        if let Some((name, ty)) = &model.clock.step {
            let inner = if signature.aliased {
                private("step", 0)
            } else {
                name.clone()
            };
            (signature.public_step, signature.public_step_arg) =
                (quote!(#name: #ty,), quote!(#name,));
            (signature.step, signature.step_arg, signature.elapsed) =
                (quote!(#inner: #ty,), quote!(#inner,), quote!(#inner));
        }
        if let Some(events) = &model.events {
            let (ty, lifetimes) = super::generics::enum_type(self.model, events, "Event");
            signature.event = quote!(#ty);
            signature.event_lifetimes = quote!(#lifetimes);
        }
        let aliasable = model.header.generics.params.is_empty()
            && (!model.raises || signature.event_lifetimes.is_empty());
        signature.call = if aliasable {
            quote!(__Call<impl __rt::Probe>)
        } else {
            self.call_type(&quote!(impl __rt::Probe), &signature.event)
        };
        signature
    }

    pub(super) fn call_type(&self, probe: &Tokens, event: &Tokens) -> Tokens {
        let model = self.model;
        let action = model.actions.as_ref().map_or(quote!(()), |actions| {
            crate::quote::Quote::quoted(
                &super::generics::enum_type(self.model, actions, "Action").0,
            )
        });
        let (event, queue) = if model.raises {
            (*event, model.limits.queue)
        } else {
            (quote!(()), 0)
        };
        let lanes = if self.tracks_entries {
            model.lanes.len()
        } else {
            0
        };
        let sizes = [
            self.plan.action_capacity,
            queue,
            lanes,
            self.completions.len(),
        ]
        .map(number);
        quote!(__rt::Call<#probe, #action, #event, #(#sizes),*>)
    }

    pub(super) fn call_alias(&self) -> Tokens {
        if !Mentions::of(&self.signature.call.stream()).has("__Call") {
            return Tokens::new();
        }
        let ty = self.call_type(&quote!(__Probe), &self.signature.event);
        quote!(type __Call<__Probe> = #ty;)
    }

    fn hides_a_parameter(&self) -> bool {
        let model = self.model;
        let mut bound: Vec<Ident> = Vec::new();
        let of_guard = |guard: &Cond| -> Vec<Ident> {
            if guard.binds() {
                super::guard::bindings(guard)
            } else {
                Vec::new()
            }
        };
        for transition in &model.transitions {
            bound.extend(
                transition
                    .trigger
                    .pattern()
                    .iter()
                    .flat_map(|pattern| pattern.bindings.clone()),
            );
            bound.extend(transition.guard.iter().flat_map(of_guard));
            transition.target.each_target(&mut |target| match target {
                Target::If { branches, .. } => {
                    bound.extend(branches.iter().flat_map(|(cond, _)| of_guard(cond)))
                }
                Target::Match { arms, .. } => {
                    for (pattern, guard, _) in arms {
                        bound.extend(
                            tokens::bindings(pattern.clone())
                                .into_iter()
                                .chain(guard.iter().flat_map(of_guard)),
                        );
                    }
                }
                _ => {}
            });
        }
        let mut names = model
            .header
            .params
            .iter()
            .map(|param| &param.name)
            .chain(model.clock.step.iter().map(|(name, _)| name));
        names.any(|name| bound.contains(name))
    }

    pub(super) fn method(&self, method: Method, body: Tokens) -> Tokens {
        let Method {
            name,
            state,
            ticks,
            inline,
            constants,
            takes_event,
            extra,
            returns,
        } = method;
        let Signature {
            call,
            params,
            step,
            event,
            event_lifetimes,
            ..
        } = &self.signature;
        // Unoptimised, everything forced inline shares one stack frame.
        let inline = if inline == Inline::Hint || self.model.states.len() > 256 {
            quote!(#[inline])
        } else if inline == Inline::Fanned || self.model.reloads() {
            // With rules, each state would hold its own copy of every operand.
            quote!(#[cfg_attr(not(debug_assertions), inline(always))])
        } else {
            quote!(#[inline(always)])
        };
        let lints = attributes::print(
            self.model
                .downwards(state)
                .into_iter()
                .flat_map(|above| &self.model[above].attrs)
                .filter(|attr| attributes::is_lint(attr)),
        );
        let lifetimes = (takes_event || self.model.raises).then_some(event_lifetimes);
        let generics = (!constants.is_empty() || lifetimes.is_some_and(|list| !list.is_empty()))
            .then(|| quote!(<#lifetimes #constants>));
        let (event, step) = (
            takes_event.then(|| quote!(mut __event: #event,)),
            ticks.then_some(step),
        );
        quote!(#inline #lints fn #name #generics(&mut self, __call: &mut #call, #event #extra #step #params) #returns { #body })
    }

    /// A call of a private method, with `extra` arguments that each end in a comma.
    pub(super) fn invoke(&self, name: &Ident, ticks: bool, extra: &Tokens) -> Tokens {
        let (step, args) = (
            ticks.then_some(&self.signature.step_arg),
            &self.signature.args,
        );
        quote!(self.#name(__call, #extra #step #args))
    }
}
