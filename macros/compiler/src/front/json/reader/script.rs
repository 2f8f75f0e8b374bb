//! A condition as a line of script: `[Enemy Nearby] AND ([Low HP] OR NOT [Armed])`.

use std::ops::Range;

use crate::diagnostic::{Diagnostics, nearest};
use crate::limits::JSON_NESTING;
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::Cond;

/// Parses `line`, the contents of the JSON string at `loc`.
pub(super) fn parse(line: &str, loc: &Loc, diags: &mut Diagnostics) -> Option<Cond> {
    let mut parser = Parser {
        line,
        loc,
        token: 0..0,
        diags,
    };
    parser.advance();
    let cond = parser.any(0)?;
    match parser.text() {
        "" => Some(cond),
        ")" => parser.fail(
            "this `)` closes nothing",
            "remove it, or add a `(` before it",
        ),
        _ => parser.expected_operator(),
    }
}

struct Parser<'a> {
    line: &'a str,
    loc: &'a Loc,
    /// The next token: a name with its brackets, a word or one symbol. Empty at the end.
    token: Range<usize>,
    diags: &'a mut Diagnostics,
}

impl<'a> Parser<'a> {
    fn text(&self) -> &'a str {
        &self.line[self.token.clone()]
    }

    fn advance(&mut self) {
        let rest = self.line[self.token.end..].trim_start();
        let start = self.line.len() - rest.len();
        let length = match rest.chars().next() {
            None => 0,
            Some('[') => match rest[1..].find(['[', ']']) {
                Some(at) if rest[1 + at..].starts_with(']') => at + 2,
                _ => 1,
            },
            Some(first) if first.is_alphanumeric() => {
                let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
                rest.find(ends_word).unwrap_or(rest.len())
            }
            Some(symbol) => symbol.len_utf8(),
        };
        self.token = start..start + length;
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self.text().eq_ignore_ascii_case(word);
        if found {
            self.advance();
        }
        found
    }

    fn any(&mut self, depth: usize) -> Option<Cond> {
        self.joined("OR", Cond::Any, |parser| {
            parser.joined("AND", Cond::All, |parser| parser.term(depth))
        })
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Cond>) -> Cond,
        part: impl Fn(&mut Self) -> Option<Cond>,
    ) -> Option<Cond> {
        let mut parts = vec![part(self)?];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 {
            parts.pop()
        } else {
            Some(join(parts))
        }
    }

    fn term(&mut self, depth: usize) -> Option<Cond> {
        if depth > JSON_NESTING {
            let message = format!("this is nested deeper than the limit of {JSON_NESTING} levels");
            return self.fail(&message, "give a part of it a name under `conditions`");
        }
        if self.eat("NOT") {
            return Some(Cond::Not(Box::new(self.term(depth + 1)?)));
        }
        let opening = self.token.clone();
        if self.eat("(") {
            let inner = self.any(depth + 1)?;
            if self.eat(")") {
                return Some(inner);
            }
            if !self.token.is_empty() {
                return self.expected_operator();
            }
            self.token = opening;
            return self.fail("this `(` is never closed", "add a `)`");
        }
        let name = self.name()?;
        self.advance();
        Some(Cond::Named(name))
    }

    fn name(&mut self) -> Option<Name> {
        let text = self.text();
        let Some(rest) = text.strip_prefix('[') else {
            let message = format!("expected a condition, but {}", self.found());
            let fix = match text {
                "!" => "write `NOT`",
                _ => "write a condition's name in square brackets: `[Low HP]`",
            };
            return self.fail(&message, fix);
        };
        match rest.strip_suffix(']').map(str::trim) {
            Some("") => self.fail("these brackets are empty", "put a condition's name in them"),
            Some(name) => Some(Name::snake(name, self.here())),
            None => self.fail("this `[` is never closed", "end the name with `]`"),
        }
    }

    fn expected_operator<T>(&mut self) -> Option<T> {
        let text = self.text();
        let meant = match text {
            "&" => Some("AND"),
            "|" => Some("OR"),
            _ => nearest(text, ["AND", "OR"]),
        };
        let fix = match meant {
            Some(word) => format!("did you mean `{word}`?"),
            None if text.starts_with(['<', '>', '=', '!']) => {
                "a script only joins named conditions; give this comparison a name under `conditions`".to_owned()
            }
            None => "join two conditions with one of them".to_owned(),
        };
        let message = format!("expected `AND` or `OR`, but {}", self.found());
        self.fail(&message, &fix)
    }

    fn found(&self) -> String {
        match self.text() {
            "" => "the line ends".to_owned(),
            text => format!("found `{}`", text.escape_debug()),
        }
    }

    /// The token's place. Escapes shift the offsets, so with any it is the whole string.
    fn here(&self) -> Loc {
        match self.loc {
            Loc::File(file, string) if string.len() == self.line.len() + 2 => {
                let start = string.start + 1;
                file.loc(start + self.token.start..start + self.token.end)
            }
            whole => whole.clone(),
        }
    }

    fn fail<T>(&mut self, message: &str, fix: &str) -> Option<T> {
        self.diags.refuse(&self.here(), message, fix)
    }
}
