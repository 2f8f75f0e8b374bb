//! The items that belong to the machine as a whole.

use proc_macro2::{Delimiter, TokenTree};

use super::expression::Until;
use super::parser::{Parsed, Parser};
use super::transition::UNITS;
use crate::syntax::{
    Attribute, Body, Clock, Enum, Format, Include, MachineHook, MachineMoment, PayloadField,
    Variant,
};
use crate::{limits, tokens};

impl Parser<'_> {
    pub fn machine_item(
        &mut self,
        word: &str,
        attrs: Vec<Attribute>,
        body: &mut Body,
    ) -> Parsed<()> {
        let loc = self.loc();
        self.at += 1;
        let earlier = match word {
            "clock" => body
                .clock
                .replace(self.clock()?)
                .map(|clock| clock.name.span().into()),
            "events" => body
                .events
                .replace(self.enumeration(word, attrs)?)
                .map(|other| other.loc),
            "signals" => body
                .signals
                .replace(self.enumeration(word, attrs)?)
                .map(|other| other.loc),
            "actions" => body
                .actions
                .replace(self.enumeration(word, attrs)?)
                .map(|other| other.loc),
            "include" => body.include.replace(self.include()?).map(|other| other.loc),
            "on_enter" => {
                return self.machine_hook(MachineMoment::Enter, "on_enter(state) { .. }", body);
            }
            "on_exit" => {
                return self.machine_hook(MachineMoment::Exit, "on_exit(state) { .. }", body);
            }
            "on_transition" => {
                return self.machine_hook(
                    MachineMoment::Transition,
                    "on_transition(from, to) { .. }",
                    body,
                );
            }
            "functions" => return self.functions(body),
            "requests" => return self.requests(&attrs, body),
            "subsets" => return self.subsets(body),
            _ => return self.limits(body),
        };
        if let Some(earlier) = earlier {
            self.diags
                .error(&loc, format!("`{word}` is declared twice"))
                .related(&earlier, "it is first declared here")
                .help("keep one declaration");
            body.partial = true;
        }
        Ok(())
    }

    fn machine_hook(
        &mut self,
        moment: MachineMoment,
        example: &str,
        body: &mut Body,
    ) -> Parsed<()> {
        let parentheses = self.group(Delimiter::Parenthesis, example)?;
        let args = self.hook_arguments(
            &parentheses,
            1 + usize::from(moment == MachineMoment::Transition),
            example,
        );
        let block = self.rust_block(example)?;
        body.machine_hooks.push(MachineHook {
            moment,
            args,
            body: block,
        });
        Ok(())
    }

    fn clock(&mut self) -> Parsed<Clock> {
        const EXAMPLE: &str = "clock dt: f32;";
        let name = self.ident("a name for the time step", EXAMPLE)?;
        self.punct(':', EXAMPLE)?;
        let ty = self.ty(EXAMPLE)?;
        let mut unit = None;
        if self.eat_word("in") {
            let written = self.name("a unit", "clock dt: u32 in ms;")?;
            let known = UNITS.iter().find(|(name, _)| *name == written.text);
            if known.is_none() {
                self.unknown_unit(&written.loc, &written.text);
            }
            unit = Some(known.map_or(1_000_000, |&(_, nanos)| nanos));
        }
        let _ = self.semicolon();
        Ok(Clock { name, ty, unit })
    }

    fn enumeration(&mut self, word: &str, attrs: Vec<Attribute>) -> Parsed<Enum> {
        let example = format!("{word} {{ Start, Hit(u32), Noise {{ at: Vec2 }} }}");
        let mut declared = Enum {
            attrs,
            ..Enum::new(self.last_loc())
        };
        declared.generics = self.generics()?;
        if word != "signals" && self.eat_punct('=') {
            declared.external = Some(self.ty(&format!("{word} = path::Enum;"))?);
            let _ = self.semicolon();
            return Ok(declared);
        }
        let braces = self.group(Delimiter::Brace, &example)?;
        let variants = &mut declared.variants;
        let _ = self.inside(&braces).commas(&example, |parser| {
            variants.push(parser.variant(&example)?);
            Ok(())
        });
        Ok(declared)
    }

    fn variant(&mut self, example: &str) -> Parsed<Variant> {
        let attrs = self.inner_attributes();
        let mut variant = Variant {
            attrs,
            ..Variant::unit(self.name("a name", example)?)
        };
        if let Some(group) = self
            .eat_group(Delimiter::Parenthesis)
            .or_else(|| self.eat_group(Delimiter::Brace))
        {
            for part in tokens::split_commas(&tokens::list(group.stream())) {
                let mut field = self.over(part);
                field.inner_attributes();
                let mut name = None;
                if group.delimiter() == Delimiter::Brace {
                    name = Some(field.ident("a field's name", example)?);
                    field.punct(':', example)?;
                }
                variant.fields.push(PayloadField {
                    name,
                    ty: field.ty(example)?,
                });
            }
            variant.payload = TokenTree::from(group).into();
        }
        if self.is_punct('=') {
            variant.discriminant = tokens::stream(&self.scan(Until::Comma));
        }
        Ok(variant)
    }

    fn include(&mut self) -> Parsed<Include> {
        let format = if self.eat_word("xstate") {
            Format::XState
        } else {
            Format::Json
        };
        let loc = self.loc();
        let Some(path) = self.peek().and_then(tokens::string_value) else {
            return self.fail("a path in quotes", r#"include "machines/robot.json";"#);
        };
        self.at += 1;
        let reloadable = self.eat_word("reloadable");
        let _ = self.semicolon();
        Ok(Include {
            format,
            path,
            reloadable,
            text: None,
            loc,
        })
    }

    fn functions(&mut self, body: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str = "functions { distance = geometry::between; }";
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let name = inner.name("a function's name in the file", EXAMPLE)?;
            inner.punct('=', EXAMPLE)?;
            body.functions
                .push((name, inner.expression(Until::Comma, EXAMPLE)?.tokens));
            inner.separator(EXAMPLE)?;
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

    fn limits(&mut self, body: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str = "limits { queue: 8, cascade: 64, actions: 32 }";
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let name = inner.name("a limit", EXAMPLE)?;
            inner.punct(':', EXAMPLE)?;
            let loc = inner.loc();
            let value: usize = inner.number("a whole number", EXAMPLE)?;
            if !(1..=limits::CAPACITY).contains(&value) {
                inner.diags.error(
                    &loc,
                    format!("a limit is between 1 and {}", limits::CAPACITY),
                );
            }
            let value = Some(value.clamp(1, limits::CAPACITY));
            match name.text.as_str() {
                "queue" => body.limits.queue = value,
                "cascade" => body.limits.cascade = value,
                "actions" => body.limits.actions = value,
                other => inner.diags.unknown(
                    &name.loc,
                    "limit",
                    other,
                    ["queue", "cascade", "actions"],
                    "the limits are `queue`, `cascade` and `actions`",
                ),
            }
            inner.separator(EXAMPLE)?;
        }
        Ok(())
    }
}
