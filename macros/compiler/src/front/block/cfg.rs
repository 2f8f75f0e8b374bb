//! `#[cfg]` on the parts of a machine.
//!
//! The parser knows only `#[cfg(true)]` and `#[cfg(false)]`, and lists every other predicate. Whoever
//! can learn the answer writes it into the tokens with [`answer`], and has them read again.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::parser::{Parsed, Parser};
use crate::syntax::Attribute;
use crate::tokens;

impl Parser<'_> {
    /// The attributes of a part of a machine less its `#[cfg]`s, and whether those keep the part.
    pub fn configured_attributes(&mut self) -> (Vec<Attribute>, bool) {
        let mut attrs = self.attributes();
        let mut is_kept = true;
        for attr in attrs.extract_if(.., |attr| attr.name == "cfg") {
            let Some(predicate) = predicate(&attr) else {
                self.diags
                    .error(&attr.loc, "`cfg` takes one predicate")
                    .help("write it like this: `#[cfg(feature = \"radio\")]`");
                continue;
            };
            match tokens::lone_name(&predicate) {
                Some(word) if word == "true" => {}
                Some(word) if word == "false" => is_kept = false,
                _ => self.machine.unanswered.push(predicate),
            }
        }
        (attrs, is_kept)
    }

    /// What `part` reads after any attributes, unless a `#[cfg]` leaves it out.
    pub fn configured<T>(
        &mut self,
        part: impl FnOnce(&mut Self, Vec<Attribute>) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let (attrs, is_kept) = self.configured_attributes();
        Ok(Some(part(self, attrs)?).filter(|_| is_kept))
    }

    /// The same for each item of a list with commas.
    pub fn configured_list<T>(
        &mut self,
        example: &str,
        mut part: impl FnMut(&mut Self, Vec<Attribute>) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let parts = self.commas(example, |parser| parser.configured(&mut part))?;
        Ok(parts.into_iter().flatten().collect())
    }
}

fn predicate(attr: &Attribute) -> Option<TokenStream> {
    match &attr.arguments()[..] {
        [only] if attr.name == "cfg" && !only.name.is_empty() => Some(only.meta.clone()),
        _ => None,
    }
}

/// `stream` with `holds` in place of the predicate of each `#[cfg]` that asks `question`.
pub fn answer(stream: TokenStream, question: &TokenStream, holds: bool) -> TokenStream {
    answered(stream.clone(), &tokens::text(question), holds).unwrap_or(stream)
}

/// The same, or `None` if nothing asks it: a group that is rebuilt loses its brackets' spans.
fn answered(stream: TokenStream, question: &str, holds: bool) -> Option<TokenStream> {
    let mut found: Vec<TokenTree> = stream.into_iter().collect();
    let mut changed = false;
    for at in 0..found.len() {
        let TokenTree::Group(group) = &found[at] else {
            continue;
        };
        let asks = group.delimiter() == Delimiter::Bracket
            && tokens::is_punct(found[..at].last(), '#')
            && {
                let attr = Attribute::new(&tokens::list(group.stream()), group.span().into());
                predicate(&attr).is_some_and(|it| tokens::text(&it) == question)
            };
        let inner = match asks {
            true => Some(quote!(cfg(#holds))),
            false => answered(group.stream(), question, holds),
        };
        if let Some(inner) = inner {
            found[at] = tokens::regroup(group, inner).into();
            changed = true;
        }
    }
    changed.then(|| found.into_iter().collect())
}
