//! The machines that the example programs share with the window, the tests and the benchmarks.

mod random;
pub mod robot;
pub mod soldier;
mod vec2;

pub use random::Random;
pub use vec2::Vec2;
