//! An `initial =>` that has code: the function that picks its outcome, and the commit that calls that.
//!
//! The function runs while the new states are being built, so it is lent their fields, as a default
//! is. It answers with a tuple that has an `Option` for each outcome, in which are that one's values.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::attributes::lints_around;
use super::entry::Builder;
use super::names::{number, numbered};
use super::user_code::{At, UserCode, states_asked};
use super::{commit, flow};
use crate::model::{FieldId, StateId, TransitionId};
use crate::plan::{OutcomeId, Plan};
use crate::steps::{List, Routine};

/// The fields that an outcome has values for.
fn supplied(plan: &Plan<'_>, id: OutcomeId) -> Vec<FieldId> {
    let values = plan[id].change.iter().flat_map(|change| &change.supplied);
    values.filter_map(|it| it.field).collect()
}

/// The answer in which `picked` has `values`, as a pattern with `_` or a value with `None` for the others.
fn answer(
    plan: &Plan<'_>,
    picked: OutcomeId,
    values: &[TokenStream],
    others: &TokenStream,
) -> TokenStream {
    let outcomes = plan.outcomes_of(plan[picked].transition);
    let parts = outcomes.map(|id| match id == picked {
        true => quote!(__rt::Some((#(#values,)*))),
        false => others.clone(),
    });
    quote!((#(#parts,)*))
}

/// The function for the `initial =>` of `state`, around `body`.
pub fn function(code: &UserCode<'_>, state: StateId, body: &TokenStream) -> Option<TokenStream> {
    let model = code.model;
    let id = model[state].initial_transition?;
    let flow = code.plan.initial_flow(id);
    let types = |fields: Vec<FieldId>| fields.into_iter().map(|it| &model[it].ty);
    let parts = code.plan.outcomes_of(id).map(|it| {
        let types = types(supplied(code.plan, it));
        quote!(__rt::Option<(#(#types,)*)>)
    });
    let returns = flow::returns(model, flow, &quote!((#(#parts,)*)));
    let lent = types(model.visible_fields(state));
    let name = code.names.routine(Routine::List(List::Initial, state));
    let keyword = flow::keyword(flow);
    let lints = lints_around(model, state);
    let params = &code.signature.private.declared;
    let touched = &code.signature.touched;
    Some(
        quote!(#[inline] #lints #keyword fn #name(__lent: (#(&mut #lent,)*), #params) #returns { #touched #body }),
    )
}

/// Evaluates the values of an outcome, and makes the answer of them.
pub fn pick(code: &UserCode<'_>, id: OutcomeId) -> TokenStream {
    let outcome = &code.plan[id];
    let mut builder = Builder::new(code);
    let values = outcome.change.as_ref().map(|change| {
        commit::supply(
            code,
            code.model[outcome.transition].written_in,
            change,
            &[],
            &mut builder,
        )
    });
    let asked = states_asked(|visit| code.plan.each_piece(id, false, visit));
    let prelude = code.prelude(
        At::transition(code.model, outcome.transition, &outcome.bound),
        &asked,
    );
    let given: Vec<TokenStream> = supplied(code.plan, id)
        .iter()
        .map(|it| builder.given[it].clone())
        .collect();
    let answer = answer(code.plan, id, &given, &quote!(__rt::None));
    quote!(let __picked = { #prelude #values #answer };)
}

/// The value of the enum below the state of an `initial =>`, by the outcome that it picks.
pub fn below(builder: &Builder<'_>, code: &UserCode<'_>, id: TransitionId) -> TokenStream {
    let plan = code.plan;
    let state = code.model[id].source;
    let name = code.names.routine(Routine::List(List::Initial, state));
    let args = &code.signature.private.passed;
    let after = flow::after_call(plan.initial_flow(id));
    let call = builder.lending(
        &code.model.visible_fields(state),
        &|lent| quote!(Self::#name((#lent), #args) #after),
    );
    let acting = plan
        .acting_initials
        .iter()
        .position(|&it| it == id)
        .map(number);
    let arms = plan.outcomes_of(id).filter_map(|outcome| {
        let change = plan[outcome].change.as_ref()?;
        let fields = supplied(plan, outcome);
        let locals: Vec<TokenStream> = fields
            .iter()
            .map(|it| numbered("picked", it.0).into_token_stream())
            .collect();
        let bindings: Vec<TokenStream> = locals.iter().map(|it| quote!(mut #it)).collect();
        let pattern = answer(plan, outcome, &bindings, &quote!(_));
        let value = builder.block(|inner| {
            inner.given.extend(fields.into_iter().zip(locals));
            inner.below(&change.entry.below)
        });
        let picked = number(outcome.0 + 1);
        let acting = acting.iter();
        Some(quote!(#pattern => { #(__call.picked[#acting] = #picked;)* #value }))
    });
    quote!(match (#call) { #(#arms)* _ => __rt::impossible() })
}
