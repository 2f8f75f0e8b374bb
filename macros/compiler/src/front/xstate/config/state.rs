//! Reads state nodes.

use super::{
    Chart, Handler, Invoke, Kind, Report, State, Text, Transition, action, get, in_js_order, items,
    keys, text, transition,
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
        let members = node.members("a state", diags).unwrap_or_default();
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
        let mut state = State::new(key, id, parent);
        state.kind = kind(node, !children.is_empty(), parent.is_none(), diags);
        state.read_behaviour(node, diags);
        self.states.push(state);
        for child in children {
            self.read_state(Text::key(child), &child.value, Some(index), diags);
        }
    }

    /// The machine's id and the keys down to a state, joined by dots.
    fn default_id(&self, key: &str, parent: Option<usize>) -> String {
        let Some(parent) = parent else {
            return "(machine)".to_owned();
        };
        let mut parts = vec![key];
        parts.extend(self.upwards(parent).map(|above| match above {
            0 => self.states[0].id.as_str(),
            _ => self.states[above].key.text.as_str(),
        }));
        parts.reverse();
        parts.join(".")
    }
}

impl<'a> State<'a> {
    fn read_behaviour(&mut self, node: &'a Node, diags: &mut Diagnostics) {
        self.description = get(node, "description")
            .and_then(|description| description.text("`description`", diags))
            .filter(|description| !description.is_empty())
            .map(str::to_owned);
        self.tags = (items(get(node, "tags")).iter())
            .filter_map(|tag| text(tag, "a tag", diags))
            .collect();
        for key in ["entry", "onEntry"] {
            self.entry.extend(action::list(get(node, key), diags));
        }
        for key in ["exit", "onExit"] {
            self.exit.extend(action::list(get(node, key), diags));
        }
        for (at, invoke) in items(get(node, "invoke")).iter().enumerate() {
            let default_id = format!("{at}.{}", self.id);
            self.invokes.extend(read_invoke(invoke, default_id, diags));
        }
        for activity in items(get(node, "activities")) {
            self.invokes.extend(read_activity(activity, diags));
        }
        self.always = transition::list(get(node, "always"), diags);
        self.on_done = transition::list(get(node, "onDone"), diags);
        self.after = handlers(node, "after", "delay", diags);
        for handler in handlers(node, "on", "event", diags) {
            if handler.key.text.is_empty() {
                self.always.extend(handler.candidates);
            } else {
                self.on.push(handler);
            }
        }

        if self.is_history() {
            self.default = get(node, "target").map(|target| Transition::to(target, diags));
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
        && !matches!(&delimiter.value, Json::Text(text) if text == ".")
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
                diags.error(&source.loc, message).help(
                    "write a name here; the machine then returns actions that tell you when to \
                     start and stop the work",
                );
                None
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
    let mut reports = vec![
        (Report::Done, transition::list(get(node, "onDone"), diags)),
        (Report::Error, transition::list(get(node, "onError"), diags)),
    ];
    if let Some(snapshot) = get(node, "onSnapshot") {
        reports.push((Report::Snapshot, transition::list(Some(snapshot), diags)));
    }
    Some(Invoke {
        id: id.unwrap_or_else(|| Text::new(default_id, &node.loc)),
        label,
        input,
        reports,
    })
}

fn read_activity<'a>(node: &'a Node, diags: &mut Diagnostics) -> Option<Invoke<'a>> {
    let id = text(get(node, "type").unwrap_or(node), "an activity", diags)?;
    Some(Invoke {
        label: Some(id.text.clone()),
        id,
        input: keys::params(node),
        reports: Vec::new(),
    })
}
