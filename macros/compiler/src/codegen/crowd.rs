//! `tick_all`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::{Gen, number};
use crate::model::{ROOT, StateId};
use crate::syntax::Passing;
use crate::tokens;

/// Whether a type is `str`, a slice or a trait object. A slice holds references to those.
fn is_unsized(ty: &TokenStream) -> bool {
    match &tokens::list(ty.clone())[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Bracket => !group
            .stream()
            .into_iter()
            .any(|token| tokens::is_punct(Some(&token), ';')),
        [TokenTree::Group(group)] => is_unsized(&group.stream()),
        found => tokens::is_word(found.first(), "dyn") || tokens::is_word(found.first(), "str"),
    }
}

impl Gen<'_, '_> {
    pub(super) fn tick_all(&self) -> TokenStream {
        let (model, vis, step, step_arg) = (
            self.model,
            &self.model.header.vis,
            &self.signature.public_step,
            &self.signature.public_step_arg,
        );
        let (mut params, mut checks, mut args) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        let mut forwarded = step_arg.clone();
        for param in &model.header.params {
            let (name, ty) = (&param.name, &param.ty);
            let (ty, arg) = match (&param.passing, param.each) {
                (Passing::Mutable(item), true) if is_unsized(item) => {
                    (quote!(&mut [&mut #item]), quote!(&mut *#name[__index]))
                }
                (Passing::Shared(item), true) if is_unsized(item) => {
                    (quote!(&[#ty]), quote!(#name[__index]))
                }
                (Passing::Mutable(item), true) => {
                    (quote!(&mut [#item]), quote!(&mut #name[__index]))
                }
                (Passing::Shared(item), true) => (quote!(&[#item]), quote!(&#name[__index])),
                (Passing::Value, true) => (
                    quote!(&[#ty]),
                    super::scope::copied(param, &quote!(#name[__index])),
                ),
                (Passing::Mutable(item), false) => (quote!(&mut #item), quote!(&mut *#name)),
                (Passing::Shared(_), false) => (ty.clone(), quote!(#name)),
                (Passing::Value, false) => {
                    (ty.clone(), super::scope::copied(param, &quote!(#name)))
                }
            };
            let text = crate::names::unraw(name);
            checks.extend(
                param
                    .each
                    .then(|| quote!(__rt::check_len(#text, #name.len(), machines.len());)),
            );
            params.extend(quote!(#name: #ty,));
            args.extend(quote!(#arg,));
            forwarded.extend(quote!(#name,));
        }
        let mut tick = quote!(let mut __call = __rt::Call::new(()); __machine.__tick(&mut __call, #step_arg #args););
        if model.actions.is_some() {
            let step = self.step_type();
            params.extend(quote!(mut each_step: impl ::core::ops::FnMut(__rt::usize, #step),));
            forwarded.extend(quote!(each_step));
            tick.extend(quote!(each_step(__index, __call.action_step());));
        }
        let shares_mutable = model
            .header
            .params
            .iter()
            .any(|param| matches!(param.passing, Passing::Mutable(_)) && !param.each);
        let (divert, grouped) = if shares_mutable {
            Default::default()
        } else {
            let (key, keys) = self.crowd_key();
            let divert = quote! {
                if machines.len() >= __rt::LARGE_CROWD {
                    return Self::__tick_grouped::<#keys>(machines, #forwarded);
                }
            };
            // Out of line, a small crowd pays neither for its code nor for its stack. Being
            // generic, it is compiled only if it is used. The checks show the optimiser the lengths.
            let grouped = quote! {
                #[inline(never)]
                fn __tick_grouped<const __KEYS: __rt::usize>(machines: &mut [Self], #step #params) {
                    #checks
                    __rt::tick_grouped::<Self, __KEYS>(
                        machines,
                        #[inline(always)] |__machine| #key,
                        #[inline(always)] |__index, __machine| { #tick },
                    );
                }
            };
            (divert, grouped)
        };
        // A call would cost a crowd of one as much as its tick.
        let inline = if model.states.len() <= 32 {
            quote!(#[inline(always)])
        } else {
            quote!(#[inline])
        };
        quote! {
            /// Ticks every machine once, faster than a loop does. A parameter marked `#[each]` is a
            /// slice with one item per machine. The order is deterministic, and is that of the
            /// slice where the machines share a `&mut` parameter.
            ///
            /// # Panics
            ///
            /// Before anything ticks, if a slice's length is not the number of machines.
            #[track_caller]
            #inline
            #vis fn tick_all(machines: &mut [Self], #step #params) {
                #checks
                #divert
                // One index into every slice needs no bounds checks.
                let mut __index = 0;
                while __index < machines.len() {
                    let __machine = &mut machines[__index];
                    #tick
                    __index += 1;
                }
            }
            #grouped
        }
    }

    /// The number that `__machine` is grouped by, and how many there are.
    fn crowd_key(&self) -> (TokenStream, TokenStream) {
        // A large machine is spared a second `match` on all its leaves, which takes time to check.
        if self.model.lanes.len() == 1 && self.model.states.len() > 64 {
            let keys = number(self.model.states.len());
            return (quote!(__machine.__leaf0() as __rt::usize), keys);
        }
        let groups = self.groups();
        let patterns = groups.iter().map(|&state| self.pattern(state));
        let keys = (0..groups.len()).map(number);
        let [new, stopped, count] = [0, 1, 2].map(|more| number(groups.len() + more));
        let storage = self.storage_enum(None);
        // In a flat machine these are the enum's own tags, so the `match` costs nothing.
        let arms = quote!(#(#patterns => #keys,)* #storage::__New => #new, _ => #stopped);
        (quote!(match __machine.__state { #arms }), count)
    }

    /// The states that a crowd is grouped by: the leaves, through the first region of each
    /// parallel state.
    fn groups(&self) -> Vec<StateId> {
        let model = self.model;
        let leads = |state: StateId| {
            model[state].parent.is_none_or(|parent| {
                !model.is_parallel(parent) || model[parent].children[0] == state
            })
        };
        model
            .subtree(ROOT)
            .filter(|&state| model[state].children.is_empty() && model.upwards(state).all(leads))
            .collect()
    }
}
