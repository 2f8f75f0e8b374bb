//! What the semantics decide, worked out once: which states each transition leaves and enters,
//! what is remembered, where data lives, how much room a call needs, and the arbiter's routes.

mod capacity;
mod dispatch;
mod entry;
mod layout;
mod memory;
mod outcome;
mod routes;
#[cfg(test)]
mod tests;

pub use dispatch::{Dispatch, Group};
pub use entry::{Below, Entry, Fill};
pub use layout::{Layout, Member};
pub use memory::{Case, Memory, MemoryId, MemoryKind, Restore, RestoreId};
pub use outcome::{Change, Decision, Next, Outcome, OutcomeId, Scope, Skip, Supplied, Test};
pub use routes::Routes;

use std::ops::{Index, Range};

use crate::model::{Model, ROOT, StateId, TransitionId, Trigger};

/// The plan of one machine.
#[derive(Debug)]
pub struct Plan<'m> {
    /// The machine.
    pub model: &'m Model,
    /// What `start` enters.
    pub start: Entry,
    /// For each transition, how it picks an outcome once its guard has passed.
    pub decisions: Vec<Decision<'m>>,
    /// Every way that any transition can end.
    pub outcomes: Vec<Outcome<'m>>,
    outcomes_of: Vec<Range<usize>>,
    /// The slots for history and `previous`.
    pub memories: Vec<Memory>,
    /// The ways that those slots are read.
    pub restores: Vec<Restore>,
    /// For each state, whether its own fields are kept from its last exit.
    pub saved: Vec<bool>,
    /// Where each piece of data lives.
    pub layout: Layout,
    /// Which transitions can be taken together.
    pub dispatch: Dispatch,
    /// The most actions that one call returns.
    pub action_capacity: usize,
    /// The arbiter's tables, if the machine has links, requests or subsets.
    pub routes: Option<Routes>,
    /// Entries that may still be planned. At zero the machine is too large, and the plan is cut.
    pub budget: usize,
}

impl<'m> Plan<'m> {
    /// Plans a machine.
    pub fn new(model: &'m Model) -> Self {
        let mut plan = Self {
            model,
            start: Entry::leaf(ROOT),
            decisions: Vec::new(),
            outcomes: Vec::new(),
            outcomes_of: Vec::new(),
            memories: Vec::new(),
            restores: Vec::new(),
            saved: vec![false; model.states.len()],
            layout: Layout::default(),
            dispatch: Dispatch::default(),
            action_capacity: 0,
            routes: None,
            budget: crate::limits::PLANNED_ENTRIES,
        };
        plan.start = plan.enter(ROOT, &[]);
        for transition in model.transition_ids() {
            let first = plan.outcomes.len();
            let decision = plan.decide(transition, &model[transition].target);
            plan.decisions.push(decision);
            plan.outcomes_of.push(first..plan.outcomes.len());
        }
        plan.layout = Layout::new(&plan);
        plan.dispatch = Dispatch::new(&plan);
        // Edited rules get room to return more actions than the compiled ones.
        let spare = if model.reloads() && model.actions.is_some() {
            model.limits.actions
        } else {
            0
        };
        plan.action_capacity = capacity::actions(&plan).max(spare);
        plan.routes = Routes::new(&plan);
        plan
    }

    /// The ways that `transition` can end.
    pub fn outcomes_of(&self, transition: TransitionId) -> impl Iterator<Item = OutcomeId> + use<> {
        self.outcomes_of[transition.0].clone().map(OutcomeId)
    }

    /// The changes of state that `transition` can make.
    pub fn changes_of(&self, transition: TransitionId) -> impl Iterator<Item = &Change<'m>> {
        self.outcomes_of(transition)
            .filter_map(|outcome| self[outcome].change.as_ref())
    }

    /// Whether `outcome` exits the state that declares its transition.
    pub fn leaves_source(&self, outcome: &Outcome<'_>) -> bool {
        outcome.change.as_ref().is_some_and(|change| {
            change
                .scope
                .covers(self.model, self.model[outcome.transition].source)
        })
    }

    /// Whether a call can go on after its first transitions: with `always`, `on done` or `raise!`.
    pub fn settles(&self) -> bool {
        self.model.raises
            || self.model.exits_on_finish()
            || self
                .model
                .transitions
                .iter()
                .any(|one| matches!(one.trigger, Trigger::Always | Trigger::Done))
    }

    /// The states that have an `on done`, in the order that they are offered it.
    pub fn completions(&self) -> Vec<StateId> {
        let waiting = self
            .model
            .transitions
            .iter()
            .filter(|one| matches!(one.trigger, Trigger::Done));
        let mut states: Vec<StateId> = waiting.map(|one| one.source).collect();
        states.dedup();
        if self.model.reloads() {
            states.extend(
                self.model
                    .state_ids()
                    .filter(|&state| self.model.can_complete(state)),
            );
            states.sort_unstable();
            states.dedup();
        }
        states.sort_by_key(|&state| (self.model[state].end, std::cmp::Reverse(state)));
        states
    }

    /// Calls `visit` with each state that may be active in `scope` while `source` is.
    pub fn each_departing(&self, scope: Scope, source: StateId, visit: &mut dyn FnMut(StateId)) {
        let model = self.model;
        let mut open = vec![scope.top];
        while let Some(state) = open.pop() {
            if scope.covers(model, state) {
                visit(state);
            }
            if model.is_compound(state) && model.is_below(source, state) {
                open.push(model.child_toward(state, source));
            } else {
                open.extend(&model[state].children);
            }
        }
    }
}

impl<'m> Index<OutcomeId> for Plan<'m> {
    type Output = Outcome<'m>;
    fn index(&self, id: OutcomeId) -> &Outcome<'m> {
        &self.outcomes[id.0]
    }
}

impl Index<MemoryId> for Plan<'_> {
    type Output = Memory;
    fn index(&self, id: MemoryId) -> &Memory {
        &self.memories[id.0]
    }
}

impl Index<RestoreId> for Plan<'_> {
    type Output = Restore;
    fn index(&self, id: RestoreId) -> &Restore {
        &self.restores[id.0]
    }
}
