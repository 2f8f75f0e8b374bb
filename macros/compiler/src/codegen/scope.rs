//! The names that the user's code sees, and that code as expressions and statements.

use proc_macro2::{Delimiter, Ident, TokenStream};

use super::{Gen, number, private};
use crate::model::generated;
use crate::model::{Code, Construct, Effect, FieldId, Piece, ROOT, StateId};
use crate::names;
use crate::plan::Member;
use crate::quote::{Quote, Tokens, quote, quote_spanned};
use crate::syntax::Passing;
use crate::tokens::{self, Mentions};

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

/// The states that some code asks about with `is_in!`.
pub(super) fn tests_in(each: impl FnOnce(&mut dyn FnMut(Piece<'_>))) -> Vec<StateId> {
    let mut tests = Vec::new();
    each(&mut |piece| match piece {
        Piece::Code(code) => tests.extend(&code.tests),
        Piece::In(state) => tests.push(state),
        Piece::Origin(_) => {}
    });
    tests.sort_unstable();
    tests.dedup();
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

impl Gen<'_, '_> {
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
        tests.iter().map(bind).collect()
    }

    /// The fields that code at `at` sees.
    pub(super) fn visible(&self, at: &At) -> Vec<FieldId> {
        self.model
            .visible_fields(at.state)
            .into_iter()
            .filter(|&field| !at.hides(&self.model[field].name.ident()))
            .collect()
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
            .collect();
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
