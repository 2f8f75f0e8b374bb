//! Sorts the user's attributes among the generated items.

use proc_macro2::{TokenStream, TokenTree};

use crate::model::Attribute;
use crate::quote::{Tokens, format_ident, quote, stream};
use crate::source::Loc;
use crate::tokens;

/// Derives that the machine can only have if its storage has them too.
const STRUCTURAL: [&str; 6] = ["Debug", "Clone", "Copy", "PartialEq", "Eq", "Hash"];

/// One trait in a `derive`.
pub(super) struct Derive {
    /// The last name of its path.
    pub name: String,
    pub path: TokenStream,
    /// The predicate of the `cfg_attr` around it.
    pub condition: Option<TokenStream>,
    pub loc: Loc,
}

impl Derive {
    fn attribute(&self) -> Tokens {
        let path = &self.path;
        match &self.condition {
            Some(condition) => quote!(#[cfg_attr(#condition, derive(#path))]),
            None => quote!(#[derive(#path)]),
        }
    }
}

/// The machine's attributes, by where they go.
#[derive(Default)]
pub(super) struct Attributes {
    /// On the machine's struct.
    pub machine: Vec<Tokens>,
    /// On the inner types.
    pub storage: Vec<Tokens>,
    /// On `NameState`.
    pub states: Vec<Attribute>,
    /// `#[cfg]`, on every item.
    pub conditions: Vec<Tokens>,
    /// `#[allow]` and its kin, on the code.
    pub lints: Vec<Tokens>,
    /// `Serialize` and `Deserialize`, which are implemented by path and not derived.
    pub serde: Vec<Derive>,
    /// The derive of `Debug`, which views share.
    pub debug: Option<Tokens>,
}

/// What is in the parentheses of `name(..)`, split at its commas.
pub(super) fn arguments(meta: &[TokenTree]) -> Vec<Vec<TokenTree>> {
    let Some(TokenTree::Group(group)) = meta.get(1) else {
        return Vec::new();
    };
    tokens::split_commas(&tokens::list(group.stream()))
        .into_iter()
        .map(<[TokenTree]>::to_vec)
        .collect()
}

/// The derives in an attribute, and the attribute without them if anything is left.
fn split_derives(attr: &Attribute) -> (Vec<Derive>, Option<Tokens>) {
    let derives = |meta: &[TokenTree], condition: Option<&TokenStream>| -> Vec<Derive> {
        let derive = |path: Vec<TokenTree>| {
            let stream = tokens::stream(&path);
            let name = tokens::text(&stream)
                .rsplit("::")
                .next()
                .unwrap_or_default()
                .to_owned();
            Derive {
                name,
                path: stream,
                condition: condition.cloned(),
                loc: path[0].span().into(),
            }
        };
        arguments(meta).into_iter().map(derive).collect()
    };
    let meta = &attr.meta;
    match attr.name.as_str() {
        "derive" => (derives(&tokens::list(meta.clone()), None), None),
        "cfg_attr" => {
            let mut parts = arguments(&tokens::list(meta.clone())).into_iter();
            let condition = tokens::stream(&parts.next().unwrap_or_default());
            let (derived, others): (Vec<_>, Vec<_>) =
                parts.partition(|part| tokens::is_word(part.first(), "derive"));
            let others: Vec<TokenStream> =
                others.iter().map(|other| tokens::stream(other)).collect();
            let rest = (!others.is_empty()).then(|| quote!(#[cfg_attr(#condition, #(#others),*)]));
            (
                derived
                    .iter()
                    .flat_map(|one| derives(one, Some(&condition)))
                    .collect(),
                rest,
            )
        }
        _ => (Vec::new(), Some(quote!(#[#meta]))),
    }
}

/// The attributes in `#[states(..)]` or `#[storage(..)]`.
fn forwarded(attr: &Attribute) -> impl Iterator<Item = Attribute> {
    let inner = arguments(&tokens::list(attr.meta.clone())).into_iter();
    inner.map(|meta| Attribute {
        name: meta[0].to_string(),
        meta: tokens::stream(&meta),
        loc: attr.loc.clone(),
    })
}

/// The attributes less `serde(..)`, which snapshots read and which no derive is there to take.
pub(super) fn without_serde(attrs: &[Attribute]) -> Vec<Attribute> {
    let strip = |attr: &Attribute| {
        let mut attr = attr.clone();
        if attr.name == "cfg_attr" {
            let parts = arguments(&tokens::list(attr.meta));
            let is_serde = |at: usize| at > 0 && tokens::is_word(parts[at].first(), "serde");
            let kept = (0..parts.len())
                .filter(|&at| !is_serde(at))
                .map(|at| tokens::stream(&parts[at]));
            attr.meta = stream!(cfg_attr(#(#kept,)*));
            if (1..parts.len()).all(is_serde) {
                return None;
            }
        }
        (attr.name != "serde").then_some(attr)
    };
    attrs.iter().filter_map(strip).collect()
}

pub(super) fn is_lint(attr: &Attribute) -> bool {
    matches!(
        attr.name.as_str(),
        "allow" | "warn" | "deny" | "forbid" | "expect"
    )
}

/// The attributes as they were written.
pub(super) fn print<'a>(attrs: impl IntoIterator<Item = &'a Attribute>) -> Tokens {
    let metas = attrs.into_iter().map(|attr| &attr.meta);
    quote!(#(#[#metas])*)
}

/// The attributes after derives of `given`, which the user may name again.
pub(super) fn with_derives(given: &[&str], attrs: &[Attribute]) -> Tokens {
    let paths = given.iter().map(|name| {
        let module = match *name {
            "Debug" => "fmt",
            "Clone" => "clone",
            "Copy" => "marker",
            "Hash" => "hash",
            _ => "cmp",
        };
        let (module, name) = (format_ident!("{module}"), format_ident!("{name}"));
        quote!(::core::#module::#name)
    });
    let mut output = quote!(#[derive(#(#paths),*)]);
    for (derives, rest) in attrs.iter().map(split_derives) {
        output.extend(
            derives
                .iter()
                .filter(|derive| !given.contains(&derive.name.as_str()))
                .map(Derive::attribute)
                .chain(rest),
        );
    }
    output
}

impl Attributes {
    pub fn new(attrs: &[Attribute]) -> Self {
        let mut sorted = Self::default();
        let (mut shared, mut stored) = (Vec::new(), Vec::new());
        for attr in &without_serde(attrs) {
            match attr.name.as_str() {
                "cfg" => sorted.conditions.push(print([attr])),
                "states" => sorted.states.extend(forwarded(attr)),
                "storage" => stored.extend(forwarded(attr)),
                name => {
                    sorted.lints.extend(is_lint(attr).then(|| print([attr])));
                    let (derives, rest) = split_derives(attr);
                    for derive in derives {
                        match derive.name.as_str() {
                            "Serialize" | "Deserialize" => sorted.serde.push(derive),
                            // It is there anyway wherever `new` takes nothing.
                            "Default" => {}
                            _ => {
                                sorted.machine.push(derive.attribute());
                                shared.extend(
                                    STRUCTURAL.contains(&derive.name.as_str()).then_some(derive),
                                );
                            }
                        }
                    }
                    sorted.machine.extend(rest.filter(|_| name != "expect"));
                }
            }
        }
        sorted.debug = shared
            .iter()
            .find(|derive| derive.name == "Debug")
            .map(Derive::attribute);
        sorted.storage.extend(shared.iter().map(Derive::attribute));
        for (derives, rest) in stored.iter().map(split_derives) {
            let is_new = |derive: &&Derive| shared.iter().all(|other| other.name != derive.name);
            sorted.storage.extend(
                derives
                    .iter()
                    .filter(is_new)
                    .map(Derive::attribute)
                    .chain(rest),
            );
        }
        sorted
    }
}
