//! Where a piece of a machine was written: at a token of the block, or at a place in a file.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro2::Span;

/// The decoded text of an included file.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as messages show it.
    pub path: String,
    /// Where it was read from, if that was a file.
    pub location: Option<PathBuf>,
    /// The text, without a byte order mark.
    pub text: String,
    /// The `include` that named the file: all that rustc can point at.
    pub span: Span,
    line_starts: Vec<usize>,
    /// The offset of each byte that does not start a character. A minified file is one line, and
    /// counting characters from its start for each of many errors would be quadratic.
    continuations: Vec<usize>,
}

impl SourceFile {
    /// Indexes the lines of `text`, which may end in LF, CRLF or CR.
    pub fn new(path: String, text: String, span: Span) -> Rc<Self> {
        Self::read_from(None, path, text, span)
    }

    /// The same for the text of the file at `location`.
    pub fn read_from(
        location: Option<PathBuf>,
        path: String,
        text: String,
        span: Span,
    ) -> Rc<Self> {
        let bytes = text.as_bytes();
        let ends = bytes.iter().enumerate().filter(|&(at, &byte)| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        });
        let line_starts = std::iter::once(0)
            .chain(ends.map(|(at, _)| at + 1))
            .collect();
        let mut continuations = Vec::new();
        if !text.is_ascii() {
            continuations.extend((0..text.len()).filter(|&at| !text.is_char_boundary(at)));
        }
        Rc::new(Self {
            path,
            location,
            text,
            span,
            line_starts,
            continuations,
        })
    }

    /// The location of a range of bytes.
    pub fn loc(self: &Rc<Self>, range: Range<usize>) -> Loc {
        Loc::File(Rc::clone(self), range)
    }

    /// The line that holds a byte, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The line and the column in characters, both counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line(offset);
        let start = self.chars_before(self.line_starts[line - 1]);
        (
            line,
            self.chars_before(offset.min(self.text.len())) - start + 1,
        )
    }

    fn chars_before(&self, offset: usize) -> usize {
        offset - self.continuations.partition_point(|&at| at < offset)
    }
}

/// A place in the user's input.
#[derive(Clone)]
pub enum Loc {
    /// A token of the block.
    Span(Span),
    /// A range of bytes in a file.
    File(Rc<SourceFile>, Range<usize>),
}

impl Loc {
    /// The token that rustc should point at.
    pub fn span(&self) -> Span {
        match self {
            Self::Span(span) => *span,
            Self::File(file, _) => file.span,
        }
    }

    /// Text that is the same for two places only if they start together. A token has none where the compiler
    /// does not tell its place.
    pub fn key(&self) -> Option<String> {
        match self {
            Self::File(file, range) => Some(format!("{}@{}", file.path, range.start)),
            Self::Span(span) => {
                Some(format!("{span:?}")).filter(|key| *key != format!("{:?}", Span::call_site()))
            }
        }
    }

    /// Whether this is in an included file, where a fix is spelled as JSON.
    pub fn in_file(&self) -> bool {
        matches!(self, Self::File(..))
    }
}

/// The call of the macro.
impl Default for Loc {
    fn default() -> Self {
        Span::call_site().into()
    }
}

impl From<Span> for Loc {
    fn from(span: Span) -> Self {
        Self::Span(span)
    }
}

impl fmt::Debug for Loc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Span(span) => span.fmt(f),
            Self::File(file, range) => write!(f, "{}@{range:?}", file.path),
        }
    }
}
