//! Attributes and doc comments.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;

use super::parser::Parser;
use crate::diagnostic::Level;
use crate::syntax::{Attribute, Delay, Lint, State};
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

    /// The delay in the attribute called `name`, such as `#[cooldown(2s)]`, if that is among `attrs`.
    pub fn delay_in(&mut self, attrs: &[Attribute], name: &str) -> Option<Delay> {
        let mut named = attrs.iter().filter(|attr| attr.name == name);
        let attr = named.next()?;
        if let Some(second) = named.next() {
            self.diags
                .error(&second.loc, format!("`#[{name}]` is given twice"))
                .help("keep one");
        }
        let example = format!("#[{name}(2s)]");
        let meta = tokens::list(attr.meta.clone());
        let mut parser = self.over(&meta);
        parser.at = 1;
        let parentheses = parser.group(Delimiter::Parenthesis, &example).ok()?;
        let mut inner = parser.inside(&parentheses);
        let delay = inner.delay(&example).ok()?;
        inner.finish(&example).ok().map(|()| delay)
    }

    /// Reports our attributes where they stand before an item that starts with `word`, and would do nothing.
    pub fn check_attribute_places(&mut self, attrs: &[Attribute], word: &str) {
        // The attributes of these go on a generated item, where a derive may know them.
        if [
            "state", "parallel", "final", "events", "actions", "requests",
        ]
        .contains(&word)
            || word == "initial" && !tokens::is_pair(&self.tokens, self.at + 1, '=', '>')
        {
            return;
        }
        let is_transition = [
            "when", "on", "after", "every", "always", "decide", "use", "template", "initial",
            "defer",
        ]
        .contains(&word);
        for attr in attrs {
            let (place, fix) = match attr.name.as_str() {
                "cooldown" if !is_transition => {
                    ("a transition", "#[cooldown(2s)] when ready => Attack;")
                }
                "eager" if word != "tick" => ("a `tick` hook", "#[eager] tick { .. }"),
                "lasts" => ("a signal", "signals { #[lasts(150ms)] Jump }"),
                _ => continue,
            };
            self.diags
                .error(&attr.loc, format!("`#[{}]` belongs on {place}", attr.name))
                .help(format!("write it like this: `{fix}`"));
        }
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
