//! What the robot's machine reads and drives. None of it knows about states.

use crate::{Random, Vec2};

/// A piece of waste.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waste {
    /// Where it was dropped.
    pub position: Vec2,
}

impl Waste {
    /// A piece anywhere on the floor.
    pub fn random(random: &mut Random) -> Self {
        Self {
            position: World::anywhere(random),
        }
    }
}

/// The robot's body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Character {
    /// Where it is.
    pub position: Vec2,
    /// From 0 to 100.
    pub battery_charge: f32,
}

impl Character {
    /// Metres a second.
    pub const SPEED: f32 = 3.0;
    /// Charge used in a second of driving.
    pub const DRAIN: f32 = 3.0;
    /// Charge gained in a second at the charger.
    pub const RECHARGE: f32 = 25.0;

    /// A body anywhere on the floor, with anything from a low battery to a full one.
    pub fn random(random: &mut Random) -> Self {
        Self {
            position: World::anywhere(random),
            battery_charge: random.between(10.0, 100.0),
        }
    }

    /// Drives for `delta` seconds.
    #[inline]
    pub fn move_towards(&mut self, goal: Vec2, delta: f32) {
        self.position = self.position.towards(goal, Self::SPEED * delta);
        self.battery_charge = (self.battery_charge - Self::DRAIN * delta).max(0.0);
    }

    /// Charges for `delta` seconds.
    #[inline]
    pub fn recharge(&mut self, delta: f32) {
        self.battery_charge = (self.battery_charge + Self::RECHARGE * delta).min(100.0);
    }
}

/// What never moves, so that any number of robots can share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct World {
    /// Where waste goes.
    pub trash_bin: Vec2,
    /// Where the charger is.
    pub battery: Vec2,
}

impl World {
    /// The far corner of the floor, which starts at (0, 0).
    pub const SIZE: Vec2 = Vec2::new(16.0, 10.0);

    fn anywhere(random: &mut Random) -> Vec2 {
        Vec2::new(
            random.between(0.5, Self::SIZE.x - 0.5),
            random.between(0.5, Self::SIZE.y - 0.5),
        )
    }
}

impl Default for World {
    fn default() -> Self {
        Self {
            trash_bin: Vec2::new(14.5, 1.5),
            battery: Vec2::new(1.5, 8.5),
        }
    }
}
