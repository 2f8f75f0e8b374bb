//! `Debug` and `Inspect`, through which people and tools read a machine.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::entry::{owned, owned_bindings};
use super::names::number;
use super::storage::Storage;
use super::{countdown, signal, stack};
use crate::model::{FieldId, Quantum, ROOT, StateId};
use crate::names::unraw;
use crate::plan::Plan;
use crate::plan::{CountdownId, Counted};
use crate::syntax::GenericKind;
use crate::tokens::{self, Mentions};

/// Code for one field, from its name and a reference to it.
type Report<'r> = &'r dyn Fn(&str, TokenStream) -> TokenStream;

/// What `report` gives for each field of the root, and for each field of the state `__active`.
fn fields(storage: &Storage<'_>, report: Report<'_>) -> [TokenStream; 2] {
    let model = storage.model;
    let name = |field: FieldId| model[field].name.ident();
    // A type that lacks `Debug` is blamed on its field.
    let report = |name: Ident, value| tokens::located(report(&unraw(&name), value), name.span());
    let of_root = model[ROOT].fields.iter().map(|&field| name(field));
    let of_root = of_root.map(|name| report(name.clone(), quote!(&self.#name)));
    let arm = |state: StateId| {
        let fields = &model[state].fields;
        let variant = storage.names.state(state);
        let pattern = storage.pattern_within(None, state, &owned_bindings(storage, fields));
        let reports = fields.iter().map(|&it| report(name(it), owned(it)));
        quote!((#variant, #pattern) => { #(#reports)* })
    };
    let states = model.state_ids().skip(1);
    let arms = states.filter(|&it| !model[it].fields.is_empty()).map(arm);
    [
        of_root.collect(),
        quote!(match (__active, &self.__state) { #(#arms)* _ => {} }),
    ]
}

/// `Debug`, if the machine derives it: the root's fields, and the active states with theirs.
pub fn debug(storage: &Storage<'_>) -> Option<TokenStream> {
    let Storage { model, names, .. } = storage;
    let condition = names.attrs.standard_debug.as_ref()?.condition.iter();
    let [of_root, of_active] = fields(
        storage,
        &|name, value| quote!(__fields.field(#name, &#value);),
    );
    let name = unraw(&model.header.name);
    // These are the bounds of the derive.
    let params = model.header.generics.params.iter();
    let params: Vec<_> = params.filter(|it| it.kind == GenericKind::Type).collect();
    let is_generic = |ty: &&TokenStream| {
        let mentions = Mentions::of(ty);
        !mentions.has(&name) && params.iter().any(|param| mentions.has(&param.name))
    };
    let types = model
        .fields
        .iter()
        .map(|field| &field.ty)
        .filter(is_generic);
    let types = types.chain(params.iter().map(|param| &param.argument));
    let declared = &names.generics.declared;
    let predicates = &names.generics.predicates;
    let machine = names.machine();
    let state_enum = &names.state_enum;
    let suspended = stack::each_suspended(
        storage,
        &quote!(|_, _, __index| { __list.entry(&#state_enum::__ALL[__index]); }),
    )
    .into_iter();
    Some(quote! {
        #(#[cfg(#condition)])*
        #[automatically_derived]
        impl<#declared> ::core::fmt::Debug for #machine where #predicates #(#types: ::core::fmt::Debug,)* {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let __states = || ::core::iter::Iterator::map(self.active(), |__active| __rt::shown(move |__f| {
                    let mut __fields = __f.debug_struct(__active.name());
                    #of_active
                    __fields.finish()
                }));
                let mut __fields = __f.debug_struct(#name);
                #of_root
                __fields.field("states", &__rt::shown(|__f| __f.debug_list().entries(__states()).finish()));
                #(__fields.field("suspended", &__rt::shown(|__f| { let mut __list = __f.debug_list(); #suspended __list.finish() }));)*
                __fields.finish()
            }
        }
    })
}

/// `Inspect`.
pub fn implementation(storage: &Storage<'_>) -> TokenStream {
    let Storage { model, names, .. } = storage;
    let runtime = names.runtime;
    let machine = names.machine();
    let counts_seconds = model.clock.quantum != Quantum::Count(None);
    let [of_root, of_active] = fields(
        storage,
        &|name, value| quote!(__visitor.field(#name, &(&__rt::Field(#value)).printable());),
    );
    let requests = (0..model.requests.len()).map(number);
    let suspended = stack::each_suspended(
        storage,
        &quote!(|__owner, __level, __index| __visitor.suspended(__owner, __level, __index)),
    );
    let waiting = waiting(storage.plan);
    let items = quote! {const GRAPH: #runtime::Graph<'static> = <#machine>::GRAPH;
        const COUNTS_SECONDS: __rt::bool = #counts_seconds;

        fn inspect(&self, __visitor: &mut impl #runtime::inspect::Visitor) {
            use __rt::{Printable as _, Unprintable as _};
            __visitor.state(0);
            #of_root
            for __active in self.active() {
                __visitor.state(__active as __rt::usize);
                #of_active
            }
            #(__visitor.request(#requests, self.__requests.status(#requests));)*
            #suspended
            #waiting
        }
    };
    names.implement(&quote!(#runtime::inspect::Inspect), &items)
}

/// Reports each cooldown that is running, and each signal that is waiting.
fn waiting(plan: &Plan<'_>) -> TokenStream {
    let model = plan.model;
    let left = |id: CountdownId| {
        let time = countdown::left(id);
        match (model[plan[id].written_in].counts_ticks, model.clock.quantum) {
            (true, _) => quote!(__rt::Left::Ticks(#time.as_ticks())),
            (_, Quantum::Count(Some(rate))) => {
                let seconds = rate.seconds();
                quote!(__rt::Left::Time(#time.measure() * #seconds))
            }
            _ => quote!(__rt::Left::Time(#time.measure())),
        }
    };
    let mut output = TokenStream::new();
    for id in plan.countdown_ids() {
        if let Counted::Cooldown(transition) = plan[id].of {
            let [time, left] = [countdown::left(id), left(id)];
            let transition = number(transition.0);
            output.extend(quote!(if !#time.is_zero() { __visitor.cooldown(#transition, #left); }));
        }
    }
    for (index, declared) in signal::all(model).iter().enumerate() {
        let slot = signal::slot_name(index);
        let name = &declared.name.text;
        let left = plan
            .countdown(Counted::Signal(index))
            .map_or(quote!(__rt::None), |id| {
                let [time, left] = [countdown::left(id), left(id)];
                quote!((!#time.is_zero()).then(|| #left))
            });
        output.extend(quote!(if self.#slot.is_some() { __visitor.signal(#name, #left); }));
    }
    output
}
