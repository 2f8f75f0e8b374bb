//! The JSON front end: from a file's bytes to a [`Body`](crate::syntax::Body).
//!
//! [`file`](mod@file) decodes the bytes and [`document`] reads the JSON. Neither knows about
//! machines, so other notations use them too.

pub mod document;
pub mod file;

pub use file::load;
