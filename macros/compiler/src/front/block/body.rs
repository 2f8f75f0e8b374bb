//! The items between the braces of a machine or a state.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::attribute::take_checks;
use super::expression::Until;
use super::parser::{Parsed, Parser, Reported};
use crate::names::{Name, is_capitalised};
use crate::syntax::{Attribute, Body, Effect, Field, HOST, Hook, Kind, Moment, State, Used};
use crate::tokens;

const STATE_ITEMS: [&str; 23] = [
    "state",
    "initial",
    "parallel",
    "final",
    "enter",
    "exit",
    "tick",
    "suspend",
    "resume",
    "when",
    "on",
    "after",
    "every",
    "defer",
    "always",
    "decide",
    "use",
    "tags",
    "link",
    "then",
    "busy",
    "condition",
    "template",
];
const MACHINE_ITEMS: [&str; 13] = [
    "clock",
    "error",
    "events",
    "signals",
    "actions",
    "on_enter",
    "on_exit",
    "on_transition",
    "include",
    "functions",
    "requests",
    "subsets",
    "limits",
];

/// These start items too. They are in neither list above, since they may well be names in a guard.
const OTHER_ITEMS: [&str; 3] = ["expose", "prove", "invariant"];

/// Whether an item can start with `word`.
pub fn is_item(word: &str) -> bool {
    STATE_ITEMS.contains(&word) || MACHINE_ITEMS.contains(&word)
}

/// Whether `tokens` start with an item.
pub fn starts_item(tokens: &[TokenTree]) -> bool {
    match tokens.first() {
        Some(TokenTree::Ident(word)) => {
            starts_field(tokens)
                || is_item(&word.to_string()) && !tokens::is_pair(tokens, 1, ':', ':')
        }
        first => tokens::is_punct(first, '#'),
    }
}

/// Whether `tokens` start with a name and a single `:`.
fn starts_field(tokens: &[TokenTree]) -> bool {
    matches!(tokens.first(), Some(TokenTree::Ident(_)))
        && tokens::is_punct(tokens.get(1), ':')
        && !tokens::is_pair(tokens, 1, ':', ':')
}

impl Parser<'_> {
    /// Whether the next token starts an item.
    pub fn starts_item(&self) -> bool {
        starts_item(&self.tokens[self.at..])
    }

    /// Reads every item into `state`, or into `body` if it is the machine's.
    pub fn items(&mut self, state: &mut State, body: &mut Body, is_root: bool) {
        while !self.is_done() {
            if self.eat_punct(';') {
                continue;
            }
            let start = self.at;
            if self.item(state, body, is_root).is_err() {
                body.partial = true;
                self.at = self.at.max(start + 1);
                while !self.is_done() && !self.is_punct(';') && !self.resumes() {
                    self.at += 1;
                }
            }
        }
    }

    /// Whether reading can go on here after an error.
    fn resumes(&self) -> bool {
        tokens::is_group(self.tokens.get(self.at - 1), Delimiter::Brace) && self.starts_item()
    }

    /// Whether the items that follow declare an error type. They are not read yet.
    pub fn declares_error(&mut self) -> bool {
        while !self.is_done() {
            let before = self.tokens[..self.at].last();
            if before.is_none()
                || tokens::is_punct(before, ';')
                || tokens::is_group(before, Delimiter::Brace)
            {
                let (_, is_kept) = self.configured_attributes();
                if is_kept && self.is_word("error") && !starts_field(&self.tokens[self.at..]) {
                    return true;
                }
            }
            self.at += 1;
        }
        false
    }

    /// An item that a `#[cfg]` leaves out is read too, and then dropped.
    fn item(&mut self, state: &mut State, body: &mut Body, is_root: bool) -> Parsed<()> {
        match self.configured_attributes() {
            (attrs, true) => self.item_with(attrs, state, body, is_root),
            (attrs, false) => {
                self.item_with(attrs, &mut State::default(), &mut Body::default(), is_root)
            }
        }
    }

    fn item_with(
        &mut self,
        attrs: Vec<Attribute>,
        state: &mut State,
        body: &mut Body,
        is_root: bool,
    ) -> Parsed<()> {
        if self.is_word("pub") {
            self.error("only the machine takes `pub`")
                .help("remove it: states and fields share the machine's visibility");
            self.at += 1;
            self.eat_group(Delimiter::Parenthesis);
        }
        if starts_field(&self.tokens[self.at..]) {
            return self.field(attrs, state);
        }
        let word = self.word().unwrap_or_default();
        self.check_attribute_places(&attrs, &word);
        if let Some(&(_, moment)) = Moment::ALL.iter().find(|(keyword, _)| *keyword == word) {
            return self.hook(moment, &attrs, state);
        }
        match word.as_str() {
            "initial" if tokens::is_pair(&self.tokens, self.at + 1, '=', '>') => {
                self.transition(&attrs, |item| state.transitions.push(item))?
            }
            "state" | "initial" | "parallel" | "final" => {
                state.children.push(self.state(attrs, body)?)
            }

            "when" | "on" | "after" | "every" | "defer" | "always" | "decide" | "use" => {
                self.transition(&attrs, |item| state.transitions.push(item))?
            }
            "tags" | "link" | "then" | "busy" => self.graph_item(state)?,
            "condition" => {
                const EXAMPLE: &str = "condition low_hp = npc.hp < 20;";
                let name = self.definition(EXAMPLE)?;
                body.conditions
                    .push((name, self.condition(Until::End, EXAMPLE)?));
                self.semicolon()?;
            }
            "template" => {
                let name = self.definition("template flee = when low_hp => Flee;")?;
                let attrs = [attrs, self.attributes()].concat();
                self.transition(&attrs, |item| body.templates.push((name, item)))?;
            }
            "invariant" => {
                self.at += 1;
                let test = self.expression(Until::End, "invariant *ammo <= 30;")?;
                state
                    .hooks
                    .push(Hook::new(Moment::Invariant, Effect::Run(test)));
                self.semicolon()?;
            }
            _ if matches!(word.as_str(), "expose" | "prove")
                || MACHINE_ITEMS.contains(&word.as_str()) =>
            {
                if !is_root {
                    self.error(format!("`{word}` belongs to the machine, not to a state"))
                        .help("move it out of this state, to the machine's own braces");
                }
                self.machine_item(&word, attrs, body)?;
            }
            _ => return self.unknown_item(&word, state, body, is_root),
        }
        Ok(())
    }

    fn unknown_item(
        &mut self,
        word: &str,
        state: &mut State,
        body: &mut Body,
        is_root: bool,
    ) -> Parsed<()> {
        let known = STATE_ITEMS
            .into_iter()
            .chain(MACHINE_ITEMS)
            .chain(OTHER_ITEMS);
        let meant = if word == "entry" {
            Some("enter")
        } else {
            crate::diagnostic::nearest(word, known)
        };
        let bare_state = is_capitalised(word) && tokens::is_group(self.ahead(1), Delimiter::Brace);
        let is_assigned =
            !word.is_empty() && meant.is_none() && tokens::is_punct(self.ahead(1), '=');
        let span = self.span();
        let error = self.expected("a state, field, hook or transition");
        // Read on as if the fix had been made, so that this is the only error.
        if bare_state {
            error.help(format!(
                "a state starts with `state`: `state {word} {{ .. }}`"
            ));
            self.tokens
                .insert(self.at, Ident::new("state", span).into());
        } else if is_assigned {
            error.help(format!("a field has a type: `{word}: Type = default;`"));
            return Err(Reported);
        } else if word == "let" {
            error.help("a field has no `let`: `name: Type = default;`");
            self.at += 1;
            self.eat_word("mut");
            if !starts_field(&self.tokens[self.at..]) {
                return Err(Reported);
            }
        } else if let Some(meant) = meant {
            error.help(format!("did you mean `{meant}`?"));
            self.tokens[self.at] = Ident::new(meant, span).into();
        } else {
            error.help(match word {
                "if" => "a transition starts with `when`: `when CONDITION => Target;`",
                "fn" | "struct" | "enum" | "impl" | "const" => "Rust items go outside the machine",
                _ => "Rust code goes in a hook: `enter { .. }`, `exit { .. }` or `tick { .. }`",
            });
            return Err(Reported);
        }
        self.item(state, body, is_root)
    }

    /// `keyword name =`
    fn definition(&mut self, example: &str) -> Parsed<Name> {
        self.at += 1;
        let name = self.name("a name", example)?;
        self.punct('=', example)?;
        Ok(name)
    }

    fn field(&mut self, attrs: Vec<Attribute>, state: &mut State) -> Parsed<()> {
        const EXAMPLE: &str = "count: u32 = 0;";
        let name = self.ident("a field's name", EXAMPLE)?;
        self.at += 1;
        let ty = self.ty(EXAMPLE)?;
        let default = if self.eat_punct('=') {
            Some(self.expression(Until::Comma, EXAMPLE)?)
        } else {
            None
        };
        state.fields.push(Field {
            attrs,
            name,
            variable: None,
            is_scalar: super::ty::is_scalar(&ty),
            ty,
            default,
            written_in: HOST,
        });
        self.semicolon()
    }

    fn state(&mut self, mut attrs: Vec<Attribute>, body: &mut Body) -> Parsed<State> {
        const EXAMPLE: &str = "state Idle { .. }";
        let mut initial = None;
        let mut kind = Kind::Plain;
        loop {
            let loc = self.loc();
            let before = kind;
            if self.eat_word("initial") {
                initial = Some(loc);
                continue;
            } else if self.eat_word("parallel") {
                kind = Kind::Parallel;
            } else if self.eat_word("final") {
                kind = Kind::Final;
            } else {
                break;
            }
            if before != Kind::Plain {
                self.diags
                    .error(&loc, "a state is `parallel` or `final`, not both")
                    .help("remove one of the two");
                kind = before;
            }
        }
        if !self.eat_word("state") {
            self.expected("`state`")
                .help("write it like this: `final state Done {}`");
            if self.word().is_none() {
                return Err(Reported);
            }
        }
        let mut state = State::new(self.name("the state's name", EXAMPLE)?);
        take_checks(&mut attrs, &mut state);
        state.attrs = attrs;
        state.initial = initial;
        state.kind = kind;
        if self.eat_punct('=') {
            state.used = self.used_machine().ok().map(Used::Machine);
            if state.used.is_none() {
                body.partial = true;
                body.lacks_a_use = true;
                self.skip(Until::Brace);
            }
        }
        if self.is_group(Delimiter::Parenthesis) {
            self.expected("`{`")
                .help("a state's data are its fields: `state Attack { enemy: EnemyId; }`");
            self.at += 1;
            if !self.is_group(Delimiter::Brace) {
                return Ok(state);
            }
        }
        if let Some(braces) = self.eat_group(Delimiter::Brace) {
            self.inside(&braces).items(&mut state, body, false);
        } else if !self.eat_punct(';') {
            self.expected("`{`")
                .help(format!("write it like this: `{EXAMPLE}`"));
            self.eat_punct(',');
        }
        Ok(state)
    }

    fn hook(&mut self, moment: Moment, attrs: &[Attribute], state: &mut State) -> Parsed<()> {
        let keyword = self.word().unwrap_or_default();
        self.at += 1;
        let mut argument = None;
        if let Some(group) = self.eat_group(Delimiter::Parenthesis) {
            let name = if moment.is_arrival() { "from" } else { "next" };
            let example = &format!("{keyword}({name}) {{ .. }}");
            if moment != Moment::Tick
                && !tokens::list(group.stream())
                    .iter()
                    .any(|it| tokens::is_punct(Some(it), ':'))
                || moment == Moment::Exit
            {
                argument = self.hook_arguments(&group, 1, example).pop();
            } else {
                let message = format!("`{keyword}` takes no parameters of its own");
                let fix = format!(
                    "write `{keyword} {{ .. }}`: a hook sees the parameters and fields by name"
                );
                self.diags.error(&group.span().into(), message).help(fix);
            }
        }
        let is_list = self.is_group(Delimiter::Bracket);
        let effects = self.effects(&format!("{keyword} {{ .. }}"))?;
        state.hooks.extend(effects.into_iter().map(|effect| Hook {
            argument: argument.clone(),
            is_eager: moment == Moment::Tick && attrs.iter().any(|attr| attr.name == "eager"),
            ..Hook::new(moment, effect)
        }));
        if is_list { self.semicolon() } else { Ok(()) }
    }

    /// Exactly `count` names, made up if they are missing.
    pub fn hook_arguments(
        &mut self,
        group: &Group,
        count: usize,
        example: &str,
    ) -> Vec<TokenStream> {
        let inner = tokens::list(group.stream());
        let mut args: Vec<TokenStream> = tokens::split_commas(&inner)
            .into_iter()
            .map(tokens::stream)
            .collect();
        if args.len() != count {
            let names = if count == 1 { "one name" } else { "two names" };
            self.diags
                .error(&group.span().into(), format!("this hook takes {names}"))
                .help(format!("write it like this: `{example}`"));
        }
        args.resize(count, quote!(_));
        args
    }
}
