//! From a file's bytes to rules, by way of the compiler's own stages.

use core::fmt;
use std::format;
use std::path::Path;
use std::rc::Rc;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use proc_macro2::Span;
use tickstate_compiler::diagnostic::{Diagnostics, Level};
use tickstate_compiler::front::json;
use tickstate_compiler::plan::Plan;
use tickstate_compiler::source::{Loc, SourceFile};
use tickstate_compiler::{check, reload};

use super::program::Program;
use super::shape::{Shape, Traits};
use super::{Watcher, link};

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

#[allow(missing_docs)]
impl Compiled {
    pub fn load(&self, path: &Path) -> Result<Shared, Error> {
        let shown = path.display().to_string();
        self.read(&shown, |diags| {
            json::load(path, &shown, Span::call_site(), diags)
        })
    }

    pub fn parse(&self, bytes: &[u8], shown: &str) -> Result<Shared, Error> {
        self.read(shown, |diags| {
            json::file::decode(bytes, shown, Span::call_site(), diags)
        })
    }

    pub fn original(&self) -> Shared {
        self.parse(self.file.as_bytes(), "<compiled>")
            .expect("the file that was compiled also loads")
    }

    pub fn watch<R>(self, path: &Path, wrap: fn(Shared) -> R) -> Watcher<R> {
        Watcher::new(self, path, wrap)
    }

    fn read(
        &self,
        shown: &str,
        open: impl FnOnce(&mut Diagnostics) -> Option<Rc<SourceFile>>,
    ) -> Result<Shared, Error> {
        let mut diags = Diagnostics::default();
        let program = open(&mut diags).and_then(|file| self.program(&file, &mut diags));
        program
            .filter(|_| diags.errors() == 0)
            .map(Arc::new)
            .ok_or_else(|| Error::new(&diags, shown))
    }

    fn program(&self, file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<Program> {
        let original = SourceFile::new(
            "<compiled>".to_string(),
            self.file.to_string(),
            Span::call_site(),
        );
        let (compiled, edited) = reload::models(self.block, &original, file, diags)?;
        let compiled = Plan::new(&compiled);
        let edited = Plan::with_slots(&edited, &compiled.memories);
        check::run(&edited, diags);
        reload::check(&edited, diags);
        (diags.errors() == 0).then(|| {
            reload::fits(&compiled, &edited, file, diags);
            link::program(self, &compiled, &edited, diags)
        })
    }
}
