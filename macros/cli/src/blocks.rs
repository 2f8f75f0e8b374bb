//! Finds the `state_machine!` blocks of a Rust file.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};

const MACRO: &str = "state_machine";

/// One call of the macro.
pub struct Block {
    /// The name that it was called by.
    pub name: Ident,
    /// What stands between its brackets.
    pub tokens: TokenStream,
    /// It is in a `macro_rules!` and uses that macro's variables, so it is not yet a machine.
    pub is_template: bool,
}

/// Every block, at any depth, in written order.
pub fn find(file: &TokenStream) -> Vec<Block> {
    let mut names = vec![MACRO.to_owned()];
    walk(file.clone(), |before, token, _| {
        if let ([.., original, keyword], TokenTree::Ident(alias)) = (before, token)
            && is_word(original, MACRO)
            && is_word(keyword, "as")
        {
            names.push(alias.to_string());
        }
    });

    let mut blocks = Vec::new();
    walk(file.clone(), |before, token, in_rules| {
        if let ([.., TokenTree::Ident(name), bang], TokenTree::Group(group)) = (before, token)
            && is_mark(bang, '!')
            && names.iter().any(|known| name == known)
        {
            blocks.push(Block {
                name: name.clone(),
                tokens: group.stream(),
                is_template: in_rules && has_variables(group),
            });
        }
    });
    blocks
}

/// Visits each token with those before it in its brackets, and whether a `macro_rules!` holds it.
/// It keeps its own stack, since a file may nest deeper than the program's.
fn walk(tokens: TokenStream, mut visit: impl FnMut(&[TokenTree], &TokenTree, bool)) {
    let mut levels = vec![(Vec::from_iter(tokens), 0, false)];
    while let Some((tokens, at, in_rules)) = levels.last_mut() {
        let (before, [token, ..]) = tokens.split_at(*at) else {
            levels.pop();
            continue;
        };
        *at += 1;
        visit(before, token, *in_rules);
        if let TokenTree::Group(group) = token {
            let defines = matches!(before, [.., word, _, _] if is_word(word, "macro_rules"));
            let level = (Vec::from_iter(group.stream()), 0, *in_rules || defines);
            levels.push(level);
        }
    }
}

fn has_variables(group: &Group) -> bool {
    let mut found = false;
    walk(group.stream(), |_, token, _| found |= is_mark(token, '$'));
    found
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}
