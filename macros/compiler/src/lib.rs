//! The compiler behind `tickstate`.

pub mod diagnostic;
pub mod limits;
pub mod model;
pub mod names;
pub mod source;
pub mod syntax;
