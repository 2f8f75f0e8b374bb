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
            length => Ok(Code::new(self.take(length))),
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
    let mut open = Open::default();
    let mut at = 0;
    while at < tokens.len() && !must_end(tokens, at) {
        if may_end(at) {
            let is_whole = follows_operand(tokens, at) || open.after_angles;
            if half_typed.is_none() && is_whole && !open.needs_syn {
                return at;
            }
            match judge_expression(&tokens[..at]) {
                Verdict::Whole => return at,
                Verdict::TooMany if is_whole && open.is_empty() => return at,
                Verdict::TooMany => half_typed = None,
                Verdict::Invalid => return half_typed.unwrap_or(at),
                Verdict::Unfinished => {
                    half_typed = Some(at).filter(|_| !follows_operand(tokens, at))
                }
            }
        }
        open.read(tokens, at);
        at += 1;
    }
    half_typed
        .filter(|_| judge_expression(&tokens[..at]) == Verdict::Invalid)
        .unwrap_or(at)
}

/// What an expression has begun without brackets, and not yet ended. This decides where syn is not
/// asked: for a plain test, since syn runs unoptimised, and for one that is too long for its stack.
#[derive(Default)]
struct Open {
    /// Each `if` or `match` whose braces are still to come.
    heads: usize,
    angles: usize,
    /// Whether the last token closed the angles.
    after_angles: bool,
    closure_parameters: bool,
    pattern: bool,
    /// Whether there has been a keyword, a closure or generic arguments.
    needs_syn: bool,
}

impl Open {
    fn is_empty(&self) -> bool {
        self.heads + self.angles == 0 && !self.closure_parameters && !self.pattern
    }

    fn read(&mut self, tokens: &[TokenTree], at: usize) {
        let ends_pair =
            |first: char, second: char| at > 0 && is_pair(tokens, at - 1, first, second);
        let wants_operand = || !follows_operand(tokens, at);
        self.after_angles = false;
        match &tokens[at] {
            TokenTree::Ident(word) if !follows_operand(tokens, at + 1) => {
                self.needs_syn = true;
                self.heads += usize::from(word == "if" || word == "match");
                self.pattern |= word == "let";
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && !self.pattern => {
                self.heads = self.heads.saturating_sub(usize::from(!wants_operand()));
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                '=' => self.pattern &= ends_pair('.', '='),
                '<' if self.angles > 0 || wants_operand() && !ends_pair('<', '<') => {
                    self.angles += 1
                }
                '>' if self.angles > 0 && !ends_pair('-', '>') => {
                    self.angles -= 1;
                    self.after_angles = true;
                }
                '|' if self.closure_parameters => self.closure_parameters = false,
                '|' => self.closure_parameters = wants_operand() && !ends_pair('|', '|'),
                _ => {}
            },
            _ => {}
        }
        self.needs_syn |= !self.is_empty();
    }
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
