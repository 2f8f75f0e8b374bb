//! Random machines, and a slow interpreter that says what they must do.
//!
//! A seed gives a chart. [`mod@print`] writes it as a call of the real macro, and
//! [`compare`] runs the compiled result beside the interpreter. `docs/testing.md` has the method.

pub mod batch;
mod chart;
pub mod compare;
pub mod coverage;
mod generate;
mod interpret;
pub mod print;
pub mod world;
