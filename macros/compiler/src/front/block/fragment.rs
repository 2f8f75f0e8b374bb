//! `macro_rules!` fragments that must keep their grouping.
//!
//! A fragment arrives in invisible brackets, which rustc ignores once they have been through a
//! procedural macro. `$sum * 2` would then multiply only the last term of the sum.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::tokens::{self, follows_operand, is_pair, is_punct, is_word};

/// Puts real parentheses around each fragment that an operator beside it could split.
pub fn protect(stream: TokenStream) -> TokenStream {
    protected(stream.clone()).unwrap_or(stream)
}

/// The same, or `None` if nothing needs them: a group that is rebuilt loses its brackets' spans.
fn protected(stream: TokenStream) -> Option<TokenStream> {
    let mut found: Vec<TokenTree> = stream.into_iter().collect();
    let mut changed = false;
    for at in 0..found.len() {
        let TokenTree::Group(group) = &found[at] else {
            continue;
        };
        let wraps = group.delimiter() == Delimiter::None
            && is_operand(&found, at)
            && is_loose(group.stream());
        let Some(inner) = protected(group.stream()).or_else(|| wraps.then(|| group.stream()))
        else {
            continue;
        };
        let mut rebuilt = tokens::regroup(group, inner);
        if wraps {
            rebuilt = Group::new(Delimiter::Parenthesis, rebuilt.stream());
            // With our span on them, rustc does not call the parentheses needless.
            rebuilt.set_span(crate::names::ours_at(group.span()));
        }
        found[at] = rebuilt.into();
        changed = true;
    }
    changed.then(|| found.into_iter().collect())
}

/// Whether an operator, a call or an index applies to the token at `at`.
fn is_operand(found: &[TokenTree], at: usize) -> bool {
    let is_any = |at: usize, marks: &str| marks.chars().any(|mark| is_punct(found.get(at), mark));
    let before = at.checked_sub(1).is_some_and(|before| {
        let second_of = |first, second| before > 0 && is_pair(found, before - 1, first, second);
        let arrow = second_of('=', '>') || second_of('-', '>');
        (is_any(before, "+-*/%^&|!<>") && !arrow)
            || "=!<>".chars().any(|first| second_of(first, '='))
            || is_word(found.get(before), "mut")
    });
    before
        || is_any(at + 1, "+-*/%^&|!<>.?")
        || is_pair(found, at + 1, '=', '=')
        || is_word(found.get(at + 1), "as")
        || tokens::is_group(found.get(at + 1), Delimiter::Parenthesis)
        || tokens::is_group(found.get(at + 1), Delimiter::Bracket)
}

/// Whether a fragment has an operator of its own. Statements and items are never operands.
fn is_loose(stream: TokenStream) -> bool {
    let found = tokens::list(stream);
    let starts_with = |word| is_word(found.first(), word);
    if ["let", "fn", "pub"].into_iter().any(starts_with) || is_punct(found.last(), ';') {
        return false;
    }
    // `Vec<u8>` may be a bound or a path, where parentheses cannot stand; `a < b` ends otherwise.
    let is_turbofish = |at| is_pair(&found, at, ':', ':') && is_punct(found.get(at + 2), '<');
    let is_path = is_punct(found.last(), '>') || (0..found.len()).any(is_turbofish);
    tokens::in_angles(&found).any(|(at, is_nested)| match &found[at] {
        _ if is_path && is_nested => false,
        TokenTree::Punct(punct) => match punct.as_char() {
            ':' | '?' | '\'' | ',' => false,
            '<' => !is_path,
            '.' => is_pair(&found, at, '.', '.'),
            '!' => !follows_operand(&found, at),
            _ => true,
        },
        other => is_word(Some(other), "as"),
    })
}
