//! Finds the files that a machine includes or uses, and has their front end read them.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::join::mark;
use super::{Chart, Expander, Folders, Place, UsedSource, merge};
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
        let key: String = match place.id {
            HOST => String::new(),
            id => format!("{}:{}", self.uses[id.0 - 1].name, include.file_name()),
        };
        let file: Option<Rc<SourceFile>> = match self.chart {
            Some(chart) if place.id == HOST => Some(Rc::clone(&chart.file)),
            Some(chart) => compiled_file(chart, &key, &include.path, &include.loc, self.diags),
            None => find(&include, folders, self.diags)
                .and_then(|path| self.load(&path, &include.loc, folders)),
        };
        let Some(file) = file else {
            block.partial = true;
            return;
        };
        self.sources.texts.push((key, Rc::clone(&file)));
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
        if self.chart.is_some() && place.id == HOST {
            super::merge::follow_moves(&mut block.root, &body.root);
        }
        merge(block, body, self.diags);
    }

    /// Reads a used file, and writes out the files that it uses in turn.
    pub(super) fn used_file(&mut self, used: UsedFile, place: &Place<'a>) -> Option<Body> {
        let Loc::File(using, _) = &used.loc else {
            return None;
        };
        let own = self
            .sources
            .texts
            .iter()
            .find(|it| Rc::ptr_eq(&it.1, using));
        let key: String = format!("{}/{}", own.map_or("", |it| &it.0), used.path);
        let file: Rc<SourceFile> = match self.chart {
            Some(chart) if using.location.is_none() => {
                compiled_file(chart, &key, &used.path, &used.loc, self.diags)?
            }
            Some(chart) if chart.given.is_some() => self.given_file(chart, using, &used)?,
            _ => self.load_used(using, &used)?,
        };
        self.sources.texts.push((key, Rc::clone(&file)));
        self.begin(identity(&file), &used.loc, file.text.len(), place)?;
        let name = Path::new(&used.path)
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

    fn load_used(&mut self, using: &SourceFile, used: &UsedFile) -> Option<Rc<SourceFile>> {
        let path: PathBuf = folder_of(using).join(&used.path);
        // A chart may come from a stranger, so it does not even learn which files there are elsewhere.
        let is_outside = |chart: &Chart<'_>| {
            let [path, folder] = [&path, folder_of(&chart.file)].map(Path::canonicalize);
            !path.is_ok_and(|path| folder.is_ok_and(|folder| path.starts_with(folder)))
        };
        if !path.is_file() || self.chart.is_some_and(is_outside) {
            // A watcher waits for it to appear.
            self.sources.files.extend(self.chart.map(|_| path));
            return self.refuse_missing(used);
        }
        let folders: Folders = self
            .folders
            .map(|find| find(used.loc.span()))
            .unwrap_or_default();
        self.load(&path, &used.loc, &folders)
    }

    /// A used file that the caller has read. It learns from [`Sources::files`](super::Sources) which ones to read.
    fn given_file(
        &mut self,
        chart: &Chart<'_>,
        using: &SourceFile,
        used: &UsedFile,
    ) -> Option<Rc<SourceFile>> {
        let wanted: Option<PathBuf> = given_path(&chart.file, using, &used.path);
        wanted.iter().for_each(|path| self.note_file(path));
        let Some((path, bytes)) = chart
            .given?
            .iter()
            .find(|it| Some(&it.0) == wanted.as_ref())
        else {
            return self.refuse_missing(used);
        };
        let shown: String = path.display().to_string();
        json::file::decode_from(Some(path), bytes, &shown, used.loc.span(), self.diags)
    }

    fn refuse_missing(&mut self, used: &UsedFile) -> Option<Rc<SourceFile>> {
        let fix: &str = match self.chart {
            Some(_) => {
                "the path starts at the folder of this file, and must stay within that of the chart"
            }
            None => "the path starts at the folder of this file",
        };
        let message: String = format!("cannot find the file `{}`", used.path);
        self.diags.refuse(&used.loc, message, fix)
    }

    fn load(&mut self, path: &Path, named_at: &Loc, folders: &Folders) -> Option<Rc<SourceFile>> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.note_file(&path);
        json::load(&path, &shown(&path, folders), named_at.span(), self.diags)
    }

    /// Lists a file among the sources, once.
    fn note_file(&mut self, path: &Path) {
        if !self.sources.files.iter().any(|it| it == path) {
            self.sources.files.push(path.to_owned());
        }
    }
}

/// Where `path` leads from the file `using`, unless it leaves the folder of `chart`. The disk is not asked.
fn given_path(chart: &SourceFile, using: &SourceFile, path: &str) -> Option<PathBuf> {
    let top: &Path = chart.location.as_deref()?.parent()?;
    let folder: &Path = using.location.as_deref()?.parent()?;
    let inner: &Path = folder.strip_prefix(top).ok()?;
    Some(top.join(without_dots(&inner.join(path))?))
}

/// A relative path with its `.` and `..` worked out, unless it leaves the folder that it starts in.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => return None,
        }
    }
    Some(plain)
}

fn folder_of(file: &SourceFile) -> &Path {
    let folder: Option<&Path> = file.location.as_deref().and_then(Path::parent);
    folder
        .filter(|it| *it != Path::new(""))
        .unwrap_or(Path::new("."))
}

/// A file as the machine was compiled with it.
fn compiled_file(
    chart: &Chart<'_>,
    key: &str,
    path: &str,
    loc: &Loc,
    diags: &mut Diagnostics,
) -> Option<Rc<SourceFile>> {
    let Some((_, text)) = chart.compiled.iter().find(|it| it.0 == key) else {
        let fix = "a chart that is given as text can use only the files that were compiled in; `load` reads others";
        return diags.refuse(loc, format!("cannot find the file `{path}`"), fix);
    };
    Some(SourceFile::new(
        key.trim_start_matches('/').to_owned(),
        (*text).to_owned(),
        loc.span(),
    ))
}

/// What tells a file from all others, however a path spells it, and its name.
fn identity(file: &SourceFile) -> (String, String) {
    let location = file
        .location
        .as_deref()
        .and_then(|it| it.canonicalize().ok());
    let identity: String = location.map_or_else(|| file.path.clone(), |it| format!("{it:?}"));
    (identity, file.path.clone())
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
