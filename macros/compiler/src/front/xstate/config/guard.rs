//! Reads guards.

use std::iter::Peekable;
use std::str::Chars;

use super::{Call, Guard, Text, action, items};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};
use crate::limits;
use crate::source::Loc;

/// Whether the name of a guard or an action is code, or what an editor leaves in place of code.
pub fn is_inline_code(name: &str) -> bool {
    ["inline:", "{{", "${", "function(", "function ("]
        .iter()
        .any(|start| name.starts_with(start))
        || name.contains("=>")
}

pub fn read(node: &Node, diags: &mut Diagnostics) -> Option<Guard> {
    if let Json::Bool(holds) = node.value {
        return Some(if holds { Guard::All } else { Guard::Any }(Vec::new()));
    }
    let call = action::call(node, "a guard", diags)?;
    if call.params.is_empty() {
        return Some(Formula::parse(&call.name).unwrap_or(Guard::Named(call.name, String::new())));
    }
    if let Some(builtin) = builtin(&call, diags) {
        return Some(builtin);
    }
    let params: Vec<String> = (call.params.iter())
        .map(|param| format!("{}: {}", param.key, param.value))
        .collect();
    Some(Guard::Named(call.name, params.join(", ")))
}

fn builtin(call: &Call, diags: &mut Diagnostics) -> Option<Guard> {
    let param = |keys: &[&str]| {
        let param = call.params.iter().find(|param| keys.contains(&&*param.key));
        param.map(|param| &param.value)
    };
    let name = call.name.text.as_str();
    let name = name.strip_prefix("xstate.").unwrap_or(name);
    if name == "stateIn" {
        let value = param(&["stateValue", "state", "value", "params"])?;
        return Some(state_value(value, None, diags).unwrap_or(Guard::All(Vec::new())));
    }
    let combine: fn(Vec<Guard>) -> Guard = match name {
        "and" => Guard::All,
        "or" => Guard::Any,
        "not" => |guards| Guard::Not(Box::new(Guard::Any(guards))),
        _ => return None,
    };
    let operands = items(Some(param(&["guards", "guard", "children", "params"])?));
    let operands = operands.iter().filter_map(|node| read(node, diags));
    Some(combine(operands.collect()))
}

/// A test of the active states: `"#id"`, `"a.b"` or `{ "a": "b" }`.
pub fn state_value(node: &Node, levels: Option<usize>, diags: &mut Diagnostics) -> Option<Guard> {
    let mut paths = Vec::new();
    collect_paths(node, "", &mut paths, diags)?;
    let mut tests: Vec<Guard> = (paths.into_iter())
        .map(|path| Guard::In(path, levels))
        .collect();
    match tests.len() {
        1 => tests.pop(),
        _ => Some(Guard::All(tests)),
    }
}

fn collect_paths(
    node: &Node,
    prefix: &str,
    paths: &mut Vec<Text>,
    diags: &mut Diagnostics,
) -> Option<()> {
    match &node.value {
        Json::Text(path) => paths.push(Text::new(format!("{prefix}{path}"), &node.loc)),
        Json::Object(members) if members.is_empty() => paths.push(Text::new(prefix, &node.loc)),
        Json::Object(members) => {
            for member in members {
                let key = member.key.replace('\\', "\\\\").replace('.', "\\.");
                collect_paths(&member.value, &format!("{prefix}{key}."), paths, diags)?;
            }
        }
        _ => return node.mismatch("a state value", "a string or an object", diags),
    }
    Some(())
}

/// A guard whose name is other names joined by `!`, `&&`, `||` and parentheses. People label
/// arrows like that, and `!ready` must not turn into the condition `ready`.
struct Formula<'a> {
    rest: Peekable<Chars<'a>>,
    loc: &'a Loc,
}

impl Formula<'_> {
    fn parse(name: &Text) -> Option<Guard> {
        let mut formula = Formula {
            rest: name.text.chars().peekable(),
            loc: &name.loc,
        };
        let guard = formula.joined('|', 0)?;
        (formula.rest.peek().is_none() && !matches!(guard, Guard::Named(..))).then_some(guard)
    }

    fn eat(&mut self, symbol: char) -> bool {
        while self.rest.next_if_eq(&' ').is_some() {}
        self.rest.next_if_eq(&symbol).is_some()
    }

    /// Terms with `||` or `&&` between them, as `symbol` says.
    fn joined(&mut self, symbol: char, depth: usize) -> Option<Guard> {
        let mut terms = Vec::new();
        loop {
            terms.push(match symbol {
                '|' => self.joined('&', depth)?,
                _ => self.term(depth)?,
            });
            if !self.eat(symbol) {
                break;
            }
            self.rest.next_if_eq(&symbol)?;
        }
        match (terms.len(), symbol) {
            (1, _) => terms.pop(),
            (_, '|') => Some(Guard::Any(terms)),
            _ => Some(Guard::All(terms)),
        }
    }

    fn term(&mut self, depth: usize) -> Option<Guard> {
        if depth > limits::JSON_NESTING {
            return None;
        }
        if self.eat('!') {
            return Some(Guard::Not(Box::new(self.term(depth + 1)?)));
        }
        if self.eat('(') {
            let inner = self.joined('|', depth + 1)?;
            return self.eat(')').then_some(inner);
        }
        let in_name = |c: &char| c.is_alphanumeric() || " _-.".contains(*c);
        let name: String = std::iter::from_fn(|| self.rest.next_if(in_name)).collect();
        let name = Text::new(name.trim_end(), self.loc);
        (!name.text.is_empty()).then_some(Guard::Named(name, String::new()))
    }
}
