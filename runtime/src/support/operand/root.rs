//! Square roots without `std`, and comparisons that give a root's answer without taking it.

use super::Op;

/// `square.sqrt() op other`, for a square that is not negative.
#[inline(always)]
pub(super) fn compare_f32(square: f32, op: Op, other: f32) -> bool {
    // The squares whose rounded root is `other` are those above `low`, up to `high`.
    let (low, high) = match other {
        0.0 => (-1.0, 0.0),
        f32::INFINITY => (f32::MAX, other),
        _ if other > 0.0 => (square_below(other, -1), square_below(other, 1)),
        _ => (other, other),
    };
    match op {
        Op::Less => square <= low,
        Op::LessOrEqual => square <= high,
        Op::Greater => square > high,
        Op::GreaterOrEqual => square > low,
        Op::Equal => square > low && square <= high,
        Op::NotEqual => !(square > low && square <= high),
    }
}

/// The greatest `f32` whose root is below the point halfway from `root` to the float on one `side`
/// of it, which is where rounding turns. That point has 25 bits, so an `f64` holds its square.
#[inline(always)]
fn square_below(root: f32, side: i64) -> f32 {
    const HALF_STEP: i64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - 1);
    let halfway = f64::from_bits(
        f64::from(root)
            .to_bits()
            .wrapping_add_signed(side * HALF_STEP),
    );
    let bound = halfway * halfway;
    let nearest = bound as f32;
    f32::from_bits(nearest.to_bits() - u32::from(f64::from(nearest) >= bound))
}

/// `square.sqrt() op other`. There is no wider float to be exact in, so a near tie takes the root.
#[inline(always)]
pub(super) fn compare_f64(square: f64, op: Op, other: f64) -> bool {
    const MARGIN: f64 = 8.0 * f64::EPSILON;
    let bound = other * other;
    if other > 0.0 && bound.is_normal() {
        if square > bound * (1.0 + MARGIN) {
            return op.holds(&1, &0);
        }
        if square < bound * (1.0 - MARGIN) {
            return op.holds(&0, &1);
        }
    }
    op.holds(&sqrt(square), &other)
}

/// The correctly rounded square root, bit for bit that of `std`.
pub(super) fn sqrt(square: f64) -> f64 {
    const FRACTION: u32 = f64::MANTISSA_DIGITS - 1;
    const BIAS: i32 = f64::MAX_EXP - 1;
    if square < 0.0 {
        return f64::NAN;
    }
    if square == 0.0 || !square.is_finite() {
        return square;
    }
    let (biased, fraction) = (
        square.to_bits() >> FRACTION,
        square.to_bits() % (1 << FRACTION),
    );
    let mantissa = u128::from(fraction | u64::from(biased > 0) << FRACTION);
    let exponent = biased.max(1) as i32 - BIAS - FRACTION as i32;
    // With 107 or 108 bits and an even exponent, the integer root has one bit more than a float.
    let mut shift = 107 - (u128::BITS - mantissa.leading_zeros()) as i32;
    shift += (exponent - shift) & 1;
    // That bit alone decides the rounding, since a root never lies exactly halfway.
    let rounded = (mantissa << shift).isqrt().div_ceil(2) as u64;
    let scale = (exponent - shift) / 2 + 1;
    rounded as f64 * f64::from_bits(((scale + BIAS) as u64) << FRACTION)
}
