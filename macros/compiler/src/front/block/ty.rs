//! Types, and the facts about them that later stages need.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser as _};
use syn::{Token, Type};

use super::parser::{Parsed, Parser};
use crate::syntax::Passing;
use crate::tokens::{self, follows_operand, is_punct, is_word};

const SCALARS: [&str; 14] = [
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64",
    "usize",
];

impl Parser<'_> {
    /// A type, up to `=`, `,`, `;`, `in` or the next item.
    pub fn ty(&mut self, example: &str) -> Parsed<TokenStream> {
        let rest = &self.tokens[self.at..];
        let ends = |&(at, is_nested): &(usize, bool)| {
            let token = rest.get(at);
            let is_arrow = at >= 2 && tokens::is_pair(rest, at - 2, '-', '>');
            let is_whole =
                || follows_operand(rest, at) || is_punct(rest[..at].last(), '>') && !is_arrow;
            let is_mark = is_punct(token, '=') || is_punct(token, ',') || is_word(token, "in");
            is_punct(token, ';')
                || !is_nested && (is_mark || is_whole() && super::body::starts_item(&rest[at..]))
        };
        let end = tokens::in_angles(rest).find(ends);
        match end.map_or(rest.len(), |(at, _)| at) {
            0 => self.fail("a type", example),
            length => Ok(tokens::stream(self.take(length))),
        }
    }
}

/// `ty` as syn reads it, without the parentheses or the `macro_rules!` fragment around it.
fn parsed(ty: &TokenStream) -> Option<Type> {
    let mut ty = tokens::parse(ty, Type::parse)?;
    loop {
        ty = match ty {
            Type::Group(group) => *group.elem,
            Type::Paren(paren) => *paren.elem,
            bare => return Some(bare),
        };
    }
}

/// The last segment of a type that is a path, unless it has generic arguments.
pub fn last_segment(ty: &TokenStream) -> Option<String> {
    let Type::Path(ty) = parsed(ty)? else {
        return None;
    };
    let last = ty.path.segments.last()?;
    last.arguments.is_none().then(|| last.ident.to_string())
}

/// Whether `ty` is `bool`, `char` or a number of at most 64 bits.
pub fn is_scalar(ty: &TokenStream) -> bool {
    tokens::lone_name(ty).is_some_and(|name| SCALARS.iter().any(|scalar| name == scalar))
}

/// Whether `ty` is `str`, a slice or a trait object.
pub fn is_unsized(ty: &TokenStream) -> bool {
    match parsed(ty) {
        Some(Type::Slice(_) | Type::TraitObject(_)) => true,
        Some(Type::Path(ty)) => ty.path.is_ident("str"),
        _ => false,
    }
}

/// How a parameter of type `ty` is passed. The referent is left unparsed, so it may be of any size.
pub fn passing(ty: &TokenStream) -> Passing {
    let reference = |input: ParseStream<'_>| {
        input.parse::<Token![&]>()?;
        input.parse::<Option<syn::Lifetime>>()?;
        Ok(match input.parse::<Option<Token![mut]>>()? {
            Some(_) => Passing::Mutable(input.parse()?),
            None => Passing::Shared(input.parse()?),
        })
    };
    reference.parse2(ty.clone()).unwrap_or(Passing::Value)
}

/// The path of `ty` before its generic arguments, which are left unparsed.
pub fn without_arguments(ty: &TokenStream) -> TokenStream {
    let path = |input: ParseStream<'_>| {
        let path = syn::Path::parse_mod_style(input)?;
        input.parse::<TokenStream>()?;
        Ok(path.into_token_stream())
    };
    path.parse2(ty.clone()).unwrap_or_else(|_| ty.clone())
}
