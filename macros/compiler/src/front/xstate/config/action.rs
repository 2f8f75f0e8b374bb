//! Reads actions, and refuses the built-in ones that need an interpreter.

use super::{Action, Call, Text, get, items, keys, text};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};

/// The actions under each of these keys of `object`.
pub fn list<'a>(object: &'a Node, keys: &[&str], diags: &mut Diagnostics) -> Vec<Action<'a>> {
    let written = keys.iter().flat_map(|key| items(get(object, key)));
    written.filter_map(|item| one(item, diags)).collect()
}

fn one<'a>(node: &'a Node, diags: &mut Diagnostics) -> Option<Action<'a>> {
    if matches!(node.value, Json::Null) {
        let message =
            "this action is `null`, which is what `JSON.stringify` leaves of an inline function";
        diags
            .warning(&node.loc, message)
            .help("write a name in its place, or remove it");
        return None;
    }
    let call = call(node, "an action", diags)?;
    let name = call.name.text.as_str();
    if name == "xstate.raise" {
        return raise(&call, diags).map(Action::Raise);
    }
    if let Some(help) = name.strip_prefix("xstate.").and_then(replacement) {
        let message = format!("the action `{name}` has no static meaning");
        return diags.refuse(&call.name.loc, message, help);
    }
    Some(Action::Named(call))
}

/// A name, or an object with one as its `type`.
pub fn call<'a>(node: &'a Node, what: &str, diags: &mut Diagnostics) -> Option<Call<'a>> {
    let name = match (&node.value, get(node, "type")) {
        (Json::Text(name), _) => Text::new(name, &node.loc),
        (_, Some(name)) => text(name, "`type`", diags)?,
        (Json::Object(_), None) => {
            (diags.error(&node.loc, format!("{what} needs the key `type`")))
                .help("write a name, or `{ \"type\": \"name\" }`");
            return None;
        }
        _ => return node.mismatch(what, "a name or an object with a `type`", diags),
    };
    let params = keys::params(node);
    Some(Call { name, params })
}

fn raise<'a>(action: &Call<'a>, diags: &mut Diagnostics) -> Option<Call<'a>> {
    let param = |key: &str| {
        (action.params.iter().copied())
            .find(|param| param.key == key && !matches!(param.value.value, Json::Null))
    };
    if let Some(delay) = param("delay") {
        let message = "an `xstate.raise` with a `delay` has no static meaning";
        (diags.error(&delay.loc, message))
            .help("raise the event in an `after` of the state that waits for it");
        return None;
    }
    let Some(event) = param("event").or(param("type")) else {
        (diags.error(&action.name.loc, "`xstate.raise` needs the key `event`"))
            .help("write `\"params\": { \"event\": { \"type\": \"name\" } }` beside it");
        return None;
    };
    call(&event.value, "a raised event", diags)
}

/// What to do in place of a built-in action, unless the caller can carry it out as it is.
fn replacement(builtin: &str) -> Option<&'static str> {
    Some(match builtin {
        "spawn" | "spawnChild" | "start" | "stop" | "stopChild" => {
            "use an `invoke`, or write a named action in its place and own the other machine in \
             your code"
        }
        "send" | "sendTo" | "sendParent" | "forwardTo" | "respond" | "escalate" => {
            "use `xstate.raise` for an event to this machine; for another, write a named action \
             in its place and deliver the event when the step returns it"
        }
        "choose" | "pure" | "enqueueActions" => {
            "write one guarded transition for each choice, or a named action in its place"
        }
        "cancel" => "use an `after`, which is cancelled when its state exits",
        _ => return None,
    })
}
