//! Reads a clip file with the compiler's JSON reader, and checks it against a graph.

use std::borrow::ToOwned;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::string::{String, ToString};
use std::vec::Vec;
use std::{fmt, format, vec};

use proc_macro2::Span;
use tickstate_compiler::diagnostic::{Diagnostic, Diagnostics};
use tickstate_compiler::front::json::document::{self, ANNOTATIONS, Json, Node, Object};
use tickstate_compiler::front::json::file;
use tickstate_compiler::source::{Loc, SourceFile};

use super::selector::{Layer, Rule, Subject, Variant};
use crate::Graph;

/// Why a clip file was refused. It displays each mistake with `file:line:column`, the line, and
/// the fix where one is known.
#[derive(Clone, PartialEq, Eq)]
pub struct ClipFileError {
    message: String,
    position: Option<(usize, usize)>,
}

impl ClipFileError {
    fn new(diags: &Diagnostics) -> Self {
        const SHOWN: usize = 20;
        let mut messages: Vec<_> = diags.iter().take(SHOWN).map(Diagnostic::render).collect();
        if diags.errors() > SHOWN {
            messages.push(format!("and {} more", diags.errors() - SHOWN));
        }
        let position = diags.iter().next().and_then(|first| match &first.loc {
            Loc::File(file, range) => Some(file.position(range.start)),
            Loc::Span(_) => None,
        });
        Self {
            message: messages.join("\n\n"),
            position,
        }
    }

    /// The line and column of the first mistake, both counted from 1. There is none where the
    /// file could not be read at all.
    #[must_use]
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for ClipFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` and `main` print this form, and the marked line is what their reader needs.
impl fmt::Debug for ClipFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for ClipFileError {}

pub(super) fn load(path: &Path, graph: Graph<'_>) -> Result<Vec<Layer>, ClipFileError> {
    let shown = path.display().to_string();
    read(graph, |diags| {
        file::load(path, &shown, Span::call_site(), diags)
    })
}

pub(super) fn parse(bytes: &[u8], graph: Graph<'_>) -> Result<Vec<Layer>, ClipFileError> {
    read(graph, |diags| {
        file::decode(bytes, "<clips>", Span::call_site(), diags)
    })
}

fn read(
    graph: Graph<'_>,
    open: impl FnOnce(&mut Diagnostics) -> Option<Rc<SourceFile>>,
) -> Result<Vec<Layer>, ClipFileError> {
    let mut diags = Diagnostics::default();
    let root = open(&mut diags).and_then(|file| document::parse(&file, &mut diags));
    let layers = root.as_ref().and_then(|root| {
        let states = graph.states();
        Reader {
            states: states.clone().map(|it| (it.name(), it.index())).collect(),
            tags: states.flat_map(|state| state.tags()).collect(),
            properties: BTreeMap::new(),
            diags: &mut diags,
        }
        .layers(root)
    });
    layers
        .filter(|_| diags.errors() == 0)
        .ok_or_else(|| ClipFileError::new(&diags))
}

/// A method that returns `None` has reported why.
struct Reader<'a> {
    states: BTreeMap<&'a str, usize>,
    tags: BTreeSet<&'a str>,
    properties: BTreeMap<&'a str, BTreeSet<&'a str>>,
    diags: &'a mut Diagnostics,
}

impl<'a> Reader<'a> {
    fn layers(mut self, root: &'a Node) -> Option<Vec<Layer>> {
        let root = root.object("a clip file", &["properties", "rules"], self.diags)?;
        if let Some(properties) = root.get("properties") {
            self.declare(properties);
        }
        let nodes = root.require("a clip file", "rules", self.diags)?;

        let mut layers = Vec::new();
        let mut places = BTreeMap::new();
        let mut seen = BTreeMap::new();
        for (order, node) in nodes.list("`rules`", self.diags)?.iter().enumerate() {
            let Some((layer, subject, rule)) = self.rule(node, order) else {
                continue;
            };
            let key = (layer, subject.clone(), rule.when.clone());
            if let Some(earlier) = seen.insert(key, &node.loc) {
                self.diags
                    .error(&node.loc, "this rule can never win")
                    .related(earlier, "this one asks for just the same")
                    .help("list both clips in one rule's `variants`, or give one its own `layer`");
            }
            let place = *places.entry(layer).or_insert_with(|| {
                layers.push(Layer {
                    name: layer.to_owned(),
                    rules: BTreeMap::new(),
                });
                layers.len() - 1
            });
            layers[place].rules.entry(subject).or_default().push(rule);
        }
        Some(layers)
    }

    fn declare(&mut self, properties: &'a Node) {
        let members = properties.members("`properties`", self.diags);
        for member in members.unwrap_or_default() {
            if !ANNOTATIONS.contains(&member.key.as_str()) {
                let values = self.values(&member.value).unwrap_or_default();
                let values = values.into_iter().map(|(value, _)| value).collect();
                self.properties.insert(&member.key, values);
            }
        }
    }

    /// A string, or a list of at least one.
    fn values(&mut self, node: &'a Node) -> Option<Vec<(&'a str, &'a Loc)>> {
        let items = node.one_or_many();
        if items.is_empty() {
            return self.refuse(&node.loc, "this list needs at least one value");
        }
        each(items, |item| {
            Some((item.text("a property's value", self.diags)?, &item.loc))
        })
    }

    fn rule(&mut self, node: &'a Node, order: usize) -> Option<(&'a str, Subject, Rule)> {
        let keys = ["state", "tag", "when", "layer", "clip", "variants"];
        let object = node.object("a rule", &keys, self.diags)?;
        let subject = self.subject(object);
        let when = (object.get("when")).map_or(Some(Vec::new()), |when| self.when(when));
        let layer = (object.get("layer")).map_or(Some(""), |it| it.text("`layer`", self.diags));
        let variants = self.variants(object)?;
        let rule = Rule {
            order,
            when: when?,
            variants,
        };
        // With a key misspelled, the rule would seem to ask for less than it does.
        object.complete.then_some((layer?, subject?, rule))
    }

    fn subject(&mut self, rule: Object<'a>) -> Option<Subject> {
        match (rule.get("state"), rule.get("tag")) {
            (None, None) => Some(Subject::AnyLeaf),
            (Some(state), None) => {
                let name = state.text("`state`", self.diags)?;
                let index = self.states.get(name);
                if index.is_none() {
                    let help = "write a state of the machine, as its `name()` spells it";
                    let known = self.states.keys().copied();
                    self.diags.unknown(&state.loc, "state", name, known, help);
                }
                index.copied().map(Subject::State)
            }
            (None, Some(tag)) => {
                let name = tag.text("`tag`", self.diags)?;
                if !self.tags.contains(name) {
                    let help = "no state of the machine has it in its `tags`";
                    let known = self.tags.iter().copied();
                    self.diags.unknown(&tag.loc, "tag", name, known, help);
                    return None;
                }
                Some(Subject::Tag(name.to_owned()))
            }
            (Some(_), Some(tag)) => {
                self.refuse(&tag.loc, "a rule takes `state` or `tag`, but not both")
            }
        }
    }

    /// Sorted, so that two rules that ask for the same compare equal.
    fn when(&mut self, node: &'a Node) -> Option<Vec<(String, Vec<String>)>> {
        let members = node.members("`when`", self.diags)?.iter();
        let members = members.filter(|member| !ANNOTATIONS.contains(&member.key.as_str()));
        let mut when = each(members, |member| {
            let name = member.key.as_str();
            let wanted = self.values(&member.value)?;
            let Some(declared) = self.properties.get(name) else {
                let help = "list it, with its values, in the file's `properties`";
                let known = self.properties.keys().copied();
                self.diags
                    .unknown(&member.loc, "property", name, known, help);
                return None;
            };
            let mut values = each(wanted, |(value, loc)| {
                // With no values, the declaration itself was the mistake.
                if !declared.contains(value) && !declared.is_empty() {
                    let help = format!("add it to `{name}` in the file's `properties`");
                    let known = declared.iter().copied();
                    self.diags.unknown(loc, "value", value, known, help);
                    return None;
                }
                Some(value.to_owned())
            })?;
            values.sort();
            values.dedup();
            Some((name.to_owned(), values))
        })?;
        when.sort();
        Some(when)
    }

    fn variants(&mut self, rule: Object<'a>) -> Option<Vec<Variant>> {
        match (rule.get("clip"), rule.get("variants")) {
            (Some(clip), None) if matches!(clip.value, Json::Null) => Some(Vec::new()),
            (Some(clip), None) => Some(vec![self.variant(clip)?]),
            (None, Some(list)) => match list.list("`variants`", self.diags)? {
                [] => self.refuse(
                    &list.loc,
                    "`variants` is empty; to play nothing, write `\"clip\": null`",
                ),
                items => each(items, |item| self.variant(item)),
            },
            (Some(_), Some(list)) => {
                self.refuse(&list.loc, "a rule takes `clip` or `variants`, but not both")
            }
            (None, None) if rule.complete => {
                self.refuse(rule.loc, "a rule needs the key `clip` or `variants`")
            }
            (None, None) => None,
        }
    }

    fn variant(&mut self, node: &Node) -> Option<Variant> {
        let (name, object) = match node.value {
            Json::Text(_) => (node, None),
            Json::Object(_) => {
                let keys = ["name", "weight", "loop", "speed", "seconds"];
                let object = node.object("a clip", &keys, self.diags)?;
                (object.require("a clip", "name", self.diags)?, Some(object))
            }
            _ => return node.mismatch("a clip", "a name or an object", self.diags),
        };
        let get = |key| object.and_then(|object| object.get(key));
        let [weight, speed, seconds] =
            ["weight", "speed", "seconds"].map(|key| self.positive(get(key)?, key));
        let looping = get("loop").and_then(|flag| flag.boolean("`loop`", self.diags));
        match name.text("a clip's name", self.diags)? {
            "" => self.refuse(&name.loc, "a clip's name cannot be empty"),
            name => Some(Variant {
                name: name.to_owned(),
                weight: weight.unwrap_or(1.0),
                looping: looping.unwrap_or(false),
                speed: speed.unwrap_or(1.0),
                seconds,
            }),
        }
    }

    fn positive(&mut self, node: &Node, key: &str) -> Option<f32> {
        match node.number(&format!("`{key}`"), self.diags)? as f32 {
            f32::INFINITY => self.refuse(&node.loc, &format!("`{key}` is too large")),
            ..=0.0 => self.refuse(&node.loc, &format!("`{key}` must be above zero")),
            value => Some(value),
        }
    }

    fn refuse<T>(&mut self, loc: &Loc, message: &str) -> Option<T> {
        self.diags.error(loc, message);
        None
    }
}

/// Reads every item, even after a bad one, so that one load reports all mistakes.
fn each<I: IntoIterator, T>(items: I, read: impl FnMut(I::Item) -> Option<T>) -> Option<Vec<T>> {
    let all: Vec<_> = items.into_iter().map(read).collect();
    all.into_iter().collect()
}
