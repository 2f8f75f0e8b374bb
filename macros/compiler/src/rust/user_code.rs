//! The user's code as expressions and statements, with the names that it sees.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::names::{Names, number, numbered};
use super::signature::{Method, Signature};
use super::storage::{Binding, Storage};
use super::{flow, operand, used};
use crate::model::{
    Code, Cond, Construct, Effect, FieldId, Flow, Model, Origin, OriginKind, Piece, ROOT, StateId,
    Timer, TransitionId, Trigger, Type, generated,
};
use crate::names::{self, Name};
use crate::plan::Plan;
use crate::steps::{Program, Routine};
use crate::syntax::{HOST, Param, Passing, UseId};
use crate::{steps, tokens};

/// Prints the user's code of one machine.
pub struct UserCode<'p> {
    pub model: &'p Model,
    pub plan: &'p Plan<'p>,
    pub names: &'p Names<'p>,
    pub storage: &'p Storage<'p>,
    pub signature: Signature,
    /// Whether a state has a field that is no scalar.
    pub has_large_states: bool,
    /// The routines that can fail or await.
    flows: BTreeMap<Routine, Flow>,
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
    /// Whether the fields are in `__lent`, since their states are not active yet.
    pub is_lent: bool,
    pub written_in: UseId,
}

impl<'p> At<'p> {
    /// A place with no bound names.
    pub fn state(state: StateId, ticks: bool) -> Self {
        let bound = &[];
        Self {
            state,
            ticks,
            bound,
            is_lent: false,
            written_in: HOST,
        }
    }

    /// A place in a transition.
    pub fn transition(model: &Model, id: TransitionId, bound: &'p [Ident]) -> Self {
        let trigger = &model[id].trigger;
        Self {
            state: model[id].source,
            ticks: trigger.is_polled() || matches!(trigger, Trigger::Link { .. }),
            bound,
            is_lent: matches!(trigger, Trigger::Initial),
            written_in: model[id].written_in,
        }
    }

    /// The same place, for code of a use.
    pub fn of(self, written_in: UseId) -> Self {
        Self { written_in, ..self }
    }
}

/// What must be worked out before some code runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    /// `is_in!`
    In(StateId),
    /// `elapsed!`
    Elapsed(Timer),
    /// A parameter, by its place.
    Parameter(usize),
}

/// The states that some code asks about.
pub fn states_asked(each: impl FnOnce(&mut dyn FnMut(Piece<'_>))) -> Vec<Asked> {
    let mut asked = Vec::new();
    each(&mut |piece| note_asked(piece, &mut asked));
    asked.sort_unstable();
    asked.dedup();
    asked
}

fn note_asked(piece: Piece<'_>, asked: &mut Vec<Asked>) {
    match piece {
        Piece::Code(code) => {
            asked.extend(code.tests.iter().copied().map(Asked::In));
            asked.extend(code.timers.iter().copied().map(Asked::Elapsed));
            asked.extend(code.parameters.iter().copied().map(Asked::Parameter));
            for (_, cond) in &code.conditions {
                cond.each_piece(&mut |piece| note_asked(piece, asked));
            }
        }
        Piece::In(state) => asked.push(Asked::In(state)),
        Piece::Origin(&Origin {
            kind: OriginKind::Elapsed(timer),
            ..
        }) => asked.push(Asked::Elapsed(timer)),
        Piece::Origin(origin) => asked.extend(origin.parameter.map(Asked::Parameter)),
    }
}

/// The tokens of some code, with each named condition written out.
fn written_out(model: &Model, code: &Code) -> TokenStream {
    if code.conditions.is_empty() {
        return code.tokens.clone();
    }
    tokens::map_words(&code.tokens, &|word| {
        let (_, cond) = code
            .conditions
            .iter()
            .find(|(name, _)| tokens::is_word(Some(word), &name.to_string()))?;
        let value = super::condition::truth(model, cond);
        Some(quote!((#value)))
    })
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

/// An expression, from which `return` gives its value. It stays a place, and keeps its temporaries,
/// unless it has that word.
pub fn expression(model: &Model, code: &Code) -> TokenStream {
    let tokens = written_out(model, code);
    match tokens::has_word(tokens.clone(), "return") {
        true => flow::apart(model, code.flow, &quote!(_), as_operand(&tokens)),
        false => as_operand(&tokens),
    }
}

/// The same for a value of type `ty`, where a `return` may also hide in a macro. The closure also
/// keeps a `todo!()` from making the generated code after it unreachable.
pub fn value_of(model: &Model, ty: &TokenStream, code: &Code) -> TokenStream {
    let value = as_operand(&written_out(model, code));
    let first = code.tokens.clone().into_iter().next();
    let panics = ["todo", "unimplemented", "unreachable", "panic"];
    let panics = panics.iter().any(|it| tokens::is_word(first.as_ref(), it));
    match panics || tokens::may_return(&code.tokens) {
        true => flow::apart(model, code.flow, ty, value),
        false => value,
    }
}

/// A block as a statement. One that could `return` gets a closure, unless it is `last` in a function
/// of its own. Under `if true`, one that always panics does not make what follows unreachable.
pub fn block(model: &Model, code: &Code, last: bool) -> TokenStream {
    let block = written_out(model, code);
    if last && model.error.is_none() {
        return quote!(#block;);
    }
    if last || !tokens::may_return(&block) {
        return quote!(if true { #block; });
    }
    if code.flow == Flow::PLAIN {
        return quote!(if true { (|| #block)(); });
    }
    let call = flow::apart(model, code.flow, &quote!(()), quote!(#block;));
    quote!(#call;)
}

/// Statements that count as a use of `names`, which the user did not bind at this place and need not
/// use there.
pub fn touch<'n>(names: impl IntoIterator<Item = &'n Ident>) -> TokenStream {
    let names = names
        .into_iter()
        .filter(|name| !name.to_string().starts_with('_'));
    quote!(#(let _ = #names;)*)
}

/// A pattern whose variables are changed only after they have been bound again, and so must not be
/// reported as `mut` for nothing.
pub fn without_mut_lint(pattern: &TokenStream) -> TokenStream {
    match tokens::has_word(pattern.clone(), "mut") {
        true => tokens::ours_where(pattern, &|word| word == "mut"),
        false => pattern.clone(),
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
            signature: Signature::new(storage.plan, storage.names, program),
            flows: steps::flows(storage.plan, program),
            has_large_states: storage
                .model
                .fields
                .iter()
                .any(|it| it.state != ROOT && !it.is_scalar),
        }
    }

    /// Whether a routine can fail or await.
    pub fn flow(&self, routine: Routine) -> Flow {
        self.flows.get(&routine).copied().unwrap_or_default()
    }

    /// A private method with `body`.
    pub fn method(&self, method: Method, body: &TokenStream) -> TokenStream {
        self.signature.method(self.model, method, body)
    }

    /// The name under which a parameter or a field is bound at `at`. Where a pattern hides it, that is
    /// the macro's own.
    pub fn local(&self, at: At<'_>, name: &Ident) -> Ident {
        match at.bound.contains(name) || self.model.hidden.contains(&names::unraw(name)) {
            true => tokens::ours(name),
            false => name.clone(),
        }
    }

    /// Follows such a binding, and gives the user's code `name` unless a pattern has hidden it.
    fn reveal(&self, at: At<'_>, name: &Ident, is_ours: bool, lends: bool) -> TokenStream {
        if at.bound.contains(name) {
            return TokenStream::new();
        }
        let mut output = TokenStream::new();
        if is_ours || self.model.hidden.contains(&names::unraw(name)) {
            let ours = tokens::ours(name);
            let lend = lends.then(|| quote!(&mut *));
            output = quote!(let mut #name = #lend #ours;);
        }
        output.extend(touch([name]));
        output
    }

    /// The same for those of `fields` that the code can name.
    pub fn reveal_fields(&self, at: At<'_>, fields: &[FieldId]) -> TokenStream {
        let named = self
            .model
            .uses_machines()
            .then(|| self.model.named_fields(at.state, at.written_in));
        let reveal = |&field: &FieldId| {
            let name = self.model.field_name(field, at.written_in);
            let local = self.local(at, &name);
            let lent = (!self.is_hosts_own(at, field))
                .then(|| self.named(at, field).2)
                .into_iter();
            let reveal = self.reveal(at, &name, false, true);
            quote!(#(let #local = &mut *#lent;)* #reveal)
        };
        fields
            .iter()
            .filter(|it| named.as_ref().is_none_or(|named| named.contains(it)))
            .map(reveal)
            .collect()
    }

    /// Whether both the code and the field are the host's. Any other field is first bound under a name of ours.
    pub fn is_hosts_own(&self, at: At<'_>, field: FieldId) -> bool {
        self.model[at.written_in].block == HOST && self.model[field].written_in == HOST
    }

    /// Gives the host's code its parameters by their own names, where private methods use others.
    pub fn bind_params(&self, at: At<'_>) -> TokenStream {
        let mut output = TokenStream::new();
        if self.model[at.written_in].block != HOST {
            return output;
        }
        for (index, param) in self.model.header.params.iter().enumerate() {
            if param.pattern.is_some() || self.signature.is_numbered {
                output.extend(self.bind_param(at, param, &numbered("param", index)));
            } else if self.signature.is_ours(&param.name) {
                output.extend(self.reveal(
                    at,
                    &param.name,
                    true,
                    matches!(param.passing, Passing::Mutable(_)),
                ));
            }
        }
        output.extend(self.bind_step(at, HOST));
        output
    }

    /// Binds the names of a parameter to `value`.
    pub fn bind_param(&self, at: At<'_>, param: &Param, value: &Ident) -> TokenStream {
        let lends = matches!(param.passing, Passing::Mutable(_));
        let is_hidden = |word: &str| {
            word == "mut"
                || self.model.hidden.contains(word)
                || at.bound.iter().any(|it| it == word)
        };
        let pattern = tokens::ours_where(&param.as_pattern(), &is_hidden);
        let lend = lends.then(|| quote!(&mut *));
        let names = param
            .names()
            .into_iter()
            .map(|it| self.reveal(at, &it, false, lends));
        quote!(let #pattern = #lend #value; #(#names)*)
    }

    /// Gives the clock's step the name that it has in `block`.
    pub fn bind_step(&self, at: At<'_>, block: UseId) -> Option<TokenStream> {
        let name = self.model[block].step.as_ref().filter(|_| at.ticks)?;
        if !self.signature.is_numbered {
            return self
                .signature
                .is_ours(name)
                .then(|| self.reveal(at, name, true, false));
        }
        let local = self.local(at, name);
        let elapsed = &self.signature.elapsed;
        let reveal = self.reveal(at, name, false, false);
        Some(quote!(let #local = #elapsed; #reveal))
    }

    /// Answers each `is_in!` and `elapsed!`. That comes first, since the fields will borrow the states.
    pub fn bind_states(&self, at: At<'_>, asked: &[Asked]) -> TokenStream {
        let states = quote!(self.__state);
        let bind = |asked: Asked| match asked {
            Asked::In(state) => {
                let name = generated::is_in(state, Span::call_site());
                let active = self.storage.any_active(&[state], &states);
                quote!(let #name = #active;)
            }
            Asked::Elapsed(timer) => {
                let name = generated::elapsed(timer, Span::call_site());
                let time = self.storage.member(timer.state, timer.into(), &states);
                match timer.in_ticks {
                    true => quote!(let #name = #time.as_ticks();),
                    false => quote!(let #name = #time.elapsed();),
                }
            }
            Asked::Parameter(_) => TokenStream::new(),
        };
        used::with_arguments(self.model, at, asked)
            .into_iter()
            .map(bind)
            .collect()
    }

    /// The fields of the states around `at`: the root's, and the others.
    pub fn visible(&self, at: At<'_>) -> (Vec<FieldId>, Vec<FieldId>) {
        let fields = self.model.visible_fields(at.state).into_iter();
        fields.partition(|&field| self.model[field].state == ROOT)
    }

    /// Binds fields of the root.
    pub fn bind_root_fields(&self, at: At<'_>, fields: &[FieldId]) -> TokenStream {
        let bind = |&field: &FieldId| {
            let name = self.model[field].name.ident();
            let local = self.named(at, field).2;
            quote!(let #local = &mut self.#name;)
        };
        fields.iter().map(bind).collect()
    }

    /// The binding of any other field.
    pub fn named(&self, at: At<'_>, field: FieldId) -> Binding {
        let name = match self.is_hosts_own(at, field) {
            true => self.local(at, &self.model[field].name.ident()),
            false => numbered("lent", field.0),
        };
        self.storage.field(field, name)
    }

    /// Brings into scope all that the user's code sees at `at`.
    pub fn prelude(&self, at: At<'_>, asked: &[Asked]) -> TokenStream {
        if at.is_lent {
            let fields = self.model.visible_fields(at.state);
            let locals = fields.iter().map(|&it| self.named(at, it).2);
            let places = (0..fields.len()).map(number);
            let params = self.bind_params(at);
            let arguments = used::bind_parameters(self, at, asked);
            let revealed = self.reveal_fields(at, &fields);
            return quote!(#params #(let #locals = &mut *__lent.#places;)* #arguments #revealed);
        }
        let (of_root, stored) = self.visible(at);
        let mut output = self.bind_states(at, asked);
        output.extend(self.bind_params(at));
        if !of_root.is_empty() {
            output.extend([
                self.bind_root_fields(at, &of_root),
                self.reveal_fields(at, &of_root),
            ]);
        }
        if !stored.is_empty() {
            let bindings: Vec<Binding> = stored.iter().map(|&it| self.named(at, it)).collect();
            let states = blamed_on(at.bound, quote!(&mut self.__state));
            output.extend(self.storage.bind(&bindings, &states));
        }
        output.extend([
            used::bind_parameters(self, at, asked),
            self.reveal_fields(at, &stored),
        ]);
        output
    }

    /// `code` in a function of its own, if the states may be large. An unoptimised build gives every
    /// temporary of a function its own stack, and each new value of the states is one. rustc
    /// blames a wrong borrow in a closure on its first tokens, so those are shown at `span`.
    pub fn in_own_frame(&self, span: Span, flow: Flow, code: TokenStream) -> TokenStream {
        let span = Span::call_site().located_at(span);
        let error = &self.model.error;
        match flow {
            _ if !self.has_large_states || flow.awaits => code,
            Flow::PLAIN => quote_spanned!(span=> __rt::apart(|| { #code })),
            _ => quote_spanned!(span=> __rt::apart(|| __rt::Ok::<_, #error>({ #code }))?),
        }
    }

    /// An effect as a statement. `last` is as for [`block`].
    pub fn effect(&self, effect: &Effect, last: bool) -> TokenStream {
        match effect {
            Effect::Run(code) => block(self.model, code, last),
            Effect::Set(variable, value) => {
                let OriginKind::Field(field) = variable.kind else {
                    return TokenStream::new();
                };
                let field = &self.model[field];
                let value =
                    operand::for_variable(self.model, field.variable.unwrap_or(Type::Bool), value);
                let ty = &field.ty;
                let variable = &variable.variable;
                quote!({ let __value: #ty = #value; *#variable = __value; })
            }
            Effect::Call(call) => {
                let call = operand::call(self.model, call);
                quote!(let _ = #call;)
            }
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

    /// An action or an event, whose enum is at `path`.
    pub fn construct(&self, made: &Construct, path: &TokenStream) -> TokenStream {
        match made {
            Construct::Rust(code) | Construct::Variant(_, code) => {
                value_of(self.model, &quote!(_), code)
            }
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
