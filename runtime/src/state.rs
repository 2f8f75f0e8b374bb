//! The error of the generated `FromStr` implementations.

use core::fmt;

/// The text given to `parse` names no variant of a machine's enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName {
    pub(crate) of: &'static str,
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not the name of a `{}`", self.of)
    }
}

impl core::error::Error for UnknownName {}
