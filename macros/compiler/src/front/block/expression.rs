//! Finds where an expression ends.
//!
//! Some tokens, such as `;` and `=>`, end any expression. Others, such as a comma, may be the
//! machine's or the expression's own. At each of those, syn says whether the expression is whole.

use proc_macro2::{Delimiter, TokenTree};

use super::body::{is_item, starts_item};
use super::parser::{Parsed, Parser};
use crate::names::{is_capitalised, is_keyword};
use crate::syntax::Code;
use crate::tokens::{
    Verdict, follows_operand, is_group, is_pair, is_punct, is_word, judge_expression,
};

/// What may end an expression besides `;`, `=>` and `do`.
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
    pub fn expression(&mut self, until: Until, example: &str) -> Parsed<Code> {
        let rest = &self.tokens[self.at..];
        match length(rest, |at| may_end(rest, at, until)) {
            0 => self.fail("an expression", example),
            length => {
                let written = self.take(length).to_vec();
                Ok(Code::new(&self.without_question_marks(written)))
            }
        }
    }

    /// Moves to the first token that could end an expression, and returns the tokens before it.
    /// This is enough for a pattern, and for passing over a mistake.
    pub fn skip(&mut self, until: Until) -> &[TokenTree] {
        let rest = &self.tokens[self.at..];
        let end = (0..rest.len()).find(|&at| must_end(rest, at) || may_end(rest, at, until));
        self.take(end.unwrap_or(rest.len()))
    }
}

/// The number of tokens in the expression that `tokens` start with.
pub fn length(tokens: &[TokenTree], may_end: impl Fn(usize) -> bool) -> usize {
    // A place where the expression stops short, as in `{ a: npc., b: 1 }`. If what follows does
    // not continue it, the user is still typing there.
    let mut half_typed = None;
    let mut at = 0;
    while at < tokens.len() && !must_end(tokens, at) {
        if may_end(at) {
            if half_typed.is_none() && is_plain(&tokens[..at]) {
                return at;
            }
            match judge_expression(&tokens[..at]) {
                Verdict::Whole => return at,
                Verdict::Invalid => return half_typed.unwrap_or(at),
                Verdict::Unfinished => {
                    half_typed = Some(at).filter(|_| !follows_operand(tokens, at))
                }
            }
        }
        at += 1;
    }
    half_typed
        .filter(|_| judge_expression(&tokens[..at]) == Verdict::Invalid)
        .unwrap_or(at)
}

/// Whether `tokens` end in an operand, and have no keyword, closure or generic arguments that could
/// still be open. Most tests are like this, and syn, which runs unoptimised, need not read them.
fn is_plain(tokens: &[TokenTree]) -> bool {
    let opens = |at: usize| match &tokens[at] {
        TokenTree::Ident(_) => !follows_operand(tokens, at + 1),
        TokenTree::Punct(punct) => {
            matches!(punct.as_char(), '|' | '<') && !follows_operand(tokens, at)
        }
        _ => false,
    };
    follows_operand(tokens, tokens.len()) && !(0..tokens.len()).any(opens)
}

/// Whether the token at `at` cannot belong to the expression that `tokens` start with.
fn must_end(tokens: &[TokenTree], at: usize) -> bool {
    match &tokens[at] {
        TokenTree::Punct(punct) => match punct.as_char() {
            ';' => true,
            '=' => is_pair(tokens, at, '=', '>'),
            '#' => follows_operand(tokens, at),
            _ => false,
        },
        TokenTree::Ident(word) if word == "do" => true,
        // A line that ends in a dot is still being typed, and the next item is no member.
        TokenTree::Ident(_) if is_punct(tokens[..at].last(), '.') => {
            let continues_item = match tokens.get(at + 1) {
                Some(TokenTree::Ident(next)) => {
                    let next = next.to_string();
                    next == "let" || !is_keyword(&next) && !is_item(&next)
                }
                next => matches!(next, Some(TokenTree::Literal(_))),
            };
            continues_item && starts_item(&tokens[at..])
        }
        // Two operands in a row are no Rust: the `;` between two items is missing.
        TokenTree::Ident(word) => {
            follows_operand(tokens, at)
                && (word == "final" || word == "use" || !is_keyword(&word.to_string()))
        }
        _ => false,
    }
}

/// Whether the token at `at` is the machine's if the expression before it is whole.
pub fn may_end(tokens: &[TokenTree], at: usize, until: Until) -> bool {
    let token = tokens.get(at);
    if is_pair(tokens, at, '-', '>') {
        // This is a slip for `=>`, unless it continues the type in a cast.
        let name = tokens.get(at.wrapping_sub(2));
        return !["fn", "Fn", "FnMut", "FnOnce"]
            .iter()
            .any(|word| is_word(name, word));
    }
    match until {
        Until::Comma => is_punct(token, ','),
        Until::Guard => at > 0 && is_word(token, "if") && !is_word(tokens.get(at - 1), "else"),
        Until::Brace => at > 0 && is_group(token, Delimiter::Brace),
        Until::End => is_group(token, Delimiter::Brace) && is_stray_block(tokens, at),
    }
}

/// Whether the braces at `at` look like a target without its `=>`, as in `when hp == 0 { Dead }`.
fn is_stray_block(tokens: &[TokenTree], at: usize) -> bool {
    let before = tokens[..at].last();
    let is_struct =
        matches!(before, Some(TokenTree::Ident(name)) if is_capitalised(&name.to_string()));
    let next = tokens.get(at + 1);
    let is_last =
        next.is_none() || must_end(tokens, at + 1) && !is_punct(next, '=') && !is_word(next, "do");
    is_last && follows_operand(tokens, at) && !is_struct
}
