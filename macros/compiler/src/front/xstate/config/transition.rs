//! Reads transitions.

use super::{Guard, Text, Transition, action, get, guard, items, keys, text};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Member, Node};

impl Transition<'_> {
    /// A transition at `node` with nothing but its `targets`, which may be one or a list.
    pub(super) fn to(targets: Option<&Node>, node: &Node, diags: &mut Diagnostics) -> Self {
        Self {
            targets: (items(targets).iter())
                .filter_map(|target| text(target, "a target", diags))
                .filter(|target| !target.text.is_empty())
                .collect(),
            guard: None,
            actions: Vec::new(),
            reenter: false,
            loc: node.loc.clone(),
        }
    }
}

/// The candidates for one trigger.
pub fn list<'a>(node: Option<&'a Node>, diags: &mut Diagnostics) -> Vec<Transition<'a>> {
    let mut list = Vec::new();
    for item in items(node) {
        match &item.value {
            Json::Object(members) if is_keyed_by_target(members) => {
                for member in members {
                    list.extend(one(&member.value, diags).map(|mut transition| {
                        transition.targets = vec![Text::key(member)];
                        transition
                    }));
                }
            }
            _ => list.extend(one(item, diags)),
        }
    }
    list
}

/// `{ "next": { "cond": .. } }`, which files from before XState 4 have.
fn is_keyed_by_target(members: &[Member]) -> bool {
    let is_key = |member: &Member| keys::TRANSITION.contains(&&*member.key);
    let is_transition = |node: &Node| {
        node.as_members()
            .is_some_and(|keys| keys.iter().all(is_key))
    };
    !members.is_empty()
        && members.iter().all(|member| {
            !keys::is_known(&member.key, keys::TRANSITION) && is_transition(&member.value)
        })
}

pub fn one<'a>(node: &'a Node, diags: &mut Diagnostics) -> Option<Transition<'a>> {
    let members = match &node.value {
        // It takes the event and does nothing, so that no ancestor gets it.
        Json::Null => return Some(Transition::to(None, node, diags)),
        Json::Text(_) => return Some(Transition::to(Some(node), node, diags)),
        Json::Object(members) => members,
        _ => return node.mismatch("a transition", "a target or an object", diags),
    };
    keys::check(members, "a transition", keys::TRANSITION, diags);
    let targets = get(node, "target");
    let mut transition = Transition::to(targets, targets.unwrap_or(node), diags);
    transition.actions = action::list(node, &["actions"], diags);

    let mut flag = |key: &str| get(node, key)?.boolean(&format!("`{key}`"), diags);
    transition.reenter =
        (flag("reenter").or(flag("internal").map(|internal| !internal))).unwrap_or(false);

    // XState 4 reads the path of an `in` from the grandparent of the transition's state.
    let inside = get(node, "in").and_then(|value| guard::state_value(value, Some(2), diags));
    let written = ["guard", "cond"].iter().filter_map(|key| get(node, key));
    let mut guards: Vec<Guard> = written
        .filter_map(|node| guard::read(node, diags))
        .collect();
    guards.extend(inside);
    transition.guard = (!guards.is_empty()).then(|| Guard::joined(guards, Guard::All));
    Some(transition)
}
