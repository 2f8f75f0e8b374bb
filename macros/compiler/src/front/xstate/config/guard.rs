//! Reads guards.

use super::{Call, Guard, Text, action, formula, items};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};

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
        return Some(formula::parse(&call.name).unwrap_or(Guard::Named(call.name, String::new())));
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
    let tests = paths.into_iter().map(|path| Guard::In(path, levels));
    Some(Guard::joined(tests.collect(), Guard::All))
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
