//! Reads a text file in whichever encoding an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use proc_macro2::Span;

use crate::diagnostic::Diagnostics;
use crate::limits::FILE_BYTES;
use crate::source::SourceFile;

pub(super) const NOT_TEXT: &str = "this is neither UTF-8 nor UTF-16 text";
pub(super) const SAVE_AS_UTF8: &str = "save the file again, with the encoding set to UTF-8";

/// Reads and decodes the file at `path`. Messages call it `shown`, and point rustc at `span`.
pub fn load(
    path: &Path,
    shown: &str,
    span: Span,
    diags: &mut Diagnostics,
) -> Option<Rc<SourceFile>> {
    match read(path) {
        Ok(bytes) => decode_from(Some(path), &bytes, shown, span, diags),
        Err(error) => {
            let reason = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file".to_owned(),
                _ => error.to_string(),
            };
            diags.error(&span.into(), format!("cannot read `{shown}`: {reason}"));
            None
        }
    }
}

/// At most one byte more than the limit, which is enough to refuse the file.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    let mut bytes = Vec::new();
    File::open(path)?
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(
    bytes: &[u8],
    shown: &str,
    span: Span,
    diags: &mut Diagnostics,
) -> Option<Rc<SourceFile>> {
    decode_from(None, bytes, shown, span, diags)
}

/// The same, for the file at `location`.
pub fn decode_from(
    location: Option<&Path>,
    bytes: &[u8],
    shown: &str,
    span: Span,
    diags: &mut Diagnostics,
) -> Option<Rc<SourceFile>> {
    if bytes.len() > FILE_BYTES {
        let limit = FILE_BYTES >> 20;
        diags.error(
            &span.into(),
            format!("`{shown}` is larger than the limit of {limit} MiB per file"),
        );
        return None;
    }
    // JSON starts with an ASCII character, so a zero byte beside it shows UTF-16 with no mark.
    let unless_marked = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, malformed) = unless_marked.decode(bytes);
    let file = SourceFile::read_from(
        location.map(Path::to_owned),
        shown.to_owned(),
        text.into_owned(),
        span,
    );
    if malformed {
        let at = file.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return diags.refuse(&file.loc(at..at), NOT_TEXT, SAVE_AS_UTF8);
    }
    if file.text.trim().is_empty() {
        let help = "it must hold one JSON object, `{ .. }`";
        return diags.refuse(&file.loc(0..0), "the file is empty", help);
    }
    Some(file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::front::json::document;

    fn decoded(bytes: &[u8]) -> Result<String, String> {
        let mut diags = Diagnostics::default();
        decode(bytes, "a.json", Span::call_site(), &mut diags)
            .filter(|file| document::parse(file, &mut diags).is_some())
            .map(|file| file.text.clone())
            .ok_or_else(|| diags.iter().map(|found| found.render()).collect())
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "{\"é🤖\": 1}";
        for marked in [text.to_owned(), format!("\u{FEFF}{text}")] {
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [marked.as_bytes(), &little, &big] {
                assert_eq!(decoded(bytes).as_deref(), Ok(text));
            }
        }
    }

    #[test]
    fn refuses_what_is_not_text_and_says_where() {
        for (bytes, expected) in [
            (&b"{\n\"caf\xE9\": 1}"[..], "UTF-16 text\n --> a.json:2:5"),
            (b"\xFF\xFE{\0\x00\xD8}\0", "UTF-16 text\n --> a.json:1:2"),
            (b"{\0}", "UTF-16 text\n --> a.json:1:2"),
            (b"{\0\0\0}\0\0\0", "UTF-16 text\n --> a.json:1:2"),
            (b"", "the file is empty\n --> a.json:1:1"),
            (b"\xEF\xBB\xBF \r\n", "the file is empty"),
            (&vec![b' '; FILE_BYTES + 1], "the limit of 16 MiB"),
        ] {
            let message = decoded(bytes).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
