//! The few mistakes in the user's Rust that rustc would explain badly, or not see at all.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote_spanned;

use super::parser::{Parsed, Parser};
use crate::syntax::Code;
use crate::tokens::{self, follows_operand, is_group, is_pair, is_punct, is_word};

impl Parser<'_> {
    /// The braces of a hook or a `do`.
    pub fn rust_block(&mut self, example: &str) -> Parsed<Code> {
        let mut block = self.group(Delimiter::Brace, example)?;
        let written: Vec<TokenTree> = block.stream().into_iter().collect();
        let kept = self.without_items(&written);
        if kept.len() < written.len() {
            block = tokens::regroup(&block, tokens::stream(&kept));
        }
        Ok(Code::new(&self.without_question_marks(vec![block.into()])))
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

    /// Reports each `?` that would leave the hook or guard, and puts `.unwrap()` in its place. The
    /// generated function around it may well return an `Option`, and so let it pass.
    pub fn without_question_marks(&mut self, found: Vec<TokenTree>) -> Vec<TokenTree> {
        self.replace_question_marks(&found).unwrap_or(found)
    }

    /// The same, or `None` if there is no such `?`.
    fn replace_question_marks(&mut self, found: &[TokenTree]) -> Option<Vec<TokenTree>> {
        let errors = self.diags.errors();
        let mut output = Vec::new();
        // Whether this statement has begun a closure, a function or a future, which may use `?`.
        let mut has_own_result = false;
        for (at, token) in found.iter().enumerate() {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ';' => has_own_result = false,
                TokenTree::Punct(punct) if punct.as_char() == '|' => {
                    let ends_or = at > 0 && is_pair(found, at - 1, '|', '|');
                    has_own_result |= !ends_or && !follows_operand(found, at);
                }
                TokenTree::Ident(word) => {
                    let openers = ["fn", "async", "try", "gen", "macro_rules"];
                    has_own_result |= openers.contains(&word.to_string().as_str());
                }
                _ if has_own_result => {}
                TokenTree::Punct(punct) if punct.as_char() == '?' && follows_operand(found, at) => {
                    let message =
                        "`?` cannot be used here: a hook or a guard has no caller to fail to";
                    let fix = "handle the failure with `if let` or `match`; a hook can `raise!` an event for it";
                    self.diags.error(&punct.span().into(), message).help(fix);
                    output.extend(quote_spanned!(punct.span()=> .unwrap()));
                    continue;
                }
                // A macro may give `?` a meaning of its own.
                TokenTree::Group(_)
                    if is_punct(found[..at].last(), '!') && follows_operand(found, at - 1) => {}
                TokenTree::Group(group) => {
                    let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                    if let Some(inner) = self.replace_question_marks(&inner) {
                        output.push(tokens::regroup(group, tokens::stream(&inner)).into());
                        continue;
                    }
                }
                _ => {}
            }
            output.push(token.clone());
        }
        (self.diags.errors() > errors).then_some(output)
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
    if !starts_with(&["when", "on", "after", "always"]) {
        return None;
    }
    let end = found.iter().position(|token| is_punct(Some(token), ';'));
    let length = end.unwrap_or(found.len());
    let has_arrow = (0..length).any(|at| is_pair(found, at, '=', '>'));
    has_arrow.then_some(("transition", length))
}
