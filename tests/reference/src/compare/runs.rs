//! Where runs of a machine lead, for the tests of the prover.

use std::collections::BTreeMap;

use super::{Caller, Driven, Input};
use crate::chart::{Chart, Clock};
use crate::generate;
use crate::interpret::Interpreter;
use crate::world::{self, Line, World};

/// The calls of each random run. Short ones often find a shortest way, and long ones find what is rare.
const LENGTHS: [(usize, usize); 2] = [(40, 8), (2, 400)];

/// A compiled machine, or else the reference.
pub type Compiled = Option<fn() -> Box<dyn super::Crowd>>;

/// What is run.
#[derive(Clone, Copy)]
pub struct Subject {
    /// The machine.
    pub compiled: Compiled,
    /// The actions that a call has room for, which decides where an endless one is cut short.
    pub room: usize,
}

/// A new machine, which gives its active states after each call.
fn machine<'c>(
    chart: &'c Chart,
    subject: Subject,
    mut world: World,
) -> Box<dyn FnMut(Input, u32) -> Vec<Line> + 'c> {
    world::trace_drops(false);
    let Some(crowd) = subject.compiled else {
        let mut interpreter: Interpreter<'c> = Interpreter::new(chart, world, subject.room);
        return Box::new(move |input, flags| {
            interpreter.world.flags = flags;
            interpreter.apply(input);
            interpreter.show();
            interpreter.world.take_trace()
        });
    };
    let mut compiled: Box<dyn Driven> = crowd();
    compiled.grow();
    Box::new(move |input, flags| {
        world.flags = flags;
        compiled.apply(0, input, &mut world);
        compiled.show(0, &world);
        world.take_trace()
    })
}

fn active(trace: &[Line]) -> Vec<usize> {
    trace
        .iter()
        .filter_map(|line| {
            if let Line::Active(state) = *line {
                Some(state)
            } else {
                None
            }
        })
        .collect()
}

/// Each set of active states that random runs of the machine with this seed reach, with the fewest calls and signals
/// that have led there.
pub fn reached_at_random(seed: u64, subject: Subject) -> BTreeMap<Vec<usize>, usize> {
    let chart: Chart = generate::chart(seed);
    let mut reached: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
    let lengths = LENGTHS
        .into_iter()
        .flat_map(|(runs, length)| std::iter::repeat_n(length, runs));
    for (run, length) in (seed << 8..).zip(lengths) {
        let mut call = machine(&chart, subject, World::new(run));
        let mut caller: Caller<'_> = Caller::new(&chart, !run);
        let (mut calls, mut is_new, mut is_finished): (usize, bool, bool) = (0, true, false);
        for _ in 0..length {
            let input: Input = caller.next(is_finished);
            let trace: Vec<Line> = call(input, caller.flags);
            calls += match input {
                Input::Request(_) | Input::Cancel(_) => 0,
                Input::Tick(_) | Input::Handle(_) if is_new => 2,
                _ => 1,
            };
            let states: Vec<usize> = active(&trace);
            is_finished = trace
                .iter()
                .any(|line| matches!(line, Line::State(_, true)));
            is_new &= states.is_empty();
            if !states.is_empty() {
                reached
                    .entry(states)
                    .and_modify(|it| *it = calls.min(*it))
                    .or_insert(calls);
            }
        }
    }
    reached
}

/// The active states after each of `inputs`, in a world where nothing fails and no future is dropped.
pub fn replay(seed: u64, subject: Subject, inputs: &[Input]) -> Vec<Vec<usize>> {
    let chart: Chart = generate::chart(seed);
    let mut call = machine(&chart, subject, World::calm(seed));
    inputs
        .iter()
        .map(|&input| active(&call(input, 0)))
        .collect()
}

/// A tick that is longer than any fixed delay.
pub const LONG_TICK: Input = Input::Tick(500);

/// Whether the clock of the machine with this seed can take that tick.
pub fn takes_long_ticks(seed: u64) -> bool {
    !matches!(generate::chart(seed).clock, Clock::Ticks | Clock::U8)
}
