//! Attributes and doc comments, and the checks that `#[allow(..)]` turns off.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::source::Loc;
use crate::tokens;

/// An attribute or a doc comment, or one argument of an attribute.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The first name inside the brackets, such as `derive` or `doc`.
    pub name: String,
    /// All that is inside the brackets.
    pub meta: TokenStream,
    pub loc: Loc,
}

impl Attribute {
    /// The attribute whose brackets hold `meta`, which may be a `macro_rules!` fragment.
    pub fn new(meta: &[TokenTree], loc: Loc) -> Self {
        let name = match meta {
            [TokenTree::Group(fragment), rest @ ..] if fragment.delimiter() == Delimiter::None => {
                return Self::new(&[&tokens::list(fragment.stream()), rest].concat(), loc);
            }
            [TokenTree::Ident(name), ..] => name.to_string(),
            _ => String::new(),
        };
        let meta = tokens::stream(meta);
        Self { name, meta, loc }
    }

    /// The arguments of `name(a, b(c), d = 1)`. Any other form of attribute has none.
    pub fn arguments(&self) -> Vec<Self> {
        let [_, TokenTree::Group(list)] = &tokens::list(self.meta.clone())[..] else {
            return Vec::new();
        };
        let list = tokens::list(list.stream());
        let argument = |meta: &[TokenTree]| Self::new(meta, meta[0].span().into());
        tokens::split_commas(&list)
            .into_iter()
            .map(argument)
            .collect()
    }

    /// Whether it sets the level of a lint.
    pub fn is_lint(&self) -> bool {
        ["allow", "warn", "deny", "forbid", "expect"].contains(&self.name.as_str())
    }

    /// Its text, if it is a doc comment.
    pub fn doc(&self) -> Option<String> {
        match &tokens::list(self.meta.clone())[..] {
            [_, _, text] if self.name == "doc" => tokens::string_value(text),
            _ => None,
        }
    }
}

impl ToTokens for Attribute {
    fn to_tokens(&self, output: &mut TokenStream) {
        let meta = &self.meta;
        output.extend(quote!(#[#meta]));
    }
}

/// A check that `#[allow(..)]` can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lint {
    /// A state that nothing can reach.
    UnreachableState,
    /// A transition that an earlier unguarded one hides.
    ShadowedTransition,
    /// A leaf with no way out.
    DeadEnd,
    /// A declaration that nothing uses.
    Unused,
    /// An event that a leaf ignores. It is off unless it is asked for.
    UnhandledEvent,
    /// An event that fires both in a region and above it.
    AlsoInParent,
}

impl Lint {
    /// Each check with the name that users write.
    pub const ALL: [(&'static str, Self); 6] = [
        ("unreachable_state", Self::UnreachableState),
        ("shadowed_transition", Self::ShadowedTransition),
        ("dead_end", Self::DeadEnd),
        ("unused", Self::Unused),
        ("unhandled_event", Self::UnhandledEvent),
        ("also_in_parent", Self::AlsoInParent),
    ];

    /// How to turn this check off for `what`, in a file or in the block.
    pub fn how_to_allow(self, in_file: bool, what: &str) -> String {
        let name = Self::ALL[self as usize].0;
        if in_file {
            format!(r#"put "allow": ["{name}"] on {what}"#)
        } else {
            format!("put `#[allow({name})]` on {what}")
        }
    }
}
