//! The ratios that the project holds itself to.

use self::Bound::{AtMost, Counted, Faster, Level, Open};
use crate::measure::builds;
use crate::workloads::robot::engines::{MARKERS, PLUGIN};
use crate::workloads::robot::sharing::ANY_ORDER;
use crate::workloads::robot::{BOXED, IN_BEVY, LIVE, RULES, TABLES, WALKER};
use crate::workloads::{FILE, HAND, IN_CROWD, OURS, arbiter, chart, used};

/// What counts as the cost of hand-written code.
pub const LEVEL: f64 = 1.02;

/// The most instructions of a machine that mixes features, over those of its twin. Their geometric
/// mean is held to [`LEVEL`].
pub const MIXED: f64 = 1.15;

/// The most flash of a driver, over that of the one by hand.
pub const FLASH: f64 = 1.15;

#[derive(Clone, Copy)]
pub enum Bound {
    /// It takes at most [`LEVEL`] of the other's time, and of its instructions.
    Level,
    /// It takes at most this share of the other's time.
    AtMost(f64),
    /// It takes at most this share of the other's instructions.
    Counted(f64),
    /// It is at least this many times faster than the other.
    Faster(f64),
    /// It is only reported.
    Open,
}

/// A workload, the variant that is judged, the one that it is compared with, and the bound.
pub type Target = (&'static str, &'static str, &'static str, Bound);

/// Those of the plugin for Bevy.
pub const BEVY: &[Target] = &[
    (IN_BEVY, PLUGIN, HAND, AtMost(1.10)),
    (IN_BEVY, MARKERS, "seldom_state", Faster(10.0)),
];

pub const TARGETS: &[Target] = &[
    ("tick-robot", OURS, HAND, Level),
    ("tick-robot", FILE, HAND, Level),
    ("tick-robot", RULES, FILE, AtMost(3.0)),
    ("tick-robot", RULES, WALKER, Faster(15.0)),
    ("tick-robot", LIVE, FILE, AtMost(3.0)),
    ("robots-engines", LIVE, "seldom_state", Faster(25.0)),
    ("load-chart", chart::LOAD, chart::PARSE, AtMost(10.0)),
    ("tick-nested", OURS, HAND, Level),
    ("tick-parallel", OURS, HAND, Level),
    ("tick-used", used::USED, used::IN_PLACE, Counted(1.0)),
    ("handle-flat", OURS, HAND, Level),
    ("handle-flat", FILE, HAND, Level),
    ("handle-nested", OURS, HAND, Level),
    ("handle-nested", OURS, "nested `match`", AtMost(0.85)),
    ("handle-nested", OURS, "statig", Faster(2.5)),
    ("handle-parallel", OURS, HAND, Level),
    ("handle-fallible", OURS, HAND, Counted(1.05)),
    ("handle-async", OURS, HAND, Counted(1.10)),
    ("handle-async", OURS, "statig", Faster(1.0)),
    ("robots-mixed", OURS, HAND, AtMost(0.55)),
    ("robots-signalled", OURS, HAND, AtMost(0.55)),
    ("robots-sharing", ANY_ORDER, HAND, AtMost(0.55)),
    ("scale-1000000", OURS, HAND, AtMost(0.70)),
    ("sleepers", IN_CROWD, HAND, AtMost(0.10)),
    ("robots-mixed", OURS, BOXED, Faster(3.0)),
    ("robots-mixed", OURS, TABLES, Faster(3.0)),
    ("robots-mixed", OURS, WALKER, Faster(80.0)),
    ("robots-sorted", OURS, HAND, AtMost(1.10)),
    ("robots-uniform", OURS, HAND, AtMost(1.10)),
    ("scale-1", OURS, HAND, AtMost(1.10)),
    ("swarm-mixed", OURS, HAND, AtMost(0.35)),
    ("swarm-sorted", OURS, HAND, AtMost(1.10)),
    ("swarm-uniform", OURS, HAND, AtMost(1.10)),
    ("swarm-one", OURS, HAND, AtMost(1.10)),
    ("swarm-large", OURS, HAND, Open),
    ("arbiter", arbiter::LARGE, arbiter::SMALL, AtMost(1.5)),
    ("arbiter", arbiter::LARGE, arbiter::SEARCH, Faster(10.0)),
    ("check-bare", OURS, "statig", AtMost(1.0)),
    ("check-coded", OURS, "statig", AtMost(1.0)),
    ("check-bare", OURS, HAND, Open),
    ("check-coded", OURS, HAND, Open),
    ("check-bare", "tickstate, 2,000 states", OURS, AtMost(10.0)),
    ("release-build", OURS, HAND, AtMost(1.5)),
    ("clean-build", OURS, "statig", AtMost(2.0)),
    ("clean-build", builds::WITHOUT_JSON, "statig", Open),
    ("clean-build", builds::WITH_SERDE, builds::SERDE, Open),
];

/// The times that the README quotes: a title, and then as in a [`Target`].
pub const HEADLINES: &[(&str, &str, &str, &str)] = &[
    ("The robot's `tick`, from JSON", "tick-robot", FILE, HAND),
    (
        "`tick` in three levels with timers",
        "tick-nested",
        OURS,
        HAND,
    ),
    ("`handle` in three levels", "handle-nested", OURS, HAND),
    ("`tick` in three regions", "tick-parallel", OURS, HAND),
    ("`handle` in three regions", "handle-parallel", OURS, HAND),
    (
        "`tick_all` on 100,000 robots in mixed states",
        "robots-mixed",
        OURS,
        HAND,
    ),
    ("The same on a million", "scale-1000000", OURS, HAND),
    (
        "A `Crowd` of 100,000, of which 95% wait",
        "sleepers",
        IN_CROWD,
        HAND,
    ),
    ("`cargo check` of 200 states", "check-bare", OURS, HAND),
];

/// The most seconds for a machine that is proved, and for one that is past the limit; and the most bytes for either.
pub const PROOF_SECONDS: [f64; 2] = [2.0, 10.0];
pub const PROOF_BYTES: u64 = 1_000_000_000;
