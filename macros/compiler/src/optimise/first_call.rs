//! Keeps the start of a new machine off the path of every later `tick` and `handle`.

use super::branch_once::copies;
use super::known::Known;
use crate::model::ROOT;
use crate::plan::Plan;
use crate::steps::{self, Label, Op, Program, Routine, Step, Subject, Test};

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    // Where a start that fails can be recovered from, it may end anywhere.
    if plan.recovers {
        return false;
    }
    let mut changed = false;
    for name in [Routine::Tick, Routine::Handle] {
        let Some([Step::Loop(body), rest @ ..]) = program.routines.get(&name).map(|it| &it[..])
        else {
            continue;
        };
        if let Some(first) =
            test_running_first(plan).or_else(|| own_copy(plan, program, body, rest))
        {
            let steps = [&[first], rest].concat();
            program.routines.insert(name, steps);
            changed = true;
        }
    }
    changed
}

/// Where the root is one variant, rustc hides the tag in a member of it. To decode the whole tag is
/// then dear, so a call asks only whether the machine runs.
fn test_running_first(plan: &Plan<'_>) -> Option<Step> {
    let is_hidden = plan.layout.is_variant(ROOT) && !plan.model.can_complete(ROOT);
    is_hidden.then(|| {
        Step::Loop(vec![
            Step::when(Test::is_in(ROOT), vec![Step::Break(Label::Loop)]),
            Op::Rarely.into(),
            Step::when(!Test::New, vec![Step::Return(false)]),
            Op::Call(Routine::Begin).into(),
        ])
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
    let mut copy = copies(plan, program, steps, known).pop()??;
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
