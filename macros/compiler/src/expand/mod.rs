//! Rewrites a machine into a plainer one: it joins an included file with the block, and writes out the
//! machines and files that are used as states.

#[cfg(feature = "json")]
mod file;
mod join;
pub mod library;
mod merge;
mod substitute;
mod used;

use std::path::PathBuf;
use std::rc::Rc;

pub use library::Library;
pub use merge::merge;
use proc_macro2::{Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;
use crate::syntax::{Body, HOST, Header, Machine, Use, UseId};

/// Where a relative path is looked for.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// The folder of the source file that calls the macro.
    pub source: Option<PathBuf>,
    /// The root of its package.
    pub package: Option<PathBuf>,
}

impl Folders {
    /// The places where the file at `path` may be, in the order that they are tried.
    fn candidates(&self, path: &str) -> Vec<PathBuf> {
        let folders = [&self.source, &self.package].into_iter().flatten();
        let mut tried: Vec<PathBuf> = folders.map(|folder| folder.join(path)).collect();
        if tried.is_empty() {
            tried.push(PathBuf::from(path));
        }
        tried
    }
}

/// Gives the folders for an `include` at a token.
pub type FindFolders<'a> = &'a dyn Fn(Span) -> Folders;

/// What was read while a machine was expanded.
#[derive(Default)]
pub struct Sources<'a> {
    /// Every file.
    pub files: Vec<PathBuf>,
    /// Each file that could be read, under a key that does not depend on where the package lies.
    pub texts: Vec<(String, Rc<SourceFile>)>,
    /// Where each use is written, from `UseId(1)` on.
    pub uses: Vec<UsedSource<'a>>,
}

/// Where a used machine or file is written.
#[derive(Default)]
pub struct UsedSource<'a> {
    /// The machine, and the library that it is in.
    pub machine: Option<(&'a Header, &'a Library)>,
    /// The used file, or the one that the machine includes.
    pub file: Option<Rc<SourceFile>>,
}

/// Adds to `machine` all that it includes or uses. Without `folders`, it reads no file.
pub fn expand<'a>(
    machine: &mut Machine,
    library: &'a Library,
    folders: Option<FindFolders<'a>>,
    diags: &mut Diagnostics,
) -> Sources<'a> {
    expand_with(machine, library, folders, None, diags)
}

/// A file that a running program reads in place of the one that its machine includes.
pub struct Chart<'a> {
    pub file: Rc<SourceFile>,
    /// The [`Sources::texts`] of the compiled machine. They serve the block, and a chart that is in no folder.
    pub compiled: &'a [(&'a str, &'a str)],
    /// The files that it can use, by their paths, if they do not come from the disk.
    pub given: Option<&'a [(PathBuf, Vec<u8>)]>,
}

/// As [`expand`], with `chart` in place of the included file.
pub fn expand_with<'a>(
    machine: &mut Machine,
    library: &'a Library,
    folders: Option<FindFolders<'a>>,
    chart: Option<&Chart<'_>>,
    diags: &mut Diagnostics,
) -> Sources<'a> {
    let mut expander = Expander {
        chart,
        host: &machine.header,
        folders,
        diags,
        uses: Vec::new(),
        sources: Sources::default(),
        open: vec![used::identity(&machine.header, library)],
        size: 0,
        states: 0,
    };
    let place = Place {
        id: HOST,
        library,
        depth: 0,
        fetched: None,
    };
    expander.body(&mut machine.body, &place);
    machine.body.uses = expander.uses;
    expander.sources
}

struct Expander<'a, 'd> {
    /// The machine that is being compiled.
    host: &'d Header,
    folders: Option<FindFolders<'a>>,
    #[cfg_attr(not(feature = "json"), expect(dead_code))]
    chart: Option<&'d Chart<'d>>,
    diags: &'d mut Diagnostics,
    uses: Vec<Use>,
    sources: Sources<'a>,
    /// The machines and files that are being written out, outermost first: what tells each from all
    /// others, and its name.
    open: Vec<(String, String)>,
    /// The tokens and bytes that have been written out so far.
    size: usize,
    /// The states among them.
    states: usize,
}

/// The machine or file whose states are being expanded.
#[derive(Clone)]
struct Place<'a> {
    id: UseId,
    /// The machines that it can use.
    library: &'a Library,
    /// The levels of states above its root.
    depth: usize,
    /// The outermost use around it of a machine from another call of the macro, and that machine's type.
    fetched: Option<(UseId, TokenStream)>,
}

impl<'a> Expander<'a, '_> {
    /// Expands the body of a machine.
    fn body(&mut self, body: &mut Body, place: &Place<'a>) {
        if let Some(include) = body.include.clone() {
            match self.folders {
                #[cfg(feature = "json")]
                Some(folders) => {
                    self.include(body, include.clone(), &folders(include.loc.span()), place)
                }
                _ => {
                    body.partial = true;
                    self.diags
                        .error(&include.loc, "`include` needs tickstate's `json` feature")
                        .help("it is on by default: add `features = [\"json\"]` in Cargo.toml");
                }
            }
        }
        self.uses_in(body, place);
    }
}
