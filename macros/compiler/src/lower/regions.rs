//! Transitions that regions choose together: first every choice, then all exits, all `do`s, all
//! commits and all entries.
//!
//! Choosing moves nothing out of the event, so a payload is cloned only where two chosen
//! transitions both bind it.

use std::collections::{BTreeMap, BTreeSet};

use super::transition::{self, acts_before_commit, attempt, is_skipped};
use super::{dialect, each_child, only_if, rules, stack};
use crate::model::{LaneId, ROOT, StateId, TransitionId};
use crate::plan::{Fate, Group, Offer, OutcomeId, Plan};
use crate::steps::{Arm, Label, List, Op, Phase, Step, Steps, Subject, Test, Var};

/// Handles each event that more than one region can take.
pub fn shared_events(plan: &Plan<'_>) -> Steps {
    let group = &plan.dispatch.events;
    if group.is_empty() {
        return Vec::new();
    }
    let steps = together(plan, group, vec![Op::HoldEvent.into()]);
    let ids = group.transitions.iter();
    let patterns = ids.filter_map(|&id| plan.model[id].trigger.pattern());
    if group.open || patterns.clone().any(|it| it.alternatives.is_empty()) {
        return steps;
    }
    let alternatives = patterns.flat_map(|pattern| &pattern.alternatives);
    let variants: BTreeSet<usize> = alternatives.map(|one| one.variant).collect();
    let keys = variants.into_iter().collect();
    let arms = vec![Arm { keys, steps }];
    vec![Step::Switch(Subject::Event, arms, Vec::new())]
}

/// Chooses from `group` and takes the choices, with `chosen` in between. It answers whether there
/// were any.
pub fn together(plan: &Plan<'_>, group: &Group, chosen: Steps) -> Steps {
    let model = plan.model;
    let mut choice = Choice {
        plan,
        group,
        lists: BTreeMap::new(),
    };
    let mut lanes: BTreeMap<LaneId, Vec<OutcomeId>> = BTreeMap::new();
    for state in model.state_ids().filter(|_| group.open) {
        choice.lists.entry(state).or_default();
        lanes.entry(model[state].lane).or_default();
    }
    for &id in &group.transitions {
        let source = model[id].source;
        choice.lists.entry(source).or_default().push(id);
        let outcomes = lanes.entry(model[source].lane).or_default();
        outcomes.extend(
            plan.outcomes_of(id)
                .filter(|&it| plan[it].fate == Fate::Taken),
        );
    }
    let mut steps = choice.visit(ROOT);
    for &lane in lanes.keys().filter(|_| group.can_conflict) {
        steps.push(Op::ReadChoice(lane).into());
    }
    let any = Test::any(lanes.keys().map(|&lane| Test::IsSet(Var::Chosen(lane))));
    // A transition in any region wins over a `defer`.
    let defers = group.transitions.iter().filter(|&&id| model[id].defers());
    let arms: Vec<Arm> = defers
        .map(|&id| Arm::new(id.0 + 1, transition::keep(id)))
        .collect();
    let mut unchosen = Vec::from_iter(
        (!arms.is_empty()).then(|| Step::Switch(Subject::Var(Var::Deferring), arms, Vec::new())),
    );
    unchosen.push(Step::Return(false));
    steps.push(Step::when(!any, unchosen));
    steps.extend(chosen);
    for phase in Phase::ALL {
        let run = |var: Var, outcomes: &[OutcomeId]| run_phase(plan, group, var, outcomes, phase);
        let each = lanes.iter().map(|(&lane, ids)| run(Var::Chosen(lane), ids));
        match phase {
            Phase::Exit => steps.extend(each.rev()),
            // The `do`s run in the order chosen, which conflicts make differ from that of the lanes.
            Phase::Act if group.can_conflict => {
                let all: Vec<OutcomeId> = lanes.values().flatten().copied().collect();
                let end = Step::when(!Test::NextChoice, vec![Step::Break(Label::Loop)]);
                steps.push(Step::Loop(vec![end, run(Var::Current, &all)]));
            }
            _ => steps.extend(each),
        }
    }
    steps.push(Step::Return(true));
    steps
}

/// Runs one phase of whichever of `outcomes` is in `var`.
fn run_phase(plan: &Plan<'_>, group: &Group, var: Var, ids: &[OutcomeId], phase: Phase) -> Step {
    let arm = |&id: &OutcomeId| {
        let mut steps = transition::phase(plan, id, phase);
        let changes = plan[id].change.is_some();
        let acts = acts_before_commit(plan, id);
        if !plan[id].bound.is_empty() {
            match phase {
                Phase::Act if acts || !changes => {
                    steps.insert(0, Op::Resume(id, Phase::Act).into());
                    steps.extend(changes.then_some(Op::Hold(id, Phase::Commit).into()));
                }
                Phase::Commit if changes => {
                    let held_since = if acts { Phase::Commit } else { Phase::Act };
                    steps.insert(0, Op::Resume(id, held_since).into());
                }
                _ => {}
            }
        }
        Arm::new(id.0 + 1, steps)
    };
    let arms = ids.iter().map(arm).filter(|arm| !arm.steps.is_empty());
    let rule = group.open.then_some(Op::RulePhase(var, phase).into());
    Step::Switch(Subject::Var(var), arms.collect(), Vec::from_iter(rule))
}

/// Chooses a transition if it is enabled, and then runs `chosen` or `skipped`.
pub fn try_choose(
    plan: &Plan<'_>,
    group: &Group,
    id: TransitionId,
    [skipped, chosen]: &[Steps; 2],
) -> Steps {
    let lane = plan.model[plan.model[id].source].lane;
    let mut steps = attempt(plan, id, true, &|outcome| {
        match plan[outcome].fate {
            Fate::Taken => {}
            Fate::Passed => return transition::pass(plan, outcome),
            Fate::Kept => {
                let first = Step::when(
                    !Test::IsSet(Var::Deferring),
                    vec![transition::choose_defer(id)],
                );
                return [&[first][..], chosen].concat();
            }
        }
        let skip = only_if(is_skipped(plan, outcome), skipped.clone());
        let mut steps = Vec::new();
        if !plan[outcome].bound.is_empty() {
            steps.push(Op::Hold(outcome, Phase::Act).into());
        }
        // An `always` at rest is not taken, but still wins the conflicts that it won before.
        let is_resting = dialect::is_resting(plan, outcome);
        let choose = match group.can_conflict {
            true => Op::Propose(outcome, true),
            false => Op::Set(Var::Chosen(lane), outcome.0 + 1),
        };
        steps.push(match is_resting {
            Test::Is(false) => choose.into(),
            _ => {
                let rest = group
                    .can_conflict
                    .then_some(Op::Propose(outcome, false).into());
                Step::If(is_resting, Vec::from_iter(rest), vec![choose.into()])
            }
        });
        steps.extend(chosen.clone());
        [skip, stack::if_room(plan, outcome, steps)].concat()
    });
    steps.extend(stack::return_refused_error(plan, id));
    steps
}

/// The choosing of one group.
struct Choice<'p> {
    plan: &'p Plan<'p>,
    group: &'p Group,
    /// The states that are asked, each with its transitions.
    lists: BTreeMap<StateId, Vec<TransitionId>>,
}

fn set(var: Var, value: bool) -> Step {
    Op::Set(var, value.into()).into()
}

impl Choice<'_> {
    /// Asks the active states at and below `state`. [`Var::Took`] then tells whether to stop.
    fn visit(&self, state: StateId) -> Steps {
        let model = self.plan.model;
        let mut below = self
            .lists
            .range(StateId(state.0 + 1)..StateId(model[state].end));
        if below.next().is_none() {
            return self.ask(state);
        }
        if model.is_parallel(state)
            && !(model.dialect.regions_shield && self.group.offer == Offer::Event)
        {
            return self.visit_regions(state);
        }
        // A state is asked only if nothing below it has chosen.
        let mut steps = each_child(model, state, |child| {
            let mut steps = self.visit(child);
            if model.is_parallel(state) {
                let took = vec![set(Var::RegionTook(state), true)];
                steps.insert(0, set(Var::Took, false));
                steps.push(Step::when(Test::IsSet(Var::Took), took));
            }
            steps
        });
        if model.is_parallel(state) {
            let took = vec![set(Var::Took, true)];
            steps.push(Step::when(Test::IsSet(Var::RegionTook(state)), took));
        }
        steps.extend(self.ask(state));
        steps
    }

    /// Each region passes the event up by itself, as far as a state that has already been asked.
    fn visit_regions(&self, parallel: StateId) -> Steps {
        let model = self.plan.model;
        let above = model.upwards(parallel);
        let mut shared: Vec<StateId> = above.filter(|it| self.lists.contains_key(it)).collect();
        let mut steps = Vec::new();
        for &region in &model[parallel].children {
            let own = self.visit(region);
            let always_passes = own.is_empty();
            steps.push(set(Var::Took, false));
            steps.extend(own);
            for &state in &shared {
                let asked = Var::Asked(state);
                let mut first = vec![set(asked, true)];
                first.extend(self.ask(state));
                let once = Step::If(Test::IsSet(asked), vec![set(Var::Took, true)], first);
                steps.push(Step::when(!Test::IsSet(Var::Took), vec![once]));
            }
            shared.retain(|_| !always_passes);
        }
        steps.push(set(Var::Took, true));
        steps
    }

    /// Chooses the first enabled transition of `state`, unless one has been chosen below it.
    fn ask(&self, state: StateId) -> Steps {
        let Some(ids) = self.lists.get(&state) else {
            return Vec::new();
        };
        let list = match self.group.offer {
            Offer::Event => List::Events,
            Offer::Always => List::Always,
            Offer::Error => List::Errors,
        };
        let end = Step::Break(Label::List);
        let ends = [vec![end.clone()], vec![set(Var::Took, true), end]];
        let attempts = rules::or_compiled(self.plan, list, state, ends.clone(), ids, &|id| {
            try_choose(self.plan, self.group, id, &ends)
        });
        let attempts = vec![Step::Block(Label::List, attempts)];
        vec![Step::when(!Test::IsSet(Var::Took), attempts)]
    }
}
