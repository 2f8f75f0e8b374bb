//! Writes arms that differ only in their states once.
//!
//! rustc's time goes by the method and by the call. Where an event only leads from one leaf to the
//! next, with no hook or field at either end, its row names the target, and all rows share the rest.

use crate::model::{ROOT, StateId};
use crate::plan::{Plan, Scope};
use crate::steps::{Arm, List, Op, Program, Routine, Row, Step, Steps, Subject, Test};
use crate::steps::{each_sequence, each_step};

/// Fewer leaves than this are quick to check anyway.
const FEWEST_LEAVES: usize = 16;

/// The most leaves in one table, since the time to check a method grows faster than its size.
const MOST_LEAVES: usize = 256;

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    let mut changed = false;
    for (routine, steps) in &mut program.routines {
        let report = match *routine {
            Routine::EnterBelow(state) => {
                report_leaf(plan, steps, Op::Entered, Op::EnteredLeaf(state))
            }
            Routine::ExitBelow(state) => {
                report_leaf(plan, steps, Op::Exited, Op::ExitedLeaf(state))
            }
            _ => false,
        };
        changed |= report;
    }
    tables(plan, program) || changed
}

/// Replaces a branch in which each child is only reported with one report of the active leaf.
fn report_leaf(plan: &Plan<'_>, steps: &mut Steps, each: fn(StateId) -> Op, once: Op) -> bool {
    let [Step::Switch(Subject::State(state), arms, _)] = &steps[..] else {
        return false;
    };
    let children = plan.model[*state].children.iter();
    let reports = children.map(|&child| Arm::new(child.0, vec![each(child).into()]));
    let is_alike = reports.eq(arms.iter().cloned());
    if is_alike {
        *steps = vec![once.into()];
    }
    is_alike
}

fn tables(plan: &Plan<'_>, program: &mut Program) -> bool {
    let leaves = plan.model.state_ids();
    let leaves = leaves.filter_map(|leaf| Some((leaf, rows(plan, program, leaf)?)));
    let leaves: Vec<(StateId, Vec<Row>)> = leaves.collect();
    if leaves.len() < FEWEST_LEAVES {
        return false;
    }
    let mut marks = false;
    for (leaf, _) in &leaves {
        let steps = program.routines.remove(&Routine::List(List::Events, *leaf));
        each_step(&steps.unwrap_or_default(), &mut |step| {
            marks |= matches!(step, Step::Do(Op::MarkNew(_)));
        });
    }
    let mut offers = Vec::new();
    for (at, leaves) in leaves.chunks(MOST_LEAVES).enumerate() {
        let offer = Step::when(Test::Call(Routine::Rows(at)), vec![Step::Return(true)]);
        let keys = leaves.iter().map(|(leaf, _)| leaf.0).collect();
        let steps = vec![offer];
        offers.push(Arm { keys, steps });
        program
            .routines
            .insert(Routine::Rows(at), vec![table(leaves, marks)]);
    }
    // A leaf is offered an event before any other state, so the tables can come first. Each passes
    // on the events of the states that it lacks.
    let mut steps = match offers.len() {
        1 => offers.remove(0).steps,
        _ => vec![Step::Switch(Subject::State(ROOT), offers, Vec::new())],
    };
    let mut others = program
        .routines
        .remove(&Routine::Dispatch)
        .unwrap_or_default();
    each_sequence(&mut others, &mut |sequence| {
        sequence.retain_mut(|step| match step {
            Step::If(Test::Call(list), ..) => program.routines.contains_key(list),
            Step::Switch(Subject::State(_), arms, _) => {
                arms.retain(|arm| !arm.steps.is_empty());
                !arms.is_empty()
            }
            _ => true,
        });
    });
    steps.extend(others);
    program.routines.insert(Routine::Dispatch, steps);
    true
}

/// Where no row has code of the user's, the reports can wait until a row is picked.
fn table(leaves: &[(StateId, Vec<Row>)], marks: bool) -> Step {
    let mut leaves = leaves.to_vec();
    let is_bare = |row: &Row| {
        row.steps.is_empty() && matches!(&row.test, Test::Departs(_, it) if **it == Test::Is(true))
    };
    let mut shared: Steps = Vec::new();
    if leaves.iter().flat_map(|(_, rows)| rows).all(is_bare) {
        for row in leaves.iter_mut().flat_map(|(_, rows)| rows) {
            row.test = Test::Is(true);
        }
        shared.push(Op::RowDeparts.into());
    }
    shared.push(Op::RowCommit.into());
    shared.extend(marks.then_some(Op::MarkNew(Scope::below(ROOT)).into()));
    shared.extend([Op::EnteredLeaf(ROOT).into(), Step::Return(true)]);
    Step::Rows(leaves, shared)
}

/// The event transitions of `leaf` as rows, if all of them can be.
fn rows(plan: &Plan<'_>, program: &Program, leaf: StateId) -> Option<Vec<Row>> {
    let model = plan.model;
    let list = |state: StateId| program.routines.get(&Routine::List(List::Events, state));
    let steps = list(leaf).filter(|_| is_plain(plan, leaf))?;
    // An ancestor that takes events would need a second jump, and lint attributes need a method.
    let is_neutral = |state: StateId| {
        let has_lints = model[state].attrs.iter().any(|attr| attr.is_lint());
        state == ROOT || (!has_lints && (state == leaf || list(state).is_none()))
    };
    let steps = model.upwards(leaf).all(is_neutral).then_some(steps)?;
    steps.iter().map(|step| row(plan, step)).collect()
}

/// Whether `leaf` is a variant with no members, in the machine's outermost enum.
fn is_plain(plan: &Plan<'_>, leaf: StateId) -> bool {
    plan.layout.is_bare(plan.model, leaf) && plan.layout.owner(plan.model, leaf).is_none()
}

fn row(plan: &Plan<'_>, step: &Step) -> Option<Row> {
    use Step::{Do, Return};
    let Step::If(Test::Pattern { guard, .. }, then, _) = step else {
        return None;
    };
    let (Test::Departs(id, _), [own @ .., Do(Op::Entered(to)), Return(true)]) =
        (&**guard, &then[..])
    else {
        return None;
    };
    let own = match own {
        [own @ .., Do(Op::MarkNew(scope))] if *scope == Scope::below(ROOT) => own,
        _ => own,
    };
    let (outcome, steps) = match *own {
        [Do(Op::Commit(outcome))] => (outcome, Vec::new()),
        [Do(effects @ Op::Effects(_)), Do(Op::Commit(outcome))] => (outcome, vec![Do(effects)]),
        _ => return None,
    };
    let has_values = plan.changes_of(*id).any(|it| !it.supplied.is_empty());
    let fits = is_plain(plan, *to) && plan.payload_names(*id).is_empty() && !has_values;
    let test = (**guard).clone();
    fits.then_some(Row {
        outcome,
        test,
        steps,
    })
}
