//! Builds the tree from text that serde_json has checked.
//!
//! serde_json reads each key and each plain value, and this only follows the brackets between them.
//! Reading each list and object as a `RawValue` would scan the text again for every level.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::{Json, Member, Node};
use crate::diagnostic::Diagnostics;
use crate::limits::JSON_NESTING;
use crate::source::SourceFile;

/// The tree of `text`, which is valid JSON whose only white space is spaces.
pub fn build(file: &Rc<SourceFile>, text: &str, diags: &mut Diagnostics) -> Option<Node> {
    let mut builder = Builder {
        file,
        text,
        at: 0,
        diags,
    };
    builder.node(0)
}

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
        while matches!(bytes[self.at], b' ' | b',' | b':') {
            self.at += 1;
        }
        bytes[self.at]
    }

    /// The next value, which is inside `depth` lists and objects.
    fn node(&mut self, depth: usize) -> Option<Node> {
        let first = self.peek();
        let start = self.at;
        let value = match first {
            b'[' => Json::Array(self.contents(depth)?),
            b'{' => {
                let keys_and_values = self.contents(depth)?;
                Json::Object(self.members(keys_and_values))
            }
            _ => self.plain_value()?,
        };
        let loc = self.file.loc(start..self.at);
        Some(Node { value, loc })
    }

    /// Every key and value between the bracket here and the one that closes it.
    fn contents(&mut self, depth: usize) -> Option<Vec<Node>> {
        if depth == JSON_NESTING {
            let loc = self.file.loc(self.at..self.at + 1);
            let message = format!("this is nested deeper than the limit of {JSON_NESTING} levels");
            self.diags.error(&loc, message);
            return None;
        }
        self.at += 1;
        let mut nodes = Vec::new();
        while !matches!(self.peek(), b']' | b'}') {
            nodes.push(self.node(depth + 1)?);
        }
        self.at += 1;
        Some(nodes)
    }

    /// Pairs each key with its value. A repeated key is reported and left out.
    fn members(&mut self, keys_and_values: Vec<Node>) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::with_capacity(keys_and_values.len() / 2);
        let mut places: BTreeMap<String, usize> = BTreeMap::new();
        let mut nodes = keys_and_values.into_iter();
        while let (Some(key), Some(value)) = (nodes.next(), nodes.next()) {
            let loc = key.loc;
            let Json::Text(key) = key.value else { continue };
            let first = *places.entry(key.clone()).or_insert(members.len());
            if let Some(first) = members.get(first) {
                let key = key.escape_debug();
                self.diags
                    .error(&loc, format!("the key `{key}` is repeated"))
                    .related(&first.loc, "it is first written here")
                    .help("rename one, or merge the two");
            } else {
                members.push(Member { key, loc, value });
            }
        }
        members
    }

    fn plain_value(&mut self) -> Option<Json> {
        let start = self.at;
        let mut values = Deserializer::from_str(&self.text[start..]).into_iter::<&RawValue>();
        let written = values.next()?.ok()?.get();
        self.at += written.len();
        let problem = match written {
            "null" => return Some(Json::Null),
            "true" | "false" => return Some(Json::Bool(written == "true")),
            _ if written.starts_with('"') => match serde_json::from_str(written) {
                Ok(text) => return Some(Json::Text(text)),
                Err(_) => "a `\\u` escape here is half of a character",
            },
            // serde_json would round an integer past 64 bits, and the last digit of some floats.
            _ => match (written.parse(), written.parse::<f64>()) {
                (Ok(integer), _) => return Some(Json::Integer(integer)),
                (_, Ok(float)) if float.is_finite() => return Some(Json::Float(float)),
                _ => "this number is too large",
            },
        };
        self.diags.error(&self.file.loc(start..self.at), problem);
        None
    }
}
