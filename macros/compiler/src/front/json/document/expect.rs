//! Takes a value as what a notation needs there, or reports why it is not.
//!
//! In each method, `what` names the value in a message: "a transition", or "`tags`".

use super::{Json, Member, Node};
use crate::diagnostic::{Diagnostics, nearest};
use crate::source::Loc;

/// Keys for people and editors, which any object with fixed keys may have.
pub const ANNOTATIONS: [&str; 3] = ["description", "$comment", "$schema"];

impl Node {
    /// What it is, in a message: "a string".
    pub fn kind(&self) -> &'static str {
        match self.value {
            Json::Null => "`null`",
            Json::Bool(true) => "`true`",
            Json::Bool(false) => "`false`",
            Json::Integer(_) | Json::Float(_) => "a number",
            Json::Text(_) => "a string",
            Json::Array(_) => "a list",
            Json::Object(_) => "an object",
        }
    }

    /// Reports that `what` must be `expected`, and returns `None`.
    pub fn mismatch<T>(&self, what: &str, expected: &str, diags: &mut Diagnostics) -> Option<T> {
        let message = format!("{what} must be {expected}, but this is {}", self.kind());
        diags.error(&self.loc, message);
        None
    }

    pub fn text(&self, what: &str, diags: &mut Diagnostics) -> Option<&str> {
        self.as_text()
            .or_else(|| self.mismatch(what, "a string", diags))
    }

    /// `true` or `false`.
    pub fn boolean(&self, what: &str, diags: &mut Diagnostics) -> Option<bool> {
        match self.value {
            Json::Bool(value) => Some(value),
            _ => self.mismatch(what, "`true` or `false`", diags),
        }
    }

    /// Any number.
    pub fn number(&self, what: &str, diags: &mut Diagnostics) -> Option<f64> {
        match self.value {
            Json::Integer(value) => Some(value as f64),
            Json::Float(value) => Some(value),
            _ => self.mismatch(what, "a number", diags),
        }
    }

    /// A whole number from `min` to `max`. Some exporters write `2` as `2.0`, which counts.
    pub fn integer(&self, what: &str, min: i64, max: i64, diags: &mut Diagnostics) -> Option<i64> {
        let value = self.number(what, diags)?;
        if value.fract() == 0.0 && (min as f64..=max as f64).contains(&value) {
            return Some(value as i64);
        }
        let message = format!("{what} must be a whole number from {min} to {max}");
        diags.error(&self.loc, message);
        None
    }

    /// The items of a list.
    pub fn list(&self, what: &str, diags: &mut Diagnostics) -> Option<&[Node]> {
        match &self.value {
            Json::Array(items) => Some(items),
            _ => self.mismatch(what, "a list, `[ .. ]`", diags),
        }
    }

    /// The members of an object whose keys are the author's own names.
    pub fn members(&self, what: &str, diags: &mut Diagnostics) -> Option<&[Member]> {
        self.as_members()
            .or_else(|| self.mismatch(what, "an object, `{ .. }`", diags))
    }

    /// An object with fixed keys. Each key that is not among `keys` or the [`ANNOTATIONS`] is
    /// reported, with the near miss.
    pub fn object(&self, what: &str, keys: &[&str], diags: &mut Diagnostics) -> Option<Object<'_>> {
        let members = self.members(what, diags)?;
        let mut complete = true;
        for member in members {
            let key = member.key.as_str();
            if !keys.contains(&key) && !ANNOTATIONS.contains(&key) {
                complete = false;
                let help = near_miss(key, &[keys, &ANNOTATIONS].concat(), diags)
                    .unwrap_or_else(|| format!("{what} takes {}", listed(keys)));
                let message = format!("unknown key `{}` in {what}", key.escape_debug());
                diags.error(&member.loc, message).help(help);
            }
        }
        Some(Object {
            members,
            loc: &self.loc,
            complete,
        })
    }

    /// The choice that a string names.
    pub fn choice<T: Copy>(
        &self,
        what: &str,
        choices: &[(&str, T)],
        diags: &mut Diagnostics,
    ) -> Option<T> {
        let text = self.text(what, diags)?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        if chosen.is_none() {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            let help = near_miss(text, &names, diags)
                .unwrap_or_else(|| format!("write {}", listed(&names)));
            let message = format!("{what} cannot be `{}`", text.escape_debug());
            diags.error(&self.loc, message).help(help);
        }
        chosen.map(|&(_, choice)| choice)
    }
}

/// An object with fixed keys.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    /// All of its members, in written order.
    pub members: &'a [Member],
    pub loc: &'a Loc,
    /// Whether every key was known. If not, one that is missing may only be misspelled.
    pub complete: bool,
}

impl<'a> Object<'a> {
    /// The member with this key.
    pub fn member(&self, key: &str) -> Option<&'a Member> {
        self.members.iter().find(|member| member.key == key)
    }

    /// The value under this key.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.member(key).map(|member| &member.value)
    }

    /// The value under a key that `what` must have. After an unknown key its absence is not
    /// reported, as one slip would then be two errors.
    pub fn require(&self, what: &str, key: &str, diags: &mut Diagnostics) -> Option<&'a Node> {
        let value = self.get(key);
        if value.is_none() && self.complete {
            diags.error(self.loc, format!("{what} needs the key `{key}`"));
        }
        value
    }
}

fn near_miss(written: &str, known: &[&str], diags: &Diagnostics) -> Option<String> {
    // Nobody reads past this many errors, and a search costs far more than the rest of one.
    const SEARCHED: usize = 256;
    let known = known.iter().copied().filter(|_| diags.errors() < SEARCHED);
    nearest(written, known).map(|name| format!("did you mean `{name}`?"))
}

/// "`a`, `b` or `c`"
fn listed(names: &[&str]) -> String {
    match names {
        [] => "nothing".to_owned(),
        [only] => format!("`{only}`"),
        [most @ .., last] => format!("`{}` or `{last}`", most.join("`, `")),
    }
}
