//! What `#[serde(..)]` says about a field.

use proc_macro2::{Span, TokenStream, TokenTree};

use crate::codegen::attributes::Derive;
use crate::diagnostic::Diagnostics;
use crate::model::Attribute;
use crate::quote::stream;
use crate::{limits, tokens};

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
                diags.error(&item[0].span().into(), format!("a machine's field cannot take `#[serde({})]`", text(&item))).help(
                    "it takes `skip`, `default`, and `default`, `rename`, `alias`, `with`, `serialize_with` or \
                     `deserialize_with` with `= \"..\"`; for more, give the field a type of your own",
                );
            }
        }
        options
    }

    fn take(&mut self, item: &[TokenTree]) -> Option<()> {
        let name = item[0].to_string();
        let (value, span) = match &item[1..] {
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
                self.serialize_with = Some(stream!(at span=> #module::serialize));
                self.deserialize_with = Some(stream!(at span=> #module::deserialize));
            }
            _ => return None,
        }
        Some(())
    }
}

/// Refuses what `#[serde(..)]` on the machine could only be understood to change.
pub(super) fn check_machine(attrs: &[Attribute], derives: &[Derive], diags: &mut Diagnostics) {
    for item in items(attrs, derives, diags) {
        if !["crate", "deny_unknown_fields"]
            .iter()
            .any(|word| tokens::is_word(item.first(), word))
        {
            diags
                .error(&item[0].span().into(), format!("a machine cannot take `#[serde({})]`", text(&item)))
                .help("a snapshot has a fixed format, and its bounds follow from the fields: remove this, or put attributes on the fields");
        }
    }
}

/// Each item in the parentheses of each `serde(..)`.
fn items(attrs: &[Attribute], derives: &[Derive], diags: &mut Diagnostics) -> Vec<Vec<TokenTree>> {
    let mut items = Vec::new();
    for attr in attrs {
        let meta = tokens::list(attr.meta.clone());
        if attr.name == "serde" {
            items.extend(arguments(&meta));
        } else if let ("cfg_attr", [condition, inner @ ..]) =
            (attr.name.as_str(), &arguments(&meta)[..])
        {
            // A macro cannot evaluate a predicate, but the derives' own holds wherever this matters.
            let holds = derives.iter().all(|derive| {
                derive
                    .condition
                    .as_ref()
                    .is_some_and(|own| tokens::text(own) == text(condition))
            });
            for part in inner
                .iter()
                .filter(|part| tokens::is_word(part.first(), "serde"))
            {
                if holds {
                    items.extend(arguments(part));
                } else {
                    diags
                        .error(&attr.loc, "a conditional `serde(..)` needs the same condition as the machine's derives")
                        .help("write `#[serde(..)]` with no condition: it does nothing unless the machine is saved");
                }
            }
        }
    }
    items
}

/// What is in the parentheses of `name(..)`, split at its commas.
fn arguments(meta: &[TokenTree]) -> Vec<Vec<TokenTree>> {
    let Some(TokenTree::Group(group)) = meta.get(1) else {
        return Vec::new();
    };
    tokens::split_commas(&tokens::list(group.stream()))
        .into_iter()
        .map(<[TokenTree]>::to_vec)
        .collect()
}

fn text(item: &[TokenTree]) -> String {
    tokens::text(&tokens::stream(item))
}

/// The path in a string, placed at that string.
fn path(text: &str, span: Span) -> Option<TokenStream> {
    fn place(stream: TokenStream, span: Span) -> TokenStream {
        let placed = |mut token: TokenTree| {
            if let TokenTree::Group(group) = &token {
                token =
                    proc_macro2::Group::new(group.delimiter(), place(group.stream(), span)).into();
            }
            token.set_span(span);
            token
        };
        stream.into_iter().map(placed).collect()
    }
    let stream: TokenStream = text.parse().ok()?;
    (!stream.is_empty() && tokens::too_deep(stream.clone(), limits::BLOCK_NESTING).is_none())
        .then(|| place(stream, span))
}
