//! Live machines: a whole chart, read at run time, and the interpreter's host that runs it.
//!
//! `link` turns a chart into a [`Chart`](chart::Chart): the compiler's steps, and the place of each piece of
//! data. A machine's [`Storage`](storage::Storage) is two arrays. *Words* are numbers, such as the active child of a
//! state, and *cells* hold fields and times. All Rust is reached as a [`Piece`](op::Piece) that the macro has
//! compiled, so a chart can run nothing else.

#![allow(missing_docs)]

mod ask;
mod carry;
mod catalogue;
mod chart;
mod commit;
mod evaluate;
#[cfg(feature = "inspect")]
mod inspect;
mod link;
mod machine;
mod op;
mod plain;
mod run;
#[cfg(feature = "serde")]
mod snapshot;
mod storage;
mod switch;
mod work;

pub use plain::{Plain, Takes};

/// What `tickstate run` calls, so that it works a file out as a live machine does.
pub mod playing {
    pub use super::evaluate::{builtin, calculate};
    pub use super::link::rule_of;
    pub use crate::reload::link::condition::op;
}

/// What generated code calls.
pub mod support {
    pub use tickstate_compiler::live::Written;

    pub use super::catalogue::{Catalogue, Class, Compiled, Events, KnownField, KnownPiece};
    pub use super::chart::{Chart, Shared};
    pub use super::machine::{Live, Start};
    pub use super::op::Piece;
    pub use super::plain::{Items, Unchecked, is_true, text};
    pub use super::run::Ask;
    #[cfg(feature = "serde")]
    pub use super::snapshot::{Loads, Saved, SavedNames, Saves};
    pub use super::storage::{Cell, Storage};
    pub use super::work::Work;
    pub use tickstate_compiler::interpret::CUT;
}
