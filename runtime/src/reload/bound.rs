//! A file's constants at run time: compared with operands, and given to fields.

#![allow(missing_docs)]

use std::borrow::ToOwned;
use std::string::String;

use tickstate_compiler::syntax;

use crate::__private::operand::{self, Op, Value};

/// [`operand::compare`], out of line: nothing about it is constant here.
#[inline(never)]
pub fn compare(left: Value<'_>, op: Op, right: Value<'_>) -> bool {
    operand::compare(left, op, right)
}

/// A value that borrows nothing. Two strings are only ever compared by compiled code.
#[inline(always)]
pub fn detached(value: Value<'_>) -> Value<'static> {
    match value {
        Value::Null => Value::Null,
        Value::Bool(value) => Value::Bool(value),
        Value::Signed(value) => Value::Signed(value),
        Value::Unsigned(value) => Value::Unsigned(value),
        Value::F32(value) => Value::F32(value),
        Value::F64(value) => Value::F64(value),
        Value::Literal(value) => Value::Literal(value),
        Value::RootF32(value) => Value::RootF32(value),
        Value::RootF64(value) => Value::RootF64(value),
        Value::Text(_) | Value::Other => Value::Other,
    }
}

#[derive(Clone, Debug)]
pub struct Constant(pub(crate) syntax::Constant);

impl Constant {
    pub(crate) fn value(&self) -> Value<'_> {
        match &self.0 {
            syntax::Constant::Null => Value::Null,
            syntax::Constant::Bool(value) => Value::Bool(*value),
            syntax::Constant::Integer(value) => Value::Signed(*value),
            syntax::Constant::Float(value) => Value::Literal(*value),
            syntax::Constant::Text(text) => Value::Text(text),
        }
    }

    /// The constant as a `T`. The loader has checked that it is one.
    pub fn get<T: Primitive>(&self) -> T {
        T::of(self).unwrap_or_else(|| crate::__private::impossible())
    }
}

/// A type whose values a file can write out.
pub trait Primitive: Sized {
    fn of(constant: &Constant) -> Option<Self>;
}

macro_rules! primitives {
    ($($($type:ident)+ => |$constant:ident| $value:expr;)*) => {
        $($(impl Primitive for $type {
            fn of($constant: &Constant) -> Option<Self> {
                $value
            }
        })+)*

        impl Constant {
            /// Whether this is a value of the primitive type with that name, or of an `Option` of one.
            pub(crate) fn is_a(&self, name: &str) -> bool {
                match name.strip_prefix("Option<") {
                    Some(inner) => self.0 == syntax::Constant::Null || self.is_a(inner.trim_end_matches('>')),
                    None => false $($(|| (name == stringify!($type) && <$type>::of(self).is_some()))+)*,
                }
            }
        }
    };
}

primitives! {
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 isize => |constant| constant.0.whole()?.try_into().ok();
    i128 => |constant| constant.0.whole();
    f32 f64 => |constant| match constant.0 {
        syntax::Constant::Integer(whole) => Some(whole as Self),
        syntax::Constant::Float(float) => Some(float as Self),
        _ => None,
    };
    bool => |constant| if let syntax::Constant::Bool(value) = constant.0 { Some(value) } else { None };
    String => |constant| if let syntax::Constant::Text(text) = &constant.0 { Some(text.to_owned()) } else { None };
}

impl<T: Primitive> Primitive for Option<T> {
    fn of(constant: &Constant) -> Option<Self> {
        if constant.0 == syntax::Constant::Null {
            Some(None)
        } else {
            T::of(constant).map(Some)
        }
    }
}

/// An operator and a constant. For the common types of number, what they admit is worked out at
/// load time as an interval, by asking [`compare`], so that a tick only tests two ends.
#[derive(Clone, Debug)]
pub struct Bound {
    singles: (f32, f32),
    /// For the squares that `distance` gives.
    squares: (f32, f32),
    doubles: (f64, f64),
    integers: (i64, i64),
    /// `!=` admits what is outside the interval of `=`.
    outside: bool,
    op: Op,
    constant: Constant,
}

/// The first and last of `keys` whose values `op` admits; the wrong way round if it admits none.
/// `guess` is a key that is likely to lie near the constant, which only shortens the search.
fn interval(
    keys: (i64, i64),
    guess: i64,
    value: impl Fn(i64) -> Value<'static>,
    op: Op,
    constant: Value<'_>,
) -> (i64, i64) {
    // The first key at which a comparison that only ever turns true does so.
    let first = |op: Op| {
        let (mut low, mut high) = (i128::from(keys.0), i128::from(keys.1) + 1);
        let mut near = [-2, 2].into_iter().map(|by| i128::from(guess) + by);
        while low < high {
            let middle = near
                .find(|it| (low..high).contains(it))
                .unwrap_or((low + high) >> 1);
            if compare(value(middle as i64), op, constant) {
                high = middle
            } else {
                low = middle + 1
            }
        }
        low
    };
    let (start, end) = (i128::from(keys.0), i128::from(keys.1) + 1);
    let (low, high) = match op {
        Op::Equal | Op::NotEqual => (first(Op::GreaterOrEqual), first(Op::Greater)),
        Op::Less => (start, first(Op::GreaterOrEqual)),
        Op::LessOrEqual => (start, first(Op::Greater)),
        Op::Greater | Op::GreaterOrEqual => (first(op), end),
    };
    let is_number = matches!(constant, Value::Signed(_) | Value::Literal(_));
    if is_number && low < high {
        (low as i64, (high - 1) as i64)
    } else {
        (keys.1, keys.0)
    }
}

impl Bound {
    pub(crate) fn new(op: Op, constant: Constant) -> Self {
        // Floats are in order when their sign and magnitude are read as an integer.
        let single = |key: i64| f32::from_bits(key.unsigned_abs() as u32).copysign(key as f32);
        let double = |key: i64| f64::from_bits(key.unsigned_abs()).copysign(key as f64);
        let (most_single, most_double) = (
            i64::from(f32::INFINITY.to_bits()),
            f64::INFINITY.to_bits().cast_signed(),
        );
        let value = constant.value();
        let number: f64 = value.rounded();
        let sign: i64 = number.signum() as i64;
        let single_key = |number: f64| i64::from((number as f32).abs().to_bits());
        let singles = interval(
            (-most_single, most_single),
            sign * single_key(number),
            |key| Value::F32(single(key)),
            op,
            value,
        );
        let squares = interval(
            (0, most_single),
            single_key(number * number),
            |key| Value::RootF32(single(key)),
            op,
            value,
        );
        let doubles = interval(
            (-most_double, most_double),
            sign * number.abs().to_bits().cast_signed(),
            |key| Value::F64(double(key)),
            op,
            value,
        );
        Self {
            singles: (single(singles.0), single(singles.1)),
            squares: (single(squares.0), single(squares.1)),
            doubles: (double(doubles.0), double(doubles.1)),
            integers: interval(
                (i64::MIN, i64::MAX),
                number as i64,
                |key| Value::Signed(key.into()),
                op,
                value,
            ),
            outside: op == Op::NotEqual,
            op,
            constant,
        }
    }

    #[inline(always)]
    pub fn admits(&self, value: Value<'_>) -> bool {
        fn within<T: PartialOrd>(value: T, ends: (T, T)) -> bool {
            (ends.0 <= value) & (value <= ends.1)
        }
        let inside = match value {
            Value::F32(number) => within(number, self.singles),
            Value::RootF32(square) => within(square, self.squares),
            Value::F64(number) => within(number, self.doubles),
            Value::Signed(number) if i64::try_from(number).is_ok() => {
                within(number as i64, self.integers)
            }
            Value::Unsigned(number) if i64::try_from(number).is_ok() => {
                within(number as i64, self.integers)
            }
            _ => return compare(value, self.op, self.constant.value()),
        };
        inside != self.outside
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_admits_what_the_comparison_does() {
        let integers = [
            0,
            1,
            -1,
            20,
            300,
            1 << 24,
            (1 << 24) + 1,
            i64::MAX.into(),
            i64::MIN.into(),
            1 << 100,
        ]
        .map(syntax::Constant::Integer);
        let floats = [0.1, 0.5, -2.5, 1e-60, 1e60, 20.0].map(syntax::Constant::Float);
        let numbers = [
            0.0,
            -0.0,
            0.1,
            0.25,
            0.5,
            0.01,
            -2.5,
            20.0,
            400.0,
            16_777_216.0,
            1e60,
            f64::INFINITY,
            f64::NEG_INFINITY,
            f64::NAN,
        ];
        let values = numbers.into_iter().flat_map(|number| {
            let single = number as f32;
            let near = [single, single.next_up(), single.next_down()];
            let floats = near.into_iter().flat_map(|near| {
                [
                    Value::F32(near),
                    Value::RootF32(near.abs()),
                    Value::F64(near.into()),
                ]
            });
            floats.chain([
                Value::F64(number),
                Value::Signed(number as i128),
                Value::Unsigned(number as u128),
                Value::Null,
            ])
        });
        for constant in integers
            .into_iter()
            .chain(floats)
            .chain([syntax::Constant::Null])
            .map(Constant)
        {
            for op in [
                Op::Equal,
                Op::NotEqual,
                Op::Less,
                Op::LessOrEqual,
                Op::Greater,
                Op::GreaterOrEqual,
            ] {
                let bound = Bound::new(op, constant.clone());
                for value in values.clone() {
                    assert_eq!(
                        bound.admits(value),
                        compare(value, op, constant.value()),
                        "{value:?} {op:?} {constant:?}"
                    );
                }
            }
        }
    }
}
