//! The transitions that the regions have chosen for one event, less those that conflict.

/// One lane's choice. States are numbered in written order, so a subtree is a range.
#[derive(Clone, Copy)]
struct Choice {
    lane: u16,
    outcome: u32,
    /// The subtree of the state that declares the transition.
    source: (u16, u16),
    /// The states that it would leave.
    leaves: (u16, u16),
}

/// The choices of up to `N` lanes, in the order that they were made.
pub struct Choices<const N: usize> {
    list: [Choice; N],
    len: usize,
    /// How many of them have had their turn.
    read: usize,
}

impl<const N: usize> Choices<N> {
    pub const NONE: Self = Self {
        list: [Choice {
            lane: 0,
            outcome: 0,
            source: (0, 0),
            leaves: (0, 0),
        }; N],
        len: 0,
        read: 0,
    };

    /// Adds a choice by SCXML's rule: of two that would leave the same state, the earlier wins,
    /// unless the later is declared inside the earlier one's state.
    #[inline]
    pub fn offer(&mut self, lane: u16, outcome: u32, source: (u16, u16), leaves: (u16, u16)) {
        let conflicts =
            |other: &Choice| leaves.0.max(other.leaves.0) < leaves.1.min(other.leaves.1);
        let inside = |other: &Choice| other.source.0 < source.0 && source.0 < other.source.1;
        if self.list[..self.len]
            .iter()
            .any(|other| conflicts(other) && !inside(other))
        {
            return;
        }
        let mut kept = 0;
        for at in 0..self.len {
            if !conflicts(&self.list[at]) {
                self.list[kept] = self.list[at];
                kept += 1;
            }
        }
        self.list[kept] = Choice {
            lane,
            outcome,
            source,
            leaves,
        };
        self.len = kept + 1;
    }

    /// Sets `outcome` to the next one in the order that they were chosen, if any is left.
    #[inline]
    pub fn next(&mut self, outcome: &mut u32) -> bool {
        let Some(choice) = self.list[..self.len].get(self.read) else {
            return false;
        };
        *outcome = choice.outcome;
        self.read += 1;
        true
    }

    /// The outcome that `lane` chose, or 0.
    #[inline]
    pub fn of_lane(&self, lane: u16) -> u32 {
        self.list[..self.len]
            .iter()
            .find(|choice| choice.lane == lane)
            .map_or(0, |choice| choice.outcome)
    }
}
