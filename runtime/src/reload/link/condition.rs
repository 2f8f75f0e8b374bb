//! A file's conditions as steps.

use std::format;

use tickstate_compiler::describe;
use tickstate_compiler::model::{Cond, Operand, OperandKind, TransitionId};
use tickstate_compiler::source::Loc;
use tickstate_compiler::syntax::{self, Comparison};

use super::super::bound::{Bound, Constant, compare};
use super::super::program::Test;
use super::super::shape::{Kind, Shape};
use super::{Linker, id};
use crate::__private::operand::Op;
use tickstate_compiler::interpret::Next;

/// The comparison that a file has written.
pub fn op(comparison: Comparison) -> Op {
    match comparison {
        Comparison::Equal => Op::Equal,
        Comparison::NotEqual => Op::NotEqual,
        Comparison::Less => Op::Less,
        Comparison::LessOrEqual => Op::LessOrEqual,
        Comparison::Greater => Op::Greater,
        Comparison::GreaterOrEqual => Op::GreaterOrEqual,
    }
}

fn truth(value: bool, loc: &Loc) -> Operand {
    Operand {
        kind: OperandKind::Constant(syntax::Constant::Bool(value)),
        loc: loc.clone(),
    }
}

fn kind_of(constant: &syntax::Constant) -> Kind {
    match constant {
        syntax::Constant::Null => Kind::Other,
        syntax::Constant::Bool(_) => Kind::Bool,
        syntax::Constant::Integer(_) | syntax::Constant::Float(_) => Kind::Number,
        syntax::Constant::Text(_) => Kind::Text,
    }
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Number => "a number",
        Kind::Text => "a string",
        Kind::Bool => "a `bool`",
        Kind::Other => "neither a number, a string nor a `bool`",
    }
}

/// One side of a comparison.
enum Side<'o> {
    Constant(&'o syntax::Constant),
    Compiled(u32, Shape),
}

impl Linker<'_, '_> {
    /// The first step of `cond`, which goes on to `then` if it holds and to `otherwise` if not.
    pub(super) fn condition(
        &mut self,
        cond: &Cond,
        transition: TransitionId,
        then: Next,
        otherwise: Next,
    ) -> Next {
        if let Some(test) = self
            .catalogue
            .tests
            .find(self.model, cond, self.model[transition].source)
            .filter(|_| self.sees_step(cond, transition))
        {
            return self.ask(Test::Compiled(test as u32), then, otherwise);
        }
        match cond {
            Cond::Named(name, inner) if inner.binds() => {
                self.rebuild(
                    &name.loc,
                    &format!("using the condition `{}` here", name.text),
                );
                otherwise
            }
            Cond::Rust(_) | Cond::Let(..) => {
                self.rebuild(
                    &self.model[transition].loc,
                    &format!("testing `{}` here", describe::condition(self.model, cond)),
                );
                otherwise
            }
            Cond::Named(_, inner) => self.condition(inner, transition, then, otherwise),
            Cond::In(state) => self.ask(Test::Active(id(*state)), then, otherwise),
            Cond::Not(inner) => self.condition(inner, transition, otherwise, then),
            Cond::All(parts) => parts.iter().rev().fold(then, |then, part| {
                self.condition(part, transition, then, otherwise)
            }),
            Cond::Any(parts) => parts.iter().rev().fold(otherwise, |otherwise, part| {
                self.condition(part, transition, then, otherwise)
            }),
            Cond::Truth(operand) => self.comparison(
                (operand, Op::Equal, &truth(true, &operand.loc)),
                transition,
                then,
                otherwise,
            ),
            Cond::Compare(sides, _) => self.comparison(
                (&sides.0, op(sides.1), &sides.2),
                transition,
                then,
                otherwise,
            ),
        }
    }

    fn comparison(
        &mut self,
        (left, op, right): (&Operand, Op, &Operand),
        transition: TransitionId,
        then: Next,
        otherwise: Next,
    ) -> Next {
        // A condition as an operand is a branch, after which the operand is a constant.
        if let OperandKind::Test(cond) = &left.kind {
            // The other side is written twice, so nesting doubles the work at each level.
            if self.branches > tickstate_compiler::limits::EXPANDED_TERMS || self.diags.errors() > 0
            {
                if self.diags.errors() == 0 {
                    self.rebuild(&left.loc, "comparing conditions this deeply");
                }
                return otherwise;
            }
            self.branches += 1;
            let [yes, no] = [true, false].map(|value| {
                self.comparison(
                    (&truth(value, &left.loc), op, right),
                    transition,
                    then,
                    otherwise,
                )
            });
            return self.condition(cond, transition, yes, no);
        }
        if matches!(right.kind, OperandKind::Test(_)) {
            return self.comparison((right, op.flipped(), left), transition, then, otherwise);
        }
        let (Some(first), Some(second)) =
            (self.side(left, transition), self.side(right, transition))
        else {
            return otherwise;
        };
        let test = match (first, second) {
            (Side::Constant(a), Side::Constant(b)) => {
                if kind_of(a) != kind_of(b) && ![a, b].contains(&&syntax::Constant::Null) {
                    self.mismatch(left, kind_of(a), noun(kind_of(b)));
                }
                return if compare(Constant(a.clone()).value(), op, Constant(b.clone()).value()) {
                    then
                } else {
                    otherwise
                };
            }
            (Side::Compiled(operand, shape), Side::Constant(constant)) => {
                self.bound(left, (operand, shape), op, constant)
            }
            (Side::Constant(constant), Side::Compiled(operand, shape)) => {
                self.bound(right, (operand, shape), op.flipped(), constant)
            }
            (Side::Compiled(a, first), Side::Compiled(b, second)) => {
                if first.kind != second.kind && first.kind != Kind::Other {
                    self.mismatch(
                        left,
                        first.kind,
                        &format!("something that is {}", noun(second.kind)),
                    );
                } else if matches!(first.kind, Kind::Text | Kind::Other) {
                    self.rebuild(
                        &left.loc,
                        "this comparison of two operands that are not numbers",
                    );
                }
                Test::Pair(a, op, b)
            }
        };
        self.ask(test, then, otherwise)
    }

    fn side<'o>(&mut self, operand: &'o Operand, transition: TransitionId) -> Option<Side<'o>> {
        if let OperandKind::Constant(constant) = &operand.kind {
            return Some(Side::Constant(constant));
        }
        let found = self
            .catalogue
            .operands
            .find(self.model, operand, self.model[transition].source)
            .filter(|_| self.sees_step(operand, transition));
        let side =
            found.and_then(|at| Some(Side::Compiled(at as u32, *self.shapes.operands.get(at)?)));
        if side.is_none() {
            let what = match operand.kind {
                OperandKind::Call(..) => "function call",
                OperandKind::Arithmetic(_) => "calculation",
                _ => "accessor",
            };
            self.rebuild(
                &operand.loc,
                &format!(
                    "the new {what} `{}`",
                    describe::operand(self.model, operand)
                ),
            );
        }
        side
    }

    fn bound(
        &mut self,
        written: &Operand,
        (operand, shape): (u32, Shape),
        op: Op,
        constant: &syntax::Constant,
    ) -> Test {
        match constant {
            syntax::Constant::Null if !shape.optional => {
                self.mismatch(written, shape.kind, "`null`, which only an `Option` can be")
            }
            syntax::Constant::Null => {}
            _ if kind_of(constant) != shape.kind => {
                self.mismatch(written, shape.kind, noun(kind_of(constant)))
            }
            _ => {}
        }
        Test::Compare(operand, Bound::new(op, Constant(constant.clone())))
    }

    fn mismatch(&mut self, operand: &Operand, kind: Kind, with: &str) {
        let text = describe::operand(self.model, operand);
        self.diags
            .error(
                &operand.loc,
                format!("the file compares `{text}` with {with}"),
            )
            .help(format!("`{text}` is {}", noun(kind)));
    }
}
