//! What a file's accessors and functions refer to.

use proc_macro2::Span;

use super::{Resolver, Scope};
use crate::model::{Builtin, Function, Operand, OperandKind, Origin, OriginKind};
use crate::names::{self, Name};
use crate::quote::format_ident;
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
            syntax::OperandKind::Call(name, args) => {
                let bound = self
                    .functions
                    .find(name)
                    .map(|at| self.functions.entries[at].value.clone());
                let function = Function {
                    name: name.clone(),
                    bound,
                };
                self.check_arity(&function, args.len());
                OperandKind::Call(
                    function,
                    args.iter().map(|arg| self.operand(arg, scope)).collect(),
                )
            }
            syntax::OperandKind::Test(cond) => {
                OperandKind::Test(Box::new(self.condition(cond, &mut scope.clone())))
            }
        };
        Operand {
            kind,
            loc: operand.loc.clone(),
        }
    }

    fn check_arity(&mut self, function: &Function, given: usize) {
        let takes = match function.builtin() {
            // The block, which is not here, may bind the name.
            _ if self.model.header.standalone => return,
            Some(Builtin::Abs) if given != 1 => "one argument",
            Some(Builtin::Distance) if given != 2 => "two arguments",
            Some(Builtin::Min | Builtin::Max) if given < 2 => "two arguments or more",
            _ => return,
        };
        let Name { text, loc, .. } = &function.name;
        self.model.unresolved_operands = true;
        self.diags
            .error(loc, format!("the built-in `{text}` takes {takes}, not {given}"))
            .help(format!("to call a function of your own, bind it in the block: `functions {{ {text} = path; }}`"));
    }

    /// The variable that an accessor starts at, and the steps after it.
    fn origin<'s>(
        &mut self,
        mut steps: &'s Steps,
        whole: &Loc,
        scope: &Scope<'_>,
    ) -> Option<(Origin, &'s Steps)> {
        let reserved = |steps: &Steps| {
            ["state_transfer_variables", "signals", "events"]
                .iter()
                .any(|word| starts_with(steps, word))
        };
        if starts_with(steps, "state_machine") && reserved(&steps[1..]) {
            steps = &steps[1..];
        }
        let is_payload = steps.len() > 2 && starts_with(&steps[2..], "args");
        if is_payload && (starts_with(steps, "signals") || starts_with(steps, "events")) {
            return self.payload(steps, whole, scope);
        }
        let only_fields = starts_with(steps, "state_transfer_variables");
        steps = &steps[usize::from(only_fields)..];
        let Some((text, loc)) = head(steps) else {
            self.diags
                .error(
                    whole,
                    "an accessor starts with the name of a parameter or a field",
                )
                .help(r#"for example: ["character", "battery_charge"]"#);
            return None;
        };
        let origin = |variable, kind| {
            Some((
                Origin {
                    variable,
                    text: text.clone(),
                    kind,
                },
                &steps[1..],
            ))
        };
        let spellings = [text.clone(), names::snake_case(&text)];
        let step = self
            .model
            .clock
            .step
            .as_ref()
            .map(|(name, _)| name)
            .filter(|_| scope.ticks);
        for spelling in &spellings {
            if let Some(field) = self.visible_field(spelling, scope) {
                return origin(self.model[field].name.ident(), OriginKind::Field(field));
            }
            if only_fields {
                continue;
            }
            if let Some(param) = self
                .model
                .header
                .params
                .iter()
                .find(|param| names::unraw(&param.name) == *spelling)
            {
                let kind = if matches!(param.passing, Passing::Value) {
                    OriginKind::Copied
                } else {
                    OriginKind::Reference
                };
                return origin(param.name.clone(), kind);
            }
            if let Some(step) = step.filter(|step| names::unraw(step) == *spelling) {
                return origin(step.clone(), OriginKind::Copied);
            }
        }
        if self.model.header.standalone {
            return origin(
                names::ident(&spellings[1], Span::call_site()),
                OriginKind::Reference,
            );
        }
        let mut known: Vec<Name> = self
            .model
            .visible_fields(scope.state)
            .iter()
            .map(|&field| self.model[field].name.clone())
            .collect();
        let state = self.model.describe(scope.state);
        let (kind, fix) = if only_fields {
            (
                "field",
                format!(
                    "declare it in the block: `state {state} {{ {}: Type; }}`",
                    spellings[1]
                ),
            )
        } else {
            known.extend(
                self.model
                    .header
                    .params
                    .iter()
                    .map(|param| Name::of(&param.name)),
            );
            let list: Vec<String> = known
                .iter()
                .map(|name| format!("`{}`", name.text))
                .collect();
            let visible = if list.is_empty() {
                "nothing".to_owned()
            } else {
                list.join(", ")
            };
            (
                "parameter or field",
                format!("here in `{state}`, an accessor can start at {visible}"),
            )
        };
        self.diags.unknown(
            loc,
            kind,
            &text,
            known.iter().map(|name| name.text.as_str()),
            fix,
        );
        None
    }

    /// `["signals", SIGNAL, "args", NAME]`, or the same with `"events"`.
    fn payload<'s>(
        &mut self,
        steps: &'s Steps,
        whole: &Loc,
        scope: &Scope<'_>,
    ) -> Option<(Origin, &'s Steps)> {
        let is_signal = starts_with(steps, "signals");
        let kind = if is_signal { "signal" } else { "event" };
        let (Some((variant, variant_loc)), Some((field, field_loc))) =
            (head(&steps[1..]), head(&steps[3..]))
        else {
            self.diags
                .error(
                    whole,
                    format!("this accessor does not name a field of the {kind}"),
                )
                .help(format!(r#"write ["{kind}s", NAME, "args", FIELD]"#));
            return None;
        };
        let name = Name::pascal(&variant, variant_loc.clone());
        let awaited = match scope.trigger {
            Some(Trigger::Signal(pattern)) if is_signal => &pattern.variants[..],
            Some(Trigger::Event(pattern)) if !is_signal => &pattern.variants[..],
            _ => &[],
        };
        if !matches!(awaited, [(only, _)] if only.rust == name.rust) {
            self.diags
                .error(
                    variant_loc,
                    format!(
                        "this reads the {kind} `{variant}`, which does not trigger the transition"
                    ),
                )
                .help(format!(r#"give the transition "{kind}": "{variant}""#));
            return None;
        }
        let declared = if is_signal {
            &self.model.signals
        } else {
            &self.model.events
        };
        let declared = declared
            .as_ref()?
            .variants
            .iter()
            .find(|other| other.name.rust == name.rust)
            .filter(|_| !self.model.header.standalone);
        let mut member = if field.parse::<u16>().is_ok() {
            field.clone()
        } else {
            names::snake_case(&field)
        };
        if let Some(declared) = declared {
            let known: Vec<String> = declared
                .fields
                .iter()
                .enumerate()
                .map(|(at, one)| one.name.as_ref().map_or(at.to_string(), names::unraw))
                .collect();
            if known.contains(&field) {
                member.clone_from(&field);
            } else if !known.contains(&member) {
                let fix = format!(
                    "declare it in the block: `{kind}s {{ {} {{ {member}: Type }} }}`",
                    name.rust
                );
                self.diags.unknown(
                    field_loc,
                    &format!("{kind} field"),
                    &field,
                    known.iter().map(String::as_str),
                    fix,
                );
                return None;
            }
        }
        let variable = format_ident!("__payload_{member}");
        let mut read = scope.payload.borrow_mut();
        if !read.iter().any(|(other, _)| *other == member) {
            read.push((member, variable.clone()));
        }
        Some((
            Origin {
                variable,
                text: format!("{variant}.{field}"),
                kind: OriginKind::Payload { moves: false },
            },
            &steps[4..],
        ))
    }
}
