//! The names that a block of Rust declares for itself.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{follows_operand, is_group, is_pair, is_punct, is_word};
use crate::names::unraw;

/// Every word of `stream` that stands where a name is bound. A block may be half typed, so this goes
/// by the tokens around the word, and gives too many and not too few.
pub fn local_names(stream: &TokenStream) -> Vec<String> {
    let found: Vec<TokenTree> = stream.clone().into_iter().collect();
    let mut names = Vec::new();
    let mut at = 0;
    // Where the pattern of a `match` arm would start, and where its guard does.
    let mut arm = 0;
    let mut guard = None;
    while let Some(token) = found.get(at) {
        let rest = &found[at + 1..];
        let until = |ends: &dyn Fn(Option<&TokenTree>) -> bool| {
            rest.iter()
                .position(|it| ends(Some(it)))
                .unwrap_or(rest.len())
        };
        let is_any = |words: &[&str]| words.iter().any(|word| is_word(Some(token), word));
        let ends_or = at > 0 && is_pair(&found, at - 1, '|', '|');
        let bound = if is_any(&["let", "const", "static", "use"]) {
            until(&|it| is_punct(it, '=') || is_punct(it, ';'))
        } else if is_any(&["for"]) {
            until(&|it| is_word(it, "in") || is_group(it, Delimiter::Brace))
        } else if is_any(&["fn"]) {
            until(&|it| is_punct(it, ';') || is_group(it, Delimiter::Brace))
        } else if is_punct(Some(token), '|') && !ends_or && !follows_operand(&found, at) {
            until(&|it| is_punct(it, '|'))
        } else {
            0
        };
        add_words(&rest[..bound], &mut names);
        if is_pair(&found, at, '=', '>') {
            add_words(&found[arm..guard.take().unwrap_or(at)], &mut names);
            arm = at;
        } else if is_word(Some(token), "if") {
            guard.get_or_insert(at);
        } else if is_punct(Some(token), ',')
            || (is_group(Some(token), Delimiter::Brace) && is_pair(&found, arm, '=', '>'))
        {
            arm = at + 1;
            guard = None;
        }
        if let TokenTree::Group(group) = token {
            names.extend(local_names(&group.stream()));
        }
        at += 1 + bound;
    }
    names
}

fn add_words(found: &[TokenTree], names: &mut Vec<String>) {
    for token in found {
        match token {
            TokenTree::Ident(word) => names.push(unraw(word)),
            TokenTree::Group(group) => add_words(&Vec::from_iter(group.stream()), names),
            _ => {}
        }
    }
}
