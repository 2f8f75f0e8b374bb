//! `tick_all` beside a loop over `tick`.

use super::input::Caller;
use super::{Case, Crowd, Input, LONGEST_TRACE, same, without_allocating};
use crate::chart::Chart;
use crate::world::{self, Line, World};

const ROUNDS: usize = 2;

/// Returns whether `tick_all` grouped the crowd, that is, left the order of the slice.
pub fn run(case: &Case, chart: &Chart) -> Result<bool, String> {
    // A crowd is grouped only from 512 machines up, and then 1,024 at a time.
    let size = if case.seed.is_multiple_of(16) {
        1200
    } else {
        520
    };
    let mut was_grouped = false;
    world::trace_drops(false);
    let worlds = || -> Vec<World> {
        let mut worlds: Vec<_> = (0..size as u64).map(World::new).collect();
        (worlds.iter_mut()).for_each(|world| world.reserve(LONGEST_TRACE / 4));
        worlds
            .iter_mut()
            .for_each(|world| world.may_abandon = false);
        worlds[0].reserve(LONGEST_TRACE * 16);
        worlds
    };
    let crowd = || -> Box<dyn Crowd> {
        let mut crowd = (case.crowd)();
        (0..size).for_each(|_| crowd.grow());
        crowd
    };
    let (mut looped, mut looped_worlds) = (crowd(), worlds());
    let (mut grouped, mut grouped_worlds, mut steps) = (crowd(), worlds(), worlds());
    let mut caller = Caller::new(chart, case.seed);
    let world_of = |index| if chart.shared_world { 0 } else { index };

    for round in 1..=ROUNDS {
        // Single calls spread the crowd over its states, and leave some new or stopped.
        for index in 0..size {
            for _ in 0..caller.rng.u32(..if round == 1 { 6 } else { 2 }) {
                let input = caller.next(false);
                (looped_worlds[index].flags, grouped_worlds[index].flags) =
                    (caller.flags, caller.flags);
                looped.apply(index, input, &mut looped_worlds[index]);
                grouped.apply(index, input, &mut grouped_worlds[index]);
            }
            looped_worlds[index].take_trace();
            grouped_worlds[index].take_trace();
        }
        let dt = caller.dt();
        let mut expected = vec![Vec::new(); size];
        let mut expected_steps = Vec::new();
        for index in 0..size {
            let world = &mut looped_worlds[world_of(index)];
            looped.apply(index, Input::Tick(dt), world);
            let is_step = |line: &Line| {
                matches!(
                    line,
                    Line::Step(..) | Line::Action(_) | Line::Failed(_) | Line::Refused(_)
                )
            };
            let (step, calls): (Vec<_>, _) = world.take_trace().into_iter().partition(is_step);
            expected[world_of(index)].extend(calls);
            expected_steps.push(if chart.gives_steps() {
                step
            } else {
                Vec::new()
            });
        }
        // The traces must not grow in the call, however long they are.
        for (world, lines) in grouped_worlds.iter_mut().zip(&expected) {
            world.reserve(lines.len());
        }
        without_allocating(|| grouped.tick_all(dt, &mut grouped_worlds, &steps))?;
        let times = grouped_worlds.iter().filter_map(World::last_logged);
        was_grouped |= !times.is_sorted();
        for index in 0..size {
            looped.show(index, &looped_worlds[index]);
            grouped.show(index, &grouped_worlds[index]);
            expected[index].extend(looped_worlds[index].take_trace());
            same(&expected[index], &grouped_worlds[index].take_trace())
                .and_then(|()| same(&expected_steps[index], &steps[index].take_trace()))
                .map_err(|fault| format!("tick_all {round}, machine {index}: {fault}"))?;
        }
    }
    Ok(was_grouped)
}
