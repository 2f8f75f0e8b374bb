//! `tick_all`: a plain loop, which hands blocks of machines in mixed states to one loop per leaf.

use super::method::{Inline, Method, copied};
use super::walk::MOST_REPEATED;
use super::{Gen, number};
use crate::model::{Moment, ROOT, StateId};
use crate::quote::{Tokens, format_ident, quote};
use crate::syntax::{Param, Passing};

/// With more leaves, a block has too few machines in each for its own loop to pay.
const MOST_LOOPS: usize = 256;

/// The loops may repeat more code than a tick may, as each is a function of its own.
const MOST_IN_LOOPS: usize = 8 * MOST_REPEATED;

/// A parameter's type in `tick_all`, and its value for the machine at `__index`.
fn in_crowd(param: &Param) -> (Tokens, Tokens) {
    let (name, ty) = (&param.name, &param.ty);
    match (&param.passing, param.each) {
        (Passing::Mutable(item), true) if param.referent_is_unsized => {
            (quote!(&mut [&mut #item]), quote!(&mut *#name[__index]))
        }
        (Passing::Shared(_), true) if param.referent_is_unsized => {
            (quote!(&[#ty]), quote!(#name[__index]))
        }
        (Passing::Mutable(item), true) => (quote!(&mut [#item]), quote!(&mut #name[__index])),
        (Passing::Shared(item), true) => (quote!(&[#item]), quote!(&#name[__index])),
        (Passing::Value, true) => (quote!(&[#ty]), copied(param, &quote!(#name[__index]))),
        (Passing::Mutable(item), false) => (quote!(&mut #item), quote!(&mut *#name)),
        (Passing::Shared(_), false) => (quote!(#ty), quote!(#name)),
        (Passing::Value, false) => (quote!(#ty), copied(param, &quote!(#name))),
    }
}

/// The step and the parameters, as the functions of a crowd use them. Each list ends with a comma.
#[derive(Default)]
struct Crowd {
    params: Tokens,
    /// For the machine at `__index`.
    args: Tokens,
    /// For all machines.
    whole: Tokens,
    /// For the machines in `__first..__end`.
    part: Tokens,
    /// Statements that refuse a slice of the wrong length.
    checks: Tokens,
    /// With actions: the last parameter of a private function, and the statement that calls it.
    receiver: Tokens,
    report: Tokens,
}

/// What a crowd is grouped by.
struct Keys {
    /// The number of `self`'s group.
    key: Tokens,
    count: usize,
    /// The groups that have a loop of their own, each with its leaf.
    leaves: Vec<(usize, StateId)>,
}

impl Gen<'_, '_> {
    fn crowd_params(&self) -> Crowd {
        let mut crowd = Crowd {
            params: self.signature.public_step,
            args: self.signature.public_step_arg,
            whole: self.signature.public_step_arg,
            part: self.signature.public_step_arg,
            ..Crowd::default()
        };
        for param in &self.model.header.params {
            let (name, (ty, arg)) = (&param.name, in_crowd(param));
            crowd.params.extend(quote!(#name: #ty,));
            crowd.args.extend(quote!(#arg,));
            let lend = matches!(param.passing, Passing::Mutable(_)).then(|| quote!(mut));
            if param.each {
                let text = crate::names::unraw(name);
                crowd
                    .checks
                    .extend(quote!(__rt::check_len(#text, #name.len(), machines.len());));
                crowd.whole.extend(quote!(#name,));
                crowd.part.extend(quote!(&#lend #name[__first..__end],));
            } else {
                crowd.whole.extend(quote!(#arg,));
                crowd.part.extend(quote!(#arg,));
            }
        }
        if self.model.actions.is_some() {
            let step = self.step_type();
            crowd.receiver = quote!(each_step: &mut impl ::core::ops::FnMut(__rt::usize, #step));
            crowd.report = quote!(each_step(__first + __index, __call.action_step()););
        }
        crowd
    }

    pub(super) fn tick_all(&self) -> Tokens {
        let (model, vis, crowd) = (self.model, &self.model.header.vis, self.crowd_params());
        let Crowd {
            params,
            args,
            whole,
            checks,
            receiver: passed,
            report,
            ..
        } = &crowd;
        let (receiver, lent) = (model.actions.as_ref())
            .map(|_| {
                let step = self.step_type();
                let receiver = quote!(mut each_step: impl ::core::ops::FnMut(__rt::usize, #step));
                (receiver, quote!(&mut each_step))
            })
            .unzip();
        let shares_mutable = (model.header.params.iter())
            .any(|param| matches!(param.passing, Passing::Mutable(_)) && !param.each);
        let (divert, grouped) = if shares_mutable {
            Default::default()
        } else {
            let (keys, methods) = self.tick_large(&crowd);
            let divert = quote! {
                if machines.len() >= __rt::LARGE_CROWD {
                    return Self::__tick_large::<#keys>(machines, #whole #lent);
                }
            };
            (divert, methods)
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
            #vis fn tick_all(machines: &mut [Self], #params #receiver) {
                #checks
                #divert
                Self::__tick_each(machines, 0, #whole #lent);
            }

            #inline
            fn __tick_each(machines: &mut [Self], __first: __rt::usize, #params #passed) {
                // One index into slices of known length needs no bounds checks.
                #checks
                let mut __index = 0;
                while __index < machines.len() {
                    let mut __call = __rt::Call::new(());
                    machines[__index].__tick(&mut __call, #args);
                    #report
                    __index += 1;
                }
            }
            #grouped
        }
    }

    /// The number of keys, and the functions that tick a large crowd block by block. Being generic,
    /// they are compiled only if they are used. The lists are out of line, so that a small crowd
    /// does not pay for their stack.
    fn tick_large(&self, crowd: &Crowd) -> (Tokens, Tokens) {
        let Crowd {
            params,
            args,
            whole,
            part,
            checks,
            receiver,
            report,
        } = crowd;
        let Keys { key, count, leaves } = self.crowd_keys();
        let lent = self.model.actions.is_some().then(|| quote!(each_step));
        // Groups must be long to pay, so more states need a larger block, though it fits the cache
        // less well.
        let block = number(if count <= 32 { 1024 } else { 4096 });
        let (mut walks, mut arms) = (Tokens::new(), Tokens::new());
        for &(key, leaf) in &leaves {
            let (key, tick) = (number(key), self.leaf_tick(leaf));
            walks.extend(quote!(#key => Self::__tick_list::<#key>,));
            arms.extend(quote!(#key => { #tick }));
        }
        let (count, begin, clear) = (number(count), self.begin_tick(), self.clear_signals());
        let any = self.invoke(&format_ident!("__tick"), true, &Tokens::new());
        let tick_in = Method {
            ticks: true,
            inline: Inline::Always,
            constants: quote!(const __KEY: __rt::usize),
            ..Method::new(format_ident!("__tick_in"), ROOT)
        };
        let tick_in = self.method(
            tick_in,
            quote!(if __KEY == #count { return #any; } #begin match __KEY { #arms _ => {} } #clear),
        );
        let methods = quote! {
            #[inline]
            fn __tick_large<const __KEYS: __rt::usize>(machines: &mut [Self], #params #receiver) {
                #checks
                let mut __first = 0;
                while __first < machines.len() {
                    let __end = __rt::block_end::<#block>(__first, machines.len());
                    let __block = &mut machines[__first..__end];
                    if __rt::is_mixed(__block, Self::__key) {
                        Self::__tick_mixed::<__KEYS>(__block, __first, #part #lent);
                    } else {
                        Self::__tick_each(__block, __first, #part #lent);
                    }
                    __first = __end;
                }
            }

            #[inline(always)]
            fn __key(&self) -> __rt::usize { #key }

            #[inline(never)]
            fn __tick_mixed<const __KEYS: __rt::usize>(machines: &mut [Self], __first: __rt::usize, #params #receiver) {
                let mut __lists = __rt::Lists::<__KEYS, #block>::EMPTY;
                let mut __lists = __lists.thread(machines, Self::__key);
                while let __rt::Some((__key, __list)) = __lists.take() {
                    let __walk = match __key { #walks _ => Self::__tick_list::<#count> };
                    __walk(machines, __list, __first, #whole #lent);
                }
            }

            fn __tick_list<const __KEY: __rt::usize>(
                machines: &mut [Self], __list: __rt::List<'_>, __first: __rt::usize, #params #receiver
            ) {
                // The checks show the optimiser the lengths.
                #checks
                __list.walk(machines, #[inline(always)] |__index, __machine| {
                    let mut __call = __rt::Call::new(());
                    __machine.__tick_in::<__KEY>(&mut __call, #args);
                    #report
                });
            }

            #tick_in
        };
        (count, methods)
    }

    fn crowd_keys(&self) -> Keys {
        let (model, groups) = (self.model, self.groups());
        let has_own_loops = model.lanes.len() == 1
            && self.ticks_straight()
            && groups.len() <= MOST_LOOPS
            && self.repeated(&|state| self.tick_weight(state)) <= MOST_IN_LOOPS;
        // A finished machine does not tick, and a leaf with nothing to do needs no loop.
        let works = |leaf| {
            model
                .upwards(leaf)
                .any(|state| self.polls(state) || self.has_hook(state, Moment::Tick))
        };
        let leaves: Vec<(usize, StateId)> = (groups.iter().copied().enumerate())
            .filter(|&(_, leaf)| has_own_loops && !model.ends_machine(leaf) && works(leaf))
            .collect();
        // A large machine is spared a second `match` on all its leaves, which takes time to check.
        if model.lanes.len() == 1 && leaves.is_empty() {
            return Keys {
                key: quote!(self.__leaf0() as __rt::usize),
                count: model.states.len(),
                leaves,
            };
        }
        let patterns = groups.iter().map(|&state| self.pattern(state));
        let keys = (0..groups.len()).map(number);
        let [new, stopped] = [0, 1].map(|more| number(groups.len() + more));
        let storage = self.storage_enum(None);
        // With one enum these are its own tags, so the `match` costs nothing.
        let arms = quote!(#(#patterns => #keys,)* #storage::__New => #new, _ => #stopped);
        Keys {
            key: quote!(match self.__state { #arms }),
            count: groups.len() + 2,
            leaves,
        }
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
