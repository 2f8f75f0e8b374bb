//! Action lists, and the values that a file gives to fields and payloads.

use proc_macro2::TokenStream;

use super::{Reader, names, without_annotations};
use crate::front::json::document::{Json, Node};
use crate::names::Name;
use crate::syntax::{Construct, Effect, Operand};

impl Reader<'_> {
    /// One item of `actions`, `enter`, `exit` or `tick`.
    pub(super) fn effect(&mut self, node: &Node) -> Option<Effect> {
        let (name, args, raised) = match node.value {
            Json::Text(_) => (node, None, false),
            Json::Object(_) if ["set", "to"].iter().any(|key| node.get(key).is_some()) => {
                return self.set(node);
            }
            Json::Object(_) if node.get("call").is_some() => return self.call_item(node),
            Json::Object(_) => {
                let object = self.object(
                    node,
                    "an action",
                    &["action", "raise", "args", "set", "call"],
                )?;
                let name = match (object.member("action"), object.member("raise")) {
                    (Some(action), Some(raise)) => {
                        self.diags
                            .error(&raise.loc, "one item cannot be both `action` and `raise`")
                            .related(&action.loc, "`action` is here")
                            .help("make them two items of the list");
                        return None;
                    }
                    (None, Some(raise)) => &raise.value,
                    _ => object.require("an action", "action", self.diags)?,
                };
                if !object.complete {
                    return None;
                }
                (name, object.get("args"), object.get("raise").is_some())
            }
            _ => return node.mismatch("an action", "a name or an object", self.diags),
        };
        let name = self.pascal(name, if raised { "`raise`" } else { "`action`" });
        match &name {
            Some(name) if raised => self.events.add("event", name, self.diags),
            Some(name) => self.actions.add("action", name, self.diags),
            None => {}
        }
        let construct = match self.optional(args, Self::payload)? {
            Some(fields) => Construct::Data(name?, fields),
            None => Construct::Variant(name?, TokenStream::new()),
        };
        Some(if raised {
            Effect::Raise(construct)
        } else {
            Effect::Action(construct)
        })
    }

    /// `{ "set": NAME, "to": OPERAND }`
    fn set(&mut self, node: &Node) -> Option<Effect> {
        let what = "a `set`";
        let object = self.object(node, what, &["set", "to"])?;
        let name = object.require(what, "set", self.diags)?;
        let text: &str = name.text("`set`", self.diags)?;
        let name = self.name(text, &name.loc, names::field);
        let value = object.require(what, "to", self.diags)?;
        let value = self.operand(value).filter(|_| object.complete);
        Some(Effect::Set(name?, value?))
    }

    /// `{ "call": NAME, "args": [..] }`
    fn call_item(&mut self, node: &Node) -> Option<Effect> {
        let object = self.object(node, "a `call`", &["call", "args"])?;
        let kind = self.call(object.get("call")?, object.get("args"))?;
        let loc = node.loc.clone();
        object
            .complete
            .then_some(Effect::Call(Operand { kind, loc }))
    }

    /// `args`: an object for named fields, or a list for a tuple's.
    fn payload(&mut self, node: &Node) -> Option<Vec<(Name, Operand)>> {
        let Json::Array(items) = &node.value else {
            return self.fields(node, "`args`");
        };
        let operands = self.all(items, Self::operand)?.into_iter().enumerate();
        let named = |(position, operand): (usize, Operand)| {
            let name = names::field(&position.to_string(), operand.loc.clone());
            (name, operand)
        };
        Some(operands.map(named).collect())
    }

    /// An operand for each field that an object names.
    pub(super) fn fields(&mut self, node: &Node, what: &str) -> Option<Vec<(Name, Operand)>> {
        let members = without_annotations(node.members(what, self.diags)?);
        let fields: Vec<_> = (members.iter())
            .filter_map(|member| {
                let name = self.name(&member.key, &member.loc, names::field);
                let operand = self.operand(&member.value);
                name.zip(operand)
            })
            .collect();
        (fields.len() == members.len()).then_some(fields)
    }
}
