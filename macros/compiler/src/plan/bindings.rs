//! The names that patterns and `let`s bind, and which of them later code needs.
//!
//! Only the names that are needed leave a test. Its temporaries, such as a lock's guard, are then
//! gone before any hook runs.

use proc_macro2::{Ident, TokenStream};

use super::{Decision, Fate, OutcomeId, Plan, Test};
use crate::model::{Code, Cond, Param, Piece, TransitionId, Value};
use crate::names::unraw;
use crate::tokens::{self, LoneName, Mentions};

/// A guard, or a test in a decision tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConditionId(pub usize);

/// A `match` in a decision tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatchId(pub usize);

/// A guard, or a test in a decision tree.
#[derive(Debug)]
pub struct Condition<'m> {
    /// The transition that it belongs to.
    pub transition: TransitionId,
    pub cond: &'m Cond,
    /// The names that are bound before it.
    pub bound: Vec<Ident>,
    /// The names that it binds for later code.
    pub binds: Vec<Ident>,
}

/// A `match` in a decision tree.
#[derive(Debug)]
pub struct Match<'m> {
    /// The transition that it belongs to.
    pub transition: TransitionId,
    pub scrutinee: &'m Code,
    /// The names that are bound before it.
    pub bound: Vec<Ident>,
    pub arms: Vec<MatchArm<'m>>,
}

impl<'m> Match<'m> {
    /// Calls `visit` with its value, and with each leaf of its guards.
    pub fn each_piece(&self, visit: &mut dyn FnMut(Piece<'m>)) {
        visit(Piece::Code(self.scrutinee));
        let guards = self.arms.iter().filter_map(|arm| arm.guard);
        guards.for_each(|guard| guard.each_piece(visit));
    }
}

/// One arm of a `match`.
#[derive(Debug)]
pub struct MatchArm<'m> {
    pub pattern: &'m TokenStream,
    pub guard: Option<&'m Cond>,
    /// The names that the pattern and the guard bind for later code.
    pub binds: Vec<Ident>,
    /// Those of them that the guard binds.
    pub guard_binds: Vec<Ident>,
}

/// The names that the `let`s of a guard may bind.
pub fn let_names(cond: &Cond) -> Vec<LoneName> {
    let names = cond.conjuncts().into_iter().map(|part| match part {
        Cond::Let(pattern, _) => tokens::lone_names(pattern),
        _ => Vec::new(),
    });
    names.flatten().collect()
}

/// Those of `names` that `later` code uses, each once.
fn needed(names: &[Ident], later: &Mentions) -> Vec<Ident> {
    let mut needed = Vec::new();
    for (at, name) in names.iter().enumerate() {
        if !names[at + 1..].contains(name) && later.has(&unraw(name)) {
            needed.push(name.clone());
        }
    }
    needed
}

/// Adds the names that a piece of code uses.
pub fn mention(mentions: &mut Mentions, piece: Piece<'_>) {
    match piece {
        Piece::Code(code) => {
            mentions.add(&code.tokens);
            for (_, cond) in &code.conditions {
                cond.each_piece(&mut |piece| mention(mentions, piece));
            }
        }
        Piece::Origin(origin) => mentions.insert(unraw(&origin.variable)).as_value = true,
        Piece::In(_) => {}
    }
}

impl<'m> Plan<'m> {
    pub(super) fn condition(&mut self, transition: TransitionId, cond: &'m Cond) -> ConditionId {
        self.conditions.push(Condition {
            transition,
            cond,
            bound: Vec::new(),
            binds: Vec::new(),
        });
        ConditionId(self.conditions.len() - 1)
    }

    /// Whether a name in a pattern is treated as a variable, given the `later` code.
    ///
    /// That suits a constant too, but not a variant such as `None`, whose type rustc could not infer.
    /// So a name that is written like a variant needs a sign that it is none.
    fn is_variable(&self, lone: &LoneName, later: &Mentions) -> bool {
        let model = self.model;
        let name = unraw(&lone.name);
        let is_word = name.len() > 2 && name.contains(char::is_lowercase);
        let mut params = model
            .uses
            .iter()
            .flat_map(|it| &it.params)
            .flat_map(Param::names);
        !lone.is_capitalised()
            || if is_word {
                later.uses(&name).as_number
            } else {
                later.has(&name)
            }
            || params.any(|param| param == lone.name)
            || model.clock.step.iter().any(|(step, _)| *step == lone.name)
            || model.fields.iter().any(|field| field.name.rust == name)
    }

    /// Those of `names` that `later` code needs. It notes which of them must be `mut` there.
    fn carry(&mut self, names: &[LoneName], later: &Mentions) -> Vec<Ident> {
        let mut variables = Vec::new();
        for lone in names {
            let may_change = later.uses(&unraw(&lone.name)).may_change;
            if lone.is_mut || may_change && !lone.is_capitalised() {
                self.mutable.insert(lone.name.clone());
            }
            variables.extend(self.is_variable(lone, later).then(|| lone.name.clone()));
        }
        needed(&variables, later)
    }

    /// The variables of the pattern of a transition. Each may make its payload move or be cloned, so
    /// a name such as `ESCAPE` is left a constant even where later code has it.
    fn payload_variables(&mut self, id: TransitionId, decision: &Decision) -> Vec<Ident> {
        let model = self.model;
        let names = model[id].trigger.pattern().map_or(&[][..], |it| &it.names);
        if names.is_empty() {
            return Vec::new();
        }
        let later = self.mentions(decision);
        self.carry(names, &later);
        let is_variable = |lone: &&LoneName| {
            let name = unraw(&lone.name);
            let is_shouted = name.len() > 2 && !name.contains(char::is_lowercase);
            match is_shouted {
                true => self.is_variable(lone, &Mentions::default()),
                false => self.is_variable(lone, &later),
            }
        };
        names
            .iter()
            .filter(is_variable)
            .map(|it| it.name.clone())
            .collect()
    }

    /// Notes what is bound at each place of a transition.
    pub(super) fn bind(&mut self, id: TransitionId, decision: &Decision) {
        let mut bound = self.payload_variables(id, decision);
        self.payloads.push(bound.clone());
        if let Some(guard) = self.guards[id.0] {
            bound = self.bind_condition(guard, &bound, decision);
        }
        self.bind_decision(decision, &bound);
    }

    /// Returns the names that are bound once the condition has passed.
    fn bind_condition(&mut self, id: ConditionId, bound: &[Ident], then: &Decision) -> Vec<Ident> {
        if self[id].cond.binds() {
            let later = self.mentions(then);
            self.conditions[id.0].binds = self.carry(&let_names(self[id].cond), &later);
        }
        self.conditions[id.0].bound = bound.to_vec();
        [bound, &self[id].binds].concat()
    }

    fn bind_decision(&mut self, decision: &Decision, bound: &[Ident]) {
        match decision {
            Decision::Nothing => {}
            Decision::Take(outcome) => self.outcomes[outcome.0].bound = bound.to_vec(),
            Decision::If(branches, otherwise) => {
                for (test, then) in branches {
                    let bound = match test {
                        Test::Cond(id) => self.bind_condition(*id, bound, then),
                        _ => bound.to_vec(),
                    };
                    self.bind_decision(then, &bound);
                }
                self.bind_decision(otherwise, bound);
            }
            Decision::Choice(id, arms) => {
                self.choices[id.0].bound = bound.to_vec();
                arms.iter().for_each(|then| self.bind_decision(then, bound));
            }
            Decision::Match(id, arms) => {
                self.matches[id.0].bound = bound.to_vec();
                for (at, then) in arms.iter().enumerate() {
                    let later = self.mentions(then);
                    let arm = &self[*id].arms[at];
                    let lets = arm.guard.map(let_names).unwrap_or_default();
                    let names = [tokens::lone_names(arm.pattern), lets.clone()].concat();
                    let [guard_binds, binds] = [lets, names].map(|it| self.carry(&it, &later));
                    let arm = &mut self.matches[id.0].arms[at];
                    arm.guard_binds = guard_binds;
                    arm.binds = binds;
                    let bound = [bound, &arm.binds].concat();
                    self.bind_decision(then, &bound);
                }
            }
        }
    }

    /// The names that the code of a decision uses.
    fn mentions(&self, decision: &Decision) -> Mentions {
        let mut mentions = Mentions::default();
        let mut add = |piece: Piece<'_>| mention(&mut mentions, piece);
        let mut numbers = Vec::new();
        let mut open = vec![decision];
        while let Some(decision) = open.pop() {
            match decision {
                Decision::Nothing => {}
                Decision::Take(outcome) => {
                    self.each_piece(*outcome, true, &mut add);
                    for one in self[*outcome].change.iter().flat_map(|it| &it.supplied) {
                        if let (Value::Rust(code), Some(field)) = (one.value, one.field)
                            && self.model[field].is_scalar
                        {
                            numbers.extend(tokens::lone_name(&code.tokens));
                        }
                    }
                }
                Decision::If(branches, otherwise) => {
                    for (test, then) in branches {
                        if let Test::Cond(id) = test {
                            self[*id].cond.each_piece(&mut add);
                        }
                        open.push(then);
                    }
                    open.push(otherwise);
                }
                Decision::Choice(id, arms) => {
                    self[*id]
                        .choice
                        .numbers()
                        .for_each(|number| number.each_piece(&mut add));
                    open.extend(arms);
                }
                Decision::Match(id, arms) => {
                    self[*id].each_piece(&mut add);
                    open.extend(arms);
                }
            }
        }
        for name in numbers {
            mentions.insert(unraw(&name)).as_number = true;
        }
        mentions
    }

    /// The names that the pattern of a transition binds.
    pub fn payload_names(&self, id: TransitionId) -> &[Ident] {
        &self.payloads[id.0]
    }

    /// Those of them that its tree, its `do` or its values use.
    pub fn payload_names_used(&self, id: TransitionId) -> Vec<Ident> {
        needed(
            self.payload_names(id),
            &self.mentions(&self.decisions[id.0]),
        )
    }

    /// Whether a transition is taken with its payload left in place. Either it may leave the event to others,
    /// and no outcome that takes it wants a bound name. Or what its guard's `let` binds may borrow from the
    /// payload, and nothing later wants the payload itself.
    pub fn borrows_payload(&self, id: TransitionId) -> bool {
        let wants_nothing = |it: OutcomeId| {
            self[it].fate != Fate::Taken || self.needed_by(it, true, &self[it].bound).is_empty()
        };
        let leaves_it = (self.may_pass(id) || self.model[id].defers())
            && self.outcomes_of(id).all(wants_nothing);
        let may_borrow = self.model[id].guard.as_ref().is_some_and(Cond::binds);
        !self.payload_names(id).is_empty()
            && (leaves_it || (may_borrow && self.payload_names_used(id).is_empty()))
    }

    /// Whether an outcome of a transition is `pass`.
    pub fn may_pass(&self, id: TransitionId) -> bool {
        self.outcomes_of(id).any(|it| self[it].fate == Fate::Passed)
    }

    /// Whether an outcome of a transition uses up its event.
    pub fn may_take(&self, id: TransitionId) -> bool {
        self.outcomes_of(id).any(|it| self[it].fate == Fate::Taken)
    }

    /// The names that the guard and the tree of an outcome bind for its `do` and its values.
    pub fn names_after_choice(&self, id: OutcomeId) -> Vec<Ident> {
        let payload = self.payload_names(self[id].transition);
        self.needed_by(id, true, &self[id].bound[payload.len()..])
    }

    /// All the bound names that the values of an outcome use.
    pub fn names_after_do(&self, id: OutcomeId) -> Vec<Ident> {
        self.needed_by(id, false, &self[id].bound)
    }

    fn needed_by(&self, id: OutcomeId, with_effects: bool, names: &[Ident]) -> Vec<Ident> {
        let mut mentions = Mentions::default();
        if !names.is_empty() {
            self.each_piece(id, with_effects, &mut |piece| mention(&mut mentions, piece));
        }
        needed(names, &mentions)
    }
}
