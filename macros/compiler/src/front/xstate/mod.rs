//! The XState front end: from a machine config to a [`Body`].
//!
//! `config` reads the spellings of XState 4 and 5 into one form, and `translate` turns that into
//! the syntax tree. What XState does differently from a block is in the body's
//! [`Dialect`](crate::syntax::Dialect).

mod config;
mod stringified;
mod translate;

use std::rc::Rc;

use crate::diagnostic::Diagnostics;
use crate::front::json::document::{self, Json, Node};
use crate::source::SourceFile;
use crate::syntax::Body;

/// Reads an XState config.
///
/// `block` is the body that includes the file. The file's names follow what it declares.
pub fn read(file: &Rc<SourceFile>, block: &Body, diags: &mut Diagnostics) -> Body {
    let errors = diags.errors();
    let mut document = document::parse(file, diags).unwrap_or_else(|| Node {
        value: Json::Object(Vec::new()),
        loc: file.loc(0..0),
    });
    stringified::restore(&mut document, diags);
    let chart = config::read(&document, diags);
    let mut body = translate::body(&chart, block, diags);
    body.partial = diags.errors() > errors;
    body
}

/// Whether a document is an XState config, and not a machine in tickstate's own JSON.
pub fn recognises(document: &Node) -> bool {
    evidence(document) > 0
}

/// Keys that only XState has, less those that only tickstate has. Counting keeps one misspelled
/// key from changing the notation in which all the others are judged.
fn evidence(state: &Node) -> isize {
    let members = state.as_members().unwrap_or_default();
    let weights = members.iter().map(|member| match member.key.as_str() {
        "on" | "after" | "always" | "onDone" | "invoke" | "entry" | "onEntry" | "onExit" | "id"
        | "key" | "type" | "context" | "meta" | "activities" => 1,
        "start"
        | "transitions"
        | "template_transitions"
        | "conditions"
        | "links"
        | "then"
        | "requests"
        | "subsets"
        | "enter"
        | "tick"
        | "final"
        | "allow" => -1,
        "states" => {
            let states = member.value.as_members().unwrap_or_default();
            states.iter().map(|state| evidence(&state.value)).sum()
        }
        _ => 0,
    });
    weights.sum()
}

#[cfg(test)]
mod tests;
