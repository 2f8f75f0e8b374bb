//! The robot in Bevy and in published engines, which run as child processes from `benches/engines` and `benches/bevy`.
//!
//! Each reads one job per line. A job is numbers: the time step, the ticks per signal, the frames
//! of warm-up and the timed ones; the 64 wastes as `x y`; and each robot as
//! `x y charge told waste_x waste_y`, where `told` is 0 or 1.

use std::cell::LazyCell;
use std::fmt::Write;
use std::process::Command;
use std::rc::Rc;

use anyhow::Result;
use tickstate_benches::{DELTA, Scenario, Start, TICKS_PER_SIGNAL};
use tickstate_examples::Vec2;

use crate::measure::Variant;
use crate::measure::child::{self, Job};
use crate::paths;
use crate::workloads::HAND;

fn job(scenario: &Scenario) -> Job {
    let scenario: Scenario = scenario.clone();
    Rc::new(LazyCell::new(Box::new(move || line(&scenario))))
}

fn line(scenario: &Scenario) -> String {
    let (warm_up, frames) = (Scenario::WARM_UP, scenario.frames);
    let mut job = format!("{DELTA} {TICKS_PER_SIGNAL} {warm_up} {frames}");
    for Vec2 { x, y } in scenario.wastes.map(|waste| waste.position) {
        let _ = write!(job, " {x} {y}");
    }
    for Start { character, waste } in &scenario.starts {
        let (Vec2 { x, y }, charge) = (character.position, character.battery_charge);
        let told = u8::from(waste.is_some());
        let waste = waste.map(|waste| waste.position).unwrap_or_default();
        let _ = write!(job, " {x} {y} {charge} {told} {} {}", waste.x, waste.y);
    }
    job
}

/// Builds and runs the program in `folder`.
fn cargo_run(folder: &str, arguments: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--release", "--quiet", "--"]);
    cargo.args(arguments).current_dir(paths::root(folder));
    cargo
}

fn seldom_state(job: Job) -> Variant {
    let prepare = || Ok(cargo_run("benches/engines/seldom", &[]));
    child::variant("seldom_state", prepare, job)
}

fn xstate() -> Result<Command> {
    let folder = paths::root("benches/engines/xstate");
    if !folder.join("node_modules").exists() {
        child::finish(Command::new("npm").arg("ci").current_dir(&folder))?;
    }
    let mut node = Command::new("node");
    node.arg(folder.join("robot.js"))
        .env("NODE_ENV", "production");
    Ok(node)
}

pub fn variants(scenario: &Scenario) -> [Variant; 2] {
    let job: Job = job(scenario);
    [
        seldom_state(job.clone()),
        child::variant("XState on node", xstate, job),
    ]
}

pub const PLUGIN: &str = "the plugin";
pub const MARKERS: &str = "the plugin, with five markers";

/// One entity for each robot.
pub fn in_bevy(scenario: &Scenario) -> Vec<Variant> {
    let job: Job = job(scenario);
    let ours = |(name, argument): (&'static str, &'static str)| {
        let prepare = move || Ok(cargo_run("benches/bevy", &[argument]));
        child::variant(name, prepare, job.clone())
    };
    let names = [
        (HAND, "by-hand"),
        ("a plain `tick`, with no plugin", "plain"),
        (PLUGIN, "plugin"),
        ("the plugin, with two observers", "observers"),
        (MARKERS, "markers"),
    ];
    let seldom: Variant = seldom_state(job.clone());
    names.into_iter().map(ours).chain([seldom]).collect()
}
