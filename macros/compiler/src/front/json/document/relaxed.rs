//! Turns JSON as people write it into JSON as the standard has it.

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
