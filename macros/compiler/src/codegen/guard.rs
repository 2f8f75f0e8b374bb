//! Guards and decision trees.
//!
//! What a `let` or a `match` binds is carried out of it in a tuple. The temporaries of the test,
//! such as a lock's guard, are then gone before any hook runs.

use proc_macro2::Ident;

use super::scope::{At, mention, tests_in};
use super::{Gen, number, private};
use crate::model::generated;
use crate::model::{Cond, TransitionId};
use crate::names;
use crate::plan::{Decision, OutcomeId, Test};
use crate::quote::{Quote, Tokens, quote};
use crate::tokens::{self, Mentions};

/// The names that a guard's `let`s bind.
pub(super) fn bindings(cond: &Cond) -> Vec<Ident> {
    let patterns = cond.conjuncts().into_iter().filter_map(|part| {
        if let Cond::Let(pattern, _) = part {
            Some(pattern.clone())
        } else {
            None
        }
    });
    patterns.flat_map(tokens::bindings).collect()
}

/// Those of `names` that `later` code uses, each once.
pub(super) fn needed(names: &[Ident], later: &Mentions) -> Vec<Ident> {
    let is_last = |&(at, name): &(usize, &Ident)| !names[at + 1..].contains(name);
    names
        .iter()
        .enumerate()
        .filter(is_last)
        .map(|(_, name)| name.clone())
        .filter(|name| later.has(&names::unraw(name)))
        .collect()
}

/// A tuple of `names`, and a pattern that binds them again.
pub(super) fn carry(names: &[Ident]) -> (Tokens, Tokens) {
    (quote!((#(#names,)*)), quote!((#(mut #names,)*)))
}

/// A guard, ready to stand in an `if` or in a `match` arm.
pub(super) struct Check {
    /// A `bool` or, if the guard binds names, an `Option` of those that are needed later.
    value: Tokens,
    /// The pattern for that `Option`'s tuple.
    carried: Option<Tokens>,
    /// The place after it has passed.
    pub at: At,
}

impl Check {
    /// Runs `body` if it passes, and tells the observer the result for `report`.
    pub fn then(&self, report: Option<TransitionId>, body: &Tokens) -> Tokens {
        let value = &self.value;
        match (&self.carried, report.map(|id| number(id.0))) {
            (None, Some(id)) => quote!(if __call.probe.tested(#id, #value) { #body }),
            (None, None) => quote!(if (#value) { #body }),
            (Some(names), Some(id)) => {
                quote!(if let __rt::Some(#names) = #value { __call.probe.tested(#id, true); #body } else { __call.probe.tested(#id, false); })
            }
            (Some(names), None) => quote!(if let __rt::Some(#names) = #value { #body }),
        }
    }

    /// A statement to put before the `match`, and an arm's guard and body. `index` tells the arms
    /// of one `match` apart.
    pub fn arm(
        &self,
        index: usize,
        report: Option<TransitionId>,
        body: &Tokens,
    ) -> (Tokens, Tokens) {
        self.arm_if(index, report, None, body)
    }

    /// The same, with one more test after the guard.
    pub fn arm_if(
        &self,
        index: usize,
        report: Option<TransitionId>,
        also: Option<&Tokens>,
        body: &Tokens,
    ) -> (Tokens, Tokens) {
        let (value, local, also) = (&self.value, private("bound", index), also.into_iter());
        let passed = if self.carried.is_some() {
            quote!({ #local = #value; #local.is_some() })
        } else {
            *value
        };
        let guard = report.map(|id| number(id.0)).map_or_else(
            || quote!((#passed)),
            |id| quote!(__call.probe.tested(#id, #passed)),
        );
        let before = self
            .carried
            .iter()
            .map(|_| quote!(let mut #local = __rt::None;))
            .collect();
        let names = self.carried.iter();
        (
            before,
            quote!(if #guard #(&& #also)* => { #(let __rt::Some(#names) = #local else { __rt::impossible() };)* #body }),
        )
    }
}

impl Gen<'_, '_> {
    /// A condition as a `bool`, with its names in scope.
    pub(super) fn truth_of(&self, cond: &Cond) -> Tokens {
        let operand = |part: &Cond| {
            let value = self.truth_of(part);
            if matches!(part, Cond::Rust(_)) {
                value
            } else {
                quote!((#value))
            }
        };
        match cond {
            _ if cond.binds() => self.chain(cond, &quote!(true), &quote!(false)),
            Cond::Compare(..) | Cond::Truth(_) if self.model.unresolved_operands => quote!(false),
            Cond::Rust(code) | Cond::Let(_, code) => self.expression(code),
            Cond::Named(_, inner) => self.truth_of(inner),
            Cond::In(state) => {
                Quote::quoted(&generated::is_in(*state, proc_macro2::Span::call_site()))
            }
            Cond::Not(inner) => {
                let inner = operand(inner);
                quote!(!#inner)
            }
            Cond::All(parts) | Cond::Any(parts) if parts.is_empty() => {
                if matches!(cond, Cond::All(_)) {
                    quote!(true)
                } else {
                    quote!(false)
                }
            }
            Cond::All(parts) => {
                let parts = parts.iter().map(operand);
                quote!(#(#parts)&&*)
            }
            Cond::Any(parts) => {
                let parts = parts.iter().map(operand);
                quote!(#(#parts)||*)
            }
            Cond::Compare(sides, loc) => self.comparison(sides, loc),
            Cond::Truth(value) => self.truth(value),
        }
    }

    /// A guard with `let`s, which the caller's edition may not be able to chain.
    fn chain(&self, cond: &Cond, passed: &Tokens, failed: &Tokens) -> Tokens {
        let steps = cond.conjuncts().into_iter().rev().fold(
            quote!(break '__guard #passed;),
            |inner, part| {
                if let Cond::Let(pattern, value) = part {
                    let value = self.expression(value);
                    return quote!(if let #pattern = (#value) { #inner });
                }
                let value = self.truth_of(part);
                quote!(if (#value) { #inner })
            },
        );
        quote!(('__guard: { #steps; #failed }))
    }

    /// A condition that nothing follows, as a `bool` that brings its own names into scope.
    pub(super) fn closed(&self, cond: &Cond, at: &At) -> Tokens {
        let (prelude, value) = (
            self.prelude(at, &tests_in(|visit| cond.each_piece(visit))),
            self.truth_of(cond),
        );
        if prelude.is_empty() {
            value
        } else {
            quote!({ #prelude #value })
        }
    }

    /// The guard of a transition or a branch, tried only if `first` holds. `later` gives the names
    /// that are used after it.
    pub(super) fn check(
        &self,
        first: Option<Tokens>,
        cond: Option<&Cond>,
        at: &At,
        later: &dyn Fn() -> Mentions,
    ) -> Check {
        let Some(cond) = cond.filter(|cond| cond.binds()) else {
            let value = match (first, cond.map(|cond| self.closed(cond, at))) {
                (Some(first), Some(guard)) => quote!(#first && (#guard)),
                (first, guard) => first.or(guard).unwrap_or(quote!(true)),
            };
            return Check {
                value,
                carried: None,
                at: at.clone(),
            };
        };
        let names = needed(&bindings(cond), &later());
        let (tuple, pattern) = carry(&names);
        let prelude = self.prelude(at, &tests_in(|visit| cond.each_piece(visit)));
        let chain = self.chain(cond, &quote!(__rt::Some(#tuple)), &quote!(__rt::None));
        let value = first.map_or_else(
            || quote!(({ #prelude #chain })),
            |first| quote!((if #first { #prelude #chain } else { __rt::None })),
        );
        Check {
            value,
            carried: Some(pattern),
            at: at.with(&names),
        }
    }

    /// The names that the `do` and the values of an outcome use.
    pub(super) fn outcome_mentions(
        &self,
        outcome: OutcomeId,
        with_effects: bool,
        mentions: &mut Mentions,
    ) {
        self.each_piece(&self.plan[outcome], with_effects, &mut |piece| {
            mention(mentions, piece)
        });
    }

    /// The names that a decision and its outcomes use.
    pub(super) fn mentions(&self, decision: &Decision<'_>) -> Mentions {
        let (mut mentions, mut open) = (Mentions::default(), vec![decision]);
        while let Some(decision) = open.pop() {
            let mut conds: Vec<&Cond> = Vec::new();
            match decision {
                Decision::Nothing => {}
                Decision::Take(outcome) => self.outcome_mentions(*outcome, true, &mut mentions),
                Decision::If(branches, otherwise) => {
                    conds.extend(branches.iter().filter_map(|(test, _)| {
                        if let Test::Cond(cond) = test {
                            Some(*cond)
                        } else {
                            None
                        }
                    }));
                    open.extend(branches.iter().map(|(_, then)| then).chain([&**otherwise]));
                }
                Decision::Match(scrutinee, arms) => {
                    mentions.add(&scrutinee.tokens);
                    conds.extend(arms.iter().filter_map(|(_, guard, _)| *guard));
                    open.extend(arms.iter().map(|(_, _, then)| then));
                }
            }
            conds
                .into_iter()
                .for_each(|cond| cond.each_piece(&mut |piece| mention(&mut mentions, piece)));
        }
        mentions
    }

    /// A decision as statements, with `leaf`'s code for each outcome.
    pub(super) fn decide(
        &self,
        decision: &Decision<'_>,
        at: &At,
        leaf: &mut dyn FnMut(OutcomeId, &At) -> Tokens,
    ) -> Tokens {
        match decision {
            Decision::Nothing => Tokens::new(),
            Decision::Take(outcome) => leaf(*outcome, at),
            Decision::If(branches, otherwise) => {
                let mut chain = Tokens::new();
                for (test, then) in branches {
                    let check = match test {
                        Test::Cond(cond) => {
                            self.check(None, Some(cond), at, &|| self.mentions(then))
                        }
                        other => {
                            self.check(Some(self.memory_test(other)), None, at, &Mentions::default)
                        }
                    };
                    let branch = check.then(None, &self.decide(then, &check.at, leaf));
                    chain.extend(quote!(#branch else));
                }
                let otherwise = self.decide(otherwise, at, leaf);
                quote!(#chain { #otherwise })
            }
            Decision::Match(scrutinee, arms) => {
                let (mut locals, mut choices, mut bodies) =
                    (Tokens::new(), Tokens::new(), Tokens::new());
                let mut tests = scrutinee.tests.clone();
                for (index, (pattern, guard, then)) in arms.iter().enumerate() {
                    let mut names = tokens::bindings((*pattern).clone());
                    names.extend(guard.iter().flat_map(|guard| bindings(guard)));
                    let names = needed(&names, &self.mentions(then));
                    let (local, (tuple, unpacked)) = (private("arm", index), carry(&names));
                    let choose = quote!(#local = __rt::Some(#tuple););
                    tests.extend(
                        guard
                            .iter()
                            .flat_map(|guard| tests_in(|visit| guard.each_piece(visit))),
                    );
                    let (before, arm) = match guard {
                        None => (Tokens::new(), quote!(=> { #choose })),
                        // The scrutinee's prelude serves the arms too.
                        Some(guard) if guard.binds() => {
                            let (tuple, pattern) =
                                carry(&needed(&bindings(guard), &self.mentions(then)));
                            let value =
                                self.chain(guard, &quote!(__rt::Some(#tuple)), &quote!(__rt::None));
                            Check {
                                value,
                                carried: Some(pattern),
                                at: at.clone(),
                            }
                            .arm(index, None, &choose)
                        }
                        Some(guard) => Check {
                            value: self.truth_of(guard),
                            carried: None,
                            at: at.clone(),
                        }
                        .arm(index, None, &choose),
                    };
                    let body = self.decide(then, &at.with(&names), leaf);
                    locals.extend(quote!(let mut #local = __rt::None; #before));
                    choices.extend(quote!(#pattern #arm));
                    bodies.extend(quote!(if let __rt::Some(#unpacked) = #local { #body } else));
                }
                let (prelude, value) = (self.prelude(at, &tests), self.expression(scrutinee));
                quote!({ #locals { #prelude match (#value) { #choices }; } #bodies { __rt::impossible() } })
            }
        }
    }
}
