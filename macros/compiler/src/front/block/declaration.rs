//! The items that belong to the machine as a whole.

use proc_macro2::Delimiter;

use super::expression::Until;
use super::parser::{Parsed, Parser};
use super::transition::nanoseconds_in;
use super::ty;
use crate::limits::CAPACITY;
use crate::source::Loc;
use crate::syntax::{
    Attribute, Body, Clock, Enum, Format, Include, MachineHook, MachineMoment, PayloadField,
    Variant,
};
use crate::tokens;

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
            "clock" => {
                let earlier = body.clock.replace(self.clock()?);
                earlier.map(|clock| clock.name.span().into())
            }
            "events" => self.enumeration(word, attrs, &mut body.events)?,
            "signals" => self.enumeration(word, attrs, &mut body.signals)?,
            "actions" => self.enumeration(word, attrs, &mut body.actions)?,
            "include" => body.include.replace(self.include()?).map(|other| other.loc),
            "on_enter" => return self.machine_hook(MachineMoment::Enter, body),
            "on_exit" => return self.machine_hook(MachineMoment::Exit, body),
            "on_transition" => return self.machine_hook(MachineMoment::Transition, body),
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

    fn machine_hook(&mut self, moment: MachineMoment, machine: &mut Body) -> Parsed<()> {
        let (count, example) = match moment {
            MachineMoment::Enter => (1, "on_enter(state) { .. }"),
            MachineMoment::Exit => (1, "on_exit(state) { .. }"),
            MachineMoment::Transition => (2, "on_transition(from, to) { .. }"),
        };
        let parentheses = self.group(Delimiter::Parenthesis, example)?;
        let args = self.hook_arguments(&parentheses, count, example);
        let body = self.rust_block(example)?;
        machine
            .machine_hooks
            .push(MachineHook { moment, args, body });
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
            let known = nanoseconds_in(&written.text);
            if known.is_none() {
                self.unknown_unit(&written.loc, &written.text);
            }
            unit = known.or(nanoseconds_in("ms"));
        }
        let _ = self.semicolon();
        Ok(Clock {
            name,
            type_name: ty::last_segment(&ty).unwrap_or_default(),
            ty,
            unit,
        })
    }

    /// Reads an enum into `slot`, and returns the place of the one that was there before.
    fn enumeration(
        &mut self,
        word: &str,
        attrs: Vec<Attribute>,
        slot: &mut Option<Enum>,
    ) -> Parsed<Option<Loc>> {
        let mut declared = Enum::new(self.last_loc());
        declared.attrs = attrs;
        declared.generics = self.generics()?;
        if word != "signals" && self.eat_punct('=') {
            let external = self.ty(&format!("{word} = path::Enum;"))?;
            declared.external_path = Some(ty::without_arguments(&external));
            declared.external = Some(external);
            let _ = self.semicolon();
        } else {
            let example = format!("{word} {{ Start, Hit(u32), Noise {{ at: Vec2 }} }}");
            let braces = self.group(Delimiter::Brace, &example)?;
            let _ = self.inside(&braces).commas(&example, |parser| {
                declared.variants.push(parser.variant(&example)?);
                Ok(())
            });
        }
        Ok(slot.replace(declared).map(|earlier| earlier.loc))
    }

    fn variant(&mut self, example: &str) -> Parsed<Variant> {
        let attrs = self.inner_attributes();
        let mut variant = Variant::unit(self.name("a name", example)?);
        variant.attrs = attrs;
        if let Some(group) = self.eat_payload() {
            for part in tokens::split_commas(&tokens::list(group.stream())) {
                let mut field = self.over(part);
                field.inner_attributes();
                let mut name = None;
                if group.delimiter() == Delimiter::Brace {
                    name = Some(field.ident("a field's name", example)?);
                    field.punct(':', example)?;
                }
                let ty = field.ty(example)?;
                variant.fields.push(PayloadField { name, ty });
            }
            variant.payload = tokens::one(group);
        }
        if self.is_punct('=') {
            variant.discriminant = tokens::stream(self.take(1));
            let value = self.expression(Until::Comma, "Start = 1")?;
            variant.discriminant.extend(value.tokens);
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

    fn limits(&mut self, body: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str = "limits { queue: 8, cascade: 64, actions: 32 }";
        let braces = self.group(Delimiter::Brace, EXAMPLE)?;
        let mut inner = self.inside(&braces);
        while !inner.is_done() {
            let name = inner.name("a limit", EXAMPLE)?;
            inner.punct(':', EXAMPLE)?;
            let loc = inner.loc();
            let value: usize = inner.number("a whole number", EXAMPLE)?;
            if !(1..=CAPACITY).contains(&value) {
                let message = format!("a limit is between 1 and {CAPACITY}");
                inner.diags.error(&loc, message);
            }
            let value = Some(value.clamp(1, CAPACITY));
            match name.text.as_str() {
                "queue" => body.limits.queue = value,
                "cascade" => body.limits.cascade = value,
                "actions" => body.limits.actions = value,
                _ => {
                    let known = ["queue", "cascade", "actions"];
                    let fix = "the limits are `queue`, `cascade` and `actions`";
                    inner.diags.unknown_name("limit", &name, known, fix);
                }
            }
            inner.separator(EXAMPLE)?;
        }
        Ok(())
    }
}
