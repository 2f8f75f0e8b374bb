//! Code that visits whichever states are active.

use proc_macro2::Ident;

use super::method::Method;
use super::{Gen, private};
use crate::model::{Effect, ROOT, StateId, TransitionId};
use crate::plan::Scope;
use crate::quote::{Tokens, quote};
use crate::tokens;

/// How many copies of transitions and hooks one method may hold to save branches.
pub(super) const MOST_REPEATED: usize = 512;

/// The same for the copies that regions make of each other, which multiply.
pub(super) const MOST_FANNED: usize = 256;

/// A method that visits the active states below one state. Each is made only if it is called.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Walk {
    Exit,
    Enter,
    Busy,
}

impl Walk {
    fn name(self, state: StateId) -> Ident {
        private(
            ["exit_below", "enter_below", "busy_below"][self as usize],
            state.0,
        )
    }
}

/// One step in leaving a scope.
#[derive(Clone, Copy)]
pub(super) enum Departure {
    /// A state that is known to be active.
    State(StateId),
    /// Whatever is active below a state.
    Below(StateId),
}

impl Gen<'_, '_> {
    /// Runs `visit`'s code for each active child of `state`. A compound child that is not `wanted`
    /// is looked through, so that one `match` serves several levels.
    pub(super) fn each_child(
        &self,
        state: StateId,
        wanted: &dyn Fn(StateId) -> bool,
        visit: &mut dyn FnMut(StateId) -> Tokens,
    ) -> Tokens {
        let model = self.model;
        if model.is_parallel(state) {
            return model[state]
                .children
                .iter()
                .map(|&region| visit(region))
                .collect();
        }
        let mut open: Vec<StateId> = model[state].children.iter().rev().copied().collect();
        let mut arms = Tokens::new();
        while let Some(child) = open.pop() {
            if model.is_compound(child) && !wanted(child) {
                open.extend(model[child].children.iter().rev());
                continue;
            }
            let body = visit(child);
            if !body.is_empty() {
                let pattern = self.pattern(child);
                arms.extend(quote!(#pattern => { #body }));
            }
        }
        if arms.is_empty() {
            arms
        } else {
            quote!(match self.__state { #arms _ => {} })
        }
    }

    /// One `match` with `visit`'s code for each leaf of the root's lane. An ancestor's code is then
    /// inlined once per leaf, but a call branches on the state only once.
    pub(super) fn by_leaf(&self, visit: &dyn Fn(StateId) -> Tokens) -> Tokens {
        let arms = self.model.lane_leaves(ROOT).map(|leaf| {
            let (pattern, body) = (self.pattern(leaf), visit(leaf));
            quote!(#pattern => { #body })
        });
        quote!(match self.__state { #(#arms)* _ => {} })
    }

    /// How much code such a `match` repeats, given the `weight` of each state's own.
    pub(super) fn repeated(&self, weight: &dyn Fn(StateId) -> usize) -> usize {
        let model = self.model;
        let repeated = |state: StateId| {
            let below = model[state].end - state.0 - 1;
            // Until the optimiser folds it, each copy holds the exits of all that is below.
            weight(state) * below * (1 + below / 16)
        };
        let is_parent = |&state: &StateId| model[state].lane.0 == 0 && model.is_compound(state);
        model.state_ids().filter(is_parent).map(repeated).sum()
    }

    /// The size of some transitions' code, where a short one counts as 1.
    pub(super) fn weight(&self, transitions: &[TransitionId]) -> usize {
        let weight = |&id: &TransitionId| {
            let effects = self.model[id].effects.iter();
            effects
                .map(|effect| self.effect_weight(effect))
                .sum::<usize>()
                .max(1)
        };
        transitions.iter().map(weight).sum()
    }

    pub(super) fn effect_weight(&self, effect: &Effect) -> usize {
        const TOKENS_IN_A_LINE: usize = 24;
        match effect {
            Effect::Run(code) => 1 + tokens::count(&code.tokens) / TOKENS_IN_A_LINE,
            _ => 1,
        }
    }

    /// What leaving `scope` exits while `source` is active, in the order of exit.
    pub(super) fn departures(&self, scope: Scope, source: StateId) -> Vec<Departure> {
        let mut steps = Vec::new();
        self.depart(scope.top, source, &mut steps);
        steps.extend(scope.inclusive.then_some(Departure::State(scope.top)));
        steps
    }

    fn depart(&self, state: StateId, source: StateId, steps: &mut Vec<Departure>) {
        let model = self.model;
        if !model.is_below(source, state) {
            return steps
                .extend((!model[state].children.is_empty()).then_some(Departure::Below(state)));
        }
        let toward = [model.child_toward(state, source)];
        for &child in if model.is_parallel(state) {
            &model[state].children[..]
        } else {
            &toward
        }
        .iter()
        .rev()
        {
            self.depart(child, source, steps);
            steps.push(Departure::State(child));
        }
    }

    /// A call of a walk. One that exits needs `__next` in scope if any hook takes it.
    pub(super) fn walk(&self, walk: Walk, state: StateId) -> Tokens {
        self.walks.borrow_mut().insert((walk, state));
        let next = if walk == Walk::Exit && self.passes_next {
            quote!(__next,)
        } else {
            Tokens::new()
        };
        self.invoke(&walk.name(state), walk == Walk::Busy, &next)
    }

    pub(super) fn walk_methods(&self) -> Tokens {
        let state_enum = &self.state_enum;
        let method = |(walk, state): (Walk, StateId)| {
            let (mut method, mut body) = (
                Method::new(walk.name(state), state),
                self.walk_body(walk, state),
            );
            if walk == Walk::Busy {
                (method.ticks, method.returns) = (true, quote!(-> __rt::bool));
                body.extend(quote!(false));
            } else if walk == Walk::Exit && self.passes_next {
                method.extra = quote!(__next: #state_enum,);
            }
            self.method(method, body)
        };
        self.walks.take().iter().copied().map(method).collect()
    }

    fn walk_body(&self, walk: Walk, state: StateId) -> Tokens {
        let model = self.model;
        let is_silent =
            |&child: &StateId| model[child].children.is_empty() && self.exit_work(child).is_empty();
        if walk == Walk::Exit
            && model.is_compound(state)
            && model[state].children.iter().all(is_silent)
        {
            let leaf = self.leaf_below(state);
            return quote!(__call.probe.exit(#leaf as __rt::usize););
        }
        let mut visit = |child: StateId| {
            let below = self.walk_body(walk, child);
            let parts = match walk {
                Walk::Enter => [self.enter_state(child), below],
                Walk::Exit => [below, self.exit_state(child)],
                Walk::Busy => [
                    below,
                    self.is_busy(child)
                        .map(|busy| quote!(if #busy { return true; }))
                        .unwrap_or_default(),
                ],
            };
            parts.into_iter().collect()
        };
        if self.model.is_parallel(state) && walk != Walk::Enter {
            return self.model[state]
                .children
                .iter()
                .rev()
                .map(|&region| visit(region))
                .collect();
        }
        self.each_child(state, &|_| true, &mut visit)
    }
}
