//! Works out a file's operands, with the functions that compiled code uses.

use tickstate_compiler::live::MOST_ARGUMENTS;
use tickstate_compiler::model::Builtin;
use tickstate_compiler::syntax::Operator;

use super::catalogue::Events;
use super::op::{Choice, Expr, Piece, Source};
use super::run::{Ask, Code, Done, Run};
use super::storage::Cell;
use crate::__private::operand::{self, Number, Numeric, Op, Real, Value};
use crate::__private::{self, Probe, Score, Time};
use crate::reload::bound::{compare, detached};
use tickstate_compiler::interpret::CUT;

fn number(value: Value<'static>) -> Number<Real> {
    Number::new(value)
}

pub fn calculate(
    left: Value<'static>,
    operator: Operator,
    right: Value<'static>,
) -> Value<'static> {
    let operator: operand::Operator = match operator {
        Operator::Add => operand::Operator::Add,
        Operator::Subtract => operand::Operator::Subtract,
        Operator::Multiply => operand::Operator::Multiply,
        Operator::Remainder => operand::Operator::Remainder,
        Operator::Divide => return operand::divide(number(left), number(right)).number(),
    };
    operand::calculate(number(left), operator, number(right)).number()
}

/// A built-in function of numbers. A list is worked out in halves, as in compiled code.
pub fn builtin<A, E>(
    function: Builtin,
    args: &[A],
    evaluate: &mut impl FnMut(&A) -> Result<Value<'static>, E>,
) -> Result<Value<'static>, E> {
    if let [only] = args {
        let value: Value<'static> = evaluate(only)?;
        return Ok(if function == Builtin::Abs {
            operand::abs(number(value)).number()
        } else {
            value
        });
    }
    let (first, second) = args.split_at(args.len() / 2);
    let [first, second] = [
        builtin(function, first, evaluate)?,
        builtin(function, second, evaluate)?,
    ];
    Ok(match function {
        Builtin::Min => operand::min(number(first), number(second)).number(),
        Builtin::Max => operand::max(number(first), number(second)).number(),
        Builtin::Distance | Builtin::Abs => operand::gap(first, second),
    })
}

impl<M: Events<E>, E, F: Code<M, E>> Run<'_, '_, M, E, F> {
    #[inline(never)]
    pub(super) fn with_arguments(&mut self, piece: &Piece, ask: Ask<'_>) -> Done<u32> {
        let mut given: [Value<'static>; MOST_ARGUMENTS] = [Value::Null; MOST_ARGUMENTS];
        for (place, argument) in given.iter_mut().zip(&piece.arguments) {
            *place = self.evaluate(argument)?;
        }
        self.ask(piece, &given, ask)
    }

    /// What `with` says of an operand, which may be a string that the machine only lends.
    pub(super) fn show(
        &mut self,
        operand: &Expr,
        with: &mut dyn FnMut(Value<'_>) -> bool,
    ) -> Done<bool> {
        match *operand {
            Expr::Cell(cell, is_in_commit) => Ok(with(
                self.storage.cells[self.storage.find(self.chart, cell, is_in_commit)].value(),
            )),
            Expr::Piece(ref piece) => self
                .with_arguments(piece, Ask::Show(with))
                .map(|it| it != 0),
            _ => self.evaluate(operand).map(with),
        }
    }

    fn evaluate(&mut self, operand: &Expr) -> Done<Value<'static>> {
        Ok(match operand {
            Expr::Constant(value) => *value,
            Expr::Text(_) => Value::Other,
            Expr::Cell(..) | Expr::Piece(_) => {
                let mut found: Value<'static> = Value::Other;
                self.show(operand, &mut |value| {
                    found = detached(value);
                    true
                })?;
                found
            }
            Expr::Test(start) => Value::Bool(self.routine(*start)?),
            Expr::Arithmetic(sides) => {
                calculate(self.evaluate(&sides.0)?, sides.1, self.evaluate(&sides.2)?)
            }
            Expr::Builtin(function, args) => builtin(*function, args, &mut |it| self.evaluate(it))?,
        })
    }

    pub(super) fn compare(&mut self, left: &Expr, op: Op, right: &Expr) -> Done<bool> {
        let left: Value<'static> = self.evaluate(left)?;
        self.show(right, &mut |right| compare(left, op, right))
    }

    pub(super) fn make(&mut self, source: &Source) -> Done<Cell<M>> {
        match *source {
            Source::Convert(ref operand, class) => {
                Cell::from_value(class, self.evaluate(operand)?).ok_or(CUT)
            }
            Source::Length(ref operand) => {
                Ok(Cell::Time(Time::number(self.evaluate(operand)?.rounded())))
            }
            Source::Fixed(delay) => Ok(Cell::Time(self.storage.length(delay))),
            Source::Piece(ref piece) => self.run_piece(piece).map(|_| self.work.made.take()),
            Source::Clone(cell, is_in_commit) => self.storage.cells
                [self.storage.find(self.chart, cell, is_in_commit)]
            .try_clone()
            .ok_or(CUT),
            Source::Moved(cell) => Ok(Cell::Moved(cell)),
        }
    }

    fn score(&mut self, number: &Source) -> Done<Score> {
        match number {
            Source::Length(operand) => {
                Ok(__private::Number::score(&self.evaluate(operand)?.rounded()))
            }
            _ => self.make(number).map(|_| self.work.score),
        }
    }

    /// The place of the arm that a `random` or a `best` picks, or one past the last.
    pub(super) fn choose(&mut self, choice: &Choice) -> Done<usize> {
        let roll: Option<Score> = choice.roll.as_ref().map(|it| self.score(it)).transpose()?;
        for (at, number) in choice.numbers.iter().enumerate() {
            let score: Score = self.score(number)?;
            self.storage.extra.as_mut().ok_or(CUT)?.scores[at] = score;
        }
        let scores: &[Score] =
            &self.storage.extra.as_ref().ok_or(CUT)?.scores[..choice.numbers.len()];
        if let (Some((transition, arms)), Some(observer)) = (&choice.report, &mut self.observer) {
            __private::Watch(self.chart.graph(), &mut **observer).scores(*transition, arms, scores);
        }
        Ok(roll.map_or_else(
            || __private::best(scores),
            |roll| __private::random(roll, scores),
        ))
    }
}
