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
            Json::Object(_) => {
                let object = self.object(node, "an action", &["action", "raise", "args"])?;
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
