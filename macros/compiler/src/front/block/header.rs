//! `VIS [parallel] machine Name<GENERICS>(PARAMS) where ..`

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::attribute::take_allowed;
use super::parser::{Parsed, Parser};
use crate::quote::format_ident;
use crate::syntax::{
    Body, GenericKind, GenericParam, Generics, Header, Kind, Machine, Param, Passing,
};
use crate::tokens::{self, is_punct, is_word};

const EXAMPLE: &str = "pub machine Name(world: &World) { .. }";

impl Parser<'_> {
    pub fn machine(&mut self) -> Parsed<Machine> {
        let first = self.at;
        let mut attrs = self.attributes();
        let allow = take_allowed(&mut attrs);
        self.open_fragment();
        let start = self.at;
        if self.eat_word("pub") {
            self.eat_group(Delimiter::Parenthesis);
        }
        let vis = tokens::stream(&self.tokens[start..self.at]);
        let parallel = self.eat_word("parallel");
        if !self.eat_word("machine") {
            self.expected("`machine`")
                .help(format!("write it like this: `{EXAMPLE}`"));
            // `struct Name`, `mashine Name` and a bare `Name` all still give the user's types.
            self.at += usize::from(matches!(self.ahead(1), Some(TokenTree::Ident(_))));
            if self.word().is_none() {
                return Err(super::parser::Reported);
            }
        }
        let name = self.ident("the machine's name", EXAMPLE)?;
        let mut generics = self.generics()?;
        let params = match self.eat_group(Delimiter::Parenthesis) {
            Some(group) => {
                let inner = tokens::list(group.stream());
                let parts = tokens::split_commas(&inner).into_iter().enumerate();
                parts
                    .filter_map(|(index, part)| self.over(part).param(index).ok())
                    .collect()
            }
            None => Vec::new(),
        };
        if self.eat_word("where") {
            let start = self.at;
            while !self.is_done() && !self.is_group(Delimiter::Brace) {
                self.at += 1;
            }
            generics.predicates = tokens::split_commas(&self.tokens[start..self.at])
                .into_iter()
                .map(tokens::stream)
                .collect();
        }
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut body = Body::new(name.span().into());
        let mut root = body.root.clone();
        root.kind = if parallel {
            Kind::Parallel
        } else {
            Kind::Plain
        };
        root.allow = allow;
        self.inside(&braces).items(&mut root, &mut body, true);
        body.root = root;
        let source = tokens::stream(&self.tokens[first..self.at]);
        Ok(Machine {
            header: Header {
                attrs,
                vis,
                name,
                generics,
                params,
                standalone: false,
                source,
            },
            body,
        })
    }

    /// `<..>`, if it comes next.
    pub fn generics(&mut self) -> Parsed<Generics> {
        if !self.eat_punct('<') {
            return Ok(Generics::default());
        }
        let (start, mut depth) = (self.at, 1);
        while depth > 0 {
            if self.is_done() {
                return self.fail("`>`", "machine Name<T: Trait>(..)");
            }
            depth += tokens::angle_step(&self.tokens, self.at);
            self.at += 1;
        }
        let inner = self.tokens[start..self.at - 1].to_vec();
        let params = tokens::split_commas(&inner)
            .into_iter()
            .map(|part| self.over(part).generic_param());
        Ok(Generics {
            params: params.collect::<Parsed<_>>()?,
            predicates: Vec::new(),
        })
    }

    fn generic_param(&mut self) -> Parsed<GenericParam> {
        self.open_fragment();
        let (kind, quote) = if self.eat_punct('\'') {
            (GenericKind::Lifetime, "'")
        } else if self.eat_word("const") {
            (GenericKind::Const, "")
        } else {
            (GenericKind::Type, "")
        };
        let name = self.name("a generic parameter", "<'a, T: Trait, const N: usize>")?;
        let argument =
            tokens::stream(&self.tokens[usize::from(kind == GenericKind::Const)..self.at]);
        let mut depth = 0;
        while !self.is_done() && (depth > 0 || !self.is_punct('=')) {
            depth += tokens::angle_step(&self.tokens, self.at);
            self.at += 1;
        }
        let declaration = tokens::stream(&self.tokens[..self.at]);
        Ok(GenericParam {
            kind,
            name: format!("{quote}{}", name.rust),
            argument,
            declaration,
            default: tokens::stream(self.rest()),
        })
    }

    fn param(&mut self, index: usize) -> Parsed<Param> {
        let each = self.attributes().iter().any(|attr| attr.name == "each");
        let start = self.at;
        while !self.is_done() && !self.is_punct(':') {
            self.at += 1;
            while self.eat_pair(':', ':') {}
        }
        let pattern = self.tokens[start..self.at].to_vec();
        if pattern.is_empty() || !self.eat_punct(':') || self.is_done() {
            return self.fail("a parameter's name and type", "world: &World");
        }
        self.open_fragment();
        let ty = self.rest().to_vec();
        let passing = if is_punct(ty.first(), '&') {
            let fragment = tokens::is_group(ty.get(1), Delimiter::None) && ty.len() > 2;
            let after = if is_punct(ty.get(1), '\'') {
                3
            } else {
                1 + usize::from(fragment)
            }
            .min(ty.len());
            if is_word(ty.get(after), "mut") {
                Passing::Mutable(tokens::stream(&ty[after + 1..]))
            } else {
                Passing::Shared(tokens::stream(&ty[after..]))
            }
        } else {
            Passing::Value
        };
        let (name, pattern): (Ident, Option<TokenStream>) = match &pattern[..] {
            [TokenTree::Ident(name)] if name != "_" => (name.clone(), None),
            [mutable, TokenTree::Ident(name)] if is_word(Some(mutable), "mut") => {
                (name.clone(), Some(tokens::stream(&pattern)))
            }
            _ => (
                format_ident!("argument{index}"),
                Some(tokens::stream(&pattern)),
            ),
        };
        Ok(Param {
            name,
            pattern,
            ty: tokens::stream(&ty),
            passing,
            each,
        })
    }
}
