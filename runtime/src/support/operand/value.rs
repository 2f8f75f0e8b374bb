//! Values of any type, and the one definition of how they compare.

use super::root;

/// What an operand came to.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// `null`, or `None`.
    Null,
    Bool(bool),
    /// Any signed integer, or a file's whole number.
    Signed(i128),
    Unsigned(u128),
    F32(f32),
    F64(f64),
    /// A file's number with a fraction or an exponent. Like a Rust literal, it is rounded to the
    /// float type that it meets, so `0.1` equals the `f32` 0.1.
    Literal(f64),
    /// The square root of this, which most comparisons never need to take.
    RootF32(f32),
    RootF64(f64),
    Text(&'a str),
    /// Anything else. All that is known of it is that it is not null.
    Other,
}

/// The six comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Op {
    #[inline(always)]
    pub(super) fn holds<A: PartialOrd<B> + ?Sized, B: ?Sized>(self, left: &A, right: &B) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }

    /// The same comparison with its sides exchanged.
    #[inline(always)]
    pub fn flipped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
        }
    }
}

/// Compares two values. Numbers of any two types compare exactly, by value. Values of different
/// kinds are unequal and have no order, as NaN does; so are two that are [`Value::Other`].
#[inline(always)]
pub fn compare(left: Value<'_>, op: Op, right: Value<'_>) -> bool {
    match (left, right) {
        (Value::Null, Value::Null) => op == Op::Equal,
        (Value::Bool(left), Value::Bool(right)) => op.holds(&left, &right),
        (Value::Text(left), Value::Text(right)) => op.holds(left, right),
        _ => {
            let (root, op, other) = match right {
                Value::RootF32(_) | Value::RootF64(_) => (right, op.flipped(), left.plain()),
                _ => (left, op, right.plain()),
            };
            match (root, other.single(), other.double()) {
                (Value::RootF32(square), Some(other), _) => root::compare_f32(square, op, other),
                (Value::RootF64(square), _, Some(other)) => root::compare_f64(square, op, other),
                _ => numbers(root.plain(), op, other),
            }
        }
    }
}

/// Both values are [plain](Value::plain).
#[inline(always)]
fn numbers(left: Value<'_>, op: Op, right: Value<'_>) -> bool {
    use Value::{F32, F64, Literal, Signed, Unsigned};
    if let Some((left, right)) = Value::singles(left, right) {
        return op.holds(&left, &right);
    }
    // With an integer, a literal takes the long way, which is the one that folds to integers.
    let integral = matches!(
        (left, right),
        (Signed(_), Signed(_) | Literal(_)) | (Literal(_), Signed(_))
    );
    if let (false, Some(left), Some(right)) = (integral, left.double(), right.double()) {
        return op.holds(&left, &right);
    }
    match (left, right) {
        (Signed(left), Signed(right)) => op.holds(&left, &right),
        (Unsigned(left), Unsigned(right)) => op.holds(&left, &right),
        (Signed(_), Unsigned(_)) => op.holds(&0, &1),
        (Unsigned(_), Signed(_)) => op.holds(&1, &0),
        (_, F32(_) | F64(_) | Literal(_)) => with_float(left, op, right.rounded()),
        _ => with_float(right, op.flipped(), left.rounded()),
    }
}

/// Compares an integer with a float, when converting either to the other's type could round it.
#[inline(always)]
fn with_float(integer: Value<'_>, op: Op, float: f64) -> bool {
    macro_rules! exactly {
        ($integer:ident: $type:ty) => {{
            let whole = float as $type;
            if float >= <$type>::MAX as f64 {
                op.holds(&0, &1)
            } else if float.is_nan() || $integer == whole {
                op.holds(&(whole as f64), &float)
            } else {
                op.holds(&$integer, &whole)
            }
        }};
    }
    match integer {
        Value::Signed(integer) => exactly!(integer: i128),
        Value::Unsigned(integer) => exactly!(integer: u128),
        _ => op == Op::NotEqual,
    }
}

impl Value<'_> {
    /// The same value with its root taken, and as `Unsigned` only if `Signed` cannot hold it.
    #[inline(always)]
    pub(super) fn plain(self) -> Self {
        match self {
            Self::Unsigned(number) if number <= i128::MAX as u128 => Self::Signed(number as i128),
            // An `f64` has so many more bits that rounding twice changes nothing.
            Self::RootF32(square) => Self::F32(root::sqrt(square.into()) as f32),
            Self::RootF64(square) => Self::F64(root::sqrt(square)),
            _ => self,
        }
    }

    /// Two plain values as `f32`, if one is an `f32` and the other can be.
    #[inline(always)]
    pub(super) fn singles(left: Self, right: Self) -> Option<(f32, f32)> {
        match (left, right) {
            (Self::F32(left), _) => Some((left, right.single()?)),
            (_, Self::F32(right)) => Some((left.single()?, right)),
            _ => None,
        }
    }

    /// A plain value as an `f32`, if that loses nothing, or only a literal's last digits.
    #[inline(always)]
    fn single(self) -> Option<f32> {
        const EXACT: i128 = 1 << f32::MANTISSA_DIGITS;
        match self {
            Self::F32(number) => Some(number),
            Self::Signed(number) if (-EXACT..=EXACT).contains(&number) => {
                Some(number as i32 as f32)
            }
            Self::Literal(number) => {
                let single = number as f32;
                (single.is_finite() && (single != 0.0 || number == 0.0)).then_some(single)
            }
            _ => None,
        }
    }

    /// A plain value as an `f64`, if that loses nothing.
    #[inline(always)]
    fn double(self) -> Option<f64> {
        const EXACT: i128 = 1 << f64::MANTISSA_DIGITS;
        match self {
            Self::F32(number) => Some(number.into()),
            Self::F64(number) | Self::Literal(number) => Some(number),
            Self::Signed(number) if (-EXACT..=EXACT).contains(&number) => {
                Some(number as i64 as f64)
            }
            _ => None,
        }
    }

    /// The nearest `f64`, or NaN if this is not a number.
    #[inline(always)]
    pub fn rounded(self) -> f64 {
        let plain = self.plain();
        match (plain.double(), plain) {
            (Some(number), _) => number,
            (_, Self::Signed(number)) => number as f64,
            (_, Self::Unsigned(number)) => number as f64,
            _ => f64::NAN,
        }
    }
}
