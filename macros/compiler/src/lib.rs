//! The compiler behind `tickstate`.

pub mod diagnostic;
#[cfg(feature = "json")]
pub mod json;
pub mod limits;
pub mod model;
pub mod names;
pub mod source;
pub mod syntax;
#[cfg(feature = "json")]
pub mod xstate;
