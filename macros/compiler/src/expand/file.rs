//! Finds the files that a machine includes or uses, and has their front end read them.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::join::mark;
use super::{Expander, Folders, Place, UsedSource, merge};
use crate::diagnostic::Diagnostics;
use crate::front::{json, xstate};
use crate::source::{Loc, SourceFile};
use crate::syntax::{Body, Format, HOST, Include, Use, UsedFile};

impl<'a> Expander<'a, '_> {
    /// Puts the graph of the included file under the code of `block`.
    pub(super) fn include(
        &mut self,
        block: &mut Body,
        include: Include,
        folders: &Folders,
        place: &Place<'a>,
    ) {
        let path = find(&include, folders, self.diags);
        let Some(file) = path
            .as_deref()
            .and_then(|path| self.load(path, &include.loc, folders))
        else {
            block.partial = true;
            return;
        };
        let mut body = match include.format {
            Format::Json => json::read(&file, self.diags),
            Format::XState => xstate::read(&file, block, self.diags),
        };
        if place.id != HOST {
            self.sources.uses[place.id.0 - 1].file = Some(Rc::clone(&file));
            self.size += file.text.len();
            mark(&mut body, place.id);
        }
        if body.partial && body.root.children.is_empty() {
            block.partial = true;
            return;
        }
        self.open.push(identity(&file));
        self.uses_in(&mut body, place);
        self.open.pop();
        let text = include.reloadable.then(|| file.text.clone());
        block.include = Some(Include { text, ..include });
        merge(block, body, self.diags);
    }

    /// Reads a used file, and writes out the files that it uses in turn.
    pub(super) fn used_file(&mut self, used: UsedFile, place: &Place<'a>) -> Option<Body> {
        let Loc::File(using, _) = &used.loc else {
            return None;
        };
        let path = using
            .location
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""))
            .join(&used.path);
        if !path.is_file() {
            let message = format!("cannot find the file `{}`", used.path);
            return self.diags.refuse(
                &used.loc,
                message,
                "the path starts at the folder of this file",
            );
        }
        let folders = self
            .folders
            .map(|find| find(used.loc.span()))
            .unwrap_or_default();
        let file = self.load(&path, &used.loc, &folders)?;
        self.begin(identity(&file), &used.loc, file.text.len(), place)?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let own = Use {
            name,
            loc: used.loc,
            host: place.id,
            operands: used.args,
            ..Use::default()
        };
        let id = self.add(
            own,
            UsedSource {
                machine: None,
                file: Some(Rc::clone(&file)),
            },
        );
        let mut body = json::read(&file, self.diags);
        mark(&mut body, id);
        self.uses_in(
            &mut body,
            &Place {
                id,
                ..place.clone()
            },
        );
        self.open.pop();
        Some(body)
    }

    fn load(&mut self, path: &Path, named_at: &Loc, folders: &Folders) -> Option<Rc<SourceFile>> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let file = json::load(&path, &shown(&path, folders), named_at.span(), self.diags);
        if !self.sources.files.contains(&path) {
            self.sources.files.push(path);
        }
        file
    }
}

/// What tells a file from all others, however a path spells it, and its name.
fn identity(file: &SourceFile) -> (String, String) {
    let location = file
        .location
        .as_deref()
        .and_then(|it| it.canonicalize().ok());
    (format!("{location:?}"), file.path.clone())
}

pub(super) fn find(
    include: &Include,
    folders: &Folders,
    diags: &mut Diagnostics,
) -> Option<PathBuf> {
    let tried = folders.candidates(&include.path);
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
