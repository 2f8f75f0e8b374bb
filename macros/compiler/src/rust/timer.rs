//! The delay of an `after` or an `every`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

use super::names::Names;
use super::signature::Method;
use super::storage::Storage;
use super::user_code::{At, UserCode, states_asked, value_of};
use super::{flow, operand};
use crate::model::{Delay, Quantum, TransitionId, UseId};
use crate::names::ours_at;
use crate::plan::Member;

/// The expression that `body` makes of a state's time and the time at which one of its timers is next due.
pub fn with_limit(
    storage: &Storage<'_>,
    id: TransitionId,
    body: impl FnOnce(Ident, TokenStream) -> TokenStream,
) -> TokenStream {
    let state = storage.model[id].source;
    let members = [
        storage.model.timer(id).into(),
        Member::Limit(id),
        Member::Spent(id),
    ];
    let bind = storage.bind(&storage.members(state, &members), &quote!(&self.__state));
    let [time, limit, spent] = members.map(|member| storage.names.member(member));
    let mut limit = match storage.model[id].trigger.delay() {
        Some(&Delay::Fixed(quanta)) => {
            let value = fixed(quanta, storage.model.timer(id).in_ticks);
            quote!(__rt::Time::#value)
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

/// The call of a function of `Time` that gives a fixed delay.
fn fixed(quanta: u128, in_ticks: bool) -> TokenStream {
    let quanta = Literal::u128_unsuffixed(quanta);
    match in_ticks {
        true => quote!(ticks(#quanta)),
        false => quote!(fixed(#quanta)),
    }
}

/// Statements that evaluate a delay as `__delay`. That of an alarm is in milliseconds.
pub fn evaluate(code: &UserCode<'_>, delay: &Delay, at: At<'_>, is_alarm: bool) -> TokenStream {
    let asked = states_asked(|visit| delay.each_piece(visit));
    let prelude = (!matches!(delay, Delay::Fixed(_))).then(|| code.prelude(at, &asked));
    let value = length(code, delay, at.written_in, is_alarm);
    quote!(#prelude let __delay = #value;)
}

/// A delay as a `Time`, with its names in scope.
pub fn length(
    code: &UserCode<'_>,
    delay: &Delay,
    written_in: UseId,
    is_alarm: bool,
) -> TokenStream {
    let model = code.model;
    let in_ticks = model[written_in].counts_ticks;
    let value = match delay {
        Delay::Fixed(quanta) => fixed(*quanta, in_ticks),
        Delay::Data(_) if model.unresolved_operands => quote!(ZERO),
        Delay::Data(operand) => {
            let number = operand::number(model, operand);
            quote!(number(#number))
        }
        Delay::Rust(written) => {
            let span = ours_at(written.loc.span());
            let value = value_of(model, &quote!(_), written);
            let (counts, nanos) = match model.clock.quantum {
                Quantum::Count(Some(rate)) => (rate.counts, rate.nanos),
                _ => (1, 1),
            };
            if is_alarm {
                quote_spanned!(span=> fixed(__rt::Milliseconds::nanos(#value).saturating_mul(#counts).div_ceil(#nanos)))
            } else if in_ticks {
                quote_spanned!(span=> ticks(__rt::Count::count(#value)))
            } else if model.clock.step.is_some() {
                quote!(of(#value))
            } else {
                quote_spanned!(span=> fixed(__rt::Count::count(#value)))
            }
        }
    };
    let clock = &code.storage.clock;
    quote!(__rt::Time::<#clock>::#value)
}

/// The method that [`arm_name`] names, for an `after` whose delay is an expression.
pub fn arm_method(code: &UserCode<'_>, id: TransitionId) -> Option<TokenStream> {
    let model = code.model;
    let delay = model[id]
        .trigger
        .delay()
        .filter(|it| !matches!(it, Delay::Fixed(_)))?;
    let state = model[id].source;
    let delay = evaluate(
        code,
        delay,
        At::state(state, false).of(model[id].written_in),
        model.is_alarm(id),
    );
    let members = [Member::Limit(id), Member::Armed(id)];
    let bind = code.storage.bind(
        &code.storage.members(state, &members),
        &quote!(&mut self.__state),
    );
    let [limit, armed] = members.map(|member| code.names.member(member));
    let flow = code.plan.delay_flow(id);
    let end = flow::succeed(flow, TokenStream::new());
    let body = quote!(#delay #bind *#limit = __delay; *#armed = true; #end);
    Some(code.method(
        Method {
            flow,
            ..Method::new(arm_name(code.names, id), state)
        },
        &body,
    ))
}
