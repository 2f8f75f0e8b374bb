//! The names that a piece of Rust uses, and how.

use std::collections::HashMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{follows_operand, is_group, is_joined, is_pair, is_punct, is_word};
use crate::names::unraw;

/// The standard macros that hide no `return`.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq \
    debug_assert_ne env eprint eprintln format format_args include_bytes include_str matches panic \
    print println stringify todo unimplemented unreachable vec write writeln";

/// The names that some tokens use, with the `'` of a lifetime.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    names: HashMap<String, Uses>,
}

/// What the tokens around a name show, at any of its places.
#[derive(Clone, Copy, Debug, Default)]
pub struct Uses {
    /// It stands for a value: it is no function, macro, member or part of a path.
    pub as_value: bool,
    /// It is used as only a number could be.
    pub as_number: bool,
    /// It stands before `=`, `+=` or their like.
    pub assigned: bool,
    /// The code may need it to be `mut`.
    pub may_change: bool,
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
        self.add_within(stream, false);
    }

    fn add_within(&mut self, stream: &TokenStream, in_macro: bool) {
        let tokens: Vec<TokenTree> = stream.clone().into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let before = |by| tokens.get(at.wrapping_sub(by));
            match token {
                TokenTree::Group(group) => {
                    let is_call = is_punct(before(1), '!') && follows_operand(&tokens, at - 1);
                    self.add_within(&group.stream(), in_macro || is_call);
                }
                TokenTree::Ident(name) if is_punct(before(1), '\'') => {
                    self.insert(format!("'{name}"));
                }
                // After one dot stands a member, and after two the end of a range.
                TokenTree::Ident(_) if is_punct(before(1), '.') && !is_punct(before(2), '.') => {}
                TokenTree::Ident(name) => self.insert(unraw(name)).note(&tokens, at, in_macro),
                TokenTree::Punct(_) => {}
                TokenTree::Literal(literal) => {
                    for name in captures(&literal.to_string()) {
                        let uses = self.insert(name.to_owned());
                        uses.as_value = true;
                        uses.as_number = true;
                    }
                }
            }
        }
    }

    /// Adds one name.
    pub fn insert(&mut self, name: String) -> &mut Uses {
        self.names.entry(name).or_default()
    }

    /// Whether `name` is among them.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The lifetimes among them.
    pub fn lifetimes(&self) -> impl Iterator<Item = &str> {
        self.names
            .keys()
            .map(String::as_str)
            .filter(|name| name.starts_with('\''))
    }

    /// How `name` is used, if at all.
    pub fn uses(&self, name: &str) -> Uses {
        self.names.get(name).copied().unwrap_or_default()
    }
}

impl Uses {
    fn note(&mut self, tokens: &[TokenTree], at: usize, in_macro: bool) {
        let before = tokens[..at].last();
        let next = tokens.get(at + 1);
        let is_any = |token: Option<&TokenTree>, marks: &str| matches!(token, Some(TokenTree::Punct(it)) if marks.contains(it.as_char()));
        let is_called = is_group(next, Delimiter::Parenthesis);
        let leads =
            is_punct(next, ':') || is_punct(next, '!') && !is_pair(tokens, at + 1, '!', '=');
        let ends_path = at >= 2 && is_pair(tokens, at - 2, ':', ':');
        self.as_value |= !(is_called || leads || ends_path);
        self.as_number |= is_any(before, "+-*/%") || is_any(next, "+-*/%.") || is_word(next, "as");
        let mut operator = String::new();
        while let Some(TokenTree::Punct(mark)) = tokens.get(at + 1 + operator.len())
            && (operator.is_empty()
                || is_joined(tokens, at + 1 + operator.len()) && operator.len() < 3)
        {
            operator.push(mark.as_char());
        }
        let compares = ["==", "=>", "<=", ">=", "!=", "..="]
            .iter()
            .any(|it| operator.starts_with(it));
        let assigns = operator.contains('=') && !compares;
        self.assigned |= assigns && !is_word(before, "let") && !is_word(before, "mut") && !in_macro;
        let is_indexed = is_group(next, Delimiter::Bracket);
        self.may_change |= assigns
            || in_macro
            || is_called
            || is_indexed
            || is_punct(next, '.')
            || is_word(before, "mut")
            || is_any(before, "*=");
    }
}

/// The names that a literal captures, if it is a format string.
pub fn captures(literal: &str) -> impl Iterator<Item = &str> {
    let placeholders = literal.split('{').skip(1);
    let placeholders = placeholders.filter_map(|rest| Some(rest.split_once('}')?.0));
    placeholders.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// Whether `stream` could leave the function that it stands in.
pub fn may_return(stream: &TokenStream) -> bool {
    super::has_word(stream.clone(), "return") || has_own_macro(stream)
}

/// Whether `stream` calls a macro that may hide a `return`, a `?` or an `.await`.
pub fn has_own_macro(stream: &TokenStream) -> bool {
    let tokens: Vec<TokenTree> = stream.clone().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else {
            return false;
        };
        let is_call =
            at >= 2 && is_punct(tokens.get(at - 1), '!') && follows_operand(&tokens, at - 1);
        let is_plain = || {
            PLAIN_MACROS
                .split(' ')
                .any(|it| is_word(tokens.get(at - 2), it))
        };
        (is_call && !is_plain()) || has_own_macro(&group.stream())
    })
}
