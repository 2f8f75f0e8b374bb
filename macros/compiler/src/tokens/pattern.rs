//! What a pattern binds, and whether it can fail.
//!
//! Only rustc knows whether a lone name binds or is a constant. Here a name that starts with a
//! capital is taken for a constant.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::{Member, Pat};

use super::{is_pair, is_punct, list, parse};
use crate::names::{is_capitalised, is_keyword};

/// The names that a pattern binds, each once.
pub fn bindings(pattern: TokenStream) -> Vec<Ident> {
    let mut names = Vec::new();
    match parse(&pattern, Pat::parse_multi_with_leading_vert) {
        Some(parsed) => add_bindings(&parsed, &mut names),
        None => add_likely_bindings(pattern, &mut names),
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.to_string()));
    names
}

fn add_bindings(pattern: &Pat, names: &mut Vec<Ident>) {
    match pattern {
        Pat::Ident(name) if !name.ident.to_string().starts_with(char::is_uppercase) => {
            names.push(name.ident.clone());
        }
        Pat::Macro(call) => add_likely_bindings(call.mac.tokens.clone(), names),
        _ => {}
    }
    for part in parts(pattern) {
        add_bindings(part, names);
    }
}

/// For the arguments of a macro and for a half-typed pattern: each word that could be a variable.
fn add_likely_bindings(stream: TokenStream, names: &mut Vec<Ident>) {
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
            TokenTree::Ident(name) if is_variable(&name.to_string()) => names.push(name.clone()),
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

/// Whether the pattern of a variant is sure to match every payload: it has only names, `_` and `..`.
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
        Pat::Ident(name) => name.subpat.is_none() && !is_capitalised(&name.ident.to_string()),
        Pat::Paren(_) | Pat::Tuple(_) => parts(pattern).into_iter().all(is_irrefutable),
        _ => false,
    }
}
