//! A million robots on all cores: rayon hands out chunks, and `tick_all` ticks each one.
//!
//! `cargo run --release --example crowd`

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tickstate_examples::Random;
use tickstate_examples::robot::block::{Robot, RobotSignal, RobotState};
use tickstate_examples::robot::{Character, Waste, World};

const ROBOTS: usize = 1_000_000;
const CHUNK: usize = 4096;
const DELTA: f32 = 0.1;
/// Each robot is told of waste once in this many frames.
const NEWS_EVERY: usize = 16;

/// Machines and bodies lie in two slices side by side, as `#[each]` in `Robot`'s header asks.
#[derive(Clone)]
struct Crowd {
    robots: Vec<Robot>,
    characters: Vec<Character>,
    world: World,
    frames: usize,
}

impl Crowd {
    fn new(size: usize) -> Self {
        let mut random = Random::new(1);
        Self {
            robots: vec![Robot::new(); size],
            characters: (0..size).map(|_| Character::random(&mut random)).collect(),
            world: World::default(),
            frames: 0,
        }
    }

    fn frame(&mut self) {
        let robots = self.robots.par_chunks_mut(CHUNK);
        let characters = self.characters.par_chunks_mut(CHUNK);
        (robots.zip(characters).enumerate()).for_each(|(chunk, (robots, characters))| {
            tell_of_waste(robots, chunk, self.frames);
            Robot::tick_all(robots, DELTA, characters, &self.world);
        });
        self.frames += 1;
    }

    fn count(&self, state: RobotState) -> usize {
        self.robots.iter().filter(|it| it.state() == state).count()
    }
}

/// Seeded by chunk and frame, so that the outcome does not depend on the threads.
fn tell_of_waste(robots: &mut [Robot], chunk: usize, frame: usize) {
    let mut random = Random::new((chunk as u64) << 32 | frame as u64);
    for robot in robots
        .iter_mut()
        .skip(frame % NEWS_EVERY)
        .step_by(NEWS_EVERY)
    {
        let waste = Waste::random(&mut random);
        robot.signal(RobotSignal::WasteDetected { waste });
    }
}

fn main() {
    let mut crowd = Crowd::new(ROBOTS);
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(2) {
        crowd.frame();
    }
    let seconds = start.elapsed().as_secs_f64();

    let (bytes, threads) = (size_of::<Robot>(), rayon::current_num_threads());
    println!("{ROBOTS} robots of {bytes} bytes each, on {threads} threads");
    println!("{} frames in {seconds:.1} s", crowd.frames);
    let ticks = (ROBOTS * crowd.frames) as f64;
    println!("{:.1} million ticks per second\n", ticks / seconds / 1e6);
    for &state in &RobotState::ALL[1..] {
        println!("{:>9}  {state}", crowd.count(state));
    }
    if cfg!(debug_assertions) {
        println!("\nThis is a debug build. For the real speed, run it with --release.");
    }
}

#[test]
fn the_crowd_ends_as_if_each_robot_had_been_ticked_alone() {
    let mut crowd = Crowd::new(CHUNK + 100);
    let mut alone = crowd.clone();
    for frame in 0..150 {
        crowd.frame();
        for (chunk, robots) in alone.robots.chunks_mut(CHUNK).enumerate() {
            tell_of_waste(robots, chunk, frame);
        }
        for (robot, character) in alone.robots.iter_mut().zip(&mut alone.characters) {
            robot.tick(DELTA, character, &alone.world);
        }
    }
    assert!(crowd.characters == alone.characters);
    let mut pairs = crowd.robots.iter().zip(&alone.robots);
    assert!(pairs.all(|(one, other)| one.state() == other.state()));
    assert!(
        RobotState::ALL[1..]
            .iter()
            .all(|&state| crowd.count(state) > 0)
    );
}
