//! Saves calls, by writing a routine's steps in place or by making rustc do so.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::weight::Scale;
use crate::model::Transition;
use crate::plan::Plan;
use crate::steps::{List, Op, Program, Routine, Step, Steps, each_sequence, each_step};

/// The most steps that are copied in place of a call.
const MOST_STEPS: usize = 6;

/// With more states, one function that holds every list takes rustc too long to optimise.
const MOST_STATES: usize = 256;

/// The most lines of a call that is inlined whole.
const MOST_LINES: usize = 512;

/// Replaces the calls of short routines that enter or exit states. Those hold none of the user's
/// code, and never return early.
pub fn short_routines(program: &mut Program) -> bool {
    // A routine comes after those that it calls: a state's own first, then inner states before outer.
    let turn = |routine: &Routine| match *routine {
        Routine::Enter(_) | Routine::Exit(_) => (0, Reverse(0)),
        Routine::EnterBelow(state) | Routine::ExitBelow(state) => (1, Reverse(state.0)),
        _ => (2, Reverse(0)),
    };
    let mut routines: Vec<(&Routine, &mut Steps)> = program.routines.iter_mut().collect();
    routines.sort_by_key(|(routine, _)| turn(routine));
    let mut short: BTreeMap<Routine, Steps> = BTreeMap::new();
    let mut changed = false;
    for (routine, steps) in routines {
        each_sequence(steps, &mut |sequence| {
            for step in std::mem::take(sequence) {
                match &step {
                    Step::Do(Op::Call(called)) if short.contains_key(called) => {
                        sequence.extend_from_slice(&short[called]);
                        changed = true;
                    }
                    _ => sequence.push(step),
                }
            }
        });
        if turn(routine).0 < 2 && length(steps) <= MOST_STEPS {
            short.insert(*routine, steps.clone());
        }
    }
    changed
}

fn length(steps: &[Step]) -> usize {
    let mut length = 0;
    each_step(steps, &mut |_| length += 1);
    length
}

/// Marks the routines that must vanish for a call to cost what a hand-written one does.
pub fn force(plan: &Plan<'_>, program: &mut Program) -> bool {
    let model = plan.model;
    let is_hot = |routine: &Routine| match routine {
        // Raised and kept events make a second caller.
        Routine::Dispatch => !model.raises && !model.transitions.iter().any(Transition::defers),
        Routine::Tick
        | Routine::Handle
        | Routine::TickIn(_)
        | Routine::Arbitrate
        | Routine::Settling(_)
        | Routine::Offering(_)
        | Routine::List(List::Polled | List::Events, _)
        | Routine::Condition(..)
        | Routine::Commit(..)
        | Routine::Rows(_) => true,
        _ => false,
    };
    // What a call keeps on the stack stays in registers only if no routine that is left is given it.
    let mut scale = Scale::new(plan, program);
    let calls = [Routine::Tick, Routine::Handle, Routine::Recover];
    let calls = calls
        .into_iter()
        .filter(|it| program.routines.contains_key(it));
    let keeps_much = plan.settles || plan.recovers || plan.routes.is_some();
    let is_light = |call: &Routine| {
        keeps_much && !model.is_open() && scale.weigh(&program.routines[call]) <= MOST_LINES
    };
    let whole = program.reached_from(calls.filter(is_light).collect());
    if model.states.len() <= MOST_STATES {
        let routines = program.routines.keys().copied();
        program.inlined = routines.filter(is_hot).chain(whole).collect();
    }
    !program.inlined.is_empty()
}
