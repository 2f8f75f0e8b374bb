//! Turns JSON as people write it into JSON as serde_json reads it, and its errors back.

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::limits::JSON_NESTING;
use crate::source::SourceFile;

/// The text with spaces in place of comments, trailing commas and all other white space, so that
/// every offset holds. Too deep a nesting is refused here, before anything recurses.
pub(super) fn to_strict(file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<String> {
    let text = file.text.as_str();
    let source = text.as_bytes();
    let mut strict = source.to_vec();
    let mut depth = 0_usize;
    // The last byte that was not white space, and its place if it was a comma after a value.
    let mut last = b'[';
    let mut comma = None;
    let mut at = 0;
    while at < source.len() {
        let byte = source[at];
        let blank = match byte {
            b' ' | b'\t' | b'\r' | b'\n' => 1,
            b'/' if text[at..].starts_with("//") => {
                text[at..].find(['\r', '\n']).unwrap_or(text.len() - at)
            }
            b'/' if text[at..].starts_with("/*") => {
                let Some(length) = text[at + 2..].find("*/") else {
                    diags
                        .error(&file.loc(at..at + 2), "this comment is never closed")
                        .help("end it with `*/`");
                    return None;
                };
                length + 4
            }
            // Text that was pasted from a web page is often indented with no-break spaces.
            0xC0.. => text[at..]
                .chars()
                .next()
                .filter(|&c| c.is_whitespace() || c == '\u{FEFF}')
                .map_or(0, char::len_utf8),
            _ => 0,
        };
        if blank > 0 {
            let end = at + blank;
            while at < end {
                strict[at] = b' ';
                at += 1;
            }
            continue;
        }
        match byte {
            b'[' | b'{' if depth == JSON_NESTING => {
                diags.error(
                    &file.loc(at..at + 1),
                    format!("this is nested deeper than the limit of {JSON_NESTING} levels"),
                );
                return None;
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                if let Some(comma) = comma {
                    strict[comma] = b' ';
                }
            }
            _ => {}
        }
        comma = (byte == b',' && !matches!(last, b'[' | b'{' | b',' | b':')).then_some(at);
        last = byte;
        at = match byte {
            b'"' => string_end(source, at),
            _ => at + 1,
        };
    }
    // Only whole characters were replaced.
    String::from_utf8(strict).ok()
}

/// The offset just past the string that starts at `start`. One that is not closed ends with its line.
pub(super) fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < bytes.len() {
        match bytes[at] {
            b'"' | b'\r' | b'\n' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    bytes.len()
}

/// Reports serde_json's `error` about `strict` at its place in the file, with the likely fix.
pub(super) fn report(
    file: &Rc<SourceFile>,
    strict: &str,
    error: &serde_json::Error,
    diags: &mut Diagnostics,
) {
    if error.is_eof() {
        let end = strict.trim_end().len();
        diags
            .error(&file.loc(end..end), "the file ends before the JSON does")
            .help("look for a missing `}`, `]` or `\"`");
        return;
    }
    let lines_before = strict.split_inclusive('\n').take(error.line() - 1);
    let mut at = (lines_before.map(str::len).sum::<usize>() + error.column()).saturating_sub(1);
    while !strict.is_char_boundary(at) {
        at -= 1;
    }
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    let found = strict[at..].chars().next().unwrap_or(' ');
    let (message, help) = match &strict[at..] {
        rest if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            ("JSON has no such number", Some("write a finite one"))
        }
        _ => explain(message, found),
    };
    let reported = diags.error(&file.loc(at..at + found.len_utf8()), message);
    reported.help = help.map(str::to_owned);
}

fn explain(message: &str, found: char) -> (&str, Option<&'static str>) {
    const QUOTE: &str = "put a name or a string between straight double quotes: \"like this\"";
    let help = match (message, found) {
        _ if message.starts_with("control character") => {
            return (
                "this string is not closed on its line, or holds a tab",
                Some("end it with `\"`; inside it, write a line break as `\\n` and a tab as `\\t`"),
            );
        }
        ("invalid escape", _) => "write a backslash as `\\\\`",
        ("invalid number", _) => "write a number like `0.5`, `-3` or `1e3`",
        (_, '\'' | '‘' | '’' | '“' | '”' | '„') => QUOTE,
        (_, '`') => "remove the Markdown fence around the JSON",
        (_, '#') => "start a comment with `//`",
        ("trailing characters", _) => {
            return (
                "there is more text after the end of the JSON",
                Some("look above for a `}` too many"),
            );
        }
        ("expected value" | "key must be a string", ',') => "remove this comma",
        ("expected value", '.' | '+') => "start a number with a digit or `-`: `0.5`",
        ("expected ident", _) => return ("expected value", Some(QUOTE)),
        ("expected value" | "key must be a string", _) if found.is_alphabetic() => QUOTE,
        _ if !message.starts_with("expected `,`") => return (message, None),
        (_, ']' | '}') => "this bracket does not match the last one that was opened",
        (_, ':') => "keys belong in `{ }`: look above for a missing `]` or `{`",
        _ => "add a comma after the value before this",
    };
    (message, Some(help))
}
