//! `VIS [const] [async] [parallel] machine Name<GENERICS>(PARAMS) where ..`

use proc_macro2::{Delimiter, TokenTree};
use quote::format_ident;

use super::attribute::take_checks;
use super::parser::{Context, Parsed, Parser, Reported};
use super::ty;
use crate::diagnostic::Diagnostics;
use crate::syntax::{
    Body, GenericKind, GenericParam, Generics, Header, Kind, Machine, Param, Passing,
};
use crate::tokens::{self, is_group, is_punct, is_word, outside_angles};

const EXAMPLE: &str = "pub machine Name(world: &World) { .. }";

impl Parser<'_> {
    pub fn machine(&mut self) -> Parsed<Machine> {
        let first = self.at;
        let mut attrs = self.attributes();

        self.open_fragment();
        let start = self.at;
        if self.eat_word("pub") {
            self.eat_group(Delimiter::Parenthesis);
        }
        let vis = tokens::stream(&self.tokens[start..self.at]);
        let mut marks = Vec::new();
        while let Some(mark) = ["const", "async", "parallel"]
            .into_iter()
            .find(|it| self.eat_word(it))
        {
            marks.push(mark);
        }
        if !self.eat_word("machine") {
            self.expected("`machine`")
                .help(format!("write it like this: `{EXAMPLE}`"));
            // `struct Name`, `mashine Name` and a bare `Name` all still give the user's types.
            self.at += usize::from(matches!(self.ahead(1), Some(TokenTree::Ident(_))));
            if self.word().is_none() {
                return Err(Reported);
            }
        }
        let name = self.ident("the machine's name", EXAMPLE)?;
        let mut generics = self.generics()?;
        let params_at = self
            .is_group(Delimiter::Parenthesis)
            .then_some(self.at - first);
        let params = self.params();
        if self.eat_word("where") {
            let clause = self.before(|token| is_group(token, Delimiter::Brace));
            let predicates = tokens::split_commas(clause).into_iter();
            generics.predicates = predicates.map(tokens::stream).collect();
        }
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut body = Body::new(name.span().into());
        let mut root = body.root.clone();
        if marks.contains(&"parallel") {
            root.kind = Kind::Parallel;
        }
        take_checks(&mut attrs, &mut root);
        let mut ahead = Context::default();
        let items = tokens::list(braces.stream());
        self.machine.has_error = Parser::new(
            items,
            braces.span(),
            &mut Diagnostics::default(),
            &mut ahead,
        )
        .declares_error();
        self.inside(&braces).items(&mut root, &mut body, true);
        body.unanswered = std::mem::take(&mut self.machine.unanswered);
        body.root = root;
        let header = Header {
            attrs,
            vis,
            name,
            generics,
            is_async: marks.contains(&"async"),
            is_const: marks.contains(&"const"),
            params,
            standalone: false,
            is_used: false,
            source: tokens::stream(&self.tokens[first..self.at]),
            params_at,
        };
        Ok(Machine { header, body })
    }

    /// Moves to the first token outside angle brackets that `ends`, and returns those before it.
    fn before(&mut self, ends: impl Fn(Option<&TokenTree>) -> bool) -> &[TokenTree] {
        let rest = &self.tokens[self.at..];
        let length = outside_angles(rest, ends).next().unwrap_or(rest.len());
        self.take(length)
    }

    /// `<..>`, if it comes next.
    pub fn generics(&mut self) -> Parsed<Generics> {
        let mut generics = Generics::default();
        let inner = self.angles("machine Name<T: Trait>(..)")?;
        for part in tokens::split_commas(&inner) {
            generics.params.push(self.over(part).generic_param()?);
        }
        Ok(generics)
    }

    /// What stands in `<..>`, if that comes next.
    pub fn angles(&mut self, example: &str) -> Parsed<Vec<TokenTree>> {
        if !self.eat_punct('<') {
            return Ok(Vec::new());
        }
        let start = self.at;
        loop {
            self.before(|token| is_punct(token, '>'));
            if !self.eat_punct('>') {
                return self.fail("`>`", example);
            }
            if !tokens::is_pair(&self.tokens, self.at - 2, '-', '>') {
                break;
            }
        }
        Ok(self.tokens[start..self.at - 1].to_vec())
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
        let argument = &self.tokens[usize::from(kind == GenericKind::Const)..self.at];
        let argument = tokens::stream(argument);
        self.before(|token| is_punct(token, '='));
        Ok(GenericParam {
            kind,
            name: format!("{quote}{name}"),
            argument,
            declaration: tokens::stream(&self.tokens[..self.at]),
            default: tokens::stream(self.rest()),
        })
    }

    /// The parameters, less those with a mistake.
    fn params(&mut self) -> Vec<Param> {
        let Some(parentheses) = self.eat_group(Delimiter::Parenthesis) else {
            return Vec::new();
        };
        let inner = tokens::list(parentheses.stream());
        let parts = tokens::split_commas(&inner).into_iter().enumerate();
        parts
            .filter_map(|(index, part)| self.over(part).param(index).ok())
            .collect()
    }

    fn param(&mut self, index: usize) -> Parsed<Param> {
        let each = self.attributes().iter().any(|attr| attr.name == "each");
        let start = self.at;
        while !self.is_done() && !self.is_punct(':') {
            self.at += 1;
            while self.eat_pair(':', ':') {}
        }
        let written = self.tokens[start..self.at].to_vec();
        if written.is_empty() || !self.eat_punct(':') || self.is_done() {
            return self.fail("a parameter's name and type", "world: &World");
        }
        let pattern = Some(tokens::stream(&written));
        let (name, pattern) = match &written[..] {
            [TokenTree::Ident(name)] if name != "_" => (name.clone(), None),
            [first, TokenTree::Ident(name)] if is_word(Some(first), "mut") => {
                (name.clone(), pattern)
            }
            _ => (format_ident!("argument{index}"), pattern),
        };
        self.open_fragment();
        let ty = tokens::stream(self.rest());
        let passing = ty::passing(&ty);
        let referent_is_unsized = match &passing {
            Passing::Shared(referent) | Passing::Mutable(referent) => ty::is_unsized(referent),
            Passing::Value => false,
        };
        Ok(Param {
            name,
            pattern,
            ty,
            passing,
            referent_is_unsized,
            each,
        })
    }
}
