//! Each piece behind its index, and the function that hands them to the interpreter.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Live;
use super::scope::{Payload, cut, prelude};
use crate::live::catalogue::{Entry, own_variants};
use crate::live::key;
use crate::live::piece::Does;
use crate::live::place::{Held, held};
use crate::model::{
    self, Cond, Construct, Delay, Effect, Operand, OperandKind, ROOT, Value, Variant,
};
use crate::rust::attributes::lints_around;
use crate::rust::names::{number, numbered};
use crate::rust::user_code::{block, touch, value_of};
use crate::rust::{api, condition, event, operand, timer, used};
use crate::syntax::{Passing, Segment};
use crate::tokens;

/// The locals of a call that hold the names of patterns, by the keys of the transition and of the name.
type Holders = HashMap<(String, String, String), Ident>;

pub fn methods(live: &Live<'_>) -> TokenStream {
    let Live {
        code, model, value, ..
    } = live;
    let mut holders = Holders::new();
    let mut operands = TokenStream::new();
    let mut others = TokenStream::new();
    for (index, entry) in live.catalogue.entries.iter().enumerate() {
        let index = number(index);
        let lints: TokenStream = lints_around(model, entry.piece.place.state);
        let body: TokenStream = Printer {
            live,
            entry,
            holders: &mut holders,
        }
        .piece();
        let arms = if matches!(entry.piece.does, Does::Operand(_)) {
            &mut operands
        } else {
            &mut others
        };
        arms.extend(quote!(#lints #index => #body,));
    }
    let mut holders: Vec<Ident> = holders.into_values().collect();
    holders.sort_unstable();

    let signature = &code.signature;
    let lifetimes: &TokenStream = &signature.event_lifetimes;
    let (params, passed, touched) = (
        &signature.private.declared,
        &signature.private.passed,
        &signature.touched,
    );
    let (event, error, cut) = (live.event(), live.error(), cut());
    let given: TokenStream = quote! {
        __work: &mut __rt::live::Work<'_, #value, #event>, __storage: &mut __rt::live::Storage<#value>,
        (__chart, __piece): (&__rt::live::Chart, &__rt::live::Piece), __given: &[__rt::operand::Value<'static>],
    };
    let handed: TokenStream = quote!(__work, __storage, (__chart, __piece), __given,);
    // Two closures cannot both capture a `&mut`. What else they capture lasts for the call, so a held name may borrow from it.
    let (lent, lent_types): (Vec<&Ident>, Vec<TokenStream>) =
        (signature.private_names.iter().zip(&model.header.params))
            .filter_map(|(name, param)| match &param.passing {
                Passing::Mutable(referent) if tokens::has_word(referent.clone(), "impl") => {
                    Some((name, quote!(_)))
                }
                Passing::Mutable(referent) => Some((name, referent.clone())),
                _ => None,
            })
            .unzip();
    let lent_touched: TokenStream = touch(lent.iter().copied());
    let result: TokenStream = api::result_with(code, &model.type_name("LiveStep"));
    let [actions, queue] = [live.actions, live.queue].map(number);
    let step: TokenStream = step(live);
    let root_cells: TokenStream = root_cells(live);
    quote! {
        #root_cells

        #[cfg_attr(not(debug_assertions), inline(always))]
        fn __live_operand<#lifetimes>(#given mut __with: impl ::core::ops::FnMut(__rt::operand::Value<'_>) -> __rt::bool, #params) -> __rt::u32 {
            #touched
            match __piece.index { #operands _ => #cut }
        }

        #[inline]
        fn __live<#lifetimes>(
            __live: &mut __rt::live::Live<#value>,
            __start: __rt::live::Start<'_, #value, #event>,
            __observer: __rt::Option<&mut dyn __rt::Observer>,
            #params
        ) -> #result {
            use __rt::rules::Lacking as _;
            #touched
            #(let mut #holders = __rt::None;)*
            let mut __run = |#given #(#lent: &mut #lent_types),*| -> __rt::Result<__rt::u32, #error> {
                #lent_touched
                __rt::Ok(match __piece.index { #others _ => #cut })
            };
            let (__step, __refused, __result) = __live.call::<_, _, #actions, #queue>(__start, __observer, #[inline(always)] |__work, __storage, __chart, __piece, __given, __ask| match __ask {
                __rt::live::Ask::Compare(__bound) => __rt::Ok(Self::__live_operand(#handed #[inline(always)] |__value| __bound.admits(__value), #passed)),
                __rt::live::Ask::Show(__with) => __rt::Ok(Self::__live_operand(#handed __with, #passed)),
                __rt::live::Ask::Run => __run(#handed #(&mut *#lent),*),
            });
            #step
        }
    }
}

/// The cells of the root's fields, from the arguments of `new`.
fn root_cells(live: &Live<'_>) -> TokenStream {
    let Live { model, value, .. } = live;
    let [params, defaults] = api::root_fields(model);
    let fields = &model[ROOT].fields;
    let count = number(fields.len());
    let cells = fields
        .iter()
        .map(|&it| live.field_cell(it, &tokens::one(model[it].name.ident())));
    quote!(fn __root_cells(#params) -> [__rt::live::Cell<#value>; #count] { #defaults [#(#cells),*] })
}

/// What the call returns.
fn step(live: &Live<'_>) -> TokenStream {
    let Live { code, model, .. } = live;
    let runtime = code.names.runtime;
    let mut step: TokenStream = if model.actions.is_some() {
        quote!(__step)
    } else {
        quote!(__rt::flags(&__step))
    };
    if code.plan.kept.is_some() {
        step = quote!(__rt::defer_step(#step, __refused));
    }
    match (&model.error, &model.actions) {
        (None, _) => step,
        (Some(_), None) => quote!(__result.map(|()| #step)),
        (Some(_), Some(_)) => quote!(match __result {
            __rt::Ok(()) => __rt::Ok(#step),
            __rt::Err(__error) => __rt::Err(#runtime::Failed { error: __error, step: #step }),
        }),
    }
}

/// The expression that a file's piece is made of, if it has arguments whose types rustc must tell.
pub fn expression_of(live: &Live<'_>, does: &Does) -> Option<TokenStream> {
    let model = live.model;
    Some(match does {
        Does::Operand(it)
        | Does::Effect(Effect::Call(it), _)
        | Does::Delay(Delay::Data(it))
        | Does::Score(Value::Data(it)) => operand::call(model, it),
        Does::Test(cond @ Cond::Compare(..), _) => condition::truth(model, cond),
        Does::Value(Value::Data(it), Some(field)) => {
            let (ty, value) = (&model[*field].ty, operand::owned(model, it));
            quote!({ let __value: #ty = #value; })
        }
        Does::Effect(Effect::Action(made @ Construct::Data(..)), _) => {
            let ty: TokenStream =
                crate::rust::generics::enum_type(model, model.actions.as_ref()?, "Action").0;
            let value: TokenStream = live.code.construct(made, &model.action_path());
            quote!({ let __value: #ty = #value; })
        }
        Does::Effect(Effect::Raise(made @ Construct::Data(..)), _) => {
            let (ty, value) = (live.event(), live.code.construct(made, &model.event_path()));
            quote!({ let __value: #ty = #value; })
        }
        _ => return None,
    })
}

struct Printer<'a> {
    live: &'a Live<'a>,
    entry: &'a Entry,
    holders: &'a mut Holders,
}

impl Printer<'_> {
    fn holder(&mut self, name: &Held) -> Ident {
        let plan = self.live.code.plan;
        let transition: String = self
            .entry
            .piece
            .place
            .transition
            .map(|it| key::transition(plan, it))
            .unwrap_or_default();
        let next: Ident = numbered("held", self.holders.len());
        let key = (transition, name.binder.clone(), name.name.to_string());
        self.holders.entry(key).or_insert(next).clone()
    }

    /// Statements that put `names` into their locals.
    fn hold<'n>(&mut self, names: impl IntoIterator<Item = &'n Held>) -> TokenStream {
        let hold = |name: &Held| {
            let (holder, name) = (self.holder(name), &name.name);
            quote!(#holder = __rt::Some((#name,));)
        };
        names.into_iter().map(hold).collect()
    }

    /// The piece as an expression for its answer.
    fn piece(&mut self) -> TokenStream {
        let Self { live, entry, .. } = *self;
        let (plan, piece) = (live.code.plan, &entry.piece);
        let own = || {
            piece
                .place
                .transition
                .map(|it| Payload::of_transition(live, it))
        };
        let fitting: Option<TokenStream> = match &piece.does {
            Does::Fits => own().map(|it| it.read(&quote!(1))),
            Does::Take(names) => {
                let hold: TokenStream = self.hold(names);
                own().map(|it| it.take(&quote!(#hold 1)))
            }
            Does::Open(is_signal, name) => self.open(*is_signal, name),
            _ => None,
        };
        if let Some(code) = fitting {
            return code;
        }
        let (in_place, held): (Vec<Held>, Vec<Held>) = piece
            .names(plan)
            .into_iter()
            .partition(|it| it.binder.is_empty() && !piece.place.has_payload);
        let cut: TokenStream = cut();
        let mut brought = TokenStream::new();
        for name in &held {
            let holder: Ident = self.holder(name);
            let pattern: TokenStream = condition::unpacked(plan, std::slice::from_ref(&name.name));
            let touched: TokenStream = touch([&name.name]);
            brought.extend(
                quote!(let #pattern = #holder.take() else { break '__piece #cut }; #touched),
            );
        }
        let put_back: Vec<TokenStream> = piece
            .place
            .later
            .iter()
            .map(|later| self.hold(held.iter().filter(|it| later.contains(it))))
            .collect();
        let body: TokenStream = self.body(&put_back);
        let body: TokenStream = quote!('__piece: { #brought #body });
        match Payload::of_file(live, entry) {
            Some(payload) if piece.moves_payload(plan) => payload.take(&body),
            Some(payload) => payload.read(&body),
            None => own()
                .filter(|_| !in_place.is_empty())
                .map_or(body.clone(), |it| it.read(&body)),
        }
    }

    /// Moves each member of a payload that a field could hold into the cell that the linker names for it.
    fn open(&self, is_signal: bool, name: &str) -> Option<TokenStream> {
        let live = self.live;
        let declared = if is_signal {
            &live.model.signals
        } else {
            &live.model.events
        };
        let variant: &Variant = own_variants(declared)
            .iter()
            .find(|it| it.name.rust == name)?;
        let members = variant
            .member_names()
            .into_iter()
            .enumerate()
            .map(|(at, it)| (it, numbered("part", at)));
        let payload: Payload =
            Payload::of_members(live, (&variant.name, is_signal), members.collect());
        let puts = variant.fields.iter().enumerate().filter_map(|(at, field)| {
            let class: usize = live
                .catalogue
                .classes
                .of(&field.ty)
                .filter(|_| !live.model.event_borrows(&field.ty))?;
            let cell: TokenStream = live.cell(class, &tokens::one(numbered("part", at)));
            let at = number(at);
            Some(quote!(__storage.put(__piece, #at, #cell);))
        });
        Some(payload.take(&quote!(#(#puts)* 1)))
    }

    /// The piece's own code. `put_back` has, for each way on, the statements that hold its names again.
    fn body(&mut self, put_back: &[TokenStream]) -> TokenStream {
        let Self { live, entry, .. } = *self;
        let Live { code, model, .. } = live;
        let plan = code.plan;
        let prelude: TokenStream =
            TokenStream::from_iter([prelude(live, entry, true), self.index_checks()]);
        let back: Option<&TokenStream> = put_back.first();
        let block_of = entry.piece.place.block;
        let state = |given: TokenStream| {
            let all = &code.names.state_enum;
            used::own_state(model, block_of, &quote!(#all::__ALL[__work.told[#given]]))
        };
        let gives = |ty: TokenStream, value: TokenStream, then: TokenStream| quote!(let __result: #ty = { #prelude let __result: #ty = #value; __result }; #back #then);
        let runs = |statements: TokenStream| quote!({ #prelude let __call = &mut __work.call; #statements } #back 1);
        match &entry.piece.does {
            Does::Test(cond, binds) if binds.is_empty() => gives(
                quote!(__rt::bool),
                condition::truth(model, cond),
                quote!(__result as __rt::u32),
            ),
            Does::Test(cond, binds) => {
                let names: Vec<Ident> = binds.iter().map(|it| it.name.clone()).collect();
                let may_close: bool = !entry.piece.place.has_payload
                    && entry
                        .piece
                        .place
                        .bound
                        .iter()
                        .all(|it| it.binder.is_empty());
                let value: TokenStream = condition::binding(model, cond, &names, may_close).value;
                let hold: TokenStream = self.hold(binds);
                gives(
                    quote!(_),
                    value,
                    quote!(match __result { __rt::Some((#(#names,)*)) => { #hold 1 } _ => 0 }),
                )
            }
            Does::Match(id) => {
                let arm = |at: usize| {
                    let hold: TokenStream =
                        self.hold(&held(&plan[*id].arms[at].binds, &key::arm(plan, *id, at)));
                    let (back, at) = (put_back.get(at), number(at));
                    quote!(#back #hold #at)
                };
                let bodies: Vec<TokenStream> = (0..plan[*id].arms.len()).map(arm).collect();
                condition::match_after(code, *id, &prelude, &bodies)
            }
            Does::Operand(it) => {
                let shown = |reference: TokenStream| quote!({ let __answer = __with(__rt::operand::Side::new(#reference).value()); __answer });
                gives(
                    quote!(__rt::bool),
                    operand::with_reference(model, it, shown),
                    quote!(__result as __rt::u32),
                )
            }
            Does::Effect(effect, None) => runs(code.effect(effect, false)),
            Does::Effect(effect, Some(pattern)) => {
                let (told, touched) = (state(quote!(0)), touch(&tokens::bindings(pattern)));
                let effect: TokenStream = code.effect(effect, false);
                quote!(let __told = #told;)
                    .into_iter()
                    .chain(runs(quote!(let (#pattern,) = (__told,); #touched #effect)))
                    .collect()
            }
            Does::MachineHook(at) => {
                let hook = &model.machine_hooks[*at];
                let (patterns, body) = (&hook.args, block(model, &hook.body, false));
                let told = (0..patterns.len()).map(|at| state(tokens::one(number(at))));
                quote!(let __told = (#(#told,)*);)
                    .into_iter()
                    .chain(runs(quote!(let (#(#patterns,)*) = __told; #body)))
                    .collect()
            }
            Does::Send(is_event, name) => self.send(*is_event, name).unwrap_or_else(cut),
            Does::Value(value, field) => {
                let ty: TokenStream = field.map_or(quote!(_), |it| model[it].ty.clone());
                let value: TokenStream = match value {
                    Value::Rust(written) => value_of(model, &ty, written),
                    Value::Data(it) => operand::owned(model, it),
                    Value::Field(..) => quote!(__rt::missing()),
                };
                let cell = field
                    .iter()
                    .map(|&it| live.field_cell(it, &quote!(__result)));
                gives(
                    ty,
                    quote!({ let __call = &mut __work.call; #value }),
                    quote!(#(__work.made = #cell;)* 1),
                )
            }
            Does::Default(field) => {
                let ty: &TokenStream = &model[*field].ty;
                let value = model[*field]
                    .default
                    .iter()
                    .map(|it| value_of(model, ty, it));
                let cell: TokenStream = live.field_cell(*field, &quote!(__result));
                gives(ty.clone(), value.collect(), quote!(__work.made = #cell; 1))
            }
            Does::Delay(delay) => gives(
                quote!(_),
                timer::length(code, delay, block_of, false),
                quote!(__work.made = __rt::live::Cell::Time(__result); 1),
            ),
            Does::Score(number) => gives(
                quote!(_),
                condition::score(model, number),
                quote!(__work.score = __result; 1),
            ),
            Does::Fits | Does::Take(_) | Does::Open(..) => cut(),
        }
    }

    /// Returns an action or raises an event, with its arguments as the payload.
    fn send(&self, is_event: bool, name: &str) -> Option<TokenStream> {
        let model = self.live.model;
        let (declared, path, method) = match is_event {
            true => (&model.events, model.event_path(), quote!(raise)),
            false => (&model.actions, model.action_path(), quote!(act)),
        };
        let variant: &Variant = own_variants(declared)
            .iter()
            .find(|it| it.name.rust == name)?;
        let (name, members, cut) = (variant.name.ident(), event::members(variant), cut());
        let values = variant.fields.iter().enumerate().map(|(at, field)| {
            let (at, ty) = (number(at), &field.ty);
            quote!(match __rt::rules::Of::<#ty>::new().try_from_value(__given[#at]) { __rt::Some(__value) => __value, __rt::None => break '__piece #cut })
        });
        Some(quote!(__work.call.#method(#path::#name { #(#members: #values),* }); 1))
    }

    /// A chart may drop the guard that kept an index in range, and must not make a call panic.
    fn index_checks(&self) -> TokenStream {
        let mut checks = TokenStream::new();
        let mut open: Vec<&Operand> = match &self.entry.piece.does {
            Does::Operand(it)
            | Does::Effect(Effect::Call(it), _)
            | Does::Delay(Delay::Data(it)) => vec![it],
            Does::Value(Value::Data(it), _) | Does::Score(Value::Data(it)) => vec![it],
            Does::Test(Cond::Compare(sides, _), _) => vec![&sides.0, &sides.2],
            Does::Effect(
                Effect::Action(Construct::Data(_, fields))
                | Effect::Raise(Construct::Data(_, fields)),
                _,
            ) => fields.iter().map(|it| &it.1).collect(),
            _ => Vec::new(),
        };
        while let Some(operand) = open.pop() {
            match &operand.kind {
                OperandKind::Call(_, args) => open.extend(args),
                OperandKind::Access(origin, steps) => {
                    checks.extend(self.index_checks_of(origin, steps, operand))
                }
                _ => {}
            }
        }
        checks
    }

    fn index_checks_of(
        &self,
        origin: &model::Origin,
        steps: &[Segment],
        whole: &Operand,
    ) -> TokenStream {
        let check = |(at, step): (usize, &Segment)| {
            let &Segment::Index(index) = step else {
                return None;
            };
            let items = Operand {
                kind: OperandKind::Access(origin.clone(), steps[..at].to_vec()),
                loc: whole.loc.clone(),
            };
            let (index, cut) = (number(index), cut());
            let has = |reference: TokenStream| quote!({ use __rt::live::Unchecked as _; let __has = __rt::live::Items(#reference).has(#index); __has });
            let has: TokenStream = operand::with_reference(self.live.model, &items, has);
            Some(quote!(if !#has { break '__piece #cut; }))
        };
        steps.iter().enumerate().filter_map(check).collect()
    }
}
