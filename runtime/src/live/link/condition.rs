//! Conditions and operands.

use std::boxed::Box;
use std::format;
use std::vec::Vec;

use tickstate_compiler::describe;
use tickstate_compiler::live::{self, Held, Place, is_split};
use tickstate_compiler::model::{Cond, Function, Operand, OperandKind, Origin, OriginKind, Type};
use tickstate_compiler::syntax::{self, Comparison};

use super::super::op::{Deed, Expr, Op, Question};
use super::Linker;
use crate::__private::operand::Value;
use crate::reload::bound::{Bound, Constant, detached};
use crate::reload::link::condition::op;
use crate::reload::shape::{Kind, Shape};
use tickstate_compiler::interpret::{NO, Next, YES};

/// An operand, and what is known of its type.
pub(super) struct Typed {
    pub expr: Expr,
    /// It is `None` only where rustc could not be asked.
    pub shape: Option<Shape>,
}

impl Typed {
    fn of(expr: Expr, seen_as: Option<Type>) -> Self {
        let kind = |it: Type| [Kind::Number, Kind::Number, Kind::Bool, Kind::Text][it as usize];
        let shape = seen_as.map(|it| Shape {
            kind: kind(it),
            optional: false,
            number: it.is_numeric().then_some(it),
        });
        Self { expr, shape }
    }

    /// Its type, or that of what it holds if it is an `Option`.
    fn seen_as(&self) -> Option<Type> {
        let shape: Shape = self.shape?;
        match shape.kind {
            Kind::Number => shape.number.or(Some(Type::Number)),
            Kind::Bool => Some(Type::Bool),
            Kind::Text => Some(Type::Text),
            Kind::Other => None,
        }
    }

    /// Whether the interpreter can hold its value: it is a constant, a number or a `bool`.
    pub fn is_plain(&self) -> bool {
        matches!(self.expr, Expr::Constant(_))
            || self
                .shape
                .is_some_and(|it| matches!(it.kind, Kind::Number | Kind::Bool))
    }
}

impl Linker<'_> {
    /// The first step of a condition, which holds `binds` for later pieces.
    pub(super) fn condition(
        &mut self,
        cond: &Cond,
        binds: Vec<Held>,
        place: &Place,
        ways: [Next; 2],
    ) -> Next {
        self.part(cond, binds, false, place, ways)
    }

    fn part(
        &mut self,
        cond: &Cond,
        binds: Vec<Held>,
        has_others: bool,
        place: &Place,
        [then, otherwise]: [Next; 2],
    ) -> Next {
        if !is_split(cond, !binds.is_empty()) {
            let piece = self.code(&live::Piece::test(cond, binds, has_others, place));
            return self.ask(Op::Run(piece.into()), then, otherwise);
        }
        match cond {
            Cond::Rust(_) | Cond::Let(..) => otherwise,
            Cond::In(state) => self.ask(Op::Ask(Question::Active(state.0)), then, otherwise),
            Cond::Named(_, inner) => {
                self.part(inner, Vec::new(), has_others, place, [then, otherwise])
            }
            Cond::Not(inner) => self.part(inner, Vec::new(), has_others, place, [otherwise, then]),
            Cond::All(parts) => parts.iter().rev().fold(then, |then, it| {
                self.part(it, Vec::new(), true, place, [then, otherwise])
            }),
            Cond::Any(parts) => parts.iter().rev().fold(otherwise, |otherwise, it| {
                self.part(it, Vec::new(), true, place, [then, otherwise])
            }),
            Cond::Truth(operand) => {
                let truth = Operand {
                    kind: OperandKind::Constant(syntax::Constant::Bool(true)),
                    loc: operand.loc.clone(),
                };
                self.comparison([operand, &truth], Comparison::Equal, place)
                    .map_or(otherwise, |it| self.ask(it, then, otherwise))
            }
            Cond::Compare(sides, _) => self
                .comparison([&sides.0, &sides.2], sides.1, place)
                .map_or(otherwise, |it| self.ask(it, then, otherwise)),
        }
    }

    fn comparison(
        &mut self,
        [left, right]: [&Operand; 2],
        comparison: Comparison,
        place: &Place,
    ) -> Option<Op> {
        let first: Typed = match (&left.kind, &right.kind) {
            (_, OperandKind::Constant(constant)) => {
                return self.with_constant(left, comparison, (right, constant), place);
            }
            (OperandKind::Constant(constant), _) => {
                return self.with_constant(right, comparison.flipped(), (left, constant), place);
            }
            _ => self.operand(left, place)?,
        };
        let second: Typed = self.operand(right, place)?;
        Type::require_alike(
            [(left, first.seen_as()), (right, second.seen_as())],
            self.diags,
        );
        if first.is_plain() && second.is_plain() || first.shape.is_none() != second.shape.is_none()
        {
            return Some(Op::Do(
                Deed::ComparePair(first.expr, op(comparison), second.expr).into(),
            ));
        }
        let piece = live::Piece::comparison(self.model, [left, right], comparison, place);
        let (piece, _) = self.piece(&piece, &left.loc, &|| {
            "this comparison of two operands that are not numbers".into()
        })?;
        Some(Op::Run(piece.into()))
    }

    fn with_constant(
        &mut self,
        operand: &Operand,
        comparison: Comparison,
        (other, constant): (&Operand, &syntax::Constant),
        place: &Place,
    ) -> Option<Op> {
        let typed: Typed = self.operand(operand, place)?;
        let is_constant: bool = matches!(operand.kind, OperandKind::Constant(_));
        let mismatch: Option<&str> = match typed.shape {
            Some(shape) if *constant == syntax::Constant::Null => {
                (!shape.optional && !is_constant).then_some("is no `Option`, so it is never `null`")
            }
            Some(Shape {
                kind: Kind::Other, ..
            }) => Some("is neither a number, a string nor a `bool`"),
            _ => None,
        };
        if let Some(mismatch) = mismatch {
            let message = format!("`{}` {mismatch}", describe::operand(self.model, operand));
            self.refuse(
                &operand.loc,
                place.state,
                message,
                "compare it with a value of its own type",
            );
        }
        Type::require_alike(
            [
                (operand, typed.seen_as()),
                (other, self.model.type_of(other)),
            ],
            self.diags,
        );
        let bound: Box<Bound> = Box::new(Bound::new(op(comparison), Constant(constant.clone())));
        Some(match typed.expr {
            Expr::Piece(piece) if piece.arguments.is_empty() => Op::Compare(piece.into(), bound),
            other => Op::Do(Deed::Compare(other, bound).into()),
        })
    }

    /// Reports an operand that cannot be given to a place of the `wanted` type.
    pub(super) fn require(&mut self, wanted: Type, place: &str, operand: &Operand, typed: &Typed) {
        match typed.shape {
            Some(shape) if shape.optional || shape.kind == Kind::Other => {
                let message = format!(
                    "{place} needs {}, which `{}` is not",
                    wanted.noun(),
                    describe::operand(self.model, operand)
                );
                self.diags
                    .error(&operand.loc, message)
                    .help("add a step to the accessor, or expose a function for it");
            }
            _ => wanted.require(place, (operand, typed.seen_as()), self.diags),
        }
    }

    /// An operand that must be a number.
    pub(super) fn number(&mut self, operand: &Operand, place: &Place) -> Option<Typed> {
        let typed: Typed = self.operand(operand, place)?;
        self.require(Type::Number, "a calculation", operand, &typed);
        Some(typed)
    }

    /// What is not there has been reported.
    pub(super) fn operand(&mut self, operand: &Operand, place: &Place) -> Option<Typed> {
        let expr: Expr = match &operand.kind {
            OperandKind::Constant(syntax::Constant::Text(text)) => {
                Expr::Constant(Value::Text(self.lasting(text, &operand.loc)))
            }
            OperandKind::Constant(constant) => {
                Expr::Constant(detached(Constant(constant.clone()).value()))
            }
            OperandKind::Test(cond) => {
                Expr::Test(self.part(cond, Vec::new(), true, place, [YES, NO]))
            }
            OperandKind::Arithmetic(sides) => {
                let [left, right] = [&sides.0, &sides.2].map(|it| self.number(it, place));
                let (left, right) = left.zip(right)?;
                let seen_as: Option<Type> =
                    Type::of_result(sides.1, [left.seen_as(), right.seen_as()]);
                return Some(Typed::of(
                    Expr::Arithmetic(Box::new((left.expr, sides.1, right.expr))),
                    seen_as,
                ));
            }
            OperandKind::Access(
                Origin {
                    kind: OriginKind::Field(field),
                    ..
                },
                steps,
            ) if steps.is_empty() => {
                let field = &self.chart.fields[field.0];
                let shape: Shape = self.catalogue.classes[field.class as usize].shape;
                return Some(Typed {
                    expr: Expr::Cell(field.cell, place.is_in_commit),
                    shape: Some(shape),
                });
            }
            OperandKind::Access(..) | OperandKind::Call(..) | OperandKind::Given(..) => {
                return self.compiled_operand(operand, place);
            }
        };
        Some(Typed::of(expr, self.model.type_of(operand)))
    }

    fn compiled_operand(&mut self, operand: &Operand, place: &Place) -> Option<Typed> {
        let model = self.model;
        let piece = live::Piece::operand(model, operand, place);
        let found = self.find(&piece);
        let (piece, known) = match (found, &operand.kind) {
            (Ok(found), _) => self.call_of(&piece, found),
            (Err(_), OperandKind::Call(function, args)) if function.builtin().is_some() => {
                return self.builtin(function, args, place);
            }
            (Err(_), OperandKind::Call(function, _)) if self.is_unknown(function) => return None,
            (Err(_), kind) => {
                let what: &str = if matches!(kind, OperandKind::Call(..)) {
                    "call"
                } else {
                    "accessor"
                };
                self.piece(&piece, &operand.loc, &|| {
                    format!("the {what} `{}`", describe::operand(model, operand))
                })?
            }
        };
        Some(Typed {
            expr: Expr::Piece(piece),
            shape: known.shape,
        })
    }

    /// Reports a function that the program never calls.
    pub(super) fn is_unknown(&mut self, function: &Function) -> bool {
        let call = format!("{}(", function.name.rust);
        let is_unknown: bool = function.exposed.is_none()
            && function.bound.is_none()
            && !self.pieces.keys().any(|it| it.contains(&call));
        if is_unknown {
            let known = self
                .model
                .exposed
                .iter()
                .map(|it| it.written.name.text.as_str());
            let fix = "a chart can call what the block has under `expose`";
            self.diags.unknown(
                &function.name.loc,
                "function",
                &function.name.text,
                known,
                fix,
            );
        }
        is_unknown
    }

    fn builtin(&mut self, function: &Function, args: &[Operand], place: &Place) -> Option<Typed> {
        let typed: Vec<Option<Typed>> = args.iter().map(|it| self.number(it, place)).collect();
        let typed: Vec<Typed> = typed.into_iter().collect::<Option<_>>()?;
        let join =
            |a: Option<Type>, b: Option<Type>| Type::of_result(syntax::Operator::Add, [a, b]);
        let seen_as: Option<Type> = typed.iter().map(Typed::seen_as).reduce(join)?;
        Some(Typed::of(
            Expr::Builtin(
                function.builtin()?,
                typed.into_iter().map(|it| it.expr).collect(),
            ),
            seen_as,
        ))
    }
}
