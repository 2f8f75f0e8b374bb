//! The way in to syn for the user's Rust.
//!
//! syn parses, prints and drops its trees by recursion, and it recurses without brackets too, as in
//! `!!!a` and `Vec<Vec<T>>`. It is therefore given only tokens that are known to fit on the stack.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};

use super::{count, follows_operand, is_pair, is_punct, list};
use crate::limits;

/// What `parser` makes of all of `stream`. It is `None` if the tokens are something else, are half
/// typed, or are too many. The caller then passes them on as they are, for rustc to judge.
pub fn parse<T>(stream: &TokenStream, parser: fn(ParseStream<'_>) -> syn::Result<T>) -> Option<T> {
    let fits = count(stream) <= limits::PARSED_TOKENS
        && depth(&list(stream.clone())) <= limits::PARSED_DEPTH;
    fits.then(|| parser.parse2(stream.clone()).ok())?
}

/// Whether some tokens are an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// They are one.
    Whole,
    /// They are too many to ask about.
    TooMany,
    /// They are the start of one.
    Unfinished,
    /// No more tokens could make them one.
    Invalid,
}

/// Whether `tokens` are an expression. What is inside their brackets is not looked at.
pub fn judge_expression(tokens: &[TokenTree]) -> Verdict {
    if tokens.len() > limits::PARSED_TOKENS || flat_depth(tokens) > limits::PARSED_DEPTH {
        return Verdict::TooMany;
    }
    let mut verdict = Verdict::Invalid;
    let judge = |input: ParseStream<'_>| {
        let parsed = input.parse::<syn::Expr>();
        if input.is_empty() {
            verdict = parsed.map_or(Verdict::Unfinished, |_| Verdict::Whole);
        }
        Ok(())
    };
    let _ = judge.parse2(tokens.iter().map(emptied).collect());
    verdict
}

/// `token`, with a placeholder for anything inside its brackets.
fn emptied(token: &TokenTree) -> TokenStream {
    let TokenTree::Group(group) = token else {
        return token.clone().into();
    };
    match group.delimiter() {
        Delimiter::None if is_punct(list(group.stream()).first(), '\'') => group.stream(),
        Delimiter::None => quote!(x),
        Delimiter::Brace => quote!({}),
        delimiter => TokenTree::from(Group::new(delimiter, quote!(x))).into(),
    }
}

/// An upper bound on how deep syn recurses in `tokens`. Brackets take more stack than an operator.
fn depth(tokens: &[TokenTree]) -> usize {
    let inside = |token: &TokenTree| match token {
        TokenTree::Group(group) => 3 + depth(&list(group.stream())),
        _ => 0,
    };
    flat_depth(tokens) + tokens.iter().map(inside).max().unwrap_or(0)
}

/// The same outside brackets, where syn recurses at a keyword, a prefix operator, `=` and `@`, and
/// takes twice the stack at `<` and `->`.
fn flat_depth(tokens: &[TokenTree]) -> usize {
    let levels = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Punct(punct) => match punct.as_char() {
            '<' => 2,
            '@' => 1,
            '=' => usize::from(!is_pair(tokens, at, '=', '=')),
            '-' if is_pair(tokens, at, '-', '>') => 2,
            ':' | ',' | '+' | '>' => 0,
            _ => usize::from(!follows_operand(tokens, at)),
        },
        TokenTree::Ident(_) => usize::from(!follows_operand(tokens, at + 1)),
        // syn's time to read a number is quadratic in its digits, so a long one counts as deep.
        TokenTree::Literal(literal) => {
            let digits = literal.to_string();
            digits.bytes().take_while(|&byte| byte != b'"').count() / 16
        }
        TokenTree::Group(_) => 0,
    };
    tokens.iter().enumerate().map(levels).sum()
}

/// The value of a string literal, raw or not.
pub fn string_value(token: &TokenTree) -> Option<String> {
    let literal: syn::LitStr = parse(&token.clone().into(), |input| input.parse())?;
    Some(literal.value())
}
