//! The order in which `tick_all` visits a crowd.

/// Refuses a `#[each]` slice that has not one item per machine.
#[inline]
#[track_caller]
pub fn check_len(parameter: &str, items: usize, machines: usize) {
    assert!(
        items == machines,
        "tick_all: `{parameter}` has {items} items for {machines} machines"
    );
}

/// Calls `tick` once for each machine, with machines of the same `key` close together, so that
/// the processor predicts the branch on the state. Every key is below `KEYS`.
#[inline(always)]
pub fn tick_grouped<M, const KEYS: usize>(
    machines: &mut [M],
    key: impl Fn(&M) -> usize,
    mut tick: impl FnMut(usize, &mut M),
) {
    for (block, machines) in machines.chunks_mut(64).enumerate() {
        let mut masks = [0_u64; KEYS];
        for (at, machine) in machines.iter().enumerate() {
            masks[key(machine)] |= 1 << at;
        }
        for mut mask in masks {
            while mask != 0 {
                let at = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                tick(block * 64 + at, &mut machines[at]);
            }
        }
    }
}
