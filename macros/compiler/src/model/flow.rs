//! Whether a piece of the user's code can fail, and whether it can await.

use std::ops::BitOr;

use super::{Choice, Cond, Delay, Effect, Model, Piece};

/// What some code may do besides running to its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    /// It may end with the machine's error type.
    pub fails: bool,
    /// It may wait for a future.
    pub awaits: bool,
}

impl Flow {
    /// Code that does neither.
    pub const PLAIN: Self = Self {
        fails: false,
        awaits: false,
    };

    /// The flow of all the pieces that `each` visits.
    pub fn of_pieces(each: impl FnOnce(&mut dyn FnMut(Piece<'_>))) -> Self {
        let mut flow = Self::PLAIN;
        each(&mut |piece| {
            if let Piece::Code(code) = piece {
                flow = flow | code.flow;
            }
        });
        flow
    }
}

impl BitOr for Flow {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            fails: self.fails || other.fails,
            awaits: self.awaits || other.awaits,
        }
    }
}

impl FromIterator<Flow> for Flow {
    fn from_iter<I: IntoIterator<Item = Flow>>(flows: I) -> Self {
        flows.into_iter().fold(Self::PLAIN, Self::bitor)
    }
}

impl Cond {
    pub fn flow(&self) -> Flow {
        Flow::of_pieces(|visit| self.each_piece(visit))
    }
}

impl Effect {
    pub fn flow(&self) -> Flow {
        Flow::of_pieces(|visit| self.each_piece(visit))
    }
}

impl Delay {
    pub fn flow(&self) -> Flow {
        Flow::of_pieces(|visit| self.each_piece(visit))
    }
}

impl Choice {
    pub fn flow(&self) -> Flow {
        Flow::of_pieces(|visit| self.numbers().for_each(|number| number.each_piece(visit)))
    }
}

impl Model {
    /// What the machine's code is allowed to do, and what its public calls therefore may.
    pub fn flow(&self) -> Flow {
        Flow {
            fails: self.error.is_some(),
            awaits: self.header.is_async,
        }
    }
}
