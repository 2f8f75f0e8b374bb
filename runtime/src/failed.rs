//! The error of a machine that has both an error type and actions.

use core::fmt;

/// An error, with what the call did before it, so that no action is lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Failed<E, S> {
    /// The latest error of the call.
    pub error: E,
    /// The machine's `NameStep`, with the actions that the caller must still carry out.
    pub step: S,
}

/// Leaves the step out, so that `unwrap` needs no `Debug` of the actions.
impl<E: fmt::Debug, S> fmt::Debug for Failed<E, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Failed")
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}

impl<E: fmt::Display, S> fmt::Display for Failed<E, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<E: core::error::Error, S> core::error::Error for Failed<E, S> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.error.source()
    }
}
