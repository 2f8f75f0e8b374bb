//! `tickstate::Crowd` beside a loop over `tick`.

use super::input::Caller;
use super::{Case, Crowd, Input, check_each, same};
use crate::batch;
use crate::chart::Chart;
use crate::world::{self, Line, World};

const MACHINES: usize = 12;
const FRAMES: usize = 150;

/// A `tickstate::Crowd`. Each of its members is a [`Crowd`] of one.
pub trait Keeper {
    /// Adds a machine, in place of the one at `index` if there is one.
    fn put(&mut self, index: usize, machine: Box<dyn Crowd>);
    /// `get`
    fn get(&mut self, index: usize) -> &dyn Crowd;
    /// `get_mut`
    fn get_mut(&mut self, index: usize) -> &mut dyn Crowd;
    /// `tick`
    fn tick(&mut self, length: u128, tick: &mut dyn FnMut(usize, &mut dyn Crowd));
}

/// How often the things happened that the comparison is there for.
#[derive(Debug, Default)]
struct Seen {
    /// Ticks that a machine with a timer has slept through.
    slept: usize,
    /// Ticks for which a timer has woken one.
    woken: usize,
}

/// Checks that a machine in a crowd does and shows what it would if it got every tick.
pub fn sleepers_with_single_ticks(cases: &[Case], keeper: fn() -> Box<dyn Keeper>) {
    let mut seen: Seen = Seen::default();
    check_each(cases, |case, chart| run(case, chart, keeper(), &mut seen));
    println!("{seen:?}");
    assert!(
        seen.slept.min(seen.woken) > 0 || !batch::is_default(),
        "{seen:?}"
    );
}

fn run(
    case: &Case,
    chart: &Chart,
    mut kept: Box<dyn Keeper>,
    seen: &mut Seen,
) -> Result<(), String> {
    world::trace_drops(false);
    let machine = || -> Box<dyn Crowd> {
        let mut one = (case.crowd)();
        one.grow();
        one
    };
    let worlds = || -> Vec<World> { (0..MACHINES as u64).map(World::new).collect() };
    let (mut looped_worlds, mut kept_worlds) = (worlds(), worlds());
    let mut looped: Vec<Box<dyn Crowd>> = (0..MACHINES).map(|_| machine()).collect();
    (0..MACHINES).for_each(|index| kept.put(index, machine()));
    let mut caller: Caller<'_> = Caller::new(chart, case.seed);
    let mut is_asleep: [bool; MACHINES] = [false; MACHINES];

    for frame in 1..=FRAMES {
        for index in 0..MACHINES {
            let [looped_world, kept_world] = [&mut looped_worlds[index], &mut kept_worlds[index]];
            // Some machines are left alone for much longer than others.
            match caller.rng.usize(..40 * (1 + index % 4)) {
                0 => {
                    looped[index] = machine();
                    kept.put(index, machine());
                    is_asleep[index] = false;
                }
                1..8 => {
                    let input: Input = caller.next(false);
                    (looped_world.flags, kept_world.flags) = (caller.flags, caller.flags);
                    looped[index].apply(0, input, looped_world);
                    kept.get_mut(index).apply(0, input, kept_world);
                    is_asleep[index] = false;
                }
                8..16 => {
                    looped[index].show(0, looped_world);
                    kept.get(index).show(0, kept_world);
                }
                _ => {}
            }
        }
        let dt: i32 = caller.dt();
        let was_asleep = std::mem::replace(&mut is_asleep, [true; MACHINES]);
        kept.tick(looped[0].length(dt), &mut |index, machine| {
            machine.apply(0, Input::Tick(dt), &mut kept_worlds[index]);
            is_asleep[index] = false;
        });
        for index in 0..MACHINES {
            looped[index].apply(0, Input::Tick(dt), &mut looped_worlds[index]);
            if is_asleep[index] {
                kept_worlds[index].log(Line::Step(false, false, false));
                seen.slept += usize::from(looped[index].sleep() != Some(u128::MAX));
            }
            seen.woken += usize::from(was_asleep[index] && !is_asleep[index]);
            same(
                &looped_worlds[index].take_trace(),
                &kept_worlds[index].take_trace(),
            )
            .map_err(|fault| format!("`Crowd`, frame {frame}, machine {index}: {fault}"))?;
        }
    }
    Ok(())
}
