//! Targets: states, history and decision trees.

use super::Reader;
use crate::front::json::document::{Json, Node, Object};
use crate::source::Loc;
use crate::syntax::{
    Choice, Destination, Effect, FieldValue, History, Operand, OperandKind, Previous, Stacking,
    Target, Value,
};

#[derive(Clone, Copy, PartialEq)]
enum Type {
    State,
    Previous,
    History,
    DeepHistory,
    Decision,
    Stay,
    Pass,
    Defer,
    Within,
    Next,
    Stacked(Stacking),
    Pop,
    Random,
    Best,
}

const TYPES: [(&str, Type); 15] = [
    ("history_first", Type::Previous),
    ("history", Type::History),
    ("deep_history", Type::DeepHistory),
    ("decision", Type::Decision),
    ("stay", Type::Stay),
    ("pass", Type::Pass),
    ("defer", Type::Defer),
    ("within", Type::Within),
    ("next", Type::Next),
    ("push", Type::Stacked(Stacking::Push)),
    ("pop", Type::Pop),
    ("unwind", Type::Stacked(Stacking::Unwind)),
    ("random", Type::Random),
    ("best", Type::Best),
    ("state", Type::State),
];

impl Type {
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::State => &["type", "state", "transfer", "reenter"],
            Self::Previous => &["type", "ignore", "restore_transfer_variables", "default"],
            Self::History | Self::DeepHistory => &["type", "state", "fresh", "default"],
            Self::Decision => &["type", "branches", "default", "default_actions"],
            Self::Within => &["type", "state"],
            Self::Next => &["type", "transfer"],
            Self::Stacked(_) => &["type", "state", "transfer"],
            Self::Pop => &["type", "default"],
            Self::Random => &["type", "roll", "branches", "default", "default_actions"],
            Self::Best => &["type", "branches", "default", "default_actions"],
            Self::Stay | Self::Pass | Self::Defer => &["type"],
        }
    }
}

/// The keys beside a target that say how it is entered.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) values: Option<Vec<FieldValue>>,
    pub(super) reenter: Option<bool>,
}

impl Reader<'_> {
    pub(super) fn target(&mut self, node: &Node) -> Option<Target> {
        match &node.value {
            Json::Text(_) => Some(Target::one(self.destination(node, "`target`")?)),
            Json::Array(items) => self.several(items, &node.loc),
            Json::Object(_) => self.typed_target(node),
            _ => {
                let expected = "a state's name, a list or an object";
                node.mismatch("a target", expected, self.diags)
            }
        }
    }

    /// A state by its name or path, with nothing more.
    pub(super) fn destination(&mut self, node: &Node, what: &str) -> Option<Destination> {
        self.path(node, what).map(Destination::new)
    }

    /// One target in each of several regions.
    fn several(&mut self, items: &[Node], loc: &Loc) -> Option<Target> {
        if items.is_empty() {
            let help = "name one state in each region, or write `{ \"type\": \"stay\" }`";
            return self
                .diags
                .refuse(loc, "this list of targets is empty", help);
        }
        let mut any_reenters = false;
        let lists = self.all(items, |reader, item| match reader.target(item)? {
            Target::States {
                destinations,
                reenter,
            } => {
                any_reenters |= reenter;
                Some(destinations)
            }
            _ => {
                let message = "a list of targets holds only states, `history` and `deep_history`";
                reader.diags.error(&item.loc, message);
                None
            }
        })?;
        Some(Target::States {
            destinations: lists.into_iter().flatten().collect(),
            reenter: any_reenters,
        })
    }

    fn typed_target(&mut self, node: &Node) -> Option<Target> {
        let what = "this type of target";
        let kind = match node.get("type") {
            Some(kind) => kind.choice("a target's `type`", &TYPES, self.diags)?,
            None if node.member("state").is_some() => Type::State,
            None => {
                let mut keys = TYPES.map(|(_, kind)| kind.keys()).concat();
                keys.sort_unstable();
                keys.dedup();
                self.object(node, "a target", &keys)?
                    .require("a target", "type", self.diags);
                return None;
            }
        };
        let object = self.object(node, what, kind.keys())?;
        let default = object
            .get("default")
            .filter(|_| kind.keys().contains(&"default"));
        let otherwise = self.optional(default, |reader, node| reader.target(node).map(Box::new));
        let target = match kind {
            Type::Stay => Target::Stay,
            Type::Previous => Target::Previous(Previous {
                except: self.paths(&object, "ignore"),
                fresh: !self.flag(&object, "restore_transfer_variables"),
                reenter: false,
                otherwise: otherwise?,
                loc: node.loc.clone(),
            }),
            Type::Decision | Type::Random | Type::Best => {
                let effects = self.each(&object, "default_actions", Self::effect);
                if object.get("default_actions").is_some() {
                    object.require("a decision with `default_actions`", "default", self.diags)?;
                }
                let otherwise =
                    otherwise.map(|it| it.map(|target| Box::new(with_effects(*target, effects))));
                match kind {
                    Type::Decision => Target::If {
                        branches: self.branches(&object, "conditions", |reader, node| {
                            Some(reader.guard(node))
                        })?,
                        otherwise: otherwise?,
                    },
                    _ => Target::Choice(self.choice(&object, kind, otherwise?)?),
                }
            }
            Type::Next => self.entered(
                Some(Target::one(Destination::next(node.loc.clone()))),
                &object,
            )?,
            Type::Pop => Target::Pop(otherwise?, node.loc.clone()),
            Type::Stacked(stacking) => {
                let inner = object.require(what, "state", self.diags)?;
                let inner = self.target(inner);
                Target::Stacked(
                    stacking,
                    Box::new(self.entered(inner, &object)?),
                    node.loc.clone(),
                )
            }

            Type::Pass => Target::Pass,
            Type::Defer => Target::Defer,
            Type::Within => {
                let state = object.require(what, "state", self.diags)?;
                Target::one(Destination {
                    within: true,
                    ..self.destination(state, "`state`")?
                })
            }
            Type::State => {
                let state = object.require(what, "state", self.diags)?;
                let target = self.destination(state, "`state`").map(Target::one);
                self.entered(target, &object)?
            }
            Type::History | Type::DeepHistory => {
                let fresh = self.flag(&object, "fresh");
                let state = object.require(what, "state", self.diags)?;
                let mut destination = self.destination(state, "`state`")?;
                destination.history = Some(History {
                    deep: kind == Type::DeepHistory,
                    fresh,
                    otherwise: otherwise?,
                });
                Target::one(destination)
            }
        };
        object.complete.then_some(target)
    }

    fn choice(
        &mut self,
        object: &Object<'_>,
        kind: Type,
        otherwise: Option<Box<Target>>,
    ) -> Option<Choice> {
        let (key, roll) = match kind {
            Type::Random => {
                let roll = object.require("a `random` target", "roll", self.diags);
                ("weight", roll.and_then(|node| self.number(node)).map(Some))
            }
            _ => ("score", Some(None)),
        };
        let arms = self.branches(object, key, Self::number)?;
        Some(Choice {
            roll: roll?,
            arms,
            otherwise,
        })
    }

    /// A number by itself, or an operand.
    fn number(&mut self, node: &Node) -> Option<Value> {
        let operand = match node.value {
            Json::Integer(_) | Json::Float(_) => Operand {
                kind: OperandKind::Constant(node.as_constant()?),
                loc: node.loc.clone(),
            },
            _ => self.operand(node)?,
        };
        Some(Value::Data(operand))
    }

    /// Each branch: what `head` reads under its `key`, and its target.
    fn branches<T>(
        &mut self,
        decision: &Object<'_>,
        key: &str,
        head: fn(&mut Self, &Node) -> Option<T>,
    ) -> Option<Vec<(T, Target)>> {
        let node = decision.require("a decision", "branches", self.diags)?;
        let items = node.list("`branches`", self.diags)?;
        if items.is_empty() {
            self.diags
                .error(&node.loc, "a decision needs at least one branch");
            return None;
        }
        self.all(items, |reader, item| {
            let keys = [key, "target", "transfer", "reenter", "actions"];
            let object = reader.object(item, "a branch", &keys)?;
            let head = object
                .require("a branch", key, reader.diags)
                .and_then(|node| head(reader, node));
            let target = object
                .require("a branch", "target", reader.diags)
                .and_then(|node| reader.target(node));
            let target = reader.entered(target, &object);
            let effects = reader.each(&object, "actions", Self::effect);
            head.zip(target.map(|target| with_effects(target, effects)))
                .filter(|_| object.complete)
        })
    }

    /// `target` with the `transfer` and `reenter` of `object`.
    fn entered(&mut self, target: Option<Target>, object: &Object<'_>) -> Option<Target> {
        let entry = self.entry(object)?;
        self.enter(target?, entry, object.loc)
    }

    pub(super) fn entry(&mut self, object: &Object<'_>) -> Option<Entry> {
        let reenter = self.optional(object.get("reenter"), |reader, node| {
            node.boolean("`reenter`", reader.diags)
        });
        let values = self.optional(object.get("transfer"), |reader, node| {
            let fields = reader.fields(node, "`transfer`")?.into_iter();
            let value = |(name, operand)| FieldValue {
                name,
                value: Value::Data(operand),
            };
            Some(fields.map(value).collect())
        });
        Some(Entry {
            values: values?,
            reenter: reenter?,
        })
    }

    /// Gives `entry` to a target that can take it.
    pub(super) fn enter(&mut self, mut target: Target, entry: Entry, loc: &Loc) -> Option<Target> {
        if entry.reenter == Some(true) {
            if matches!(
                target,
                Target::None | Target::Stay | Target::Pass | Target::Defer | Target::Pop(None, _)
            ) {
                let message = "this has `reenter`, but enters no state";
                let help = "give it a state as its `target`, or remove `reenter`";
                return self.diags.refuse(loc, message, help);
            }
            target.set_reenter(true);
        }
        let values = entry.values.unwrap_or_default();
        let Some(first) = values.first() else {
            return Some(target);
        };
        let fix = match &mut target {
            Target::States { destinations, .. } => {
                destinations.first_mut()?.values.extend(values);
                return Some(target);
            }
            Target::Stacked(_, inner, _) => {
                let entry = Entry {
                    values: Some(values),
                    reenter: None,
                };
                **inner = self.enter(std::mem::replace(inner, Target::None), entry, loc)?;
                return Some(target);
            }
            Target::Pop(..) => "the states that resume still have their fields",
            Target::If { .. } | Target::Match { .. } | Target::Choice(_) | Target::Do(..) => {
                "move `transfer` into each branch"
            }
            Target::Previous(_) => {
                "`restore_transfer_variables` brings back the fields that a state left with"
            }
            Target::None | Target::Stay | Target::Pass | Target::Defer => {
                "give it a state as its `target`, or remove `transfer`"
            }
        };
        let message = "`transfer` needs a target that names one state or a list of them";
        self.diags.refuse(&first.name.loc, message, fix)
    }
}

/// A leaf of a decision, with its own actions if it has any.
fn with_effects(target: Target, effects: Vec<Effect>) -> Target {
    match effects.is_empty() {
        true => target,
        false => Target::Do(Box::new(target), effects),
    }
}
