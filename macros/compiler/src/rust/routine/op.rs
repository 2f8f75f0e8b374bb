//! Each operation as a statement.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::Printer;
use crate::model::{Flow, MachineMoment, Moment, Quantum, ROOT, StateId};
use crate::names::Name;
use crate::plan::{Member, OutcomeId, Scope};
use crate::rust::condition::{tuple, unpacked};
use crate::rust::names::{number, numbered};
use crate::rust::user_code::{blamed_on, touch, without_mut_lint};
use crate::rust::{
    commit, countdown, event, hooks, initial, kept, memory, signal, stack, timer, types,
};
use crate::steps::{Move, Op, Phase, Routine, Var};
use crate::syntax::{HOST, UseId};

/// A call of a method of `__call` with some numbers.
fn tell(method: &TokenStream, numbers: &[usize]) -> TokenStream {
    let numbers = numbers.iter().copied().map(number);
    quote!(__call.#method(#(#numbers),*);)
}

impl Printer<'_> {
    pub(super) fn op(&mut self, op: Op) -> TokenStream {
        let code = self.code;
        let model = code.model;
        let plan = code.plan;
        let names = code.names;
        let storage = code.storage;
        let bound = self.bound;
        let run = |name: &Ident, ticks: bool, extra: TokenStream, flow: Flow| {
            let call = code.signature.invoke(name, ticks, &extra, flow);
            blamed_on(bound, quote!(#call;))
        };
        let event_of = |name: Option<&Name>| {
            let path = model.event_path();
            let variant = name.map(Name::ident);
            quote!(#path::#variant {})
        };
        match op {
            Op::Call(routine) => {
                let call = self.call(routine);
                blamed_on(bound, quote!(#call;))
            }
            Op::Set(var, value) => {
                let var = self.var(var);
                let value = number(value);
                quote!(#var = #value;)
            }
            Op::Rarely => quote!(__rt::rarely();),

            Op::Hook(state, moment) => self.hook(state, moment, 0),
            Op::TickHooks(state, group) => self.hook(state, Moment::Tick, group),
            Op::MachineHook(moment, state) => self.machine_hook(HOST, moment, state),
            Op::UsedHook(id, moment, state) => self.machine_hook(id, moment, state),
            Op::Effects(id) => commit::effects(code, id),
            Op::Commit(id) => commit::commit(code, id, false),
            Op::EffectsAndCommit(id) => commit::commit(code, id, true),
            Op::CommitInitial => commit::initial(code, &plan.start),
            Op::CommitWanted => plan
                .start_in
                .iter()
                .map(|it| commit::initial(code, &it.entry))
                .collect(),
            Op::CommitStopped => {
                let stopped = storage.stopped();
                quote!(self.__state = #stopped;)
            }
            Op::NoteFrom(state) => {
                let from = self.noted("__from");
                let leaf = storage.leaf_below(state);
                quote!(#from = #leaf;)
            }
            Op::HoldFrom(lane) | Op::ResumeFrom(lane) => {
                let from = self.noted("__from");
                let held = self.noted(&names.of("from", model.lanes[lane.0]).to_string());
                match op {
                    Op::HoldFrom(_) => quote!(#held = #from;),
                    _ => quote!(#from = #held;),
                }
            }
            Op::Pick(id) => initial::pick(code, id),
            Op::NoteNext(id) => {
                let next = self.noted("__next");
                let change = id.and_then(|id| plan[id].change.as_ref());
                let value = change.map_or(names.state(ROOT), |it| memory::next(storage, it.next));
                quote!(#next = #value;)
            }

            Op::BeginTick => {
                let clock = &storage.clock;
                let elapsed = &code.signature.elapsed;
                let seconds = match model.clock.quantum {
                    Quantum::Count(Some(rate)) => Some(rate.seconds()),
                    _ => None,
                }
                .into_iter();
                quote!(__call.begin_tick(<#clock as __rt::Clock>::measure(#elapsed) #(* #seconds)*);)
            }
            Op::MarkNew(scope) => self.mark_new(scope),
            Op::Changed => tell(&quote!(changed), &[]),
            Op::Took(id) => tell(&quote!(took), &[id.0]),
            Op::Stayed(id) => tell(&quote!(stayed), &[id.0]),
            Op::Branch(leaf) => tell(&quote!(probe.branch), &[plan[leaf].transition.0, leaf.0]),
            Op::Entered(state) => tell(&quote!(probe.enter), &[state.0]),
            Op::Exited(state) => tell(&quote!(probe.exit), &[state.0]),
            Op::EnteredLeaf(state) => {
                let leaf = storage.leaf_below(state);
                quote!(__call.probe.enter(#leaf as __rt::usize);)
            }
            Op::ExitedLeaf(state) => {
                let leaf = storage.leaf_below(state);
                quote!(__call.probe.exit(#leaf as __rt::usize);)
            }
            Op::Suspended(state) => tell(&quote!(probe.suspend), &[state.0]),
            Op::Resumed(state) => tell(&quote!(probe.resume), &[state.0]),
            Op::ExitSuspended(owner) => self.exit_suspended(owner),
            Op::ClearStack(owner) => {
                let stack = stack::of(storage, owner, &quote!(&mut self.__state));
                quote!(*#stack = __rt::Stack::EMPTY;)
            }
            Op::HoldOffered(state, _) | Op::ResumeOffered(state) => {
                let completion = self.completion(state);
                let held =
                    storage.member(state, Member::Offered(state), &quote!(&mut self.__state));
                match op {
                    Op::HoldOffered(_, true) => quote!(*#held = true;),
                    Op::HoldOffered(_, false) => quote!(*#held = !#completion.is_owed();),
                    _ => quote!(#completion.resume(#held);),
                }
            }
            Op::StartCountdown(id) => run(
                &countdown::start_name(plan, names, id),
                false,
                TokenStream::new(),
                plan[id].delay.flow(),
            ),
            Op::RunDown(id) => {
                let left = countdown::left(id);
                let elapsed = &code.signature.elapsed;
                match model[plan[id].written_in].counts_ticks {
                    true => quote!(#left = #left.minus(__rt::Time::ticks(1));),
                    false => quote!(#left = #left.minus(__rt::Time::of(#elapsed));),
                }
            }
            Op::EndCountdown(id) => {
                let left = countdown::left(id);
                quote!(#left = __rt::Time::ZERO;)
            }
            Op::CountdownDeadline(id) => {
                let nearest = self.optional(format_ident!("__nearest"));
                let left = countdown::left(id);
                quote!(__rt::sooner(&mut #nearest, #left.until_zero());)
            }
            Op::ExpireSignals => countdown::expire_signals(plan),
            Op::RowDeparts => {
                let leaf = storage.leaf_below(ROOT);
                quote!(__call.departs(#leaf as __rt::usize, __row.1, true);)
            }
            Op::RowCommit if self.rows_have_ids => quote!(self.__state = __row.0;),
            Op::RowCommit => quote!(self.__state = __row;),

            Op::AdvanceTimer(state) | Op::CatchUp(state) => {
                let own = |member: Member| {
                    plan.layout
                        .has(state, member)
                        .then(|| storage.member(state, member, &quote!(&mut self.__state)))
                };
                let [time, ticks] =
                    [Member::Time(state), Member::Ticks(state)].map(|it| own(it).into_iter());
                let elapsed = &code.signature.elapsed;
                match op {
                    Op::CatchUp(_) => quote!(#(#time.gain(__time);)* #(#ticks.gain(__ticks);)*),
                    _ => quote!(#(#time.advance(#elapsed);)* #(#ticks.count_tick();)*),
                }
            }
            Op::Arm(id) => run(
                &timer::arm_name(names, id),
                false,
                TokenStream::new(),
                plan.delay_flow(id),
            ),
            Op::Fire(id) => {
                let states = quote!(&mut self.__state);
                let fired = storage.member(model[id].source, Member::Fired(id), &states);
                quote!(*#fired = true;)
            }
            Op::Deadline(id) => {
                let nearest = self.optional(format_ident!("__nearest"));
                let wait =
                    timer::with_limit(storage, id, |time, limit| quote!(#time.until(#limit)));
                quote!(__rt::sooner(&mut #nearest, #wait);)
            }
            Op::WakeFor(id) => {
                let wait =
                    timer::with_limit(storage, id, |time, limit| quote!(#time.length_to(#limit)));
                quote!(*__length = __rt::u128::min(*__length, #wait);)
            }
            Op::CatchUpCooldown(id) => {
                let left = countdown::left(id);
                match model[plan[id].written_in].counts_ticks {
                    true => quote!(#left = #left.minus(__ticks);),
                    false => quote!(#left = #left.minus(__time);),
                }
            }
            Op::DueNow => {
                let nearest = self.optional(format_ident!("__nearest"));
                let clock = &storage.clock;
                quote!(#nearest = __rt::Some(__rt::Time::<#clock>::ZERO.elapsed());)
            }
            Op::Spend(id) => {
                let end = timer::with_limit(storage, id, |_, limit| limit);
                let spent = storage.member(
                    model[id].source,
                    Member::Spent(id),
                    &quote!(&mut self.__state),
                );
                quote!(*#spent = #end;)
            }
            Op::NoteLate(id, may_be_held) => {
                let late = self.late();
                let elapsed = &code.signature.elapsed;
                let value = timer::with_limit(storage, id, |time, limit| match may_be_held {
                    true => quote!(#time.late_by_step(#limit, #elapsed)),
                    false => quote!(#time.minus(#limit)),
                });
                quote!(#late = #value;)
            }
            Op::StartLate(state) if !plan.layout.has(state, Member::Time(state)) => {
                TokenStream::new()
            }
            Op::StartLate(state) => {
                let late = self.late();
                let time = storage.member(state, Member::Time(state), &quote!(&mut self.__state));
                quote!(*#time = #late;)
            }
            Op::KeepEvent(id) => {
                let id = number(id.0);
                quote!(__call.keep(&mut self.__kept, #id, Self::__to_kept(__event));)
            }
            Op::RenewKept => quote!(self.__kept.renew();),
            Op::EndKeptOffer => tell(&quote!(end_kept_offer), &[]),
            Op::BeginRecovery => tell(&quote!(begin_recovery), &[]),
            Op::EndRecovery => quote!(__call.recovering = false;),
            Op::ClearSignals => types::reset(signal::slots(model)),
            Op::ClearQueue => quote!(while __call.raised().is_some() {}),
            Op::Owe(state) => self.tell_completion(state, &quote!(owe)),
            Op::BeginOffer(state) => self.tell_completion(state, &quote!(begin_offer)),
            Op::EndOffer(state) => self.tell_completion(state, &quote!(end_offer)),

            Op::Record(state) => {
                let record = names.of("record", state);
                blamed_on(bound, quote!(self.#record();))
            }
            Op::Capture(slot) => {
                let captured = self.optional(numbered("captured", slot.0));
                let capture = numbered("capture", slot.0);
                quote!(#captured = __rt::Some(self.#capture());)
            }
            Op::Keep(slot) => {
                let captured = self.optional(numbered("captured", slot.0));
                let keep = numbered("keep", slot.0);
                quote!(if let __rt::Some(__leaf) = #captured.take() { self.#keep(__leaf); })
            }
            Op::ForgetHistory => types::reset(
                memory::slots(storage)
                    .into_iter()
                    .chain(types::completion_slot(storage))
                    .chain(kept::slot(storage))
                    .chain(countdown::slot(storage)),
            ),
            Op::ForgetRequests => types::reset(types::request_slot(storage)),

            Op::Propose(id, taken) => {
                let source = model[plan[id].transition].source;
                let exits = plan[id]
                    .change
                    .as_ref()
                    .map_or(0..0, |it| it.scope.range(model));
                let outcome = usize::from(taken) * (id.0 + 1);
                let [lane, outcome] = [model[source].lane.0, outcome].map(number);
                let source = [source.0, model[source].end].map(number);
                let exits = [exits.start, exits.end].map(number);
                let choices = self.choices();
                quote!(#choices.offer(#lane, #outcome, (#(#source),*), (#(#exits),*));)
            }
            Op::ReadChoice(lane) => {
                let choices = self.choices();
                let chosen = self.var(Var::Chosen(lane));
                let lane = number(lane.0);
                quote!(#chosen = #choices.of_lane(#lane);)
            }
            Op::HoldEvent => {
                let held = self.held();
                quote!(#held = __rt::Some(__event);)
            }
            Op::Hold(id, phase) => match self.held_names(id, phase) {
                Some((local, names)) => {
                    let names = tuple(&names);
                    quote!(#local = __rt::Some(#names);)
                }
                None => TokenStream::new(),
            },
            Op::Resume(id, phase) => self.resume(id, phase),
            Op::RulePhase(var, phase) => self.run_phase(var, phase),

            Op::AgeRequests => {
                let routes = self.routes();
                quote!(self.__requests.age(#routes.rules, |__job| Self::__holds(&self.__state, __job));)
            }
            Op::BlockRequests(lane) => {
                let routes = self.routes();
                let lane = number(lane.0);
                quote!(self.__requests.block(#routes.rules, #lane);)
            }
            Op::PickRequest(lane) => {
                let routes = self.routes();
                let place = self.place_in_routes(model.lanes[lane.0]);
                let lane = number(lane.0);
                quote!(#place let __intent = self.__requests.choose(#routes, #lane, __subset_index, __leaf);)
            }
            Op::CompleteRequest => quote! {
                if let __rt::Intent::Fire(__request) = __intent { self.__requests.complete(__request); }
            },
            Op::MovedRequest(lane) => {
                let routes = self.routes();
                let place = self.place_in_routes(model.lanes[lane.0]);
                quote! {
                    if let __rt::Intent::Follow { request: __rt::Some(__request), .. } = __intent {
                        #place
                        self.__requests.moved(#routes, __request, __subset_index, __leaf);
                    }
                }
            }

            Op::RaiseDone(state) => {
                let event = event_of(model[state].done_event.as_ref());
                quote!(__call.raise(#event);)
            }
            Op::WithdrawDone(state) => {
                let event = event_of(model[state].done_event.as_ref());
                quote!(__call.withdraw(|__event| match __event { #event => true, _ => false });)
            }
            Op::DeferWork => {
                let path = model.action_path();
                let arms = model.work.iter().enumerate().map(|(at, names)| {
let [start, stop] = names.each_ref().map(Name::ident);
quote!(#path::#start { .. } => __rt::Some((#at, true)), #path::#stop { .. } => __rt::Some((#at, false)),)
});
                quote!(__call.defer(|__action| match __action { #(#arms)* _ => __rt::None });)
            }
            Op::MarkFinishing => tell(&quote!(mark_finishing), &[]),
            Op::SetAtRest(at_rest) => quote!(__call.set_at_rest(#at_rest);),
            Op::NoteLeaves => {
                let leaves = self.leaves();
                let noted = self.optional(format_ident!("__leaves"));
                quote!(#noted = __rt::Some(#leaves);)
            }
            Op::ClearAlarm => quote!(let mut __alarm = __rt::None;),
            Op::RankAlarm(id) => {
                let index = number(id.0);
                let rank = |time, limit| quote!(#time.rank(#limit, #index, &mut __alarm));
                let rank = timer::with_limit(storage, id, rank);
                quote!(#rank;)
            }
            Op::AlarmEvent => {
                let alarms = model.states.iter().flat_map(|state| &state.alarms);
                let ids = alarms.clone().map(|(id, _)| number(id.0));
                let events = alarms.map(|(_, name)| event_of(Some(name)));
                quote! {
                    let __event = match __alarm { #(__rt::Some((_, #ids)) => #events,)* _ => __rt::impossible() };
                }
            }
        }
    }

    fn hook(&mut self, state: StateId, moment: Moment, group: usize) -> TokenStream {
        let code = self.code;
        let argument = hooks::argument(code.model, state, moment)
            .map(|name| self.noted(name))
            .into_iter();
        let name = code.names.hook(state, moment, group);
        let call = code.signature.invoke(
            &name,
            moment == Moment::Tick,
            &quote!(#(#argument,)*),
            code.plan.hook_flow(state, moment, group),
        );
        blamed_on(self.bound, quote!(#call;))
    }

    fn machine_hook(
        &mut self,
        written_in: UseId,
        moment: MachineMoment,
        state: StateId,
    ) -> TokenStream {
        let code = self.code;
        let states = match moment {
            MachineMoment::Transition => ["__from", "__next"]
                .map(|name| self.noted(name).into_token_stream())
                .to_vec(),
            _ => vec![code.names.state(state)],
        };
        let name = code.names.machine_hook(written_in, moment);
        let call = code.signature.invoke(
            &name,
            false,
            &quote!(#(#states,)*),
            code.plan.machine_hook_flow(written_in, moment),
        );
        blamed_on(self.bound, quote!(#call;))
    }

    /// Hooks find their fields in the active states, so each level stands in for those while it exits. They
    /// are put back however that ends.
    fn exit_suspended(&mut self, owner: StateId) -> TokenStream {
        let stack = stack::of(self.code.storage, owner, &quote!(&self.__state));
        let swap = stack::swap_name(self.code.names, owner);
        let routine = Routine::MoveBelow(Move::Unwind, owner);
        let exit = self.call_with(&quote!(__guard.0), routine, self.code.flow(routine));
        let statements = quote! {
        let mut __level = #stack.height();
        while __level > 0 {
        __level -= 1;
        self.#swap(__level);
        let __guard = __rt::UnlessDone(&mut *self, move |__machine| __machine.#swap(__level));
        #exit;
        }
        };
        blamed_on(self.bound, quote!({ #statements }))
    }

    fn tell_completion(&self, state: StateId, method: &TokenStream) -> TokenStream {
        let completion = self.completion(state);
        quote!(#completion.#method();)
    }

    fn mark_new(&self, scope: Scope) -> TokenStream {
        let mut output = TokenStream::new();
        if let Some((lane, depth)) = scope.own_lane(self.code.model) {
            output.extend(tell(&quote!(mark_new), &[lane.0, depth]));
        }
        let lanes = self.code.model.lanes_below(scope.top);
        if !lanes.is_empty() {
            output.extend(tell(&quote!(mark_lanes_new), &[lanes.start, lanes.end]));
        }
        output
    }

    /// Binds the subset and the leaf of the lane that starts at `top`, as the routes index them.
    fn place_in_routes(&mut self, top: StateId) -> TokenStream {
        let subset = self.var(Var::Subset);
        let leaf = self.code.storage.leaf_below(top);
        quote!(let (__subset_index, __leaf) = (#subset as __rt::usize, #leaf as __rt::usize);)
    }

    /// The local with the choices of the regions.
    pub(super) fn choices(&mut self) -> Ident {
        let count = number(self.code.plan.dispatch.most_choices);
        self.local(
            format_ident!("__choices"),
            quote!(__rt::Choices::<#count>::NONE),
        )
    }

    /// The local with the time by which an `after` was late.
    fn late(&mut self) -> Ident {
        self.local(format_ident!("__late"), quote!(__rt::Time::ZERO))
    }

    /// The local in which the event waits.
    pub(super) fn held(&mut self) -> Ident {
        self.optional(format_ident!("__held"))
    }

    /// The local in which an outcome's names wait for `phase`, and those names, if there are any.
    /// rustc infers its type.
    fn held_names(&mut self, id: OutcomeId, phase: Phase) -> Option<(Ident, Vec<Ident>)> {
        let (stem, names) = match phase {
            Phase::Commit => ("for_values", self.code.plan.names_after_do(id)),
            _ => ("for_do", self.code.plan.names_after_choice(id)),
        };
        (!names.is_empty()).then(|| (self.optional(numbered(stem, id.0)), names))
    }

    fn resume(&mut self, id: OutcomeId, phase: Phase) -> TokenStream {
        let plan = self.code.plan;
        let transition = plan[id].transition;
        let mut output = TokenStream::new();
        if phase != Phase::Commit && !plan.payload_names(transition).is_empty() {
            let held = self.held();
            let clone = event::cloner(&plan.model[transition].trigger);
            let event = match plan.dispatch.clones[transition.0] {
                true => quote!(#held.as_ref().and_then(#clone)),
                false => quote!(#held.take()),
            };
            let pattern = event::pattern(plan.model, plan.model[transition].trigger.pattern());
            let pattern = without_mut_lint(&pattern);
            output.extend(quote!(let __rt::Some(#pattern) = #event else { __rt::impossible() };));
            output.extend(touch(plan.payload_names(transition)));
        }
        if let Some((local, names)) = self.held_names(id, phase) {
            let names = unpacked(plan, &names);
            output.extend(quote!(let #names = #local.take() else { __rt::impossible() };));
        }
        output
    }
}
