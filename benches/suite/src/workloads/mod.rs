//! Every job that is timed, with each way to do it.

pub mod arbiter;
pub mod chart;
mod flat;
pub mod mixed;
mod nested;
mod parallel;
pub mod robot;
mod sentry;
mod sleepers;
mod stream;
mod swarm;
pub mod used;
mod work;

pub use flat::waiting::future_sizes;
use tickstate_benches::Mix::{self, Mixed, Sorted, Uniform};
use work::Work;

use crate::measure::Workload;

/// The names of the variants that most workloads have.
pub const HAND: &str = "by hand";
pub const AGAIN: &str = "by hand, second copy";
pub const OURS: &str = "tickstate";
pub const IN_CROWD: &str = "tickstate `Crowd`";
pub const FILE: &str = "tickstate from JSON";

/// The sizes of crowd for which the cost per robot is reported, as `scale-N`.
pub const SCALE: [usize; 7] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000];

const CROWD: usize = 100_000;

/// The workloads that are timed per tick or event.
pub fn all() -> Vec<Workload> {
    let mut all = vec![
        robot::tick(),
        sentry::workload(),
        parallel::tick(),
        used::workload(),
        flat::workload(),
        nested::workload(),
        parallel::handle(),
        flat::fallible::workload(),
        flat::waiting::workload(),
        robot::against_dynamic_designs(),
        robot::plain("robots-sorted", Sorted, CROWD),
        robot::plain("robots-uniform", Uniform, CROWD),
        robot::signalled(),
        robot::sharing::workload(),
        robot::against_engines(),
        robot::in_bevy(),
        sleepers::workload(),
        swarm::small::workload("swarm-mixed", Mixed, CROWD),
        swarm::small::workload("swarm-sorted", Sorted, CROWD),
        swarm::small::workload("swarm-uniform", Uniform, CROWD),
        swarm::small::workload("swarm-one", Uniform, 1),
        swarm::large::workload("swarm-large", Mixed, CROWD),
        arbiter::workload(),
        chart::workload(),
    ];
    all.extend(mixed::all().into_iter().map(|pair| pair.workload));
    all.extend(SCALE.map(|robots| robot::plain(&format!("scale-{robots}"), Mixed, robots)));
    all
}

/// Enough frames to time, and so few in a large crowd that it keeps its mix of states.
fn frames_for(machines: usize) -> usize {
    (200_000 / machines).max(1)
}

fn crowd_title(what: &str, mix: Mix, machines: usize) -> String {
    let count = crate::report::grouped(machines as f64);
    let mix = match mix {
        _ if machines == 1 => "machine",
        Mixed => "mixed",
        Sorted => "sorted",
        Uniform => "in one state",
    };
    format!("`tick_all`, {what}, {count} {mix}")
}

/// The bytes of one machine.
pub struct Size {
    pub title: &'static str,
    pub by_hand: usize,
    pub ours: usize,
}

impl Size {
    const fn of<ByHand, Ours>(title: &'static str) -> Self {
        Self {
            title,
            by_hand: size_of::<ByHand>(),
            ours: size_of::<Ours>(),
        }
    }
}

pub fn sizes() -> Vec<Size> {
    let others = [
        flat::SIZE,
        nested::SIZE,
        sentry::SIZE,
        parallel::SIZE,
        used::SIZE,
        swarm::small::SIZE,
        swarm::large::SIZE,
    ];
    robot::SIZES.into_iter().chain(others).collect()
}
