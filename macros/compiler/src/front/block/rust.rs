//! The few mistakes in the user's Rust that rustc would explain badly, or not see at all.

use proc_macro2::{Delimiter, Group, TokenTree};

use super::expression::code;
use super::parser::{Parsed, Parser};
use crate::quote::stream;
use crate::syntax::Code;
use crate::tokens::{self, follows_operand, is_group, is_pair, is_punct, is_word};

impl Parser<'_> {
    /// The braces of a hook or a `do`.
    pub fn rust_block(&mut self, example: &str) -> Parsed<Code> {
        let mut block = self.group(Delimiter::Brace, example)?;
        let mut found: Vec<TokenTree> = block.stream().into_iter().collect();
        if self.remove_items(&mut found) {
            block = regroup(&block, found);
        }
        let mut found = vec![block.into()];
        self.reject_question_marks(&mut found);
        Ok(code(&found))
    }

    /// Reports and removes states and transitions that stand among statements.
    fn remove_items(&mut self, found: &mut Vec<TokenTree>) -> bool {
        let (mut kept, mut at) = (Vec::new(), 0);
        while at < found.len() {
            let starts = at == 0
                || is_punct(found.get(at - 1), ';')
                || is_group(found.get(at - 1), Delimiter::Brace);
            match starts.then(|| item_at(&found[at..])).flatten() {
                Some((what, length)) => {
                    self.diags
                        .error(
                            &found[at].span().into(),
                            format!("a {what} cannot stand inside Rust code"),
                        )
                        .help("move it out of these braces, into those of the state");
                    at += length;
                }
                None => {
                    kept.push(found[at].clone());
                    at += 1;
                }
            }
        }
        std::mem::replace(found, kept).len() != found.len()
    }

    /// Reports each `?` that would leave the hook or guard, and puts `.unwrap()` in its place. The
    /// generated function around it may well return an `Option`, and so let it pass.
    pub fn reject_question_marks(&mut self, found: &mut Vec<TokenTree>) -> bool {
        let (mut changed, mut at) = (false, 0);
        let mut inside_other = false;
        while let Some(token) = found.get(at) {
            let after_operand = follows_operand(found, at);
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ';' => inside_other = false,
                // What follows may be a closure, a function or a future, with a result of its own.
                TokenTree::Punct(punct) if punct.as_char() == '|' => {
                    let ends_or = at > 0 && is_pair(found, at - 1, '|', '|');
                    inside_other |= !(after_operand || ends_or);
                }
                TokenTree::Ident(word) => {
                    inside_other |= ["fn", "async", "try", "gen", "macro_rules"]
                        .iter()
                        .any(|opener| word == opener)
                }
                _ if inside_other => {}
                TokenTree::Punct(punct) if punct.as_char() == '?' && after_operand => {
                    let span = punct.span();
                    self.diags.error(&span.into(), "`?` cannot be used here: a hook or a guard has no caller to fail to")
                        .help("handle the failure with `if let` or `match`; a hook can `raise!` an event for it");
                    found.splice(at..at + 1, tokens::list(stream!(at span=> .unwrap())));
                    changed = true;
                }
                // A macro may give `?` a meaning of its own.
                TokenTree::Group(_)
                    if at > 0
                        && is_punct(found.get(at - 1), '!')
                        && follows_operand(found, at - 1) => {}
                TokenTree::Group(group) => {
                    let mut inner = group.stream().into_iter().collect();
                    if self.reject_question_marks(&mut inner) {
                        (found[at], changed) = (regroup(group, inner).into(), true);
                    }
                }
                _ => {}
            }
            at += 1;
        }
        changed
    }
}

fn regroup(old: &Group, inner: Vec<TokenTree>) -> Group {
    let mut group = Group::new(old.delimiter(), inner.into_iter().collect());
    group.set_span(old.span());
    group
}

/// The kind and length of the item that `found` starts with, if no Rust could start so.
fn item_at(found: &[TokenTree]) -> Option<(&'static str, usize)> {
    let first = usize::from(
        ["initial", "parallel", "final"]
            .iter()
            .any(|word| is_word(found.first(), word)),
    );
    if let [word, TokenTree::Ident(name), body, ..] = &found[first..]
        && is_word(Some(word), "state")
        && tokens::is_capitalised(&name.to_string())
        && is_group(Some(body), Delimiter::Brace)
    {
        return Some(("state", first + 3));
    }
    if !["when", "on", "after", "always"]
        .iter()
        .any(|word| is_word(found.first(), word))
    {
        return None;
    }
    let length = found
        .iter()
        .position(|token| is_punct(Some(token), ';'))
        .unwrap_or(found.len());
    (0..length)
        .any(|at| is_pair(found, at, '=', '>'))
        .then_some(("transition", length))
}
