//! The order in which `tick_all` visits a crowd.
//!
//! In a crowd of mixed states, the processor mispredicts the branch on the state for nearly every
//! machine. Visiting the machines of one state together costs one misprediction per state instead.

/// A predictor learns a crowd smaller than this by heart, and grouping then only adds work.
pub const LARGE_CROWD: usize = 512;

/// Ends a list. It is past the end of every block, so the bounds check is also the loop's test.
const END: u16 = u16::MAX;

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

/// Calls `tick` once for each machine, with machines of the same `key` close together, so that
/// the processor predicts the branch on the state. Every key is below `KEYS`.
#[inline(always)]
pub fn tick_grouped<M, const KEYS: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    tick: impl FnMut(usize, &mut M),
) {
    if KEYS <= 32 {
        in_blocks::<M, KEYS, 1024>(machines, key, tick);
    } else {
        // Groups must be long to pay, so more states need a larger block, though it fits the
        // cache less well.
        in_blocks::<M, KEYS, 4096>(machines, key, tick);
    }
}

/// Threads each block's machines into one list per key, and walks the lists.
#[inline(always)]
fn in_blocks<M, const KEYS: usize, const BLOCK: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    mut tick: impl FnMut(usize, &mut M),
) {
    let mut links = [END; BLOCK];
    let mut end = 0;
    while end < machines.len() {
        let first = end;
        end = machines.len().min(first.saturating_add(BLOCK));
        if !is_mixed(&machines[first..end], &key) {
            // With this form of loop, the optimiser drops the bounds checks on `#[each]` slices.
            #[expect(clippy::needless_range_loop)]
            for index in first..end {
                tick(index, &mut machines[index]);
            }
            continue;
        }
        let block = &mut machines[first..end];
        let mut heads = [END; KEYS];
        for (at, (machine, link)) in block.iter().zip(&mut links).enumerate().rev() {
            *link = core::mem::replace(&mut heads[key(machine)], at as u16);
        }
        for head in heads {
            let mut at = usize::from(head);
            while let Some(machine) = block.get_mut(at) {
                let next = usize::from(links[at]);
                tick(first + at, machine);
                at = next;
            }
        }
    }
}

/// Whether a sample from the middle of `block` changes key often enough for grouping to pay.
#[inline(always)]
fn is_mixed<M>(block: &[M], key: impl Fn(&M) -> usize) -> bool {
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

    /// The order in which a crowd with these keys is ticked. Each tick changes its machine's key.
    fn order<const KEYS: usize>(keys: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut machines: Vec<_> = keys.enumerate().collect();
        let mut order = Vec::new();
        tick_grouped::<_, KEYS>(
            &mut machines,
            |&(_, key)| key,
            |index, (own_index, key)| {
                assert_eq!(index, *own_index);
                *key = (*key + 1) % KEYS;
                order.push(index);
            },
        );
        order
    }

    #[test]
    fn every_machine_is_ticked_once_whatever_the_length() {
        for len in [0, 1, 511, 512, 1023, 1024, 1025, 1074, 4096, 4097, 9000] {
            let few = order::<5>((0..len).map(|at| at * at % 5));
            let many = order::<300>((0..len).map(|at| at * 7 % 300));
            for mut order in [few, many] {
                order.sort_unstable();
                assert!(order.into_iter().eq(0..len), "{len} machines");
            }
        }
    }

    #[test]
    fn a_mixed_block_is_grouped_and_a_block_of_long_runs_is_not() {
        let mixed = (0..1024).map(|at| at % 2);
        let runs = (0..1024).map(|at| at / 100 % 2);
        let evens_then_odds = (0..1024).step_by(2).chain((1..1024).step_by(2));
        let expected = evens_then_odds.chain(1024..2048);
        assert!(order::<2>(mixed.chain(runs)).into_iter().eq(expected));
    }
}
