//! Transitions, their triggers, and templates.

use proc_macro2::TokenStream;

use super::target::Entry;
use super::{Reader, condition};
use crate::front::json::document::{Json, Member, Node, Object};
use crate::limits::JSON_NESTING;
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{
    Cond, Delay, Effect, Item, Overrides, Pattern, Target, Transition, Trigger, UNITS,
};

const TRIGGERS: [&str; 7] = [
    "signal", "event", "after", "every", "done", "always", "error",
];
const OTHER_KEYS: [&str; 7] = [
    "target",
    "conditions",
    "transfer",
    "template",
    "reenter",
    "actions",
    "cooldown",
];

/// The keys of a transition, each where it was given.
#[derive(Clone)]
pub(super) struct Keys {
    template: Option<Name>,
    trigger: Option<Trigger>,
    guard: Option<Option<Cond>>,
    target: Option<Target>,
    entry: Entry,
    effects: Option<Vec<Effect>>,
    cooldown: Option<Option<Delay>>,
}

impl Reader<'_> {
    pub(super) fn templates(&mut self, machine: &Object<'_>) -> Vec<(Name, Item)> {
        let mut read = Vec::new();
        for member in self.entries(machine, "template_transitions") {
            let keys = self.keys(&member.value);
            let Some(name) = self.name(&member.key, &member.loc, Name::snake) else {
                continue;
            };
            if let Some(keys) = &keys {
                self.templates.insert(name.rust.clone(), keys.clone());
            }
            read.push((name, keys, &member.value));
        }
        // Only now are all of them known, and one may build on another that is written later.
        let items = read.into_iter().map(|(name, keys, node)| {
            let item = keys.and_then(|mut keys| {
                if keys.target.is_none() && keys.template.is_none() {
                    // A transition that supplies the target takes these keys over, in `inherit`.
                    keys.entry = Entry::default();
                }
                self.item(keys, &node.loc)
            });
            self.partial |= item.is_none();
            (name, item.unwrap_or_else(|| unreadable(node)))
        });
        items.collect()
    }

    /// One item of `transitions`.
    pub(super) fn transition(&mut self, node: &Node) -> Option<Item> {
        let keys = self.keys(node)?;
        if self.does_nothing(&keys) {
            let message = "this transition has no `target`, and does nothing";
            let help = "add a `target`, or some `actions`";
            return self.diags.refuse(&node.loc, message, help);
        }
        self.item(keys, &node.loc)
    }

    /// `keys`, then those of its template, and so on while the file has them. The chain is cut
    /// short because it may be a cycle, which is reported when templates are resolved.
    fn chain<'k>(&'k self, keys: &'k Keys) -> impl Iterator<Item = &'k Keys> + Clone {
        let template = |keys: &&Keys| self.templates.get(&keys.template.as_ref()?.rust);
        std::iter::successors(Some(keys), template).take(JSON_NESTING)
    }

    /// An event with no target is at least kept from the states above. Anything else is a slip.
    fn does_nothing(&self, keys: &Keys) -> bool {
        let chain = self.chain(keys);
        let trigger = chain.clone().find_map(|keys| keys.trigger.as_ref());
        !matches!(trigger, Some(Trigger::Event(_)))
            && chain.clone().any(|keys| keys.template.is_none())
            && chain
                .into_iter()
                .all(|keys| keys.target.is_none() && keys.effects.is_none())
    }

    /// A new target is entered as the template says, even if the template has no target of its own.
    fn inherit(&self, keys: &Keys) -> Entry {
        let chain = self.chain(keys);
        let values = match keys.target {
            Some(Target::States { .. } | Target::Stacked(..)) => {
                chain.clone().find_map(|keys| keys.entry.values.clone())
            }
            _ => keys.entry.values.clone(),
        };
        let reenter = match keys.target {
            None | Some(Target::Stay | Target::Pass | Target::Defer) => keys.entry.reenter,
            _ => chain.clone().find_map(|keys| keys.entry.reenter),
        };
        Entry { values, reenter }
    }

    fn item(&mut self, keys: Keys, loc: &Loc) -> Option<Item> {
        let entry = self.inherit(&keys);
        let Some(template) = keys.template else {
            return Some(Item::Transition(Box::new(Transition {
                trigger: keys.trigger.unwrap_or(Trigger::Tick),
                guard: keys.guard.flatten(),
                target: self.enter(keys.target.unwrap_or(Target::None), entry, loc)?,
                effects: keys.effects.unwrap_or_default(),
                cooldown: keys.cooldown.flatten(),
                loc: loc.clone(),
            })));
        };
        let mut overrides = Overrides {
            trigger: keys.trigger,
            guard: keys.guard,
            target: None,
            values: entry.values.clone(),
            reenter: entry.reenter,
            effects: keys.effects,
            cooldown: keys.cooldown,
        };
        if let Some(target) = keys.target {
            // An empty `transfer` stays as an override, or the template's values would come back.
            overrides.values.take_if(|values| !values.is_empty());
            overrides.target = Some(self.enter(target, entry, loc)?);
        }
        Some(match overrides {
            Overrides {
                trigger: None,
                guard: None,
                target: None,
                values: None,
                reenter: None,
                effects: None,
                cooldown: None,
            } => Item::Use(template),
            _ => Item::Override(template, Box::new(overrides)),
        })
    }

    fn keys(&mut self, node: &Node) -> Option<Keys> {
        let object = self.object(node, "a transition", &[&OTHER_KEYS[..], &TRIGGERS].concat())?;
        let template = self.optional(object.get("template"), |reader, node| {
            let text = node.text("`template`", reader.diags)?;
            reader.name(text, &node.loc, Name::snake)
        });
        let trigger = self.trigger(&object);
        let guard = (object.get("conditions")).map(|node| self.guard_if_any(node));
        let target = self.optional(object.get("target"), Self::target);
        let entry = self.entry(&object);
        let effects = (object.get("actions")).map(|_| self.each(&object, "actions", Self::effect));
        let cooldown = self.optional(object.get("cooldown"), |reader, node| match node.value {
            Json::Null | Json::Bool(false) => Some(None),
            _ => reader.delay(node, "cooldown").map(Some),
        });
        // With a misspelled key the rest may mean something else, and would cause further errors.
        object.complete.then_some(Keys {
            template: template?,
            trigger: trigger?,
            guard,
            target: target?,
            entry: entry?,
            effects,
            cooldown: cooldown?,
        })
    }

    /// `null` and `false` ask for no trigger, which takes a template's away.
    fn trigger(&mut self, object: &Object<'_>) -> Option<Option<Trigger>> {
        let mut given = TRIGGERS.iter().filter_map(|key| object.member(key));
        let is_on =
            |member: &&Member| !matches!(member.value.value, Json::Null | Json::Bool(false));
        let mut on = given.clone().filter(is_on);
        let Some(Member { key, loc, value }) = on.next() else {
            return Some(given.next().map(|_| Trigger::Tick));
        };
        if let Some(second) = on.next() {
            let message = format!(
                "a transition has one trigger, but this has `{key}` and `{}`",
                second.key
            );
            self.diags
                .error(&second.loc, message)
                .related(loc, "the other is here")
                .help("write a transition for each");
            return None;
        }
        Some(Some(match key.as_str() {
            "signal" => Trigger::Signal(self.pattern(value, key)?),
            "event" => Trigger::Event(self.pattern(value, key)?),
            "after" => Trigger::After(self.delay(value, key)?),
            "every" => Trigger::Every(self.delay(value, key)?),
            "error" => value
                .boolean("`error`", self.diags)
                .map(|_| Trigger::Error(TokenStream::new()))?,
            "done" => match value.value {
                Json::Bool(_) => Trigger::Done,
                Json::Text(_) => Trigger::DoneIn(self.path(value, "`done`")?),
                _ => {
                    return value.mismatch(
                        "`done`",
                        "`true`, `false` or the name of a final child",
                        self.diags,
                    );
                }
            },
            _ => value
                .boolean("`always`", self.diags)
                .map(|_| Trigger::Always)?,
        }))
    }

    /// One name, a list of them, or `*` for any.
    fn pattern(&mut self, node: &Node, kind: &str) -> Option<Pattern> {
        let items = node.one_or_many();
        if items.is_empty() {
            self.diags
                .error(&node.loc, format!("this list names no {kind}"))
                .help(format!("for any {kind}, write `\"*\"`"));
            return None;
        }

        let variants = self.all(items, |reader, item| {
            if item.as_text() == Some("*") {
                return Some(None);
            }
            let name = reader.pascal(item, &format!("`{kind}`"))?;
            let used = if kind == "event" {
                &mut reader.events
            } else {
                &mut reader.signals
            };
            used.add(kind, &name, reader.diags);
            Some(Some((name, TokenStream::new())))
        })?;
        // With a `*` among them, the pattern names no variant and so matches all.
        let variants: Option<_> = variants.into_iter().collect();
        Some(Pattern {
            binder: None,
            variants: variants.unwrap_or_default(),
        })
    }

    pub(super) fn delay(&mut self, node: &Node, key: &str) -> Option<Delay> {
        let delay = match &node.value {
            Json::Text(text) => time(text).map(Delay::Time),
            Json::Object(_) => return self.operand(node).map(Delay::Data),
            Json::Integer(number) => (*number >= 0).then_some(Delay::Number(*number as f64)),
            Json::Float(number) => (*number >= 0.0).then_some(Delay::Number(*number)),
            _ => None,
        };
        if delay.is_none() {
            self.diags
                .error(
                    &node.loc,
                    format!("`{key}` must be a time that is not negative"),
                )
                .help("write `\"2s\"`, `\"500ms\"`, a number in the clock's unit, or an operand");
        }
        delay
    }
}

/// `"1.5s"` in nanoseconds.
fn time(text: &str) -> Option<u128> {
    let (number, unit) = text.trim().split_at(text.trim().find(char::is_alphabetic)?);
    let &(_, unit) = UNITS.iter().find(|(name, _)| *name == unit)?;
    let number: f64 = number.trim_end().parse().ok()?;
    (number >= 0.0).then_some((number * unit as f64).round() as u128)
}

/// Stands for a template that could not be read, so that no use of it is a second error.
fn unreadable(node: &Node) -> Item {
    let mut transition = Transition::new(Trigger::Tick, Target::None, node.loc.clone());
    transition.guard = Some(condition::unreadable(node));
    transition.into()
}
