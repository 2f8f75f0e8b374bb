//! One method for each hook, default and `busy`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::attributes::lints_around;
use super::names::numbered;
use super::signature::Method;
use super::user_code::{At, UserCode, as_operand, block, states_asked, touch};
use super::{flow, used};
use crate::model::{
    Effect, Field, FieldId, Hook, MachineMoment, Model, Moment, Piece, ROOT, StateId,
};
use crate::steps::{Program, Routine};
use crate::syntax::UseId;
use crate::tokens;

/// The local that the method for these hooks is given, for `enter(from)` or `exit(next)`.
pub fn argument(model: &Model, state: StateId, moment: Moment) -> Option<&'static str> {
    let mut hooks = model[state].hooks.iter();
    let is_wanted = hooks.any(|hook| hook.moment == moment && hook.argument.is_some());
    is_wanted.then_some(if moment.is_arrival() {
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
        for moment in Moment::ALL
            .into_iter()
            .map(|(_, moment)| moment)
            .chain([Moment::Invariant])
            .filter(|_| !model[state].hooks.is_empty())
        {
            for (group, hooks) in model.hook_groups(state, moment).iter().enumerate() {
                output.extend(state_hook(code, state, group, hooks, inlines_ticks));
            }
        }
        for &field in model[state].fields.iter().filter(|_| state != ROOT) {
            output.extend(default(code, field));
        }
        output.extend(busy(code, state));
    }
    for written_in in model.use_ids().filter(|_| !model.machine_hooks.is_empty()) {
        for moment in [
            MachineMoment::Enter,
            MachineMoment::Exit,
            MachineMoment::Transition,
        ] {
            output.extend(machine_hook(code, written_in, moment));
        }
    }
    output
}

fn busy(code: &UserCode<'_>, state: StateId) -> Option<TokenStream> {
    let tests = code.model[state].busy.iter();
    let tests =
        tests.map(|(written_in, cond)| code.closed(cond, At::state(state, true).of(*written_in)));
    let value = tests.reduce(|first, second| quote!((#first) || (#second)))?;
    let flow = code.plan.busy_flow(state);
    let method = Method {
        ticks: true,
        gives: quote!(__rt::bool),
        flow,
        ..Method::new(code.names.of("busy", state), state)
    };
    Some(code.method(method, &flow::succeed_with(flow, value)))
}

fn default(code: &UserCode<'_>, field: FieldId) -> Option<TokenStream> {
    let written = code.model[field].default.as_ref()?;
    let value = flow::succeed_with(written.flow, as_operand(&written.tokens));
    let keyword = flow::keyword(written.flow);
    let name = default_name(code, field);
    let params = &code.signature.private.declared;
    let returns = flow::returns(code.model, written.flow, &code.model[field].ty);
    let Field {
        state,
        written_in,
        ref reads,
        ..
    } = code.model[field];
    let at = At::state(state, false).of(written_in);
    let lent: Vec<FieldId> = reads
        .iter()
        .copied()
        .filter(|&it| !code.is_hosts_own(at, it))
        .collect();
    let mut prelude = code.bind_params(at);
    prelude.extend([
        used::bind_parameters(code, at, &states_asked(|visit| visit(Piece::Code(written)))),
        code.reveal_fields(at, &lent),
    ]);
    let name_of = |read: &FieldId| {
        if lent.contains(read) {
            numbered("lent", read.0)
        } else {
            code.model[*read].name.ident()
        }
    };
    let names: Vec<Ident> = reads.iter().map(name_of).collect();
    let types = reads.iter().map(|&it| &code.model[it].ty);
    let touched = [&code.signature.touched, &touch(&names)];
    let lints = lints_around(code.model, code.model[field].state);
    Some(
        quote!(#[inline] #lints #keyword fn #name(#params #(#names: &mut #types),*) #returns { #(#touched)* #prelude #value }),
    )
}

fn state_hook(
    code: &UserCode<'_>,
    state: StateId,
    group: usize,
    hooks: &[&Hook],
    inlines_ticks: bool,
) -> TokenStream {
    let moment = hooks[0].moment;
    let ticks = moment == Moment::Tick;
    let given = argument(code.model, state, moment).map(|name| format_ident!("{name}"));
    let mut body = TokenStream::new();
    let mut left = hooks.len();
    // A used machine and its host each have a scope of their own.
    for part in hooks.chunk_by(|a, b| a.written_in == b.written_in) {
        let written_in = part[0].written_in;
        let asked = states_asked(|visit| part.iter().for_each(|it| it.effect.each_piece(visit)));
        let mut statements = code.prelude(At::state(state, ticks).of(written_in), &asked);
        for hook in part {
            left -= 1;
            let effect = code.effect(&hook.effect, left == 0);
            let given = used::own_state(code.model, written_in, &given);
            statements.extend(match &hook.argument {
                // Each action of a list gets the name, and some may not need it.
                Some(argument) if !matches!(hook.effect, Effect::Run(_)) => {
                    let used = touch(&tokens::bindings(argument));
                    quote!({ let (#argument,) = (#given,); #used #effect })
                }
                Some(argument) => quote!({ let (#argument,) = (#given,); #effect }),
                None => effect,
            });
        }
        body.extend(if part.len() == hooks.len() {
            statements
        } else {
            quote!({ #statements })
        });
    }
    let state_enum = &code.names.state_enum;
    let flow = code.plan.hook_flow(state, moment, group);
    body.extend(flow::succeed(flow, TokenStream::new()));
    let method = Method {
        ticks,
        inlined: ticks && inlines_ticks,
        extra: given.iter().map(|it| quote!(#it: #state_enum,)).collect(),
        flow,
        ..Method::new(code.names.hook(state, moment, group), state)
    };
    code.method(method, &body)
}

fn machine_hook(
    code: &UserCode<'_>,
    written_in: UseId,
    moment: MachineMoment,
) -> Option<TokenStream> {
    let hooks = code.model.machine_hooks.iter();
    let hooks: Vec<_> = hooks
        .filter(|hook| hook.moment == moment && hook.written_in == written_in)
        .collect();
    let count = hooks.first()?.args.len();
    let root = code.model[written_in].state;
    let states: Vec<Ident> = (0..count).map(|index| numbered("state", index)).collect();
    let own: Vec<TokenStream> = states
        .iter()
        .map(|it| used::own_state(code.model, written_in, it))
        .collect();
    let asked = states_asked(|visit| hooks.iter().for_each(|it| visit(Piece::Code(&it.body))));
    let mut body = code.prelude(At::state(root, false).of(written_in), &asked);
    for (at, hook) in hooks.iter().enumerate() {
        let args = &hook.args;
        let block = block(code.model, &hook.body, at + 1 == hooks.len());
        body.extend(quote!({ let (#(#args,)*) = (#(#own,)*); #block }));
    }
    let state_enum = &code.names.state_enum;
    let flow = code.plan.machine_hook_flow(written_in, moment);
    body.extend(flow::succeed(flow, TokenStream::new()));
    let method = Method {
        flow,
        extra: quote!(#(#states: #state_enum,)*),
        ..Method::new(code.names.machine_hook(written_in, moment), root)
    };
    Some(code.method(method, &body))
}
