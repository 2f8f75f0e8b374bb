//! Times proofs where users run them: inside the unoptimised macro, in `cargo check`.

use std::io::Read;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::Spread;
use super::builds::{Package, tickstate};
use crate::paths;

/// What makes the states of a region go round.
#[derive(Clone, Copy)]
enum Trigger {
    /// An event for each region.
    Event,
    /// An event for each state.
    OwnEvent,
    /// A guard, which a proof lets go either way in every tick.
    Guard,
}

/// Regions that are each a ring of states, and a proof that needs them all.
#[derive(Clone, Copy)]
pub struct Rings {
    pub title: &'static str,
    regions: u32,
    states: usize,
    trigger: Trigger,
}

const ALL: [Rings; 6] = [
    Rings {
        title: "4 regions of 10 states, an event for each region",
        regions: 4,
        states: 10,
        trigger: Trigger::Event,
    },
    Rings {
        title: "2 regions of 100 states, an event for each state",
        regions: 2,
        states: 100,
        trigger: Trigger::OwnEvent,
    },
    Rings {
        title: "4 regions of 10 states, a guard in each state",
        regions: 4,
        states: 10,
        trigger: Trigger::Guard,
    },
    Rings {
        title: "6 regions of 10 states, an event for each region",
        regions: 6,
        states: 10,
        trigger: Trigger::Event,
    },
    Rings {
        title: "17 regions of 2 states, an event for each state",
        regions: 17,
        states: 2,
        trigger: Trigger::OwnEvent,
    },
    Rings {
        title: "40 regions of 2 states, a guard in each state",
        regions: 40,
        states: 2,
        trigger: Trigger::Guard,
    },
];

/// What was measured of one machine. Each time is that of the whole `cargo check`, in seconds.
pub struct Proved {
    pub machine: Rings,
    pub with_proof: Spread,
    pub without_proof: Spread,
    /// The most memory that rustc held in any run.
    pub bytes: u64,
}

impl Rings {
    pub fn configurations(self) -> f64 {
        (self.states as f64).powi(self.regions as i32)
    }

    pub fn is_past_the_limit(self) -> bool {
        self.configurations() > 100_000.0
    }

    fn source(self, with_proof: bool) -> String {
        let mut events: Vec<String> = Vec::new();
        let mut regions: String = String::new();
        for region in 0..self.regions {
            regions += &format!("state R{region} {{\n");
            for state in 0..self.states {
                let event: Option<String> = match self.trigger {
                    Trigger::Event => Some(format!("E{region}")),
                    Trigger::OwnEvent => Some(format!("E{region}x{state}")),
                    Trigger::Guard => None,
                };
                let trigger: String = event
                    .as_ref()
                    .map_or(format!("when n == {state}"), |it| format!("on {it}"));
                regions += &format!(
                    "state S{region}x{state} {{ {trigger} => S{region}x{}; }}\n",
                    (state + 1) % self.states
                );
                events.extend(event.filter(|it| !events.contains(it)));
            }
            regions += "}\n";
        }
        let events: String = if events.is_empty() {
            String::new()
        } else {
            format!("events {{ {} }}", events.join(", "))
        };
        let firsts: String = (0..self.regions)
            .map(|region| format!("is_in!(S{region}x0) && "))
            .collect();
        let proof: String = if with_proof {
            format!("prove never {firsts}is_in!(S0x1);")
        } else {
            String::new()
        };
        format!(
            "tickstate::state_machine! {{ pub parallel machine M(n: u32) {{\n{events}\n{proof}\n{regions} }} }}\n"
        )
    }

    /// The seconds and the bytes of one `cargo check`, which must end as the limit says.
    fn check(self, with_proof: bool) -> Result<(f64, u64)> {
        let package: Package = Package {
            folder: paths::scratch("crates/proof"),
            dependency: tickstate(true),
            source: self.source(with_proof),
        };
        let mut command = package.command(&["check"], &paths::scratch("check"))?;
        let start: Instant = Instant::now();
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let mut complaints: String = String::new();
        child
            .stderr
            .take()
            .context("no pipe")?
            .read_to_string(&mut complaints)?;
        let ended = child.wait4()?;
        let seconds: f64 = start.elapsed().as_secs_f64();
        let is_right: bool = match with_proof && self.is_past_the_limit() {
            true => complaints.contains("this proof could not finish"),
            false => ended.status.success(),
        };
        ensure!(is_right, "{}:\n{complaints}", self.title);
        Ok((seconds, ended.rusage.maxrss))
    }
}

/// Checks each machine with its proof and without, in turns, `runs` times.
pub fn all(runs: usize) -> Result<Vec<Proved>> {
    // This builds the dependencies.
    ALL[0].check(false)?;
    let measure = |machine: Rings| {
        let pairs = (0..runs).map(|_| Ok([machine.check(true)?, machine.check(false)?]));
        let pairs: Vec<[(f64, u64); 2]> = pairs.collect::<Result<_>>()?;
        let [with_proof, without_proof] =
            [0, 1].map(|at| Spread::of(pairs.iter().map(|it| it[at].0)));
        Ok(Proved {
            machine,
            with_proof,
            without_proof,
            bytes: pairs.iter().map(|it| it[0].1).max().unwrap_or(0),
        })
    };
    ALL.into_iter().map(measure).collect()
}
