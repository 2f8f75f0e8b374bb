//! Tokens as text, for diagrams and messages.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::{follows_operand, is_joined, is_punct, list};

/// The tokens spaced as a person would type them.
pub fn text(stream: &TokenStream) -> String {
    let tokens = list(stream.clone());
    let mut out = String::new();
    // Whether the last token wants nothing between it and the next.
    let mut glued = true;
    let mut unary = false;
    for (at, token) in tokens.iter().enumerate() {
        let after_operand = follows_operand(&tokens, at);
        let continues = is_joined(&tokens, at) && !is_punct(tokens.get(at - 1), ',');
        let (piece, tight_before, tight_after) = match token {
            TokenTree::Group(group) => {
                let inner = text(&group.stream());
                match group.delimiter() {
                    Delimiter::Parenthesis => (format!("({inner})"), after_operand, false),
                    Delimiter::Bracket => (format!("[{inner}]"), after_operand, false),
                    Delimiter::Brace if inner.is_empty() => ("{}".to_owned(), false, false),
                    Delimiter::Brace => (format!("{{ {inner} }}"), false, false),
                    Delimiter::None => (inner, false, false),
                }
            }
            TokenTree::Punct(punct) => {
                let mark = punct.as_char();
                let joint = punct.spacing() == Spacing::Joint && mark != ',';
                let path = mark == ':' && (joint || continues);
                let call = mark == '!' && after_operand && !joint;
                if !continues {
                    unary = !after_operand && matches!(mark, '!' | '-' | '*' | '&');
                }
                let tight_before = call
                    || (after_operand && matches!(mark, '.' | ':' | '?'))
                    || matches!(mark, ',' | ';');
                (
                    mark.to_string(),
                    tight_before,
                    joint || path || call || unary || mark == '.',
                )
            }
            _ => (token.to_string(), false, false),
        };
        if !glued && !tight_before {
            out.push(' ');
        }
        out.push_str(&piece);
        glued = tight_after;
    }
    out
}
