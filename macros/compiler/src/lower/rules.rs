//! Rules read at run time: where compiled steps hand over to them, and their own steps.
//!
//! A reloadable machine has the ordinary routines. Wherever they would check the file's transitions,
//! they ask whether the call has rules. If so, the interpreter runs the steps that [`transition()`] gives for
//! the edited file. Those enter and exit states by way of the compiled routines.

use super::{arbiter, call, regions, state, transition};
use crate::model::{MachineMoment, ROOT, StateId, TransitionId};
use crate::plan::{Member, OutcomeId, Plan};
use crate::steps::{self, Arm, List, Op, Phase, Routine, Step, Steps, Subject, Test};

/// The steps that `one` gives for each of `ids`, with the rules in place of the file's transitions.
pub(super) fn or_compiled(
    plan: &Plan<'_>,
    list: List,
    state: StateId,
    answers: [Steps; 2],
    ids: &[TransitionId],
    one: &dyn Fn(TransitionId) -> Steps,
) -> Steps {
    let (file, block) = ids.split_at(ids.partition_point(|&id| plan.model.is_rule(id)));
    let file = file.iter().copied().flat_map(one).collect();
    let mut steps = or_else(plan, list, state, answers, file);
    steps.extend(block.iter().copied().flat_map(one));
    steps
}

/// A list of the rules and then the steps for its answer, or `compiled` if the call has no rules.
pub(super) fn or_else(
    plan: &Plan<'_>,
    list: List,
    state: StateId,
    [no, yes]: [Steps; 2],
    compiled: Steps,
) -> Steps {
    if !plan.model.is_open() {
        return compiled;
    }
    let arms = vec![Arm::new(0, no), Arm::new(1, yes)];
    let rules = Step::Switch(Subject::Rules(list, state), arms, Vec::new());
    vec![Step::If(Test::HasRules, vec![rules], compiled)]
}

/// Whether a call has anything to settle.
pub(super) fn settles(plan: &Plan<'_>) -> Test {
    match (plan.model.is_open(), plan.settles) {
        (false, settles) => Test::Is(settles),
        (true, false) => Test::RulesSettle,
        (true, true) => Test::any([!Test::HasRules, Test::RulesSettle]),
    }
}

/// The routines that are called from outside the steps, because of the rules.
pub(super) fn entries(plan: &Plan<'_>) -> Vec<Routine> {
    let mut routines = steps::calls(&compiled_steps(plan));
    routines.extend(plan.model.is_open().then_some(Routine::Deadline(false)));
    routines
}

/// The steps that rules ask the compiled machine to run for them. A test is an `If` that returns.
pub fn compiled_steps(plan: &Plan<'_>) -> Steps {
    let model = plan.model;
    let mut steps = Vec::new();
    let mut tests = Vec::new();
    for state in model.state_ids().filter(|_| model.is_open()) {
        steps.extend([Routine::Enter(state), Routine::Exit(state)].map(call));
        if !model[state].children.is_empty() {
            steps.extend([Routine::EnterBelow(state), Routine::ExitBelow(state)].map(call));
        }
        tests.push(arbiter::is_busy_itself(model, state));
        tests.push(arbiter::is_busy_below(model, state));
        for id in model.transitions_of(state).filter(|&id| model.is_rule(id)) {
            if plan.layout.has(state, Member::Armed(id)) {
                steps.push(Op::Arm(id).into());
                tests.push(Test::Armed(id));
            }
        }
    }
    steps.extend(state::machine_hooks(
        model,
        MachineMoment::Transition,
        ROOT,
        |_| false,
    ));
    let tests = tests.into_iter().filter(|test| *test != Test::Is(false));
    steps.extend(tests.map(|test| Step::when(test, vec![Step::Return(true)])));
    steps
}

/// The steps of one transition of an edited file. Where regions choose together, they only choose,
/// and answer whether they have.
pub fn transition(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let group = match transition::list_of(&plan.model[id].trigger) {
        List::Events => Some(&plan.dispatch.events),
        List::Always => Some(&plan.dispatch.always),
        _ => None,
    };
    let answers = [false, true].map(|answer| vec![Step::Return(answer)]);
    match group.filter(|group| group.open) {
        Some(group) => regions::try_choose(plan, group, id, &answers),
        None => transition::try_take(plan, id),
    }
}

/// The steps of a link of an edited file.
pub fn link(plan: &Plan<'_>, id: TransitionId) -> Steps {
    arbiter::link(plan, id)
}

/// The steps of one phase of a rule that a region has chosen.
pub fn phase(plan: &Plan<'_>, id: OutcomeId, phase: Phase) -> Steps {
    transition::phase(plan, id, phase)
}
