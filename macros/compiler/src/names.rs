//! Names as they were written, and the Rust names that they become.

use std::fmt;

use proc_macro2::{Ident, Span};

use crate::source::Loc;

/// The words that any edition of Rust reserves, sorted.
const KEYWORDS: [&str; 52] = [
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// A name from the block or from a file.
#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The spelling, which `name()`, diagrams and messages keep.
    pub text: String,
    /// The Rust name, without `r#`. Two names are the same when this is.
    pub rust: String,
    pub loc: Loc,
}

impl Name {
    /// A name written in the block.
    pub fn of(ident: &Ident) -> Self {
        let text = unraw(ident);
        Self {
            rust: text.clone(),
            text,
            loc: ident.span().into(),
        }
    }

    /// A file's name for a state, event, signal, action, tag or request: `go home` is `GoHome`.
    pub fn pascal(text: &str, loc: Loc) -> Self {
        Self {
            text: text.to_owned(),
            rust: pascal_case(text),
            loc,
        }
    }

    /// A file's name for a condition, template, field or function: `Low HP` is `low_hp`.
    pub fn snake(text: &str, loc: Loc) -> Self {
        Self {
            text: text.to_owned(),
            rust: snake_case(text),
            loc,
        }
    }

    /// The Rust name as a token, at the place where it was written.
    pub fn ident(&self) -> Ident {
        ident(&self.rust, self.loc.span())
    }
}

/// Shows the spelling.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// `name` as a token, raw if it is a keyword. It must be made of identifier characters.
pub fn ident(name: &str, span: Span) -> Ident {
    match name {
        "self" | "Self" | "super" | "crate" | "_" => Ident::new(&format!("{name}_"), span),
        _ if is_keyword(name) => Ident::new_raw(name, span),
        _ => Ident::new(name, span),
    }
}

/// A span that rustc shows at `span`, but whose local names are the macro's and not the user's.
pub fn ours_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Whether `name` is written like a type or a variant, and not like a variable.
pub fn is_capitalised(name: &str) -> bool {
    name.chars()
        .next()
        .is_some_and(|first| first != '_' && !first.is_lowercase())
}

/// The text of an identifier, without `r#`.
pub fn unraw(ident: &Ident) -> String {
    let text = ident.to_string();
    text.strip_prefix("r#").map(str::to_owned).unwrap_or(text)
}

/// Whether any edition of Rust reserves `word`.
pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.binary_search(&word).is_ok()
}

/// Whether `c` is a letter or digit that Rust takes anywhere in a name.
fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() && (c.is_ascii() || unicode_ident::is_xid_start(c))
}

/// Splits at anything but letters and digits, and where the case changes: `HTTPRequest sent`
/// is `HTTP`, `Request`, `sent`.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in text.split(|c| !is_name_char(c)) {
        let chars: Vec<char> = part.chars().collect();
        let mut start = 0;
        for at in 1..chars.len() {
            let lower_follows = chars.get(at + 1).is_some_and(|c| c.is_lowercase());
            let before = chars[at - 1];
            if chars[at].is_uppercase() && (before.is_lowercase() || lower_follows) {
                words.push(chars[start..at].iter().collect());
                start = at;
            }
        }
        if start < chars.len() {
            words.push(chars[start..].iter().collect());
        }
    }
    words
}

/// `waste_detected`, `waste detected` and `WASTE_DETECTED` are all `WasteDetected`. A name that is
/// already in that form, such as `LowHP`, stays as it is. One that starts with a digit gains an `N`.
pub fn pascal_case(text: &str) -> String {
    let shouting = text.chars().count() > 1 && !text.chars().any(char::is_lowercase);
    let mut name = String::new();
    for part in text.split(|c| !is_name_char(c)) {
        let mut chars = part.chars();
        name.extend(chars.next().into_iter().flat_map(char::to_uppercase));
        if shouting {
            name.extend(chars.flat_map(char::to_lowercase));
        } else {
            name.extend(chars);
        }
    }
    name.retain(is_name_char);
    match name.chars().next() {
        None => "Unnamed".to_owned(),
        Some(first) if first.is_ascii_digit() => format!("N{name}"),
        Some(_) if name == "Self" => "Self_".to_owned(),
        Some(_) => name,
    }
}

/// `Low HP`, `LowHP` and `lowHp` are all `low_hp`. A name that starts with a digit gains an `n`.
pub fn snake_case(text: &str) -> String {
    let mut name = words(text).join("_").to_lowercase();
    name.retain(|c| c == '_' || is_name_char(c));
    match name.chars().next() {
        None => "unnamed".to_owned(),
        Some(first) if first.is_ascii_digit() => format!("n{name}"),
        Some(_) => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_become_rust_names() {
        for (text, pascal, snake) in [
            ("waste_detected", "WasteDetected", "waste_detected"),
            ("go home", "GoHome", "go_home"),
            ("SIGN_IN", "SignIn", "sign_in"),
            ("Low HP", "LowHP", "low_hp"),
            ("HTTPRequest", "HTTPRequest", "http_request"),
            ("2fa", "N2fa", "n2fa"),
            ("état²", "État", "état"),
            ("***", "Unnamed", "unnamed"),
        ] {
            assert_eq!(
                (pascal_case(text).as_str(), snake_case(text).as_str()),
                (pascal, snake)
            );
        }
    }
}
