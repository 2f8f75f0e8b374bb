//! A script's operators. They work in the file's own two types, `i32` and `f32`, and never panic.

use super::builtin::Join;
use super::{Number, Real, Value};

/// The operators but `/`, whose result has another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Remainder,
}

impl Value<'_> {
    /// A whole number as the nearest `i32`.
    #[inline(always)]
    fn int(self) -> Option<i32> {
        match self {
            Self::Signed(it) => Some(it.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
            Self::Unsigned(it) => Some(it.min(i32::MAX as u128) as i32),
            _ => None,
        }
    }

    /// Any number as an `f32`.
    #[inline(always)]
    fn float(self) -> f32 {
        match (self, self.int()) {
            (Self::F32(it), _) => it,
            (_, Some(it)) => it as f32,
            _ => self.rounded() as f32,
        }
    }
}

#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn calculate<A: Join<B>, B>(
    a: Number<A>,
    operator: Operator,
    b: Number<B>,
) -> Number<A::Range> {
    if let (Some(a), Some(b)) = (a.0.int(), b.0.int()) {
        let result: i32 = match operator {
            Operator::Add => a.saturating_add(b),
            Operator::Subtract => a.saturating_sub(b),
            Operator::Multiply => a.saturating_mul(b),
            Operator::Remainder => a.checked_rem(b).unwrap_or(0),
        };
        return Number::new(Value::Signed(result.into()));
    }
    let [a, b]: [f32; 2] = [a.0.float(), b.0.float()];
    Number::new(Value::F32(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Remainder => a % b,
    }))
}

#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn divide<A, B>(a: Number<A>, b: Number<B>) -> Number<Real> {
    Number::new(Value::F32(a.0.float() / b.0.float()))
}
