//! The notations. Each reads its input into the `syntax` tree.

pub mod block;
#[cfg(feature = "json")]
pub mod json;
#[cfg(feature = "json")]
pub mod xstate;
