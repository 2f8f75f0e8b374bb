//! The ways in which text is not JSON, each with its likely fix.

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    End,
    Trailing,
    Value,
    Key,
    Colon,
    /// Neither a comma nor this closing bracket.
    Separator(char),
    Control,
    Escape,
    Surrogate,
    Number,
    Huge,
}

impl Fault {
    /// Reports it at the offset `at` of `strict`, which is also its place in the file.
    pub fn report(
        self,
        file: &Rc<SourceFile>,
        strict: &str,
        mut at: usize,
        diags: &mut Diagnostics,
    ) {
        let mut rest = "";
        if self == Self::End {
            at = strict.trim_end().len();
        } else {
            while !strict.is_char_boundary(at) {
                at -= 1;
            }
            rest = &strict[at..];
        }
        let found = rest.chars().next();
        let is_infinite = rest.starts_with("NaN") || rest.starts_with("Infinity");
        let (message, help) = match self {
            Self::Value | Self::Number if is_infinite => {
                ("JSON has no such number", Some("write a finite one"))
            }
            _ => (self.message(), self.help(found.unwrap_or(' '))),
        };
        let length = match self {
            Self::Huge => rest.find([' ', ',', ']', '}']).unwrap_or(rest.len()),
            Self::Surrogate => super::relaxed::string_end(rest.as_bytes(), 0),
            _ => found.map_or(0, char::len_utf8),
        };
        let place = file.loc(at..at + length);
        diags.error(&place, message).help = help.map(str::to_owned);
    }

    fn message(self) -> &'static str {
        match self {
            Self::End => "the file ends before the JSON does",
            Self::Trailing => "there is more text after the end of the JSON",
            Self::Value => "expected value",
            Self::Key => "key must be a string",
            Self::Colon => "expected `:`",
            Self::Separator(']') => "expected `,` or `]`",
            Self::Separator(_) => "expected `,` or `}`",
            Self::Control => "this string is not closed on its line, or holds a tab",
            Self::Escape => "invalid escape",
            Self::Surrogate => "a `\\u` escape here is half of a character",
            Self::Number => "invalid number",
            Self::Huge => "this number is too large",
        }
    }

    fn help(self, found: char) -> Option<&'static str> {
        const QUOTE: &str = "put a name or a string between straight double quotes: \"like this\"";
        Some(match (self, found) {
            (Self::End, _) => "look for a missing `}`, `]` or `\"`",
            (Self::Control, _) => {
                "end it with `\"`; inside it, write a line break as `\\n` and a tab as `\\t`"
            }
            (Self::Escape, _) => "write a backslash as `\\\\`",
            (Self::Number, _) => "write a number like `0.5`, `-3` or `1e3`",
            (_, '\'' | '‘' | '’' | '“' | '”' | '„') => QUOTE,
            (_, '`') => "remove the Markdown fence around the JSON",
            (_, '#') => "start a comment with `//`",
            (Self::Trailing, _) => "look above for a `}` too many",
            (Self::Value | Self::Key, ',') => "remove this comma",
            (Self::Value, '.' | '+') => "start a number with a digit or `-`: `0.5`",
            (Self::Value | Self::Key, _) if found.is_alphabetic() => QUOTE,
            (Self::Separator(_), ']' | '}') => {
                "this bracket does not match the last one that was opened"
            }
            (Self::Separator(_), ':') => {
                "keys belong in `{ }`: look above for a missing `]` or `{`"
            }
            (Self::Separator(_), _) => "add a comma after the value before this",
            _ => return None,
        })
    }
}
