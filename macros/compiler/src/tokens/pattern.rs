//! What a pattern binds, and whether it can fail.
//!
//! Only rustc knows whether a lone name binds or is a constant, so the code that is generated for
//! one must suit both.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::{Member, Pat};

use super::{is_pair, is_punct, list, parse};
use crate::names::{is_keyword, unraw};

/// A name that stands by itself in a pattern.
#[derive(Clone, Debug)]
pub struct LoneName {
    pub name: Ident,
    /// No constant could stand there, as after `mut` or `ref`, or before `@`.
    pub is_sure: bool,
    pub is_mut: bool,
}

impl LoneName {
    /// A name that is known to bind.
    pub fn sure(name: Ident) -> Self {
        Self {
            name,
            is_sure: true,
            is_mut: false,
        }
    }

    /// Whether it is written as constants and variants usually are.
    pub fn is_capitalised(&self) -> bool {
        !self.is_sure && unraw(&self.name).starts_with(|c: char| c.is_ascii_uppercase())
    }
}

/// The names that a pattern may bind, each once.
pub fn lone_names(pattern: &TokenStream) -> Vec<LoneName> {
    let mut names = Vec::new();
    match parse(pattern, Pat::parse_multi_with_leading_vert) {
        Some(parsed) => names = names_in(&parsed),
        None => add_likely_bindings(pattern.clone(), &mut names),
    }
    let mut seen = HashSet::new();
    names.retain(|it| seen.insert(it.name.to_string()));
    names
}

/// The same as plain names.
pub fn bindings(pattern: &TokenStream) -> Vec<Ident> {
    lone_names(pattern).into_iter().map(|it| it.name).collect()
}

fn names_in(pattern: &Pat) -> Vec<LoneName> {
    let mut names = Vec::new();
    match pattern {
        Pat::Ident(lone) => {
            let is_mut = lone.mutability.is_some();
            let is_sure = is_mut || lone.by_ref.is_some() || lone.subpat.is_some();
            names.push(LoneName {
                name: lone.ident.clone(),
                is_sure,
                is_mut,
            });
        }
        Pat::Macro(call) => add_likely_bindings(call.mac.tokens.clone(), &mut names),
        // Every alternative binds the same names, so any other is a constant.
        Pat::Or(or) => {
            let common = or.cases.iter().map(names_in).reduce(|mut kept, next| {
                kept.retain(|it| next.iter().any(|other| other.name == it.name));
                kept
            });
            return common.unwrap_or_default();
        }
        _ => {}
    }
    names.extend(parts(pattern).into_iter().flat_map(names_in));
    names
}

/// For the arguments of a macro and for a half-typed pattern: each word that could be a variable.
fn add_likely_bindings(stream: TokenStream, names: &mut Vec<LoneName>) {
    let tokens = list(stream);
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        let is_variable = |word: &str| {
            let leads = is_punct(next, ':') || is_punct(next, '!');
            let is_called = matches!(next, Some(TokenTree::Group(_)));
            let ends_path = at >= 2 && is_pair(&tokens, at - 2, ':', ':');
            let is_reserved = word == "_" || is_keyword(word);
            !(leads
                || is_called
                || ends_path
                || is_reserved
                || word.starts_with(char::is_uppercase))
        };
        match token {
            TokenTree::Group(group) => add_likely_bindings(group.stream(), names),
            TokenTree::Ident(name) if is_variable(&name.to_string()) => names.push(LoneName {
                name: name.clone(),
                is_sure: false,
                is_mut: super::is_word(tokens[..at].last(), "mut"),
            }),
            _ => {}
        }
    }
}

/// The patterns directly inside `pattern`.
fn parts(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Ident(name) => name.subpat.iter().map(|(_, inner)| &**inner).collect(),
        Pat::Or(or) => or.cases.iter().collect(),
        Pat::Paren(paren) => vec![&paren.pat],
        Pat::Reference(reference) => vec![&reference.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(record) => record.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        _ => Vec::new(),
    }
}

/// Whether the pattern of a variant has only names, `_` and `..`. It then matches every payload,
/// unless one of the names is a constant.
pub fn matches_every_payload(variant: &TokenStream) -> bool {
    match parse(variant, Pat::parse_single) {
        // A file's pattern reads a tuple as `{ 0: value }`, and is never reported as shadowing.
        Some(Pat::Struct(record))
            if record
                .fields
                .iter()
                .any(|field| matches!(field.member, Member::Unnamed(_))) =>
        {
            false
        }
        Some(parsed) => parts(&parsed).into_iter().all(is_irrefutable),
        None => false,
    }
}

fn is_irrefutable(pattern: &Pat) -> bool {
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(name) => name.subpat.is_none(),
        Pat::Paren(_) | Pat::Tuple(_) => parts(pattern).into_iter().all(is_irrefutable),
        _ => false,
    }
}
