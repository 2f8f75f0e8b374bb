//! Reads `invoke`, and XState 4's `activities`.

use super::{Invoke, InvokeEvent, Text, get, items, keys, text, transition};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};

/// All that the state with this `id` invokes.
pub fn list<'a>(state: &'a Node, id: &str, diags: &mut Diagnostics) -> Vec<Invoke<'a>> {
    let mut invokes = Vec::new();
    for (at, invoke) in items(get(state, "invoke")).iter().enumerate() {
        invokes.extend(read_invoke(invoke, format!("{at}.{id}"), diags));
    }
    for activity in items(get(state, "activities")) {
        invokes.extend(read_activity(activity, diags));
    }
    invokes
}

fn read_invoke<'a>(
    node: &'a Node,
    default_id: String,
    diags: &mut Diagnostics,
) -> Option<Invoke<'a>> {
    let members = node.members("an `invoke`", diags)?;
    keys::check(members, "an `invoke`", keys::INVOKE, diags);
    let id = get(node, "id").and_then(|id| text(id, "`id`", diags));
    let mut input = Vec::new();
    let source = get(node, "src").and_then(|source| {
        let name = get(source, "type").filter(|_| source.member("states").is_none());
        match &name.unwrap_or(source).value {
            Json::Text(name) if !name.contains("=>") => {
                input = keys::params(source);
                Some(name)
            }
            _ => {
                let message = "an inline `src` has no static meaning";
                let help = "write a name here; the machine then returns actions that tell you \
                            when to start and stop the work";
                diags.refuse(&source.loc, message, help)
            }
        }
    });
    for member in ["input", "data"].iter().filter_map(|key| node.member(key)) {
        match &member.value.value {
            Json::Null => {}
            Json::Object(members) => input.extend(members),
            _ => input.push(member),
        }
    }

    let made_up = |name: &str| {
        name.starts_with("inline:")
            || name.starts_with("xstate.invoke.")
            || name.contains(":invocation[")
            || name == default_id
    };
    let label = (id.iter().map(|id| &id.text).chain(source))
        .find(|name| !made_up(name))
        .cloned();
    let mut read = |key| transition::list(get(node, key), diags);
    let mut events = vec![
        (InvokeEvent::Done, read("onDone")),
        (InvokeEvent::Error, read("onError")),
    ];
    if get(node, "onSnapshot").is_some() {
        events.push((InvokeEvent::Snapshot, read("onSnapshot")));
    }
    Some(Invoke {
        id: id.unwrap_or_else(|| Text::new(default_id, &node.loc)),
        label,
        source: source.cloned(),
        input,
        events,
    })
}

fn read_activity<'a>(node: &'a Node, diags: &mut Diagnostics) -> Option<Invoke<'a>> {
    let id = text(get(node, "type").unwrap_or(node), "an activity", diags)?;
    Some(Invoke {
        label: Some(id.text.clone()),
        source: None,
        id,
        input: keys::params(node),
        events: Vec::new(),
    })
}
