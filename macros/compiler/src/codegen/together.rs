//! A step in which several regions choose: first every choice, then all exits, all `do`s, all
//! commits and all entries.
//!
//! Choosing moves nothing out of the event, so a payload is cloned only where two chosen
//! transitions both bind it. What a guard binds waits in an `Option`, whose type is inferred.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Ident;

use super::guard::{carry, needed};
use super::scope::At;
use super::{Gen, number, private};
use crate::model::{LaneId, ROOT, StateId, TransitionId};
use crate::plan::{Group, Outcome, OutcomeId};
use crate::quote::{Tokens, quote};
use crate::tokens::Mentions;

/// The code of one group, as it is being written.
pub(super) struct Step<'g, 'p, 'm> {
    generator: &'g Gen<'p, 'm>,
    group: &'g Group,
    transitions: BTreeMap<StateId, Vec<TransitionId>>,
    /// Each outcome, with the names that its guard and tree bind for it.
    carried: BTreeMap<OutcomeId, Vec<Ident>>,
}

impl Gen<'_, '_> {
    /// The body of a method that returns whether anything was chosen. `chosen` runs in between.
    pub(super) fn together(&self, group: &Group, chosen: &Tokens) -> Tokens {
        let mut step = Step::new(self, group);
        let choose = step.visit(ROOT);
        let lanes = step.outcomes_by_lane();
        let (locals, indices): (Vec<Ident>, Vec<Tokens>) = lanes
            .iter()
            .map(|(lane, _)| (private("chosen", lane.0), number(lane.0)))
            .collect();
        let count = number(lanes.len());
        let (declare, read) = if group.entangled {
            (
                quote!(let mut __choices = __rt::Choices::<#count>::NONE;),
                quote!(#(let #locals = __choices.of_lane(#indices);)*),
            )
        } else {
            (quote!(#(let mut #locals: __rt::u32 = 0;)*), Tokens::new())
        };
        let asked = step
            .transitions
            .iter()
            .filter(|(state, _)| step.is_shared(**state))
            .map(|(state, _)| private("asked", state.0));
        let carriers = step
            .carried
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(outcome, _)| private("carried", outcome.0));
        let phases = step.phases(&lanes);
        quote! {
            #declare
            #(let mut #asked = false;)*
            #(let mut #carriers = __rt::None;)*
            let mut __took = false;
            #choose
            #read
            if true #(&& #locals == 0)* { return false; }
            #chosen
            #phases
            true
        }
    }
}

impl<'g, 'p, 'm> Step<'g, 'p, 'm> {
    pub fn new(generator: &'g Gen<'p, 'm>, group: &'g Group) -> Self {
        let model = generator.model;
        let mut transitions: BTreeMap<StateId, Vec<TransitionId>> = BTreeMap::default();
        for &id in &group.transitions {
            transitions.entry(model[id].source).or_default().push(id);
        }
        for state in model.state_ids().filter(|_| group.open) {
            transitions.entry(state).or_default();
        }
        Self {
            generator,
            group,
            transitions,
            carried: BTreeMap::default(),
        }
    }

    /// For each lane that has transitions, the code in which it alone chooses.
    pub fn visit_each_lane(&mut self) -> Vec<(LaneId, Tokens)> {
        let all = std::mem::take(&mut self.transitions);
        let mut chooses = Vec::new();
        for lane in self.generator.model.lane_ids() {
            self.transitions = BTreeMap::default();
            for (state, ids) in all.iter() {
                if self.generator.model[*state].lane == lane {
                    self.transitions.entry(*state).or_default().clone_from(ids);
                }
            }
            if !self.transitions.is_empty() {
                chooses.push((lane, self.visit(ROOT)));
            }
        }
        self.transitions = all;
        chooses
    }

    /// Whether a guard or a tree binds names for a later phase.
    pub fn carries(&self) -> bool {
        self.carried.iter().any(|(_, names)| !names.is_empty())
    }

    /// What each lane can choose, once the states have been visited.
    pub fn outcomes_by_lane(&self) -> BTreeMap<LaneId, Vec<OutcomeId>> {
        let mut lanes: BTreeMap<LaneId, Vec<OutcomeId>> = BTreeMap::default();
        for lane in self.generator.model.lane_ids().filter(|_| self.group.open) {
            lanes.entry(lane).or_default();
        }
        for &outcome in self.carried.keys() {
            lanes.entry(self.lane(outcome)).or_default().push(outcome);
        }
        lanes
    }

    fn lane(&self, outcome: OutcomeId) -> LaneId {
        let model = self.generator.model;
        model[model[self.generator.plan[outcome].transition].source].lane
    }

    /// Whether a region passes a step up to its parallel state even if another region takes it.
    fn bubbles(&self) -> bool {
        !self.generator.model.dialect.regions_shield || !self.group.events
    }

    fn is_shared(&self, state: StateId) -> bool {
        self.bubbles() && !self.generator.model.lanes_below(state).is_empty()
    }

    /// Asks the active states at and below `state`. `__took` then tells whether to stop.
    fn visit(&mut self, state: StateId) -> Tokens {
        let (generator, model) = (self.generator, self.generator.model);
        let wanted: Vec<StateId> = self
            .transitions
            .range(state..StateId(model[state].end))
            .map(|(&inner, _)| inner)
            .collect();
        if !model.is_parallel(state) || wanted.iter().all(|&inner| inner == state) {
            let mut output = generator.each_child(
                state,
                &|child| wanted.binary_search(&child).is_ok(),
                &mut |child| self.visit(child),
            );
            output.extend(self.ask(state));
            return output;
        }
        if !self.bubbles() {
            let (regions, own) = (
                model[state]
                    .children
                    .iter()
                    .map(|&region| self.visit(region))
                    .collect::<Vec<_>>(),
                self.ask(state),
            );
            return quote!({ let mut __any = false; #(__took = false; #regions __any |= __took;)* __took = __any; } #own);
        }
        // Each region passes the step up by itself, and a state that has been asked stops it.
        let mut above: Vec<StateId> = model
            .upwards(state)
            .filter(|above| self.transitions.get(above).is_some())
            .collect();
        let mut output = Tokens::new();
        for &region in &model[state].children {
            let own = self.visit(region);
            let passes = own.is_empty();
            output.extend(quote!(__took = false; #own));
            for &shared in &above {
                let (asked, ask) = (private("asked", shared.0), self.ask(shared));
                output
                    .extend(quote!(if !__took { __took = __rt::replace(&mut #asked, true); #ask }));
            }
            above.retain(|_| !passes);
        }
        quote!(#output __took = true;)
    }

    fn ask(&mut self, state: StateId) -> Tokens {
        let Some(transitions) = self.transitions.get(&state).cloned() else {
            return Tokens::new();
        };
        let (generator, events) = (self.generator, self.group.events);
        let list = (state, if events { "events" } else { "always" });
        let attempts = generator.list(
            list,
            &transitions,
            || generator.choose_rule(state, events),
            |ids| ids.iter().map(|&id| self.attempt(id)).collect(),
        );
        quote!(if !__took { '__ask: { #attempts } })
    }

    fn attempt(&mut self, id: TransitionId) -> Tokens {
        let (generator, transition) = (self.generator, &self.generator.model[id]);
        let (decision, pattern) = (
            &generator.plan.decisions[id.0],
            transition.trigger.pattern(),
        );
        let at = At::new(transition.source, false)
            .with(pattern.map_or(&[], |pattern| &pattern.bindings));
        let check = generator.check(None, transition.guard.as_ref(), &at, &|| {
            generator.mentions(decision)
        });
        let choose = generator.decide(decision, &check.at, &mut |outcome, inner| {
            self.choose(outcome, &inner.bound[at.bound.len()..])
        });
        let attempt = check.then(Some(id), &choose);
        let Some(pattern) = pattern else {
            return attempt;
        };
        let wanted = generator.event_pattern(pattern);
        // Inside a guard the payload can be read, and nothing moves.
        quote!(match __event { #wanted if { #attempt; false } => __rt::impossible(), _ => {} })
    }

    fn choose(&mut self, id: OutcomeId, bound: &[Ident]) -> Tokens {
        let (generator, model, outcome) = (
            self.generator,
            self.generator.model,
            &self.generator.plan[id],
        );
        let mut mentions = Mentions::default();
        generator.outcome_mentions(id, true, &mut mentions);
        let names = needed(bound, &mentions);
        let mut output: Tokens = generator
            .skip_test(outcome)
            .map(|skips| quote!(if #skips { break '__ask; }))
            .unwrap_or_default();

        if !names.is_empty() {
            let (carrier, tuple) = (private("carried", id.0), carry(&names).0);
            output.extend(quote!(#carrier = __rt::Some(#tuple);));
        }
        *self.carried.entry(id).or_default() = names;
        let (lane, code, source) = (
            self.lane(id),
            number(id.0 + 1),
            model[outcome.transition].source,
        );
        // An `always` at rest is not taken, but still wins the conflicts that it won before.
        let code = match generator.rest_test(outcome) {
            Some(rests) => quote!(if #rests { 0 } else { #code }),
            None => code,
        };
        if self.group.entangled {
            let leaves = outcome
                .change
                .as_ref()
                .map_or(0..0, |change| change.scope.range(model));
            let [lane, first, end, from, to] = [
                lane.0,
                source.0,
                model[source].end,
                leaves.start,
                leaves.end,
            ]
            .map(number);
            output.extend(quote!(__choices.offer(#lane, #code, (#first, #end), (#from, #to));));
        } else {
            let chosen = private("chosen", lane.0);
            output.extend(quote!(#chosen = #code;));
        }
        quote!(#output __took = true; break '__ask;)
    }

    /// Statements that bring an outcome's payload and carried names into scope, and that place.
    fn unpack(&self, id: OutcomeId) -> (Tokens, At) {
        let generator = self.generator;
        let transition = generator.plan[id].transition;
        let (mut output, mut at) = (
            Tokens::new(),
            At::new(generator.model[transition].source, false),
        );
        if let Some(pattern) = generator.model[transition]
            .trigger
            .pattern()
            .filter(|pattern| !pattern.bindings.is_empty())
        {
            let event = if generator.plan.dispatch.clones[transition.0] {
                quote!(__event.as_ref().and_then(Self::__copy_event))
            } else {
                quote!(__event.take())
            };
            let wanted = generator.event_pattern(pattern);
            output.extend(quote!(let __rt::Some(#wanted) = #event else { __rt::impossible() };));
            at = at.with(&pattern.bindings);
        }
        let names = self.carried.get(&id).map_or(&[][..], Vec::as_slice);
        output.extend(take_out(&private("carried", id.0), names));
        (output, at.with(names))
    }

    /// The `do` phase and the commit phase of an outcome, and a local that passes names between them.
    fn act_and_commit(&self, id: OutcomeId) -> [Tokens; 3] {
        let (generator, outcome) = (self.generator, &self.generator.plan[id]);
        let (unpack, at) = self.unpack(id);
        let act = generator.act(outcome, &at);
        let Some(change) = &outcome.change else {
            return [Tokens::new(), quote!(#unpack #act), Tokens::new()];
        };
        let lane = self.lane(id);
        let ends = generator
            .tells_ends()
            .then(|| private("ends", lane.0))
            .into_iter();
        let captured = generator
            .captures(change)
            .into_iter()
            .map(|(local, _)| local);
        let after = generator.after_commit(change);
        let after = quote!(#(let (__from, __next) = #ends;)* #(let __rt::Some(#captured) = #captured.take() else { __rt::impossible() };)* #after);
        if generator.model[outcome.transition].effects.is_empty()
            || generator.acts_in_commit(outcome)
        {
            let commit = generator.commit(outcome, change, &at);
            return [Tokens::new(), act, quote!(#unpack #commit #after)];
        }
        let mut mentions = Mentions::default();
        generator.outcome_mentions(id, false, &mut mentions);
        let (names, passer) = (needed(&at.bound, &mentions), private("passed", id.0));
        let (again, commit) = (
            take_out(&passer, &names),
            generator.commit(outcome, change, &At::new(at.state, false).with(&names)),
        );
        let tuple = carry(&names).0;
        let [declare, pass] = if names.is_empty() {
            Default::default()
        } else {
            [
                quote!(let mut #passer = __rt::None;),
                quote!(#passer = __rt::Some(#tuple);),
            ]
        };
        [
            declare,
            quote!(#unpack #act #pass),
            quote!(#again #commit #after),
        ]
    }

    pub fn phases(&self, lanes: &BTreeMap<LaneId, Vec<OutcomeId>>) -> Tokens {
        let (generator, plan) = (self.generator, self.generator.plan);
        let (mut declarations, mut every_act) = (Tokens::new(), Tokens::new());
        let (mut exits, mut acts, mut commits, mut entries) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut captured = BTreeSet::default();
        for (lane, outcomes) in lanes.iter() {
            let (chosen, ends, root) = (
                private("chosen", lane.0),
                private("ends", lane.0),
                generator.state(ROOT),
            );
            let mut arms: [Tokens; 5] = Default::default();
            for &id in outcomes {
                let (outcome, code): (&Outcome<'_>, _) = (&plan[id], number(id.0 + 1));
                let [declare, act, commit] = self.act_and_commit(id);
                declarations.extend(declare);
                arms[2].extend(quote!(#code => { #act }));
                let Some(change) = &outcome.change else {
                    continue;
                };
                let (locals, values): (Vec<Ident>, Vec<Tokens>) =
                    generator.captures(change).into_iter().collect();
                let (exit, enter) = (generator.exits(outcome, change), generator.entries(change));
                let next = generator.passes_next.then(|| quote!(let __next = #ends.1;));
                arms[0].extend(
                    generator
                        .ends(outcome, change)
                        .map(|pair| quote!(#code => #pair,)),
                );
                arms[1].extend(quote!(#code => { #next #exit #(#locals = __rt::Some(#values);)* }));
                arms[3].extend(quote!(#code => { #commit }));
                arms[4].extend(quote!(#code => { #enter }));
                captured.extend(generator.written_by(change));
            }
            if self.group.open {
                let (declare, rule_arms) = generator.chosen_rule(*lane, &ends, self.group.events);
                declarations.extend(declare);
                arms.iter_mut()
                    .zip(rule_arms)
                    .for_each(|(arms, arm)| arms.extend(arm));
            }
            let [ends_arms, rest @ ..] = arms;
            declarations
                .extend((generator.tells_ends() || self.group.open).then(
                    || quote!(let #ends = match #chosen { #ends_arms _ => (#root, #root) };),
                ));
            every_act.extend(rest[1]);
            for (phase, arms) in [&mut exits, &mut acts, &mut commits, &mut entries]
                .into_iter()
                .zip(rest)
            {
                phase.push(quote!(match #chosen { #arms _ => {} }));
            }
        }
        let captured = captured.iter().map(|memory| private("captured", memory.0));
        exits.reverse();
        if self.group.entangled {
            acts = vec![
                quote!(for __outcome in __choices.in_order() { match __outcome { #every_act _ => {} } }),
            ];
        }
        quote!(#declarations #(let mut #captured = __rt::None;)* #(#exits)* #(#acts)* #(#commits)* #(#entries)*)
    }
}

fn take_out(carrier: &Ident, names: &[Ident]) -> Tokens {
    let pattern = carry(names).1;
    if names.is_empty() {
        Tokens::new()
    } else {
        quote!(let __rt::Some(#pattern) = #carrier.take() else { __rt::impossible() };)
    }
}
