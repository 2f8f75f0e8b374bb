//! Finds where a piece of the user's Rust ends, and the shape of a guard.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::body::is_item;
use super::parser::{Parsed, Parser};
use crate::limits;
use crate::names::is_keyword;
use crate::syntax::{Code, Cond};
use crate::tokens::{self, follows_operand, is_group, is_pair, is_punct, is_word};

/// What ends an expression besides `;`, `=>` and `do`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    /// Nothing else.
    End,
    /// An `if` that starts a guard.
    Guard,
    /// A comma.
    Comma,
    /// A brace, as after `if` and `match`.
    Brace,
}

impl Parser<'_> {
    /// Moves past an expression or a pattern, and returns its tokens.
    pub fn scan(&mut self, until: Until) -> Vec<TokenTree> {
        let start = self.at;
        let (mut turbofish, mut in_pattern, mut in_closure_head) = (0, false, false);
        while let Some(token) = self.peek() {
            let after_operand = self.at > start && follows_operand(&self.tokens, self.at);
            let ends = match token {
                TokenTree::Punct(punct) => match punct.as_char() {
                    ';' => true,
                    ',' => until == Until::Comma && turbofish == 0 && !in_closure_head,
                    '|' => {
                        let second =
                            self.at > start && is_pair(&self.tokens, self.at - 1, '|', '|');
                        in_closure_head =
                            !(in_closure_head || after_operand || second || self.is_pair('|', '|'));
                        false
                    }
                    '#' => after_operand,
                    '=' => self.is_pair('=', '>'),
                    '-' => self.is_pair('-', '>') && after_operand && turbofish == 0,
                    _ => false,
                },
                TokenTree::Ident(ident) => match ident.to_string().as_str() {
                    "do" => true,
                    "if" => {
                        until == Until::Guard
                            && (after_operand
                                || self.at > start && is_punct(self.tokens.get(self.at - 1), '.'))
                    }
                    "let" => {
                        in_pattern = true;
                        false
                    }
                    // A line that ends in a dot is still being typed, and the next item is no member.
                    _ if self.at > start
                        && is_punct(self.tokens.get(self.at - 1), '.')
                        && self.starts_item() =>
                    {
                        match self.ahead(1) {
                            Some(TokenTree::Ident(next)) => {
                                next == "let"
                                    || !is_keyword(&next.to_string()) && !is_item(&next.to_string())
                            }
                            next => matches!(next, Some(TokenTree::Literal(_))),
                        }
                    }
                    // Two operands in a row are no Rust: the `;` between two items is missing.
                    word => {
                        after_operand && (!is_keyword(word) || word == "final" || word == "use")
                    }
                },
                TokenTree::Group(group) => {
                    until == Until::Brace
                        && group.delimiter() == Delimiter::Brace
                        && !in_pattern
                        && self.at > start
                }
                TokenTree::Literal(_) => false,
            };
            if ends {
                break;
            }
            in_pattern &= !is_assignment(&self.tokens, self.at);
            // Where an operand is due, `<` opens `::<A, B>` or `<A as B<C, D>>::E`.
            let opens = self.is_punct('<')
                && !after_operand
                && !(self.at > start && is_pair(&self.tokens, self.at - 1, '<', '<'));
            if turbofish > 0 || opens {
                turbofish = (turbofish + tokens::angle_step(&self.tokens, self.at)).max(0);
            }
            self.at += 1;
        }
        let mut found = self.tokens[start..self.at].to_vec();
        self.reject_question_marks(&mut found);
        found
    }

    pub fn expression(&mut self, until: Until, example: &str) -> Parsed<Code> {
        let found = self.scan(until);
        if found.is_empty() {
            self.fail("an expression", example)
        } else {
            Ok(code(&found))
        }
    }

    pub fn condition(&mut self, until: Until, example: &str) -> Parsed<Cond> {
        let mut found = self.scan(until);
        if until == Until::End
            && !self.is_pair('=', '>')
            && !self.is_word("do")
            && ends_in_stray_block(&found)
        {
            found.pop();
            self.at -= 1;
        }
        if found.is_empty() {
            return self.fail("a condition", example);
        }
        let (parts, alternatives) = (split(&found, '&'), split(&found, '|'));
        if let Some(part) = parts
            .iter()
            .chain(&alternatives)
            .find(|part| is_word(part.first(), "let"))
            .filter(|_| alternatives.len() > 1)
        {
            self.diags
                .error(&part[0].span().into(), "`let` cannot stand beside `||`")
                .help("write two transitions, or put the `||` in parentheses");
            return Ok(Cond::Any(Vec::new()));
        }
        // Each test after a `let` is one more `if` inside the last.
        if parts.len() > limits::BLOCK_NESTING
            && parts.iter().any(|part| is_word(part.first(), "let"))
        {
            self.diags
                .error(
                    &found[0].span().into(),
                    format!(
                        "a guard with `let` has at most {} tests",
                        limits::BLOCK_NESTING
                    ),
                )
                .help("move some of them into a function");
            return Ok(Cond::Any(Vec::new()));
        }
        Ok(shape(&found))
    }

    /// Moves past a type, up to `=`, `;` or `in`.
    pub fn ty(&mut self, example: &str) -> Parsed<TokenStream> {
        let (start, mut depth) = (self.at, 0);
        while !self.is_done() && !self.is_punct(';') {
            let complete = self.at > start
                && (follows_operand(&self.tokens, self.at)
                    || is_punct(self.tokens.get(self.at - 1), '>'));
            if depth == 0
                && (self.is_punct('=')
                    || self.is_punct(',')
                    || self.is_word("in")
                    || (complete && self.starts_item()))
            {
                break;
            }
            depth = (depth + tokens::angle_step(&self.tokens, self.at)).max(0);
            self.at += 1;
        }
        if self.at == start {
            self.fail("a type", example)
        } else {
            Ok(tokens::stream(&self.tokens[start..self.at]))
        }
    }
}

/// Some tokens, of which there is at least one, as code.
pub fn code(found: &[TokenTree]) -> Code {
    Code {
        tokens: tokens::stream(found),
        loc: found[0].span().into(),
    }
}

/// Whether a condition ends in braces that cannot be its own, as in `when hp == 0 { Dead }`.
fn ends_in_stray_block(found: &[TokenTree]) -> bool {
    let [head @ .., before, last] = found else {
        return false;
    };
    let is_struct =
        matches!(before, TokenTree::Ident(name) if tokens::is_capitalised(&name.to_string()));
    is_group(Some(last), Delimiter::Brace)
        && follows_operand(found, found.len() - 1)
        && !is_struct
        && !head
            .iter()
            .any(|token| is_word(Some(token), "if") || is_word(Some(token), "match"))
}

/// Whether the token at `at` is a `=` by itself.
fn is_assignment(found: &[TokenTree], at: usize) -> bool {
    let joined = at > 0
        && matches!(&found[at - 1], TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    is_punct(found.get(at), '=')
        && !joined
        && !is_pair(found, at, '=', '=')
        && !is_pair(found, at, '=', '>')
}

/// Splits at each `&&` or `||` that belongs to the guard itself. No part is empty.
fn split(found: &[TokenTree], mark: char) -> Vec<&[TokenTree]> {
    let (mut parts, mut start, mut in_head) = (Vec::new(), 0, false);
    for at in 0..found.len() {
        if is_word(found.get(at), "if") || is_word(found.get(at), "match") {
            in_head = true;
        } else if is_group(found.get(at), Delimiter::Brace) {
            in_head = false;
        } else if !in_head
            && is_pair(found, at, mark, mark)
            && at > start
            && at + 2 < found.len()
            && follows_operand(found, at)
        {
            parts.push(&found[start..at]);
            start = at + 2;
        }
    }
    parts.push(&found[start..]);
    parts
}

/// Takes a guard apart just far enough to find its `let`s and named conditions.
fn shape(found: &[TokenTree]) -> Cond {
    for (mark, join) in [('|', Cond::Any as fn(Vec<Cond>) -> Cond), ('&', Cond::All)] {
        let parts = split(found, mark);
        if parts.len() > 1 {
            return join(parts.into_iter().map(shape).collect());
        }
    }
    let nots = found
        .iter()
        .take_while(|token| is_punct(Some(token), '!'))
        .count();
    match &found[nots..] {
        [first, ..] if nots == 0 && is_word(Some(first), "let") => {
            match (2..found.len() - 1).find(|&at| is_assignment(found, at)) {
                Some(at) => Cond::Let(tokens::stream(&found[1..at]), code(&found[at + 1..])),
                None => Cond::Rust(code(found)),
            }
        }
        operand @ [_] if nots % 2 == 1 => Cond::Not(Box::new(shape(operand))),
        operand @ [_] if nots > 0 => shape(operand),
        [TokenTree::Group(group)]
            if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None) =>
        {
            let inner = tokens::list(group.stream());
            if inner.is_empty() {
                return Cond::Rust(code(found));
            }
            match shape(&inner) {
                Cond::Rust(_) if inner.len() > 1 => Cond::Rust(code(found)),
                cond => cond,
            }
        }
        _ => Cond::Rust(code(found)),
    }
}
