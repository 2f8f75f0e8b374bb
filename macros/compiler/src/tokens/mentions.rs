//! The names that a piece of Rust uses.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};

use super::is_punct;
use crate::names::unraw;

/// The names that some tokens use, with the `'` of a lifetime.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    names: HashSet<String>,
    /// Whether they call a macro, which could hide a `return`.
    pub calls_macro: bool,
}

impl Mentions {
    /// The names in `stream`.
    pub fn of(stream: &TokenStream) -> Self {
        let mut mentions = Self::default();
        mentions.add(stream);
        mentions
    }

    /// Adds the names in `stream`, and those that its format strings capture.
    pub fn add(&mut self, stream: &TokenStream) {
        let tokens: Vec<TokenTree> = stream.clone().into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let before = |by| tokens.get(at.wrapping_sub(by));
            match token {
                TokenTree::Group(group) => self.add(&group.stream()),
                TokenTree::Ident(name) if is_punct(before(1), '\'') => {
                    self.insert(format!("'{name}"))
                }
                // After one dot stands a member, and after two the end of a range.
                TokenTree::Ident(_) if is_punct(before(1), '.') && !is_punct(before(2), '.') => {}
                TokenTree::Ident(name) => self.insert(unraw(name)),
                TokenTree::Punct(punct) => {
                    self.calls_macro |=
                        punct.as_char() == '!' && matches!(before(1), Some(TokenTree::Ident(_)));
                }
                TokenTree::Literal(literal) => self.add_captures(&literal.to_string()),
            }
        }
    }

    fn add_captures(&mut self, literal: &str) {
        for rest in literal.split('{').skip(1) {
            if let Some((placeholder, _)) = rest.split_once('}') {
                let words = placeholder.split(|c: char| !c.is_alphanumeric() && c != '_');
                self.names.extend(words.map(str::to_owned));
            }
        }
    }

    /// Adds one name.
    pub fn insert(&mut self, name: String) {
        self.names.insert(name);
    }

    /// Whether `name` is among them.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}
