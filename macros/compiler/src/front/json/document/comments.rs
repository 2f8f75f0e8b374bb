//! Blanks what people write in JSON and the standard forbids.
//!
//! json-strip-comments does not fit. It does not end a `//` comment at a lone CR, leaves no-break
//! spaces, accepts `[,]` and a comment that is never closed, and gives its errors no place.

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

/// The text with spaces in place of comments, trailing commas and all white space outside strings.
/// Every byte keeps its offset.
pub fn blank(file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Option<String> {
    let source = file.text.as_str();
    let bytes = source.as_bytes();
    let mut text = vec![b' '; bytes.len()];
    let mut previous = b'[';
    // The place of the previous token, if that was a comma after a value.
    let mut comma = None;
    let mut at = 0;
    while at < bytes.len() {
        let byte = bytes[at];
        let blanks = match byte {
            b' ' | b'\t' | b'\r' | b'\n' => 1,
            b'/' if source[at..].starts_with("//") => {
                source[at..].find(['\r', '\n']).unwrap_or(bytes.len() - at)
            }
            b'/' if source[at..].starts_with("/*") => {
                let Some(length) = source[at + 2..].find("*/") else {
                    let loc = file.loc(at..at + 2);
                    return diags.refuse(&loc, "this comment is never closed", "end it with `*/`");
                };
                length + 4
            }
            // Text that was pasted from a web page is often indented with no-break spaces.
            0xC0.. => (source[at..].chars().next())
                .filter(|&c| c.is_whitespace() || c == '\u{FEFF}')
                .map_or(0, char::len_utf8),
            _ => 0,
        };
        if blanks > 0 {
            at += blanks;
            continue;
        }
        if let (Some(comma), b']' | b'}') = (comma, byte) {
            text[comma] = b' ';
        }
        comma = (byte == b',' && !matches!(previous, b'[' | b'{' | b',' | b':')).then_some(at);
        previous = byte;
        let end = match byte {
            b'"' => string_end(bytes, at),
            _ => at + 1,
        };
        text[at..end].copy_from_slice(&bytes[at..end]);
        at = end;
    }
    // Only whole characters were left out.
    String::from_utf8(text).ok()
}

/// The offset just past the string at `start`. A string that is not closed ends with its line.
fn string_end(bytes: &[u8], start: usize) -> usize {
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
