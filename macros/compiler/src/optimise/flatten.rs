//! Joins a branch on the state with those directly inside it, so that one jump serves several levels.

use crate::steps::{Arm, Program, Step, Subject, each_sequence};

pub fn run(program: &mut Program) -> bool {
    let mut changed = false;
    for steps in program.routines.values_mut() {
        each_sequence(steps, &mut |sequence| {
            for step in sequence {
                if let Step::Switch(Subject::State(_), arms, last) = step
                    && last.is_empty()
                    && arms.iter().any(is_only_a_branch)
                {
                    *arms = std::mem::take(arms).into_iter().flat_map(open).collect();
                    changed = true;
                }
            }
        });
    }
    changed
}

/// Whether all that an arm does is to branch on the children of its own state.
fn is_only_a_branch(arm: &Arm) -> bool {
    matches!(
        &arm.steps[..],
        [Step::Switch(Subject::State(state), _, last)] if arm.keys == [state.0] && last.is_empty()
    )
}

fn open(mut arm: Arm) -> Vec<Arm> {
    if is_only_a_branch(&arm)
        && let Some(Step::Switch(_, inner, _)) = arm.steps.pop()
    {
        return inner;
    }
    vec![arm]
}
