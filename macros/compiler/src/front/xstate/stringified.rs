//! Turns what `JSON.stringify(machine)` gives back into the config that it was made from.
//!
//! That form has each transition twice, and XState's own events and actions in place of `after` and
//! `onDone`.

use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Member, Node};

/// Rewrites `machine`, if it is in that form.
pub fn restore(machine: &mut Node, diags: &mut Diagnostics) {
    let source = machine.get("initial").and_then(|it| it.get("source"));
    if let Some(transitions) = machine.member("transitions").filter(|_| source.is_some()) {
        let message = "this is a stringified machine, which has lost every `always`, every guard that is a function and the `target` of each history state";
        diags
            .warning(&transitions.loc, message)
            .help("write the file with `JSON.stringify(machine.config)`");
        state(machine);
    }
}

fn members(node: &mut Node) -> Option<&mut Vec<Member>> {
    match &mut node.value {
        Json::Object(members) => Some(members),
        _ => None,
    }
}

fn items(node: &mut Node) -> &mut [Node] {
    match &mut node.value {
        Json::Array(items) => items,
        _ => &mut [],
    }
}

fn remove(node: &mut Node, keys: &[&str]) {
    if let Some(members) = members(node) {
        members.retain(|member| !keys.contains(&member.key.as_str()));
    }
}

fn state(node: &mut Node) -> Option<()> {
    let id = node.get("id")?.as_text()?.to_owned();
    let own = members(node)?;
    let mut after = Vec::new();
    let mut done = Vec::new();
    if let Some(on) = own.iter_mut().find(|member| member.key == "on") {
        for mut handler in std::mem::take(members(&mut on.value)?) {
            for transition in items(&mut handler.value) {
                remove(transition, &["source", "eventType", "event", "delay"]);
            }
            let delay = handler.key.strip_prefix("xstate.after.");
            if let Some(delay) = delay.and_then(|it| it.strip_suffix(&id)?.strip_suffix('.')) {
                handler.key = delay.to_owned();
                after.push(handler);
            } else if handler.key.strip_prefix("xstate.done.state.") == Some(&id) {
                "onDone".clone_into(&mut handler.key);
                done.push(handler);
            } else {
                members(&mut on.value)?.push(handler);
            }
        }
    }
    own.retain(|member| match member.key.as_str() {
        "initial" => member
            .value
            .get("target")
            .is_none_or(|it| !it.one_or_many().is_empty()),
        key => key != "transitions",
    });
    for Member { key, value, .. } in own.iter_mut() {
        match (key.as_str(), &mut value.value) {
            ("initial", _) => remove(value, &["source", "eventType"]),
            ("invoke", Json::Array(invokes)) => {
                invokes.iter_mut().for_each(|it| remove(it, &["type"]))
            }
            // Each delay adds an action at the end of both lists, to set its timer and to cancel it.
            ("entry" | "exit", Json::Array(actions)) => {
                for _ in &after {
                    actions.pop_if(|it| {
                        matches!(
                            it.get("type").and_then(Node::as_text),
                            Some("xstate.raise" | "xstate.cancel")
                        )
                    });
                }
            }
            ("states", Json::Object(states)) => {
                for child in states {
                    state(&mut child.value);
                }
            }
            _ => {}
        }
    }
    own.extend(done);
    if let Some(loc) = after.first().map(|first| first.loc.clone()) {
        let value = Node {
            value: Json::Object(after),
            loc: loc.clone(),
        };
        own.push(Member {
            key: "after".to_owned(),
            loc,
            value,
        });
    }
    Some(())
}
