//! Attributes and doc comments.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;

use super::parser::Parser;
use crate::diagnostic::Level;
use crate::syntax::{Attribute, Lint, State};
use crate::tokens;

impl Parser<'_> {
    /// Any attributes that come next.
    pub fn attributes(&mut self) -> Vec<Attribute> {
        let mut attrs = Vec::new();
        while tokens::is_group(self.ahead(1), Delimiter::Bracket)
            && self.eat_punct('#')
            && let Some(group) = self.eat_group(Delimiter::Bracket)
        {
            let meta = tokens::list(group.stream());
            attrs.push(Attribute::new(&meta, group.span().into()));
        }
        attrs
    }
}

/// Moves our own checks from each `#[allow(..)]`, `#[deny(..)]` and their like to `state`, and leaves
/// rustc's lints.
pub fn take_checks(attrs: &mut Vec<Attribute>, state: &mut State) {
    attrs.retain_mut(|attr| {
        let meta = tokens::list(attr.meta.clone());
        let (true, [word, TokenTree::Group(_)]) = (attr.is_lint(), &meta[..]) else {
            return true;
        };
        let mut lints = attr.arguments();
        lints.retain(|lint| {
            let name = tokens::lone_name(&lint.meta);
            let ours = name.and_then(|name| Lint::ALL.into_iter().find(|(ours, _)| name == ours));
            let Some((_, lint)) = ours else { return true };
            match attr.name.as_str() {
                "allow" | "expect" => state.allow.push(lint),
                "warn" => state.levels.push((lint, Level::Warning)),
                _ => state.levels.push((lint, Level::Error)),
            }
            // `unused` is also rustc's.
            lint == Lint::Unused
        });
        let kept = lints.iter().map(|lint| &lint.meta);
        attr.meta = quote!(#word(#(#kept),*));
        lints.iter().any(|lint| lint.name != "reason")
    });
}
