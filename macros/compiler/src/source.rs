//! Where a piece of a machine was written: at a token of the block, or at a place in a file.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use proc_macro2::Span;

/// The decoded text of an included file.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as messages show it.
    pub path: String,
    /// The text, without a byte order mark.
    pub text: String,
    /// The `include` that named the file: all that rustc can point at.
    pub span: Span,
    line_starts: Vec<usize>,
    /// The characters before each block of the text. A minified file is one line, and counting
    /// from its start for each of many errors would be quadratic.
    block_starts: Vec<usize>,
}

const BLOCK_BYTES: usize = 256;

fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl SourceFile {
    /// Indexes the lines of `text`, which may end in LF, CRLF or CR.
    pub fn new(path: String, text: String, span: Span) -> Rc<Self> {
        let bytes = text.as_bytes();
        let ends = bytes.iter().enumerate().filter(|&(at, &byte)| {
            byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        });
        let line_starts = std::iter::once(0)
            .chain(ends.map(|(at, _)| at + 1))
            .collect();
        // Most files are ASCII, where a byte is a character.
        let mut block_starts = Vec::new();
        if !text.is_ascii() {
            block_starts.push(0);
            for (at, block) in bytes.chunks(BLOCK_BYTES).enumerate() {
                block_starts.push(block_starts[at] + count_chars(block));
            }
        }
        Rc::new(Self {
            path,
            text,
            span,
            line_starts,
            block_starts,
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
        let block = offset / BLOCK_BYTES;
        self.block_starts.get(block).map_or(offset, |before| {
            before + count_chars(&self.text.as_bytes()[block * BLOCK_BYTES..offset])
        })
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

    /// Whether this is in an included file, where a fix is spelled as JSON.
    pub fn in_file(&self) -> bool {
        matches!(self, Self::File(..))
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
