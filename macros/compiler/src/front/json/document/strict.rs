//! Reads strict JSON whose only white space is spaces, and whose nesting is known to be shallow.
//!
//! serde_json would add a third to every user's clean build, and does not keep places.

use std::collections::HashMap;
use std::rc::Rc;

use super::fault::Fault;
use super::{Json, Member, Node};
use crate::diagnostic::Diagnostics;
use crate::source::SourceFile;

pub(super) struct Reader<'a> {
    pub file: &'a Rc<SourceFile>,
    pub text: &'a str,
    /// After a fault, where it is.
    pub at: usize,
    pub diags: &'a mut Diagnostics,
}

impl Reader<'_> {
    pub fn document(&mut self) -> Result<Node, Fault> {
        let node = self.node()?;
        match self.peek() {
            Ok(_) => Err(Fault::Trailing),
            Err(_) => Ok(node),
        }
    }

    fn byte(&self) -> Result<u8, Fault> {
        let bytes = self.text.as_bytes();
        if self.at < bytes.len() {
            Ok(bytes[self.at])
        } else {
            Err(Fault::End)
        }
    }

    /// Moves to the next token, and returns its first byte.
    fn peek(&mut self) -> Result<u8, Fault> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && bytes[self.at] == b' ' {
            self.at += 1;
        }
        self.byte()
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = matches!(self.byte(), Ok(byte) if any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn node(&mut self) -> Result<Node, Fault> {
        let first = self.peek()?;
        let start = self.at;
        let value = match first {
            b'{' => Json::Object(self.members()?),
            b'[' => Json::Array(self.items()?),
            b'"' => Json::Text(self.string()?),
            b'-' | b'0'..=b'9' => self.number()?,
            _ => self.word()?,
        };
        let loc = self.file.loc(start..self.at);
        Ok(Node { value, loc })
    }

    /// Passes the opening bracket or a comma, and returns true; or passes `close`.
    fn has_more(&mut self, is_first: bool, close: u8) -> Result<bool, Fault> {
        self.at += usize::from(is_first);
        match self.peek()? {
            found if found == close => {
                self.at += 1;
                return Ok(false);
            }
            _ if is_first => {}
            b',' => self.at += 1,
            _ => return Err(Fault::Separator(close as char)),
        }
        Ok(true)
    }

    fn items(&mut self) -> Result<Vec<Node>, Fault> {
        let mut items = Vec::new();
        while self.has_more(items.is_empty(), b']')? {
            items.push(self.node()?);
        }
        Ok(items)
    }

    fn members(&mut self) -> Result<Vec<Member>, Fault> {
        let mut members = Vec::new();
        while self.has_more(members.is_empty(), b'}')? {
            if self.peek()? != b'"' {
                return Err(Fault::Key);
            }
            let start = self.at;
            let key = self.string()?;
            let loc = self.file.loc(start..self.at);
            if self.peek()? != b':' {
                return Err(Fault::Colon);
            }
            self.at += 1;
            let value = self.node()?;
            members.push(Member { key, loc, value });
        }
        self.drop_repeats(&mut members);
        Ok(members)
    }

    fn drop_repeats(&mut self, members: &mut Vec<Member>) {
        if members.len() < 2 {
            return;
        }
        let mut firsts = HashMap::with_capacity(members.len());
        let mut keep = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let first = *firsts.entry(member.key.as_str()).or_insert(index);
            keep.push(first == index);
            if first != index {
                let key = member.key.escape_debug();
                self.diags
                    .error(&member.loc, format!("the key `{key}` is repeated"))
                    .related(&members[first].loc, "it is first written here")
                    .help("rename one, or merge the two");
            }
        }
        let mut keep = keep.into_iter();
        members.retain(|_| keep.next() == Some(true));
    }

    fn string(&mut self) -> Result<String, Fault> {
        let (bytes, start, mut value) = (self.text.as_bytes(), self.at, String::new());
        self.at += 1;
        loop {
            let plain = self.at;
            while self.at < bytes.len() && !matches!(bytes[self.at], b'"' | b'\\' | ..0x20) {
                self.at += 1;
            }
            value.push_str(&self.text[plain..self.at]);
            match self.byte()? {
                b'"' => {
                    self.at += 1;
                    return Ok(value);
                }
                b'\\' => match self.escape()? {
                    Some(escaped) => value.push(escaped),
                    None => {
                        self.at = start;
                        return Err(Fault::Surrogate);
                    }
                },
                _ => {
                    self.at -= 1;
                    return Err(Fault::Control);
                }
            }
        }
    }

    /// The character that the backslash here stands for, unless that is half of one.
    fn escape(&mut self) -> Result<Option<char>, Fault> {
        self.at += 1;
        let escaped = match self.byte()? {
            mark @ (b'"' | b'\\' | b'/') => mark as char,
            b'b' => '\u{8}',
            b'f' => '\u{C}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let mut units = [self.unit()?, 0];
                if (0xD800..0xDC00).contains(&units[0]) && self.eat(b"\\") && self.byte()? == b'u' {
                    units[1] = self.unit()?;
                }
                return Ok(char::decode_utf16(units).next().and_then(Result::ok));
            }
            _ => return Err(Fault::Escape),
        };
        self.at += 1;
        Ok(Some(escaped))
    }

    /// The four digits after the `u` here.
    fn unit(&mut self) -> Result<u16, Fault> {
        let mut unit = 0;
        for _ in 0..4 {
            self.at += 1;
            let digit = (self.byte()? as char).to_digit(16).ok_or(Fault::Escape)?;
            unit = unit << 4 | digit as u16;
        }
        self.at += 1;
        Ok(unit)
    }

    fn digits(&mut self) -> Result<(), Fault> {
        if !self.byte()?.is_ascii_digit() {
            return Err(Fault::Number);
        }
        while let Ok(b'0'..=b'9') = self.byte() {
            self.at += 1;
        }
        Ok(())
    }

    fn number(&mut self) -> Result<Json, Fault> {
        let start = self.at;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        } else if let Ok(b'0'..=b'9') = self.byte() {
            return Err(Fault::Number);
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits()?;
        }
        let written = &self.text[start..self.at];
        if let Ok(integer) = written.parse() {
            return Ok(Json::Integer(integer));
        }
        match written.parse::<f64>() {
            Ok(float) if float.is_finite() => Ok(Json::Float(float)),
            _ => {
                self.at = start;
                Err(Fault::Huge)
            }
        }
    }

    fn word(&mut self) -> Result<Json, Fault> {
        let start = self.at;
        while let Ok(b'a'..=b'z') = self.byte() {
            self.at += 1;
        }
        match &self.text[start..self.at] {
            "null" => Ok(Json::Null),
            "true" => Ok(Json::Bool(true)),
            "false" => Ok(Json::Bool(false)),
            _ => {
                self.at = start;
                Err(Fault::Value)
            }
        }
    }
}
