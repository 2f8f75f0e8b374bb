//! The game around one robot.

use std::collections::VecDeque;

use super::{Character, RobotState, Waste, World};
use crate::{Random, Vec2};

/// A room where waste keeps falling. Call [`advance`](Self::advance) before each tick of the
/// robot, and [`follow`](Self::follow) after it.
#[derive(Clone, Debug)]
pub struct Room {
    /// The bin and the charger.
    pub world: World,
    /// The robot's body.
    pub character: Character,
    /// The waste on the floor, oldest first. Push to drop more.
    pub litter: VecDeque<Waste>,
    /// The piece that the robot holds.
    pub carried: Option<Waste>,
    /// How many pieces have reached the bin.
    pub binned: u32,
    seconds_to_next_drop: f32,
    random: Random,
}

impl Room {
    /// Waste stops falling while this much of it lies about.
    const MOST_LITTER: usize = 12;

    /// A clean room with a charged robot. The same seed drops the same waste.
    pub fn new(seed: u64) -> Self {
        Self {
            world: World::default(),
            character: Character {
                position: Vec2::new(8.0, 5.0),
                battery_charge: 100.0,
            },
            litter: VecDeque::new(),
            carried: None,
            binned: 0,
            seconds_to_next_drop: 1.0,
            random: Random::new(seed),
        }
    }

    /// Lets `delta` seconds pass, and returns the waste that the robot should be told of.
    pub fn advance(&mut self, delta: f32) -> Option<Waste> {
        self.seconds_to_next_drop -= delta;
        if self.seconds_to_next_drop <= 0.0 {
            self.seconds_to_next_drop = self.random.between(3.0, 15.0);
            if self.litter.len() < Self::MOST_LITTER {
                self.litter.push_back(Waste::random(&mut self.random));
            }
        }
        self.litter.front().copied()
    }

    /// Moves waste from the floor to the robot, and from there to the bin, as its state says.
    pub fn follow(&mut self, state: RobotState) {
        match (state, self.carried) {
            (RobotState::ThrowTrashAway, None) => self.carried = self.litter.pop_front(),
            (RobotState::Idle | RobotState::PickupTrash, Some(_)) => {
                self.carried = None;
                self.binned += 1;
            }
            _ => {}
        }
    }
}
