//! Writes a list that awaits into its only caller. rustc inlines the polling of an inner future, but
//! still stores its arguments and its state.

use std::collections::BTreeMap;

use super::tails::{MOST_TAILS, block};
use crate::model::{ROOT, StateId};
use crate::plan::Plan;
use crate::steps::{self, Label, List, Op, Program, Routine, Step, Steps, Test};

/// rustc's time to lay out one future grows with the square of its `.await`s.
const MOST_TRANSITIONS: usize = 256;

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    if !model.flow().awaits || model.transitions.len() > MOST_TRANSITIONS {
        return false;
    }
    let mut callers: BTreeMap<Routine, usize> = BTreeMap::new();
    let calls = program.routines.values().flat_map(|it| steps::calls(it));
    for routine in calls.chain(program.entries.iter().copied()) {
        *callers.entry(routine).or_default() += 1;
    }
    let flows = steps::flows(plan, program);
    // A method carries the lint attributes of its state, and starts with fresh variables.
    let has_lints =
        |state: StateId| state != ROOT && model[state].attrs.iter().any(|it| it.is_lint());
    let can_move = |routine: &Routine| {
        matches!(
            routine,
            Routine::Dispatch | Routine::List(List::Events | List::Polled, _)
        ) && flows[routine].awaits
            && callers[routine] == 1
            && !model.downwards(routine.state()).into_iter().any(has_lints)
            && !sets_variables(&program.routines[routine])
    };
    let movable: Vec<Routine> = callers.keys().copied().filter(can_move).collect();
    let count: usize = program.routines.len();
    let mut writer = Writer {
        program,
        movable,
        labels: MOST_TAILS,
    };
    for caller in [Routine::Dispatch, Routine::Handle, Routine::Tick] {
        if let Some(steps) = writer.program.routines.remove(&caller) {
            let steps: Steps = writer.write_in_place(steps);
            writer.program.routines.insert(caller, steps);
        }
    }
    program.routines.len() < count
}

fn sets_variables(steps: &[Step]) -> bool {
    let mut found: bool = false;
    steps::each_step(steps, &mut |step| {
        found |= matches!(step, Step::Do(Op::Set(..)))
    });
    found
}

struct Writer<'p> {
    program: &'p mut Program,
    movable: Vec<Routine>,
    /// The number of the latest label.
    labels: usize,
}

impl Writer<'_> {
    fn label(&mut self) -> Label {
        self.labels += 1;
        Label::Tail(self.labels)
    }

    /// Gives the blocks labels that no other routine has, since rustc warns of one that hides another.
    fn rename_labels(&mut self, steps: &mut Steps) {
        steps::each_sequence(steps, &mut |sequence| {
            for step in sequence {
                if let Step::Block(label @ (Label::List | Label::Tail(..=MOST_TAILS)), inner) = step
                {
                    let old: Label = std::mem::replace(label, self.label());
                    replace(inner, &Step::Break(old), &Step::Break(*label));
                }
            }
        });
    }

    fn write_in_place(&mut self, steps: Steps) -> Steps {
        let mut written: Steps = Vec::new();
        for mut step in steps {
            // A list may have a loop of its own, and all loops have one label.
            if !matches!(step, Step::Loop(_)) {
                for inner in step.children_mut() {
                    *inner = self.write_in_place(std::mem::take(inner));
                }
            }
            match as_call(&step).filter(|(called, ..)| self.movable.contains(called)) {
                Some((called, yes, no)) => written.extend(self.body(called, yes, no)),
                None => written.push(step),
            }
        }
        written
    }

    /// The steps of `routine`, followed by `yes` or `no` as it answers.
    fn body(&mut self, routine: Routine, yes: &[Step], no: &[Step]) -> Steps {
        let mut steps: Steps = self.program.routines.remove(&routine).unwrap_or_default();
        self.rename_labels(&mut steps);
        let [to_no, to_yes, to_end] = [(); 3].map(|()| self.label());
        replace(&mut steps, &Step::Return(false), &Step::Break(to_no));
        replace(&mut steps, &Step::Return(true), &Step::Break(to_yes));
        let steps: Steps = [&block(to_no, steps), no, &[Step::Break(to_end)]].concat();
        block(to_end, [&block(to_yes, steps), yes].concat())
    }
}

/// The routine that `step` calls, and the steps that follow its `true` and its `false`.
fn as_call(step: &Step) -> Option<(Routine, &[Step], &[Step])> {
    match step {
        Step::Do(Op::Call(routine)) => Some((*routine, &[], &[])),
        Step::If(Test::Call(routine), yes, no) => Some((*routine, yes, no)),
        Step::If(Test::Not(test), no, yes) => match **test {
            Test::Call(routine) => Some((routine, yes, no)),
            _ => None,
        },
        _ => None,
    }
}

fn replace(steps: &mut Steps, old: &Step, new: &Step) {
    steps::each_sequence(steps, &mut |sequence| {
        for step in sequence.iter_mut().filter(|step| *step == old) {
            step.clone_from(new);
        }
    });
}
