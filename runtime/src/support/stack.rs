//! The states that a machine has suspended.

use core::ops::Range;

use super::impossible;

/// Up to `N` levels, oldest first. Each is what was active below the stack's owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stack<T, const N: usize> {
    /// The empty places are at the end. The states' own tag tells which they are, so no count is kept.
    pub(super) levels: [Option<T>; N],
}

impl<T, const N: usize> Stack<T, N> {
    pub const EMPTY: Self = Self {
        levels: [const { None }; N],
    };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.levels[0].is_none()
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.levels[N - 1].is_none()
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.levels.partition_point(Option::is_some)
    }

    /// Adds a level, for which there is room.
    #[inline]
    pub fn push(&mut self, states: T) {
        if let Some(level) = self.levels.iter_mut().find(|it| it.is_none()) {
            *level = Some(states);
        }
    }

    /// Takes off the last level, which is there.
    #[inline]
    pub fn pop(&mut self) -> T {
        let last = self.levels.iter_mut().rfind(|it| it.is_some());
        last.and_then(Option::take).unwrap_or_else(|| impossible())
    }

    #[inline]
    pub fn last(&self) -> Option<&T> {
        self.levels.iter().rev().find_map(Option::as_ref)
    }

    /// Exchanges a level with the active states.
    #[inline]
    pub fn swap(&mut self, level: usize, active: &mut T) {
        if let Some(states) = &mut self.levels[level] {
            core::mem::swap(states, active);
        }
    }

    /// The `active` states for 0, and otherwise the level with that number, counted from 1.
    pub fn level<'a>(&'a self, active: &'a T, number: usize) -> Option<&'a T> {
        number
            .checked_sub(1)
            .map_or(Some(active), |level| self.levels[level].as_ref())
    }
}

/// Where a stack is in its machine.
///
/// Suspended states are found by their *place*, a number with a digit for each stack around them. A digit
/// is 0 for the active states below that stack's owner, and otherwise the number of a level.
pub struct Shape {
    pub owner: usize,
    /// The index after the owner's last descendant.
    pub end: usize,
    pub room: usize,
    /// What a 1 in its digit is worth.
    pub stride: usize,
}

/// Tells whether a state is there at a place.
type IsAt<'a> = &'a dyn Fn(usize, usize) -> bool;

impl Shape {
    /// The states that it can hold.
    pub fn below(&self) -> Range<usize> {
        self.owner + 1..self.end
    }

    /// The place of each level, oldest first, where the owner is at `place`.
    pub fn levels(
        &self,
        place: usize,
        is_at: impl Fn(usize, usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let places = (1..=self.room).map(move |number| place + number * self.stride);
        places.take_while(move |&place| self.below().any(|state| is_at(state, place)))
    }
}

/// Calls `visit` with the owner, the level and the index of each suspended state.
pub fn each_suspended(
    stacks: &[Shape],
    is_at: IsAt<'_>,
    visit: &mut dyn FnMut(usize, usize, usize),
) {
    visit_within(stacks, &(0..usize::MAX), 0, is_at, visit);
}

fn visit_within(
    stacks: &[Shape],
    states: &Range<usize>,
    place: usize,
    is_at: IsAt<'_>,
    visit: &mut dyn FnMut(usize, usize, usize),
) {
    for stack in stacks.iter().filter(|it| states.contains(&it.owner)) {
        for (level, place) in stack.levels(place, is_at).enumerate() {
            for state in stack.below().filter(|&state| is_at(state, place)) {
                visit(stack.owner, level, state);
            }
            visit_within(stacks, &stack.below(), place, is_at, visit);
        }
    }
}
