//! Many machines at once. `tick_all` is a plain loop, which hands blocks of machines in mixed states to
//! one loop per leaf, and a `Crowd` needs a trait.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::number;
use super::signature::{Params, copied, public_name};
use super::user_code::UserCode;
use super::{api, flow};
use crate::model::{Flow, LaneId, StateId};
use crate::names::unraw;
use crate::steps::{Program, Routine};
use crate::syntax::{Param, Passing};

/// Up to this many states, a crowd has small blocks, and its plain loop is inlined.
const FEW_STATES: usize = 32;

/// A parameter's type in `tick_all`, and its value for the machine at `__index`. A slice of `str`s,
/// slices or trait objects holds references to them.
fn in_crowd(param: &Param) -> (TokenStream, TokenStream) {
    let name = public_name(&param.name);
    let ty = &param.ty;
    match (&param.passing, param.each) {
        (Passing::Mutable(item), true) if param.referent_is_unsized => {
            (quote!(&mut [&mut #item]), quote!(&mut *#name[__index]))
        }
        (Passing::Shared(_), true) if param.referent_is_unsized => {
            (quote!(&[#ty]), quote!(#name[__index]))
        }
        (Passing::Mutable(item), true) => (quote!(&mut [#item]), quote!(&mut #name[__index])),
        (Passing::Shared(item), true) => (quote!(&[#item]), quote!(&#name[__index])),
        (Passing::Value, true) => (quote!(&[#ty]), copied(param, quote!(#name[__index]))),
        (Passing::Mutable(item), false) => (quote!(&mut #item), quote!(&mut *#name)),
        (Passing::Shared(_), false) => (quote!(#ty), quote!(#name)),
        (Passing::Value, false) => (quote!(#ty), copied(param, quote!(#name))),
    }
}

/// The step and the parameters, as the functions of a crowd use them. Each list ends with a comma.
#[derive(Default)]
struct Crowd {
    params: TokenStream,
    /// For the machine at `__index`.
    args: TokenStream,
    /// The same without the step.
    own_args: TokenStream,
    /// For all machines.
    whole: TokenStream,
    /// For the machines in `__first..__end`.
    part: TokenStream,
    /// Statements that refuse a slice of the wrong length.
    checks: TokenStream,
    /// The last parameter of a private function, if it gives steps.
    receiver: Params,
}

impl Crowd {
    fn new(code: &UserCode<'_>) -> Self {
        let step = &code.signature.public_step;
        let mut crowd = Self {
            params: step.declared.clone(),
            args: step.passed.clone(),
            whole: step.passed.clone(),
            part: step.passed.clone(),
            ..Self::default()
        };
        for param in &code.model.header.params {
            let name = &public_name(&param.name);
            let (ty, arg) = in_crowd(param);
            crowd.params.extend(quote!(#name: #ty,));
            crowd.args.extend(quote!(#arg,));
            crowd.own_args.extend(quote!(#arg,));
            if param.each {
                let text = unraw(name);
                let lend = matches!(param.passing, Passing::Mutable(_)).then(|| quote!(mut));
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
        if gives_steps(code) {
            let ty = receiver_type(code);
            crowd.receiver = Params::one(&quote!(each_step), &quote!(&mut #ty));
        }
        crowd
    }

    /// Statements that tick `machine`, which is at `__index`, and hand over its step.
    fn tick(&self, code: &UserCode<'_>, machine: &TokenStream, routine: Routine) -> TokenStream {
        let (run, result) = api::run(code, machine, routine, &self.args, &self.own_args);
        let report = gives_steps(code).then(|| quote!(each_step(__first + __index, #result);));
        quote!(#run #report)
    }
}

/// Whether `tick_all` hands each step to a closure.
fn gives_steps(code: &UserCode<'_>) -> bool {
    let model = code.model;
    model.actions.is_some() || model.error.is_some() || has_mark(code, "each_step")
}

fn has_mark(code: &UserCode<'_>, name: &str) -> bool {
    code.model.header.attrs.iter().any(|attr| attr.name == name)
}

fn receiver_type(code: &UserCode<'_>) -> TokenStream {
    let step = api::result_type(code);
    quote!(impl ::core::ops::FnMut(__rt::usize, #step))
}

/// `tick_all`, and the functions behind it.
pub fn methods(code: &UserCode<'_>, program: &Program) -> TokenStream {
    let model = code.model;
    let crowd = Crowd::new(code);
    let Crowd {
        params,
        whole,
        checks,
        ..
    } = &crowd;
    let passed = &crowd.receiver.declared;
    let ty = receiver_type(code);
    let receiver = gives_steps(code).then(|| quote!(mut each_step: #ty));
    let lent = gives_steps(code).then(|| quote!(&mut each_step));
    let is_shared = |param: &Param| matches!(param.passing, Passing::Mutable(_)) && !param.each;
    let keeps_order = model.header.params.iter().any(is_shared) && !has_mark(code, "any_order");
    let (divert, grouped) = (!model.header.is_async && !keeps_order)
        .then(|| {
            let keys = Keys::new(code, program);
            let count = number(keys.count);
            let divert = quote! {
                if machines.len() >= __rt::LARGE_CROWD {
                    return Self::__crowd_in_blocks::<#count>(machines, #whole #lent);
                }
            };
            (divert, in_blocks(code, &crowd, keys))
        })
        .unzip();
    // A call would cost a crowd of one as much as its tick.
    let inline = match model.states.len() <= FEW_STATES {
        true => quote!(#[inline(always)]),
        false => quote!(#[inline]),
    };
    let vis = &model.header.vis;
    let flow = Flow {
        fails: false,
        ..model.flow()
    };
    let keyword = flow::keyword(flow);
    let wait = flow::after_call(flow);
    let track_caller = (!flow.awaits).then(|| quote!(#[track_caller]));
    let tick = crowd.tick(code, &quote!(__machine), Routine::Tick);
    quote! {
        /// Ticks every machine once, faster than a loop does. A parameter marked `#[each]` is a
        /// slice with one item per machine. The order is deterministic, and is that of the
        /// slice where the machines are `async`, or share a `&mut` parameter and lack `#[any_order]`.
        ///
        /// # Panics
        ///
        /// Before anything ticks, if a slice's length is not the number of machines.
        #track_caller
        #inline
        #vis #keyword fn tick_all(machines: &mut [Self], #params #receiver) {
            #checks
            #divert
            Self::__crowd_in_order(machines, 0, #whole #lent) #wait;
        }

        #inline
        #keyword fn __crowd_in_order(machines: &mut [Self], __first: __rt::usize, #params #passed) {
            // One index into slices of known length needs no bounds checks.
            #checks
            let mut __index = 0;
            while __index < machines.len() {
                let __machine = &mut machines[__index];
                let mut __call = __rt::Call::new(());
                #tick
                __index += 1;
            }
        }
        #grouped
    }
}

/// The functions that tick a large crowd block by block. Being generic, they are compiled only if
/// they are used. The lists are out of line, so that a small crowd does not pay for their stack.
fn in_blocks(code: &UserCode<'_>, crowd: &Crowd, keys: Keys) -> TokenStream {
    let Crowd {
        params,
        whole,
        part,
        checks,
        ..
    } = crowd;
    let Params {
        declared: receiver,
        passed: lent,
    } = &crowd.receiver;
    // Groups must be long to pay, so more states need a larger block, though it fits the cache less
    // well.
    let block = number(if keys.count <= FEW_STATES { 1024 } else { 4096 });
    let count = number(keys.count);
    let key = keys.key;
    let own: Vec<_> = keys.loops.iter().map(|&(key, _)| number(key)).collect();
    let ticks = keys
        .loops
        .iter()
        .map(|&(_, it)| crowd.tick(code, &quote!(__machine), it));
    let tick = crowd.tick(code, &quote!(__machine), Routine::Tick);
    quote! {
        #[inline]
        fn __crowd_in_blocks<const __KEYS: __rt::usize>(machines: &mut [Self], #params #receiver) {
            #checks
            let mut __first = 0;
            while __first < machines.len() {
                let __end = __rt::block_end::<#block>(__first, machines.len());
                let __block = &mut machines[__first..__end];
                if __rt::is_mixed(__block, Self::__crowd_key) {
                    Self::__crowd_in_lists::<__KEYS>(__block, __first, #part #lent);
                } else {
                    Self::__crowd_in_order(__block, __first, #part #lent);
                }
                __first = __end;
            }
        }

        #[inline(always)]
        fn __crowd_key(&self) -> __rt::usize { #key }

        #[inline(never)]
        fn __crowd_in_lists<const __KEYS: __rt::usize>(machines: &mut [Self], __first: __rt::usize, #params #receiver) {
            let mut __lists = __rt::Lists::<__KEYS, #block>::EMPTY;
            let mut __lists = __lists.thread(machines, Self::__crowd_key);
            while let __rt::Some((__key, __list)) = __lists.take() {
                let __walk = match __key { #(#own => Self::__crowd_list::<#own>,)* _ => Self::__crowd_list::<#count> };
                __walk(machines, __list, __first, #whole #lent);
            }
        }

        fn __crowd_list<const __KEY: __rt::usize>(
            machines: &mut [Self], __list: __rt::List<'_>, __first: __rt::usize, #params #receiver
        ) {
            // The checks show the optimiser the lengths.
            #checks
            __list.walk(machines, #[inline(always)] |__index, __machine| {
                let mut __call = __rt::Call::new(());
                match __KEY {
                    #(#own => { #ticks })*
                    _ => { #tick }
                }
            });
        }
    }
}

/// The trait through which a `Crowd` groups the machine and lets it sleep.
pub fn member(code: &UserCode<'_>, program: &Program) -> TokenStream {
    let names = code.names;
    let runtime = names.runtime;
    let clock = &code.storage.clock;
    let step = &code.signature.step_type;
    let elapsed = match code.model.clock.step {
        Some(_) => quote!(__step),
        None => quote!(1),
    };
    let key = Keys::new(code, program).key;
    let [sleep, catch_up] = [Routine::Sleep, Routine::CatchUp].map(|it| names.routine(it));
    let items = quote! {
        #[inline]
        fn __length(__step: #step) -> __rt::u128 { __rt::Time::<#clock>::of(#elapsed).to_length() }
        #[inline(always)]
        fn __group(&self) -> __rt::usize { #key }
        #[inline(always)]
        fn __sleep(&self) -> __rt::Option<__rt::u128> {
            let mut __length = __rt::u128::MAX;
            if self.#sleep(&mut __length) { __rt::Some(__length) } else { __rt::None }
        }
        #[inline]
        fn __catch_up(&mut self, __time: __rt::u128, __ticks: __rt::u64) {
            self.#catch_up(__rt::Time::from_length(__time), __rt::Time::ticks(__ticks as __rt::u128));
        }
    };
    names.implement(&quote!(#runtime::CrowdMember), &items)
}

/// What a crowd is grouped by.
struct Keys {
    /// The number of `self`'s group.
    key: TokenStream,
    count: usize,
    /// The groups that have a loop of their own, each with its routine.
    loops: Vec<(usize, Routine)>,
}

impl Keys {
    /// The groups are the leaves, through the first region of each parallel state.
    fn new(code: &UserCode<'_>, program: &Program) -> Self {
        let model = code.model;
        let leads = |state: StateId| {
            let parallel = model[state].parent.filter(|&it| model.is_parallel(it));
            parallel.is_none_or(|parent| model[parent].children[0] == state)
        };
        let is_group =
            |&it: &StateId| model[it].children.is_empty() && model.upwards(it).all(leads);
        let groups: Vec<StateId> = model.state_ids().filter(is_group).collect();
        let loops = groups.iter().map(|&leaf| Routine::TickIn(leaf)).enumerate();
        let loops: Vec<_> = loops
            .filter(|(_, it)| program.routines.contains_key(it))
            .collect();
        // A large machine is spared a second `match` on all its leaves, which takes time to check.
        if model.lanes.len() == 1 && loops.is_empty() {
            let leaf = code.names.leaf(LaneId(0));
            let key = quote!(self.#leaf() as __rt::usize);
            let count = model.states.len();
            return Self { key, count, loops };
        }
        let patterns = groups.iter().map(|&state| code.storage.pattern(state));
        let keys = (0..groups.len()).map(number);
        let [new, stopped] = [0, 1].map(|more| number(groups.len() + more));
        let states = code.names.storage_enum(None);
        // With one enum these are its own tags, so the `match` costs nothing.
        let key = quote!(match self.__state { #(#patterns => #keys,)* #states::__New => #new, _ => #stopped });
        let count = groups.len() + 2;
        Self { key, count, loops }
    }
}
