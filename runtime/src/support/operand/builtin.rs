//! The functions that every file can call, over numbers of any mix of types.

use core::time::Duration;

use super::convert::way;
use super::scalar::Numeric;
use super::{Number, Op, Real, Value, Whole, compare};

/// The range of a result, which is whole if both arguments are.
pub trait Join<Other> {
    type Range;
}

impl<Other> Join<Other> for Real {
    type Range = Self;
}

impl<U, S> Join<Real> for Whole<U, S> {
    type Range = Real;
}

impl<U, S, V, T> Join<Whole<V, T>> for Whole<U, S> {
    type Range = Whole;
}

/// Applies whichever function suits the type that two numbers have in common.
#[inline(always)]
fn combine(
    (a, b): (Value<'static>, Value<'static>),
    whole: impl FnOnce(Value<'static>, Value<'static>) -> Value<'static>,
    single: impl FnOnce(f32, f32) -> f32,
    double: impl FnOnce(f64, f64) -> f64,
) -> Value<'static> {
    use Value::{F32, F64, Literal, Signed, Unsigned};
    let (a, b) = (a.plain(), b.plain());
    match (Value::singles(a, b), a, b) {
        (Some((a, b)), ..) => F32(single(a, b)),
        (_, Signed(_) | Unsigned(_), Signed(_) | Unsigned(_)) => whole(a, b),
        (_, F32(_) | F64(_), _) | (_, _, F32(_) | F64(_)) => F64(double(a.rounded(), b.rounded())),
        _ => Literal(double(a.rounded(), b.rounded())),
    }
}

macro_rules! extreme {
    ($name:ident, $op:ident) => {
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<A: Join<B>, B>(a: Number<A>, b: Number<B>) -> Number<A::Range> {
            let whole = |a, b| match (a, b) {
                (Value::Signed(a), Value::Signed(b)) => Value::Signed(i128::$name(a, b)),
                _ if compare(a, Op::$op, b) => a,
                _ => b,
            };
            Number::new(combine((a.0, b.0), whole, f32::$name, f64::$name))
        }
    };
}

extreme!(min, Less);
extreme!(max, Greater);

#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn abs<A: Join<A>>(number: Number<A>) -> Number<A::Range> {
    Number::new(match number.0 {
        Value::Signed(number) => Value::Unsigned(number.unsigned_abs()),
        Value::F32(number) => Value::F32(number.abs()),
        Value::F64(number) => Value::F64(number.abs()),
        Value::Literal(number) => Value::Literal(number.abs()),
        never_negative => never_negative,
    })
}

/// The distance between two numbers.
#[inline(always)]
pub fn gap(a: Value<'static>, b: Value<'static>) -> Value<'static> {
    use Value::{Signed, Unsigned};
    let whole = |a, b| match (a, b) {
        (Signed(a), Signed(b)) => Unsigned(a.abs_diff(b)),
        (Unsigned(a), Unsigned(b)) => Unsigned(a.abs_diff(b)),
        (Unsigned(a), Signed(b)) | (Signed(b), Unsigned(a)) if b < 0 => {
            Unsigned(a.saturating_add(b.unsigned_abs()))
        }
        (Unsigned(a), Signed(b)) | (Signed(b), Unsigned(a)) => Unsigned(a - b.unsigned_abs()),
        _ => Value::Other,
    };
    combine((a, b), whole, |a, b| (a - b).abs(), |a, b| (a - b).abs())
}

/// `Way` tells the `impl`s apart, and is inferred from the one that applies.
#[diagnostic::on_unimplemented(
    message = "the built-in `distance` cannot measure between these arguments",
    label = "in this file",
    note = "it takes two numbers, or two things that convert into arrays of numbers of one length",
    note = "to call a function of your own, bind it in the block: `functions {{ distance = path; }}`"
)]
pub trait Distance<To: ?Sized, Way> {
    type Range;

    fn to(&self, other: &To) -> Number<Self::Range>;
}

#[diagnostic::do_not_recommend]
impl<A: Numeric<Range: Join<B::Range>>, B: Numeric> Distance<B, way::Same> for A {
    type Range = <A::Range as Join<B::Range>>::Range;

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to(&self, other: &B) -> Number<Self::Range> {
        Number::new(gap(self.number(), other.number()))
    }
}

#[diagnostic::do_not_recommend]
impl<A, B, X, Y, const N: usize> Distance<B, ([X; N], [Y; N])> for A
where
    A: Clone + Into<[X; N]>,
    B: Clone + Into<[Y; N]>,
    X: Numeric,
    Y: Numeric,
{
    type Range = Real;

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn to(&self, other: &B) -> Number<Self::Range> {
        let (from, to): ([X; N], [Y; N]) = (self.clone().into(), other.clone().into());
        // Adding to negative zero changes no number, so the optimiser drops that first addition.
        let (mut single, mut double, mut all_single) = (-0.0_f32, -0.0_f64, true);
        for axis in 0..N {
            match (from[axis].number(), to[axis].number()) {
                (Value::F32(a), Value::F32(b)) => single += (a - b) * (a - b),
                (a, b) => {
                    let gap = a.rounded() - b.rounded();
                    double += gap * gap;
                    all_single = false;
                }
            }
        }
        Number::new(if all_single {
            Value::RootF32(single)
        } else {
            Value::RootF64(double)
        })
    }
}

#[diagnostic::on_unimplemented(
    message = "the file's `after` needs a number or a `Duration`, but this is `{Self}`",
    label = "in this file"
)]
pub trait Delay {
    /// Seconds, or counts of an integer clock.
    fn length(&self) -> f64;
}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Delay for T {
    #[inline]
    fn length(&self) -> f64 {
        self.number().rounded()
    }
}

#[diagnostic::do_not_recommend]
impl Delay for Duration {
    #[inline]
    fn length(&self) -> f64 {
        self.as_secs_f64()
    }
}
