//! The names that patterns and `let`s bind, and which of them later code needs.
//!
//! Only the names that are needed leave a test. Its temporaries, such as a lock's guard, are then
//! gone before any hook runs.

use proc_macro2::{Ident, TokenStream};

use super::{Decision, OutcomeId, Plan, Test};
use crate::model::{Code, Cond, Piece, TransitionId};
use crate::names::unraw;
use crate::tokens::{self, Mentions};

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

/// The names that the `let`s of a guard bind.
pub fn let_names(cond: &Cond) -> Vec<Ident> {
    let patterns = cond.conjuncts().into_iter().filter_map(|part| match part {
        Cond::Let(pattern, _) => Some(pattern.clone()),
        _ => None,
    });
    patterns.flat_map(tokens::bindings).collect()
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
        Piece::Code(code) => mentions.add(&code.tokens),
        Piece::Origin(origin) => mentions.insert(unraw(&origin.variable)),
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

    /// Notes what is bound at each place of a transition.
    pub(super) fn bind(&mut self, id: TransitionId, decision: &Decision) {
        let mut bound = self.payload_names(id).to_vec();
        if let Some(guard) = self.guards[id.0] {
            bound = self.bind_condition(guard, &bound, decision);
        }
        self.bind_decision(decision, &bound);
    }

    /// Returns the names that are bound once the condition has passed.
    fn bind_condition(&mut self, id: ConditionId, bound: &[Ident], then: &Decision) -> Vec<Ident> {
        if self[id].cond.binds() {
            self.conditions[id.0].binds = needed(&let_names(self[id].cond), &self.mentions(then));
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
            Decision::Match(id, arms) => {
                self.matches[id.0].bound = bound.to_vec();
                for (at, then) in arms.iter().enumerate() {
                    let later = self.mentions(then);
                    let arm = &mut self.matches[id.0].arms[at];
                    let lets = arm.guard.map(let_names).unwrap_or_default();
                    let names = [tokens::bindings(arm.pattern.clone()), lets.clone()].concat();
                    arm.guard_binds = needed(&lets, &later);
                    arm.binds = needed(&names, &later);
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
        let mut open = vec![decision];
        while let Some(decision) = open.pop() {
            match decision {
                Decision::Nothing => {}
                Decision::Take(outcome) => self.each_piece(*outcome, true, &mut add),
                Decision::If(branches, otherwise) => {
                    for (test, then) in branches {
                        if let Test::Cond(id) = test {
                            self[*id].cond.each_piece(&mut add);
                        }
                        open.push(then);
                    }
                    open.push(otherwise);
                }
                Decision::Match(id, arms) => {
                    add(Piece::Code(self[*id].scrutinee));
                    for guard in self[*id].arms.iter().filter_map(|arm| arm.guard) {
                        guard.each_piece(&mut add);
                    }
                    open.extend(arms);
                }
            }
        }
        mentions
    }

    /// The names that the pattern of a transition binds.
    pub fn payload_names(&self, id: TransitionId) -> &'m [Ident] {
        let pattern = self.model[id].trigger.pattern();
        pattern.map_or(&[], |pattern| &pattern.bindings)
    }

    /// Whether a transition is taken with its payload left in place. What its guard's `let` binds
    /// may borrow from the payload, and nothing later wants the payload itself.
    pub fn borrows_payload(&self, id: TransitionId) -> bool {
        let names = self.payload_names(id);
        !names.is_empty()
            && self.model[id].guard.as_ref().is_some_and(Cond::binds)
            && needed(names, &self.mentions(&self.decisions[id.0])).is_empty()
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
