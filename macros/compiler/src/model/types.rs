//! The types of a file's operands, as far as they can be known, and the rules that they must obey.
//!
//! The macro knows the types of constants, variables and exposed functions, and leaves the rest to rustc.
//! The loader of a live machine has asked rustc, and applies the same rules to everything.

use super::{Model, Operand, OperandKind, OriginKind, Type};
use crate::diagnostic::Diagnostics;
use crate::syntax::{Constant, Operator};

/// An operand, and its type if that is known.
pub type Typed<'o> = (&'o Operand, Option<Type>);

impl Model {
    /// The type of an operand, if the file and `expose` tell it.
    pub fn type_of(&self, operand: &Operand) -> Option<Type> {
        match &operand.kind {
            OperandKind::Constant(Constant::Null) => None,
            OperandKind::Constant(Constant::Bool(_)) | OperandKind::Test(_) => Some(Type::Bool),
            OperandKind::Constant(Constant::Integer(_)) => Some(Type::Int),
            OperandKind::Constant(Constant::Float(_)) => Some(Type::Number),
            OperandKind::Constant(Constant::Text(_)) => Some(Type::Text),
            OperandKind::Given(_, given) => Some(*given),
            OperandKind::Access(origin, steps) => match origin.kind {
                OriginKind::Field(field) if steps.is_empty() => self[field].variable,
                _ => None,
            },
            OperandKind::Call(function, _) => {
                let result = &self.exposed[function.exposed.as_ref()?.0].written.result;
                result.as_ref().map(|it| it.1)
            }
            OperandKind::Arithmetic(sides) => {
                Type::of_result(sides.1, [&sides.0, &sides.2].map(|it| self.type_of(it)))
            }
        }
    }
}

impl Type {
    /// The type of what an operator makes of two numbers.
    pub fn of_result(operator: Operator, sides: [Option<Self>; 2]) -> Option<Self> {
        if operator == Operator::Divide || sides.contains(&Some(Self::Number)) {
            return Some(Self::Number);
        }
        (sides == [Some(Self::Int); 2]).then_some(Self::Int)
    }

    /// Reports a value that cannot be given to a `place` of this type.
    pub fn require(self, place: &str, (value, found): Typed<'_>, diags: &mut Diagnostics) {
        let found: &str = match (&value.kind, found) {
            (OperandKind::Constant(Constant::Null), _) => "`null`",
            (OperandKind::Constant(it), _) if self == Self::Int && it.whole().is_some() => return,
            (_, Some(found)) if !self.takes(found) => found.noun(),
            _ => return,
        };
        let fix: &str = match self {
            Self::Int if found == Self::Number.noun() => {
                "`/` and fractions give a `number`: keep it in a `number`, or round it in an exposed function"
            }
            Self::Bool => "compare it with something",
            _ => "give it a value of that type",
        };
        let wanted: &str = if self == Self::Number {
            "a number"
        } else {
            self.noun()
        };
        diags
            .error(
                &value.loc,
                format!("{place} needs {wanted}, but this is {found}"),
            )
            .help(fix);
    }

    /// Reports two sides that cannot be compared.
    pub fn require_alike([(left, first), (_, second)]: [Typed<'_>; 2], diags: &mut Diagnostics) {
        if let Some((first, second)) = first.zip(second)
            && !first.takes(second)
            && !second.takes(first)
        {
            let message = format!(
                "this is {}, but it is compared with {}",
                first.noun(),
                second.noun()
            );
            diags
                .error(&left.loc, message)
                .help("compare it with a value of its own type");
        }
    }
}
