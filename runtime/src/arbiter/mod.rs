//! The arbiter at run time: pending requests, and look-ups in routes that the compiler worked out.

mod requests;
mod routes;

#[cfg(any(feature = "serde", feature = "reload"))]
pub use requests::saved::Standing;
pub use requests::{Intent, Requests};
pub use routes::{Routes, Rule};

/// Where a request stands, as of the last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Status {
    /// It is not pending.
    #[default]
    Idle,
    /// It was just made, is outranked, or waits for a busy state.
    Waiting,
    /// The unit took a link toward its goal.
    Moving,
    /// It holds the unit in its goal.
    Holding,
    /// There is no route to its goal.
    Blocked,
    /// A switch or an action completed in the last tick.
    Done,
}

impl Status {
    const fn is_pending(self) -> bool {
        !matches!(self, Self::Idle | Self::Done)
    }
}
