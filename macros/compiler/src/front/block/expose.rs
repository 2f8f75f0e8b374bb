//! `expose { fn .. }`: the functions that the block offers to its file.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::parser::{Parsed, Parser, Reported};
use crate::names::Name;
use crate::syntax::{Body, Exposed, ExposedArg, Function, Type};
use crate::tokens;

const EXAMPLE: &str = "expose { fn near(range: f32) -> bool { npc.distance() <= range } }";

impl Parser<'_> {
    pub(super) fn expose(&mut self, body: &mut Body) -> Parsed<()> {
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let (attrs, is_kept) = inner.configured_attributes();
            let function: Exposed = Exposed {
                attrs,
                ..inner.exposed()?
            };
            let named = (function.name.clone(), Function::Exposed(function));
            body.functions.extend(is_kept.then_some(named));
        }
        Ok(())
    }

    fn exposed(&mut self) -> Parsed<Exposed> {
        self.keyword("fn", EXAMPLE)?;
        let name: Name = self.name("a function's name", EXAMPLE)?;
        let parentheses = self.group(Delimiter::Parenthesis, EXAMPLE)?;
        let args: Vec<ExposedArg> = self
            .inside(&parentheses)
            .commas(EXAMPLE, Parser::exposed_arg)?;
        let mut result: Option<(TokenStream, Type)> = None;
        if self.eat_pair('-', '>') {
            let is_body = |it: &TokenTree| tokens::is_group(Some(it), Delimiter::Brace);
            let rest: &[TokenTree] = &self.tokens[self.at..];
            let length: usize = rest.iter().position(is_body).unwrap_or(rest.len());
            let loc = self.loc();
            let ty: TokenStream = tokens::stream(self.take(length));
            let Some(seen_as) = seen_as(&ty).filter(|it| *it != Type::Text) else {
                self.diags
                    .error(
                        &loc,
                        "an exposed function returns a number, a `bool` or nothing",
                    )
                    .help("write a primitive type, such as `i32`, `f32` or `bool`");
                return Err(Reported);
            };
            result = Some((ty, seen_as));
        }
        let body: TokenStream = self.group(Delimiter::Brace, EXAMPLE)?.stream();
        Ok(Exposed {
            attrs: Vec::new(),
            name,
            args,
            result,
            body,
        })
    }

    fn exposed_arg(&mut self) -> Parsed<ExposedArg> {
        let mutability: TokenStream = tokens::stream(self.take(self.is_word("mut").into()));
        let name = self.ident("an argument's name", EXAMPLE)?;
        self.punct(':', EXAMPLE)?;
        let loc = self.loc();
        let ty: TokenStream = self.ty(EXAMPLE)?;
        let Some(seen_as) = seen_as(&ty) else {
            self.diags
                .error(&loc, "an exposed function takes numbers, `bool`s and `&str`")
                .help("write a primitive type; the function sees the machine's parameters without being given them");
            return Err(Reported);
        };
        Ok(ExposedArg {
            mutability,
            name,
            ty,
            seen_as,
        })
    }
}

fn seen_as(ty: &TokenStream) -> Option<Type> {
    Type::of_rust(&tokens::text(ty))
}
