//! The delay of an `after` or an `every`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

use super::names::Names;
use super::signature::Method;
use super::storage::Storage;
use super::user_code::{At, UserCode, states_asked, value_of};
use super::{flow, operand};
use crate::model::{Delay, Piece, Quantum, TransitionId};
use crate::names::ours_at;
use crate::plan::Member;

/// The expression that `body` makes of a state's time and the time at which one of its timers is next due.
pub fn with_limit(
    storage: &Storage<'_>,
    id: TransitionId,
    body: impl FnOnce(Ident, TokenStream) -> TokenStream,
) -> TokenStream {
    let state = storage.model[id].source;
    let members = [Member::Time(state), Member::Limit(id), Member::Spent(id)];
    let bind = storage.bind(&storage.members(state, &members), &quote!(&self.__state));
    let [time, limit, spent] = members.map(|member| storage.names.member(member));
    let mut limit = match storage.model[id].trigger.delay() {
        Some(&Delay::Fixed(quanta)) => {
            let quanta = Literal::u128_unsuffixed(quanta);
            quote!(__rt::Time::fixed(#quanta))
        }
        _ => quote!(*#limit),
    };
    if storage.plan.layout.has(state, Member::Spent(id)) {
        limit = quote!(#spent.plus(#limit));
    }
    let body = body(time, limit);
    quote!(({ #bind #body }))
}

/// The method that evaluates the delay of an `after`.
pub fn arm_name(names: &Names<'_>, id: TransitionId) -> Ident {
    names.one_of("arm", names.model[id].source, id.0)
}

/// That method, for an `after` whose delay is an expression.
pub fn arm_method(code: &UserCode<'_>, id: TransitionId) -> Option<TokenStream> {
    let model = code.model;
    let delay = model[id].trigger.delay()?;
    let mut asked = Vec::new();
    let value = match delay {
        Delay::Fixed(_) => return None,
        Delay::Data(_) if model.unresolved_operands => quote!(ZERO),
        Delay::Data(operand) => {
            asked = states_asked(|visit| operand.each_piece(visit));
            let number = operand::number(model, operand);
            quote!(number(#number))
        }
        Delay::Rust(written) => {
            asked = states_asked(|visit| visit(Piece::Code(written)));
            let span = ours_at(written.loc.span());
            let value = value_of(model, &quote!(_), written);
            let (counts, nanos) = match model.clock.quantum {
                Quantum::Count(Some(rate)) => (rate.counts, rate.nanos),
                _ => (1, 1),
            };
            if model.is_alarm(id) {
                quote_spanned!(span=> fixed(__rt::Milliseconds::nanos(#value).saturating_mul(#counts).div_ceil(#nanos)))
            } else if model.clock.step.is_some() {
                quote!(of(#value))
            } else {
                quote_spanned!(span=> fixed(__rt::Count::count(#value)))
            }
        }
    };
    let state = model[id].source;
    let prelude = code.prelude(At::state(state, false), &asked);
    let members = [Member::Limit(id), Member::Armed(id)];
    let bind = code.storage.bind(
        &code.storage.members(state, &members),
        &quote!(&mut self.__state),
    );
    let [limit, armed] = members.map(|member| code.names.member(member));
    let clock = &code.storage.clock;
    let flow = code.plan.delay_flow(id);
    let end = flow::succeed(flow, TokenStream::new());
    let body = quote! { #prelude
        let __delay = __rt::Time::<#clock>::#value;
        #bind
        *#limit = __delay;
        *#armed = true;
        #end
    };
    Some(code.method(
        Method {
            flow,
            ..Method::new(arm_name(code.names, id), state)
        },
        &body,
    ))
}
