//! Brings into scope what a piece sees: parameters, fields, arguments and the payload.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::Live;
use crate::live::catalogue::Entry;
use crate::live::piece::{Argument, GivenTo};
use crate::model::{FieldId, TransitionId, Trigger, Type, generated};
use crate::names::{self, Name};
use crate::rust::entry::owned;
use crate::rust::names::{number, numbered};
use crate::rust::user_code::{Asked, At, touch};
use crate::rust::{event, used};
use crate::tokens;

/// What a piece answers if the call cannot go on.
pub fn cut() -> TokenStream {
    quote!(__rt::live::CUT)
}

/// All that `entry` sees but the names of patterns and the payload. With `is_real` off, the values are
/// stand-ins, for code that is never run.
pub fn prelude(live: &Live<'_>, entry: &Entry, is_real: bool) -> TokenStream {
    let code = live.code;
    let piece = &entry.piece;
    let bound: Vec<Ident> = piece.place.bound.iter().map(|it| it.name.clone()).collect();
    let at = At {
        bound: &bound,
        ..At::state(piece.place.state, piece.ticks(code.plan)).of(piece.place.block)
    };
    let mut output = TokenStream::new();
    let mut parameters: Vec<Asked> = Vec::new();
    let mut questions = (0..).map(number);
    for (block, asked) in piece.asked(code.plan) {
        let (name, ty, answer): (Ident, TokenStream, TokenStream) = match asked {
            Asked::Parameter(_) => {
                parameters.extend((block == at.written_in).then_some(asked));
                continue;
            }
            Asked::In(state) => (
                generated::is_in(state, Span::call_site()),
                quote!(__rt::bool),
                quote!(is_in),
            ),
            Asked::Elapsed(timer) if timer.in_ticks => (
                generated::elapsed(timer, Span::call_site()),
                quote!(__rt::u32),
                quote!(ticks_in),
            ),
            Asked::Elapsed(timer) => (
                generated::elapsed(timer, Span::call_site()),
                code.signature.step_type.clone(),
                quote!(time_in),
            ),
        };
        let question = questions.next();
        output.extend(match is_real {
            true => quote!(let #name: #ty = __storage.#answer(__chart, __piece.asked[#question]);),
            false => quote!(let #name: #ty = __rt::missing();),
        });
    }
    parameters.sort_unstable();
    if at.ticks {
        let (step, ty) = (&code.signature.elapsed, &code.signature.step_type);
        let value: TokenStream = if is_real {
            quote!(__work.step)
        } else {
            quote!(__rt::missing())
        };
        let touched: TokenStream = touch(&tokens::lone_name(step));
        output.extend(quote!(let #step: #ty = #value; #touched));
    }
    for (place, argument) in piece.arguments.iter().enumerate() {
        output.extend(bind_argument(place, argument, is_real));
    }
    output.extend(fields(live, entry, at, is_real));
    output.extend([
        code.bind_params(at),
        used::bind_parameters(code, at, &parameters),
        code.reveal_fields(at, &entry.fields),
    ]);
    output
}

fn bind_argument(place: usize, argument: &Argument, is_real: bool) -> TokenStream {
    let name: Ident = generated::given(place);
    let probe: Ident = numbered("probe", place);
    let index = number(place);
    let given: TokenStream = if is_real {
        quote!(__given[#index])
    } else {
        quote!(__rt::missing())
    };
    let value: TokenStream = match (argument.seen_as, argument.given_to) {
        (_, GivenTo::Rust) if !is_real => quote!(&#probe),
        (Type::Int, _) => quote!(__rt::operand::Number::<__rt::operand::Whole>::new(#given)),
        (Type::Number, _) => quote!(__rt::operand::Number::<__rt::operand::Real>::new(#given)),
        (Type::Bool, _) => quote!(__rt::live::is_true(#given)),
        (Type::Text, GivenTo::Exposed) if is_real => quote!(__piece.text(#index)),
        (Type::Text, GivenTo::Exposed) => quote!(""),
        (Type::Text, _) => quote!(__rt::live::text(#given)),
    };
    quote!(let #name = #value;)
}

fn fields(live: &Live<'_>, entry: &Entry, at: At<'_>, is_real: bool) -> TokenStream {
    let local = |field: FieldId| live.code.named(at, field).2;
    if !is_real || entry.fields.is_empty() {
        let locals = entry.fields.iter().map(|&it| local(it));
        let types = entry.fields.iter().map(|&it| &live.model[it].ty);
        return quote!(#(let #locals: &mut #types = __rt::missing();)*);
    }
    let cut: TokenStream = cut();
    let taken: Vec<FieldId> = entry.piece.takes(live.code.plan);
    let mut takes = TokenStream::new();
    let mut patterns: Vec<TokenStream> = Vec::new();
    for &field in &entry.fields {
        let local: TokenStream = local(field);
        if !taken.contains(&field) {
            patterns.push(live.field_cell(field, &local));
            continue;
        }
        let owned: TokenStream = owned(field);
        let cell: TokenStream = live.field_cell(field, &quote!(mut #owned));
        takes.extend(quote!(let #cell = #owned.take() else { break '__piece #cut }; let #local = &mut #owned;));
        patterns.push(owned);
    }
    quote!(let __rt::Some([#(#patterns),*]) = __storage.lend(__chart, __piece) else { break '__piece #cut }; #takes)
}

/// The payload that a piece looks at.
pub struct Payload {
    pub pattern: TokenStream,
    /// The `Option` that it is in.
    pub place: TokenStream,
    /// An `Option` of it or, if the linker has said so, of a clone.
    pub taken: TokenStream,
    /// The names that the pattern binds.
    pub names: Vec<Ident>,
}

impl Payload {
    fn new(
        pattern: TokenStream,
        names: Vec<Ident>,
        trigger: Option<&Trigger>,
        is_signal: bool,
    ) -> Self {
        let (place, taken) = match trigger {
            Some(Trigger::Error(_)) => (quote!(__work.error), quote!(__work.take_error(__piece))),
            _ if is_signal => (
                quote!(__storage.signals[__work.signal]),
                quote!(__storage.take_signal(__work.signal, __piece)),
            ),
            _ => (quote!(__work.event), quote!(__work.take_event(__piece))),
        };
        Self {
            pattern,
            place,
            taken,
            names,
        }
    }

    /// That of a transition, under its own pattern.
    pub fn of_transition(live: &Live<'_>, id: TransitionId) -> Self {
        let trigger: &Trigger = &live.model[id].trigger;
        let names: Vec<Ident> = live.code.plan.payload_names(id).to_vec();
        let Trigger::Signal(pattern) = trigger else {
            return Self::new(
                event::pattern(live.model, trigger.pattern()),
                names,
                Some(trigger),
                false,
            );
        };
        let path: Ident = live.model.type_name("Signal");
        let alternatives = pattern.alternatives.iter().map(|one| {
            let (name, payload) = (one.name.ident(), event::payload(one));
            quote!(#path::#name #payload)
        });
        Self::new(quote!(#(#alternatives)|*), names, None, true)
    }

    /// That of a variant, with each of some members bound to a name.
    pub fn of_members(
        live: &Live<'_>,
        (variant, is_signal): (&Name, bool),
        members: Vec<(String, Ident)>,
    ) -> Self {
        let path: TokenStream = if is_signal {
            tokens::one(live.model.type_name("Signal"))
        } else {
            live.model.event_path()
        };
        let variant: Ident = variant.ident();
        let (members, names): (Vec<String>, Vec<Ident>) = members.into_iter().unzip();
        let members = members.iter().map(|it| match it.parse() {
            Ok(index) => tokens::one(number(index)),
            Err(_) => tokens::one(names::ident(it, Span::call_site())),
        });
        Self::new(
            quote!(#path::#variant { #(#members: #names,)* .. }),
            names.clone(),
            None,
            is_signal,
        )
    }

    /// The one that a file's accessors read in a piece, if they do.
    pub fn of_file(live: &Live<'_>, entry: &Entry) -> Option<Self> {
        let mut members: Vec<String> = entry
            .piece
            .payload(live.code.plan)
            .iter()
            .map(|it| it.variable.to_string())
            .collect();
        members.sort_unstable();
        members.dedup();
        let (variant, is_signal) = entry.payload.as_ref().filter(|_| !members.is_empty())?;
        let member = |name: &String| {
            (
                name.trim_start_matches("__payload_").to_owned(),
                format_ident!("{name}"),
            )
        };
        Some(Self::of_members(
            live,
            (variant, *is_signal),
            members.iter().map(member).collect(),
        ))
    }

    /// The answer of `body`, with the names in scope, or 0 if the payload does not fit. Inside the guard
    /// of a `match`, they have their own types and yet nothing moves.
    pub fn read(&self, body: &TokenStream) -> TokenStream {
        let Self { place, .. } = self;
        let pattern: TokenStream = crate::rust::user_code::without_mut_lint(&self.pattern);
        let touched: TokenStream = touch(&self.names);
        quote!({
            let __payload = #place.take();
            let mut __read = __rt::None;
            match __payload {
                __rt::Some(#pattern) if __read.is_none() && { #touched __read = __rt::Some(#body); false } => __rt::impossible(),
                _ => {}
            }
            #place = __payload;
            __read.unwrap_or(0)
        })
    }

    /// The answer of `body`, which owns the names.
    pub fn take(&self, body: &TokenStream) -> TokenStream {
        let Self { taken, .. } = self;
        let pattern: TokenStream = crate::rust::user_code::without_mut_lint(&self.pattern);
        let touched: TokenStream = touch(&self.names);
        let cut: TokenStream = cut();
        quote!((match #taken { __rt::Some(#pattern) => { #touched #body } _ => #cut }))
    }
}
