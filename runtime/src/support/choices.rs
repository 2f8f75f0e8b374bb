//! The transitions that the regions have chosen for one event, less those that conflict.

/// One lane's choice. States are numbered in written order, so a subtree is a range.
#[derive(Clone, Copy)]
pub struct Choice {
    lane: u16,
    outcome: u32,
    /// The subtree of the state that declares the transition.
    source: (u16, u16),
    /// The states that it would leave.
    leaves: (u16, u16),
}

impl Choice {
    pub const NONE: Self = Self {
        lane: 0,
        outcome: 0,
        source: (0, 0),
        leaves: (0, 0),
    };
}

/// The choices of the lanes, in the order that they were made. `L` is the room for them.
#[derive(Clone)]
pub struct Chosen<L> {
    list: L,
    len: usize,
    /// How many of them have had their turn.
    read: usize,
}

/// The choices of up to `N` lanes.
pub type Choices<const N: usize> = Chosen<[Choice; N]>;

impl<const N: usize> Choices<N> {
    pub const NONE: Self = Self::new([Choice::NONE; N]);
}

impl<L: AsRef<[Choice]> + AsMut<[Choice]>> Chosen<L> {
    pub const fn new(list: L) -> Self {
        Self {
            list,
            len: 0,
            read: 0,
        }
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.read = 0;
    }

    /// Adds a choice by SCXML's rule: of two that would leave the same state, the earlier wins,
    /// unless the later is declared inside the earlier one's state.
    #[inline]
    pub fn offer(&mut self, lane: u16, outcome: u32, source: (u16, u16), leaves: (u16, u16)) {
        let conflicts =
            |other: &Choice| leaves.0.max(other.leaves.0) < leaves.1.min(other.leaves.1);
        let inside = |other: &Choice| other.source.0 < source.0 && source.0 < other.source.1;
        if self.list.as_ref()[..self.len]
            .iter()
            .any(|other| conflicts(other) && !inside(other))
        {
            return;
        }
        let mut kept = 0;
        for at in 0..self.len {
            if !conflicts(&self.list.as_ref()[at]) {
                self.list.as_mut()[kept] = self.list.as_ref()[at];
                kept += 1;
            }
        }
        self.list.as_mut()[kept] = Choice {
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
        let Some(choice) = self.list.as_ref()[..self.len].get(self.read) else {
            return false;
        };
        *outcome = choice.outcome;
        self.read += 1;
        true
    }

    /// The outcome that `lane` chose, or 0.
    #[inline]
    pub fn of_lane(&self, lane: u16) -> u32 {
        self.list.as_ref()[..self.len]
            .iter()
            .find(|choice| choice.lane == lane)
            .map_or(0, |choice| choice.outcome)
    }
}
