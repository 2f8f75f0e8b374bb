//! The JSON front end: from a file's bytes to a [`Body`](crate::syntax::Body).
//!
//! [`file`](mod@file) decodes the bytes and [`document`] reads the JSON. Neither knows about
//! machines, so other notations use them too. [`read`] knows tickstate's own format.

pub mod document;
pub mod file;
mod reader;

pub use file::load;
pub use reader::read;

/// The JSON Schema of the format that [`read`] takes.
pub const SCHEMA: &str = include_str!("machine.schema.json");
