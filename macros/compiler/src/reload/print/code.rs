//! The pieces of code that rules combine, each behind its index, and the call of the interpreter.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::host::{holder, value_type};
use crate::lower::rules::compiled_steps;
use crate::model::{Construct, Effect, FieldId, Model, ROOT, Trigger, Value};
use crate::names::unraw;
use crate::plan::Member;
use crate::reload::{Catalogue, Compiled, Keyed, Part, adjustable};
use crate::rust::entry::{self, duplicate, owned};
use crate::rust::names::{number, numbered};
use crate::rust::routine::Printer;
use crate::rust::signature::Method;
use crate::rust::user_code::{At, expression, payload_member, states_asked};
use crate::rust::{UserCode, condition, event, hooks, memory, operand, signal};
use crate::steps::{Routine, Step, Test};

/// A pattern for the `Option` that holds the payload which a piece reads, and that place.
pub fn payload_of<T>(model: &Model, compiled: &Compiled<T>) -> Option<[TokenStream; 2]> {
    match &model[compiled.payload?].trigger {
        Trigger::Signal(pattern) => {
            let only = pattern.alternatives.first()?;
            let name = signal::struct_name(model, &signal::all(model)[only.variant]);
            let payload = event::payload(only);
            let slot = signal::slot_name(only.variant);
            Some([quote!(__rt::Some(#name #payload)), quote!(&self.#slot)])
        }
        other => {
            let pattern = event::pattern(model, other.pattern());
            Some([quote!(__rt::Some(#pattern)), quote!(__event)])
        }
    }
}

/// A `match` on `__index`, with each piece's names in scope for its `body`.
fn by_index<T: Keyed>(
    code: &UserCode<'_>,
    shelf: &[Compiled<T>],
    body: impl Fn(&T) -> TokenStream,
) -> TokenStream {
    let arms = shelf.iter().enumerate().map(|(index, compiled)| {
        let index = number(index);
        let asked = states_asked(|visit| compiled.piece.pieces(visit));
        let prelude = code.prelude(At::state(compiled.state, false), &asked);
        let step = code.model.clock.step.iter().map(|(name, _)| name);
        let step = step.filter(|name| compiled.piece.mentions().has(&unraw(name)));
        let payload = payload_of(code.model, compiled);
        let payload = payload
            .map(|[pattern, place]| quote!(let #pattern = #place else { __rt::impossible() };));
        let body = body(&compiled.piece);
        quote!(#index => {
            #prelude
            #(let __rt::Some(#step) = __elapsed else { __rt::impossible() };)*
            #payload
            let __result = #body;
            __result
        })
    });
    quote!(match __index { #(#arms)* _ => __rt::missing() })
}

/// A method for each kind of piece, and the one that runs the interpreter.
pub fn methods(code: &UserCode<'_>, catalogue: &Catalogue) -> TokenStream {
    let model = code.model;
    let event = &code.signature.event;
    let step = &code.signature.step_type;
    let value = value_type(code.names);
    let method =
        |name: &str, inlined: bool, extra: TokenStream, returns: TokenStream, body: TokenStream| {
            let method = Method {
                inlined,
                names_event: true,
                extra: quote!(#extra __elapsed: __rt::Option<#step>,),
                gives: returns,
                ..Method::new(format_ident!("{name}"), ROOT)
            };
            code.method(method, &body)
        };
    let piece = |name: &str, extra: TokenStream, returns: TokenStream, body: TokenStream| {
        let extra = quote!(__index: __rt::u32, #extra __event: &__rt::Option<#event>,);
        method(name, name == "__operand", extra, returns, body)
    };
    let operands = by_index(code, &catalogue.operands.pieces, |it| {
        operand::with_reference(
            model,
            it,
            |reference| quote!({ let __answer = __with(__rt::operand::Side::new(#reference).value()); __answer }),
        )
    });
    let tests = by_index(code, &catalogue.tests.pieces, |it| {
        condition::truth(model, it)
    });
    let effects = by_index(code, &catalogue.effects.pieces, |it| effect(code, it));
    let values = by_index(code, &catalogue.values.pieces, |(value, class)| {
        let class = numbered("Class", *class);
        let value = match value {
            Value::Rust(written) => expression(model, written),
            Value::Data(data) => operand::owned(model, data),
            Value::Field(..) => quote!(__rt::impossible()),
        };
        quote!(__Value::#class(#value))
    });
    let with = quote!(__with: impl ::core::ops::FnOnce(__rt::operand::Value<'_>) -> __rt::bool,);
    let constants = quote!(__constants: &[__rt::rules::Constant],);
    let state_enum = &code.names.state_enum;
    let noted = quote!(__from: #state_enum, __next: #state_enum,);
    let lanes = number(model.lanes.len());
    let run_params = quote! {
        __start: __rt::rules::Start,
        __event: &mut __rt::Option<#event>,
        __captured: &mut [__rt::Option<#value>],
        __choices: __rt::Option<&mut __rt::Choices<#lanes>>,
    };
    TokenStream::from_iter([
        piece("__operand", with, quote!(__rt::bool), operands),
        piece("__test", TokenStream::new(), quote!(__rt::bool), tests),
        piece("__effect", constants, quote!(()), effects),
        piece("__transfer", TokenStream::new(), value.clone(), values),
        piece("__step", noted, quote!(__rt::bool), steps(code)),
        fill_method(code, catalogue),
        method(
            "__run_rules",
            true,
            run_params,
            quote!(__rt::Option<__rt::bool>),
            run(code),
        ),
    ])
}

/// Hands the machine to the interpreter, with a closure that lends each piece the parameters.
fn run(code: &UserCode<'_>) -> TokenStream {
    let args = &code.signature.private.passed;
    let rest = quote!(__event, __elapsed, #args);
    let state_enum = &code.names.state_enum;
    quote! {
        use __rt::rules::Code as __Code;
        let __rules = __call.probe.rules()?;
        let __starts = __rules.starts(__start);
        if __starts.is_empty() { return __rt::None; }
        let __code = __rt::rules::code(self, __call, __event, #[inline(always)] |__machine, __call, __event, __code| {
            match __code {
                __Code::Compare(__index, __bound) => {
                    return __machine.__operand(__call, __index, #[inline(always)] |__value| __bound.admits(__value), #rest);
                }
                __Code::Operand(__index, __with) => return __machine.__operand(__call, __index, __with, #rest),
                __Code::Test(__index) => return __machine.__test(__call, __index, #rest),
                __Code::Step { index: __index, from: __from, next: __next } => {
                    let [__from, __next] = [__from, __next].map(|__at| (&#state_enum::__ALL)[__at as __rt::usize]);
                    return __machine.__step(__call, __index, __from, __next, #rest);
                }
                __Code::Effect(__index, __constants) => __machine.__effect(__call, __index, __constants, #rest),
                __Code::Value(__index, __to) => *__to = __rt::Some(__machine.__transfer(__call, __index, #rest)),
                __Code::Fill(__index, __fill, __to) => *__to = __machine.__fill(__index, __fill, #args),
            }
            true
        });
        __rt::rules::Run {
            program: &__rules, machine: self, call: __call, event: __event, captured: __captured,
            choices: __choices, urgent: __start.is_urgent(), code: __code, noted: __rt::Default::default(),
        }
        .run(__starts)
    }
}

/// The steps that the machine runs for its rules, by index.
fn steps(code: &UserCode<'_>) -> TokenStream {
    let mut printer = Printer::new(code, Routine::BusyBelow(ROOT));
    printer.is_given(&format_ident!("__from"));
    printer.is_given(&format_ident!("__next"));
    let mut arms = TokenStream::new();
    for (index, step) in compiled_steps(code.plan).into_iter().enumerate() {
        // Only a link asks whether a state is busy, and that happens in a tick.
        let ticks = matches!(step, Step::If(Test::Busy(_) | Test::Call(_), ..));
        let elapsed = (ticks && code.model.clock.step.is_some()).then_some(&code.signature.elapsed);
        let elapsed = elapsed.into_iter();
        let index = number(index);
        let step = printer.steps(&[step]);
        arms.extend(quote!(#index => { #(let __rt::Some(#elapsed) = __elapsed else { __rt::impossible() };)* #step }));
    }
    quote!(match __index { #arms _ => {} } false)
}

/// An effect as a block, with the constants that rules can change taken from `__constants`.
fn effect(code: &UserCode<'_>, effect: &Effect) -> TokenStream {
    let model = code.model;
    let (method, path, name, fields) = match effect {
        Effect::Action(Construct::Data(name, fields)) => {
            (quote!(act), model.action_path(), name, fields)
        }
        Effect::Raise(Construct::Data(name, fields)) => {
            (quote!(raise), model.event_path(), name, fields)
        }
        _ => {
            let statement = code.effect(effect, false);
            return quote!({ #statement });
        }
    };
    let mut constants = (0..).map(number);
    let members = fields.iter().map(|(member, _)| payload_member(member));
    let values = fields.iter().map(|field| {
        match adjustable(model, effect, field).and_then(|_| constants.next()) {
            Some(index) => quote!(__constants[#index].get()),
            None => operand::owned(model, &field.1),
        }
    });
    let name = name.ident();
    quote!(__call.#method(#path::#name { #(#members: #values),* }))
}

/// The method that gives a field its default, or what the machine remembers of it.
fn fill_method(code: &UserCode<'_>, catalogue: &Catalogue) -> TokenStream {
    let arms = catalogue
        .parts
        .iter()
        .enumerate()
        .filter_map(|(index, (part, _))| match *part {
            Part::Member(state, member @ Member::Field(field)) if state != ROOT => {
                let index = number(index);
                let value = fill(code, field);
                let holder = holder(catalogue, member);
                Some(quote!(#index => #value.map(#holder),))
            }
            _ => None,
        });
    let params = &code.signature.private.declared;
    let touched = &code.signature.touched;
    let value = value_type(code.names);
    quote! {
        #[inline]
        fn __fill(&mut self, __index: __rt::u32, __fill: __rt::rules::Fill, #params) -> __rt::Option<#value> {
            use __rt::rules::Lacking as _;
            #touched
            match __index { #(#arms)* _ => __rt::None }
        }
    }
}

/// An `Option` of the value that `__fill` asks for.
fn fill(code: &UserCode<'_>, field: FieldId) -> TokenStream {
    let model = code.model;
    let plan = code.plan;
    let storage = code.storage;
    let state = model[field].state;
    let mut arms = TokenStream::new();
    if plan.saved[state.0] {
        let slot = code.names.of("saved", state);
        let saved = entry::saved(code, field);
        arms.extend(quote!(__rt::rules::Fill::Saved if self.#slot.is_some() => #saved,));
    }
    for id in plan.memory_ids() {
        let only = |other: FieldId| {
            if other == field {
                owned(field)
            } else {
                quote!(_)
            }
        };
        let cases = plan[id]
            .cases
            .iter()
            .filter(|it| plan[id].stored(it).contains(&field));
        let cases: Vec<TokenStream> = cases
            .map(|it| memory::case(storage, id, it, only))
            .collect();
        if !cases.is_empty() {
            let index = number(id.0);
            let slot = numbered("memory", id.0);
            let clone = duplicate(model, field, &owned(field));
            arms.extend(quote! {
                __rt::rules::Fill::Remembered(#index) => match &self.#slot { #(#cases)|* => __rt::Some(#clone), _ => __rt::None },
            });
        }
    }
    let ty = &model[field].ty;
    let lent = model[field]
        .reads
        .iter()
        .map(|&it| hooks::lend_root_field(model, it));
    let default = match model[field]
        .default
        .as_ref()
        .map(|_| hooks::default_of(code, field, &quote!(#(#lent,)*)))
    {
        Some(default) => quote!(__rt::Some(#default)),
        None => quote!(__rt::rules::Of::<#ty>::new().try_default()),
    };
    quote!(match __fill { #arms _ => #default })
}
