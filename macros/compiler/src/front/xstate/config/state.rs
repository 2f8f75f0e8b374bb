//! Reads state nodes.

use super::{
    Chart, Handler, Kind, State, Text, Transition, action, get, in_js_order, invoke, items, keys,
    text, transition,
};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};

impl<'a> Chart<'a> {
    /// Adds a state and its descendants.
    pub(super) fn read_state(
        &mut self,
        key: Text,
        node: &'a Node,
        parent: Option<usize>,
        diags: &mut Diagnostics,
    ) {
        let what = parent.map_or("an XState config", |_| "a state");
        let members = node.members(what, diags).unwrap_or_default();
        keys::check(members, "a state", keys::STATE, diags);
        report_unsupported(node, diags);

        let index = self.states.len();
        let id = get(node, "id")
            .or(get(node, "key").filter(|_| parent.is_none()))
            .and_then(|id| id.text("`id`", diags))
            .filter(|id| !id.is_empty())
            .map_or_else(|| self.default_id(&key.text, parent), str::to_owned);
        if let Some(first) = self.ids.insert(id.clone(), index) {
            let message = format!("two states have the id `{id}`, and `#{id}` means this one");
            diags
                .warning(&key.loc, message)
                .related(&self.states[first].key.loc, "the other is here")
                .help("give each its own `id`");
        }
        if let Some(parent) = parent {
            self.states[parent].children.push(index);
            self.keys.insert((parent, key.text.clone()), index);
        }

        let children = in_js_order(get(node, "states"), "`states`", diags);
        let mut state = State {
            kind: kind(node, !children.is_empty(), parent.is_none(), diags),
            description: get(node, "description")
                .and_then(|description| description.text("`description`", diags))
                .filter(|description| !description.is_empty())
                .map(str::to_owned),
            tags: (items(get(node, "tags")).iter())
                .filter_map(|tag| text(tag, "a tag", diags))
                .collect(),
            entry: action::list(node, &["entry", "onEntry"], diags),
            exit: action::list(node, &["exit", "onExit"], diags),
            invokes: invoke::list(node, &id, diags),
            always: transition::list(get(node, "always"), diags),
            on_done: transition::list(get(node, "onDone"), diags),
            after: handlers(node, "after", "delay", diags),
            on: handlers(node, "on", "event", diags),
            key,
            id,
            parent,
            children: Vec::new(),
            default: None,
        };
        // XState 4 writes an `always` as the event with no name.
        let unnamed = state.on.extract_if(.., |on| on.key.text.is_empty());
        state.always.extend(unnamed.flat_map(|on| on.candidates));
        state.read_default(node, diags);
        self.states.push(state);
        for child in children {
            self.read_state(Text::key(child), &child.value, Some(index), diags);
        }
    }

    /// The machine's id and the keys down to a state, joined by dots.
    fn default_id(&self, key: &str, parent: Option<usize>) -> String {
        match parent {
            None => "(machine)".to_owned(),
            Some(0) => format!("{}.{key}", self.states[0].id),
            Some(parent) => format!("{}.{}.{key}", self.states[0].id, self.path(0, parent)),
        }
    }
}

impl<'a> State<'a> {
    /// Reads `initial`, or the `target` of a history state.
    fn read_default(&mut self, node: &'a Node, diags: &mut Diagnostics) {
        if self.is_history() {
            self.default =
                get(node, "target").map(|target| Transition::to(Some(target), target, diags));
            if self.actions().next().is_some()
                || self.transitions().next().is_some()
                || !self.invokes.is_empty()
            {
                let message = "a history state is never active, so what it does has no effect";
                (diags.warning(&self.key.loc, message))
                    .help("move its actions and transitions to its parent");
            }
        } else {
            self.default = get(node, "initial").and_then(|node| transition::one(node, diags));
            if let Some(target) = get(node, "target") {
                (diags.error(&target.loc, "only a history state has a `target`"))
                    .help("write `\"type\": \"history\"` beside it, or put it in a transition");
            }
        }
    }
}

fn kind(node: &Node, has_children: bool, is_root: bool, diags: &mut Diagnostics) -> Kind {
    let history = get(node, "history").and_then(|history| match history.value {
        Json::Bool(shallow) => shallow.then_some(false),
        _ => history.choice("`history`", &[("shallow", false), ("deep", true)], diags),
    });
    let as_history = Kind::History {
        deep: history == Some(true),
    };
    let types = [
        ("atomic", Kind::Plain),
        ("compound", Kind::Plain),
        ("parallel", Kind::Parallel),
        ("final", Kind::Final),
        ("history", as_history),
    ];
    let parallel = get(node, "parallel").and_then(|flag| flag.boolean("`parallel`", diags));
    let kind = match get(node, "type") {
        Some(written) => (written.choice("`type`", &types, diags)).unwrap_or(Kind::Plain),
        None if parallel == Some(true) => Kind::Parallel,
        None if history.is_some() && !has_children && !is_root => as_history,
        None => Kind::Plain,
    };
    match kind {
        Kind::Parallel if !has_children => Kind::Plain,
        Kind::Final | Kind::History { .. } if has_children || is_root => {
            let loc = get(node, "type").map_or(&node.loc, |written| &written.loc);
            let message = "only a state with a parent and no `states` can be of this type";
            diags.error(loc, message).help("remove the `type`");
            Kind::Plain
        }
        _ => kind,
    }
}

fn report_unsupported(node: &Node, diags: &mut Diagnostics) {
    if let Some(route) = node.member("route") {
        let message = "`route` has no static meaning: it reads a target out of an event";
        (diags.error(&route.loc, message))
            .help("add an event with this state as its target to the machine's own `on`");
    }
    if let Some(delimiter) = get(node, "delimiter")
        && delimiter.as_text() != Some(".")
    {
        (diags.error(&delimiter.loc, "XState 5 has no `delimiter` but the dot"))
            .help("remove it, and write `\\\\.` for a dot inside a name");
    }
    for output in ["output", "data"].iter().filter_map(|key| node.member(key)) {
        if !matches!(&output.value.value, Json::Object(members) if members.is_empty()) {
            let message = format!("`{}` is not computed", output.key);
            (diags.warning(&output.loc, message))
                .help("keep the result in a parameter or a field of the machine");
        }
    }
}

/// Reads `on` or `after`: an object or, in XState 4, a list of transitions that each have `label`.
fn handlers<'a>(
    state: &'a Node,
    key: &str,
    label: &str,
    diags: &mut Diagnostics,
) -> Vec<Handler<'a>> {
    let node = get(state, key);
    let Some(Json::Array(list)) = node.map(|node| &node.value) else {
        let members = in_js_order(node, &format!("`{key}`"), diags);
        let handlers = members.into_iter().map(|member| Handler {
            key: Text::key(member),
            candidates: transition::list(Some(&member.value), diags),
        });
        return handlers.collect();
    };
    let handlers = list.iter().filter_map(|item| {
        let Some(written) = get(item, label) else {
            let message = format!("each item of a list in `{key}` needs the key `{label}`");
            diags.error(&item.loc, message);
            return None;
        };
        let key = match written.value {
            Json::Integer(_) | Json::Float(_) => Text::new(written.to_string(), &written.loc),
            _ => text(written, &format!("`{label}`"), diags)?,
        };
        let candidates = transition::list(Some(item), diags);
        Some(Handler { key, candidates })
    });
    handlers.collect()
}
