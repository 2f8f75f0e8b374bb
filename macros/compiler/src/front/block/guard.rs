//! Takes a guard apart just far enough to find its `let`s and named conditions.

use proc_macro2::{Delimiter, TokenTree};

use super::expression::{Until, length, may_end};
use super::parser::{Parsed, Parser};
use crate::limits::BLOCK_NESTING;
use crate::syntax::{Code, Cond};
use crate::tokens::{self, is_pair, is_punct, is_word};

/// The tests of a guard. `||` joins the outer list, and `&&` each inner one. No test is empty.
type Tests = Vec<Vec<Vec<TokenTree>>>;

impl Parser<'_> {
    pub fn condition(&mut self, until: Until, example: &str) -> Parsed<Cond> {
        let loc = self.loc();
        let (tests, length) = split(&self.tokens[self.at..], until);
        if length == 0 {
            return self.fail("a condition", example);
        }
        self.at += length;

        match tests
            .iter()
            .flatten()
            .find(|test| is_word(test.first(), "let"))
        {
            Some(test) if tests.len() > 1 => self
                .diags
                .error(&test[0].span().into(), "`let` cannot stand beside `||`")
                .help("write two transitions, or put the `||` in parentheses"),
            // Each test after a `let` is one more `if` inside the last.
            Some(_) if tests[0].len() > BLOCK_NESTING => self
                .diags
                .error(
                    &loc,
                    format!("a guard with `let` has at most {BLOCK_NESTING} tests"),
                )
                .help("move some of them into a function"),
            _ => return Ok(join(&tests)),
        };
        Ok(Cond::Any(Vec::new()))
    }
}

/// The tests of the guard that `tokens` start with, and its number of tokens.
fn split(tokens: &[TokenTree], until: Until) -> (Tests, usize) {
    let mut alternatives = Vec::new();
    let mut all = Vec::new();
    let mut start = 0;
    loop {
        let rest = &tokens[start..];
        let joins = |at| at > 0 && (is_pair(rest, at, '&', '&') || is_pair(rest, at, '|', '|'));
        let end = length(rest, |at| joins(at) || may_end(rest, at, until));
        if end == 0 {
            // The guard stops after an operator. rustc gets it whole, and reports that.
            return (vec![vec![tokens[..start].to_vec()]], start);
        }
        all.push(rest[..end].to_vec());
        if !is_pair(rest, end, '&', '&') {
            alternatives.push(std::mem::take(&mut all));
        }
        if !joins(end) {
            return (alternatives, start + end);
        }
        start += end + 2;
    }
}

fn join(tests: &Tests) -> Cond {
    let all = |tests: &Vec<Vec<TokenTree>>| match &tests[..] {
        [only] => test(only),
        _ => Cond::All(tests.iter().map(|one| test(one)).collect()),
    };
    match &tests[..] {
        [only] => all(only),
        _ => Cond::Any(tests.iter().map(all).collect()),
    }
}

fn test(written: &[TokenTree]) -> Cond {
    let whole = || Cond::Rust(Code::new(written));
    let nots = written
        .iter()
        .take_while(|token| is_punct(Some(token), '!'))
        .count();
    match &written[nots..] {
        _ if is_word(written.first(), "let") => {
            match (2..written.len() - 1).find(|&at| is_assignment(written, at)) {
                Some(at) => Cond::Let(
                    tokens::stream(&written[1..at]),
                    Code::new(&written[at + 1..]),
                ),
                None => whole(),
            }
        }
        operand @ [_] if nots % 2 == 1 => Cond::Not(Box::new(test(operand))),
        operand @ [_] if nots > 0 => test(operand),
        [TokenTree::Group(group)]
            if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None) =>
        {
            let inner = tokens::list(group.stream());
            let (tests, length) = split(&inner, Until::Comma);
            if length == 0 || length < inner.len() {
                return whole();
            }
            match join(&tests) {
                Cond::Rust(_) if length > 1 => whole(),
                cond => cond,
            }
        }
        _ => whole(),
    }
}

/// Whether the token at `at` is a `=` by itself, and not the end of `..=`.
fn is_assignment(tokens: &[TokenTree], at: usize) -> bool {
    is_punct(tokens.get(at), '=')
        && !tokens::is_joined(tokens, at)
        && !is_pair(tokens, at, '=', '=')
}
