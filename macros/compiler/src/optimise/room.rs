//! Finds the most actions and the longest queue on any path through a call.
//!
//! A loop has no bound, so this finds the most once settling has been folded. Less room changes no
//! behaviour, since no call can use more.

use std::collections::HashMap;

use super::fold::can_fold_settling;
use super::output::{Outputs, Variant};
use crate::plan::Plan;
use crate::steps::{self, Label, Move, Op, Program, Room, Routine, Step, Subject, Test};

/// More than any limit. Sums stop here.
const ENDLESS: i64 = 1 << 32;

/// The most that the paths to one place have used.
#[derive(Clone, Copy, Default)]
struct Used {
    actions: i64,
    /// The events that wait, less those that waited where the paths began.
    waiting: i64,
    /// The most that has been.
    queue: i64,
}

impl Used {
    fn then(self, later: Self) -> Self {
        Self {
            actions: ENDLESS.min(self.actions + later.actions),
            waiting: ENDLESS.min(self.waiting + later.waiting),
            queue: ENDLESS.min(self.queue.max(self.waiting + later.queue)),
        }
    }

    /// The same any number of times.
    fn repeated(self) -> Self {
        let waiting = i64::from(self.waiting > 0) * ENDLESS;
        Self {
            actions: i64::from(self.actions > 0) * ENDLESS,
            waiting,
            queue: self.queue.max(waiting),
        }
    }
}

/// The paths that get to one place, if any do.
type Paths = Option<Used>;

fn either(first: Paths, second: Paths) -> Paths {
    let both = first.zip(second).map(|(a, b)| Used {
        actions: a.actions.max(b.actions),
        waiting: a.waiting.max(b.waiting),
        queue: a.queue.max(b.queue),
    });
    both.or(first).or(second)
}

pub fn run(plan: &Plan<'_>, program: &mut Program) -> bool {
    if !can_fold_settling(plan) {
        return false;
    }
    let mut search = Search {
        plan,
        program,
        outputs: Outputs::new(plan),
        routines: HashMap::new(),
    };
    let mut most = |routines: &[Routine]| {
        let there = routines
            .iter()
            .filter(|it| program.routines.contains_key(it));
        let each = there.map(|&it| search.routine(it, None).at_any_time);
        each.fold(None, either).unwrap_or_default()
    };
    let call = most(&[
        Routine::Start,
        Routine::StartIn,
        Routine::Stop,
        Routine::Tick,
        Routine::Handle,
    ]);
    let used = call.then(most(&[Routine::Recover]));
    let least = |room: usize, used: i64| usize::try_from(used).map_or(room, |it| it.min(room));
    let room = Room {
        actions: least(program.room.actions, used.actions),
        queue: least(program.room.queue, used.queue),
    };
    std::mem::replace(&mut program.room, room) != room
}

/// The paths through a routine.
#[derive(Clone, Copy, Default)]
struct Ends {
    /// Those that answer `false`, and those that answer `true`.
    answers: [Paths; 2],
    /// All of them at each of their steps, since an error can end a routine anywhere.
    at_any_time: Paths,
}

/// A routine while its paths are followed.
#[derive(Default)]
struct Run {
    ends: Ends,
    /// The paths that leave each open block.
    blocks: Vec<(Label, Paths)>,
    /// Those that start the innermost loop again.
    again: Paths,
}

struct Search<'p> {
    plan: &'p Plan<'p>,
    program: &'p Program,
    outputs: Outputs<'p>,
    routines: HashMap<(Routine, Variant), Ends>,
}

impl Search<'_> {
    fn routine(&mut self, routine: Routine, event: Variant) -> Ends {
        let key = (routine, event.filter(|_| routine.takes_event()));
        if let Some(&ends) = self.routines.get(&key) {
            return ends;
        }
        let start = Some(Used::default());
        let mut run = Run::default();
        run.ends.at_any_time = start;
        let last = self.steps(&self.program.routines[&routine], start, key.1, &mut run);
        run.ends.answers[0] = either(run.ends.answers[0], last);
        self.routines.insert(key, run.ends);
        run.ends
    }

    /// The paths on which a routine answers `false`, and `true`.
    fn call(&mut self, routine: Routine, used: Used, event: Variant, run: &mut Run) -> [Paths; 2] {
        let ends = self.routine(routine, event);
        let after = |paths: Paths| paths.map(|it| used.then(it));
        run.ends.at_any_time = either(run.ends.at_any_time, after(ends.at_any_time));
        ends.answers.map(after)
    }

    fn steps(&mut self, steps: &[Step], mut paths: Paths, event: Variant, run: &mut Run) -> Paths {
        for step in steps {
            paths = self.step(step, paths?, event, run);
            run.ends.at_any_time = either(run.ends.at_any_time, paths);
        }
        paths
    }

    fn step(&mut self, step: &Step, used: Used, event: Variant, run: &mut Run) -> Paths {
        let paths = Some(used);
        let leaves = match step {
            Step::Do(op) => return self.op(*op, used, event, run),
            Step::If(test, then, otherwise) => {
                let [no, yes] = self.test(test, used, event, run);
                let is_new = matches!(test, Test::TakeRaised | Test::TakeKept | Test::Fails(_));
                let then = self.steps(then, yes, event.filter(|_| !is_new), run);
                return either(then, self.steps(otherwise, no, event, run));
            }
            Step::Switch(subject, arms, last) => {
                let mut ends = self.steps(last, paths, event, run);
                for arm in arms {
                    let event = match (subject, &arm.keys[..]) {
                        (Subject::Event, &[variant]) => Some(variant),
                        _ => event,
                    };
                    ends = either(ends, self.steps(&arm.steps, paths, event, run));
                }
                return ends;
            }
            Step::Rows(leaves, shared) => {
                let rows = leaves.iter().flat_map(|(_, rows)| rows);
                let picked = rows.map(|row| self.steps(&row.steps, paths, event, run));
                let picked = picked.fold(None, either);
                return either(paths, self.steps(shared, picked, event, run));
            }
            Step::Block(label, steps) => return self.block(*label, steps, paths, event, run),
            Step::Loop(steps) => {
                let Some(arms) = step.turns_of_choices() else {
                    return self.repeat(steps, used, event, run);
                };
                // Each outcome has one turn at most, and what it puts out only adds to what is used.
                return arms.iter().fold(paths, |paths, arm| {
                    self.steps(&arm.steps, paths, event, run)
                });
            }
            Step::Break(label) => &mut run.blocks.iter_mut().rfind(|it| it.0 == *label)?.1,
            Step::Continue => &mut run.again,
            Step::Return(answer) => &mut run.ends.answers[usize::from(*answer)],
            Step::Fail => return None,
        };
        *leaves = either(*leaves, paths);
        None
    }

    fn block(
        &mut self,
        label: Label,
        steps: &[Step],
        paths: Paths,
        event: Variant,
        run: &mut Run,
    ) -> Paths {
        run.blocks.push((label, None));
        let last = self.steps(steps, paths, event, run);
        either(last, run.blocks.pop()?.1)
    }

    fn repeat(&mut self, steps: &[Step], used: Used, event: Variant, run: &mut Run) -> Paths {
        let mut trial = Run::default();
        let last = self.steps(steps, Some(Used::default()), event, &mut trial);
        let round = either(last, trial.again).unwrap_or_default();
        // A call starts its machine once, and that settles it. The next round only finds it running.
        let starts = steps::calls(steps).contains(&Routine::Begin) && !self.plan.recovers;
        let before_last = used.then(if starts { round } else { round.repeated() });
        let outer = run.again;
        let last_round = Some(if starts { used } else { before_last });
        run.blocks.push((Label::Loop, None));
        self.steps(steps, last_round, event, run);
        run.again = outer;
        either(run.blocks.pop()?.1, Some(before_last))
    }

    fn op(&mut self, op: Op, used: Used, event: Variant, run: &mut Run) -> Paths {
        let later = match op {
            Op::Call(routine) => {
                let [no, yes] = self.call(routine, used, event, run);
                return either(no, yes);
            }
            Op::ExitSuspended(owner) => {
                let level = self.routine(Routine::MoveBelow(Move::Unwind, owner), None);
                level.at_any_time?.repeated()
            }
            _ => {
                let output = self.outputs.of(op);
                let count =
                    |count: usize| i64::try_from(count).map_or(ENDLESS, |it| it.min(ENDLESS));
                let waiting = output.raised.iter().map(|(_, it)| count(*it)).sum();
                Used {
                    actions: count(output.actions),
                    waiting,
                    queue: waiting,
                }
            }
        };
        Some(used.then(later))
    }

    /// The paths on which `test` fails, and on which it passes.
    fn test(&mut self, test: &Test, used: Used, event: Variant, run: &mut Run) -> [Paths; 2] {
        let paths = Some(used);
        match test {
            Test::Call(routine) => self.call(*routine, used, event, run),
            Test::Fails(routine) => {
                let anywhere = self.routine(*routine, None).at_any_time;
                let anywhere = anywhere.map(|it| used.then(it));
                run.ends.at_any_time = either(run.ends.at_any_time, anywhere);
                [anywhere; 2]
            }
            Test::Not(inner) => {
                let [no, yes] = self.test(inner, used, event, run);
                [yes, no]
            }
            Test::All(parts) | Test::Any(parts) => {
                let goes_on = usize::from(matches!(test, Test::All(_)));
                let mut answers = [None; 2];
                answers[goes_on] = paths;
                for part in parts {
                    let Some(used) = answers[goes_on] else { break };
                    let of_part = self.test(part, used, event, run);
                    answers[goes_on] = of_part[goes_on];
                    answers[1 - goes_on] = either(answers[1 - goes_on], of_part[1 - goes_on]);
                }
                answers
            }
            // Its answer depends on the room, which must therefore stay.
            Test::HasRoomFor(_) => {
                [Some(Used {
                    actions: ENDLESS,
                    ..used
                }); 2]
            }
            Test::TakeRaised => {
                let waiting = used.waiting - i64::from(used.waiting < ENDLESS);
                [paths, Some(Used { waiting, ..used })]
            }
            Test::Pattern { transition, .. } => {
                let pattern = self.plan.model[*transition].trigger.pattern();
                let misses = pattern
                    .zip(event)
                    .is_some_and(|(it, event)| !it.covers(event));
                [paths, paths.filter(|_| !misses)]
            }
            _ => [paths; 2],
        }
    }
}
