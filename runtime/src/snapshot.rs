//! Loading a snapshot so that the error names its cause in any format.
//!
//! A machine with `#[derive(Serialize, Deserialize)]` is saved and loaded like any other value,
//! and needs nothing from here. But some compact formats, postcard among them, discard the message
//! of every error. [`load`] keeps it.

use core::fmt;

use serde::Deserializer;

use crate::__private::snapshot::{Cause, Load};

/// Loads a machine as its `Deserialize` does, and keeps the cause of a failure.
///
/// # Errors
///
/// If the input is not a snapshot that this machine can be in.
// The message is inline because there may be no heap.
#[allow(clippy::result_large_err)]
pub fn load<'de, M: Load<'de>, D: Deserializer<'de>>(from: D) -> Result<M, Error<D::Error>> {
    with_cause(|cause| M::load(from, cause))
}

#[allow(clippy::result_large_err)]
pub(crate) fn with_cause<M, E>(
    load: impl FnOnce(&mut Cause) -> Result<M, E>,
) -> Result<M, Error<E>> {
    let mut cause = Cause::NONE;
    load(&mut cause).map_err(|format| Error { format, cause })
}

/// Why [`load`] failed. It displays the cause.
#[derive(Clone)]
pub struct Error<E> {
    format: E,
    cause: Cause,
}

impl<E> Error<E> {
    /// The format's own error.
    pub fn into_inner(self) -> E {
        self.format
    }
}

impl<E: fmt::Display> fmt::Display for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause.text() {
            "" => self.format.fmt(f),
            cause => f.write_str(cause),
        }
    }
}

impl<E: fmt::Debug> fmt::Debug for Error<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("cause", &self.cause.text())
            .field("format", &self.format)
            .finish()
    }
}

impl<E: fmt::Debug + fmt::Display> core::error::Error for Error<E> {}
