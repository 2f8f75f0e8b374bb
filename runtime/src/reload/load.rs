//! From a file's bytes to rules, by way of the compiler's own stages.

use core::fmt;
use std::format;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use proc_macro2::Span;
use tickstate_compiler::diagnostic::{Diagnostics, Level};
use tickstate_compiler::front::json;
use tickstate_compiler::plan::Plan;
use tickstate_compiler::source::{Loc, SourceFile};
use tickstate_compiler::{check, describe, prove, reload};

use super::link;
use super::program::Program;
use super::shape::{Shape, Traits};
use crate::Graph;

/// Why a file was not loaded. It displays as the compiler would report it: each mistake with
/// `file:line:column`, the line, and the fix.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    text: String,
    position: Option<(usize, usize)>,
}

impl Error {
    fn new(diags: &Diagnostics, shown: &str) -> Self {
        const SHOWN: usize = 20;
        let errors = diags
            .iter()
            .filter(|diagnostic| diagnostic.level == Level::Error);
        let mut messages: Vec<String> = errors
            .clone()
            .take(SHOWN)
            .map(|error| error.render())
            .collect();
        if diags.errors() > SHOWN {
            messages.push(format!("and {} more", diags.errors() - SHOWN));
        }
        let position = errors.clone().find_map(|error| {
            if let Loc::File(file, range) = &error.loc {
                Some(file.position(range.start))
            } else {
                None
            }
        });
        let text = messages.join("\n\n");
        Self {
            text: if text.contains(shown) {
                text
            } else {
                format!("{shown}: {text}")
            },
            position,
        }
    }

    /// The line and the column of the first mistake, counted from 1, if it has a place in the file.
    #[must_use]
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

// `unwrap` and `main` show an error with `Debug`, and this one is meant to be read.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl core::error::Error for Error {}

/// A `NameRules` or a `NameChart`, for generic code such as an engine's asset loader.
pub trait Loadable: Default {
    #[doc(hidden)]
    fn __read(source: Source<'_>) -> Read<Self>;
}

/// The graph of a file that has been read.
#[derive(Debug, Default)]
pub(crate) struct OwnedGraph {
    words: Vec<u8>,
    text: String,
    #[cfg(feature = "verify")]
    places: String,
    pub known: Vec<Option<usize>>,
}

impl OwnedGraph {
    pub fn new(plan: &Plan<'_>) -> Self {
        let (words, text) = describe::graph(plan);
        Self {
            words,
            text,
            #[cfg(feature = "verify")]
            places: describe::places(plan, |_| None),
            known: Vec::new(),
        }
    }

    #[inline]
    pub fn get(&self) -> Graph<'_> {
        let mut graph: Graph<'_> = Graph::new(&self.words, &self.text);
        graph.known = &self.known;
        #[cfg(feature = "verify")]
        let graph: Graph<'_> = crate::__private::with_places(graph, &self.places);
        graph
    }
}

/// Rules that clones share.
pub type Shared = Arc<Program>;

/// What the macro knew about a machine.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Compiled {
    pub block: &'static str,
    pub file: &'static str,
    pub operands: Vec<Shape>,
    pub types: Vec<Traits>,
    pub requests: &'static [crate::__private::Rule<'static>],
}

/// Where a file comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The disk.
    File(&'a Path),
    /// The caller.
    Text(&'a [u8]),
    /// The text that was compiled.
    Compiled,
    /// The caller, who has a file system of its own: a path, its contents, and any of the files that it uses.
    Given(&'a Path, &'a [u8], &'a [(PathBuf, Vec<u8>)]),
}

/// What has come of reading a file.
pub struct Read<T> {
    /// The rules or the chart.
    pub result: Result<T, Error>,
    /// The other files that it has asked for.
    pub used: Vec<PathBuf>,
}

impl<T> Read<T> {
    /// The same, as another type.
    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Read<U> {
        Read {
            result: self.result.map(wrap),
            used: self.used,
        }
    }

    /// Decodes the file at `source`, and has `make` read it. Messages call a text by the name `unnamed`.
    pub(crate) fn new(
        source: Source<'_>,
        [compiled, unnamed]: [&str; 2],
        make: impl FnOnce(Rc<SourceFile>, &mut Diagnostics) -> (Option<T>, Vec<PathBuf>),
    ) -> Self {
        let mut diags = Diagnostics::default();
        let shown: String = match source {
            Source::File(path) | Source::Given(path, ..) => path.display().to_string(),
            _ => unnamed.to_string(),
        };
        let file: Option<Rc<SourceFile>> = match source {
            Source::File(path) => json::load(path, &shown, Span::call_site(), &mut diags),
            Source::Text(bytes) => json::file::decode(bytes, &shown, Span::call_site(), &mut diags),
            Source::Given(path, bytes, _) => {
                json::file::decode_from(Some(path), bytes, &shown, Span::call_site(), &mut diags)
            }
            Source::Compiled => Some(SourceFile::new(
                shown.clone(),
                compiled.to_string(),
                Span::call_site(),
            )),
        };
        let (made, used) = file.map_or((None, Vec::new()), |file| make(file, &mut diags));
        let result = made
            .filter(|_| diags.errors() == 0)
            .ok_or_else(|| Error::new(&diags, &shown));
        Self { result, used }
    }
}

/// What `read` makes of the text that was compiled.
pub fn compiled<T>(read: fn(Source<'_>) -> Read<T>) -> T {
    read(Source::Compiled)
        .result
        .expect("the file that was compiled also loads")
}

#[allow(missing_docs)]
impl Compiled {
    pub fn read(&self, source: Source<'_>) -> Read<Shared> {
        Read::new(source, [self.file, "<rules>"], |file, diags| {
            (self.program(&file, diags).map(Arc::new), Vec::new())
        })
    }

    fn program(&self, file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<Program> {
        let original = SourceFile::new(
            "<compiled>".to_string(),
            self.file.to_string(),
            Span::call_site(),
        );
        let (compiled, mut edited) = reload::models(self.block, &original, file, diags)?;
        edited.has_test_tools = cfg!(feature = "verify");
        let compiled = Plan::new(&compiled);
        let edited = Plan::with_slots(&edited, &compiled.memories);
        check::run(&edited, diags);
        reload::check(&edited, diags);
        prove::run(&edited, diags);
        (diags.errors() == 0).then(|| {
            reload::fits(&compiled, &edited, file, diags);
            link::program(self, &compiled, &edited, diags)
        })
    }
}
