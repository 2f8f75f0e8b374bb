//! Rules read at run time: what the generated `NameRules` returns.
//!
//! `include "robot.json" reloadable;` makes `RobotRules`, with `load`, `parse` and `watch`, and gives
//! the machine `tick_with`, `handle_with`, `start_with` and `next_deadline_with`.

mod bound;
mod host;
mod interpret;
mod link;
mod load;
mod program;
mod shape;
mod watch;

pub use load::Error;
pub use watch::Watcher;

/// What generated code calls.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod support {
    pub use std::path::Path;

    pub use super::bound::Constant;
    pub use super::host::{Code, Host};
    pub use super::interpret::{Interpreter, code, deadline};
    pub use super::load::{Compiled, Shared};
    pub use super::program::{Fill, List, Program, Ruled, Scope, Start};
    pub use super::shape::{Kind, Lacking, Of, Peek, Shape, Traits};
}
