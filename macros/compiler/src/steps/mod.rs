//! What a machine does, as routines of steps.
//!
//! Steps hold no tokens: the user's code is an id. `lower` writes them and `optimise` improves them.
//! The `rust` stage prints them, and the interpreter runs those of rules read at run time.

mod flow;
mod op;
mod routine;
mod test;
mod text;

use std::collections::{BTreeMap, BTreeSet};

pub use flow::flows;
pub use op::{Op, Phase, Var};
pub use routine::{List, Move, Routine};
pub use test::Test;
#[cfg(test)]
pub use text::assert_steps;
pub use text::text;

use crate::model::{StateId, TransitionId};
use crate::plan::{ChoiceId, MatchId, OutcomeId};

/// All the routines of one machine.
#[derive(Clone, Debug)]
pub struct Program {
    /// The steps of each routine. One that runs to its end answers `false`.
    pub routines: BTreeMap<Routine, Steps>,
    /// The routines that are called from outside the steps.
    pub entries: Vec<Routine>,
    /// What [`Test::Finished`] stands for.
    pub finished: Test,
    /// Whether the arbiter, if there is one, has anything to do where no subset applies.
    pub arbiter_has_work: Option<Test>,
    /// The routines that rustc must inline. It decides about the others itself.
    pub inlined: BTreeSet<Routine>,
    pub room: Room,
}

/// What one call has room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    /// The actions of its step.
    pub actions: usize,
    /// The raised events that wait at one time.
    pub queue: usize,
}

/// Steps that run one after another.
pub type Steps = Vec<Step>;

/// One step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Does one thing.
    Do(Op),
    /// Runs the first steps if the test passes, and the second if not.
    If(Test, Steps, Steps),
    /// Runs the arm that has the subject's value, or else the last steps.
    Switch(Subject, Vec<Arm>, Steps),
    /// Picks a row by the active leaf and the event, and then runs the steps that all rows share.
    Rows(Vec<(StateId, Vec<Row>)>, Steps),
    /// Steps that a `Break` can leave.
    Block(Label, Steps),
    /// Repeats until a `Break` or a `Return`.
    Loop(Steps),
    /// Leaves the innermost block with this label.
    Break(Label),
    /// Starts the innermost loop again.
    Continue,
    /// Ends the routine with an answer.
    Return(bool),
    /// Ends the routine with the error that it was given.
    Fail,
}

/// One arm of a [`Step::Switch`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arm {
    /// The values of the subject that choose it.
    pub keys: Vec<usize>,
    pub steps: Steps,
}

/// The key of a machine that has never started.
pub const NEW: usize = 0;
/// The key of a machine that has been stopped, or is in a final state of its root.
pub const ENDED: usize = 1;

/// What a [`Step::Switch`] looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// What is active below this compound state, which is active. The keys are states, in order.
    State(StateId),
    /// Whether the machine runs. The keys are [`NEW`] and [`ENDED`].
    Running,
    /// The event. The keys are variants.
    Event,
    /// The user's `match`. The keys are its arms.
    Match(MatchId),
    /// The arm that a `random` or a `best` picks.
    Choice(ChoiceId),
    /// A variable.
    Var(Var),
    /// The link that the arbiter has picked, by its place in the routes.
    Link,
    /// The alarm that fell due first, by the id of its transition.
    Alarm,
    /// The outcome that an `initial =>` has just picked, plus one. Asking clears it.
    Picked(TransitionId),
    /// Runs a list of the rules that were read at run time. The keys are its answers, 0 and 1.
    Rules(List, StateId),
}

/// The part of one transition that its row does not share with the others.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// Where it leads.
    pub outcome: OutcomeId,
    /// What must pass besides the pattern.
    pub test: Test,
    /// What runs before the shared steps.
    pub steps: Steps,
}

/// The name of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// The innermost loop.
    Loop,
    /// A state's list of transitions.
    List,
    /// A chain of tests, of which the first to pass is followed.
    Chain,
    /// All that comes before steps that several paths end with.
    Tail(usize),
}

impl From<Op> for Step {
    fn from(op: Op) -> Self {
        Self::Do(op)
    }
}

impl Arm {
    /// An arm for one value.
    pub fn new(key: usize, steps: Steps) -> Self {
        let keys = vec![key];
        Self { keys, steps }
    }
}

impl Step {
    /// An `If` with no `else`.
    pub fn when(test: Test, then: Steps) -> Self {
        Self::If(test, then, Vec::new())
    }

    /// Whether the step after this one never runs next.
    pub fn is_jump(&self) -> bool {
        matches!(
            self,
            Self::Break(_) | Self::Continue | Self::Return(_) | Self::Fail
        )
    }

    /// If this is the loop in which each choice of the regions has its turn: the steps for each outcome.
    pub fn turns_of_choices(&self) -> Option<&[Arm]> {
        match self {
            Self::Loop(round) => match &round[..] {
                [_, Self::Switch(Subject::Var(Var::Current), arms, _)] => Some(arms),
                _ => None,
            },
            _ => None,
        }
    }

    /// The steps directly inside this one.
    pub fn children(&self) -> Vec<&Steps> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, arms, last) => {
                arms.iter().map(|arm| &arm.steps).chain([last]).collect()
            }
            Self::Rows(leaves, shared) => {
                let rows = leaves.iter().flat_map(|(_, rows)| rows);
                rows.map(|row| &row.steps).chain([shared]).collect()
            }
            Self::Block(_, steps) | Self::Loop(steps) => vec![steps],
            _ => Vec::new(),
        }
    }

    /// The same, to be changed.
    pub fn children_mut(&mut self) -> Vec<&mut Steps> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Switch(_, arms, last) => {
                let arms = arms.iter_mut().map(|arm| &mut arm.steps);
                arms.chain([last]).collect()
            }
            Self::Rows(leaves, shared) => {
                let rows = leaves.iter_mut().flat_map(|(_, rows)| rows);
                rows.map(|row| &mut row.steps).chain([shared]).collect()
            }
            Self::Block(_, steps) | Self::Loop(steps) => vec![steps],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` with this step's own tests and their parts.
    pub fn each_test(&self, visit: &mut dyn FnMut(&Test)) {
        match self {
            Self::If(test, ..) => test.each(visit),
            Self::Rows(leaves, _) => {
                for row in leaves.iter().flat_map(|(_, rows)| rows) {
                    row.test.each(visit);
                }
            }
            _ => {}
        }
    }
}

/// Whether `steps` never run to their end, as their last one shows.
pub fn ends_in_jump(steps: &[Step]) -> bool {
    steps.last().is_some_and(Step::is_jump)
}

/// Whether no path through `step` reaches the step after it.
pub fn never_ends(step: &Step) -> bool {
    let stops = |steps: &[Step]| steps.iter().any(never_ends);
    let breaks = |label: Label, steps: &[Step]| {
        let mut found = false;
        each_step(steps, &mut |it| found |= *it == Step::Break(label));
        found
    };
    match step {
        Step::If(_, then, otherwise) => stops(otherwise) && stops(then),
        Step::Switch(subject, arms, last) => {
            (matches!(subject, Subject::Match(_)) || stops(last))
                && arms.iter().all(|arm| stops(&arm.steps))
        }
        Step::Block(label, steps) => stops(steps) && !breaks(*label, steps),
        Step::Loop(steps) => !breaks(Label::Loop, steps),
        _ => step.is_jump(),
    }
}

/// Calls `visit` with each step at any depth, outer ones first.
pub fn each_step(steps: &[Step], visit: &mut dyn FnMut(&Step)) {
    for step in steps {
        visit(step);
        if !matches!(step, Step::Do(_)) {
            for inner in step.children() {
                each_step(inner, visit);
            }
        }
    }
}

/// Calls `change` with each sequence of steps at any depth, inner ones first.
pub fn each_sequence(steps: &mut Steps, change: &mut dyn FnMut(&mut Steps)) {
    for step in steps.iter_mut().filter(|step| !matches!(step, Step::Do(_))) {
        for inner in step.children_mut() {
            each_sequence(inner, change);
        }
    }
    change(steps);
}

/// The routines that `steps` call, once for each call.
pub fn calls(steps: &[Step]) -> Vec<Routine> {
    let mut called = Vec::new();
    each_step(steps, &mut |step| match step {
        Step::Do(Op::Call(routine)) => called.push(*routine),
        Step::Do(Op::ExitSuspended(owner)) => called.push(Routine::MoveBelow(Move::Unwind, *owner)),
        _ => step.each_test(&mut |test| {
            if let Test::Call(routine) | Test::Fails(routine) = test {
                called.push(*routine);
            }
        }),
    });
    called
}

impl Program {
    /// `routines`, and all that they call.
    pub fn reached_from(&self, mut routines: Vec<Routine>) -> BTreeSet<Routine> {
        let mut reached = BTreeSet::new();
        while let Some(routine) = routines.pop() {
            if reached.insert(routine) {
                routines.extend(calls(&self.routines[&routine]));
            }
        }
        reached
    }

    /// Whether a tick asks which states it has entered.
    pub fn asks_what_is_new(&self) -> bool {
        let mut found = false;
        for steps in self.routines.values() {
            each_step(steps, &mut |step| {
                step.each_test(&mut |it| {
                    found |= matches!(it, Test::Old { .. } | Test::Untouched(_))
                });
            });
        }
        found
    }

    /// Whether a call needs room to note that, as it does for any step that asks or tells.
    pub fn notes_what_is_new(&self) -> bool {
        let mut found = self.asks_what_is_new();
        for steps in self.routines.values() {
            each_step(steps, &mut |step| {
                found |= matches!(step, Step::Do(Op::MarkNew(_)))
            });
        }
        found
    }
}
