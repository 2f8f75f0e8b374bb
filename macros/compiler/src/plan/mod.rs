//! What the semantics decide, worked out once: which states each transition leaves and enters,
//! what is remembered, where data lives, how much room a call needs, and the arbiter's routes.

mod bindings;
mod capacity;
mod change;
mod countdown;
mod decide;
mod dispatch;
mod entry;
mod flow;
mod kept;
mod layout;
mod memory;
mod outcome;
mod previous;
mod routes;
mod stack;
mod start_in;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashSet;
use std::ops::Range;

pub use bindings::{Condition, ConditionId, Match, MatchArm, MatchId, let_names, mention};
pub use capacity::count as count_actions;
pub use change::{Departure, Write};
pub use countdown::{Countdown, CountdownId, Counted};
pub use dispatch::{Dispatch, Group, Offer};
pub use entry::{Below, Entry, Fill};
pub use kept::Kept;
pub use layout::{Layout, Member, mark};
pub use memory::{Case, Memory, MemoryId, MemoryKind, Restore, RestoreId};
pub use outcome::{
    Change, ChoiceId, Decision, Fate, Next, Outcome, OutcomeId, PlannedChoice, Scope, Skip,
    StackChange, Supplied, Test,
};
use proc_macro2::Ident;
pub use routes::{Intent, Routes};
pub use stack::Stack;
pub use start_in::StartIn;

use crate::model::{Flow, Kind, Model, ROOT, StateId, Target, Transition, TransitionId, Trigger};

/// The plan of one machine.
#[derive(Debug)]
pub struct Plan<'m> {
    pub model: &'m Model,
    /// What `start` enters.
    pub start: Entry,
    /// What `start_in` enters, if the machine has that.
    pub start_in: Option<StartIn>,
    /// For each transition, how it picks an outcome once its guard has passed.
    pub decisions: Vec<Decision>,
    /// For each transition, its guard.
    pub guards: Vec<Option<ConditionId>>,
    /// Every guard, and every test of a decision tree.
    pub conditions: Vec<Condition<'m>>,
    /// Every `match` of a decision tree.
    pub matches: Vec<Match<'m>>,
    /// Every `random` and `best`.
    pub choices: Vec<PlannedChoice<'m>>,
    /// Every way that any transition can end.
    pub outcomes: Vec<Outcome<'m>>,
    outcomes_of: Vec<Range<usize>>,
    /// The target that is being planned, and its first outcome.
    current_leaf: Option<(&'m Target, OutcomeId)>,
    /// For each transition, the variables of its pattern.
    payloads: Vec<Vec<Ident>>,
    /// The bound names that are `mut` where later code gets them.
    pub mutable: HashSet<Ident>,
    /// The slots for history and `previous`.
    pub memories: Vec<Memory>,
    /// Those with a type and methods of their own. The first of many `previous` slots writes them all.
    pub written: Vec<MemoryId>,
    /// The ways that those slots are read.
    pub restores: Vec<Restore>,
    /// For each state, whether its own fields are kept from its last exit.
    pub saved: Vec<bool>,
    /// The stacks, in the order of their owners.
    pub stacks: Vec<Stack>,
    /// Each cooldown, and each signal that lasts.
    pub countdowns: Vec<Countdown<'m>>,
    /// Where each piece of data lives.
    pub layout: Layout,
    /// Which transitions can be taken together.
    pub dispatch: Dispatch,
    /// The states that have an `on done`, in the order that they are offered it.
    pub completions: Vec<StateId>,
    /// The states that can stay complete once they have been offered that, and so must remember it.
    pub offered: Vec<StateId>,
    /// Whether a call can go on after its first transitions, or run into a limit: with `always`, `on done`,
    /// `raise!`, `defer` or `every`.
    pub settles: bool,
    /// Whether any state has an `exit(next)`.
    pub tells_next: bool,
    /// Whether any state has an `enter(from)`.
    pub tells_from: bool,
    /// Whether any state has an `on error`.
    pub recovers: bool,
    /// Whether a tick advances every timer before it polls. Otherwise it advances each on its way down, and
    /// nothing can tell.
    pub advances_first: bool,
    /// Each `initial =>` that has a `do`.
    pub acting_initials: Vec<TransitionId>,
    /// The events that can be deferred, if any can.
    pub kept: Option<Kept>,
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
        Self::with_slots(model, &[])
    }

    /// Plans a machine whose first slots are `slots`, whether or not it reads them.
    pub fn with_slots(model: &'m Model, slots: &[Memory]) -> Self {
        let hooks = model.states.iter().flat_map(|state| &state.hooks);
        let tells = |of_arrival: bool| {
            hooks
                .clone()
                .any(|it| it.moment.is_arrival() == of_arrival && it.argument.is_some())
        };
        let repeats = |it: &Transition| {
            it.trigger.is_settling() || it.defers() || matches!(it.trigger, Trigger::Every(_))
        };
        let acts_on_entry = |id: &TransitionId| {
            matches!(model[*id].trigger, Trigger::Initial) && !model[*id].all_effects().is_empty()
        };
        let mut plan = Self {
            model,
            start: Entry::new(ROOT, Fill::Default, Below::Nothing),
            decisions: Vec::new(),
            guards: Vec::new(),
            conditions: Vec::new(),
            matches: Vec::new(),
            choices: Vec::new(),
            stacks: stack::owners(model),
            countdowns: countdown::countdowns(model),
            outcomes: Vec::new(),
            outcomes_of: Vec::new(),
            current_leaf: None,
            start_in: None,
            payloads: Vec::new(),
            mutable: HashSet::new(),
            memories: Vec::new(),
            written: Vec::new(),
            restores: Vec::new(),
            saved: vec![false; model.states.len()],
            layout: Layout::default(),
            dispatch: Dispatch::default(),
            completions: completions(model),
            offered: Vec::new(),
            settles: model.raises
                || model.exits_on_finish()
                || model.transitions.iter().any(repeats),
            tells_next: tells(false),
            tells_from: tells(true),
            recovers: model
                .transitions
                .iter()
                .any(|it| matches!(it.trigger, Trigger::Error(_))),
            advances_first: model.flow() != Flow::PLAIN
                || model
                    .states
                    .iter()
                    .any(|it| it.is_timed || it.is_timed_in_ticks),
            acting_initials: model.transition_ids().filter(acts_on_entry).collect(),
            kept: Kept::new(model),
            action_capacity: 0,
            routes: None,
            budget: crate::limits::PLANNED_ENTRIES,
        };
        // A state that is suspended keeps the time of the tick in which that happens.
        plan.advances_first |= !plan.stacks.is_empty();
        for slot in slots {
            plan.memory(slot.kind.clone());
        }
        plan.start = plan.enter(ROOT, &[]);
        for transition in model.transition_ids() {
            let first = plan.outcomes.len();
            let guard = model[transition].guard.as_ref();
            let guard = guard.map(|guard| plan.condition(transition, guard));
            plan.guards.push(guard);
            // An `initial` with a fixed target is a part of each entry of its state.
            let is_taken = model[transition].fixed_destinations().is_none();
            let decision = plan.decide(transition, is_taken.then_some(&model[transition].target));
            plan.bind(transition, &decision);
            plan.decisions.push(decision);
            plan.outcomes_of.push(first..plan.outcomes.len());
        }
        plan.start_in = model.has_test_tools.then(|| plan.plan_start_in());
        let is_own = |&id: &MemoryId| plan[id].like.is_none_or(|first| first == id);
        plan.written = plan.memory_ids().filter(is_own).collect();
        plan.offered = model
            .state_ids()
            .filter(|&it| plan.may_stay_complete(it))
            .collect();
        plan.size_stacks();
        plan.layout = Layout::new(&plan);
        plan.dispatch = Dispatch::new(&plan);
        plan.action_capacity = capacity::actions(&plan);
        plan.routes = Routes::new(&plan);
        plan
    }

    /// The ways that `transition` can end.
    pub fn outcomes_of(&self, transition: TransitionId) -> impl Iterator<Item = OutcomeId> + use<> {
        self.outcomes_of[transition.0].clone().map(OutcomeId)
    }

    /// Whether an observer is told which leaf of its tree `outcome` is.
    pub fn reports_leaf(&self, outcome: OutcomeId) -> bool {
        self.model.has_test_tools
            && self
                .outcomes_of(self[outcome].transition)
                .any(|it| self[it].leaf != self[outcome].leaf)
    }

    /// The changes of state that `transition` can make.
    pub fn changes_of(&self, transition: TransitionId) -> impl Iterator<Item = &Change<'m>> {
        self.outcomes_of(transition)
            .filter_map(|outcome| self[outcome].change.as_ref())
    }

    /// Whether `outcome` exits or suspends the state that declares its transition.
    pub fn leaves_source(&self, outcome: &Outcome<'_>) -> bool {
        let source = self.model[outcome.transition].source;
        let change = outcome.change.as_ref();
        change.is_some_and(|change| change.scope.covers(self.model, source))
    }

    /// Whether a transition is taken whenever its trigger comes.
    pub fn is_sure(&self, id: TransitionId) -> bool {
        self.model[id].guard.is_none()
            && self.model[id].done_in.is_none()
            && self.waits_for_nothing_else(id)
            && self.model.transition_silenced_by(id).next().is_none()
    }

    /// Whether a transition has no cooldown, and a tree that always leads somewhere.
    pub fn waits_for_nothing_else(&self, id: TransitionId) -> bool {
        self.model[id].cooldown.is_none() && !self.decisions[id.0].is_fallible()
    }

    /// Whether a call can run into a limit after which no transition starts.
    pub fn can_overflow(&self) -> bool {
        self.settles || !self.stacks.is_empty()
    }

    /// Whether `outcome` exits the state that declares its transition, and does not merely suspend it.
    pub fn ends_visit(&self, outcome: &Outcome<'_>) -> bool {
        self.leaves_source(outcome) && !outcome.pushes()
    }

    /// Whether an `after` that is due may be left waiting: for its guard, or behind an earlier transition that
    /// ends the list and keeps the state.
    pub fn may_be_held(&self, id: TransitionId) -> bool {
        let model = self.model;
        let earlier = model
            .transitions_of(model[id].source)
            .filter(|&it| it < id && model[it].trigger.is_polled());
        let mut outcomes = earlier
            .flat_map(|it| self.outcomes_of(it))
            .map(|it| &self[it]);
        !self.is_sure(id) || outcomes.any(|it| it.ends_list && !self.leaves_source(it))
    }

    fn may_stay_complete(&self, state: StateId) -> bool {
        let model = self.model;
        let is_done = |id: &TransitionId| matches!(model[*id].trigger, Trigger::Done);
        let ids: Vec<TransitionId> = model.transitions_of(state).filter(is_done).collect();

        let mut outcomes = ids.iter().flat_map(|&id| self.outcomes_of(id));
        let takes = |child: StateId| {
            ids.iter().any(|&id| {
                model[id].done_in == Some(child)
                    && model[id].guard.is_none()
                    && self.waits_for_nothing_else(id)
            })
        };
        let mut finals = model[state]
            .children
            .iter()
            .copied()
            .filter(|&it| model[it].kind == Kind::Final);
        let is_taken = ids.iter().any(|&id| self.is_sure(id))
            || !ids.is_empty()
                && model.is_compound(state)
                && model.can_complete(state)
                && finals.all(takes);
        let may_stay = model.is_open()
            || !is_taken
            || outcomes.any(|it| self[it].change.is_none() || self[it].pushes());
        model[state].done_event.is_some() || (may_stay && self.completions.contains(&state))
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

/// The states that may have an `on done`, innermost first and then in written order.
fn completions(model: &Model) -> Vec<StateId> {
    let waits = |&state: &StateId| {
        let mut transitions = model.transitions_of(state);
        transitions.any(|id| matches!(model[id].trigger, Trigger::Done))
            || (model.is_open() && model.can_complete(state))
    };
    let mut states: Vec<StateId> = model.state_ids().filter(waits).collect();
    states.sort_by_key(|&state| (model[state].end, std::cmp::Reverse(state)));
    states
}

index_by!(Plan<'m> {
    conditions[ConditionId] -> Condition<'m>,
    matches[MatchId] -> Match<'m>,
    choices[ChoiceId] -> PlannedChoice<'m>,
    countdowns[CountdownId] -> Countdown<'m>,
    outcomes[OutcomeId] -> Outcome<'m>,
    memories[MemoryId] -> Memory,
    restores[RestoreId] -> Restore,
});
