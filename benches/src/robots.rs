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
#[derive(Clone)]
pub struct Scenario {
    /// One for each robot.
    pub starts: Vec<Start>,
    /// What robots are told along the way, over and over.
    pub wastes: [Waste; 64],
    /// The frames that are timed.
    pub frames: usize,
    /// One robot of so many is told of waste in each frame.
    pub ticks_per_signal: usize,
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
            ticks_per_signal: TICKS_PER_SIGNAL,
        }
    }
}

/// A collection of robots.
pub trait Brains: From<Vec<Self::Robot>> {
    /// One of them.
    type Robot: Brain;

    /// The robot with this index.
    fn robot(&mut self, index: usize) -> &mut Self::Robot;

    /// [`Brain::place`] of that robot.
    fn place(&self, index: usize) -> u32;
}

impl<R: Brain> Brains for Vec<R> {
    type Robot = R;

    #[inline]
    fn robot(&mut self, index: usize) -> &mut R {
        &mut self[index]
    }

    fn place(&self, index: usize) -> u32 {
        self[index].place()
    }
}

/// Robots of one kind, in the middle of a [`Scenario`].
pub struct Robots<B> {
    brains: B,
    characters: Vec<Character>,
    world: World,
    wastes: [Waste; 64],
    ticks_per_signal: usize,
    /// How many signals have been sent.
    told: usize,
    /// Who is told next. It counts on from the end of one frame into the next.
    turn: usize,
}

impl<B: Brains> Robots<B> {
    /// Robots that have had their warm-up.
    pub fn new(
        scenario: &Scenario,
        robot: impl Fn() -> B::Robot,
        frame: &impl Fn(&mut B, &mut [Character], &World),
    ) -> Self {
        let robot = |start: &Start| {
            let mut robot = robot();
            if let Some(waste) = start.waste {
                robot.tell(waste);
            }
            robot
        };
        let starts = scenario.starts.iter();
        let mut robots = Self {
            brains: Vec::from_iter(starts.clone().map(robot)).into(),
            characters: starts.map(|start| start.character).collect(),
            world: World::default(),
            wastes: scenario.wastes,
            ticks_per_signal: scenario.ticks_per_signal,
            told: 0,
            turn: 0,
        };
        robots.run(Scenario::WARM_UP, frame);
        robots
    }

    /// Runs `frames` frames. In each, `frame` must tick every robot once.
    #[inline(never)]
    pub fn run(&mut self, frames: usize, frame: &impl Fn(&mut B, &mut [Character], &World)) {
        for _ in 0..frames {
            while self.turn < self.characters.len() {
                let waste: Waste = self.wastes[self.told % self.wastes.len()];
                self.brains.robot(self.turn).tell(waste);
                self.told += 1;
                self.turn += self.ticks_per_signal;
            }
            self.turn -= self.characters.len();
            frame(
                black_box(&mut self.brains),
                &mut self.characters,
                &self.world,
            );
        }
    }

    /// Covers the state and body of every robot.
    pub fn checksum(&self) -> u32 {
        let characters = self.characters.iter().enumerate();
        checksum(characters.flat_map(|(index, it)| words(self.brains.place(index), it)))
    }
}
