//! A JSON text as a tree that keeps the order and the place of every key and value.
//!
//! Comments are blanked, serde_json checks what remains, and the tree is built from checked text.

mod comments;
mod errors;
mod expect;
mod tree;

pub use expect::{ANNOTATIONS, Object};

use std::rc::Rc;
use std::{fmt, slice};

use serde_json::value::RawValue;

use crate::diagnostic::Diagnostics;
use crate::source::{Loc, SourceFile};
use crate::syntax::Constant;

/// A value and where it is.
#[derive(Clone, Debug)]
pub struct Node {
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
    Text(String),
    /// `[..]`
    Array(Vec<Node>),
    /// `{..}`, in written order and with no key twice.
    Object(Vec<Member>),
}

/// One `"key": value` of an object.
#[derive(Clone, Debug)]
pub struct Member {
    pub key: String,
    /// Where the key is.
    pub loc: Loc,
    pub value: Node,
}

/// Reads JSON that may have comments and trailing commas.
///
/// A repeated key is reported and left out, and the rest is still returned.
pub fn parse(file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<Node> {
    let text = comments::blank(file, diags)?;
    if let Err(error) = serde_json::from_str::<&RawValue>(&text) {
        errors::report(&error, file, &text, diags);
        return None;
    }
    tree::build(file, &text, diags)
}

impl Node {
    /// The string, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Json::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The members, if this is an object.
    pub fn as_members(&self) -> Option<&[Member]> {
        match &self.value {
            Json::Object(members) => Some(members),
            _ => None,
        }
    }

    /// The value, unless this is a list or an object.
    pub fn as_constant(&self) -> Option<Constant> {
        Some(match &self.value {
            Json::Null => Constant::Null,
            Json::Bool(value) => Constant::Bool(*value),
            Json::Integer(value) => Constant::Integer(*value),
            Json::Float(value) => Constant::Float(*value),
            Json::Text(text) => Constant::Text(text.clone()),
            Json::Array(_) | Json::Object(_) => return None,
        })
    }

    /// The items of a list, or the one value that stands in place of a list.
    pub fn one_or_many(&self) -> &[Node] {
        match &self.value {
            Json::Array(items) => items,
            _ => slice::from_ref(self),
        }
    }

    /// The member with this key, if this is an object that has one.
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.as_members()?.iter().find(|member| member.key == key)
    }

    /// The value under this key, if this is an object that has one.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.value)
    }
}

/// The value as compact JSON.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text);
        match &self.value {
            Json::Null => f.write_str("null"),
            Json::Bool(value) => value.fmt(f),
            Json::Integer(value) => value.fmt(f),
            Json::Float(value) => value.fmt(f),
            Json::Text(text) => quoted(text).fmt(f),
            Json::Array(items) => {
                let items: Vec<String> = items.iter().map(Node::to_string).collect();
                write!(f, "[{}]", items.join(","))
            }
            Json::Object(members) => {
                let pair = |member: &Member| format!("{}:{}", quoted(&member.key), member.value);
                let pairs: Vec<String> = members.iter().map(pair).collect();
                write!(f, "{{{}}}", pairs.join(","))
            }
        }
    }
}

#[cfg(test)]
mod tests;
