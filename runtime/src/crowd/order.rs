//! The order in which a crowd visits the machines that are awake.
//!
//! It goes block by block, so that the machines and the caller's data for them stay in the cache.
//! In a block it goes state by state, so that the processor predicts the branch on the state.

use alloc::vec::Vec;

use super::make_room;

/// The places in a block.
pub const BLOCK: usize = 1024;

/// States whose numbers differ by this many share a group, which costs only time.
const GROUPS: usize = (1 << u16::BITS) / BLOCK;

/// With so many entries to merge, it is quicker to sort the whole block by counting.
const MANY: usize = 64;

/// A group and a place in a block, which sort in that order.
type Entry = u16;

#[inline(always)]
fn entry(group: usize, index: usize) -> Entry {
    (group % GROUPS * BLOCK + index % BLOCK) as Entry
}

#[derive(Clone)]
pub struct Order {
    /// Each block has as many of these as it has places, and uses the first ones.
    entries: Vec<Entry>,
    blocks: Vec<Block>,
    /// For each place, whether it has an entry.
    is_listed: Vec<bool>,
    /// Room to work on one block.
    scratch: Vec<u16>,
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// How many entries it uses.
    len: u16,
    /// How many of them are in order. The others have been added since the last visit.
    sorted: u16,
}

impl Order {
    pub const EMPTY: Self = Self {
        entries: Vec::new(),
        blocks: Vec::new(),
        is_listed: Vec::new(),
        scratch: Vec::new(),
    };

    pub fn make_room(&mut self, machines: usize) {
        make_room(&mut self.entries, machines);
        make_room(&mut self.blocks, machines.div_ceil(BLOCK));
        make_room(&mut self.is_listed, machines);
        make_room(&mut self.scratch, machines.min(BLOCK));
    }

    pub fn add_place(&mut self) {
        self.entries.push(0);
        self.is_listed.push(false);
        let blocks: usize = self.entries.len().div_ceil(BLOCK);
        self.blocks.resize(blocks, Block::default());
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.is_listed[index]
    }

    /// Makes the next visit take in a place, if it does not already.
    #[inline]
    pub fn add(&mut self, index: usize, group: usize) {
        if !core::mem::replace(&mut self.is_listed[index], true) {
            let block: &mut Block = &mut self.blocks[index / BLOCK];
            self.entries[index / BLOCK * BLOCK + usize::from(block.len)] = entry(group, index);
            block.len += 1;
        }
    }

    /// Calls `visit` with each listed place of a block, counted from the block's first. That gives the
    /// group in which the place now belongs, if any. The result is whether [`Self::regroup`] has work to
    /// do. No entry moves until then, so `visit` may panic.
    #[inline(always)]
    pub fn visit(&mut self, block: usize, mut visit: impl FnMut(usize) -> Option<usize>) -> bool {
        self.sort(block);
        self.scratch.clear();
        let entries: &[Entry] = &self.entries[block * BLOCK..][..self.blocks[block].len.into()];
        for (position, &listed) in entries.iter().enumerate() {
            let (group, place) = (usize::from(listed) / BLOCK, usize::from(listed) % BLOCK);
            if visit(place).is_none_or(|now| now % GROUPS != group) {
                crate::__private::rarely();
                self.scratch.push(position as u16);
            }
        }
        !self.scratch.is_empty()
    }

    /// Takes out the entries that the last visit found to be wrong. `group_of` is given the index of each, and
    /// tells the group in which to list it again, if any.
    pub fn regroup(&mut self, block: usize, mut group_of: impl FnMut(usize) -> Option<usize>) {
        let first: usize = block * BLOCK;
        let entries: &mut [Entry] = &mut self.entries[first..][..self.blocks[block].len.into()];
        let mut kept: usize = self.scratch[0].into();
        for at in 0..self.scratch.len() {
            let position: usize = self.scratch[at].into();
            let next: usize = self
                .scratch
                .get(at + 1)
                .map_or(entries.len(), |&it| it.into());
            self.scratch[at] = entries[position];
            entries.copy_within(position + 1..next, kept);
            kept += next - position - 1;
        }
        let len: u16 = kept as u16;
        self.blocks[block] = Block { len, sorted: len };
        for at in 0..self.scratch.len() {
            let index: usize = first + usize::from(self.scratch[at]) % BLOCK;
            self.is_listed[index] = false;
            if let Some(group) = group_of(index) {
                self.add(index, group);
            }
        }
        self.sort(block);
    }

    /// Merges the entries that have been added into those that are in order.
    fn sort(&mut self, block: usize) {
        let Block { len, sorted } = &mut self.blocks[block];
        let entries: &mut [Entry] = &mut self.entries[block * BLOCK..][..usize::from(*len)];
        let mut end: usize = core::mem::replace(sorted, *len).into();
        match entries.len() - end {
            0 => return,
            MANY.. => return sort_by_counting(entries),
            _ => {}
        }
        self.scratch.clear();
        self.scratch.extend_from_slice(&entries[end..]);
        self.scratch.sort_unstable();
        for (before, &added) in self.scratch.iter().enumerate().rev() {
            let position: usize = entries[..end].partition_point(|&it| it < added);
            entries.copy_within(position..end, position + before + 1);
            entries[position + before] = added;
            end = position;
        }
    }
}

fn sort_by_counting(entries: &mut [Entry]) {
    const UNLISTED: u8 = GROUPS as u8;
    let mut groups: [u8; BLOCK] = [UNLISTED; BLOCK];
    let mut starts: [u16; GROUPS] = [0; GROUPS];
    for listed in entries.iter().map(|&it| usize::from(it)) {
        groups[listed % BLOCK] = (listed / BLOCK) as u8;
        starts[listed / BLOCK] += 1;
    }
    let mut total: u16 = 0;
    for start in &mut starts {
        (*start, total) = (total, total + *start);
    }
    for (place, &group) in groups.iter().enumerate() {
        if let Some(next) = starts.get_mut(usize::from(group)) {
            entries[usize::from(*next)] = entry(group.into(), place);
            *next += 1;
        }
    }
}
