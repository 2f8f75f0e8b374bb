//! Files read at run time: what the generated `NameRules` and `NameChart` return.
//!
//! `include "robot.json" reloadable;` makes `RobotRules`, with `load`, `parse` and `watch`, and gives
//! the machine `tick_with`, `handle_with`, `start_with` and `next_deadline_with`.
//!
//! `include "robot.json" live;` makes `RobotChart`, with the same three functions, and `RobotLive`, a
//! machine that follows a chart.

pub(crate) mod bound;
mod host;
pub(crate) mod link;
pub(crate) mod load;
mod program;
mod run;
pub(crate) mod shape;
mod watch;

pub use load::{Error, Loadable};
pub use watch::Watcher;

/// What generated code calls.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod support {
    pub use std::path::Path;

    pub use super::bound::Constant;
    pub use super::host::{Code, Host};
    pub use super::load::{Compiled, Read, Shared, Source, compiled};
    pub use super::program::{Fill, List, Program, Ruled, Scope, Start};
    pub use super::run::{Run, code, deadline};
    pub use super::shape::{Kind, Lacking, Of, Peek, Shape, Traits};
    pub use super::watch::watch;
}
