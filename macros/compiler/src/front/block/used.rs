//! The machine that a state names after its `=`.

use proc_macro2::Delimiter;

use super::expression::Until;
use super::parser::{Parsed, Parser};
use crate::syntax::UsedMachine;
use crate::tokens;

const EXAMPLE: &str = "state Fight = Combat(npc, 1.5);";

impl Parser<'_> {
    /// `path::Name::<GENERICS>(ARGUMENTS)`
    pub fn used_machine(&mut self) -> Parsed<UsedMachine> {
        self.open_fragment();
        let start = self.at;
        self.eat_pair(':', ':');
        let starts_segment = |parser: &Self| !tokens::is_punct(parser.ahead(3), '<');
        while self.word().is_some()
            && tokens::is_pair(&self.tokens, self.at + 1, ':', ':')
            && starts_segment(self)
        {
            self.at += 3;
        }
        if self.word().is_some_and(|word| word == "$crate") {
            return self.fail("a machine's name", EXAMPLE);
        }
        let name = self.ident("a machine's name", EXAMPLE)?;
        let path = tokens::stream(&self.tokens[start..self.at]);
        self.eat_pair(':', ':');
        let generics = self.angles("state Fight = Combat::<Orc>(npc);")?;
        let generics = tokens::split_commas(&generics)
            .into_iter()
            .map(tokens::stream)
            .collect();
        let parentheses = self.group(Delimiter::Parenthesis, EXAMPLE)?;
        let args = self
            .inside(&parentheses)
            .commas(EXAMPLE, |parser| parser.expression(Until::Comma, EXAMPLE))?;
        Ok(UsedMachine {
            path,
            name,
            generics,
            args,
        })
    }
}
