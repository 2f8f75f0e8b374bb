//! Writes one batch of random machines: a file for each, and a list for each test program.

use std::path::PathBuf;
use std::{env, fs, io};

use tickstate_reference::batch::{self, Group};
use tickstate_reference::print;

fn main() -> io::Result<()> {
    for variable in [
        batch::SEED,
        batch::MACHINES,
        batch::SAVE_ALL,
        batch::BOTH_MODES,
    ] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("machines");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    fs::create_dir(&out)?;
    for group in Group::ALL {
        let seeds = batch::seeds().filter(|&seed| Group::of(seed) == group);
        for (name, text) in print::files(format!("{group:?}.rs"), seeds) {
            fs::write(out.join(name), text)?;
        }
    }
    Ok(())
}
