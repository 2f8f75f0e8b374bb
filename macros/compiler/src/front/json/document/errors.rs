//! Gives each of serde_json's syntax errors its place in the file and its likely fix.

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::front::json::file::{NOT_TEXT, SAVE_AS_UTF8};
use crate::source::SourceFile;

/// Reports an error in `text`, which is the file with its comments blanked.
pub fn report(
    error: &serde_json::Error,
    file: &Rc<SourceFile>,
    text: &str,
    diags: &mut Diagnostics,
) {
    if error.is_eof() {
        let end = text.trim_end().len();
        diags
            .error(&file.loc(end..end), "the file ends before the JSON does")
            .help("look for a missing `}`, `]` or `\"`");
        return;
    }
    // serde_json tells its errors apart only by their words, and counts columns in bytes.
    let printed = error.to_string();
    let mut problem = printed.split(" at line ").next().unwrap_or_default();
    let lines = text.split_inclusive('\n').take(error.line() - 1);
    let mut at = (lines.map(str::len).sum::<usize>() + error.column()).saturating_sub(1);
    while !text.is_char_boundary(at) {
        at -= 1;
    }
    // It stops inside a bare word that starts like `true`, `false` or `null`, or just after that part.
    let word = text[..at].trim_end_matches(char::is_lowercase).len();
    let runs_on = word < at && text[at..].starts_with(char::is_lowercase);
    if problem == "expected ident" || (problem.starts_with("expected `,`") && runs_on) {
        problem = "expected value";
        at = word;
    }
    let rest = &text[at..];
    let length = rest.chars().next().map_or(0, char::len_utf8);
    let (message, help) = explain(problem, rest);
    diags.error(&file.loc(at..at + length), message).help = help.map(str::to_owned);
}

/// The message and the fix for a `problem` at the start of `rest`.
fn explain<'a>(problem: &'a str, rest: &str) -> (&'a str, Option<&'static str>) {
    const QUOTE: &str = "put a name or a string between straight double quotes: \"like this\"";
    let message = match problem {
        "expected value" | "invalid number"
            if rest.starts_with("NaN") || rest.starts_with("Infinity") =>
        {
            return ("JSON has no such number", Some("write a finite one"));
        }
        _ if problem.starts_with("control character") => {
            let help =
                "end it with `\"`; inside it, write a line break as `\\n` and a tab as `\\t`";
            let message = "this string is not closed on its line, or holds a tab";
            return (message, Some(help));
        }
        _ if rest.starts_with('\0') => return (NOT_TEXT, Some(SAVE_AS_UTF8)),
        "trailing characters" => "there is more text after the end of the JSON",
        _ => problem,
    };
    let no_comma = problem.starts_with("expected `,`");
    let help = match (problem, rest.chars().next().unwrap_or(' ')) {
        ("invalid escape", _) => "write a backslash as `\\\\`",
        ("invalid number", _) => "write a number like `0.5`, `-3` or `1e3`",
        (_, '\'' | '‘' | '’' | '“' | '”' | '„') => QUOTE,
        (_, '`') => "remove the Markdown fence around the JSON",
        (_, '#') => "start a comment with `//`",
        ("trailing characters", _) => "look above for a `}` too many",
        ("expected value" | "key must be a string", ',') => "remove this comma",
        ("expected value", '.' | '+') => "start a number with a digit or `-`: `0.5`",
        ("expected value" | "key must be a string", found) if found.is_alphabetic() => QUOTE,
        (_, ']' | '}') if no_comma => "this bracket does not match the last one that was opened",
        (_, ':') if no_comma => "keys belong in `{ }`: look above for a missing `]` or `{`",
        _ if no_comma => "add a comma after the value before this",
        _ => return (message, None),
    };
    (message, Some(help))
}
