//! Writes the steps that several paths end with once.

use std::collections::HashMap;

use crate::steps::{Label, Step, Steps, Test, each_step, ends_in_jump};

/// Each shared tail is one more block around the steps, so their number bounds the depth.
pub const MOST_TAILS: usize = 32;

/// Comparing every tail of a longer sequence would take time in the square of its length.
const LONGEST_TAIL: usize = 48;

/// `steps`, in which every path ends in a jump, with each repeated tail after a block that its
/// paths leave. Their labels start at `Tail(1)`.
pub fn share(steps: &[Step]) -> Steps {
    let mut repeats = HashMap::new();
    let mut tails = Vec::new();
    find(steps, &mut repeats, &mut tails);
    // A tail that leads into another is the longer one, and so comes first.
    tails.sort_by_cached_key(|tail| std::cmp::Reverse(length(tail)));
    tails.truncate(MOST_TAILS);
    let mut shared = cut(steps, &tails, 0);
    for (at, tail) in tails.iter().enumerate() {
        shared = block(Label::Tail(at + 1), shared);
        shared.extend(cut(tail, &tails, 1));
    }
    shared
}

fn length(steps: &[Step]) -> usize {
    let mut length = 0;
    each_step(steps, &mut |_| length += 1);
    length
}

/// Whether the steps inside `step` have an event that those after it lack.
fn binds(step: &Step) -> bool {
    matches!(step, Step::If(Test::TakeRaised | Test::TakeKept, ..))
}

/// Adds the tails that occur more than once. A repeat is not searched again, as it will be gone.
fn find<'s>(
    steps: &'s [Step],
    counts: &mut HashMap<&'s [Step], usize>,
    tails: &mut Vec<&'s [Step]>,
) {
    if !ends_in_jump(steps) {
        return;
    }
    for at in 0..steps.len() - 1 {
        if steps.len() - at <= LONGEST_TAIL {
            let count = counts.entry(&steps[at..]).or_default();
            *count += 1;
            if *count > 1 {
                return tails.extend((*count == 2).then_some(&steps[at..]));
            }
        }
        for inner in steps[at]
            .children()
            .into_iter()
            .filter(|_| !binds(&steps[at]))
        {
            find(inner, counts, tails);
        }
    }
}

/// `steps` with a `Break` in place of each tail that begins after the first `kept` of them.
fn cut(steps: &[Step], tails: &[&[Step]], kept: usize) -> Steps {
    let mut out = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        if let Some(tail) = tails
            .iter()
            .position(|it| at >= kept && **it == steps[at..])
        {
            out.push(Step::Break(Label::Tail(tail + 1)));
            break;
        }
        let keeps_its_steps = binds(step);
        let mut step = step.clone();
        for inner in step.children_mut().into_iter().filter(|_| !keeps_its_steps) {
            *inner = cut(inner, tails, 0);
        }
        out.push(step);
    }
    out
}

/// `steps` in a block, unless nothing needs to leave it early.
pub fn block(label: Label, mut steps: Steps) -> Steps {
    let jump = Step::Break(label);
    drop_last(&mut steps, &jump);
    let mut is_left = false;
    each_step(&steps, &mut |step| is_left |= *step == jump);
    match is_left {
        true => vec![Step::Block(label, steps)],
        false => steps,
    }
}

/// Removes `jump` wherever `steps` would end there anyway.
pub fn drop_last(steps: &mut Steps, jump: &Step) {
    steps.pop_if(|last| last == jump);
    // What follows a poll that only jumps goes inside an `if`, as a person would write it.
    let poll = steps.iter().enumerate().find_map(|(at, step)| match step {
        Step::If(test @ Test::Call(routine), then, otherwise) if !routine.takes_event() => {
            (then == std::slice::from_ref(jump) && otherwise.is_empty()).then(|| (at, test.clone()))
        }
        _ => None,
    });
    if let Some((at, test)) = poll {
        let rest = steps.split_off(at + 1);
        steps[at] = Step::when(!test, rest);
    }
    if let Some(last @ (Step::If(..) | Step::Switch(..) | Step::Block(..))) = steps.last_mut() {
        for inner in last.children_mut() {
            drop_last(inner, jump);
        }
    }
}
