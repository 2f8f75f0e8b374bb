//! Questions about the tokens of the user's Rust.

mod locals;
mod mentions;
mod parse;
mod pattern;
#[cfg(test)]
mod tests;
mod text;

pub use locals::local_names;
pub use mentions::{Mentions, has_own_macro, may_return};
pub use parse::{Verdict, judge_expression, parse, string_value};
pub use pattern::{LoneName, bindings, lone_names, matches_every_payload};
pub use text::text;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use crate::names::{is_keyword, ours_at, unraw};

/// The tokens as a list. A `macro_rules!` fragment of one token, or none, loses its wrapper.
pub fn list(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    for token in stream {
        match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                let inner = list(group.stream());
                if inner.len() <= 1 {
                    tokens.extend(inner)
                } else {
                    tokens.push(token)
                }
            }
            _ => tokens.push(token),
        }
    }
    tokens
}

/// The tokens as a stream.
pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// A stream of one token.
pub fn one(token: impl Into<TokenTree>) -> TokenStream {
    TokenStream::from(token.into())
}

/// Shows `token` at `span`, and keeps what it means.
pub fn locate(token: &mut TokenTree, span: Span) {
    if let TokenTree::Group(group) = token {
        *group = regroup(group, located(group.stream(), span));
    }
    token.set_span(token.span().located_at(span));
}

/// The same for every token of `stream`.
pub fn located(stream: TokenStream, span: Span) -> TokenStream {
    let moved = |mut token| {
        locate(&mut token, span);
        token
    };
    stream.into_iter().map(moved).collect()
}

/// `name` as the macro's own. It is then another variable than the user's of that name, and no lint
/// is reported at it. An item, a variant or a field stays the same one.
pub fn ours(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(ours_at(name.span()));
    name
}

/// The same for every token of a type or a path, but `$crate`, which would then be another crate.
pub fn all_ours(stream: &TokenStream) -> TokenStream {
    let adopt = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = regroup(group, all_ours(&group.stream())).into();
        }
        if !is_word(Some(&token), "$crate") {
            token.set_span(ours_at(token.span()));
        }
        token
    };
    stream.clone().into_iter().map(adopt).collect()
}

/// The same for each `wanted` word of `stream`, and each format string that captures one.
pub fn ours_where(stream: &TokenStream, wanted: &dyn Fn(&str) -> bool) -> TokenStream {
    map_words(stream, &|token| {
        let is_wanted = match token {
            TokenTree::Ident(word) => wanted(&unraw(word)),
            other => mentions::captures(&other.to_string()).any(wanted),
        };
        let mut token = token.clone();
        token.set_span(ours_at(token.span()));
        is_wanted.then(|| token.into())
    })
}

/// `stream` with what `replace` gives in place of a word or a literal, at any depth.
pub fn map_words(
    stream: &TokenStream,
    replace: &dyn Fn(&TokenTree) -> Option<TokenStream>,
) -> TokenStream {
    let map = |token: TokenTree| match &token {
        TokenTree::Group(group) => one(regroup(group, map_words(&group.stream(), replace))),
        TokenTree::Punct(_) => token.into(),
        _ => replace(&token).unwrap_or_else(|| token.into()),
    };
    stream.clone().into_iter().map(map).collect()
}

/// The brackets of `group` around other tokens.
pub fn regroup(group: &Group, inner: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), inner);
    new.set_span(group.span());
    new
}

/// The name that `stream` consists of, if it is just one.
pub fn lone_name(stream: &TokenStream) -> Option<Ident> {
    match &list(stream.clone())[..] {
        [TokenTree::Ident(name)] => Some(name.clone()),
        _ => None,
    }
}

/// Whether `token` is this punctuation mark.
pub fn is_punct(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == mark)
}

/// Whether `token` is this word.
pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

/// Whether `token` is a group with this delimiter.
pub fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// Whether an operator of two marks, such as `=>`, starts at `at`.
pub fn is_pair(tokens: &[TokenTree], at: usize, first: char, second: char) -> bool {
    is_punct(tokens.get(at), first)
        && is_punct(tokens.get(at + 1), second)
        && is_joined(tokens, at + 1)
}

/// Whether the token before `at` is a mark that is joined to it, as the `.` of `..=` is.
pub fn is_joined(tokens: &[TokenTree], at: usize) -> bool {
    matches!(tokens[..at].last(), Some(TokenTree::Punct(mark)) if mark.spacing() == Spacing::Joint)
}

/// Whether the tokens before `at` end with a whole operand, so that only an operator can follow.
pub fn follows_operand(tokens: &[TokenTree], at: usize) -> bool {
    match at.checked_sub(1).map(|before| &tokens[before]) {
        None => false,
        Some(TokenTree::Punct(punct)) => punct.as_char() == '?',
        Some(TokenTree::Ident(ident)) => {
            let word = ident.to_string();
            let lifetime = at >= 2 && is_punct(tokens.get(at - 2), '\'');
            !lifetime
                && (!is_keyword(&word)
                    || matches!(word.as_str(), "true" | "false" | "self" | "Self" | "await"))
        }
        Some(_) => true,
    }
}

/// Each position in a type or a list of types, and whether a `<` before it is still open.
///
/// Angle brackets are no group of tokens. This takes a list apart without recursion, however deep
/// its items are, and a mistake in one item leaves the others readable.
pub fn in_angles(tokens: &[TokenTree]) -> impl Iterator<Item = (usize, bool)> {
    let mut open = 0_usize;
    (0..tokens.len()).map(move |at| {
        let is_nested = open > 0;
        let ends_arrow = at > 0 && is_pair(tokens, at - 1, '-', '>');
        if is_punct(tokens.get(at), '<') {
            open += 1;
        } else if is_punct(tokens.get(at), '>') && !ends_arrow {
            open = open.saturating_sub(1);
        }
        (at, is_nested)
    })
}

/// The positions outside angle brackets of the tokens that are `wanted`.
pub fn outside_angles(
    tokens: &[TokenTree],
    wanted: impl Fn(Option<&TokenTree>) -> bool,
) -> impl Iterator<Item = usize> {
    in_angles(tokens)
        .filter_map(move |(at, is_nested)| (!is_nested && wanted(tokens.get(at))).then_some(at))
}

/// Splits a list of types, parameters or attributes at its own commas. No part is empty.
pub fn split_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut parts = Vec::new();
    let mut start = 0;
    for end in outside_angles(tokens, |token| is_punct(token, ',')).chain([tokens.len()]) {
        parts.push(&tokens[start..end]);
        start = end + 1;
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// The first group that is more than `limit` levels deep. Nothing else may recurse over tokens
/// before this has found none.
pub fn too_deep(stream: TokenStream, limit: usize) -> Option<Span> {
    let mut open = vec![stream.into_iter()];
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(group)) if open.len() > limit => return Some(group.span_open()),
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    None
}

/// The number of tokens in `stream`, at every depth.
pub fn count(stream: &TokenStream) -> usize {
    let size = |token| match token {
        TokenTree::Group(group) => 1 + count(&group.stream()),
        _ => 1,
    };
    stream.clone().into_iter().map(size).sum()
}

/// Whether `word` occurs anywhere in `stream`.
pub fn has_word(stream: TokenStream, word: &str) -> bool {
    stream.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        other => is_word(Some(&other), word),
    })
}

/// Whether `mark` occurs anywhere in `stream`.
pub fn has_mark(stream: &TokenStream, mark: char) -> bool {
    stream.clone().into_iter().any(|token| match token {
        TokenTree::Group(group) => has_mark(&group.stream(), mark),
        other => is_punct(Some(&other), mark),
    })
}
