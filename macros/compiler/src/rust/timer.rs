//! The delay of an `after`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

use super::names::Names;
use super::operand;
use super::signature::Method;
use super::storage::Storage;
use super::user_code::{At, UserCode, states_asked, value_of};
use crate::model::{Delay, Quantum, TransitionId, Trigger};
use crate::names::ours_at;
use crate::plan::Member;

/// The expression that `body` makes of a state's time and the limit of one of its `after`s.
pub fn with_limit(
    storage: &Storage<'_>,
    id: TransitionId,
    body: impl FnOnce(Ident, TokenStream) -> TokenStream,
) -> TokenStream {
    let state = storage.model[id].source;
    let members = [Member::Time(state), Member::Limit(id)];
    let bind = storage.bind(&storage.members(state, &members), &quote!(&self.__state));
    let [time, limit] = members.map(|member| storage.names.member(member));
    let limit = match storage.model[id].trigger {
        Trigger::After(Delay::Fixed(quanta)) => {
            let quanta = Literal::u128_unsuffixed(quanta);
            quote!(__rt::Time::fixed(#quanta))
        }
        _ => quote!(*#limit),
    };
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
    let Trigger::After(delay) = &model[id].trigger else {
        return None;
    };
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
            asked.clone_from(&written.tests);
            let span = ours_at(written.loc.span());
            let value = value_of(&quote!(_), written);
            let unit = match model.clock.quantum {
                Quantum::Count(Some(unit)) => unit,
                _ => 1,
            };
            if model.is_alarm(id) {
                quote_spanned!(span=> fixed(__rt::Milliseconds::nanos(#value).div_ceil(#unit)))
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
    let body = quote! {
        #prelude
        let __delay = __rt::Time::<#clock>::#value;
        #bind
        *#limit = __delay;
        *#armed = true;
    };
    Some(code.method(Method::new(arm_name(code.names, id), state), &body))
}
