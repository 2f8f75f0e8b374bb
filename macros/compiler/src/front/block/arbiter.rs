//! Tags, links, requests and subsets.

use proc_macro2::{Delimiter, TokenTree};

use super::expression::Until;
use super::parser::{Parsed, Parser};
use crate::syntax::{
    Attribute, Body, HOST, Item, Request, RequestKind, State, Subset, Target, Transition, Trigger,
};

impl Parser<'_> {
    /// `tags`, `link`, `then` or `busy`.
    pub fn graph_item(&mut self, state: &mut State) -> Parsed<()> {
        if self.eat_word("tags") {
            let tags = self.names("a tag", "tags [Stand, Upright];")?;
            state.tags.extend(tags);
        } else if self.eat_word("busy") {
            const EXAMPLE: &str = "busy while body.is_animating();";
            self.keyword("while", EXAMPLE)?;
            state
                .busy
                .push((HOST, self.condition(Until::End, EXAMPLE)?));
        } else {
            let then = self.is_word("then");
            self.at += 1;
            state.transitions.push(self.link(then)?);
            while !then && self.eat_punct(',') && !self.is_punct(';') {
                state.transitions.push(self.link(false)?);
            }
        }
        self.semicolon()
    }

    fn link(&mut self, then: bool) -> Parsed<Item> {
        const EXAMPLE: &str = "link Standing, Repairing cost 2;";
        let path = self.path(EXAMPLE)?;
        let mut loc = path.loc.clone();
        let mut cost = 1.0;
        if self.eat_word("cost") {
            let written = self.loc();
            cost = self.number("a number", EXAMPLE)?;
            if cost <= 0.0 {
                loc = written;
            }
        }
        if self.is_word("if") || self.is_group(Delimiter::Brace) {
            self.error("a link has no guard and supplies no fields")
                .help("use `busy while`, a subset or a default; or write an ordinary transition");
            self.skip(Until::End);
        }
        Ok(Transition::new(Trigger::Link { cost, then }, Target::to(path), loc).into())
    }

    pub fn requests(&mut self, attrs: &[Attribute], body: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str = "requests { switch Stand; job Repair { priority: 2 } }";
        body.request_attrs.extend_from_slice(attrs);
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let (attrs, is_kept) = inner.configured_attributes();
            let kind = match inner.word().as_deref() {
                Some("switch") => RequestKind::Switch,
                Some("job") => RequestKind::Job,
                Some("action") => RequestKind::Action,
                Some("state") => RequestKind::State,
                _ => return inner.fail("`switch`, `job`, `action` or `state`", EXAMPLE),
            };
            inner.at += 1;
            let name = inner.name("the request's name", EXAMPLE)?;
            let mut request = Request {
                attrs,
                name,
                kind,
                priority: 0,
                duration: None,
                exit: None,
                urgent: false,
                cancels: Vec::new(),
            };
            if let Some(options) = inner.eat_group(Delimiter::Brace) {
                let _ = inner.inside(&options).request_options(&mut request);
            }
            body.requests.extend(is_kept.then_some(request));
            let _ = inner.eat_punct(',') || inner.eat_punct(';');
        }
        Ok(())
    }

    fn request_options(&mut self, request: &mut Request) -> Parsed<()> {
        const EXAMPLE: &str =
            "job Repair { priority: 2, duration: 3, exit: Stand, urgent, cancels: [Lie] }";
        const OPTIONS: [&str; 5] = ["priority", "duration", "exit", "urgent", "cancels"];
        while !self.is_done() {
            let option = self.name("an option", EXAMPLE)?;
            if option.text != "urgent" && OPTIONS.contains(&option.text.as_str()) {
                self.punct(':', EXAMPLE)?;
            }
            match option.text.as_str() {
                "priority" => request.priority = self.number("a whole number", EXAMPLE)?,
                "duration" => {
                    request.duration =
                        Some((self.number("a whole number of ticks", EXAMPLE)?, option.loc))
                }
                "exit" => request.exit = Some(self.name("a switch's name", EXAMPLE)?),
                "cancels" => request.cancels = self.names("a request's name", EXAMPLE)?,
                "urgent" => {
                    request.urgent =
                        !self.eat_punct(':') || self.eat_word("true") || !self.eat_word("false")
                }
                _ => {
                    let fix = format!("write it like this: `{EXAMPLE}`");
                    self.diags.unknown_name("option", &option, OPTIONS, fix);
                    self.skip(Until::Comma);
                }
            }
            self.separator(EXAMPLE)?;
        }
        Ok(())
    }

    pub fn subsets(&mut self, body: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str =
            "subsets { Canister without [Kneeling, tag Lie] while body.has_canister(); }";
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let (_, is_kept) = inner.configured_attributes();
            let name = inner.name("the subset's name", EXAMPLE)?;
            inner.keyword("without", EXAMPLE)?;
            let list = inner.group(Delimiter::Bracket, EXAMPLE)?;
            let mut states = Vec::new();
            let mut tags = Vec::new();
            inner.inside(&list).commas(EXAMPLE, |parser| {
                if matches!(parser.ahead(1), Some(TokenTree::Ident(_))) && parser.eat_word("tag") {
                    tags.push(parser.name("a tag", EXAMPLE)?);
                } else {
                    states.push(parser.path(EXAMPLE)?);
                }
                Ok(())
            })?;
            inner.keyword("while", EXAMPLE)?;
            let condition = inner.condition(Until::Comma, EXAMPLE)?;
            body.subsets.extend(is_kept.then_some(Subset {
                name,
                states,
                tags,
                condition,
                written_in: HOST,
            }));
            inner.separator(EXAMPLE)?;
        }
        Ok(())
    }
}
