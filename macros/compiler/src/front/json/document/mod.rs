//! A JSON text as a tree that keeps the order and the place of every key and value.

mod expect;
mod fault;
mod relaxed;
mod strict;

pub use expect::{ANNOTATIONS, Object};

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::source::{Loc, SourceFile};
use strict::Reader;

/// A value and where it is.
#[derive(Clone, Debug)]
pub struct Node {
    /// What it is.
    pub value: Json,
    /// All of its text, with any quotes or brackets.
    pub loc: Loc,
}

/// The kinds of value.
#[derive(Clone, Debug)]
pub enum Json {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number written without a fraction or an exponent, if it fits.
    Integer(i128),
    /// Any other number, which is finite.
    Float(f64),
    /// A string.
    Text(String),
    /// `[..]`
    Array(Vec<Node>),
    /// `{..}`, in written order and with no key twice.
    Object(Vec<Member>),
}

/// One `"key": value` of an object.
#[derive(Clone, Debug)]
pub struct Member {
    /// The key.
    pub key: String,
    /// Where the key is.
    pub loc: Loc,
    /// The value.
    pub value: Node,
}

/// Reads JSON that may have comments and trailing commas.
///
/// A repeated key is reported and left out, and the rest is still returned.
pub fn parse(file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<Node> {
    let text = relaxed::to_strict(file, diags)?;
    let mut reader = Reader {
        file,
        text: &text,
        at: 0,
        diags,
    };
    let read = reader.document();
    read.map_err(|fault| fault.report(file, &text, reader.at, reader.diags))
        .ok()
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    let mut output = String::from('"');
    for c in text.chars() {
        match "\"\\\u{8}\u{C}\n\r\t".find(c) {
            Some(at) => output.extend(['\\', b"\"\\bfnrt"[at] as char]),
            None if c < ' ' => output.push_str(&format!("\\u{:04x}", c as u32)),
            None => output.push(c),
        }
    }
    output + "\""
}

#[cfg(test)]
mod tests;
