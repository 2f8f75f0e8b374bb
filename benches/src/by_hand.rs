//! The robot as a careful programmer writes it: an `enum` and a `match`.

use tickstate_examples::robot::{Character, Waste, World};

use crate::{Brain, DELTA};

/// What a low battery interrupted. Only the two states that need it store it.
#[derive(Clone, Copy)]
enum Job {
    Idle,
    PickupTrash(Waste),
    ThrowTrashAway(Waste),
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Idle,
    PickupTrash(Waste),
    ThrowTrashAway(Waste),
    GoToBattery(Job),
    RechargeBattery(Job),
}

/// The hand-written robot.
#[derive(Clone, Default)]
pub struct Robot {
    state: State,
    detected: Option<Waste>,
}

impl Robot {
    /// Takes one transition, or else does the work of the active state.
    #[inline(always)]
    pub fn tick(&mut self, delta: f32, character: &mut Character, world: &World) {
        match self.state {
            State::Idle => {
                if character.battery_charge < 20.0 {
                    self.state = State::GoToBattery(Job::Idle);
                } else if let Some(waste) = self.detected {
                    self.state = State::PickupTrash(waste);
                }
            }
            State::PickupTrash(waste) => {
                if character.battery_charge < 20.0 {
                    self.state = State::GoToBattery(Job::PickupTrash(waste));
                } else if character.position.distance(waste.position) <= 0.5 {
                    self.state = State::ThrowTrashAway(waste);
                } else {
                    character.move_towards(waste.position, delta);
                }
            }
            State::ThrowTrashAway(waste) => {
                if character.battery_charge < 20.0 {
                    self.state = State::GoToBattery(Job::ThrowTrashAway(waste));
                } else if character.position.distance(world.trash_bin) <= 0.5 {
                    self.state = State::Idle;
                } else {
                    character.move_towards(world.trash_bin, delta);
                }
            }
            State::GoToBattery(job) => {
                if character.position.distance(world.battery) <= 0.5 {
                    self.state = State::RechargeBattery(job);
                } else {
                    character.move_towards(world.battery, delta);
                }
            }
            State::RechargeBattery(job) => {
                if character.battery_charge >= 100.0 {
                    self.state = match job {
                        Job::Idle => State::Idle,
                        Job::PickupTrash(waste) => State::PickupTrash(waste),
                        Job::ThrowTrashAway(waste) => State::ThrowTrashAway(waste),
                    };
                } else {
                    character.recharge(delta);
                }
            }
        }
        self.detected = None;
    }

    /// One frame of a crowd.
    #[inline(always)]
    pub fn tick_each(robots: &mut [Self], characters: &mut [Character], world: &World) {
        for (robot, character) in robots.iter_mut().zip(characters) {
            robot.tick(DELTA, character, world);
        }
    }
}

impl Brain for Robot {
    #[inline]
    fn tell(&mut self, waste: Waste) {
        self.detected = Some(waste);
    }

    fn place(&self) -> u32 {
        match self.state {
            State::Idle => 0,
            State::PickupTrash(_) => 1,
            State::ThrowTrashAway(_) => 2,
            State::GoToBattery(_) => 3,
            State::RechargeBattery(_) => 4,
        }
    }
}
