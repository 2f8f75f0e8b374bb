//! What a file's accessors and functions refer to.

use proc_macro2::{Ident, Span};
use quote::format_ident;

use super::declaration::EnumKind;
use super::{Resolver, Scope};
use crate::model::{Operand, OperandKind, Origin, OriginKind, generated};
use crate::names::{self, Name};
use crate::source::Loc;
use crate::syntax::{self, Constant, Passing, Segment, Trigger};

type Steps = [(Segment, Loc)];

/// The text of the first step, if it is a name or a number.
fn head(steps: &Steps) -> Option<(String, &Loc)> {
    match steps.first()? {
        (Segment::Field(name), loc) => Some((name.clone(), loc)),
        (Segment::Index(index), loc) => Some((index.to_string(), loc)),
        (Segment::Method(_), _) => None,
    }
}

fn starts_with(steps: &Steps, word: &str) -> bool {
    head(steps).is_some_and(|(name, _)| name == word)
}

impl Resolver<'_> {
    pub(super) fn operand(&mut self, operand: &syntax::Operand, scope: &Scope<'_>) -> Operand {
        if let syntax::OperandKind::Accessor(steps) = &operand.kind
            && let Some(argument) = self.file_argument(steps, scope)
        {
            return argument;
        }
        let kind = match &operand.kind {
            syntax::OperandKind::Constant(constant) => OperandKind::Constant(constant.clone()),

            syntax::OperandKind::Accessor(steps) => match self.origin(steps, &operand.loc, scope) {
                Some((origin, rest)) => {
                    OperandKind::Access(origin, rest.iter().map(|(step, _)| step.clone()).collect())
                }
                None => {
                    self.model.unresolved_operands = true;
                    OperandKind::Constant(Constant::Null)
                }
            },
            syntax::OperandKind::Elapsed(path) => match self.timer(path, scope.state) {
                Some(timer) => {
                    let origin = Origin {
                        variable: generated::elapsed(timer, Span::call_site()),
                        text: format!("elapsed!({})", self.model[timer.state].label),
                        kind: OriginKind::Elapsed(timer),
                        parameter: None,
                    };
                    OperandKind::Access(origin, Vec::new())
                }
                None => {
                    self.model.unresolved_operands = true;
                    OperandKind::Constant(Constant::Null)
                }
            },
            syntax::OperandKind::Call(name, args) => self.call(name, args, true, scope),
            syntax::OperandKind::Arithmetic(sides) => self.arithmetic(sides, scope),
            syntax::OperandKind::Test(cond) => {
                OperandKind::Test(Box::new(self.condition(cond, &mut scope.clone())))
            }
        };
        Operand {
            kind,
            loc: operand.loc.clone(),
        }
    }

    /// What an accessor stands for, if it starts at an argument of the used file that it is in.
    fn file_argument(&mut self, steps: &Steps, scope: &Scope<'_>) -> Option<Operand> {
        let id = self.written_in;
        let used = &self.uses[id.0.checked_sub(1)?];
        let (text, _) = head(steps)?;
        let is_meant = |(name, _): &(Name, syntax::Operand)| {
            name.text == text || name.rust == names::snake_case(&text)
        };
        let at = used.operands.iter().position(is_meant)?;
        self.read_operands.insert((id, at));
        let (name, written) = &used.operands[at];
        let outer = Scope {
            state: self.root(),
            trigger: None,
            ..scope.clone()
        };
        // Each use of an argument writes it out, and it may use others in turn.
        self.budget = self.budget.saturating_sub(1);
        let mut operand = match self.has_budget(name) {
            true => self.within(used.host, |this| this.operand(written, &outer)),
            false => Operand {
                kind: OperandKind::Constant(Constant::Null),
                loc: written.loc.clone(),
            },
        };
        self.model.unresolved_operands |= self.budget == 0;
        match (&mut operand.kind, &steps[1..]) {
            (OperandKind::Access(_, own), more) => {
                own.extend(more.iter().map(|(step, _)| step.clone()))
            }
            (_, [(_, loc), ..]) if !self.model.unresolved_operands => {
                self.model.unresolved_operands = true;
                self.diags
                    .error(
                        loc,
                        format!(
                            "the argument `{name}` is no accessor, so nothing can be read from it"
                        ),
                    )
                    .related(&written.loc, "it is given here")
                    .help("give an accessor there, or end this one at the argument");
            }
            _ => {}
        }
        Some(operand)
    }

    /// The variable that an accessor starts at, and the steps after it.
    fn origin<'s>(
        &mut self,
        mut steps: &'s Steps,
        whole: &Loc,
        scope: &Scope<'_>,
    ) -> Option<(Origin, &'s Steps)> {
        let reserved = ["state_transfer_variables", "signals", "events"];
        if starts_with(steps, "state_machine")
            && reserved.iter().any(|word| starts_with(&steps[1..], word))
        {
            steps = &steps[1..];
        }
        let is_payload = steps.len() > 2 && starts_with(&steps[2..], "args");
        if is_payload && (starts_with(steps, "signals") || starts_with(steps, "events")) {
            return Some((self.payload(steps, whole, scope)?, &steps[4..]));
        }
        let only_fields = starts_with(steps, "state_transfer_variables");
        steps = &steps[usize::from(only_fields)..];
        let Some((text, loc)) = head(steps) else {
            let message = "an accessor starts with the name of a parameter or a field";
            let fix = r#"for example: ["character", "battery_charge"]"#;
            self.diags.error(whole, message).help(fix);
            return None;
        };
        let name = Name::snake(&text, loc.clone());
        let find = |spelling| self.variable(spelling, only_fields, scope);
        let (variable, kind) = match find(&name.text).or_else(|| find(&name.rust)) {
            Some(found) => found,
            None if self.model.header.standalone => (
                names::ident(&name.rust, Span::call_site()),
                OriginKind::Reference,
            ),
            None => {
                self.unknown_variable(&name, only_fields, scope);
                return None;
            }
        };
        Some((self.origin_at(variable, text, kind, scope), &steps[1..]))
    }

    /// The start of an accessor at a `variable` that is in `scope`.
    pub(super) fn origin_at(
        &mut self,
        mut variable: Ident,
        text: String,
        kind: OriginKind,
        scope: &Scope<'_>,
    ) -> Origin {
        if scope.unseen.contains(&names::unraw(&variable)) {
            self.model.hidden.insert(names::unraw(&variable));
            variable = crate::tokens::ours(&variable);
        }
        let params = &self.block().params;
        let parameter = params
            .iter()
            .position(|it| names::unraw(&it.name) == names::unraw(&variable));
        Origin {
            variable,
            text,
            kind,
            parameter,
        }
    }

    /// The field, parameter or clock's step that is called `name` in `scope`.
    fn variable(
        &self,
        name: &str,
        only_fields: bool,
        scope: &Scope<'_>,
    ) -> Option<(Ident, OriginKind)> {
        if let Some(field) = self.visible_field(name, scope) {
            return Some((
                self.model.field_name(field, self.written_in),
                OriginKind::Field(field),
            ));
        }
        let is_meant = |ident| !only_fields && names::unraw(ident) == name;
        let params = &self.block().params;
        if let Some(param) = params.iter().find(|param| is_meant(&param.name)) {
            let kind = match param.passing {
                Passing::Value => OriginKind::Copied,
                _ => OriginKind::Reference,
            };
            return Some((param.name.clone(), kind));
        }
        let step = self.block().step.as_ref()?;
        (scope.ticks && is_meant(step)).then(|| (step.clone(), OriginKind::Copied))
    }

    fn unknown_variable(&mut self, name: &Name, only_fields: bool, scope: &Scope<'_>) {
        let model = &self.model;
        let fields = model.named_fields(scope.state, self.written_in).into_iter();
        let mut known: Vec<String> = fields.map(|id| model[id].name.text.clone()).collect();
        let state = model.describe(scope.state);
        let (kind, fix) = if only_fields {
            let field = &name.rust;
            let fix = format!("declare it in the block: `state {state} {{ {field}: Type; }}`");
            ("field", fix)
        } else {
            let params = self.block().params.iter();
            known.extend(params.map(|param| names::unraw(&param.name)));
            let visible = match known[..] {
                [] => "nothing".to_owned(),
                _ => format!("`{}`", known.join("`, `")),
            };
            let fix = match (
                self.conditions.position(name),
                self.functions.position(name),
            ) {
                (Some(_), _) => format!("a condition's name goes in square brackets: `[{name}]`"),
                (_, Some(_)) => format!("a call has parentheses: `{name}()`"),
                _ => format!("here in `{state}`, an accessor can start at {visible}"),
            };
            ("parameter or field", fix)
        };
        let known = known.iter().map(String::as_str);
        self.diags.unknown_name(kind, name, known, fix);
    }

    /// `["signals", SIGNAL, "args", NAME]`, or the same with `"events"`.
    fn payload(&mut self, steps: &Steps, whole: &Loc, scope: &Scope<'_>) -> Option<Origin> {
        let (kind, word) = if starts_with(steps, "signals") {
            (EnumKind::Signal, "signal")
        } else {
            (EnumKind::Event, "event")
        };
        let Some(((variant, loc), (field, field_loc))) = head(&steps[1..]).zip(head(&steps[3..]))
        else {
            let message = format!("this accessor does not name a field of the {word}");
            let fix = format!(r#"write ["{word}s", NAME, "args", FIELD]"#);
            self.diags.error(whole, message).help(fix);
            return None;
        };
        let name = names::pascal_case(&variant);
        let awaited = match (scope.trigger, kind) {
            (Some(Trigger::Signal(pattern)), EnumKind::Signal)
            | (Some(Trigger::Event(pattern)), EnumKind::Event) => &pattern.variants[..],
            _ => &[],
        };
        if !matches!(awaited, [(only, _)] if only.rust == name) {
            let message =
                format!("this reads the {word} `{variant}`, which does not trigger the transition");
            let fix = format!(r#"give the transition "{word}": "{variant}""#);
            self.diags.error(loc, message).help(fix);
            return None;
        }
        let mut member = match field.parse::<u16>() {
            Ok(_) => field.clone(),
            Err(_) => names::snake_case(&field),
        };
        let variants = &self.declared(kind)?.variants;
        if let Some(declared) = variants.iter().find(|other| other.name.rust == name)
            && !self.model.header.standalone
        {
            let known = declared.member_names();
            if known.contains(&field) {
                member.clone_from(&field);
            } else if !known.contains(&member) {
                let what = format!("{word} field");
                let known = known.iter().map(String::as_str);
                let fix =
                    format!("declare it in the block: `{word}s {{ {name} {{ {member}: Type }} }}`");
                self.diags.unknown(field_loc, &what, &field, known, fix);
                return None;
            }
        }
        let variable = format_ident!("__payload_{member}");
        if self.payload.iter().all(|(other, _)| *other != member) {
            self.payload.push((member, variable.clone()));
        }
        Some(Origin {
            variable,
            text: format!("{variant}.{field}"),
            kind: OriginKind::Payload {
                moves: false,
                of_signal: kind == EnumKind::Signal,
            },
            parameter: None,
        })
    }
}
