//! Turns the compiler's tree of steps into the interpreter's list.

use crate::model::TransitionId;
use crate::steps::{self, Label, Step, Subject, Test};

use super::{END, FAILED, Next, Op, Steps, Way};

/// Where each kind of jump leads from some steps.
#[derive(Clone)]
pub struct Jumps {
    /// What follows each block around them, innermost last.
    blocks: Vec<(Label, Next)>,
    /// The start of the innermost loop.
    again: Next,
    /// Where the routine goes with the answers `false` and `true`.
    answers: [Next; 2],
}

impl Jumps {
    /// Those of a whole routine.
    pub fn answering(no: Next, yes: Next) -> Self {
        Self {
            blocks: Vec::new(),
            again: END,
            answers: [no, yes],
        }
    }

    fn inside(&self, label: Label, next: Next) -> Self {
        let mut inner: Self = self.clone();
        inner.blocks.push((label, next));
        inner
    }
}

/// What links steps for one host. Each method gives the first of the steps that it has added.
pub trait Link {
    type Op: Op;

    fn out(&mut self) -> &mut Steps<Self::Op>;
    /// The number under which the host is told of a transition.
    fn reported(&self, transition: TransitionId) -> usize {
        transition.0
    }
    fn op(&mut self, op: steps::Op, next: Next) -> Next;
    /// A test that is not made of others.
    fn question(&mut self, test: &Test, then: Next, otherwise: Next) -> Next;
    /// Goes on by the value of `subject`, or else to `last`.
    fn switch(&mut self, subject: Subject, arms: &[(usize, Next)], last: Next) -> Next;

    fn steps(&mut self, steps: &[Step], mut next: Next, jumps: &Jumps) -> Next {
        for step in steps.iter().rev() {
            next = match step {
                Step::Do(op) => self.op(*op, next),
                Step::If(test, then, otherwise) => {
                    let then: Next = self.steps(then, next, jumps);
                    let otherwise: Next = self.steps(otherwise, next, jumps);
                    self.test(test, then, otherwise)
                }
                Step::Switch(subject, arms, last) => {
                    let mut starts: Vec<(usize, Next)> = Vec::new();
                    for arm in arms {
                        let start: Next = self.steps(&arm.steps, next, jumps);
                        starts.extend(arm.keys.iter().map(|&key| (key, start)));
                    }
                    let last: Next = self.steps(last, next, jumps);
                    self.switch(*subject, &starts, last)
                }
                Step::Block(label, inner) => self.steps(inner, next, &jumps.inside(*label, next)),
                Step::Loop(round) => {
                    let again: Next = self.out().begin_loop();
                    let start: Next = self.steps(
                        round,
                        again,
                        &Jumps {
                            again,
                            ..jumps.inside(Label::Loop, next)
                        },
                    );
                    self.out().end_loop(again, start);
                    start
                }
                Step::Break(label) => jumps
                    .blocks
                    .iter()
                    .rfind(|it| it.0 == *label)
                    .map_or(END, |it| it.1),
                Step::Continue => jumps.again,
                Step::Return(answer) => jumps.answers[usize::from(*answer)],
                Step::Fail => FAILED,
                // Only a pass writes rows, and these steps have been through none.
                Step::Rows(..) => next,
            };
        }
        next
    }

    fn test(&mut self, test: &Test, then: Next, otherwise: Next) -> Next {
        match test {
            Test::Is(true) => then,
            Test::Is(false) => otherwise,
            Test::Not(inner) => self.test(inner, otherwise, then),
            Test::All(parts) => parts
                .iter()
                .rev()
                .fold(then, |then, it| self.test(it, then, otherwise)),
            Test::Any(parts) => parts
                .iter()
                .rev()
                .fold(otherwise, |otherwise, it| self.test(it, then, otherwise)),
            Test::Checked(transition, inner) => {
                let failed: u32 = 2 * self.reported(*transition) as u32 + 1;
                let then: Next = self.out().pass(Way {
                    next: then,
                    report: failed + 1,
                });
                let otherwise: Next = self.out().pass(Way {
                    next: otherwise,
                    report: failed,
                });
                self.test(inner, then, otherwise)
            }
            _ => self.question(test, then, otherwise),
        }
    }
}
