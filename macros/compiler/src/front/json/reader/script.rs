//! A line of script: `[Enemy Nearby] AND (hp() < 20 OR alerts + 1 >= limit)`.

use std::ops::Range;

use super::names::{is_identifier, is_position};
use crate::diagnostic::{Diagnostics, nearest};
use crate::limits::JSON_NESTING;
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Comparison, Cond, Constant, Operand, OperandKind, Operator, Segment};

/// Parses `line`, the contents of the JSON string at `loc`.
pub(super) fn parse(line: &str, loc: &Loc, diags: &mut Diagnostics) -> Option<Operand> {
    let mut parser = Parser {
        line,
        loc,
        token: 0..0,
        last_end: 0,
        escapes: escapes(line, loc),
        diags,
    };
    parser.advance();
    let operand: Operand = parser.any(0)?;
    match parser.text() {
        "" => Some(operand),
        ")" => parser.fail(
            "this `)` closes nothing",
            "remove it, or add a `(` before it",
        ),
        _ => parser.expected_operator(),
    }
}

/// An operand where a condition is wanted.
pub(super) fn condition(operand: Operand) -> Cond {
    match operand.kind {
        OperandKind::Test(cond) => *cond,
        _ => Cond::Truth(Box::new(operand)),
    }
}

/// The length of the token that `rest` starts with.
fn token_length(rest: &str, follows_dot: bool) -> usize {
    let word = |from: usize| {
        let ends = |c: char| !unicode_ident::is_xid_continue(c);
        rest[from..].find(ends).map_or(rest.len(), |at| from + at)
    };
    let digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    match rest.chars().next() {
        None => 0,
        Some('[') => match rest[1..].find(['[', ']']) {
            Some(at) if rest[1 + at..].starts_with(']') => at + 2,
            _ => 1,
        },
        Some(quote @ ('\'' | '"')) => rest[1..].find(quote).map_or(1, |at| at + 2),
        Some('0'..='9') if !follows_dot => {
            let mut end: usize = word(0);
            if rest[end..].starts_with('.') && digit_at(end + 1) {
                end = word(end + 1);
            }
            if rest[..end].ends_with(['e', 'E']) && rest[end..].starts_with(['+', '-']) {
                end = word(end + 1);
            }
            end
        }
        Some('<' | '>' | '=' | '!') if rest[1..].starts_with('=') => 2,
        Some(first) => word(0).max(first.len_utf8()),
    }
}

struct Parser<'a> {
    line: &'a str,
    loc: &'a Loc,
    /// The next token: a name with its brackets, a string, a number, a word or a symbol. Empty at the end.
    token: Range<usize>,
    /// Where the token before it ends.
    last_end: usize,
    /// See [`escapes`].
    escapes: Vec<(usize, usize)>,
    diags: &'a mut Diagnostics,
}

impl<'a> Parser<'a> {
    fn text(&self) -> &'a str {
        &self.line[self.token.clone()]
    }

    fn advance(&mut self) {
        let follows_dot: bool = self.text() == ".";
        let rest: &str = self.line[self.token.end..].trim_start();
        let start: usize = self.line.len() - rest.len();
        self.last_end = self.token.end;
        self.token = start..start + token_length(rest, follows_dot);
    }

    fn eat(&mut self, word: &str) -> bool {
        let found: bool = self.text().eq_ignore_ascii_case(word);
        if found {
            self.advance();
        }
        found
    }

    /// An operand that reaches from `start` to the last token read.
    fn since(&self, start: usize, kind: OperandKind) -> Option<Operand> {
        Some(Operand {
            kind,
            loc: self.place(start..self.last_end),
        })
    }

    fn test_since(&self, start: usize, cond: Cond) -> Option<Operand> {
        self.since(start, OperandKind::Test(Box::new(cond)))
    }

    fn any(&mut self, depth: usize) -> Option<Operand> {
        self.joined("OR", Cond::Any, |parser| {
            parser.joined("AND", Cond::All, |parser| parser.negation(depth))
        })
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Cond>) -> Cond,
        part: impl Fn(&mut Self) -> Option<Operand>,
    ) -> Option<Operand> {
        let start: usize = self.token.start;
        let mut parts: Vec<Operand> = vec![part(self)?];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        match parts.len() {
            1 => parts.pop(),
            _ => self.test_since(start, join(parts.into_iter().map(condition).collect())),
        }
    }

    fn allow_depth(&mut self, depth: usize) -> Option<()> {
        if depth <= JSON_NESTING {
            return Some(());
        }
        let message = format!("this is nested deeper than the limit of {JSON_NESTING} levels");
        self.fail(
            &message,
            "give a part of it a name under `conditions`, or put it in a variable",
        )
    }

    fn negation(&mut self, depth: usize) -> Option<Operand> {
        self.allow_depth(depth)?;
        let start: usize = self.token.start;
        if self.eat("NOT") {
            let inner: Cond = condition(self.negation(depth + 1)?);
            return self.test_since(start, Cond::Not(Box::new(inner)));
        }
        let left: Operand = self.chain(depth, true)?;
        let Some(comparison) = self.comparison() else {
            return Some(left);
        };
        self.advance();
        let right: Operand = self.chain(depth + 1, true)?;
        if self.comparison().is_some() {
            return self.fail("comparisons cannot be chained", "write `a < b AND b < c`");
        }
        let sides = (left, comparison, right);
        super::condition::refuse_order_of_null(&sides, self.diags)?;
        self.test_since(
            start,
            Cond::Compare(Box::new(sides), self.place(start..self.last_end)),
        )
    }

    fn comparison(&self) -> Option<Comparison> {
        let symbol: &str = if self.text() == "==" {
            "="
        } else {
            self.text()
        };
        let found = Comparison::ALL.into_iter().find(|it| it.0 == symbol);
        found.map(|it| it.1)
    }

    /// A sum of products, or a product. Each operator is a level, since it nests those before it.
    fn chain(&mut self, depth: usize, is_sum: bool) -> Option<Operand> {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        let start: usize = self.token.start;
        let part = |parser: &mut Self| match is_sum {
            true => parser.chain(depth, false),
            false => parser.signed(depth),
        };
        let mut left: Operand = part(self)?;
        loop {
            let is_next = |it: &Operator| it.symbol() == self.text() && it.is_sum() == is_sum;
            let all = [Add, Subtract, Multiply, Divide, Remainder];
            let Some(operator) = all.into_iter().find(is_next) else {
                return Some(left);
            };
            self.allow_depth(depth + height(&left) + 1)?;
            self.advance();
            let sides = Box::new((left, operator, part(self)?));
            left = self.since(start, OperandKind::Arithmetic(sides))?;
        }
    }

    fn signed(&mut self, depth: usize) -> Option<Operand> {
        self.allow_depth(depth)?;
        let start: usize = self.token.start;
        if !self.eat("-") {
            return self.atom(depth);
        }
        let zero: Operand = self.since(start, OperandKind::Constant(Constant::Integer(0)))?;
        let inner: Operand = self.signed(depth + 1)?;
        let kind: OperandKind = match inner.kind {
            OperandKind::Constant(Constant::Integer(it)) => {
                OperandKind::Constant(Constant::Integer(-it))
            }
            OperandKind::Constant(Constant::Float(it)) => {
                OperandKind::Constant(Constant::Float(-it))
            }
            _ => OperandKind::Arithmetic(Box::new((zero, Operator::Subtract, inner))),
        };
        self.since(start, kind)
    }

    fn atom(&mut self, depth: usize) -> Option<Operand> {
        let first: Range<usize> = self.token.clone();
        let text: &str = self.text();
        if self.eat("(") {
            let inner: Operand = self.any(depth + 1)?;
            return self.close(first).map(|()| inner);
        }
        if text.starts_with('[') {
            let name: Name = self.condition_name()?;
            self.advance();
            return self.test_since(first.start, Cond::Named(name));
        }
        if let Some(constant) = self.constant()? {
            self.advance();
            return self.since(first.start, OperandKind::Constant(constant));
        }
        let is_keyword: bool = ["AND", "OR", "NOT"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(text));
        if is_keyword || !is_identifier(text) {
            let message = format!("expected a condition or a value, but {}", self.found());
            let fix = match text {
                "!" => "write `NOT`",
                _ => "write a number, a name, or a condition's name in square brackets: `[Low HP]`",
            };
            return self.fail(&message, fix);
        }
        let loc: Loc = self.here();
        self.advance();
        let kind: OperandKind = match self.text() {
            "(" => {
                let name = Name {
                    text: text.to_owned(),
                    rust: text.to_owned(),
                    loc,
                };
                OperandKind::Call(name, self.arguments(depth + 1)?)
            }
            _ => OperandKind::Accessor(self.steps((Segment::Field(text.to_owned()), loc))?),
        };
        self.since(first.start, kind)
    }

    /// Reads the `)` for the `(` at `opening`.
    fn close(&mut self, opening: Range<usize>) -> Option<()> {
        if self.eat(")") {
            return Some(());
        }
        if !self.token.is_empty() {
            return self.expected_operator();
        }
        self.token = opening;
        self.fail("this `(` is never closed", "add a `)`")
    }

    fn arguments(&mut self, depth: usize) -> Option<Vec<Operand>> {
        let opening: Range<usize> = self.token.clone();
        self.advance();
        let mut args: Vec<Operand> = Vec::new();
        while !matches!(self.text(), ")" | "") && (args.is_empty() || self.eat(",")) {
            args.push(self.any(depth)?);
        }
        self.close(opening).map(|()| args)
    }

    /// The steps of an accessor, from its `first` on.
    fn steps(&mut self, first: (Segment, Loc)) -> Option<Vec<(Segment, Loc)>> {
        let mut steps: Vec<(Segment, Loc)> = vec![first];
        loop {
            self.allow_depth(steps.len())?;
            let inside = self
                .text()
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'));
            if let Some(inside) = inside.filter(|_| self.token.start == self.last_end) {
                let Ok(index) = inside.trim().parse::<u32>() else {
                    return self.fail(
                        "an index must be a whole number",
                        "to work one out, call a function",
                    );
                };
                steps.push((Segment::Index(index as usize), self.here()));
                self.advance();
                continue;
            }
            if !self.eat(".") {
                return Some(steps);
            }
            let name: &str = self.text();
            if !is_identifier(name) && !is_position(name) {
                let message = format!("expected a field or a method, but {}", self.found());
                return self.fail(&message, "write it as Rust does: `npc.items.len()`");
            }
            let loc: Loc = self.here();
            self.advance();
            let is_method: bool = is_identifier(name) && self.eat("(");
            if is_method && !self.eat(")") {
                return self.fail(
                    "a method here takes no arguments",
                    "to pass some, call a function",
                );
            }
            let step = if is_method {
                Segment::Method
            } else {
                Segment::Field
            };
            steps.push((step(name.to_owned()), loc));
        }
    }

    /// The constant that the next token is, if it is one.
    fn constant(&mut self) -> Option<Option<Constant>> {
        let text: &str = self.text();
        let constant: Constant = match text.chars().next() {
            Some('\'' | '"') if text.len() == 1 => {
                return self.fail("this string is never closed", "end it with the same quote");
            }
            Some('\'' | '"') => Constant::Text(text[1..text.len() - 1].to_owned()),
            Some('0'..='9') => match (text.parse::<i128>(), text.parse::<f64>()) {
                (Ok(whole), _) => Constant::Integer(whole),
                (_, Ok(float)) if float.is_finite() => Constant::Float(float),
                _ => {
                    return self.fail(
                        &format!("`{text}` is not a number"),
                        "write one such as `3` or `2.5`",
                    );
                }
            },
            _ if text.eq_ignore_ascii_case("true") => Constant::Bool(true),
            _ if text.eq_ignore_ascii_case("false") => Constant::Bool(false),
            _ if text.eq_ignore_ascii_case("null") => Constant::Null,
            _ => return Some(None),
        };
        Some(Some(constant))
    }

    fn condition_name(&mut self) -> Option<Name> {
        match self.text()[1..].strip_suffix(']').map(str::trim) {
            Some("") => self.fail("these brackets are empty", "put a condition's name in them"),
            Some(name) => Some(Name::snake(name, self.here())),
            None => self.fail("this `[` is never closed", "end the name with `]`"),
        }
    }

    fn expected_operator<T>(&mut self) -> Option<T> {
        let meant: Option<&str> = match self.text() {
            "&" => Some("AND"),
            "|" => Some("OR"),
            text => nearest(text, ["AND", "OR"]),
        };
        let fix: String = match meant {
            Some(word) => format!("did you mean `{word}`?"),
            None => {
                "join two conditions with one of them, or two values with an operator".to_owned()
            }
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

    /// The place in the file of a part of the line.
    fn place(&self, part: Range<usize>) -> Loc {
        let Loc::File(file, string) = self.loc else {
            return self.loc.clone();
        };
        let start: usize = string.start + 1;
        let offset = |at: usize| {
            let before = &self.escapes[..self.escapes.partition_point(|it| it.0 <= at)];
            at + before.last().map_or(0, |it| it.1)
        };
        file.loc(start + offset(part.start)..start + offset(part.end))
    }

    fn here(&self) -> Loc {
        self.place(self.token.clone())
    }

    fn fail<T>(&mut self, message: &str, fix: &str) -> Option<T> {
        self.diags.refuse(&self.here(), message, fix)
    }
}

/// How many operators of an operand lie inside each other.
fn height(operand: &Operand) -> usize {
    fn of_test(cond: &Cond) -> usize {
        match cond {
            Cond::Not(inner) => 1 + of_test(inner),
            Cond::All(parts) | Cond::Any(parts) => 1 + parts.iter().map(of_test).max().unwrap_or(0),
            Cond::Compare(sides, _) => 1 + height(&sides.0).max(height(&sides.2)),
            Cond::Truth(operand) => height(operand),
            _ => 0,
        }
    }
    match &operand.kind {
        OperandKind::Arithmetic(sides) => 1 + height(&sides.0).max(height(&sides.2)),
        OperandKind::Call(_, args) => 1 + args.iter().map(height).max().unwrap_or(0),
        OperandKind::Test(cond) => of_test(cond),
        _ => 0,
    }
}

/// For each escape in the JSON string at `loc`: where its character ends in `line`, and by how many
/// bytes the file is ahead of the line from there on.
fn escapes(line: &str, loc: &Loc) -> Vec<(usize, usize)> {
    let Loc::File(file, string) = loc else {
        return Vec::new();
    };
    let written: &[u8] = &file.text.as_bytes()[string.start + 1..string.end];
    let mut escapes: Vec<(usize, usize)> = Vec::new();
    let mut ahead: usize = 0;
    for (at, c) in line
        .char_indices()
        .filter(|_| string.len() != line.len() + 2)
    {
        let length: usize = match written.get(at + ahead..) {
            Some([b'\\', b'u', ..]) => 6 * c.len_utf16(),
            Some([b'\\', ..]) => 2,
            _ => continue,
        };
        ahead += length - c.len_utf8();
        escapes.push((at + c.len_utf8(), ahead));
    }
    escapes
}
