//! Code that visits whichever states are active.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::scope::Method;
use super::{Gen, private};
use crate::model::{ROOT, StateId};
use crate::plan::Scope;

/// How many copies of transitions and hooks one method may hold to save branches.
pub(super) const MOST_REPEATED: usize = 512;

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
        visit: &mut dyn FnMut(StateId) -> TokenStream,
    ) -> TokenStream {
        let model = self.model;
        if model.is_parallel(state) {
            return model[state]
                .children
                .iter()
                .map(|&region| visit(region))
                .collect();
        }
        let mut open: Vec<StateId> = model[state].children.iter().rev().copied().collect();
        let mut arms = TokenStream::new();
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

    /// One `match` with an arm for each leaf, whose code `visit` makes from the path down to it. An
    /// ancestor's code is then inlined once per leaf, but a call branches on the state only once.
    ///
    /// There is none with regions or rules read at run time, or if it would repeat too much or
    /// nothing. `weight` is the number of transitions and hooks in one state's code.
    pub(super) fn by_leaf(
        &self,
        weight: &dyn Fn(StateId) -> usize,
        visit: &dyn Fn(&[StateId]) -> TokenStream,
    ) -> Option<TokenStream> {
        let model = self.model;
        if model.lanes.len() > 1 || model.reloads() {
            return None;
        }
        let repeated = |state: StateId| match model[state].end - state.0 - 1 {
            0 => 0,
            // Until the optimiser folds it, each copy holds the exits of all that is below.
            below => weight(state) * below * (1 + below / 16),
        };
        if !(1..=MOST_REPEATED).contains(&model.state_ids().map(repeated).sum()) {
            return None;
        }
        let arms = model.lane_leaves(ROOT).map(|leaf| {
            let (pattern, body) = (self.pattern(leaf), visit(&model.downwards(leaf)));
            quote!(#pattern => { #body })
        });
        Some(quote!(match self.__state { #(#arms)* _ => {} }))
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
    pub(super) fn walk(&self, walk: Walk, state: StateId) -> TokenStream {
        self.walks.borrow_mut().insert((walk, state));
        let next = if walk == Walk::Exit && self.passes_next {
            quote!(__next,)
        } else {
            TokenStream::new()
        };
        self.invoke(&walk.name(state), walk == Walk::Busy, &next)
    }

    pub(super) fn walk_methods(&self) -> TokenStream {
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
        self.walks.take().into_iter().map(method).collect()
    }

    fn walk_body(&self, walk: Walk, state: StateId) -> TokenStream {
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
