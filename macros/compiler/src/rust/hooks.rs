//! One method for each hook, default and `busy`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::attributes::lints_around;
use super::names::numbered;
use super::signature::Method;
use super::user_code::{At, UserCode, as_operand, block, states_asked, touch};
use crate::model::{Effect, FieldId, Hook, MachineMoment, Model, Moment, Piece, ROOT, StateId};
use crate::steps::{Program, Routine};
use crate::tokens;

/// Whether the method for these hooks is told the next state.
pub fn takes_next(model: &Model, state: StateId, moment: Moment) -> bool {
    moment == Moment::Exit && model[state].hooks.iter().any(|hook| hook.next.is_some())
}

fn default_name(code: &UserCode<'_>, field: FieldId) -> Ident {
    code.names
        .one_of("default", code.model[field].state, field.0)
}

/// A call that gives the default of a state's field, if it has one. `lend` gives a `&mut` to each field
/// that the default reads, unless that is the root's.
pub fn default_of(
    code: &UserCode<'_>,
    field: FieldId,
    lend: &dyn Fn(FieldId) -> TokenStream,
) -> Option<TokenStream> {
    let model = code.model;
    model[field].default.as_ref()?;
    let name = default_name(code, field);
    let args = &code.signature.private.passed;
    let reads = model[field].reads.iter().map(|&other| {
        let name = model[other].name.ident();
        match model[other].state {
            ROOT => quote!(&mut self.#name),
            _ => lend(other),
        }
    });
    Some(quote!(Self::#name(#args #(#reads),*)))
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
                returns: quote!(-> __rt::bool),
                ..Method::new(code.names.of("busy", state), state)
            };
            output.extend(code.method(method, &code.closed(busy, At::state(state, true))));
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
    let value = as_operand(&code.model[field].default.as_ref()?.tokens);
    let name = default_name(code, field);
    let params = &code.signature.private.declared;
    let ty = &code.model[field].ty;
    let prelude = code.bind_params(At::state(ROOT, false));
    let reads = code.model[field].reads.iter().map(|&it| &code.model[it]);
    let names: Vec<Ident> = reads.clone().map(|it| it.name.ident()).collect();
    let types = reads.map(|it| &it.ty);
    let touched = [&code.signature.touched, &touch(&names)];
    let lints = lints_around(code.model, code.model[field].state);
    Some(
        quote!(#[inline] #lints fn #name(#params #(#names: &mut #types),*) -> #ty { #(#touched)* #prelude #value }),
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
    let asked = states_asked(|visit| hooks.iter().for_each(|it| it.effect.each_piece(visit)));
    let mut body = code.prelude(At::state(state, ticks), &asked);
    for (at, hook) in hooks.iter().enumerate() {
        let effect = code.effect(&hook.effect, at == last);
        body.extend(match &hook.next {
            // Each action of a list gets the name, and some may not need it.
            Some(next) if !matches!(hook.effect, Effect::Run(_)) => {
                let used = touch(&tokens::bindings(next));
                quote!({ let (#next,) = (__next,); #used #effect })
            }
            Some(next) => quote!({ let (#next,) = (__next,); #effect }),
            None => effect,
        });
    }
    let state_enum = &code.names.state_enum;
    let next = takes_next(code.model, state, moment).then(|| quote!(__next: #state_enum,));
    let method = Method {
        ticks,
        inlined: ticks && inlines_ticks,
        extra: next.unwrap_or_default(),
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
        let block = block(&hook.body, at + 1 == hooks.len());
        body.extend(quote!({ let (#(#args,)*) = (#(#states,)*); #block }));
    }
    let state_enum = &code.names.state_enum;
    let method = Method {
        extra: quote!(#(#states: #state_enum,)*),
        ..Method::new(code.names.machine_hook(moment), ROOT)
    };
    Some(code.method(method, &body))
}
