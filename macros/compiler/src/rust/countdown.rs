//! The room for cooldowns and for the time that signals last, and the methods that start them.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::names::{Names, number};
use super::signature::Method;
use super::storage::Storage;
use super::types::Slot;
use super::user_code::{At, UserCode};
use super::{flow, signal, timer};
use crate::plan::{CountdownId, Counted, Plan};

/// The slot of the countdowns, if the machine has any.
pub fn slot(storage: &Storage<'_>) -> Option<Slot> {
    let runtime = storage.names.runtime;
    let clock = &storage.clock;
    let count = number(storage.plan.countdowns.len());
    (!storage.plan.countdowns.is_empty()).then(|| Slot {
        name: format_ident!("__countdowns"),
        ty: quote!([#runtime::__private::Time<#clock>; #count]),
        empty: quote!([__rt::Time::ZERO; #count]),
    })
}

/// The time that a countdown has left, as a place.
pub fn left(id: CountdownId) -> TokenStream {
    let index = number(id.0);
    quote!(self.__countdowns[#index])
}

pub fn start_name(plan: &Plan<'_>, names: &Names<'_>, id: CountdownId) -> Ident {
    names.one_of("countdown", plan[id].state, id.0)
}

/// The method that starts a countdown.
pub fn start_method(code: &UserCode<'_>, id: CountdownId) -> TokenStream {
    let countdown = &code.plan[id];
    let at = At::state(countdown.state, false).of(countdown.written_in);
    let delay = timer::evaluate(code, countdown.delay, at, false);
    let left = left(id);
    let flow = countdown.delay.flow();
    let end = flow::succeed(flow, TokenStream::new());
    let method = Method {
        flow,
        ..Method::new(start_name(code.plan, code.names, id), countdown.state)
    };
    code.method(method, &quote!(#delay #left = __delay.countdown(); #end))
}

/// Statements that forget each signal with no time left.
pub fn expire_signals(plan: &Plan<'_>) -> TokenStream {
    let forget = |index: usize| {
        let slot = signal::slot_name(index);
        match plan.countdown(Counted::Signal(index)).map(left) {
            Some(left) => quote!(if #left.is_zero() { self.#slot = __rt::None; }),
            None => quote!(self.#slot = __rt::None;),
        }
    };
    (0..signal::all(plan.model).len()).map(forget).collect()
}
