//! A cleaning robot.

pub mod block;
mod room;
mod world;

pub use block::{Robot, RobotSignal, RobotState, RobotStep};
pub use room::Room;
pub use world::{Character, Waste, World};
