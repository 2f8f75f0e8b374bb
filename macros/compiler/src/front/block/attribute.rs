//! Attributes and doc comments.

use proc_macro2::{Delimiter, TokenTree};

use super::parser::Parser;
use crate::quote::stream;
use crate::syntax::{Attribute, Lint};
use crate::tokens;

impl Parser<'_> {
    /// Any attributes that come next.
    pub fn attributes(&mut self) -> Vec<Attribute> {
        let mut attrs = Vec::new();
        while self.is_punct('#') && tokens::is_group(self.ahead(1), Delimiter::Bracket) {
            self.at += 1;
            let Some(group) = self.eat_group(Delimiter::Bracket) else {
                break;
            };
            let mut inner = self.inside(&group);
            inner.open_fragment();
            let name = inner.word().unwrap_or_default();
            attrs.push(Attribute {
                name,
                meta: tokens::stream(inner.rest()),
                loc: group.span().into(),
            });
        }
        attrs
    }

    /// The attributes of a part of a machine, which cannot be compiled conditionally.
    pub fn inner_attributes(&mut self) -> Vec<Attribute> {
        let mut attrs = self.attributes();
        attrs.retain(|attr| {
            if attr.name == "cfg" {
                self.diags.error(&attr.loc, "`#[cfg]` cannot remove a part of a machine").help(
                    "put it on the whole machine or on a statement in a hook, or guard with `cfg!(..)`",
                );
            }
            attr.name != "cfg"
        });
        attrs
    }
}

/// Takes our own checks out of each `#[allow(..)]`, and leaves rustc's.
pub fn take_allowed(attrs: &mut Vec<Attribute>) -> Vec<Lint> {
    let mut allowed = Vec::new();
    attrs.retain_mut(|attr| {
        if attr.name != "allow" {
            return true;
        }
        let meta = tokens::list(attr.meta.clone());
        let [allow, TokenTree::Group(group)] = &meta[..] else {
            return true;
        };
        let inner = tokens::list(group.stream());
        let mut lints = tokens::split_commas(&inner);
        lints.retain(|lint| {
            let ours = Lint::ALL
                .iter()
                .find(|(name, _)| lint.len() == 1 && tokens::is_word(lint.first(), name));
            allowed.extend(ours.map(|&(_, lint)| lint));
            // `unused` is also rustc's.
            ours.is_none_or(|&(_, lint)| lint == Lint::Unused)
        });
        let kept = lints.iter().map(|lint| tokens::stream(lint));
        attr.meta = stream!(#allow(#(#kept),*));
        lints
            .iter()
            .any(|lint| !tokens::is_word(lint.first(), "reason"))
    });
    allowed
}
