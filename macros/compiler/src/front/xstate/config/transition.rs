//! Reads transitions.

use super::{Guard, Text, Transition, action, get, guard, items, keys, text};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Member, Node};

impl Transition<'_> {
    /// A transition with nothing but one target or a list of them.
    pub(super) fn to(targets: &Node, diags: &mut Diagnostics) -> Self {
        let mut transition = Self::targetless(targets);
        transition.targets = (items(Some(targets)).iter())
            .filter_map(|target| text(target, "a target", diags))
            .filter(|target| !target.text.is_empty())
            .collect();
        transition
    }

    fn targetless(node: &Node) -> Self {
        Self {
            targets: Vec::new(),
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
    let is_transition = |node: &Node| match &node.value {
        Json::Object(members) => {
            (members.iter()).all(|member| keys::TRANSITION.contains(&&*member.key))
        }
        _ => false,
    };
    !members.is_empty()
        && members.iter().all(|member| {
            !keys::is_known(&member.key, keys::TRANSITION) && is_transition(&member.value)
        })
}

pub fn one<'a>(node: &'a Node, diags: &mut Diagnostics) -> Option<Transition<'a>> {
    let members = match &node.value {
        // It takes the event and does nothing, so that no ancestor gets it.
        Json::Null => return Some(Transition::targetless(node)),
        Json::Text(_) => return Some(Transition::to(node, diags)),
        Json::Object(members) => members,
        _ => return node.mismatch("a transition", "a target or an object", diags),
    };
    keys::check(members, "a transition", keys::TRANSITION, diags);
    let mut transition = match get(node, "target") {
        Some(targets) => Transition::to(targets, diags),
        None => Transition::targetless(node),
    };
    transition.actions = action::list(get(node, "actions"), diags);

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
    transition.guard = match guards.len() {
        0 | 1 => guards.pop(),
        _ => Some(Guard::All(guards)),
    };
    Some(transition)
}
