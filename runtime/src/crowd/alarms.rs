//! When each sleeper falls due.
//!
//! It is a binary heap that knows where each sleeper is in it. `BinaryHeap` cannot take out one that is
//! woken early, and would grow for as long as that goes on.

use alloc::vec::Vec;

use super::make_room;

/// The position of a machine that has no alarm.
const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub struct Alarms {
    /// A time and the index of a machine. None is earlier than its parent.
    heap: Vec<(u128, u32)>,
    /// For each machine, its position in the heap.
    positions: Vec<u32>,
}

impl Alarms {
    pub const EMPTY: Self = Self {
        heap: Vec::new(),
        positions: Vec::new(),
    };

    pub fn make_room(&mut self, machines: usize) {
        make_room(&mut self.heap, machines);
        make_room(&mut self.positions, machines);
    }

    pub fn add_place(&mut self) {
        self.positions.push(NONE);
    }

    /// Gives an alarm to a machine that has none.
    pub fn set(&mut self, index: usize, time: u128) {
        let alarm: (u128, u32) = (time, index as u32);
        self.heap.push(alarm);
        self.rise(self.heap.len() - 1, alarm);
    }

    /// Takes away a machine's alarm, if it has one.
    pub fn clear(&mut self, index: usize) {
        let mut gap: usize = core::mem::replace(&mut self.positions[index], NONE) as usize;
        if gap == NONE as usize {
            return;
        }
        let Some(last) = self.heap.pop().filter(|_| gap < self.heap.len()) else {
            return;
        };
        // The gap sinks to the bottom, and the last alarm rises from there.
        while let Some(left) = self.heap.get(2 * gap + 1) {
            let right = self.heap.get(2 * gap + 2);
            let child: usize = 2 * gap + 1 + usize::from(right.is_some_and(|it| it.0 < left.0));
            self.put(gap, self.heap[child]);
            gap = child;
        }
        self.rise(gap, last);
    }

    /// The machine with the earliest alarm, if that is no later than `time`.
    #[inline]
    pub fn due_by(&self, time: u128) -> Option<usize> {
        let first = self.heap.first().filter(|it| it.0 <= time);
        first.map(|it| it.1 as usize)
    }

    fn rise(&mut self, mut gap: usize, alarm: (u128, u32)) {
        while gap > 0 && alarm.0 < self.heap[(gap - 1) / 2].0 {
            self.put(gap, self.heap[(gap - 1) / 2]);
            gap = (gap - 1) / 2;
        }
        self.put(gap, alarm);
    }

    fn put(&mut self, position: usize, alarm: (u128, u32)) {
        self.heap[position] = alarm;
        self.positions[alarm.1 as usize] = position as u32;
    }
}
