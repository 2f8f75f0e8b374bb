//! Branches once, at the start, on the leaf or the event, and folds a copy of the steps for each.
//!
//! The plain steps branch on a lane's state in every phase: to poll and again to run the hooks, or to
//! choose, to exit and to enter. In a copy that knows the state, what remains is what a person would
//! write. An ancestor's code is then inlined once for each leaf, so there is a budget.

use std::collections::BTreeSet;

use super::fold::{Folder, can_fold_settling};
use super::known::Known;
use super::tails;
use super::weight::Scale;
use crate::model::{ROOT, StateId, TransitionId, Trigger};
use crate::plan::Plan;
use crate::steps::{
    Arm, Label, List, Op, Program, Routine, Step, Steps, Subject, Test, each_sequence,
};

/// The most lines that the copies may add to a call.
pub const MOST_ADDED: usize = 1024;

/// The loops of a crowd may add more, as each is a function of its own.
const MOST_ADDED_BY_LOOPS: usize = 8 * MOST_ADDED;

/// With more leaves, a block of a crowd has too few machines in each for its own loop to pay.
const MOST_LOOPS: usize = 256;

/// The work that folding may do for one copy. All copies together get that twice, and a share for
/// each state.
pub const FUEL: usize = 16_000;
const FUEL_FOR_A_STATE: usize = 400;

/// The routines that a pass adds.
pub type Added = Vec<(Routine, Steps)>;

/// The copy of `steps` for each case, where it can be made, and the new routines that they call.
pub fn copies<'p>(
    plan: &'p Plan<'p>,
    program: &'p Program,
    [steps, end]: [&'p [Step]; 2],
    cases: impl Iterator<Item = Known>,
) -> (Vec<Option<Steps>>, Added) {
    let mut folder = Folder::new(plan, program);
    let mut fuel = 2 * FUEL + FUEL_FOR_A_STATE * plan.model.states.len();
    let copy = |known: Known| {
        folder.fuel = fuel.min(FUEL);
        fuel -= folder.fuel;
        let copy = folder.fold(steps, end, known);
        fuel += folder.fuel;
        let mut copy = tails::share(&copy?);
        tails::drop_last(&mut copy, &end[0]);
        Some(copy)
    };
    let copies = cases.map(copy).collect();
    (copies, folder.into_routines())
}

/// A switch among `copies`, with the plain steps for each key that has none, and the lines that it
/// adds to those.
fn switch(
    scale: &mut Scale<'_>,
    subject: Subject,
    copies: Vec<(usize, Option<Steps>)>,
    plain: &[Step],
) -> Option<(Step, usize)> {
    let is_whole = copies.iter().all(|(_, copy)| copy.is_some());
    let arms = copies.into_iter();
    let mut arms: Vec<Arm> = arms
        .filter_map(|(key, it)| Some(Arm::new(key, it?)))
        .collect();
    arms.first()?;
    let mut last = Vec::new();
    if !is_whole {
        last = plain.to_vec();
    } else if subject == Subject::Event {
        last = arms.pop()?.steps;
    }
    arms.retain(|arm| arm.keys != [OTHER_EVENT] && !(arm.steps.is_empty() && last.is_empty()));
    let switch = Step::Switch(subject, arms, last);
    let weight = scale.weigh(std::slice::from_ref(&switch));
    Some((switch, weight.saturating_sub(scale.weigh(plain))))
}

/// The leaves of the root's lane in which a machine runs, and the copy of `steps` for each.
fn by_leaf<'p>(
    plan: &'p Plan<'p>,
    program: &'p Program,
    steps: [&'p [Step]; 2],
    known: &Known,
    runs: impl Fn(&StateId) -> bool,
) -> (Vec<(usize, Option<Steps>)>, Added) {
    let leaves: Vec<StateId> = plan.model.lane_leaves(ROOT).filter(runs).collect();
    let known = |&leaf: &StateId| known.clone().with_active(plan.model, leaf);
    let (copies, added) = copies(plan, program, steps, leaves.iter().map(known));
    (
        leaves.iter().map(|leaf| leaf.0).zip(copies).collect(),
        added,
    )
}

/// The same for the events that patterns name, and for any other.
fn by_event<'p>(
    plan: &'p Plan<'p>,
    program: &'p Program,
    steps: [&'p [Step]; 2],
    known: &Known,
) -> (Vec<(usize, Option<Steps>)>, Added) {
    let variants = named_events(plan);
    let known = variants
        .iter()
        .map(|&variant| known.clone().with_event(variant));
    let (copies, added) = copies(plan, program, steps, known);
    (variants.into_iter().zip(copies).collect(), added)
}

/// Also gives each leaf a routine of its own, for the loops of a crowd.
pub fn tick(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    let whole = program.routines[&Routine::Tick].clone();
    // What every tick begins and ends with needs no copies.
    let begin = whole.iter().position(|step| *step == Op::BeginTick.into());
    let (start, running) = whole.split_at(begin.unwrap_or(0));
    let (head, rest) = running.split_at(1);
    let clears = matches!(
        rest.last(),
        Some(Step::Do(Op::ClearSignals | Op::ExpireSignals))
    );
    let (plain, tail) = rest.split_at(rest.len() - usize::from(clears));
    if plain.is_empty() {
        return false;
    }
    let end = [Step::Break(Label::Tail(0))];
    let wrap = |steps: Steps| [head, &tails::block(Label::Tail(0), steps), tail].concat();

    let (copies, added) = by_leaf(plan, program, [plain, &end], &Known::default(), |&it| {
        !model.ends_machine(it)
    });
    program.routines.extend(added);
    let works = |copy: &&Steps| !copy.is_empty() && model.lanes.len() == 1;
    let loops = copies.iter().filter_map(|(leaf, copy)| {
        let steps = wrap(copy.as_ref().filter(works)?.clone());
        Some((Routine::TickIn(StateId(*leaf)), steps))
    });
    let loops: Vec<(Routine, Steps)> = loops.take(MOST_LOOPS + 1).collect();
    let mut scale = Scale::new(plan, program);
    let Some((switch, added)) = switch(&mut scale, Subject::State(ROOT), copies, plain) else {
        return false;
    };
    if added <= MOST_ADDED {
        let steps = [start, &wrap(vec![switch])].concat();
        program.routines.insert(Routine::Tick, steps);
    }
    // The machines of an `async` crowd take turns.
    let has_loops = !model.header.is_async
        && added <= MOST_ADDED_BY_LOOPS
        && (1..=MOST_LOOPS).contains(&loops.len());
    if has_loops {
        program.entries.extend(loops.iter().map(|(name, _)| name));
        program.routines.extend(loops);
    }
    added <= MOST_ADDED || has_loops
}

/// Stands for the events that no pattern names.
const OTHER_EVENT: usize = usize::MAX;

/// Without regions, an event branches on the leaf. With them, it branches on the event, and so skips
/// the regions that never take it.
pub fn dispatch(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    let parent_takes_events = |routine: &Routine| matches!(routine, Routine::List(List::Events, state) if model.is_compound(*state));
    let has_regions = model.lanes.len() > 1;
    if !program.routines.contains_key(&Routine::Dispatch)
        || !(has_regions || program.routines.keys().any(parent_takes_events))
    {
        return false;
    }
    let mut changed = program.clone();
    let plain = outline(plan, &mut changed);
    let steps = [&plain[..], &[Step::Return(false)]];
    let known = Known::default();
    let (subject, (copies, _)) = match has_regions {
        true => (Subject::Event, by_event(plan, &changed, steps, &known)),
        // A raised event may still come when the machine has finished.
        false => (
            Subject::State(ROOT),
            by_leaf(plan, &changed, steps, &known, |_| true),
        ),
    };
    match switch(&mut Scale::new(plan, &changed), subject, copies, &plain) {
        Some((switch, added)) if added <= MOST_ADDED => {
            changed.routines.insert(Routine::Dispatch, vec![switch]);
            *program = changed;
            true
        }
        _ => false,
    }
}

/// In a machine that settles, branches on the leaf before the event is offered, and among regions on
/// the event. Each copy then settles only what it can have caused.
pub fn handle(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    let Some(whole) = program.routines.get(&Routine::Handle).cloned() else {
        return false;
    };
    let offers = |it: &Step| matches!(it, Step::Do(Op::Call(called)) if called.takes_event());
    let (start, plain) = whole.split_at(whole.iter().position(offers).unwrap_or(0));
    if !can_fold_settling(plan) || plain.len() < 2 {
        return false;
    }
    let steps = [plain, &[Step::Return(false)]];
    // The kept events that were due have been offered by now.
    let mut known = Known::default();
    known.pending.has_offered_kept = true;
    let runs = |leaf: &StateId| !model.ends_machine(*leaf);
    let (mut copies, added) = by_leaf(plan, program, steps, &known, runs);
    program.routines.extend(added);
    for (leaf, copy) in copies
        .iter_mut()
        .filter(|it| model.is_parallel(StateId(it.0)))
    {
        let known = known.clone().with_active(model, StateId(*leaf));
        let (copies, added) = by_event(plan, program, steps, &known);
        program.routines.extend(added);
        let by_event = switch(
            &mut Scale::new(plan, program),
            Subject::Event,
            copies,
            plain,
        );
        *copy = by_event.map(|(step, _)| vec![step]).or(copy.take());
    }
    match switch(
        &mut Scale::new(plan, program),
        Subject::State(ROOT),
        copies,
        plain,
    ) {
        Some((switch, added)) if added <= MOST_ADDED => {
            program
                .routines
                .insert(Routine::Handle, [start, &[switch]].concat());
            true
        }
        _ => false,
    }
}

/// The variants that patterns name, and then [`OTHER_EVENT`].
fn named_events(plan: &Plan<'_>) -> BTreeSet<usize> {
    let mut variants = BTreeSet::from([OTHER_EVENT]);
    for transition in &plan.model.transitions {
        if let Trigger::Event(pattern) = &transition.trigger {
            variants.extend(pattern.alternatives.iter().map(|one| one.variant));
        }
    }
    variants
}

/// The steps of `Dispatch`, with each piece of the user's code that sees no bound name moved to a
/// routine of its own. The steps around it can then be copied.
fn outline(plan: &Plan<'_>, program: &mut Program) -> Steps {
    let mut steps = program.routines[&Routine::Dispatch].clone();
    let source = |transition: TransitionId| plan.model[transition].source;
    let mut outline_step = |step: &mut Step| {
        let routine = match *step {
            Step::Do(Op::Effects(id)) if plan[id].bound.is_empty() => {
                Routine::Effects(source(plan[id].transition), id)
            }
            Step::Do(Op::Commit(id) | Op::EffectsAndCommit(id)) if plan[id].bound.is_empty() => {
                Routine::Commit(source(plan[id].transition), id)
            }
            Step::If(ref mut test, ..) => {
                return test.each_mut(&mut |test| {
                    // A guard takes its report along, as both need the call.
                    let inner = match &*test {
                        Test::Checked(_, inner) => inner,
                        other => other,
                    };
                    if let Test::Condition(id) = *inner
                        && plan[id].bound.is_empty()
                        && !plan[id].cond.binds()
                    {
                        let routine = Routine::Condition(source(plan[id].transition), id);
                        let own = std::mem::replace(test, Test::Call(routine));
                        let answer = Step::when(own, vec![Step::Return(true)]);
                        program.routines.insert(routine, vec![answer]);
                    }
                });
            }
            _ => return,
        };
        let own = std::mem::replace(step, Op::Call(routine).into());
        program.routines.insert(routine, vec![own]);
    };
    each_sequence(&mut steps, &mut |it| {
        it.iter_mut().for_each(&mut outline_step)
    });
    steps
}
