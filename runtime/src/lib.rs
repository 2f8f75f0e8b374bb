//! State machines and statecharts that compile to a plain `match`.
//!
//! [`state_machine!`] is the whole entry point. The other items here are what its generated code
//! returns and accepts.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "animation")]
extern crate std;

pub mod animation;
#[allow(missing_docs)]
mod arbiter;
pub mod graph;
mod observer;
mod state;
mod step;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use arbiter::Status;
pub use graph::Graph;
pub use observer::Observer;
pub use state::UnknownName;
pub use step::{ActionStep, Actions, IntoActions, Step};

/// Compiles machines to enums and a static `match`.
#[macro_export]
macro_rules! state_machine {
    // Passing `$crate` lets the dependency be renamed, and this macro be re-exported.
    ($($machines:tt)*) => {
        $crate::__private::compile! { $crate $($machines)* }
    };
}
