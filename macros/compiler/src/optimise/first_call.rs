//! Keeps the start of a new machine off the path of every later `tick` and `handle`.

use super::branch_once::copies;
use super::known::Known;
use crate::model::ROOT;
use crate::plan::Plan;
use crate::steps::{self, Label, Op, Program, Routine, Step, Steps, Subject, Test};

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    let handle = program.routines.get_mut(&Routine::Handle);
    let mut changed = handle.is_some_and(test_limits_where_they_are_met);
    // Where a start that fails can be recovered from, it may end anywhere.
    if plan.recovers {
        return changed;
    }
    for name in [Routine::Tick, Routine::Handle] {
        let steps = program.routines.get(&name).map_or(&[][..], |it| &it[..]);
        let (before, [Step::Loop(body), rest @ ..]) =
            steps.split_at(steps.iter().take_while(|it| offers_kept(it)).count())
        else {
            continue;
        };
        if let Some(first) =
            test_running_first(plan, body).or_else(|| own_copy(plan, program, body, rest))
        {
            let steps = [before, &[first], rest].concat();
            program.routines.insert(name, steps);
            changed = true;
        }
    }
    changed
}

fn offers_kept(step: &Step) -> bool {
    matches!(step, Step::If(Test::KeptDue, ..))
}

/// Only the start, and what an earlier call has left to settle, can run into a limit before the event
/// is offered. So only those paths ask. Kept events go first, as only a machine that has started has any,
/// and the test of whether it runs is then next to the branch on its state.
fn test_limits_where_they_are_met(handle: &mut Steps) -> bool {
    let end = Step::when(Test::Overflowed, vec![Step::Return(false)]);
    let place = 1 + usize::from(handle.get(1).is_some_and(offers_kept));
    if handle.get(place) != Some(&end) {
        return false;
    }
    handle.remove(place);
    handle[..place].reverse();
    for step in &mut handle[..place] {
        match step {
            Step::If(_, offer, _) => offer.push(end.clone()),
            Step::Loop(round) => steps::each_sequence(round, &mut |steps| {
                if steps.last() == Some(&Step::Continue) {
                    steps.insert(steps.len() - 1, end.clone());
                }
            }),
            _ => {}
        }
    }
    true
}

/// Where the root is one variant, rustc hides the tag in a member of it. To decode the whole tag is
/// then dear, so a call asks only whether the machine runs.
fn test_running_first(plan: &Plan<'_>, body: &[Step]) -> Option<Step> {
    let [Step::Switch(Subject::Running, arms, _)] = body else {
        return None;
    };
    let is_hidden = plan.layout.is_variant(ROOT) && !plan.model.can_complete(ROOT);
    is_hidden.then(|| {
        let mut round = vec![
            Step::when(Test::is_in(ROOT), vec![Step::Break(Label::Loop)]),
            Op::Rarely.into(),
            Step::when(!Test::New, vec![Step::Return(false)]),
        ];
        let begin = &arms[steps::NEW].steps;
        round.extend_from_slice(&begin[1..begin.len() - 1]);
        Step::Loop(round)
    })
}

/// Gives the first call a copy of `rest` for the initial leaf. Where it joins the path of the later
/// calls instead, rustc makes those load early what the start wrote.
fn own_copy(plan: &Plan<'_>, program: &Program, body: &[Step], rest: &[Step]) -> Option<Step> {
    let model = plan.model;
    let leaf = plan.start.landing();
    let is_known = model[leaf].children.is_empty()
        && model.lanes.len() == 1
        && !plan.settles
        && plan.routes.is_none()
        && !model.is_open();
    let [Step::Switch(Subject::Running, arms, _)] = body else {
        return None;
    };
    // A list that awaits is written into its caller, if it has only one.
    if !is_known || model.ends_machine(leaf) || model.flow().awaits {
        return None;
    }
    let known = std::iter::once(Known::default().with_active(model, leaf));
    let handles = rest == [Op::Call(Routine::Dispatch).into()];
    let rest = if handles {
        &program.routines[&Routine::Dispatch]
    } else {
        rest
    };
    let steps = [rest, &[Step::Return(false)]];
    let mut copy = copies(plan, program, steps, known).0.pop()??;
    // With a second caller, rustc does not join the lists of a leaf and its ancestors into one jump.
    if handles && steps::calls(&copy).len() != 1 {
        return None;
    }
    copy.push(Step::Return(false));
    let mut arms = arms.clone();
    let begin = &mut arms[steps::NEW].steps;
    begin.splice(begin.len() - 1.., copy);
    Some(Step::Switch(Subject::Running, arms, Vec::new()))
}
