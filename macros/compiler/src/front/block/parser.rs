//! A position in a list of tokens, and the ways to move it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::names::Name;
use crate::source::Loc;
use crate::tokens;

/// An error has been reported, and the current item cannot be read further.
pub struct Reported;

pub type Parsed<T> = Result<T, Reported>;

pub struct Parser<'d> {
    pub tokens: Vec<TokenTree>,
    pub at: usize,
    /// The closing bracket, for errors at the end.
    end: Span,
    pub diags: &'d mut Diagnostics,
    pub machine: &'d mut Context,
}

/// What the parsers of one machine share.
#[derive(Default)]
pub struct Context {
    /// Whether it declares an error type, which makes `error` a keyword after `on`.
    pub has_error: bool,
    /// The predicates of `#[cfg]` that are not yet known to be true or false.
    pub unanswered: Vec<TokenStream>,
}

impl<'d> Parser<'d> {
    pub fn new(
        tokens: Vec<TokenTree>,
        end: Span,
        diags: &'d mut Diagnostics,
        machine: &'d mut Context,
    ) -> Self {
        Self {
            tokens,
            at: 0,
            end,
            diags,
            machine,
        }
    }

    /// A parser for what is in `group`.
    pub fn inside(&mut self, group: &Group) -> Parser<'_> {
        Parser::new(
            tokens::list(group.stream()),
            group.span_close(),
            self.diags,
            self.machine,
        )
    }

    /// A parser for some tokens that were split off.
    pub fn over(&mut self, part: &[TokenTree]) -> Parser<'_> {
        let end = part.last().map_or(self.span(), TokenTree::span);
        Parser::new(part.to_vec(), end, self.diags, self.machine)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn peek(&self) -> Option<&TokenTree> {
        self.tokens.get(self.at)
    }

    pub fn ahead(&self, by: usize) -> Option<&TokenTree> {
        self.tokens.get(self.at + by)
    }

    /// Moves past the next `count` tokens, and returns them.
    pub fn take(&mut self, count: usize) -> &[TokenTree] {
        self.at += count;
        &self.tokens[self.at - count..self.at]
    }

    /// Everything that is left.
    pub fn rest(&mut self) -> &[TokenTree] {
        self.take(self.tokens.len() - self.at)
    }

    pub fn span(&self) -> Span {
        self.peek().map_or(self.end, TokenTree::span)
    }

    pub fn loc(&self) -> Loc {
        self.span().into()
    }

    /// The token just read, or the closing bracket of the group just read.
    pub fn last_loc(&self) -> Loc {
        match self.at.checked_sub(1).map(|before| &self.tokens[before]) {
            Some(TokenTree::Group(group)) => group.span_close().into(),
            Some(token) => token.span().into(),
            None => self.loc(),
        }
    }

    /// Opens a `macro_rules!` fragment, such as a `$pat` or a `$vis`, whose inside we must read.
    pub fn open_fragment(&mut self) {
        while let Some(fragment) = self.eat_group(Delimiter::None) {
            self.at -= 1;
            self.tokens
                .splice(self.at..=self.at, tokens::list(fragment.stream()));
        }
    }

    pub fn word(&self) -> Option<String> {
        match self.peek() {
            Some(TokenTree::Ident(ident)) => Some(ident.to_string()),
            _ => None,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        tokens::is_word(self.peek(), word)
    }

    pub fn is_punct(&self, mark: char) -> bool {
        tokens::is_punct(self.peek(), mark)
    }

    pub fn is_pair(&self, first: char, second: char) -> bool {
        tokens::is_pair(&self.tokens, self.at, first, second)
    }

    pub fn is_group(&self, delimiter: Delimiter) -> bool {
        tokens::is_group(self.peek(), delimiter)
    }

    fn advance_if(&mut self, found: bool, by: usize) -> bool {
        self.at += if found { by } else { 0 };
        found
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.is_word(word), 1)
    }

    pub fn eat_punct(&mut self, mark: char) -> bool {
        self.advance_if(self.is_punct(mark), 1)
    }

    pub fn eat_pair(&mut self, first: char, second: char) -> bool {
        self.advance_if(self.is_pair(first, second), 2)
    }

    pub fn eat_group(&mut self, delimiter: Delimiter) -> Option<Group> {
        match self.peek() {
            Some(TokenTree::Group(group)) if group.delimiter() == delimiter => {
                let group = group.clone();
                self.at += 1;
                Some(group)
            }
            _ => None,
        }
    }

    /// The parentheses or braces after the name of a variant, if it has any.
    pub fn eat_payload(&mut self) -> Option<Group> {
        self.eat_group(Delimiter::Parenthesis)
            .or_else(|| self.eat_group(Delimiter::Brace))
    }

    /// Reports a mistake at the next token.
    pub fn error(&mut self, message: impl Into<String>) -> &mut Diagnostic {
        self.diags.error(&self.loc(), message)
    }

    /// Reports that `what` should come next.
    pub fn expected(&mut self, what: &str) -> &mut Diagnostic {
        let found = match self.peek() {
            None => {
                let message = format!("expected {what} after this");
                return self.diags.error(&self.last_loc(), message);
            }
            Some(TokenTree::Group(group)) => match group.delimiter() {
                Delimiter::Parenthesis => "(".to_owned(),
                Delimiter::Brace => "{".to_owned(),
                Delimiter::Bracket => "[".to_owned(),
                Delimiter::None => tokens::text(&group.stream()),
            },
            Some(token) => token.to_string(),
        };
        self.error(format!("expected {what}, found `{found}`"))
    }

    /// Gives up on the item, because `what` should come next, as in `example`.
    pub fn fail<T>(&mut self, what: &str, example: &str) -> Parsed<T> {
        self.expected(what)
            .help(format!("write it like this: `{example}`"));
        Err(Reported)
    }

    pub fn ident(&mut self, what: &str, example: &str) -> Parsed<Ident> {
        match self.peek() {
            Some(TokenTree::Ident(ident))
                if ident != "_" && !crate::names::is_keyword(&ident.to_string()) =>
            {
                let ident = ident.clone();
                self.at += 1;
                Ok(ident)
            }
            _ => self.fail(what, example),
        }
    }

    pub fn name(&mut self, what: &str, example: &str) -> Parsed<Name> {
        Ok(Name::of(&self.ident(what, example)?))
    }

    pub fn punct(&mut self, mark: char, example: &str) -> Parsed<()> {
        if self.eat_punct(mark) {
            Ok(())
        } else {
            self.fail(&format!("`{mark}`"), example)
        }
    }

    pub fn keyword(&mut self, word: &str, example: &str) -> Parsed<()> {
        if self.eat_word(word) {
            Ok(())
        } else {
            self.fail(&format!("`{word}`"), example)
        }
    }

    pub fn group(&mut self, delimiter: Delimiter, example: &str) -> Parsed<Group> {
        let what = match delimiter {
            Delimiter::Parenthesis => "`(`",
            Delimiter::Bracket => "`[`",
            _ => "`{`",
        };
        self.eat_group(delimiter)
            .map_or_else(|| self.fail(what, example), Ok)
    }

    /// The `;` that ends an item. A missing one is reported, and what follows is still read.
    pub fn semicolon(&mut self) -> Parsed<()> {
        if self.eat_punct(';') {
            return Ok(());
        }
        if self.is_punct(',') {
            self.expected("`;`")
                .help("each item of a machine ends with `;`");
            self.at += 1;
        } else if self.is_done() || self.starts_item() {
            self.diags
                .error(&self.last_loc(), "expected `;` after this")
                .help("each item of a machine ends with `;`");
        } else {
            self.expected("`;`");
            return Err(Reported);
        }
        Ok(())
    }

    /// `,`, `;` or the end.
    pub fn separator(&mut self, example: &str) -> Parsed<()> {
        if self.is_done() || self.eat_punct(',') {
            Ok(())
        } else {
            self.punct(';', example)
        }
    }

    /// Checks that nothing is left.
    pub fn finish(&mut self, example: &str) -> Parsed<()> {
        if self.is_done() {
            Ok(())
        } else {
            self.fail("nothing more", example)
        }
    }

    /// Reads items separated by commas up to the end.
    pub fn commas<T>(
        &mut self,
        example: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.is_done() {
            items.push(item(self)?);
            if self.is_punct(';') {
                self.expected("`,`")
                    .help(format!("write it like this: `{example}`"));
                self.at += 1;
            } else if !self.is_done() {
                self.punct(',', example)?;
            }
        }
        Ok(items)
    }

    /// A list of names in square brackets.
    pub fn names(&mut self, what: &str, example: &str) -> Parsed<Vec<Name>> {
        let group = self.group(Delimiter::Bracket, example)?;
        self.inside(&group)
            .commas(example, |parser| parser.name(what, example))
    }

    /// A number, perhaps negative, as it is written but for underscores.
    pub fn number<T: std::str::FromStr>(&mut self, what: &str, example: &str) -> Parsed<T> {
        self.open_fragment();
        let signs = usize::from(self.is_punct('-'));
        let number = match self.ahead(signs) {
            Some(TokenTree::Literal(literal)) => format!("{}{literal}", "-".repeat(signs))
                .replace('_', "")
                .parse()
                .ok(),
            _ => None,
        };
        self.advance_if(number.is_some(), signs + 1);
        number.map_or_else(|| self.fail(what, example), Ok)
    }
}
