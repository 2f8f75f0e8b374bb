//! Reads a used machine again, with the host's types in place of its own.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::diagnostic::Diagnostics;
use crate::front::block;
use crate::names::is_capitalised;
use crate::syntax::{GenericKind, GenericParam, Header, Machine, UsedMachine};
use crate::tokens::{self, is_pair, is_punct, is_word};

/// What stands for a word of the used machine.
struct Replacement {
    tokens: TokenStream,
    /// For a type: the trait that its associated types belong to, if that is known.
    bound: Option<TokenStream>,
    is_type: bool,
}

/// The type of a used machine.
pub(super) fn machine_type(used: &UsedMachine) -> TokenStream {
    let UsedMachine { path, generics, .. } = used;
    quote!(#path::<#(#generics),*>)
}

/// The machine of `header` with the generic arguments of `used`, and with the events and actions of `host`.
pub(super) fn instance(
    header: &Header,
    used: &UsedMachine,
    host: &Header,
    diags: &mut Diagnostics,
) -> Option<Machine> {
    let mut words = generic_arguments(header, used, host, diags)?;
    let tokens = machine_type(used);
    words.insert(
        "Self".to_owned(),
        Replacement {
            tokens,
            bound: None,
            is_type: true,
        },
    );
    for suffix in ["Event", "Signal", "Action"] {
        let tokens = tokens::one(format_ident!("{}{suffix}", host.name));
        words.insert(
            format!("{}{suffix}", header.name),
            Replacement {
                tokens,
                bound: None,
                is_type: false,
            },
        );
    }
    let mut source: Vec<TokenTree> = header.source.clone().into_iter().collect();
    for at in header
        .params_at
        .into_iter()
        .chain(source.len().checked_sub(1))
    {
        if let Some(TokenTree::Group(group)) = source.get(at)
            && let Some(inner) = replaced(group.stream(), &words, true)
        {
            source[at] = tokens::regroup(group, inner).into();
        }
    }
    // Its mistakes are reported where it is read as a machine of its own.
    block::parse(tokens::stream(&source), &mut Diagnostics::default()).pop()
}

/// Pairs the generic parameters with the arguments. Lifetimes, and parameters with defaults, may be left out.
fn generic_arguments(
    header: &Header,
    used: &UsedMachine,
    host: &Header,
    diags: &mut Diagnostics,
) -> Option<HashMap<String, Replacement>> {
    let is_lifetime = |it: &&TokenStream| is_punct(tokens::list((*it).clone()).first(), '\'');
    let mut lifetimes = used.generics.iter().filter(is_lifetime);
    let mut others = used.generics.iter().filter(|it| !is_lifetime(it));
    let is_hosts = |name: &str| host.generics.params.iter().any(|it| it.name == name);
    let mut words = HashMap::new();
    let mut is_complete = true;
    for param in &header.generics.params {
        let given = match param.kind {
            GenericKind::Lifetime if is_hosts(&param.name) => {
                lifetimes.next().or(Some(&param.argument)).cloned()
            }
            GenericKind::Lifetime => lifetimes.next().cloned().or(Some(quote!('_))),
            _ if param.default.is_empty() => others.next().cloned(),
            _ => others
                .next()
                .cloned()
                .or_else(|| Some(param.default.clone().into_iter().skip(1).collect())),
        };
        is_complete &= given.is_some();
        let tokens = given.unwrap_or_default();
        let is_generic = is_hosts(&tokens.to_string());
        let bound = only_bound(header, param).filter(|_| !is_generic);
        let is_type = param.kind == GenericKind::Type && !is_generic;
        words.insert(
            param.name.clone(),
            Replacement {
                tokens,
                bound,
                is_type,
            },
        );
    }
    if is_complete && lifetimes.next().is_none() && others.next().is_none() {
        return Some(words);
    }
    let name = &used.name;
    let params = Vec::from_iter(header.generics.params.iter().map(|it| it.name.as_str()));
    let fix = match params.is_empty() {
        true => format!("it has none: write `{name}(..)`"),
        false => format!("give one for each: `{name}::<{}>(..)`", params.join(", ")),
    };
    let message = format!("these generic arguments do not fit the parameters of `{name}`");
    diags
        .error(&name.span().into(), message)
        .related(&header.name.span().into(), "it is declared here")
        .help(fix);
    None
}

/// The one trait that bounds `param`, besides markers and lifetimes.
fn only_bound(header: &Header, param: &GenericParam) -> Option<TokenStream> {
    const MARKERS: [&str; 9] = [
        "Clone",
        "Copy",
        "Debug",
        "Default",
        "Eq",
        "PartialEq",
        "Send",
        "Sized",
        "Sync",
    ];
    let mut traits = Vec::new();
    for clause in [&param.declaration]
        .into_iter()
        .chain(&header.generics.predicates)
    {
        let clause = tokens::list(clause.clone());
        if !is_word(clause.first(), &param.name)
            || !is_punct(clause.get(1), ':')
            || is_pair(&clause, 1, ':', ':')
        {
            continue;
        }
        let mut start = 2;
        for end in tokens::outside_angles(&clause, |it| is_punct(it, '+')).chain([clause.len()]) {
            traits.push(clause[start.min(end)..end].to_vec());
            start = end + 1;
        }
    }
    traits.retain(|it| {
        !is_punct(it.first(), '\'') && !MARKERS.iter().any(|name| is_word(it.last(), name))
    });
    match &traits[..] {
        // A path cannot hold `Item = T`.
        [only] if !only.is_empty() && !only.iter().any(|it| is_punct(Some(it), '=')) => {
            Some(tokens::stream(only))
        }
        _ => None,
    }
}

/// `stream` with `words` replaced, if it has any. An `impl` inside it has a `Self` of its own.
fn replaced(
    stream: TokenStream,
    words: &HashMap<String, Replacement>,
    has_self: bool,
) -> Option<TokenStream> {
    let found: Vec<TokenTree> = stream.into_iter().collect();
    let mut output: Vec<TokenTree> = Vec::new();
    let mut changed = false;
    let mut in_impl = false;
    for (at, token) in found.iter().enumerate() {
        let before = found[..at].last();
        let starts_item =
            at == 0 || is_punct(before, ';') || tokens::is_group(before, Delimiter::Brace);
        in_impl = (in_impl && !starts_item) || (starts_item && is_word(Some(token), "impl"));
        let new = match token {
            TokenTree::Group(group) => replaced(group.stream(), words, has_self && !in_impl)
                .map(|inner| tokens::one(tokens::regroup(group, inner))),
            TokenTree::Ident(word) if is_punct(before, '\'') => {
                words.get(&format!("'{word}")).map(|it| {
                    output.pop();
                    it.tokens.clone()
                })
            }
            TokenTree::Ident(word) if word == "Self" && !has_self => None,
            TokenTree::Ident(word) => replacement(word, &found, at, words),
            _ => None,
        };
        changed |= new.is_some();
        output.extend(new.unwrap_or_else(|| token.clone().into()));
    }
    changed.then(|| output.into_iter().collect())
}

/// What stands for `word`, which is at `at`, unless it is a member or the end of a path there.
fn replacement(
    word: &Ident,
    found: &[TokenTree],
    at: usize,
    words: &HashMap<String, Replacement>,
) -> Option<TokenStream> {
    let Replacement {
        tokens,
        bound,
        is_type,
    } = words.get(&word.to_string())?;
    let is_member =
        is_punct(found[..at].last(), '.') && !(at >= 2 && is_pair(found, at - 2, '.', '.'));
    if is_member || at >= 2 && is_pair(found, at - 2, ':', ':') {
        return None;
    }
    let item = found
        .get(at + 3)
        .map(TokenTree::to_string)
        .unwrap_or_default();
    let is_associated_type = is_capitalised(&item) && item.contains(char::is_lowercase);
    Some(match bound.as_ref().filter(|_| is_associated_type) {
        _ if !is_type || !is_pair(found, at + 1, ':', ':') => tokens.clone(),
        Some(bound) => quote!(<#tokens as #bound>),
        None => quote!(<#tokens>),
    })
}
