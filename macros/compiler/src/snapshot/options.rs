//! What `#[serde(..)]` says about a field.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote_spanned;

use crate::diagnostic::Diagnostics;
use crate::model::Attribute;
use crate::rust::attributes::Derive;
use crate::tokens;

#[derive(Clone, Default)]
pub(super) struct Options {
    pub skip: bool,
    /// `default`, with its function if it names one.
    pub default: Option<Option<TokenStream>>,
    pub rename: Option<String>,
    pub aliases: Vec<String>,
    pub serialize_with: Option<TokenStream>,
    pub deserialize_with: Option<TokenStream>,
}

impl Options {
    pub fn of_field(attrs: &[Attribute], derives: &[Derive], diags: &mut Diagnostics) -> Self {
        let mut options = Self::default();
        for item in items(attrs, derives, diags) {
            if options.take(&item).is_none() {
                let message = format!(
                    "a machine's field cannot take `#[serde({})]`",
                    tokens::text(&item.meta)
                );
                diags.error(&item.loc, message).help(
                    "it takes `skip`, `default`, and `default`, `rename`, `alias`, `with`, `serialize_with` or \
                     `deserialize_with` with `= \"..\"`; for more, give the field a type of your own",
                );
            }
        }
        options
    }

    fn take(&mut self, item: &Attribute) -> Option<()> {
        let name = &item.name;
        let (value, span) = match &tokens::list(item.meta.clone())[1..] {
            [] => {
                match name.as_str() {
                    "skip" => self.skip = true,
                    "default" => self.default = Some(None),
                    _ => return None,
                }
                return Some(());
            }
            [equals, literal] if tokens::is_punct(Some(equals), '=') => {
                (tokens::string_value(literal)?, literal.span())
            }
            _ => return None,
        };
        match name.as_str() {
            "rename" => self.rename = Some(value),
            "alias" => self.aliases.push(value),
            "default" => self.default = Some(Some(path(&value, span)?)),
            "serialize_with" => self.serialize_with = Some(path(&value, span)?),
            "deserialize_with" => self.deserialize_with = Some(path(&value, span)?),
            "with" => {
                let module = path(&value, span)?;
                self.serialize_with = Some(quote_spanned!(span=> #module::serialize));
                self.deserialize_with = Some(quote_spanned!(span=> #module::deserialize));
            }
            _ => return None,
        }
        Some(())
    }
}

/// Refuses what `#[serde(..)]` on the machine could only be understood to change.
pub(super) fn check_machine(attrs: &[Attribute], derives: &[Derive], diags: &mut Diagnostics) {
    for item in items(attrs, derives, diags) {
        if !matches!(item.name.as_str(), "crate" | "deny_unknown_fields") {
            let message = format!(
                "a machine cannot take `#[serde({})]`",
                tokens::text(&item.meta)
            );
            diags.error(&item.loc, message).help(
                "a snapshot has a fixed format, and its bounds follow from the fields: remove this, or put attributes on the fields",
            );
        }
    }
}

/// Each item in the parentheses of each `serde(..)`.
fn items(attrs: &[Attribute], derives: &[Derive], diags: &mut Diagnostics) -> Vec<Attribute> {
    let mut items = Vec::new();
    for attr in attrs {
        if attr.name == "serde" {
            items.extend(attr.arguments());
        } else if let ("cfg_attr", [condition, inner @ ..]) =
            (attr.name.as_str(), &attr.arguments()[..])
        {
            // A macro cannot evaluate a predicate, but the derives' own holds wherever this matters.
            let condition = Some(tokens::text(&condition.meta));
            let holds = derives
                .iter()
                .all(|it| it.condition.as_ref().map(tokens::text) == condition);
            for part in inner.iter().filter(|part| part.name == "serde") {
                if holds {
                    items.extend(part.arguments());
                } else {
                    let message = "a conditional `serde(..)` needs the same condition as the machine's derives";
                    diags.error(&attr.loc, message).help(
                        "write `#[serde(..)]` with no condition: it does nothing unless the machine is saved",
                    );
                }
            }
        }
    }
    items
}

/// The path in a string, placed at that string.
fn path(text: &str, span: Span) -> Option<TokenStream> {
    fn place(stream: TokenStream, span: Span) -> TokenStream {
        let placed = |mut token: TokenTree| {
            if let TokenTree::Group(group) = &token {
                token = tokens::regroup(group, place(group.stream(), span)).into();
            }
            token.set_span(span);
            token
        };
        stream.into_iter().map(placed).collect()
    }
    let stream: TokenStream = text.parse().ok()?;
    let is_shallow = tokens::too_deep(stream.clone(), crate::limits::BLOCK_NESTING).is_none();
    (is_shallow && !stream.is_empty()).then(|| place(stream, span))
}
