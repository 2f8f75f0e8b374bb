//! Where the suite reads and writes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A path below the root of the repository.
pub fn root(path: &str) -> PathBuf {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR"));
    suite.ancestors().nth(2).unwrap_or(suite).join(path)
}

/// A folder for files that can be made again.
pub fn scratch(name: &str) -> PathBuf {
    root("target/suite").join(name)
}

/// Such a folder, with nothing in it.
pub fn empty_scratch(name: &str) -> Result<PathBuf> {
    let folder = scratch(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder).with_context(|| format!("making {}", folder.display()))?;
    Ok(folder)
}
