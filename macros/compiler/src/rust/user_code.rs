//! The user's code as expressions and statements, with the names that it sees.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::{Names, number, numbered};
use super::operand;
use super::signature::{Method, Signature};
use super::storage::{Binding, Storage};
use crate::model::{Code, Cond, Construct, Effect, FieldId, Model, Piece, ROOT, generated};
use crate::model::{StateId, TransitionId, Trigger};
use crate::names::{self, Name};
use crate::plan::Plan;
use crate::steps::Program;
use crate::syntax::Passing;
use crate::tokens::{self, Mentions};

/// Prints the user's code of one machine.
pub struct UserCode<'p> {
    pub model: &'p Model,
    pub plan: &'p Plan<'p>,
    pub names: &'p Names<'p>,
    pub storage: &'p Storage<'p>,
    pub signature: Signature,
}

/// A place where the user's code runs.
#[derive(Clone, Copy)]
pub struct At<'p> {
    /// The state whose fields it sees.
    pub state: StateId,
    /// Whether the clock's step is in scope.
    pub ticks: bool,
    /// Names that patterns have bound, which hide fields and parameters.
    pub bound: &'p [Ident],
}

impl<'p> At<'p> {
    /// A place with no bound names.
    pub fn state(state: StateId, ticks: bool) -> Self {
        let bound = &[];
        Self {
            state,
            ticks,
            bound,
        }
    }

    /// A place in a transition.
    pub fn transition(model: &Model, id: TransitionId, bound: &'p [Ident]) -> Self {
        let trigger = &model[id].trigger;
        Self {
            state: model[id].source,
            ticks: trigger.is_polled() || matches!(trigger, Trigger::Link { .. }),
            bound,
        }
    }
}

/// The states that some code asks about with `is_in!`.
pub fn states_asked(each: impl FnOnce(&mut dyn FnMut(Piece<'_>))) -> Vec<StateId> {
    let mut states = Vec::new();
    each(&mut |piece| match piece {
        Piece::Code(code) => states.extend(&code.tests),
        Piece::In(state) => states.push(state),
        Piece::Origin(_) => {}
    });
    states.sort_unstable();
    states.dedup();
    states
}

/// An expression in a form that can end a block, where `if a { 1 } else { 2 } + 3` would be read
/// as two statements. Others stay bare, since parentheses would take the blame for a wrong type.
pub fn as_operand(expression: &TokenStream) -> TokenStream {
    let mut found = expression.clone().into_iter();
    let first = found.next();
    let words = ["if", "match", "unsafe", "loop", "const"];
    let is_block = words
        .iter()
        .any(|word| tokens::is_word(first.as_ref(), word))
        || tokens::is_group(first.as_ref(), Delimiter::Brace)
        || tokens::is_group(first.as_ref(), Delimiter::None);
    match first.filter(|_| is_block && found.next().is_some()) {
        Some(first) => quote_spanned!(names::ours_at(first.span())=> (#expression)),
        None => expression.clone(),
    }
}

/// An expression, from which `return` gives its value.
pub fn expression(code: &Code) -> TokenStream {
    let tokens = &code.tokens;
    match tokens::has_word(tokens.clone(), "return") {
        true => quote!((|| #tokens)()),
        false => as_operand(tokens),
    }
}

/// A block as a statement. One that could `return` gets a closure, unless it is `last` in a function
/// of its own.
pub fn block(code: &Code, last: bool) -> TokenStream {
    let block = &code.tokens;
    let may_return = |mentions: Mentions| mentions.calls_macro || mentions.has("return");
    match !last && may_return(Mentions::of(block)) {
        true => quote!((|| #block)();),
        false => quote!(#block;),
    }
}

/// Generated code that rustc blames on the last of `bound`, since a borrow that one of those names
/// holds is all that can be wrong with it.
pub fn blamed_on(bound: &[Ident], code: TokenStream) -> TokenStream {
    match bound.last() {
        Some(name) => tokens::located(code, name.span()),
        None => code,
    }
}

/// A file's name for a member of a payload, which is a number in a tuple.
pub fn payload_member(name: &Name) -> TokenStream {
    match name.text.parse() {
        Ok(index) => number(index).into_token_stream(),
        Err(_) => name.ident().into_token_stream(),
    }
}

impl<'p> UserCode<'p> {
    /// The user's code of the machine that `program` runs.
    pub fn new(storage: &'p Storage<'p>, program: &Program) -> Self {
        Self {
            model: storage.model,
            plan: storage.plan,
            names: storage.names,
            storage,
            signature: Signature::new(storage.plan, program),
        }
    }

    /// A private method with `body`.
    pub fn method(&self, method: Method, body: &TokenStream) -> TokenStream {
        self.signature.method(self.model, method, body)
    }

    /// Gives the parameters their own names, where private methods use others.
    pub fn bind_params(&self, at: At<'_>) -> TokenStream {
        let mut output = TokenStream::new();
        let aliased = self.signature.aliased;
        for (index, param) in self.model.header.params.iter().enumerate() {
            if (aliased || param.pattern.is_some()) && !at.bound.contains(&param.name) {
                let pattern = param.pattern.clone();
                let pattern = pattern.unwrap_or_else(|| param.name.to_token_stream());
                let inner = numbered("param", index);
                let lend = matches!(param.passing, Passing::Mutable(_)).then(|| quote!(&mut *));
                output.extend(quote!(let #pattern = #lend #inner;));
            }
        }
        if let Some((name, _)) = &self.model.clock.step
            && aliased
            && at.ticks
            && !at.bound.contains(name)
        {
            let inner = &self.signature.elapsed;
            output.extend(quote!(let #name = #inner;));
        }
        output
    }

    /// Answers each `is_in!`. That comes first, since the fields will borrow the states.
    pub fn bind_states(&self, asked: &[StateId]) -> TokenStream {
        let bind = |&state: &StateId| {
            let name = generated::is_in(state, Span::call_site());
            let active = self.storage.any_active(&[state], &quote!(self.__state));
            quote!(let #name = #active;)
        };
        asked.iter().map(bind).collect()
    }

    /// The fields that code at `at` sees: the root's, and those of other states.
    pub fn visible(&self, at: At<'_>) -> (Vec<FieldId>, Vec<FieldId>) {
        let fields = self.model.visible_fields(at.state).into_iter();
        let fields = fields.filter(|&it| !at.bound.contains(&self.model[it].name.ident()));
        fields.partition(|&field| self.model[field].state == ROOT)
    }

    /// Brings fields of the root into scope.
    pub fn bind_root_fields(&self, fields: &[FieldId]) -> TokenStream {
        let names = fields.iter().map(|&field| self.model[field].name.ident());
        quote!(#(let #names = &mut self.#names;)*)
    }

    /// The binding of a field to its own name.
    pub fn named(&self, field: FieldId) -> Binding {
        self.storage.field(field, self.model[field].name.ident())
    }

    /// Brings into scope all that the user's code sees at `at`.
    pub fn prelude(&self, at: At<'_>, asked: &[StateId]) -> TokenStream {
        let (of_root, stored) = self.visible(at);
        let mut output = self.bind_states(asked);
        output.extend(self.bind_params(at));
        if !of_root.is_empty() {
            output.extend(self.bind_root_fields(&of_root));
        }
        if !stored.is_empty() {
            let bindings: Vec<Binding> = stored.into_iter().map(|it| self.named(it)).collect();
            let states = blamed_on(at.bound, quote!(&mut self.__state));
            output.extend(self.storage.bind(&bindings, &states));
        }
        output
    }

    /// An effect as a statement. `last` is as for [`block`].
    pub fn effect(&self, effect: &Effect, last: bool) -> TokenStream {
        match effect {
            Effect::Run(code) => block(code, last),
            Effect::Action(action) => {
                let action = self.construct(action, &self.model.action_path());
                // The value may itself use `raise!`, which needs the call too.
                quote!({ let __action = #action; __call.act(__action); })
            }
            Effect::Raise(event) => {
                let event = self.construct(event, &self.model.event_path());
                quote!({ let __event = #event; __call.raise(__event); })
            }
        }
    }

    fn construct(&self, made: &Construct, path: &TokenStream) -> TokenStream {
        match made {
            Construct::Rust(code) | Construct::Variant(_, code) => expression(code),
            Construct::Data(name, fields) => {
                let variant = name.ident();
                let members = fields.iter().map(|(member, _)| payload_member(member));
                let values = fields.iter().map(|(_, it)| operand::owned(self.model, it));
                quote!(#path::#variant { #(#members: #values),* })
            }
        }
    }

    /// A condition that nothing follows, as a `bool` that brings its own names into scope.
    pub fn closed(&self, cond: &Cond, at: At<'_>) -> TokenStream {
        let prelude = self.prelude(at, &states_asked(|visit| cond.each_piece(visit)));
        let value = super::condition::truth(self.model, cond);
        match prelude.is_empty() {
            true => value,
            false => quote!({ #prelude #value }),
        }
    }
}
