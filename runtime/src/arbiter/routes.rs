//! The tables that the compiler makes for the arbiter.

use crate::graph::RequestKind;

/// What was declared about one request.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    pub kind: RequestKind,
    pub priority: i32,
    pub duration: u32,
    pub urgent: bool,
    /// The switch that it requests when it ends in a tagged state.
    pub exit: Option<u8>,
    pub cancels: &'a [u8],
    /// The lane that arbitrates it.
    pub lane: u16,
}

/// The next link toward every goal, from every state, in every subset.
///
/// `table` is little-endian `u16`s, by subset (none first), then state, then column. The columns
/// are the state's `then`, its way out of the subset, and one for each request.
#[derive(Clone, Copy, Debug)]
pub struct Routes<'a> {
    pub rules: &'a [Rule<'a>],
    pub states: usize,
    pub table: &'a [u8],
}

/// No link leads there.
pub(super) const NONE: u16 = u16::MAX;
/// The state is a goal.
pub(super) const HERE: u16 = u16::MAX - 1;

/// The part of the table for one state in one subset.
#[derive(Clone, Copy)]
pub(super) struct Row<'a>(&'a [u8]);

impl<'a> Routes<'a> {
    #[inline]
    pub(super) fn row(&self, subset: usize, state: usize) -> Row<'a> {
        let width = 2 * (2 + self.rules.len());
        Row(&self.table[(subset * self.states + state) * width..][..width])
    }
}

impl Row<'_> {
    #[inline]
    fn column(self, column: usize) -> u16 {
        u16::from_le_bytes([self.0[2 * column], self.0[2 * column + 1]])
    }

    #[inline]
    pub(super) fn then(self) -> u16 {
        self.column(0)
    }

    #[inline]
    pub(super) fn escape(self) -> u16 {
        self.column(1)
    }

    #[inline]
    pub(super) fn toward(self, request: u8) -> u16 {
        self.column(2 + usize::from(request))
    }
}
