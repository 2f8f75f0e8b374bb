//! Times the compiler: `cargo check` and a release build of large machines, and the first build of a small one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::sources::{Hooked, Shape};
use super::{Sample, Variant, Workload, child};
use crate::paths;
use crate::workloads::{HAND, OURS};

/// A crate of one file, with cargo's default profile.
pub(super) struct Package {
    pub folder: PathBuf,
    pub dependency: String,
    pub source: String,
}

impl Package {
    /// Writes the crate, which also makes cargo see it as changed.
    fn write(&self) -> Result<()> {
        let dependency = &self.dependency;
        let manifest = format!(
            "[package]\nname = 'machine'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
             [workspace]\n[dependencies]\n{dependency}\n"
        );
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join("Cargo.toml"), manifest)?;
        let source = format!("#![allow(unused, unreachable_patterns)]\n{}", self.source);
        fs::write(self.folder.join("lib.rs"), source)?;
        // The same versions as the suite's, which are therefore downloaded already.
        fs::copy(paths::root("Cargo.lock"), self.folder.join("Cargo.lock"))?;
        Ok(())
    }

    /// Writes the crate, and gives the command that builds it.
    pub fn command(&self, command: &[&str], target: &Path) -> Result<Command> {
        self.write()?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(command)
            .args(["--offline", "--target-dir"])
            .arg(target);
        cargo
            .env("CARGO_INCREMENTAL", "0")
            .current_dir(&self.folder);
        // The first call settles the lock file, which is no part of a build.
        let mut settle = Command::new(env!("CARGO"));
        settle.args(["tree", "--offline"]).current_dir(&self.folder);
        child::finish(&mut settle)?;
        Ok(cargo)
    }

    fn cargo(&self, command: &[&str], target: &Path) -> Result<Sample> {
        let mut cargo: Command = self.command(command, target)?;
        let start = Instant::now();
        child::finish(&mut cargo)?;
        Ok(Sample {
            time: start.elapsed(),
            checksum: 0,
        })
    }
}

pub(super) fn tickstate(json: bool) -> String {
    let path = paths::root("runtime");
    let path = path.display();
    format!("tickstate = {{ path = '{path}', default-features = {json} }}")
}

/// The name, dependency line and source of a crate.
type Entry = (&'static str, String, String);

fn statig(shape: Shape) -> Entry {
    ("statig", "statig = '0.4'".into(), shape.in_statig())
}

fn workload(
    id: &str,
    title: &str,
    time: fn(&Package) -> Result<Sample>,
    entries: Vec<Entry>,
) -> Workload {
    let variant = |(at, (name, dependency, source))| {
        let package = Package {
            folder: paths::scratch(&format!("crates/{id}-{at}")),
            dependency,
            source,
        };
        Variant {
            name,
            job: 0,
            local: false,
            sample: Box::new(move || time(&package)),
        }
    };
    Workload {
        id: id.into(),
        title: title.into(),
        calls: 1,
        variants: entries.into_iter().enumerate().map(variant).collect(),
    }
}

/// `cargo check` of the machine's own crate, with its dependencies built.
pub fn checks() -> Vec<Workload> {
    let check = |package: &Package| package.cargo(&["check"], &paths::scratch("check"));
    let shape = |states, coded| Shape { states, coded };
    let (bare, coded, large) = (shape(200, false), shape(200, true), shape(2000, false));
    let hand = |name, shape: Shape| (name, String::new(), shape.by_hand());
    let ours = |name, shape: Shape| (name, tickstate(true), shape.in_tickstate());
    vec![
        workload(
            "check-bare",
            "`cargo check`, 200 states, 1,000 transitions",
            check,
            vec![
                hand(HAND, bare),
                ours(OURS, bare),
                statig(bare),
                ("smlang", "smlang = '0.8'".into(), bare.in_smlang()),
                hand("by hand, 2,000 states", large),
                ours("tickstate, 2,000 states", large),
            ],
        ),
        workload(
            "check-coded",
            "The same, each with a guard and an action",
            check,
            vec![hand(HAND, coded), ours(OURS, coded), statig(coded)],
        ),
    ]
}

/// A release build of the machine's own crate, with its dependencies built.
pub fn release() -> Workload {
    let machine = Hooked(500);
    workload(
        "release-build",
        "Release build, 500 states with hooks",
        |package| package.cargo(&["build", "--release"], &paths::scratch("release")),
        vec![
            (HAND, String::new(), machine.by_hand()),
            (OURS, tickstate(true), machine.in_tickstate()),
        ],
    )
}

pub const WITHOUT_JSON: &str = "tickstate without `json`";
pub const SERDE: &str = "serde's derive alone";
pub const WITH_SERDE: &str = "serde's derive and tickstate";

/// A debug build of a small machine and all its dependencies. Most crates already use serde's
/// derive, which builds many of the same ones.
pub fn clean() -> Workload {
    let small = Shape {
        states: 4,
        coded: true,
    };
    let machine = small.in_tickstate();
    let serde = "serde = { version = '1', features = ['derive'] }";
    let derive = "#[derive(serde::Serialize, serde::Deserialize)] pub struct Save { level: u32 }";
    let both = format!("{serde}\n{}", tickstate(true));
    workload(
        "clean-build",
        "Clean debug build, 4 states",
        |package| package.cargo(&["build"], &paths::empty_scratch("clean")?),
        vec![
            statig(small),
            (WITHOUT_JSON, tickstate(false), machine.clone()),
            (OURS, tickstate(true), machine.clone()),
            (SERDE, serde.into(), derive.into()),
            (WITH_SERDE, both, format!("{derive}\n{machine}")),
        ],
    )
}
