//! A JSON text as a tree that keeps the order and the place of every key and value.

mod expect;
mod relaxed;

pub use expect::{ANNOTATIONS, Object};

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use serde_json::value::RawValue;

use crate::diagnostic::Diagnostics;
use crate::source::{Loc, SourceFile};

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
    if let Err(error) = serde_json::from_str::<&RawValue>(&text) {
        relaxed::report(file, &text, &error, diags);
        return None;
    }
    Builder {
        file,
        text: &text,
        at: 0,
        diags,
    }
    .node()
}

/// Finds the values in text that serde_json has accepted. Asking it for a `RawValue` at each level
/// would give the same places, but would read a value once for every bracket around it.
struct Builder<'a> {
    file: &'a Rc<SourceFile>,
    text: &'a str,
    at: usize,
    diags: &'a mut Diagnostics,
}

impl Builder<'_> {
    /// Moves to the next value or closing bracket, and returns its first byte.
    fn peek(&mut self) -> u8 {
        let bytes = self.text.as_bytes();
        while let b' ' | b',' | b':' = bytes[self.at] {
            self.at += 1;
        }
        bytes[self.at]
    }

    fn node(&mut self) -> Option<Node> {
        let first = self.peek();
        let start = self.at;
        let value = match first {
            b'{' => Json::Object(self.members()?),
            b'[' => Json::Array(self.items()?),
            b'"' => Json::Text(self.string()?),
            _ => self.word()?,
        };
        let loc = self.file.loc(start..self.at);
        Some(Node { value, loc })
    }

    fn items(&mut self) -> Option<Vec<Node>> {
        let mut items = Vec::new();
        self.at += 1;
        while self.peek() != b']' {
            items.push(self.node()?);
        }
        self.at += 1;
        Some(items)
    }

    fn members(&mut self) -> Option<Vec<Member>> {
        let mut members = Vec::new();
        self.at += 1;
        while self.peek() != b'}' {
            let start = self.at;
            let key = self.string()?;
            let loc = self.file.loc(start..self.at);
            let value = self.node()?;
            members.push(Member { key, loc, value });
        }
        self.at += 1;
        self.drop_repeats(&mut members);
        Some(members)
    }

    fn drop_repeats(&mut self, members: &mut Vec<Member>) {
        if members.len() < 2 {
            return;
        }
        let mut firsts = HashMap::with_capacity(members.len());
        let mut keep = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let first = *firsts.entry(member.key.as_str()).or_insert(index);
            keep.push(first == index);
            if first != index {
                let key = member.key.escape_debug();
                self.diags
                    .error(&member.loc, format!("the key `{key}` is repeated"))
                    .related(&members[first].loc, "it is first written here")
                    .help("rename one, or merge the two");
            }
        }
        let mut keep = keep.into_iter();
        members.retain(|_| keep.next() == Some(true));
    }

    fn string(&mut self) -> Option<String> {
        let start = self.at;
        self.at = relaxed::string_end(self.text.as_bytes(), start);
        // The escapes are well formed by now, so only a lone surrogate can be wrong.
        serde_json::from_str(&self.text[start..self.at])
            .ok()
            .or_else(|| self.refuse(start..self.at, "a `\\u` escape here is half of a character"))
    }

    fn word(&mut self) -> Option<Json> {
        let start = self.at;
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && !matches!(bytes[self.at], b' ' | b',' | b']' | b'}') {
            self.at += 1;
        }
        match &self.text[start..self.at] {
            "null" => Some(Json::Null),
            "true" => Some(Json::Bool(true)),
            "false" => Some(Json::Bool(false)),
            // The standard library rounds as rustc does, which serde_json by default does not.
            number => (number.parse().ok().map(Json::Integer))
                .or_else(|| {
                    let float = number.parse::<f64>().ok();
                    float.filter(|float| float.is_finite()).map(Json::Float)
                })
                .or_else(|| self.refuse(start..self.at, "this number is too large")),
        }
    }

    fn refuse<T>(&mut self, range: Range<usize>, message: &str) -> Option<T> {
        self.diags.error(&self.file.loc(range), message);
        None
    }
}

#[cfg(test)]
mod tests;
