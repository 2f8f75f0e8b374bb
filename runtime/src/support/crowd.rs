//! The order in which `tick_all` visits a crowd.
//!
//! In a crowd of mixed states, the processor mispredicts the branch on the state for nearly every
//! machine. Visiting the machines of one state together costs one misprediction per state instead.

/// A predictor learns a crowd smaller than this by heart, and grouping then only adds work.
pub const LARGE_CROWD: usize = 512;

/// Ends a list. It is past the end of every block, so the bounds check is also the loop's test.
const END: u32 = u32::MAX;

/// Refuses a `#[each]` slice that has not one item per machine.
#[inline]
#[track_caller]
pub fn check_len(parameter: &str, items: usize, machines: usize) {
    if items != machines {
        unequal(parameter, items, machines);
    }
}

/// Apart, so that a call that passes does not prepare the message.
#[cold]
#[inline(never)]
#[track_caller]
fn unequal(parameter: &str, items: usize, machines: usize) -> ! {
    panic!("tick_all: `{parameter}` has {items} items for {machines} machines")
}

/// The end of the block that starts at `first`.
#[inline(always)]
pub fn block_end<const BLOCK: usize>(first: usize, machines: usize) -> usize {
    machines.min(first.saturating_add(BLOCK))
}

/// A block of up to `BLOCK` machines, threaded into one list for each key below `KEYS`.
pub struct Lists<const KEYS: usize, const BLOCK: usize> {
    // As `u16`, these take twice the time to write.
    heads: [u32; KEYS],
    links: [u32; BLOCK],
}

impl<const KEYS: usize, const BLOCK: usize> Lists<KEYS, BLOCK> {
    pub const EMPTY: Self = Self {
        heads: [0; KEYS],
        links: [0; BLOCK],
    };

    /// The lists of `block`.
    #[inline(always)]
    pub fn thread<M>(&mut self, block: &[M], key: impl Fn(&M) -> usize) -> Unwalked<'_> {
        self.heads = [END; KEYS];
        // Forwards, which the processor prefetches best. Each list then runs backwards.
        for (at, (machine, link)) in block.iter().zip(&mut self.links).enumerate() {
            *link = core::mem::replace(&mut self.heads[key(machine)], at as u32);
        }
        Unwalked {
            heads: self.heads.iter().enumerate(),
            links: &self.links,
        }
    }
}

/// The lists that are still to be walked. As an iterator, it would make rustc load every iterator
/// of `core` to check a machine.
pub struct Unwalked<'a> {
    heads: core::iter::Enumerate<core::slice::Iter<'a, u32>>,
    links: &'a [u32],
}

impl<'a> Unwalked<'a> {
    /// The next list that has machines, with its key.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(usize, List<'a>)> {
        let (key, &head) = self.heads.find(|&(_, &head)| head != END)?;
        Some((
            key,
            List {
                head,
                links: self.links,
            },
        ))
    }
}

/// The machines of a block that had one key.
#[derive(Clone, Copy)]
pub struct List<'a> {
    head: u32,
    links: &'a [u32],
}

impl List<'_> {
    /// Calls `tick` with each of them and its index.
    #[inline(always)]
    pub fn walk<M>(self, block: &mut [M], mut tick: impl FnMut(usize, &mut M)) {
        let (links, mut at) = (&self.links[..block.len()], self.head as usize);
        while let Some(machine) = block.get_mut(at) {
            let next = links[at] as usize;
            tick(at, machine);
            at = next;
        }
    }
}

/// Whether a sample from the middle of `block` changes key often enough for grouping to pay.
#[inline(always)]
pub fn is_mixed<M>(block: &[M], key: impl Fn(&M) -> usize) -> bool {
    const PAIRS: usize = 24;
    block[block.len() / 2..]
        .first_chunk::<{ PAIRS + 1 }>()
        .is_some_and(|sample| {
            let pairs = sample.windows(2);
            pairs.filter(|pair| key(&pair[0]) != key(&pair[1])).count() > PAIRS / 5
        })
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    use super::*;

    /// The keys and indices that the lists of a block give. Each visit changes its machine's key.
    fn walked<const KEYS: usize>(
        lists: &mut Lists<KEYS, 64>,
        block: &mut [usize],
    ) -> Vec<(usize, usize)> {
        let mut order = Vec::new();
        let mut lists = lists.thread(block, |&key| key);
        while let Some((key, list)) = lists.take() {
            list.walk(block, |index, machine| {
                *machine = (*machine + 1) % KEYS;
                order.push((key, index));
            });
        }
        order
    }

    #[test]
    fn every_machine_is_visited_once_under_the_key_that_it_had() {
        let mut lists = Lists::<5, 64>::EMPTY;
        for len in [64, 0, 1, 63, 7] {
            let mut block: Vec<usize> = (0..len).map(|at| at * at % 5).collect();
            let mut expected: Vec<_> = block.iter().copied().zip(0..).collect();
            expected.sort_by_key(|&(key, index)| (key, core::cmp::Reverse(index)));
            assert_eq!(walked(&mut lists, &mut block), expected);
        }
    }

    #[test]
    fn long_runs_and_short_blocks_are_not_worth_grouping() {
        let mixed = |len, run| is_mixed(&(0..len).collect::<Vec<usize>>(), |at| at / run % 2);
        assert!(mixed(1024, 1));
        assert!(!mixed(1024, 100));
        assert!(!mixed(30, 1));
    }
}
