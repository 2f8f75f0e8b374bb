//! One robot, for many ticks.

use std::hint::black_box;

use tickstate_examples::Random;
use tickstate_examples::robot::{Character, Waste, World};

use crate::{Brain, TICKS_PER_SIGNAL, checksum, words};

/// A robot that is told of waste at regular times. It fetches, recharges and resumes many times
/// over.
pub struct Solo<R> {
    robot: R,
    character: Character,
    world: World,
    wastes: Vec<Waste>,
}

impl<R: Brain> Solo<R> {
    /// The same seeded job for every robot. It lasts `signals` times [`TICKS_PER_SIGNAL`] ticks.
    pub fn new(robot: R, signals: usize) -> Self {
        let mut random = Random::new(2);
        Self {
            robot,
            character: Character::random(&mut random),
            world: World::default(),
            wastes: (0..signals).map(|_| Waste::random(&mut random)).collect(),
        }
    }

    /// Runs the job.
    pub fn run(&mut self, mut tick: impl FnMut(&mut R, &mut Character, &World)) {
        for at in 0..self.wastes.len() {
            self.robot.tell(self.wastes[at]);
            self.ticks(&mut tick);
        }
    }

    /// A function of its own, so that every robot's tick is compiled into the same plain loop.
    #[inline(never)]
    fn ticks(&mut self, tick: &mut impl FnMut(&mut R, &mut Character, &World)) {
        // Keeps the compiler from merging two copies of one robot.
        black_box(std::any::type_name::<R>());
        for _ in 0..TICKS_PER_SIGNAL {
            // A real robot lives in memory between frames, not in registers.
            let (robot, character) = black_box((&mut self.robot, &mut self.character));
            tick(robot, character, &self.world);
        }
    }

    /// Covers the robot's state and body.
    pub fn checksum(&self) -> u32 {
        checksum(words(self.robot.place(), &self.character))
    }
}
