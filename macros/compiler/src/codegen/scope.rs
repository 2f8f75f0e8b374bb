//! Private methods, and the names that the user's code sees inside them.

use proc_macro2::{Delimiter, Ident, TokenStream};

use super::{Gen, attributes, number, private};
use crate::lists::{Bag, Gather, sort_unique};
use crate::model::{Code, Cond, Construct, Effect, FieldId, Piece, ROOT, StateId, Target};
use crate::names::{self, generated};
use crate::plan::Member;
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
    aliased: bool,
    /// The type of `__call`.
    pub call: Tokens,
    /// The event's type, and the lifetimes in it.
    pub event: Tokens,
    pub event_lifetimes: Tokens,
}

/// A place where the user's code runs.
#[derive(Clone)]
pub(super) struct At {
    pub state: StateId,
    /// Whether the clock's step is in scope.
    pub ticks: bool,
    /// Names that patterns have bound, which hide fields and parameters.
    pub bound: Vec<Ident>,
}

impl At {
    pub fn new(state: StateId, ticks: bool) -> Self {
        Self {
            state,
            ticks,
            bound: Vec::new(),
        }
    }

    pub fn with(&self, names: &[Ident]) -> Self {
        Self {
            bound: [&self.bound[..], names].concat(),
            ..self.clone()
        }
    }

    pub fn hides(&self, name: &Ident) -> bool {
        self.bound.contains(name)
    }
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

/// The states that some code asks about with `is_in!`.
pub(super) fn tests_in(each: impl FnOnce(&mut dyn FnMut(Piece<'_>))) -> Vec<StateId> {
    let mut tests = Vec::new();
    each(&mut |piece| match piece {
        Piece::Code(code) => tests.extend(&code.tests),
        Piece::In(state) => tests.push(state),
        Piece::Origin(_) => {}
    });
    sort_unique(&mut tests);
    tests
}

/// Adds the names that a piece uses.
pub(super) fn mention(mentions: &mut Mentions, piece: Piece<'_>) {
    match piece {
        Piece::Code(code) => mentions.add(&code.tokens),
        Piece::Origin(origin) => mentions.insert(names::unraw(&origin.variable)),
        Piece::In(_) => {}
    }
}

/// An expression in a form that can end a block, where `if a { 1 } else { 2 } + 3` would be read
/// as two statements. Others stay bare, since parentheses would take the blame for a wrong type.
pub(super) fn as_operand(expression: &TokenStream) -> Tokens {
    let mut found = expression.clone().into_iter();
    let first = found.next();
    let is_block = ["if", "match", "unsafe", "loop", "const"]
        .iter()
        .any(|word| tokens::is_word(first.as_ref(), word))
        || [Delimiter::Brace, Delimiter::None]
            .into_iter()
            .any(|kind| tokens::is_group(first.as_ref(), kind));
    match first.filter(|_| is_block && found.next().is_some()) {
        Some(first) => quote_spanned!(names::ours_at(first.span())=> (#expression)),
        None => expression.quoted(),
    }
}

/// Generated code that rustc blames on the last of `bound`, since a borrow that one of those names
/// holds is all that can be wrong with it.
pub(super) fn blamed_on(bound: &[Ident], code: Tokens) -> Tokens {
    match bound.last() {
        Some(name) => Tokens::located_at(code, name.span()),
        None => code,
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
            (signature.event, signature.event_lifetimes) = self.enum_type(events, "Event");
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
        let action = model
            .actions
            .as_ref()
            .map_or(quote!(()), |actions| self.enum_type(actions, "Action").0);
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
            bound.put_all(
                transition
                    .trigger
                    .pattern()
                    .iter()
                    .flat_map(|pattern| pattern.bindings.clone()),
            );
            bound.put_all(transition.guard.iter().flat_map(of_guard));
            transition.target.each_target(&mut |target| match target {
                Target::If { branches, .. } => {
                    bound.put_all(branches.iter().flat_map(|(cond, _)| of_guard(cond)))
                }
                Target::Match { arms, .. } => {
                    for (pattern, guard, _) in arms {
                        bound.put_all(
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

    /// Gives the parameters their own names, where private methods use others.
    pub(super) fn bind_params(&self, at: &At) -> Tokens {
        let mut output = Tokens::new();
        for (index, param) in self.model.header.params.iter().enumerate() {
            if (self.signature.aliased || param.pattern.is_some()) && !at.hides(&param.name) {
                let (pattern, inner) = (
                    (param.pattern.as_ref()).map_or_else(|| param.name.quoted(), Quote::quoted),
                    private("param", index),
                );
                let lend = matches!(param.passing, Passing::Mutable(_)).then(|| quote!(&mut *));
                output.extend(quote!(let #pattern = #lend #inner;));
            }
        }
        if let Some((name, _)) = self
            .model
            .clock
            .step
            .as_ref()
            .filter(|(name, _)| self.signature.aliased && at.ticks && !at.hides(name))
        {
            let inner = &self.signature.elapsed;
            output.extend(quote!(let #name = #inner;));
        }
        output
    }

    /// Answers each `is_in!`. That comes first, since the fields will borrow the states.
    pub(super) fn bind_tests(&self, tests: &[StateId]) -> Tokens {
        let bind = |&state: &StateId| {
            let (name, active) = (
                generated::is_in(state, proc_macro2::Span::call_site()),
                self.is_active(state),
            );
            quote!(let #name = #active;)
        };
        tests.iter().map(bind).gather()
    }

    /// The fields that code at `at` sees.
    pub(super) fn visible(&self, at: &At) -> Vec<FieldId> {
        self.model
            .visible_fields(at.state)
            .into_iter()
            .filter(|&field| !at.hides(&self.model[field].name.ident()))
            .gather()
    }

    pub(super) fn bind_root_fields(&self, fields: &[FieldId]) -> Tokens {
        let names = fields
            .iter()
            .filter(|&&field| self.model[field].state == ROOT)
            .map(|&field| self.model[field].name.ident());
        quote!(#(let #names = &mut self.#names;)*)
    }

    /// Brings into scope all that the user's code sees at `at`.
    pub(super) fn prelude(&self, at: &At, tests: &[StateId]) -> Tokens {
        let fields = self.visible(at);
        let mut output = self.bind_tests(tests);
        output.extend(Tokens::join(&[
            self.bind_params(at),
            self.bind_root_fields(&fields),
        ]));
        let stored = fields
            .iter()
            .filter(|&&field| self.model[field].state != ROOT);
        let bindings: Vec<_> = stored
            .map(|&field| {
                (
                    self.model[field].state,
                    Member::Field(field),
                    self.model[field].name.ident().quoted(),
                )
            })
            .gather();
        output
            .extend(self.bind_members(&bindings, &blamed_on(&at.bound, quote!(&mut self.__state))));
        output
    }

    /// An expression, from which `return` gives its value.
    pub(super) fn expression(&self, code: &Code) -> Tokens {
        let tokens = &code.tokens;
        if tokens::has_word(tokens.clone(), "return") {
            quote!((|| #tokens)())
        } else {
            as_operand(tokens)
        }
    }

    /// Effects as statements. A block that could `return` gets a closure, unless it is `last` in a
    /// function of its own.
    pub(super) fn effects<'e>(
        &self,
        effects: impl IntoIterator<Item = &'e Effect>,
        last: bool,
    ) -> Tokens {
        let mut effects = effects.into_iter().peekable();
        let mut output = Tokens::new();
        while let Some(effect) = effects.next() {
            output.extend(match effect {
                Effect::Run(code) => self.block(code, last && effects.peek().is_none()),
                Effect::Action(action) => {
                    let action = self.construct(action, &self.model.action_path());
                    // The value may itself use `raise!`, which needs the call too.
                    quote!({ let __action = #action; __call.act(__action); })
                }
                Effect::Raise(event) => {
                    let event = self.construct(event, &self.model.event_path());
                    quote!({ let __event = #event; __call.raise(__event); })
                }
            });
        }
        output
    }

    pub(super) fn block(&self, code: &Code, last: bool) -> Tokens {
        let block = &code.tokens;
        let may_return = !last && {
            let mentions = Mentions::of(block);
            mentions.calls_macro || mentions.has("return")
        };
        if may_return {
            quote!((|| #block)();)
        } else {
            quote!(#block;)
        }
    }

    fn construct(&self, made: &Construct, path: &TokenStream) -> Tokens {
        match made {
            Construct::Rust(code) | Construct::Variant(_, code) => self.expression(code),
            Construct::Data(name, fields) => {
                let variant = name.ident();
                let fields = fields.iter().map(|(field, value)| {
                    let (member, value) = (
                        field
                            .text
                            .parse()
                            .map_or_else(|_| field.ident().quoted(), number),
                        self.owned(value),
                    );
                    quote!(#member: #value)
                });
                quote!(#path::#variant { #(#fields),* })
            }
        }
    }
}
