//! Operands: values, accessors and calls.

use super::names::{is_identifier, is_position};
use super::{Reader, condition, script};
use crate::front::json::document::{Json, Node, Object};
use crate::names::{Name, snake_case};
use crate::source::Loc;
use crate::syntax::{Constant, Operand, OperandKind, Segment};

const FORMS: &str = "write `{ \"value\": .. }`, `{ \"expr\": \"..\" }`, `{ \"accessor\": [..] }` or `{ \"function\": .., \"args\": [..] }`";

impl Reader<'_> {
    pub(super) fn operand(&mut self, node: &Node) -> Option<Operand> {
        let is_condition = match &node.value {
            Json::Object(_) => condition::is_typed(node),
            // Any other bare string is far more likely a value that lacks its object.
            Json::Text(line) if line.contains('[') => true,
            _ => {
                let message = format!("an operand must be an object, but this is {}", node.kind());
                return self.diags.refuse(&node.loc, message, FORMS);
            }
        };
        let mut loc: &Loc = &node.loc;
        let kind = if is_condition {
            OperandKind::Test(Box::new(self.condition(node)?))
        } else {
            let keys = ["value", "expr", "accessor", "elapsed", "function", "args"];
            let object = self.object(node, "an operand", &keys)?;
            let kind = self.plain_operand(&object).filter(|_| object.complete)?;
            loc = object.get("expr").map_or(loc, |script| &script.loc);
            kind
        };
        Some(Operand {
            kind,
            loc: loc.clone(),
        })
    }

    fn plain_operand(&mut self, object: &Object<'_>) -> Option<OperandKind> {
        let mut forms = (["value", "expr", "accessor", "elapsed", "function"].iter())
            .filter_map(|key| object.member(key));
        let Some(form) = forms.next() else {
            if object.complete {
                self.diags
                    .error(object.loc, "this operand is empty")
                    .help(FORMS);
            }
            return None;
        };
        let args = object.member("args");
        if let Some(extra) = forms.next().or(args.filter(|_| form.key != "function")) {
            let message = format!(
                "an operand cannot have both `{}` and `{}`",
                form.key, extra.key
            );
            return self.diags.refuse(&extra.loc, message, FORMS);
        }
        match form.key.as_str() {
            "value" => self.constant(&form.value).map(OperandKind::Constant),
            "expr" => {
                let line: &str = form.value.text("`expr`", self.diags)?;
                let parsed = script::parse(line, &form.value.loc, self.diags);
                self.partial |= parsed.is_none();
                parsed.map(|it| it.kind)
            }
            "elapsed" => self
                .path(&form.value, "`elapsed`")
                .map(OperandKind::Elapsed),
            "accessor" => self.accessor(&form.value).map(OperandKind::Accessor),
            _ => self.call(&form.value, object.get("args")),
        }
    }

    /// The call of the function `name`.
    pub(super) fn call(&mut self, name: &Node, args: Option<&Node>) -> Option<OperandKind> {
        let name = self.function(name);
        let args: &[Node] = args.map_or(Some(&[][..]), |it| it.list("`args`", self.diags))?;
        let args = self.all(args, Self::operand);
        Some(OperandKind::Call(name?, args?))
    }

    fn constant(&mut self, node: &Node) -> Option<Constant> {
        let expected = "a number, a string, `true`, `false` or `null`";
        node.as_constant()
            .or_else(|| node.mismatch("`value`", expected, self.diags))
    }

    fn function(&mut self, node: &Node) -> Option<Name> {
        let text = node.text("a function's name", self.diags)?;
        if !is_identifier(text) {
            let name = snake_case(text);
            let help = format!(
                "write one plain name, such as `{name}`; in the block, `functions {{ {name} = some::path; }}` binds it"
            );
            return self.not_a_name(text, &node.loc, "a function", &help);
        }
        Some(Name {
            text: text.to_owned(),
            rust: text.to_owned(),
            loc: node.loc.clone(),
        })
    }

    fn accessor(&mut self, node: &Node) -> Option<Vec<(Segment, Loc)>> {
        let items = node.list("`accessor`", self.diags)?;
        let word = |at: usize| items.get(at).and_then(Node::as_text);
        if !word(0).is_some_and(|first| !first.ends_with("()") && !is_position(first)) {
            let loc = items.first().map_or(&node.loc, |first| &first.loc);
            let help = "start at a parameter of the machine or a field of a state";
            return self
                .diags
                .refuse(loc, "an accessor must start with a name", help);
        }
        // The name of a signal or an event keeps the file's spelling, spaces and all.
        let start = usize::from(word(0) == Some("state_machine"));
        let trigger =
            matches!(word(start), Some("signals" | "events")) && word(start + 2) == Some("args");
        let mut at = 0;
        self.all(items, |reader, item| {
            let segment = match word(at) {
                Some(name) if trigger && at == start + 1 => Some(Segment::Field(name.to_owned())),
                _ => reader.segment(item),
            };
            at += 1;
            Some((segment?, item.loc.clone()))
        })
    }

    fn segment(&mut self, node: &Node) -> Option<Segment> {
        let text = match &node.value {
            Json::Text(text) => text,
            Json::Integer(_) | Json::Float(_) => {
                let index = node.integer("an index", 0, u32::MAX.into(), self.diags)?;
                return Some(Segment::Index(index as usize));
            }
            _ => return node.mismatch("a step of an accessor", "a name or a number", self.diags),
        };
        match text.strip_suffix("()") {
            Some(method) if is_identifier(method) => Some(Segment::Method(method.to_owned())),
            None if is_identifier(text) || is_position(text) => Some(Segment::Field(text.clone())),
            _ => {
                let fix = if text.contains(['.', '[']) {
                    "write each step by itself: `[\"a\", \"b\", 0]`".to_owned()
                } else if text.contains('(') {
                    "a method here takes no arguments, as in `len()`; to pass some, use a `function`".to_owned()
                } else {
                    format!("write it as Rust does, such as `{}`", snake_case(text))
                };
                self.not_a_name(text, &node.loc, "a field or a method", &fix)
            }
        }
    }

    fn not_a_name<T>(&mut self, text: &str, loc: &Loc, of: &str, fix: &str) -> Option<T> {
        let message = format!("`{}` cannot be the name of {of}", text.escape_debug());
        self.diags.refuse(loc, message, fix)
    }
}
