//! Many robots, for a few frames.

use std::hint::black_box;

use tickstate_examples::Random;
use tickstate_examples::robot::{Character, Waste, World};

use crate::{Brain, TICKS_PER_SIGNAL, checksum, words};

/// How the states of a crowd are laid out in memory.
#[derive(Clone, Copy)]
pub enum Mix {
    /// Each machine is in a random state.
    Mixed,
    /// The same, sorted by state.
    Sorted,
    /// All are in one state.
    Uniform,
}

impl Mix {
    /// The states of `count` machines, each below `states`.
    pub fn states(self, count: usize, states: usize) -> Vec<usize> {
        let mut random = Random::new(3);
        let mut picks: Vec<_> = (0..count)
            .map(|_| random.bits() as usize % states)
            .collect();
        match self {
            Self::Mixed => {}
            Self::Sorted => picks.sort_unstable(),
            Self::Uniform => picks.fill(1),
        }
        picks
    }
}

/// How one robot begins.
#[derive(Clone, Copy)]
pub struct Start {
    /// Its body.
    pub character: Character,
    /// What it is told before its first tick.
    pub waste: Option<Waste>,
}

impl Start {
    /// A start from which two ticks lead to the state at `place`, for any kind of robot.
    fn toward(place: usize, world: &World, random: &mut Random) -> Self {
        let mut character = Character::random(random);
        let (low, high) = if place < 3 {
            (20.0, 100.0)
        } else {
            (10.0, 20.0)
        };
        character.battery_charge = random.between(low, high);
        let position = character.position;
        let waste = match place {
            1 => Some(Waste::random(random)),
            2 => Some(Waste { position }),
            _ => None,
        };
        if place == 4 {
            character.position = world.battery;
        }
        Self { character, waste }
    }
}

/// A seeded job for a crowd.
pub struct Scenario {
    /// One for each robot.
    pub starts: Vec<Start>,
    /// What robots are told along the way, over and over.
    pub wastes: [Waste; 64],
    /// The frames that are timed.
    pub frames: usize,
}

impl Scenario {
    /// The frames that bring each robot to its state, before the timed ones.
    pub const WARM_UP: usize = 2;

    /// A job for `robots` robots, a fifth of them in each state unless the mix is uniform.
    pub fn new(mix: Mix, robots: usize, frames: usize) -> Self {
        let (world, mut random) = (World::default(), Random::new(4));
        let start = |place| Start::toward(place, &world, &mut random);
        Self {
            starts: mix.states(robots, 5).into_iter().map(start).collect(),
            wastes: std::array::from_fn(|_| Waste::random(&mut random)),
            frames,
        }
    }
}

/// Robots of one kind, in the middle of a [`Scenario`].
pub struct Crowd<R> {
    robots: Vec<R>,
    characters: Vec<Character>,
    world: World,
    wastes: [Waste; 64],
    /// How many signals have been sent.
    told: usize,
    /// Who is told next. It counts on from the end of one frame into the next.
    turn: usize,
}

impl<R: Brain> Crowd<R> {
    /// A crowd that has had its warm-up.
    pub fn new(
        scenario: &Scenario,
        robot: impl Fn() -> R,
        frame: &impl Fn(&mut [R], &mut [Character], &World),
    ) -> Self {
        let robot = |start: &Start| {
            let mut robot = robot();
            if let Some(waste) = start.waste {
                robot.tell(waste);
            }
            robot
        };
        let starts = scenario.starts.iter();
        let mut crowd = Self {
            robots: starts.clone().map(robot).collect(),
            characters: starts.map(|start| start.character).collect(),
            world: World::default(),
            wastes: scenario.wastes,
            told: 0,
            turn: 0,
        };
        crowd.run(Scenario::WARM_UP, frame);
        crowd
    }

    /// Runs `frames` frames. In each, `frame` must tick every robot once.
    #[inline(never)]
    pub fn run(&mut self, frames: usize, frame: &impl Fn(&mut [R], &mut [Character], &World)) {
        for _ in 0..frames {
            while let Some(robot) = self.robots.get_mut(self.turn) {
                robot.tell(self.wastes[self.told % self.wastes.len()]);
                self.told += 1;
                self.turn += TICKS_PER_SIGNAL;
            }
            self.turn -= self.robots.len();
            frame(
                black_box(&mut self.robots),
                &mut self.characters,
                &self.world,
            );
        }
    }

    /// Covers the state and body of every robot.
    pub fn checksum(&self) -> u32 {
        let robots = self.robots.iter().zip(&self.characters);
        checksum(robots.flat_map(|(robot, character)| words(robot.place(), character)))
    }
}
