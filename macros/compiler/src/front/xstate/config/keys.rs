//! The keys that each object of a config may have.

use crate::diagnostic::{Diagnostics, nearest};
use crate::front::json::document::{Json, Member, Node};

/// Keys for people, editors and TypeScript, and options that XState 5 always has on.
const WITHOUT_BEHAVIOUR: &[&str] = &[
    "description",
    "meta",
    "version",
    "order",
    "types",
    "tsTypes",
    "schema",
    "schemas",
    "predictableActionArguments",
    "preserveActionOrder",
];

pub const STATE: &[&str] = &[
    "id",
    "key",
    "type",
    "parallel",
    "history",
    "target",
    "initial",
    "states",
    "on",
    "always",
    "after",
    "onDone",
    "entry",
    "onEntry",
    "exit",
    "onExit",
    "invoke",
    "activities",
    "tags",
    "output",
    "data",
    "route",
    "delimiter",
    "context",
];

pub const TRANSITION: &[&str] = &[
    "target", "guard", "cond", "in", "actions", "reenter", "internal", "event", "delay", "id",
];

pub const INVOKE: &[&str] = &[
    "id",
    "src",
    "input",
    "data",
    "onDone",
    "onError",
    "onSnapshot",
    "systemId",
];

pub fn is_known(key: &str, keys: &[&str]) -> bool {
    keys.contains(&key) || WITHOUT_BEHAVIOUR.contains(&key) || key.starts_with('$')
}

/// The keys of an action or a guard beside `type`, with those inside `params` in its place.
pub fn params(object: &Node) -> Vec<&Member> {
    let mut params = Vec::new();
    for member in object.as_members().unwrap_or_default() {
        match (member.key.as_str(), &member.value.value) {
            ("type" | "description" | "meta", _) | ("params", Json::Null) => {}
            ("params", Json::Object(inner)) => params.extend(inner),
            _ => params.push(member),
        }
    }
    params
}

/// Reports each key that is not among `keys`. XState ignores such keys and other tools add their
/// own, so only one that looks like a slip is an error.
pub fn check(members: &[Member], what: &str, keys: &[&str], diags: &mut Diagnostics) {
    for member in members.iter().filter(|member| !is_known(&member.key, keys)) {
        let message = format!("unknown key `{}` in {what}", member.key.escape_debug());
        match nearest(&member.key, keys.iter().copied()) {
            Some(key) => diags
                .error(&member.loc, message)
                .help(format!("did you mean `{key}`?")),
            None => diags
                .warning(&member.loc, message + " has no effect")
                .help("remove it, or move it into `meta`"),
        };
    }
}
