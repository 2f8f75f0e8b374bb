//! The little that the compiler needs to know about the user's Rust, read off its tokens.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};

use crate::names::{is_keyword, unraw};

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
    let place = token.span().located_at(span);
    if let TokenTree::Group(group) = token {
        let mut inner: Vec<TokenTree> = group.stream().into_iter().collect();
        for token in &mut inner {
            locate(token, span);
        }
        *group = proc_macro2::Group::new(group.delimiter(), stream(&inner));
    }
    token.set_span(place);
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
    matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == first && punct.spacing() == Spacing::Joint)
        && is_punct(tokens.get(at + 1), second)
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

/// How `<` or `>` at `at` changes the depth of angle brackets in a type.
pub fn angle_step(tokens: &[TokenTree], at: usize) -> isize {
    let arrow = at > 0 && (is_pair(tokens, at - 1, '-', '>') || is_pair(tokens, at - 1, '=', '>'));
    isize::from(is_punct(tokens.get(at), '<'))
        - isize::from(is_punct(tokens.get(at), '>') && !arrow)
}

/// Splits a list of types, parameters or patterns at its own commas.
pub fn split_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    split_at_mark(tokens, ',')
}

/// Splits at each `mark` that is outside angle brackets. No part is empty.
pub fn split_at_mark(tokens: &[TokenTree], mark: char) -> Vec<&[TokenTree]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for at in 0..tokens.len() {
        depth = (depth + angle_step(tokens, at)).max(0);
        if depth == 0 && is_punct(tokens.get(at), mark) {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    parts.push(&tokens[start..]);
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
    let mut total = 0;
    for token in stream.clone() {
        total += 1;
        if let TokenTree::Group(group) = token {
            total += count(&group.stream());
        }
    }
    total
}

/// Whether `word` occurs anywhere in `stream`.
pub fn has_word(stream: TokenStream, word: &str) -> bool {
    stream.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), word),
        other => is_word(Some(&other), word),
    })
}

/// Whether `name` is written like a type or a variant, and not like a variable.
pub fn is_capitalised(name: &str) -> bool {
    name.chars()
        .next()
        .is_some_and(|first| first != '_' && !first.is_lowercase())
}

/// The names that a pattern binds. As in a reader's mind, a capitalised name is a constant.
pub fn bindings(pattern: TokenStream) -> Vec<Ident> {
    let tokens = list(pattern);
    let mut names: Vec<Ident> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let found = match token {
            TokenTree::Group(group) => bindings(group.stream()),
            TokenTree::Ident(ident) => {
                let word = ident.to_string();
                let next = tokens.get(at + 1);
                let leads = is_punct(next, ':')
                    || is_punct(next, '!')
                    || matches!(next, Some(TokenTree::Group(_)));
                let in_path = at >= 2 && is_pair(&tokens, at - 2, ':', ':');
                if leads
                    || in_path
                    || word == "_"
                    || is_keyword(&word)
                    || word.starts_with(char::is_uppercase)
                {
                    continue;
                }
                vec![ident.clone()]
            }
            _ => continue,
        };
        for name in found {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// Whether a payload's pattern matches every value: it has nothing but names, `_` and `..`.
pub fn is_irrefutable(pattern: TokenStream) -> bool {
    list(pattern).iter().all(|token| match token {
        TokenTree::Group(group) => {
            group.delimiter() != Delimiter::Bracket && is_irrefutable(group.stream())
        }
        TokenTree::Ident(ident) => {
            let word = ident.to_string();
            !is_capitalised(&word) && word != "true" && word != "false"
        }
        TokenTree::Punct(punct) => matches!(punct.as_char(), ',' | ':' | '.'),
        TokenTree::Literal(_) => false,
    })
}

/// The names that some tokens use, with the `'` of a lifetime.
#[derive(Clone, Debug, Default)]
pub struct Mentions {
    names: HashSet<String>,
    /// Whether they call a macro, which could hide a `return`.
    pub calls_macro: bool,
}

impl Mentions {
    /// The names in `stream`.
    pub fn of(stream: &TokenStream) -> Self {
        let mut mentions = Self::default();
        mentions.add(stream);
        mentions
    }

    /// Adds the names in `stream`, and those that its format strings capture.
    pub fn add(&mut self, stream: &TokenStream) {
        let (mut after_quote, mut after_dot, mut after_name) = (false, false, false);
        let mut dots = 0;
        for token in stream.clone() {
            match &token {
                TokenTree::Group(group) => self.add(&group.stream()),
                TokenTree::Ident(ident) if after_quote => self.insert(format!("'{ident}")),
                TokenTree::Ident(_) if after_dot => {}
                TokenTree::Ident(ident) => self.insert(unraw(ident)),
                TokenTree::Punct(punct) => self.calls_macro |= after_name && punct.as_char() == '!',
                TokenTree::Literal(literal) => self.add_captures(&literal.to_string()),
            }
            dots = if is_punct(Some(&token), '.') {
                dots + 1
            } else {
                0
            };
            after_dot = dots == 1;
            after_quote = is_punct(Some(&token), '\'');
            after_name = matches!(token, TokenTree::Ident(_));
        }
    }

    fn add_captures(&mut self, literal: &str) {
        for placeholder in literal
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split_once('}'))
        {
            for word in placeholder
                .0
                .split(|c: char| !c.is_alphanumeric() && c != '_')
            {
                self.insert(word.to_owned());
            }
        }
    }

    /// Adds one name.
    pub fn insert(&mut self, name: String) {
        self.names.insert(name);
    }

    /// Whether `name` is among them.
    pub fn has(&self, name: &str) -> bool {
        self.names.contains(name)
    }
}

/// The tokens spaced as a person would type them.
pub fn text(stream: &TokenStream) -> String {
    let tokens = list(stream.clone());
    let mut out = String::new();
    // Whether the last token wants nothing between it and the next.
    let mut glued = true;
    let mut unary = false;
    for (at, token) in tokens.iter().enumerate() {
        let after_operand = follows_operand(&tokens, at);
        let continues = at > 0
            && matches!(&tokens[at - 1], TokenTree::Punct(p) if p.spacing() == Spacing::Joint && p.as_char() != ',');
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

/// The value of a string literal, raw or not.
pub fn string_value(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else {
        return None;
    };
    let written = literal.to_string();
    if let Some(raw) = written.strip_prefix('r') {
        return Some(
            raw.trim_matches('#')
                .strip_prefix('"')?
                .strip_suffix('"')?
                .to_owned(),
        );
    }
    let mut chars = written
        .strip_prefix('"')?
        .strip_suffix('"')?
        .chars()
        .peekable();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        let code = |digits: String| {
            char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)
        };
        match (c == '\\').then(|| chars.next()).flatten() {
            None => value.push(c),
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some('0') => value.push('\0'),
            Some('x') => value.push(code(chars.by_ref().take(2).collect())?),
            Some('u') => value.push(code(
                chars.by_ref().skip(1).take_while(|&c| c != '}').collect(),
            )?),
            Some('\n') => while chars.next_if(|c| c.is_whitespace()).is_some() {},
            Some(other) => value.push(other),
        }
    }
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lex(source: &str) -> TokenStream {
        source.parse().unwrap()
    }

    #[test]
    fn text_is_spaced_as_typed() {
        for source in [
            "npc.hp == 0",
            "!world.is_alive(*enemy) && a[1] <= -2",
            "let Some(x) = Foo::bar(&mut y, 1..3)",
            "matches!(a, B { c: 1 }) || a != b * 2",
        ] {
            assert_eq!(text(&lex(source)), source);
        }
    }

    #[test]
    fn a_pattern_binds_its_lower_case_names() {
        let names = bindings(lex(
            "a::B { c: Some(mut d), e, f: g @ 1..=u8::MAX, h: NONE, .. }",
        ));
        assert_eq!(
            names.iter().map(Ident::to_string).collect::<Vec<_>>(),
            ["d", "e", "g"]
        );
    }

    #[test]
    fn format_strings_mention_what_they_capture() {
        let mentions = Mentions::of(&lex(r#"println!("{who:>width$}", x.y, 0..z)"#));
        assert!(
            ["who", "width", "x", "z"]
                .iter()
                .all(|name| mentions.has(name))
        );
        assert!(!mentions.has("y") && mentions.calls_macro);
    }

    #[test]
    fn string_literals_are_unescaped() {
        let value = |source| string_value(&list(lex(source))[0]);
        assert_eq!(value(r#""a\\b\u{e9}\x41\"""#).unwrap(), "a\\béA\"");
        assert_eq!(value(r##"r#"a\b"#"##).unwrap(), "a\\b");
        assert_eq!(value("12"), None);
    }
}
