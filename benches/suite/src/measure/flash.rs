//! The flash that the drivers of `benches/flash` take on a Cortex-M4.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::child;
use crate::paths;

const TARGET: &str = "thumbv7em-none-eabihf";

/// The bytes of one driver's whole image.
pub struct Flash {
    pub id: &'static str,
    pub title: &'static str,
    pub by_hand: u64,
    pub ours: u64,
    pub statig: u64,
}

/// In the order of their numbers in the image.
const DRIVERS: [(&str, &str); 3] = [
    ("flash-sensor", "A sensor, with `always`"),
    ("flash-modem", "A modem, with `raise!`"),
    ("flash-motor", "A motor, with timers at two levels"),
];

pub fn all() -> Result<Vec<Flash>> {
    let driver = |(at, (id, title)): (usize, (&'static str, &'static str))| {
        Ok(Flash {
            id,
            title,
            by_hand: image(3 * at)?,
            ours: image(3 * at + 1)?,
            statig: image(3 * at + 2)?,
        })
    };
    DRIVERS.into_iter().enumerate().map(driver).collect()
}

/// Builds `core` from source, so that no target need be installed.
fn image(number: usize) -> Result<u64> {
    let folder = paths::scratch("flash");
    child::finish(
        Command::new(env!("CARGO"))
            .args([
                "rustc",
                "--package=tickstate-flash",
                "--bin=image",
                "--profile=flash",
            ])
            .args(["-Zbuild-std=core", "--target", TARGET, "--target-dir"])
            .arg(&folder)
            .args([
                "--",
                "-Clink-arg=-Tbenches/flash/link.ld",
                "-Clink-arg=--oformat=binary",
            ])
            .envs([("RUSTC_BOOTSTRAP", "1"), ("DRIVER", &number.to_string())])
            .current_dir(paths::root("")),
    )
    .context("the images need the `rust-src` component")?;
    Ok(fs::metadata(folder.join(TARGET).join("flash/image"))?.len())
}
