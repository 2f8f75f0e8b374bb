//! Conditions: comparisons, their combinations, and lines of script.

use super::{Reader, script};
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node};
use crate::syntax::{Comparison, Cond, Constant, Operand, OperandKind};

#[derive(Clone, Copy)]
enum Type {
    Compare(Comparison),
    All,
    Any,
    Not,
    In,
}

/// Whether an object is meant as a condition with a `type`, even if that key is missing.
pub(super) fn is_typed(node: &Node) -> bool {
    (["type", "left", "right"].iter()).any(|key| node.member(key).is_some())
}

/// Stands for a condition that could not be read, so that what it guards is still checked.
pub(super) fn unreadable(node: &Node) -> Cond {
    Cond::Truth(Box::new(Operand {
        kind: OperandKind::Constant(Constant::Bool(false)),
        loc: node.loc.clone(),
    }))
}

pub(super) fn refuse_order_of_null(
    (left, comparison, right): &(Operand, Comparison, Operand),
    diags: &mut Diagnostics,
) -> Option<()> {
    let is_null = |side: &&Operand| matches!(side.kind, OperandKind::Constant(Constant::Null));
    match [left, right]
        .into_iter()
        .find(is_null)
        .filter(|_| comparison.orders())
    {
        Some(side) => {
            let message = "`null` is neither less nor greater than anything";
            diags.refuse(&side.loc, message, "compare it with `=` or `!=`")
        }
        None => Some(()),
    }
}

impl Reader<'_> {
    /// A list of conditions that must all hold, or one by itself.
    pub(super) fn guard(&mut self, node: &Node) -> Cond {
        let mut all = self.conditions(node);
        if all.len() == 1 {
            all.remove(0)
        } else {
            Cond::All(all)
        }
    }

    /// As [`Self::guard`], but an empty list is no guard.
    pub(super) fn guard_if_any(&mut self, node: &Node) -> Option<Cond> {
        (!node.one_or_many().is_empty()).then(|| self.guard(node))
    }

    fn conditions(&mut self, node: &Node) -> Vec<Cond> {
        let read = |item| self.condition(item).unwrap_or_else(|| unreadable(item));
        node.one_or_many().iter().map(read).collect()
    }

    pub(super) fn condition(&mut self, node: &Node) -> Option<Cond> {
        match &node.value {
            Json::Text(line) => {
                let parsed = script::parse(line, &node.loc, self.diags);
                self.partial |= parsed.is_none();
                parsed.map(script::condition)
            }
            Json::Object(_) if is_typed(node) => self.typed_condition(node),
            Json::Object(_) => self.truth(node),
            _ => node.mismatch("a condition", "an object or a line of script", self.diags),
        }
    }

    fn typed_condition(&mut self, node: &Node) -> Option<Cond> {
        let comparisons = Comparison::ALL.map(|(symbol, one)| (symbol, Type::Compare(one)));
        let others = [
            ("all", Type::All),
            ("any", Type::Any),
            ("not", Type::Not),
            ("in", Type::In),
        ];
        let types = [&comparisons[..], &others].concat();
        let kind = (node.get("type"))
            .and_then(|kind| kind.choice("a condition's `type`", &types, self.diags));
        let key = match kind {
            Some(Type::Compare(comparison)) => return self.comparison(node, Some(comparison)),
            Some(Type::All | Type::Any) => "conditions",
            Some(Type::Not) => "condition",
            Some(Type::In) => "state",
            None if node.member("left").or(node.member("right")).is_some() => {
                return self.comparison(node, None);
            }
            None => {
                self.partial = true;
                return None;
            }
        };
        let what = "this type of condition";
        let inner = (self.object(node, what, &["type", key])?).require(what, key, self.diags)?;
        Some(match kind? {
            Type::Any => Cond::Any(self.conditions(inner)),
            Type::Not => Cond::Not(Box::new(self.guard(inner))),
            Type::In => Cond::In(self.path(inner, "`state`")?),
            Type::All | Type::Compare(_) => Cond::All(self.conditions(inner)),
        })
    }

    /// Without its `comparison` it is lost, but its two sides are still checked.
    fn comparison(&mut self, node: &Node, comparison: Option<Comparison>) -> Option<Cond> {
        let what = "a comparison";
        let object = self.object(node, what, &["type", "left", "right"])?;
        object.require(what, "type", self.diags);
        let [left, right] = ["left", "right"].map(|key| {
            let side = object.require(what, key, self.diags)?;
            self.operand(side)
        });
        let compared = Box::new((left?, comparison?, right?));
        refuse_order_of_null(&compared, self.diags)?;
        Some(Cond::Compare(compared, node.loc.clone()))
    }

    /// An operand that stands as a condition.
    fn truth(&mut self, node: &Node) -> Option<Cond> {
        let operand = self.operand(node)?;
        if matches!(&operand.kind, OperandKind::Constant(value) if !matches!(value, Constant::Bool(_)))
        {
            let message = "a value that is a whole condition must be `true` or `false`";
            let help = "compare it: `{ \"type\": \"=\", \"left\": .., \"right\": .. }`";
            return self.diags.refuse(&node.loc, message, help);
        }
        Some(script::condition(operand))
    }
}
