//! The items that belong to the machine as a whole.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;

use super::expression::Until;
use super::parser::{Parsed, Parser};
use super::ty;
use crate::limits::CAPACITY;
use crate::source::Loc;
use crate::syntax::{
    Attribute, Body, Claim, Clock, Enum, Format, Function, HOST, Include, MachineHook,
    MachineMoment, PayloadField, Proof, Rate, Variant,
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
                let earlier = body.clock.replace(self.clock(&attrs)?);
                earlier.map(|clock| clock.name.span().into())
            }
            "error" => {
                let earlier = body.error.replace(self.ty("error BusError;")?);
                let _ = self.semicolon();
                earlier
                    .and_then(|ty| ty.into_iter().next())
                    .map(|first| first.span().into())
            }
            "events" => self.enumeration(word, attrs, &mut body.events)?,
            "signals" => self.enumeration(word, attrs, &mut body.signals)?,
            "actions" => self.enumeration(word, attrs, &mut body.actions)?,
            "include" => body.include.replace(self.include()?).map(|other| other.loc),
            "on_enter" => return self.machine_hook(MachineMoment::Enter, body),
            "on_exit" => return self.machine_hook(MachineMoment::Exit, body),
            "on_transition" => return self.machine_hook(MachineMoment::Transition, body),
            "expose" => return self.expose(body),
            "prove" => return self.proof(loc, body),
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
        machine.machine_hooks.push(MachineHook {
            moment,
            args,
            body,
            written_in: HOST,
        });
        Ok(())
    }

    fn proof(&mut self, loc: Loc, machine: &mut Body) -> Parsed<()> {
        const EXAMPLE: &str = "prove never is_in!(Go) && !is_in!(Down);";
        let claim: Claim = if self.eat_word("never") {
            Claim::Never(self.condition(Until::End, EXAMPLE)?)
        } else if self.eat_word("reachable") {
            Claim::Reachable(self.path("prove reachable Idle;")?)
        } else {
            return self.fail("`never` or `reachable`", EXAMPLE);
        };
        machine.proofs.push(Proof {
            claim,
            written_in: HOST,
            loc,
        });
        self.semicolon()
    }

    fn clock(&mut self, attrs: &[Attribute]) -> Parsed<Clock> {
        const EXAMPLE: &str = "clock dt: f32;";
        let name = self.ident("a name for the time step", EXAMPLE)?;
        self.punct(':', EXAMPLE)?;
        let ty = self.ty(EXAMPLE)?;
        let rate = if self.eat_word("in") {
            Some(self.rate()?)
        } else {
            None
        };
        let _ = self.semicolon();
        let carry_over = attrs.iter().find(|attr| attr.name == "carry_over");
        Ok(Clock {
            name,
            type_name: ty::last_segment(&ty).unwrap_or_default(),
            ty,
            rate,
            carry_over: carry_over.map(|attr| attr.loc.clone()),
        })
    }

    /// A unit, or a frequency.
    fn rate(&mut self) -> Parsed<Rate> {
        self.open_fragment();
        let loc = self.loc();
        let Some(written @ (TokenTree::Ident(_) | TokenTree::Literal(_))) = self.peek() else {
            return self.fail("a unit", "clock dt: u32 in ms;");
        };
        let written = written.to_string();
        self.at += 1;
        let rate = Rate::parse(&written);
        if rate.is_none() && written.starts_with(|c: char| c.is_ascii_digit()) {
            self.diags
                .error(&loc, format!("`{written}` is not the rate of a clock"))
                .help(
                    "write a frequency above zero, with no space: `32768hz`, `48khz` or `1.5mhz`",
                );
            self.skip(Until::End);
        } else if rate.is_none() {
            self.unknown_unit(&loc, &written);
        }
        Ok(rate.unwrap_or(Rate::MILLISECONDS))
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
                declared
                    .variants
                    .extend(parser.configured(|it, attrs| it.variant(attrs, &example))?);
                Ok(())
            });
        }
        for variant in &mut declared.variants {
            let lasts: Vec<Attribute> = variant
                .attrs
                .extract_if(.., |attr| {
                    attr.name == "lasts" && (word == "signals" || declared.attrs.is_empty())
                })
                .collect();
            match word {
                "signals" => {
                    variant.lasts = self.delay_in(&lasts, "lasts").map(|delay| (HOST, delay))
                }
                _ => self.check_attribute_places(&lasts, "signals"),
            }
        }
        Ok(slot.replace(declared).map(|earlier| earlier.loc))
    }

    fn variant(&mut self, attrs: Vec<Attribute>, example: &str) -> Parsed<Variant> {
        let mut variant = Variant::unit(self.name("a name", example)?);
        variant.attrs = attrs;
        if let Some(mut group) = self.eat_payload() {
            let written = tokens::list(group.stream());
            let mut kept = Vec::new();
            let mut has_cfg = false;
            for part in tokens::split_commas(&written) {
                let mut field = self.over(part);
                let (attrs, is_kept) = field.configured_attributes();
                has_cfg |= field.at > 2 * attrs.len();
                if !is_kept {
                    continue;
                }
                let rest = &part[field.at..];
                kept.push(quote!(#(#attrs)* #(#rest)*));
                let mut name = None;
                if group.delimiter() == Delimiter::Brace {
                    name = Some(field.ident("a field's name", example)?);
                    field.punct(':', example)?;
                }
                let ty = field.ty(example)?;
                variant.fields.push(PayloadField { name, ty });
            }
            if has_cfg {
                group = tokens::regroup(&group, quote!(#(#kept),*));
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
        let is_live = !reloadable && self.eat_word("live");
        let _ = self.semicolon();
        Ok(Include {
            is_live,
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
            let path = inner.expression(Until::Comma, EXAMPLE)?.tokens;
            body.functions.push((name, Function::Bound(path)));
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
            let limits = body.limits.each();
            let known = limits.each_ref().map(|(name, _)| *name);
            match limits.into_iter().find(|(known, _)| *known == name.text) {
                Some((_, limit)) => *limit = value,
                None => {
                    let fix =
                        "the limits are `queue`, `cascade`, `actions`, `deferred` and `stack`";
                    inner.diags.unknown_name("limit", &name, known, fix);
                }
            }
            inner.separator(EXAMPLE)?;
        }
        Ok(())
    }
}
