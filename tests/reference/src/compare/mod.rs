//! Runs compiled machines beside the interpreter.

mod crowd;
mod input;
mod live;
mod properties;
mod reload;
pub mod runs;
mod sleep;

use std::panic::{self, AssertUnwindSafe};

use fastrand::Rng;
use input::Caller;
pub use input::Input;
pub use live::{Live, MakeLive, live_machines_with_interpreter, switches_at_random};
use properties::Properties;
pub use reload::loaded_rules_with_compiled;
pub use sleep::{Keeper, sleepers_with_single_ticks};

use crate::chart::Chart;
use crate::coverage::{Coverage, Feature};
use crate::interpret::Interpreter;
use crate::world::{self, Line, World};
use crate::{batch, generate, print};

/// The calls that each machine gets.
const STEPS: usize = 1000;
/// More than any call traces.
const LONGEST_TRACE: usize = 1 << 14;

/// Some machines of one type.
pub trait Driven {
    /// Adds a new machine.
    fn grow(&mut self);
    /// How many actions fit in a step.
    fn room(&self) -> usize;
    /// Makes a call of one machine, and traces what it returns.
    fn apply(&mut self, index: usize, input: Input, world: &mut World);
    /// Traces all that can be asked of one machine between calls.
    fn show(&self, index: usize, world: &World);
    /// Replaces the first machine with what its snapshot loads as, if it has serde's derives.
    fn save_and_load(&mut self, _: Format) -> Result<(), String> {
        Err("it cannot be saved".into())
    }
}

/// Some compiled machines of one type.
pub trait Crowd: Driven {
    /// Calls `tick_all`, and traces the steps that it hands back in `steps`.
    fn tick_all(&mut self, dt: i32, worlds: &mut [World], steps: &[World]);
    /// What a `tickstate::Crowd` counts for a tick.
    fn length(&self, dt: i32) -> u128;
    /// The group in which it would put the first machine.
    fn group(&self) -> usize;
    /// For how long it would let that sleep.
    fn sleep(&self) -> Option<u128>;
    /// Gives that the time that it has slept through.
    fn catch_up(&mut self, time: u128, ticks: u64);
    /// Starts the first machine in a state, if it has `start_in`.
    fn start_in(&mut self, _: usize, _: &mut World) -> Option<Result<(), String>> {
        None
    }
    /// Makes later calls use the rules in this JSON text, if the machine is reloadable.
    fn load_rules(&mut self, _: &str) -> Result<(), String> {
        Err("it is not reloadable".into())
    }
}

/// A format for snapshots.
#[derive(Clone, Copy, Debug)]
pub enum Format {
    /// JSON.
    Json,
    /// postcard, which has no names.
    Postcard,
    /// TOML, which has no null.
    Toml,
    /// RON.
    Ron,
    /// CBOR.
    Cbor,
    /// CBOR with numbers in place of names.
    PackedCbor,
}

/// A compiled machine.
#[derive(Clone, Copy)]
pub struct Case {
    /// The seed that it was made from.
    pub seed: u64,
    /// Whether the compiler ran its passes on it.
    pub passes: bool,
    /// Makes an empty crowd of it.
    pub crowd: fn() -> Box<dyn Crowd>,
    /// If it is reloadable, makes one of the machine that its edited file compiles to.
    pub edited: Option<fn() -> Box<dyn Crowd>>,
    /// If it is live, reads a chart for it.
    pub live: Option<MakeLive>,
}

/// Checks that each machine does what the interpreter does, and that the machines together
/// exercise all of `features`.
pub fn with_interpreter(cases: &[Case], features: &[Feature]) {
    let mut coverage = Coverage::default();
    check_each(cases, |case, chart| {
        coverage.add(&run(case.seed, (case.crowd)(), chart)?);
        Ok(())
    });
    for &feature in features {
        let count = coverage.count(feature);
        println!("{feature:?}: {count}");

        assert!(
            count > 0 || !batch::is_default(),
            "no machine exercised {feature:?}"
        );
    }
}

/// Checks that `tick_all` does to each machine what `tick` does, and allocates nothing.
pub fn crowds_with_single_ticks(cases: &[Case]) {
    let mut grouped = 0;
    check_each(cases, |case, chart| {
        grouped += usize::from(crowd::run(case, chart)?);
        Ok(())
    });
    println!("{grouped} crowds were grouped");
    assert!(grouped > 0 || !batch::is_default(), "no crowd was grouped");
}

/// Checks that `start_in` does for the root what `start` does, and that it enters any other state that it does not refuse.
pub fn starts_in_each_state(cases: &[Case]) {
    let mut entered: usize = 0;
    check_each(cases, |case, chart| {
        world::trace_drops(false);
        let start = |state: Option<usize>| {
            let (mut machine, mut world) = ((case.crowd)(), World::calm(case.seed));
            machine.grow();
            let result: Result<(), String> = match state {
                Some(state) => machine.start_in(state, &mut world)?,
                None => {
                    machine.apply(0, Input::Start, &mut world);
                    Ok(())
                }
            };
            let mut trace: Vec<Line> = world.take_trace();
            trace.retain(|line| {
                !matches!(line, Line::Step(..) | Line::Action(_) | Line::Refused(_))
            });
            machine.show(0, &world);
            Some((result, trace, world.take_trace()))
        };
        for state in chart.ids() {
            match start(Some(state)) {
                None => break,
                found if state == 0 && found != start(None) => {
                    return Err(format!("`start_in(Root)` gives {found:?}"));
                }
                Some((Err(_), trace, _)) if trace.is_empty() => {}
                Some((Ok(()), _, shown))
                    if state == 0 || chart.can_cascade() || shown.contains(&Line::IsIn(state)) =>
                {
                    entered += usize::from(shown.contains(&Line::IsIn(state)))
                }
                found => return Err(format!("`start_in(S{state})` gives {found:?}")),
            }
        }
        Ok(())
    });
    println!("{entered} starts stayed in their state");
    assert!(
        entered > 10 || !batch::is_default(),
        "few machines were started in a state"
    );
}

/// Runs a check on every machine, and fails with the shortest of those that do not pass.
fn check_each(cases: &[Case], mut check: impl FnMut(&Case, &Chart) -> Result<(), String>) {
    let mut failures = Vec::new();
    for case in cases {
        let chart = generate::chart(case.seed);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| check(case, &chart)));
        if let Err(fault) = outcome.unwrap_or_else(|_| Err("it panicked".into())) {
            let mode = if case.passes { "with" } else { "without" };
            let fault = format!("{mode} the passes, {fault}");
            failures.push((case.seed, print::source(&chart), fault));
        }
    }
    let seeds: Vec<_> = failures.iter().map(|failure| failure.0).collect();
    let with_passes = cases.iter().filter(|case| case.passes).count();
    let without = cases.len() - with_passes;
    println!(
        "{with_passes} machines ran with the passes and {without} without; {} fail",
        seeds.len()
    );
    assert!(
        with_passes * without > 0 || !batch::is_default(),
        "one mode had no machine"
    );
    if let Some((seed, source, fault)) = failures.iter().min_by_key(|failure| failure.1.len()) {
        panic!(
            "{source}\n\nseed {seed}: {fault}\n\n{} machines fail: {seeds:?}\n\
             To run this one alone, set {}={seed} {}=1 {}=1",
            seeds.len(),
            batch::SEED,
            batch::MACHINES,
            batch::BOTH_MODES,
        );
    }
}

/// What led up to a failure.
#[derive(Debug)]
#[expect(dead_code, reason = "it is read through `Debug`")]
enum Past {
    Call(Input, Vec<Line>),
    SaveAndLoad(Format),
}

/// Gives one machine and the interpreter the same random calls.
fn run(seed: u64, machine: Box<dyn Driven>, chart: &Chart) -> Result<Coverage, String> {
    run_without(seed, machine, chart, |_| false)
}

/// The same for a machine that cannot trace the lines that it `lacks`.
fn run_without(
    seed: u64,
    mut machine: Box<dyn Driven>,
    chart: &Chart,
    lacks: fn(&Line) -> bool,
) -> Result<Coverage, String> {
    world::trace_drops(true);
    let alive = world::tokens_alive();
    machine.grow();
    let mut world = World::new(seed);
    world.reserve(LONGEST_TRACE);
    // A step may be too small only where the graph gives no bound, and then not below the limit.
    let is_limited = chart.can_cascade() && machine.room() >= chart.limits().actions;
    let room = if is_limited {
        machine.room()
    } else {
        usize::MAX
    };
    let mut interpreter = Interpreter::new(chart, World::new(seed), room);
    let mut caller = Caller::new(chart, !seed);
    let mut properties = Properties::new(chart);
    let mut recent = Vec::new();

    let mut saves = Rng::with_seed(seed);

    for step in 1..=STEPS {
        if chart.is_saved && (step == 1 || saves.u32(..10) == 0) {
            use Format::{Cbor, Json, PackedCbor, Postcard, Ron, Toml};
            let format = [Json, Postcard, Toml, Ron, Cbor, PackedCbor][saves.usize(..6)];
            machine
                .save_and_load(format)
                .map_err(|fault| format!("{format:?} snapshot before step {step}: {fault}"))?;
            // The loaded fields must be seen for their drops to count, and the old ones' do not.
            machine.show(0, &world);
            world.take_trace();
            interpreter.coverage.note(Feature::Snapshot);
            interpreter.forget_suspended_drops();
            recent.push(Past::SaveAndLoad(format));
        }
        let input = match step {
            STEPS => Input::Stop,
            _ => caller.next(interpreter.is_finished()),
        };
        (world.flags, interpreter.world.flags) = (caller.flags, caller.flags);
        interpreter.apply(input);
        interpreter.show();
        let mut expected = interpreter.world.take_trace();
        expected.retain(|line| !lacks(line));
        let outcome = without_allocating(|| {
            machine.apply(0, input, &mut world);
            machine.show(0, &world);
        });
        let found = world.take_trace();
        let outcome = (same(&expected, &found).and(outcome))
            .and_then(|()| properties.check(input, &world, &found));
        if let Err(fault) = outcome {
            let before = recent.iter().rev().take(4).rev();
            let before: String = before.map(|call| format!("\n  {call:?}")).collect();
            let flags = caller.flags;
            return Err(format!(
                "step {step}, {input:?} with flags {flags:05b}: {fault}\nthe calls before it:{before}"
            ));
        }
        recent.push(Past::Call(input, found));
    }
    drop(machine);
    match world::tokens_alive() - alive {
        0 => Ok(interpreter.coverage),
        leaked => Err(format!("{leaked} more fields were made than dropped")),
    }
}

fn without_allocating(call: impl FnOnce()) -> Result<(), String> {
    match allocation_counter::measure(call).count_total {
        0 => Ok(()),
        count => Err(format!("it allocated {count} times")),
    }
}

fn same(expected: &[Line], found: &[Line]) -> Result<(), String> {
    if expected == found {
        return Ok(());
    }
    let shared = expected
        .iter()
        .zip(found)
        .take_while(|(a, b)| a == b)
        .count();
    Err(format!(
        "the traces differ\n  after    {:?}\n  expected {:?}\n  found    {:?}",
        &found[..shared],
        &expected[shared..],
        &found[shared..],
    ))
}
