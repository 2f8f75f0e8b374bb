//! Which seeds a build compiles.

use std::env;
use std::ops::Range;

/// The variable that holds the first seed.
pub const SEED: &str = "TICKSTATE_SEED";
/// The variable that holds the number of machines.
pub const MACHINES: &str = "TICKSTATE_MACHINES";
/// The variable that, when set, makes every machine save and load, and not just a share.
pub const SAVE_ALL: &str = "TICKSTATE_SAVE_ALL";
/// The variable that, when set, compiles every machine with the passes and without, and not just a
/// share.
pub const BOTH_MODES: &str = "TICKSTATE_BOTH_MODES";
/// The number of machines that run by default.
const SIZE: u64 = 360;

/// The seeds that the environment asks for.
pub fn seeds() -> Range<u64> {
    let number = |name, default| match env::var(name) {
        Ok(text) => (text.parse()).unwrap_or_else(|_| panic!("{name} must be a whole number")),
        Err(_) => default,
    };
    let first: u64 = number(SEED, 0);
    first..first.saturating_add(number(MACHINES, SIZE))
}

/// Whether these are the seeds that are known to exercise everything. Others may well miss a
/// rare feature, and that is no fault.
pub fn is_default() -> bool {
    seeds() == (0..SIZE)
}

/// Whether the machine with this seed gets serde's derives, which are slow to compile.
pub(crate) fn is_saved(seed: u64) -> bool {
    seed % 13 == 1
        || is_game(seed) && seed.is_multiple_of(4)
        || seed % 20 == 7
        || env::var_os(SAVE_ALL).is_some()
}

/// Whether the statechart with this seed is written as an XState chart.
pub(crate) fn is_imported(seed: u64) -> bool {
    seed % 10 == 7 && !is_game(seed)
}

/// Whether the machine with this seed is live.
pub(crate) fn is_live(seed: u64) -> bool {
    seed % 10 == 5 || seed.is_multiple_of(10) && is_game(seed)
}

/// Whether the machine with this seed may have what games need: uses, stacks, cooldowns and choices.
pub(crate) fn is_game(seed: u64) -> bool {
    seed / 100 % 4 == 3
}

/// Whether the machine with this seed may have what drivers need: errors, `async`, `defer` and the rest.
pub(crate) fn is_driver(seed: u64) -> bool {
    seed % 2 == 1 && !is_imported(seed) || seed % 20 == 2
}

/// Whether the machine with this seed has timers, and none of what would keep it awake in a crowd.
pub(crate) fn is_sleepy(seed: u64) -> bool {
    seed % 11 == 4
}

/// Whether the machine with this seed gets what the feature `verify` adds.
pub(crate) fn has_test_tools(seed: u64) -> bool {
    seed % 17 < 3
}

/// Whether the machine with this seed is also compiled with no passes.
pub(crate) fn has_both_modes(seed: u64) -> bool {
    seed % 7 < 2 || env::var_os(BOTH_MODES).is_some()
}

/// A share of the seeds. Each is one test program, so that they compile side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    /// Half of the statecharts.
    ChartsA,
    /// The other half.
    ChartsB,
    /// Graphs of links, with requests.
    Arbiters,
    /// Statecharts with what games need.
    Games,
}

impl Group {
    /// Every group.
    pub const ALL: [Self; 4] = [Self::ChartsA, Self::ChartsB, Self::Arbiters, Self::Games];

    /// The group of a seed.
    pub fn of(seed: u64) -> Self {
        if is_game(seed) {
            Self::Games
        } else {
            Self::ALL[(seed % 3) as usize]
        }
    }
}
