//! Checking a transition, and taking it.

use super::settle::has_room;
use super::{countdown, dialect, is_complete, only_if, rules, stack, state, timer};
use crate::model::{MachineMoment, Model, ROOT, StateId, TransitionId, Trigger, UseId};
use crate::plan::{self, Decision, Fate, OutcomeId, Plan, Skip};
use crate::steps::{Arm, Label, List, Op, Phase, Step, Steps, Subject, Test, Var, ends_in_jump};

/// The list that a transition is in.
pub fn list_of(trigger: &Trigger) -> List {
    match trigger {
        Trigger::Tick | Trigger::Signal(_) | Trigger::After(_) | Trigger::Every(_) => List::Polled,
        Trigger::Error(_) => List::Errors,
        Trigger::Initial => List::Initial,
        Trigger::Event(_) => List::Events,
        Trigger::Always => List::Always,
        Trigger::Done => List::Done,
        Trigger::Link { .. } => List::Link,
    }
}

/// The transitions in one list of `state` that are taken on the spot, and not chosen together with
/// other regions.
fn lone_members(plan: &Plan<'_>, list: List, state: StateId) -> Vec<TransitionId> {
    let fits = |id: &TransitionId| {
        list_of(&plan.model[*id].trigger) == list && !plan.dispatch.together[id.0]
    };
    plan.model.transitions_of(state).filter(fits).collect()
}

/// Whether [`list`] has anything to do.
pub fn has_list(plan: &Plan<'_>, list: List, state: StateId) -> bool {
    !lone_members(plan, list, state).is_empty()
        || (list == List::Polled && timer::is_timed(plan, state))
        || (plan.model.is_open() && plan.model.lanes.len() == 1)
}

/// Takes the first enabled transition of a list. A state's timer advances before it is polled.
pub fn list(plan: &Plan<'_>, list: List, state: StateId) -> Steps {
    let mut steps = Vec::from_iter(timer::advance(plan, state).filter(|_| list == List::Polled));
    let answers = [false, true].map(|answer| vec![Step::Return(answer)]);
    let ids = lone_members(plan, list, state);
    steps.extend(rules::or_compiled(
        plan,
        list,
        state,
        answers,
        &ids,
        &|id| try_take(plan, id),
    ));
    steps
}

/// Takes a transition if it is enabled.
pub fn try_take(plan: &Plan<'_>, id: TransitionId) -> Steps {
    let is_polled = plan.model[id].trigger.is_polled();
    let mut steps = Vec::from_iter(has_room(plan).filter(|_| is_polled));
    if plan.model[id].defers() {
        // The guard has the payload by then, so the event is kept only afterwards.
        steps.extend(attempt(plan, id, true, &|_| vec![choose_defer(id)]));
        steps.push(Step::when(Test::IsSet(Var::Deferring), keep(id)));
    } else if let Trigger::Every(_) = plan.model[id].trigger {
        steps.extend(timer::each_period(plan, id));
    } else {
        steps.extend(attempt(plan, id, false, &|outcome| take(plan, outcome)));
        steps.extend(stack::return_refused_error(plan, id));
    }
    steps
}

/// Whether each used machine that a transition is written in has yet to finish.
pub fn is_unsilenced(model: &Model, id: TransitionId) -> Test {
    Test::all(
        model
            .transition_silenced_by(id)
            .map(|root| !is_complete(model, root)),
    )
}

/// All that must hold besides the trigger. The guard comes last, and runs only if the rest does.
pub fn is_enabled(plan: &Plan<'_>, id: TransitionId) -> Test {
    let done_in = plan.model[id].done_in.map_or(Test::Is(true), Test::is_in);
    let guard = plan.guards[id.0].map_or(Test::Is(true), Test::Condition);
    Test::all([
        is_unsilenced(plan.model, id),
        done_in,
        countdown::is_ready(plan, id),
        guard,
    ])
}

/// Notes that a `defer` is enabled.
pub fn choose_defer(id: TransitionId) -> Step {
    Op::Set(Var::Deferring, id.0 + 1).into()
}

/// Takes a `defer`.
pub fn keep(id: TransitionId) -> Steps {
    vec![Op::KeepEvent(id).into(), Step::Return(true)]
}

/// Runs the `do` of a `pass`. The event goes on, unless that has run into a limit.
pub fn pass(plan: &Plan<'_>, id: OutcomeId) -> Steps {
    let mut steps = phase(plan, id, Phase::Act);
    steps.extend(
        plan.can_overflow()
            .then(|| Step::when(Test::Overflowed, vec![Step::Return(true)])),
    );
    steps
}

/// Checks the trigger, the guard and the tree of a transition, and ends with `leaf`'s steps for the
/// outcome. With `only_chooses`, the payload is left for later.
pub fn attempt(
    plan: &Plan<'_>,
    id: TransitionId,
    only_chooses: bool,
    leaf: &dyn Fn(OutcomeId) -> Steps,
) -> Steps {
    let decision = &plan.decisions[id.0];
    let guard = is_enabled(plan, id);
    let checked = |test: Test| Test::Checked(id, Box::new(test));
    let mut then = decide(decision, leaf);
    let binds = !plan.payload_names(id).is_empty();
    let first = match &plan.model[id].trigger {
        Trigger::After(_) => {
            let (mut steps, due) = timer::due(plan, id);
            steps.push(Step::when(checked(Test::all([due, guard])), then));
            return steps;
        }
        Trigger::Signal(_) if !binds => Some(Test::Matches(id)),
        Trigger::Signal(_) | Trigger::Event(_) | Trigger::Error(_) => None,
        _ => Some(Test::Is(true)),
    };
    if let Some(first) = first {
        return vec![Step::when(checked(Test::all([first, guard])), then)];
    }

    let clones = !only_chooses && plan.dispatch.clones[id.0];
    let borrows = binds && (only_chooses || plan.borrows_payload(id));
    let moves = binds && !clones && !borrows;
    // A payload that has moved cannot go back, so a `previous` or a `pop` must find its states before that.
    let recalls = match decision {
        Decision::If(branches, _) if moves && decision.is_fallible() => {
            Test::any(branches.iter().map(|(test, _)| question(test)))
        }
        _ => Test::Is(true),
    };
    let pattern = Test::Pattern {
        transition: id,
        clones,
        borrows,
        guard: Box::new(Test::all([checked(guard), recalls])),
    };
    if let Trigger::Signal(_) = plan.model[id].trigger {
        // The observer hears of a signal that is not there, but not of a payload that does not fit.
        let absent = vec![Step::when(checked(Test::Is(false)), Vec::new())];
        let waiting = vec![Step::when(pattern, then)];
        return vec![Step::If(Test::Waiting(id), waiting, absent)];
    }
    // Every outcome has returned by now, but rustc must see that the event is not used again.
    if moves && !ends_in_jump(&then) {
        then.push(Step::Return(true));
    }
    vec![Step::when(pattern, then)]
}

/// A decision tree, with `leaf`'s steps for each outcome.
pub fn decide(decision: &Decision, leaf: &dyn Fn(OutcomeId) -> Steps) -> Steps {
    match decision {
        Decision::Nothing => Vec::new(),
        Decision::Take(outcome) => leaf(*outcome),
        Decision::If(branches, otherwise) => {
            let branches = branches.iter();
            let branches = branches.map(|(test, then)| (question(test), decide(then, leaf)));
            first_of(branches, decide(otherwise, leaf))
        }
        Decision::Match(id, arms) => {
            let arms = arms.iter().enumerate();
            let arms = arms.map(|(at, then)| Arm::new(at, decide(then, leaf)));
            let arms = arms.collect();
            vec![Step::Switch(Subject::Match(*id), arms, Vec::new())]
        }
        Decision::Choice(id, arms) => {
            let arms = arms
                .iter()
                .enumerate()
                .map(|(at, then)| Arm::new(at, decide(then, leaf)));
            let mut arms: Vec<Arm> = arms.collect();
            let last = arms.pop().map(|arm| arm.steps).unwrap_or_default();
            vec![Step::Switch(Subject::Choice(*id), arms, last)]
        }
    }
}

/// The steps of the first branch whose test passes, or else `otherwise`. A chain can be thousands
/// long, so its branches do not nest.
pub fn first_of(branches: impl Iterator<Item = (Test, Steps)>, otherwise: Steps) -> Steps {
    let mut breaks = false;
    let mut steps = Vec::new();
    for (test, mut then) in branches {
        if !ends_in_jump(&then) {
            then.push(Step::Break(Label::Chain));
            breaks = true;
        }
        steps.push(Step::when(test, then));
    }
    steps.extend(otherwise);
    match breaks {
        true => vec![Step::Block(Label::Chain, steps)],
        false => steps,
    }
}

fn question(test: &plan::Test) -> Test {
    match *test {
        plan::Test::Cond(id) => Test::Condition(id),
        plan::Test::Recalls(memory, state) => Test::Recalls(memory, state),
        plan::Test::Suspends(owner, ref nearer) => Test::all(
            nearer
                .iter()
                .map(|&it| !Test::Suspends(it))
                .chain([Test::Suspends(owner)]),
        ),
        plan::Test::HasHistory {
            state,
            memory,
            exits,
        } => {
            let recorded = memory.map_or(Test::HasLeft(state), |it| Test::Recalls(it, state));
            let records_now = exits.then(|| Test::is_in(state));
            Test::any([recorded].into_iter().chain(records_now))
        }
    }
}

/// Whether an outcome is skipped, because the machine is already where it leads.
pub fn is_skipped(plan: &Plan<'_>, id: OutcomeId) -> Test {
    let source = plan.model[plan[id].transition].source;
    match plan[id].change.as_ref().map(|change| &change.skip) {
        None | Some(Skip::Never) => Test::Is(false),
        Some(Skip::Active(states)) => Test::all(states.iter().copied().map(Test::is_in)),
        Some(&Skip::Recalled(memory)) => {
            Test::all([Test::Recalls(memory, source), Test::RecallsActive(memory)])
        }
    }
}

/// Takes an outcome on the spot, and gives its list's answer.
pub fn take(plan: &Plan<'_>, id: OutcomeId) -> Steps {
    let outcome = &plan[id];
    if outcome.fate == Fate::Passed {
        return pass(plan, id);
    }
    let list = list_of(&plan.model[outcome.transition].trigger);
    let skip = only_if(is_skipped(plan, id), vec![Step::Return(false)]);
    let mut steps = Vec::new();
    if matches!(list, List::Always | List::Done) {
        let is_resting = dialect::is_resting(plan, id);
        steps.extend(only_if(is_resting, vec![Step::Return(true)]));
        steps.push(Step::when(!Test::Admit, vec![Step::Return(true)]));
    }
    steps.extend(timer::fire(plan, id));
    steps.extend(take_phases(plan, id));
    match list {
        List::Polled if !outcome.ends_list => {}
        List::Polled => steps.push(Step::Return(outcome.change.is_some())),
        _ => steps.push(Step::Return(true)),
    }
    [skip, stack::if_room(plan, id, steps)].concat()
}

/// All the phases of an outcome, one after another.
pub fn take_phases(plan: &Plan<'_>, id: OutcomeId) -> Steps {
    Phase::ALL
        .into_iter()
        .flat_map(|it| phase(plan, id, it))
        .collect()
}

/// Whether the `do` of an outcome runs in the phase before the commit.
pub fn acts_before_commit(plan: &Plan<'_>, id: OutcomeId) -> bool {
    !plan[id].effects.is_empty() && !plan.do_takes(id)
}

/// One phase of taking a transition. However it was chosen, this is all that a transition does.
pub fn phase(plan: &Plan<'_>, id: OutcomeId, phase: Phase) -> Steps {
    let transition = plan[id].transition;
    let source = plan.model[transition].source;
    // A step that is returned with an error must not tell of a change that did not come about.
    let may_fail = plan.model.error.is_some();
    let holds_from = plan.tells_from && plan.dispatch.together[transition.0];
    let lane = plan.model[source].lane;
    let mut steps: Steps = Vec::new();
    match (phase, &plan[id].change) {
        (Phase::Exit, Some(change)) => {
            steps = stack::before_exits(plan, id, change);
            steps.extend(state::exits(plan, change.scope, source, Some(id)));
            steps.extend(stack::after_exits(
                change,
                plan.dispatch.together[transition.0],
            ));
            for slot in plan.previous_slots(change) {
                steps.push(Op::Capture(slot).into());
            }
        }
        (Phase::Act, change) => {
            steps.push(match change {
                Some(_) if !may_fail => Op::Took(transition).into(),
                _ => Op::Stayed(transition).into(),
            });
            steps.extend(
                plan.reports_leaf(id)
                    .then_some(Op::Branch(plan[id].leaf).into()),
            );
            steps.extend(countdown::taken(plan, transition));
            steps.extend(acts_before_commit(plan, id).then_some(Op::Effects(id).into()));
        }
        (Phase::Commit, Some(change)) => {
            let model = plan.model;
            // A used machine hears of the changes below its root, and of its own entries of that root.
            let is_heard = |used: UseId| {
                let root = model[used].state;
                let is_inside =
                    model.contains(root, change.scope.top) && !change.scope.covers(model, root);
                let is_own = model
                    .uses_around(model[transition].written_in)
                    .any(|it| it == used);
                is_inside || is_own && change.entered_states().contains(&root)
            };
            let on_transition =
                state::machine_hooks(model, MachineMoment::Transition, ROOT, is_heard);
            steps.extend(
                (!on_transition.is_empty() || plan.tells_from)
                    .then_some(Op::NoteFrom(source).into()),
            );
            steps.extend((!on_transition.is_empty()).then_some(Op::NoteNext(Some(id)).into()));
            steps.extend(holds_from.then_some(Op::HoldFrom(lane).into()));
            let [note_late, start_late] = timer::carry_over(plan, id);
            steps.extend(note_late);
            steps.push(match plan.do_takes(id) {
                true => Op::EffectsAndCommit(id).into(),
                false => Op::Commit(id).into(),
            });
            steps.extend(start_late);
            steps.extend(stack::after_commit(plan, change));
            steps.extend(may_fail.then_some(Op::Changed.into()));
            steps.extend(plan.kept.is_some().then_some(Op::RenewKept.into()));
            for slot in plan.previous_slots(change) {
                steps.push(Op::Keep(slot).into());
            }
            steps.push(Op::MarkNew(change.scope).into());
            steps.extend(on_transition);
        }
        (Phase::Enter, Some(change)) => {
            steps.extend(holds_from.then_some(Op::ResumeFrom(lane).into()));
            steps.extend(state::entries(&change.entry, change.scope.inclusive));
        }
        (_, None) => {}
    }
    steps
}
