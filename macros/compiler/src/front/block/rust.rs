//! Blocks of the user's Rust, and the parts of a machine that are put in them by mistake.

use proc_macro2::{Delimiter, TokenTree};

use super::parser::{Parsed, Parser};
use crate::syntax::Code;
use crate::tokens::{self, is_group, is_pair, is_punct, is_word};

impl Parser<'_> {
    /// The braces of a hook or a `do`.
    pub fn rust_block(&mut self, example: &str) -> Parsed<Code> {
        let mut block = self.group(Delimiter::Brace, example)?;
        let written: Vec<TokenTree> = block.stream().into_iter().collect();
        let kept = self.without_items(&written);
        if kept.len() < written.len() {
            block = tokens::regroup(&block, tokens::stream(&kept));
        }
        Ok(Code::new(&[block.into()]))
    }

    /// Reports and leaves out the states and transitions that stand among statements.
    fn without_items(&mut self, found: &[TokenTree]) -> Vec<TokenTree> {
        let mut kept = Vec::new();
        let mut at = 0;
        while at < found.len() {
            let before = found[..at].last();
            let starts = at == 0 || is_punct(before, ';') || is_group(before, Delimiter::Brace);
            if starts && let Some((what, length)) = item_at(&found[at..]) {
                let message = format!("a {what} cannot stand inside Rust code");
                let fix = "move it out of these braces, into those of the state";
                self.diags
                    .error(&found[at].span().into(), message)
                    .help(fix);
                at += length;
            } else {
                kept.push(found[at].clone());
                at += 1;
            }
        }
        kept
    }
}

/// The kind and length of the item that `found` starts with, if no Rust could start so.
fn item_at(found: &[TokenTree]) -> Option<(&'static str, usize)> {
    let starts_with = |words: &[&str]| words.iter().any(|word| is_word(found.first(), word));
    let first = usize::from(starts_with(&["initial", "parallel", "final"]));
    if let [word, TokenTree::Ident(name), body, ..] = &found[first..]
        && is_word(Some(word), "state")
        && crate::names::is_capitalised(&name.to_string())
        && is_group(Some(body), Delimiter::Brace)
    {
        return Some(("state", first + 3));
    }
    if !starts_with(&["when", "on", "after", "every", "always"]) {
        return None;
    }
    let end = found.iter().position(|token| is_punct(Some(token), ';'));
    let length = end.unwrap_or(found.len());
    let has_arrow = (0..length).any(|at| is_pair(found, at, '=', '>'));
    has_arrow.then_some(("transition", length))
}
