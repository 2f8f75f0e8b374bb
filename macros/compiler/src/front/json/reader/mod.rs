//! Reads tickstate's own format, and reports every mistake of a file in one pass.
//!
//! A method that returns `None` has reported why. Where a part is optional, `Some(None)` or an
//! empty list says that it is absent.

mod arbiter;
mod condition;
mod effect;
mod names;
mod operand;
mod proof;
mod script;
mod state;
mod target;
mod transition;
mod used;
mod variable;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use names::Used;
use transition::Keys;

use super::document::{self, Member, Node, Object};
use crate::diagnostic::Diagnostics;
use crate::limits::CAPACITY;
use crate::names::Name;
use crate::source::{Loc, SourceFile};
use crate::syntax::{Body, Delay, HOST, Limits};

/// The keys that the top level has beside those of any state.
const MACHINE_KEYS: [&str; 9] = [
    "start",
    "template_transitions",
    "conditions",
    "requests",
    "subsets",
    "signals",
    "limits",
    "prove",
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
        templates: HashMap::new(),
        is_adding: false,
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
    /// The templates that could be read, by Rust name.
    templates: HashMap<String, Keys>,
    /// Whether the state that is being read has a `use`, or is inside one that has.
    is_adding: bool,
}

impl Reader<'_> {
    fn machine(&mut self, node: &Node) -> Option<Body> {
        // The keys of a later version would only be noise.
        if let Some(version) = node.get("version")
            && version.number("`version`", self.diags)? != 1.0
        {
            let message = "this tickstate reads version 1 of the format";
            let help = "write `\"version\": 1`, or update tickstate";
            return self.diags.refuse(&version.loc, message, help);
        }
        // An XState config would be an error at nearly every key, none of which names the cause.
        if let Some(on) = xstate_key(node) {
            let message = "unknown key `on` in a state: this looks like an XState config";
            let help =
                "read it with `include xstate \"..\";`, or list each event under `transitions`";
            return self.diags.refuse(&on.loc, message, help);
        }
        let keys = [&MACHINE_KEYS[..], &state::KEYS[..]].concat();
        let object = self.object(node, "a machine", &keys)?;
        self.scan_states(node, &mut 0)?;

        let before = self.diags.errors();
        let mut body = Body::new(opening(node));
        for member in self.entries(&object, "conditions") {
            let guard = self.guard(&member.value);
            if let Some(name) = self.name(&member.key, &member.loc, Name::snake) {
                body.conditions.push((name, guard));
            }
        }
        body.templates = self.templates(&object);
        self.state_keys(&mut body.root, &object, true);
        body.requests = self.requests(&object);
        body.subsets = self.each(&object, "subsets", Self::subset);
        body.proofs = self.each(&object, "prove", Self::proof);
        let mut lasting = self.lasting_signals(&object);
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
        for variant in body.signals.iter_mut().flat_map(|it| &mut it.variants) {
            variant.lasts = lasting
                .remove(&variant.name.rust)
                .map(|delay| (HOST, delay));
        }
        body.actions = self.actions.to_enum();
        body.partial = self.partial;
        Some(body)
    }

    fn limits(&mut self, node: &Node) -> Option<Limits> {
        let mut limits = Limits::default();
        let object = self.object(node, "`limits`", &limits.each().map(|(key, _)| key))?;
        for (key, limit) in limits.each() {
            let number = object
                .get(key)
                .and_then(|node| node.integer(&format!("`{key}`"), 1, CAPACITY as i64, self.diags));
            *limit = number.map(|number| number as usize);
        }
        Some(limits)
    }

    /// How long each signal under `signals` lasts, by its Rust name.
    fn lasting_signals(&mut self, machine: &Object<'_>) -> HashMap<String, Delay> {
        let members = self.entries(machine, "signals").into_iter();
        let lasting = members.filter_map(|member| {
            let name = self.name(&member.key, &member.loc, Name::pascal)?;
            self.signals.add("signal", &name, self.diags);
            let object = self.object(&member.value, "a signal", &["lasts"])?;
            let lasts = object.require("a signal", "lasts", self.diags)?;
            Some((name.rust, self.delay(lasts, "lasts")?))
        });
        lasting.collect()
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

    /// The members of the object under `key`, whose own keys are the author's names.
    fn entries<'n>(&mut self, object: &Object<'n>, key: &str) -> Vec<&'n Member> {
        let members = |node: &'n Node| node.members(&format!("`{key}`"), self.diags);
        let members = object.get(key).map_or(Some(&[][..]), members);
        self.partial |= members.is_none();
        without_annotations(members.unwrap_or_default())
    }

    /// The items that could be read from the list under `key`.
    fn each<T>(
        &mut self,
        object: &Object<'_>,
        key: &str,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<T> {
        let items = (object.get(key)).map_or(Some(&[][..]), |node| {
            node.list(&format!("`{key}`"), self.diags)
        });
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

/// The first `on` in a state of a file that has no `start`.
fn xstate_key(machine: &Node) -> Option<&Member> {
    let states = machine.get("states")?.as_members()?;
    let on = states.iter().find_map(|state| state.value.member("on"));
    on.filter(|_| machine.get("start").is_none())
}

/// The first character of a value, for a message about the whole of a large one.
fn opening(node: &Node) -> Loc {
    match &node.loc {
        Loc::File(file, range) => file.loc(range.start..range.start + 1),
        other => other.clone(),
    }
}

/// The members of an object whose keys are the author's names, less its annotations.
fn without_annotations(members: &[Member]) -> Vec<&Member> {
    let is_name = |member: &&Member| match member.key.as_str() {
        "$comment" | "$schema" => false,
        // A state or a field may well be called that.
        "description" => member.value.as_text().is_none(),
        _ => true,
    };
    members.iter().filter(is_name).collect()
}

#[cfg(test)]
mod tests;
