//! Finds an included file, has its front end read it, and joins its states with the block's.

mod merge;

pub use merge::merge;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;
use crate::syntax::{Body, Include, Machine};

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
    let file = path
        .as_deref()
        .and_then(|path| read(&include, path, &shown(path, folders), &machine.body, diags));
    match file {
        Some((file, text)) if !(file.partial && file.root.children.is_empty()) => {
            machine.body.include = Some(Include {
                text: include.reloadable.then(|| text.text.clone()),
                ..include
            });
            merge(&mut machine.body, file, diags);
        }
        _ => machine.body.partial = true,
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
    let found = tried.iter().find(|path| path.is_file());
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
    let bases = std::env::current_dir()
        .ok()
        .into_iter()
        .chain(folders.package.clone());
    let relative = bases
        .filter_map(|base| path.strip_prefix(tidy(&base)).ok())
        .next();
    relative.unwrap_or(&path).display().to_string()
}

fn read(
    include: &Include,
    path: &Path,
    shown: &str,
    block: &Body,
    diags: &mut Diagnostics,
) -> Option<(Body, Rc<SourceFile>)> {
    let file = crate::front::json::load(path, shown, include.loc.span(), diags)?;
    let body = match include.format {
        crate::syntax::Format::Json => crate::front::json::read(&file, diags),
        crate::syntax::Format::XState => crate::front::xstate::read(&file, block, diags),
    };
    Some((body, file))
}
