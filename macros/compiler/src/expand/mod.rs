//! Finds an included file, has its front end read it, and joins its states with the block's.

mod merge;

pub use merge::merge;

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostics;
use crate::front::{json, xstate};
use crate::syntax::{Format, Include, Machine};

/// Where a relative path is looked for.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// The folder of the source file that calls the macro.
    pub source: Option<PathBuf>,
    /// The root of its package.
    pub package: Option<PathBuf>,
}

/// Adds the file that `machine` includes, if any, and returns the path that it was read from.
pub fn expand(
    machine: &mut Machine,
    folders: &Folders,
    diags: &mut Diagnostics,
) -> Option<PathBuf> {
    let include = machine.body.include.clone()?;
    let path = find(&include, folders, diags);
    let load = |path| json::load(path, &shown(path, folders), include.loc.span(), diags);
    let Some(file) = path.as_deref().and_then(load) else {
        machine.body.partial = true;
        return path;
    };
    let body = match include.format {
        Format::Json => json::read(&file, diags),
        Format::XState => xstate::read(&file, &machine.body, diags),
    };
    if body.partial && body.root.children.is_empty() {
        machine.body.partial = true;
    } else {
        let text = include.reloadable.then(|| file.text.clone());
        machine.body.include = Some(Include { text, ..include });
        merge(&mut machine.body, body, diags);
    }
    path
}

fn find(include: &Include, folders: &Folders, diags: &mut Diagnostics) -> Option<PathBuf> {
    let mut tried: Vec<PathBuf> = [&folders.source, &folders.package]
        .into_iter()
        .flatten()
        .map(|folder| folder.join(&include.path))
        .collect();
    if tried.is_empty() {
        tried.push(PathBuf::from(&include.path));
    }
    let mut files = tried.iter().filter(|path| path.is_file());
    let found = files.next();
    if let Some((used, hidden)) = found.zip(files.next()) {
        let [used, hidden] = [used, hidden].map(|path| shown(path, folders));
        if used != hidden {
            let message = format!("this reads `{used}`, which hides `{hidden}`");
            diags
                .warning(&include.loc, message)
                .help("remove or rename one of the two files");
        }
    }
    if found.is_none() {
        diags.error(&include.loc, format!("cannot find the file `{}`", include.path))
            .help("the path is tried beside this source file, then from the folder that holds `Cargo.toml`");
    }
    found.map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()))
}

/// The path as messages show it: from the working folder, like rustc's own, where it can be.
fn shown(path: &Path, folders: &Folders) -> String {
    let tidy = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let path = tidy(path);
    let bases = [std::env::current_dir().ok(), folders.package.clone()];
    let relative = (bases.iter().flatten()).find_map(|base| path.strip_prefix(tidy(base)).ok());
    relative.unwrap_or(&path).display().to_string()
}
