//! Tags, links, requests and subsets.

use super::Reader;
use crate::front::json::document::{Json, Node, Object};
use crate::names::Name;
use crate::syntax::{HOST, Item, Request, RequestKind, State, Subset, Target, Transition, Trigger};

const REQUEST_KINDS: [(&str, RequestKind); 4] = [
    ("switch", RequestKind::Switch),
    ("job", RequestKind::Job),
    ("action", RequestKind::Action),
    ("state", RequestKind::State),
];

impl Reader<'_> {
    /// The keys of a state that only the arbiter reads.
    pub(super) fn arbiter_keys(&mut self, state: &mut State, object: &Object<'_>) {
        state.tags = self.each(object, "tags", |reader, node| {
            let name = reader.pascal(node, "a tag")?;
            reader.tags.add("tag", &name, reader.diags);
            Some(name)
        });
        let links = self.each(object, "links", |reader, node| reader.link(node, false));
        state.transitions.extend(links);
        match self.optional(object.get("then"), |reader, node| reader.link(node, true)) {
            Some(then) => state.transitions.extend(then),
            None => self.partial = true,
        }

        let busy = object.get("busy");
        let busy = busy.and_then(|node| self.guard_if_any(node));
        state.busy.extend(busy.map(|cond| (HOST, cond)));
    }

    fn link(&mut self, node: &Node, then: bool) -> Option<Item> {
        let (target, cost) = match node.value {
            Json::Text(_) => (node, Some(None)),
            Json::Object(_) => {
                let object = self.object(node, "a link", &["target", "cost"])?;
                let cost = self.optional(object.get("cost"), Self::cost);
                (object.require("a link", "target", self.diags)?, cost)
            }
            _ => return node.mismatch("a link", "a state's name or an object", self.diags),
        };
        // A link with a bad cost still says what it reaches.
        let cost = cost.flatten().unwrap_or(1.0);
        let target = Target::to(self.path(target, "a link's `target`")?);
        Some(Transition::new(Trigger::Link { cost, then }, target, node.loc.clone()).into())
    }

    fn cost(&mut self, node: &Node) -> Option<f64> {
        let cost = node.number("`cost`", self.diags)?;
        if cost > 0.0 {
            return Some(cost);
        }
        let help = "leave `cost` out for a cost of 1";
        self.diags
            .refuse(&node.loc, "a link's cost must be above zero", help)
    }

    pub(super) fn requests(&mut self, machine: &Object<'_>) -> Vec<Request> {
        let members = self.entries(machine, "requests");
        let requests = members.into_iter().filter_map(|member| {
            let name = self.name(&member.key, &member.loc, Name::pascal)?;
            Some(self.request(name, &member.value))
        });
        requests.collect()
    }

    /// Even a bad request keeps its name, so that no use of it is a second error.
    fn request(&mut self, name: Name, node: &Node) -> Request {
        let keys = ["type", "priority", "duration", "exit", "urgent", "cancels"];
        let object = self.object(node, "a request", &keys).unwrap_or(Object {
            members: &[],
            loc: &node.loc,
            complete: false,
        });
        let kind = (object.require("a request", "type", self.diags))
            .and_then(|kind| kind.choice("a request's `type`", &REQUEST_KINDS, self.diags));
        let priority = object.get("priority").and_then(|node| {
            node.integer("`priority`", i32::MIN.into(), i32::MAX.into(), self.diags)
        });
        let duration = object.get("duration").and_then(|node| {
            let ticks = node.integer("`duration`", 0, u32::MAX.into(), self.diags)?;
            Some((ticks as u32, node.loc.clone()))
        });
        let exit = (object.get("exit")).and_then(|node| self.pascal(node, "`exit`"));
        Request {
            attrs: Vec::new(),
            name,
            kind: kind.unwrap_or(RequestKind::Switch),
            priority: priority.unwrap_or(0) as i32,
            // These two are checked against the kind, so they mean nothing without it.
            duration: kind.and(duration),
            exit: kind.and(exit),
            urgent: self.flag(&object, "urgent"),
            cancels: self.each(&object, "cancels", |reader, node| {
                reader.pascal(node, "a request in `cancels`")
            }),
        }
    }

    pub(super) fn subset(&mut self, node: &Node) -> Option<Subset> {
        let keys = ["name", "without", "without_tags", "conditions"];
        let object = self.object(node, "a subset", &keys)?;
        let name = (object.require("a subset", "name", self.diags))
            .and_then(|name| self.pascal(name, "`name`"));
        let states = self.paths(&object, "without");
        let tags = self.each(&object, "without_tags", |reader, node| {
            reader.pascal(node, "a tag")
        });
        let conditions = object.require("a subset", "conditions", self.diags)?;
        Some(Subset {
            condition: self.guard(conditions),
            name: name?,
            states,
            tags,
            written_in: HOST,
        })
    }
}
