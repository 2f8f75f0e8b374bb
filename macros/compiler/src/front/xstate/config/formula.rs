//! Reads a guard whose name is other names joined by `!`, `&&`, `||` and parentheses.
//!
//! People label arrows like that, and `!ready` must not turn into the condition `ready`.

use super::{Guard, Text};
use crate::limits::JSON_NESTING;
use crate::source::Loc;

/// The formula that `name` spells, if it is one.
pub fn parse(name: &Text) -> Option<Guard> {
    let mut parser = Parser {
        rest: &name.text,
        loc: &name.loc,
    };
    let guard = parser.any(0)?;
    (parser.rest.is_empty() && !matches!(guard, Guard::Named(..))).then_some(guard)
}

struct Parser<'a> {
    rest: &'a str,
    loc: &'a Loc,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start_matches(' ');
        let after = self.rest.strip_prefix(symbol);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn any(&mut self, depth: usize) -> Option<Guard> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.eat("||") {
            let mut terms = vec![self.term(depth)?];
            while self.eat("&&") {
                terms.push(self.term(depth)?);
            }
            alternatives.push(Guard::joined(terms, Guard::All));
        }
        Some(Guard::joined(alternatives, Guard::Any))
    }

    fn term(&mut self, depth: usize) -> Option<Guard> {
        if depth > JSON_NESTING {
            return None;
        }
        if self.eat("!") {
            return Some(Guard::Not(Box::new(self.term(depth + 1)?)));
        }
        if self.eat("(") {
            let inner = self.any(depth + 1)?;
            return self.eat(")").then_some(inner);
        }
        let in_name = |c: char| c.is_alphanumeric() || " _-.".contains(c);
        let length = self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len());
        let name = Text::new(self.rest[..length].trim_end(), self.loc);
        self.rest = &self.rest[length..];
        (!name.text.is_empty()).then_some(Guard::Named(name, String::new()))
    }
}
