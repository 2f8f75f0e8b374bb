//! States: their nesting, their kind and which child starts.

use super::Reader;
use crate::diagnostic::Level;
use crate::front::json::document::{Json, Node, Object};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Hook, Kind, Lint, Moment, State, Transition, Trigger};

/// The keys of any state, and of the top level.
pub(super) const KEYS: [&str; 18] = [
    "variables",
    "transitions",
    "states",
    "initial",
    "parallel",
    "enter",
    "exit",
    "tick",
    "eager",
    "suspend",
    "resume",
    "tags",
    "links",
    "then",
    "busy",
    "allow",
    "warn",
    "deny",
];

impl Reader<'_> {
    /// Fills `state` from its keys, in an order that does not depend on theirs.
    pub(super) fn state_keys(&mut self, state: &mut State, object: &Object<'_>, root: bool) {
        let description = object.get("description").and_then(Node::as_text);
        state.description = description.map(str::to_owned);
        state.kind = self.kind(object, root);
        state.allow = self.each(object, "allow", |reader, node| {
            node.choice("a check in `allow`", &Lint::ALL, reader.diags)
        });
        for (key, level) in [("warn", Level::Warning), ("deny", Level::Error)] {
            let lints = self.each(object, key, |reader, node| {
                node.choice(&format!("a check in `{key}`"), &Lint::ALL, reader.diags)
            });
            state
                .levels
                .extend(lints.into_iter().map(|lint| (lint, level)));
        }
        state.fields = self.variables(object);
        let is_eager = self.flag(object, "eager");
        for (key, moment) in Moment::ALL {
            let effects = self.each(object, key, Self::effect);
            state.hooks.extend(effects.into_iter().map(|effect| Hook {
                is_eager: is_eager && moment == Moment::Tick,
                ..Hook::new(moment, effect)
            }));
        }
        state.transitions = self.each(object, "transitions", Self::transition);
        self.arbiter_keys(state, object);
        state.used = if root { None } else { self.used_file(object) };
        let before = self.diags.errors();
        // The states under a `use` add to the used file's, which says where they start.
        let was_adding = self.is_adding;
        self.is_adding |= object.get("use").is_some();
        state.children = self.children(object);
        let found_all = !state.children.is_empty() || self.diags.errors() == before;
        if found_all && self.initial(state, object, root).is_none() {
            self.partial = true;
        }
        self.is_adding = was_adding;
    }

    fn kind(&mut self, object: &Object<'_>, root: bool) -> Kind {
        let parallel = self.flag(object, "parallel");
        match object.member("final") {
            Some(member) if !root && self.flag(object, "final") => {
                if !parallel {
                    return Kind::Final;
                }
                self.partial = true;
                self.diags
                    .error(&member.loc, "a state cannot be both `parallel` and `final`")
                    .help("a parallel state completes when each region is in a `final` state");
                Kind::Parallel
            }
            _ if parallel => Kind::Parallel,
            _ => Kind::Plain,
        }
    }

    fn children(&mut self, parent: &Object<'_>) -> Vec<State> {
        let keys = [&KEYS[..], &["final", "use", "args", "name"]].concat();
        if lists_states(parent) {
            return self.each(parent, "states", |reader, node| {
                let what = "a state in a list";
                let object = reader.object(node, what, &keys)?;
                let name = object.require(what, "name", reader.diags)?;
                let mut state = State::new(reader.pascal(name, "`name`")?);
                reader.state_keys(&mut state, &object, false);
                Some(state)
            });
        }
        let mut children = Vec::new();
        for member in self.entries(parent, "states") {
            let Some(name) = self.name(&member.key, &member.loc, Name::pascal) else {
                continue;
            };
            let mut state = State::new(name);
            if let Some(object) = self.object(&member.value, "a state", &keys[..keys.len() - 1]) {
                self.state_keys(&mut state, &object, false);
            }
            children.push(state);
        }
        children
    }

    /// Marks the child that `initial` or `start` names.
    fn initial(&mut self, state: &mut State, object: &Object<'_>, root: bool) -> Option<()> {
        let start = object.member("start").filter(|_| root);
        let node = match (start, object.member("initial")) {
            (None, None) => return self.no_initial(state, object, root),
            (None, Some(initial))
                if matches!(initial.value.value, Json::Object(_) | Json::Array(_)) =>
            {
                self.takes_turns(state, &initial.value.loc)?;
                let target = self.target(&initial.value)?;
                state
                    .transitions
                    .push(Transition::new(Trigger::Initial, target, initial.loc.clone()).into());
                return Some(());
            }
            (None, Some(initial)) => &initial.value,
            (Some(start), None) => {
                let object = self.object(&start.value, "`start`", &["state"])?;
                object.require("`start`", "state", self.diags)?
            }
            (Some(start), Some(initial)) => {
                let message = "`initial` and `start` both name the first state";
                self.diags
                    .error(&initial.loc, message)
                    .related(&start.loc, "`start` is here")
                    .help("remove one of them");
                return None;
            }
        };
        let name = self.pascal(node, "the first state")?;
        self.takes_turns(state, &name.loc)?;
        let mut children = state.children.iter_mut();
        if let Some(child) = children.find(|child| child.name.rust == name.rust) {
            child.initial = Some(name.loc);
            return Some(());
        }
        let known = state.children.iter().map(|child| child.name.text.as_str());
        let fix = "name a state directly under this `states`; each level has its own `initial`";
        self.diags
            .unknown(&name.loc, "state", &name.text, known, fix);
        None
    }

    /// Refuses the initial child at `loc` if its state is parallel.
    fn takes_turns(&mut self, state: &State, loc: &Loc) -> Option<()> {
        if state.kind != Kind::Parallel {
            return Some(());
        }
        let message = "a parallel state has no initial child";
        let help = "all of its regions start together; remove this, or `parallel`";
        self.diags.refuse(loc, message, help)
    }

    /// Tools sort the keys of an object, so only a list has a first state that can be relied on.
    fn no_initial(&mut self, state: &State, object: &Object<'_>, root: bool) -> Option<()> {
        let [first, _, ..] = &state.children[..] else {
            return Some(());
        };
        if self.is_adding || lists_states(object) || state.kind != Kind::Plain || !object.complete {
            return Some(());
        }
        let first = &first.name.text;
        let fix = if root {
            format!("add `\"start\": {{ \"state\": {first:?} }}` beside `states`")
        } else {
            format!("add `\"initial\": {first:?}` beside `states`")
        };
        let message = "nothing says which of these states comes first";
        self.diags
            .refuse(&object.member("states")?.loc, message, &fix)
    }
}

/// Whether `states` is a list, and not an object keyed by name.
fn lists_states(parent: &Object<'_>) -> bool {
    (parent.get("states")).is_some_and(|states| matches!(states.value, Json::Array(_)))
}
