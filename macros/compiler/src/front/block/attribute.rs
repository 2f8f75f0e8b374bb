//! Attributes and doc comments.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;

use super::parser::Parser;
use crate::syntax::{Attribute, Lint};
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

    /// The attributes of a part of a machine, which cannot be compiled conditionally.
    pub fn inner_attributes(&mut self) -> Vec<Attribute> {
        let mut attrs = self.attributes();
        for attr in attrs.extract_if(.., |attr| attr.name == "cfg") {
            self.diags
                .error(&attr.loc, "`#[cfg]` cannot remove a part of a machine")
                .help("put it on the whole machine or on a statement in a hook, or guard with `cfg!(..)`");
        }
        attrs
    }
}

/// Takes our own checks out of each `#[allow(..)]`, and leaves rustc's.
pub fn take_allowed(attrs: &mut Vec<Attribute>) -> Vec<Lint> {
    let mut allowed = Vec::new();
    attrs.retain_mut(|attr| {
        let meta = tokens::list(attr.meta.clone());
        let ("allow", [allow, TokenTree::Group(_)]) = (attr.name.as_str(), &meta[..]) else {
            return true;
        };
        let mut lints = attr.arguments();
        lints.retain(|lint| {
            let name = tokens::lone_name(&lint.meta);
            let ours = name.and_then(|name| Lint::ALL.into_iter().find(|(ours, _)| name == ours));
            allowed.extend(ours.map(|(_, lint)| lint));
            // `unused` is also rustc's.
            ours.is_none_or(|(_, lint)| lint == Lint::Unused)
        });
        let kept = lints.iter().map(|lint| &lint.meta);
        attr.meta = quote!(#allow(#(#kept),*));
        lints.iter().any(|lint| lint.name != "reason")
    });
    allowed
}
