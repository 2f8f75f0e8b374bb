//! What the code of a used machine sees: its parameters, and its own type of state.
//!
//! Each piece of that code evaluates the arguments that it needs. An argument is the host's code, so its
//! names are made the macro's own, and neither machine can catch a name of the other.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::names::{Names, number, numbered};
use super::user_code::{Asked, At, UserCode, states_asked, value_of};
use crate::model::{HOST, Model, Param, Piece, UseId};
use crate::syntax::Passing;
use crate::tokens;

/// The parameters that some code needs of each machine around it, from its own out to the host.
fn needed(model: &Model, at: At<'_>, asked: &[Asked]) -> Vec<(UseId, Vec<usize>)> {
    let places = |asked: &[Asked]| {
        let places = asked.iter().filter_map(|it| match it {
            Asked::Parameter(place) => Some(*place),
            _ => None,
        });
        Vec::from_iter(places)
    };
    let own = (model[at.written_in].block, places(asked));
    let outer = |(id, needed): &(UseId, Vec<usize>)| {
        (*id != HOST).then(|| {
            (
                model.block_around(*id),
                places(&asked_by(model, *id, needed)),
            )
        })
    };
    std::iter::successors(Some(own), outer).collect()
}

/// What the arguments for some parameters of `id` ask for.
fn asked_by(model: &Model, id: UseId, places: &[usize]) -> Vec<Asked> {
    let args = places.iter().filter_map(|&place| model[id].args.get(place));
    states_asked(|visit| args.for_each(|it| visit(Piece::Code(&it.value))))
}

/// `asked`, and all that the arguments which it needs ask in turn.
pub fn with_arguments(model: &Model, at: At<'_>, asked: &[Asked]) -> Vec<Asked> {
    let mut all = asked.to_vec();
    for (id, places) in needed(model, at, asked) {
        all.extend(asked_by(model, id, &places));
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// Binds the parameters that the code at `at` names, if it is a used machine's. The fields are at hand by now.
pub fn bind_parameters(code: &UserCode<'_>, at: At<'_>, asked: &[Asked]) -> TokenStream {
    let model = code.model;
    let block = model[at.written_in].block;
    let mut output = TokenStream::new();
    if block == HOST {
        return output;
    }
    for (id, places) in needed(model, at, asked).into_iter().rev() {
        let stem = if id == HOST { "param" } else { "argument" };
        if id != HOST && !places.is_empty() {
            output.extend(evaluate(code, at, id, places.clone()));
        }
        for place in places {
            let param = &model[id].params[place];
            let value = numbered(stem, place);
            output.extend(match id == block {
                true => code.bind_param(at, param, &value),
                false => {
                    let pattern = tokens::all_ours(&param.as_pattern());
                    let lend = matches!(param.passing, Passing::Mutable(_)).then(|| quote!(&mut *));
                    quote!(let #pattern = #lend #value;)
                }
            });
        }
    }
    output.extend(code.bind_step(at, block));
    output
}

/// Evaluates some arguments of `id`. A `&mut` comes last, so that the others can read what it borrows.
fn evaluate(code: &UserCode<'_>, at: At<'_>, id: UseId, mut places: Vec<usize>) -> TokenStream {
    let model = code.model;
    let used = &model[id];
    let outer = model.block_around(id);
    let mut output = TokenStream::new();
    if let Some(step) = model[outer]
        .step
        .as_ref()
        .filter(|_| at.ticks)
        .map(tokens::ours)
    {
        let elapsed = &code.signature.elapsed;
        output.extend(quote!(let #step = #elapsed;));
    }
    for field in model.named_fields(used.state, outer) {
        if places
            .iter()
            .any(|&place| used.args[place].reads.contains(&field))
        {
            let name: Ident = tokens::ours(&model[field].name.ident());
            let lent = code.named(at, field).2;
            output.extend(quote!(let #name = &mut *#lent;));
        }
    }
    places.sort_by_key(|&place| matches!(used.params[place].passing, Passing::Mutable(_)));
    for place in places {
        let name = numbered("argument", place);
        let ty = type_of(&used.params[place]);
        let value = tokens::all_ours(&value_of(model, &ty, &used.args[place].value));
        output.extend(quote!(let #name: #ty = #value;));
    }
    output
}

/// The type of a parameter as a `let` can have it.
fn type_of(param: &Param) -> TokenStream {
    let is_inferred = tokens::has_word(param.ty.clone(), "impl");
    match &param.passing {
        Passing::Mutable(_) if is_inferred => quote!(&mut _),
        Passing::Shared(_) if is_inferred => quote!(&_),
        Passing::Value if is_inferred => quote!(_),
        Passing::Mutable(referent) => quote!(&mut #referent),
        _ => param.ty.clone(),
    }
}

/// The host's `state` as a hook of `written_in` is told it. All that is outside a used machine is its `Root`.
pub fn own_state(model: &Model, written_in: UseId, state: &impl ToTokens) -> TokenStream {
    let used = &model[model[written_in].block];
    let ty = &used.state_type;
    let first = number(used.state.0);
    match used.host {
        None => state.to_token_stream(),
        Some(_) => quote!(__rt::own_state(&<#ty>::ALL, #state as __rt::usize, #first)),
    }
}

/// Names the type of state of each use in a `#[reusable]` machine, for hosts that cannot.
pub fn impls(names: &Names<'_>) -> TokenStream {
    let model = names.model;
    let uses = model
        .use_ids()
        .skip(1)
        .filter(|&id| model.header.is_reusable() && model.needs_state_type(id));
    let implement = |id: UseId| {
        let place = number(id.0);
        let ty = &model[id].state_type;
        names.implement(&quote!(__rt::Uses<#place>), &quote!(type State = #ty;))
    };
    uses.map(implement).collect()
}
