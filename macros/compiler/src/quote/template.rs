//! Reads the text of a template. That is our own Rust, as `stringify!` prints it.

use std::ops::Range;

use proc_macro2::{Delimiter, Ident, Literal, Punct, Spacing, Span, TokenTree};

/// One step in writing a template out.
pub(super) enum Op {
    Tree(TokenTree),
    Open,
    Close(Delimiter),
    /// The hole with this number, counted in written order.
    Hole(usize),
    Repeat(Box<Repeat>),
}

pub(super) struct Repeat {
    pub body: Vec<Op>,
    pub separator: Vec<Op>,
    pub holes: Range<usize>,
}

pub(super) fn read(text: &'static str) -> Vec<Op> {
    Reader {
        text,
        at: 0,
        holes: 0,
    }
    .ops()
}

struct Reader {
    text: &'static str,
    at: usize,
    holes: usize,
}

const END: u8 = 0;

const fn is_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
}

/// Whether a mark before `byte` can be the start of a longer operator.
const fn joins(byte: u8) -> bool {
    matches!(byte, b'=' | b'>' | b'<' | b':' | b'.' | b'&' | b'|')
}

impl Reader {
    fn byte(&self) -> u8 {
        let bytes = self.text.as_bytes();
        if self.at < bytes.len() {
            bytes[self.at]
        } else {
            END
        }
    }

    /// The first byte of the next token.
    fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                b' ' | b'\n' => self.at += 1,
                byte => return byte,
            }
        }
    }

    fn word(&mut self) -> &'static str {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        while self.at < bytes.len() && is_word(bytes[self.at]) {
            self.at += 1;
        }
        self.text.split_at(self.at).0.split_at(start).1
    }

    /// All up to and past the bracket that closes this level.
    fn ops(&mut self) -> Vec<Op> {
        let mut ops = Vec::new();
        loop {
            let byte = self.peek();
            if is_word(byte) || byte == b'"' {
                ops.push(Op::Tree(self.word_or_literal()));
                continue;
            }
            self.at += 1;
            let delimiter = match byte {
                END | b')' | b']' | b'}' => return ops,
                b'(' => Delimiter::Parenthesis,
                b'[' => Delimiter::Bracket,
                b'{' => Delimiter::Brace,
                _ => {
                    ops.push(self.after_mark(byte));
                    continue;
                }
            };
            ops.push(Op::Open);
            ops.append(&mut self.ops());
            ops.push(Op::Close(delimiter));
        }
    }

    fn word_or_literal(&mut self) -> TokenTree {
        let (start, first) = (self.at, self.byte());
        let word = self.word();
        if word.is_empty() || (word == "r" && matches!(self.byte(), b'"' | b'#')) {
            // A doc comment is a raw string.
            let rest = &self.text[self.at..];
            let (hashes, inside) = rest.split_once('"').unwrap_or_default();
            let length = inside.find(&format!("\"{hashes}")).unwrap_or_default();
            self.at += length + 2 * (hashes.len() + 1);
        } else if !first.is_ascii_digit() {
            return Ident::new(word, Span::call_site()).into();
        }
        let literal: Result<Literal, _> = self.text[start..self.at].parse();
        literal.expect("a template is Rust").into()
    }

    fn after_mark(&mut self, mark: u8) -> Op {
        if mark == b'#' && is_word(self.peek()) {
            self.word();
            self.holes += 1;
            return Op::Hole(self.holes - 1);
        }
        if mark == b'#' && self.peek() == b'(' {
            self.at += 1;
            let (first, body, mut separator) = (self.holes, self.ops(), Vec::new());
            while !matches!(self.peek(), b'*' | END) {
                let mark = self.byte();
                self.at += 1;
                separator.push(self.after_mark(mark));
            }
            self.at += 1;
            let holes = first..self.holes;
            return Op::Repeat(Box::new(Repeat {
                body,
                separator,
                holes,
            }));
        }
        let spacing = if mark == b'\'' || joins(self.byte()) {
            Spacing::Joint
        } else {
            Spacing::Alone
        };
        Op::Tree(Punct::new(mark as char, spacing).into())
    }
}
