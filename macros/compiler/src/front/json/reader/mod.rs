//! Reads tickstate's own format, and reports every mistake of a file in one pass.
//!
//! A method that returns `None` has reported why. Where a part is optional, `Some(None)` or an
//! empty list says that it is absent.

mod arbiter;
mod condition;
mod effect;
mod names;
mod operand;
mod script;
mod state;
mod target;
mod transition;

use std::collections::HashSet;
use std::rc::Rc;

use super::document::{self, Json, Member, Node, Object};
use crate::diagnostic::Diagnostics;
use crate::limits;
use crate::names::Name;
use crate::source::{Loc, SourceFile};
use crate::syntax::{Body, Limits};
use names::Used;
use transition::Templates;

/// The keys that the top level has beside those of any state.
const MACHINE_KEYS: [&str; 7] = [
    "start",
    "template_transitions",
    "conditions",
    "requests",
    "subsets",
    "limits",
    "version",
];

/// The machine that `file` describes. After an error it is whatever could still be read.
pub fn read(file: &Rc<SourceFile>, diags: &mut Diagnostics) -> Body {
    let before = diags.errors();
    let document = document::parse(file, diags);
    let mut reader = Reader {
        // A repeated key was dropped with all that it held.
        partial: diags.errors() > before,
        diags,
        events: Used::default(),
        signals: Used::default(),
        actions: Used::default(),
        tags: Used::default(),
        dotted: HashSet::new(),
        templates: Templates::default(),
    };
    let body = document.and_then(|node| reader.machine(&node));
    body.unwrap_or_else(|| Body {
        partial: true,
        ..Body::new(file.loc(0..0))
    })
}

struct Reader<'d> {
    diags: &'d mut Diagnostics,
    /// Whether a state, a transition or a use of a name was lost to an error.
    partial: bool,
    events: Used,
    signals: Used,
    actions: Used,
    tags: Used,
    /// Names of states that hold a dot, which is then no separator.
    dotted: HashSet<String>,
    templates: Templates,
}

impl Reader<'_> {
    fn machine(&mut self, node: &Node) -> Option<Body> {
        // The keys of a later version would only be noise.
        if let Some(version) = node.member("version") {
            self.version(&version.value)?;
        }
        self.not_xstate(node)?;
        let keys = [&MACHINE_KEYS[..], &state::KEYS[..]].concat();
        let object = self.object(node, "a machine", &keys)?;
        self.survey(node, &mut 0)?;

        let before = self.diags.errors();
        let mut body = Body::new(opening(node));
        for member in self.entries(object.get("conditions"), "`conditions`") {
            let guard = self.guard(&member.value);
            if let Some(name) = self.name(&member.key, &member.loc, Name::snake) {
                body.conditions.push((name, guard));
            }
        }
        body.templates = self.templates(object.get("template_transitions"));
        self.state_keys(&mut body.root, &object, true);
        body.requests = self.requests(object.get("requests"));
        body.subsets = self.each(object.get("subsets"), "`subsets`", Self::subset);
        if let Some(limits) = object.get("limits").and_then(|node| self.limits(node)) {
            body.limits = limits;
        }
        if body.root.children.is_empty() && !self.partial && self.diags.errors() == before {
            self.partial = true;
            self.diags
                .error(&body.root.name.loc, "this machine has no states")
                .help("add one: `\"states\": { \"Idle\": {} }`");
        }
        body.events = self.events.to_enum();
        body.signals = self.signals.to_enum();
        body.actions = self.actions.to_enum();
        body.partial = self.partial;
        Some(body)
    }

    fn version(&mut self, node: &Node) -> Option<()> {
        if node.number("`version`", self.diags)? == 1.0 {
            return Some(());
        }
        self.diags
            .error(&node.loc, "this tickstate reads version 1 of the format")
            .help("write `\"version\": 1`, or update tickstate");
        None
    }

    /// An XState config would be an error at nearly every key, none of which names the cause.
    fn not_xstate(&mut self, node: &Node) -> Option<()> {
        let states = match node.member("states").map(|states| &states.value.value) {
            Some(Json::Object(states)) if node.member("start").is_none() => states.as_slice(),
            _ => &[],
        };
        let mut nodes = states.iter().map(|state| &state.value);
        let Some(on) = nodes.find_map(|state| state.member("on")) else {
            return Some(());
        };
        self.diags
            .error(
                &on.loc,
                "unknown key `on` in a state: this looks like an XState config",
            )
            .help("read it with `include xstate \"..\";`, or list each event under `transitions`");
        None
    }

    fn limits(&mut self, node: &Node) -> Option<Limits> {
        let object = self.object(node, "`limits`", &["queue", "cascade", "actions"])?;
        let mut limit = |key: &str| {
            let max = limits::CAPACITY as i64;
            let number = object
                .get(key)?
                .integer(&format!("`{key}`"), 1, max, self.diags)?;
            Some(number as usize)
        };
        Some(Limits {
            queue: limit("queue"),
            cascade: limit("cascade"),
            actions: limit("actions"),
        })
    }

    /// An object with fixed keys.
    fn object<'n>(&mut self, node: &'n Node, what: &str, keys: &[&str]) -> Option<Object<'n>> {
        let object = node.object(what, keys, self.diags);
        self.partial |= object.is_none_or(|object| !object.complete);
        if let Some(description) = object?.get("description") {
            description.text("`description`", self.diags);
        }
        object
    }

    /// The members of an object whose keys are the author's names, less its annotations.
    fn entries<'n>(&mut self, node: Option<&'n Node>, what: &str) -> Vec<&'n Member> {
        let members = node.map_or(Some(&[][..]), |node| node.members(what, self.diags));
        self.partial |= members.is_none();
        let named = |member: &&Member| match member.key.as_str() {
            "$comment" | "$schema" => false,
            // A state or a field may well be called that.
            "description" => !matches!(member.value.value, Json::Text(_)),
            _ => true,
        };
        members.unwrap_or_default().iter().filter(named).collect()
    }

    /// The items of a list that could be read.
    fn each<T>(
        &mut self,
        node: Option<&Node>,
        what: &str,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        let items = node.map_or(Some(&[][..]), |node| node.list(what, self.diags));
        let found: Vec<T> = (items.unwrap_or_default().iter())
            .filter_map(|item| read(self, item))
            .collect();
        self.partial |= items.is_none_or(|items| items.len() != found.len());
        found
    }

    /// Every item, or `None` once all of the bad ones are reported.
    fn all<T>(
        &mut self,
        items: &[Node],
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let found: Vec<T> = items.iter().filter_map(|item| read(self, item)).collect();
        (found.len() == items.len()).then_some(found)
    }

    /// What `read` makes of a key that may be absent.
    fn optional<T>(
        &mut self,
        node: Option<&Node>,
        read: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<Option<T>> {
        node.map_or(Some(None), |node| read(self, node).map(Some))
    }

    /// A switch that is off unless the key says otherwise.
    fn flag(&mut self, object: &Object<'_>, key: &str) -> bool {
        let Some(node) = object.get(key) else {
            return false;
        };
        let value = node.boolean(&format!("`{key}`"), self.diags);
        self.partial |= value.is_none();
        value == Some(true)
    }
}

/// The first character of a value, for a message about the whole of a large one.
fn opening(node: &Node) -> Loc {
    match &node.loc {
        Loc::File(file, range) => file.loc(range.start..range.start + 1),
        other => other.clone(),
    }
}

/// The items of a list, or the one value that stands in place of a list.
fn one_or_many(node: &Node) -> &[Node] {
    match &node.value {
        Json::Array(items) => items,
        _ => std::slice::from_ref(node),
    }
}

#[cfg(test)]
mod tests;
