//! Joins the reports of a transition into one call, where nothing runs between them.
//!
//! rustc's time goes by the call, and it inlines only a few of a function's calls early.

use crate::plan::Plan;
use crate::steps::{Op, Program, Step, Test, each_sequence};

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    let mut changed = false;
    for steps in program.routines.values_mut() {
        each_sequence(steps, &mut |sequence| {
            for step in sequence {
                changed |= join(plan, step).is_some();
            }
        });
    }
    changed
}

fn join(plan: &Plan<'_>, step: &mut Step) -> Option<()> {
    let Step::If(test, then, _) = step else {
        return None;
    };
    let test = match test {
        Test::Pattern { guard, .. } => guard,
        other => other,
    };
    let Test::Checked(id, inner) = test else {
        return None;
    };
    let reports = [Op::Exited(plan.model[*id].source), Op::Took(*id)].map(Step::Do);
    let binds = plan.guards[id.0].is_some_and(|guard| plan[guard].cond.binds());
    if binds || !then.starts_with(&reports) {
        return None;
    }
    then.drain(..reports.len());
    *test = Test::Departs(*id, inner.clone());
    Some(())
}
