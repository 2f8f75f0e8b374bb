//! One method for each hook, default and `busy`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::attributes::lints_around;
use super::flow;
use super::names::numbered;
use super::signature::Method;
use super::user_code::{At, UserCode, as_operand, block, states_asked, touch};
use crate::model::{Effect, FieldId, Hook, MachineMoment, Model, Moment, Piece, ROOT, StateId};
use crate::steps::{Program, Routine};
use crate::tokens;

/// The local that the method for these hooks is given, for `enter(from)` or `exit(next)`.
pub fn argument(model: &Model, state: StateId, moment: Moment) -> Option<&'static str> {
    let mut hooks = model[state].hooks.iter();
    let is_wanted = hooks.any(|hook| hook.moment == moment && hook.argument.is_some());
    is_wanted.then_some(if moment == Moment::Enter {
        "__from"
    } else {
        "__next"
    })
}

fn default_name(code: &UserCode<'_>, field: FieldId) -> Ident {
    code.names
        .one_of("default", code.model[field].state, field.0)
}

/// A `&mut` to a field of the root.
pub fn lend_root_field(model: &Model, field: FieldId) -> TokenStream {
    let name = model[field].name.ident();
    quote!(&mut self.#name)
}

/// A call that gives the default of a state's field, which has one. `lent` are the fields that it reads.
pub fn default_of(code: &UserCode<'_>, field: FieldId, lent: &TokenStream) -> TokenStream {
    let name = default_name(code, field);
    let args = &code.signature.private.passed;
    let after = flow::after_call(code.model[field].default.iter().map(|it| it.flow).collect());
    quote!(Self::#name(#args #lent) #after)
}

/// All those methods.
pub fn methods(code: &UserCode<'_>, program: &Program) -> TokenStream {
    let model = code.model;
    let inlines_ticks = program.inlined.contains(&Routine::Tick);
    let mut output = TokenStream::new();
    for state in model.state_ids() {
        for moment in [Moment::Enter, Moment::Exit, Moment::Tick] {
            output.extend(state_hook(code, state, moment, inlines_ticks));
        }
        for &field in model[state].fields.iter().filter(|_| state != ROOT) {
            output.extend(default(code, field));
        }
        if let Some(busy) = &model[state].busy {
            let method = Method {
                ticks: true,
                gives: quote!(__rt::bool),
                flow: busy.flow(),
                ..Method::new(code.names.of("busy", state), state)
            };
            let value = flow::succeed_with(busy.flow(), code.closed(busy, At::state(state, true)));
            output.extend(code.method(method, &value));
        }
    }
    for moment in [
        MachineMoment::Enter,
        MachineMoment::Exit,
        MachineMoment::Transition,
    ] {
        output.extend(machine_hook(code, moment));
    }
    output
}

fn default(code: &UserCode<'_>, field: FieldId) -> Option<TokenStream> {
    let written = code.model[field].default.as_ref()?;
    let value = flow::succeed_with(written.flow, as_operand(&written.tokens));
    let keyword = flow::keyword(written.flow);
    let name = default_name(code, field);
    let params = &code.signature.private.declared;
    let returns = flow::returns(code.model, written.flow, &code.model[field].ty);
    let prelude = code.bind_params(At::state(ROOT, false));
    let reads = code.model[field].reads.iter().map(|&it| &code.model[it]);
    let names: Vec<Ident> = reads.clone().map(|it| it.name.ident()).collect();
    let types = reads.map(|it| &it.ty);
    let touched = [&code.signature.touched, &touch(&names)];
    let lints = lints_around(code.model, code.model[field].state);
    Some(
        quote!(#[inline] #lints #keyword fn #name(#params #(#names: &mut #types),*) #returns { #(#touched)* #prelude #value }),
    )
}

fn state_hook(
    code: &UserCode<'_>,
    state: StateId,
    moment: Moment,
    inlines_ticks: bool,
) -> Option<TokenStream> {
    let hooks = code.model[state].hooks.iter();
    let hooks: Vec<&Hook> = hooks.filter(|hook| hook.moment == moment).collect();
    let last = hooks.len().checked_sub(1)?;
    let ticks = moment == Moment::Tick;
    let given = argument(code.model, state, moment).map(|name| format_ident!("{name}"));
    let asked = states_asked(|visit| hooks.iter().for_each(|it| it.effect.each_piece(visit)));
    let mut body = code.prelude(At::state(state, ticks), &asked);
    for (at, hook) in hooks.iter().enumerate() {
        let effect = code.effect(&hook.effect, at == last);
        body.extend(match &hook.argument {
            // Each action of a list gets the name, and some may not need it.
            Some(argument) if !matches!(hook.effect, Effect::Run(_)) => {
                let used = touch(&tokens::bindings(argument));
                quote!({ let (#argument,) = (#given,); #used #effect })
            }
            Some(argument) => quote!({ let (#argument,) = (#given,); #effect }),
            None => effect,
        });
    }
    let state_enum = &code.names.state_enum;
    let flow = code.plan.hook_flow(state, moment);
    body.extend(flow::succeed(flow, TokenStream::new()));
    let method = Method {
        ticks,
        inlined: ticks && inlines_ticks,
        extra: given.iter().map(|it| quote!(#it: #state_enum,)).collect(),
        flow,
        ..Method::new(code.names.hook(state, moment), state)
    };
    Some(code.method(method, &body))
}

fn machine_hook(code: &UserCode<'_>, moment: MachineMoment) -> Option<TokenStream> {
    let hooks = code.model.machine_hooks.iter();
    let hooks: Vec<_> = hooks.filter(|hook| hook.moment == moment).collect();
    let count = hooks.first()?.args.len();
    let states: Vec<Ident> = (0..count).map(|index| numbered("state", index)).collect();
    let asked = states_asked(|visit| hooks.iter().for_each(|it| visit(Piece::Code(&it.body))));
    let mut body = code.prelude(At::state(ROOT, false), &asked);
    for (at, hook) in hooks.iter().enumerate() {
        let args = &hook.args;
        let block = block(code.model, &hook.body, at + 1 == hooks.len());
        body.extend(quote!({ let (#(#args,)*) = (#(#states,)*); #block }));
    }
    let state_enum = &code.names.state_enum;
    let flow = code.plan.machine_hook_flow(moment);
    body.extend(flow::succeed(flow, TokenStream::new()));
    let method = Method {
        flow,
        extra: quote!(#(#states: #state_enum,)*),
        ..Method::new(code.names.machine_hook(moment), ROOT)
    };
    Some(code.method(method, &body))
}
