//! Reads a text file in whichever encoding an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use proc_macro2::Span;

use crate::diagnostic::Diagnostics;
use crate::limits::FILE_BYTES;
use crate::source::SourceFile;

/// Reads and decodes the file at `path`. Messages call it `shown`, and point rustc at `span`.
pub fn load(
    path: &Path,
    shown: &str,
    span: Span,
    diags: &mut Diagnostics,
) -> Option<Rc<SourceFile>> {
    match read(path) {
        Ok(bytes) => decode(&bytes, shown, span, diags),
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
    if bytes.len() > FILE_BYTES {
        let limit = FILE_BYTES >> 20;
        diags.error(
            &span.into(),
            format!("`{shown}` is larger than the limit of {limit} MiB per file"),
        );
        return None;
    }
    let decoded = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => Decoded {
            text: String::new(),
            fault: Some(0),
        },
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // JSON starts with an ASCII character, so a zero byte beside it gives UTF-16 away.
        [_, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, _, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    let file = SourceFile::new(shown.to_owned(), decoded.text, span);
    if let Some(at) = decoded.fault {
        diags
            .error(&file.loc(at..at), "this is neither UTF-8 nor UTF-16 text")
            .help("save the file again, with the encoding set to UTF-8");
        return None;
    }
    if file.text.trim().is_empty() {
        diags
            .error(&file.loc(0..0), "the file is empty")
            .help("it must hold one JSON object, `{ .. }`");
        return None;
    }
    Some(file)
}

/// Text in which each bad sequence is a replacement character, so that a message can show its line.
struct Decoded {
    text: String,
    /// Where the first one is.
    fault: Option<usize>,
}

fn utf8(bytes: &[u8]) -> Decoded {
    Decoded {
        text: String::from_utf8_lossy(bytes).into_owned(),
        fault: str::from_utf8(bytes).err().map(|error| error.valid_up_to()),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Decoded {
    let pairs = bytes.chunks_exact(2);
    let cut_short = !pairs.remainder().is_empty();
    let mut text = String::with_capacity(bytes.len() / 2);
    let mut fault = None;
    for decoded in char::decode_utf16(pairs.map(|pair| unit([pair[0], pair[1]]))) {
        if decoded.is_err() {
            fault.get_or_insert(text.len());
        }
        text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    if cut_short {
        fault.get_or_insert(text.len());
    }
    Decoded { text, fault }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Result<String, String> {
        let mut diags = Diagnostics::default();
        decode(bytes, "a.json", Span::call_site(), &mut diags)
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
            (b"{\0\0\0}\0\0\0", "UTF-16 text\n --> a.json:1:1"),
            (b"", "the file is empty\n --> a.json:1:1"),
            (b"\xEF\xBB\xBF \r\n", "the file is empty"),
            (&vec![b' '; FILE_BYTES + 1], "the limit of 16 MiB"),
        ] {
            let message = decoded(bytes).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
