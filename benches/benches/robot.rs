//! Times the generated robot beside the hand-written one, alone and in a crowd.

use std::collections::BTreeSet;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, Throughput};
use tickstate_benches::{
    Brain, DELTA, Mix, Robots, Scenario, Solo, TICKS_PER_SIGNAL, by_hand, from_file,
};
use tickstate_examples::robot::{Character, World, block};

const SIGNALS: usize = 400;

/// Times one robot, and returns its state and body after every tick of the same job.
fn solo<R: Brain + Default>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    tick: impl Fn(&mut R, &mut Character, &World) + Copy,
) -> Vec<(u32, Character)> {
    let job = || Solo::new(R::default(), SIGNALS);
    group.bench_function(name, |bencher| {
        bencher.iter_batched_ref(job, |job| job.run(tick), BatchSize::LargeInput);
    });
    let mut trace = Vec::new();
    job().run(|robot, character, world| {
        tick(robot, character, world);
        trace.push((robot.place(), *character));
    });
    trace
}

/// Times a crowd, and returns its checksum.
fn crowd<R: Brain + Default>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    scenario: &Scenario,
    frame: impl Fn(&mut [R], &mut [Character], &World),
) -> u32 {
    let frame =
        |robots: &mut Vec<R>, bodies: &mut [Character], world: &World| frame(robots, bodies, world);
    let job = || Robots::new(scenario, R::default, &frame);
    let run = |crowd: &mut Robots<Vec<R>>| crowd.run(scenario.frames, &frame);
    group.bench_function(name, |bencher| {
        bencher.iter_batched_ref(job, run, BatchSize::PerIteration);
    });
    let mut crowd = job();
    run(&mut crowd);
    crowd.checksum()
}

fn tick(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("robot tick");
    group.throughput(Throughput::Elements((SIGNALS * TICKS_PER_SIGNAL) as u64));
    let by_hand = solo::<by_hand::Robot>(&mut group, "by hand", |robot, character, world| {
        robot.tick(DELTA, character, world);
    });
    let block = solo::<block::Robot>(&mut group, "block", |robot, character, world| {
        robot.tick(DELTA, character, world);
    });
    let file = solo::<from_file::Robot>(&mut group, "JSON", |robot, character, world| {
        robot.tick(DELTA, character, world);
    });
    group.finish();

    assert!(block == by_hand, "the block gives another trace");
    assert!(file == by_hand, "the JSON file gives another trace");
    let states: BTreeSet<_> = by_hand.iter().map(|(place, _)| place).collect();
    assert_eq!(states.len(), 5, "the job must visit every state");
}

fn tick_all(criterion: &mut Criterion) {
    let scenario = Scenario::new(Mix::Mixed, 100_000, 4);
    let mut group = criterion.benchmark_group("100,000 robots");
    let ticks = scenario.starts.len() * scenario.frames;
    group.throughput(Throughput::Elements(ticks as u64));
    let by_hand = crowd(&mut group, "by hand", &scenario, by_hand::Robot::tick_each);
    let ours = crowd(
        &mut group,
        "tick_all",
        &scenario,
        |robots, characters, world| {
            block::Robot::tick_all(robots, DELTA, characters, world);
        },
    );
    group.finish();
    assert_eq!(ours, by_hand, "`tick_all` gives another checksum");
}

fn main() {
    println!(
        "size of a robot: {} bytes by hand, {} as a block, {} from JSON\n",
        size_of::<by_hand::Robot>(),
        size_of::<block::Robot>(),
        size_of::<from_file::Robot>(),
    );
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(3))
        .sample_size(50)
        .configure_from_args();
    tick(&mut criterion);
    tick_all(&mut criterion);
    criterion.final_summary();
}
