//! Names and paths, and the record of those that a file declares just by using them.

use std::collections::HashMap;

use super::Reader;
use crate::diagnostic::Diagnostics;
use crate::front::json::document::{Json, Node, Object};
use crate::limits::{LEVELS, STATES};
use crate::names::Name;
use crate::source::Loc;
use crate::syntax::{Enum, Path, Variant};

/// The events, signals, actions or tags of a file, in order of first use.
#[derive(Default)]
pub(super) struct Used {
    variants: Vec<Variant>,
    by_rust: HashMap<String, usize>,
}

impl Used {
    /// Records a use. Two spellings of one Rust name would silently be one thing, so they are an error.
    pub(super) fn add(&mut self, kind: &str, name: &Name, diags: &mut Diagnostics) {
        let Some(&index) = self.by_rust.get(&name.rust) else {
            self.by_rust.insert(name.rust.clone(), self.variants.len());
            self.variants.push(Variant {
                is_used_once: true,
                ..Variant::unit(name.clone())
            });
            return;
        };
        self.variants[index].is_used_once = false;
        let first = &self.variants[index].name;
        if first.text != name.text {
            let message = format!(
                "the {kind}s `{}` and `{}` collide: both are `{}` in Rust",
                first.text, name.text, name.rust
            );
            diags
                .error(&name.loc, message)
                .related(&first.loc, "the other is here")
                .help("spell them alike if they are one, or rename either");
        }
    }

    pub(super) fn to_enum(&self) -> Option<Enum> {
        Some(Enum {
            variants: self.variants.clone(),
            ..Enum::new(self.variants.first()?.name.loc.clone())
        })
    }
}

impl Reader<'_> {
    /// A name that is not blank, made into a Rust name by `case`.
    pub(super) fn name(
        &mut self,
        text: &str,
        loc: &Loc,
        case: fn(&str, Loc) -> Name,
    ) -> Option<Name> {
        if text.trim().is_empty() {
            self.partial = true;
            self.diags.error(loc, "a name cannot be empty");
            return None;
        }
        Some(case(text, loc.clone()))
    }

    /// The name of something that is capitalised in Rust.
    pub(super) fn pascal(&mut self, node: &Node, what: &str) -> Option<Name> {
        let text = node.text(what, self.diags)?;
        self.name(text, &node.loc, Name::pascal)
    }

    /// A state's name, or names joined by dots.
    pub(super) fn path(&mut self, node: &Node, what: &str) -> Option<Path> {
        let mut rest = node.text(what, self.diags)?;
        let mut segments = Vec::new();
        loop {
            if segments.len() > LEVELS {
                let message = format!("this path is longer than the limit of {LEVELS} levels");
                self.diags.error(&node.loc, message);
                return None;
            }
            let end = self.first_segment(rest);
            segments.push(self.name(&rest[..end], &node.loc, Name::pascal)?);
            match rest.get(end + 1..) {
                Some(tail) => rest = tail,
                None => break,
            }
        }
        Some(Path {
            segments,
            absolute: false,
            loc: node.loc.clone(),
        })
    }

    /// The states in the list under `key`.
    pub(super) fn paths(&mut self, object: &Object<'_>, key: &str) -> Vec<Path> {
        let what = format!("a state in `{key}`");
        self.each(object, key, |reader, node| reader.path(node, &what))
    }

    /// The length of the longest state name with dots that starts `path`, or else of its first part.
    fn first_segment(&self, path: &str) -> usize {
        let dots = path.match_indices('.').map(|(at, _)| at).take(LEVELS);
        let mut ends = dots.chain([path.len()]);
        let first = ends.next().unwrap_or(path.len());
        let named = ends.filter(|&end| self.dotted.contains(&path[..end]));
        named.last().unwrap_or(first)
    }

    /// Looks ahead through the states below `parent`. A target may come before a state whose name
    /// has a dot, and a file with too many states is refused before any is read.
    pub(super) fn scan_states(&mut self, parent: &Node, count: &mut usize) -> Option<()> {
        let mut visit = |name: Option<&str>, loc: &Loc, state: &Node| {
            *count += 1;
            if *count > STATES {
                self.diags
                    .error(loc, format!("a machine has at most {STATES} states"));
                return None;
            }
            let dotted = name.filter(|name| name.contains('.'));
            self.dotted.extend(dotted.map(str::to_owned));
            self.scan_states(state, count)
        };
        match parent.get("states").map(|states| &states.value) {
            Some(Json::Object(states)) => (states.iter())
                .filter(|state| state.value.as_members().is_some())
                .try_for_each(|state| visit(Some(&state.key), &state.loc, &state.value)),
            Some(Json::Array(states)) => states.iter().try_for_each(|state| {
                visit(state.get("name").and_then(Node::as_text), &state.loc, state)
            }),
            _ => Some(()),
        }
    }
}

/// Whether Rust takes `text` as a name, raw if need be.
pub(super) fn is_identifier(text: &str) -> bool {
    let mut chars = text.chars();
    (chars.next()).is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && chars.all(unicode_ident::is_xid_continue)
        && !matches!(text, "_" | "self" | "Self" | "super" | "crate")
}

/// Whether `text` names a field of a tuple.
pub(super) fn is_position(text: &str) -> bool {
    text.parse::<u16>()
        .is_ok_and(|position| position.to_string() == text)
}

/// A field's name. One that Rust could have declared as it stands, such as `_id`, is left alone.
pub(super) fn field(text: &str, loc: Loc) -> Name {
    let mut name = Name::snake(text, loc);
    if is_position(text) || (is_identifier(text) && !text.contains(char::is_uppercase)) {
        text.clone_into(&mut name.rust);
    }
    name
}
