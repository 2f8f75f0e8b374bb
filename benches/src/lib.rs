//! The robot written by hand, and the jobs on which every kind of robot is timed.

pub mod by_hand;
pub mod from_file;
mod robots;
mod solo;

use tickstate_examples::robot::{self, Character, Waste};

pub use robots::{Brains, Mix, Robots, Scenario, Start};
pub use solo::Solo;

/// The time step of every tick, in seconds.
pub const DELTA: f32 = 1.0 / 60.0;

/// A robot is told of waste once in this many ticks.
pub const TICKS_PER_SIGNAL: usize = 251;

/// What a job needs of a robot besides its tick.
pub trait Brain {
    /// Latches the signal that there is waste.
    fn tell(&mut self, waste: Waste);

    /// The place of the active state in `robot.json`, from 0.
    fn place(&self) -> u32;
}

macro_rules! generated_brain {
    ($robot:ty, $signal:path) => {
        impl Brain for $robot {
            #[inline]
            fn tell(&mut self, waste: Waste) {
                use $signal as Signal;
                self.signal(Signal::WasteDetected { waste });
            }

            fn place(&self) -> u32 {
                // `Root` comes first.
                self.state() as u32 - 1
            }
        }
    };
}

generated_brain!(from_file::Robot, from_file::RobotSignal);
generated_brain!(robot::Robot, robot::RobotSignal);
generated_brain!(robot::block::Robot, robot::block::RobotSignal);

/// FNV-1a over words, which is as easy to write in JavaScript.
pub fn checksum(words: impl IntoIterator<Item = u32>) -> u32 {
    let step = |sum: u32, word: u32| (sum ^ word).wrapping_mul(0x0100_0193);
    words.into_iter().fold(0x811c_9dc5, step)
}

/// What a checksum covers of one robot.
pub fn words(place: u32, character: &Character) -> [u32; 4] {
    [
        place,
        character.position.x.to_bits(),
        character.position.y.to_bits(),
        character.battery_charge.to_bits(),
    ]
}
