//! `random` and `best`.

/// A number of any primitive type. Two of them compare exactly.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Score {
    /// The nearest `f64`.
    pub(crate) near: f64,
    /// What that leaves out of a long integer.
    rest: i128,
}

impl Score {
    pub const ZERO: Self = Self { near: 0.0, rest: 0 };
}

#[diagnostic::on_unimplemented(
    message = "a roll, a weight or a score is a number, not `{Self}`",
    note = "any primitive integer or float will do; for a `bool`, write `u8::from(..)`"
)]
pub trait Number {
    fn score(&self) -> Score;
}

macro_rules! numbers {
    (exact: $($exact:ty)*; long: $($long:ty)*) => {
        $(#[diagnostic::do_not_recommend]
        impl Number for $exact {
            #[inline(always)]
            fn score(&self) -> Score {
                Score { near: f64::from(*self), rest: 0 }
            }
        })*
        $(#[diagnostic::do_not_recommend]
        impl Number for $long {
            #[inline(always)]
            fn score(&self) -> Score {
                let near = *self as f64;
                Score { near, rest: (*self as i128).wrapping_sub(near as $long as i128) }
            }
        })*
    };
}

numbers!(exact: f32 f64 u8 u16 u32 i8 i16 i32; long: u64 u128 usize i64 i128 isize);

#[diagnostic::do_not_recommend]
impl<T: Number> Number for &T {
    #[inline(always)]
    fn score(&self) -> Score {
        T::score(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Number> Number for &mut T {
    #[inline(always)]
    fn score(&self) -> Score {
        T::score(self)
    }
}

/// The place of the first of the highest scores, or their number if none is above zero.
#[inline(always)]
pub fn best(scores: &[Score]) -> usize {
    let mut best = scores.len();
    let mut highest = Score::ZERO;
    for (at, &score) in scores.iter().enumerate() {
        if score > highest {
            best = at;
            highest = score;
        }
    }
    best
}

/// The place of the weight whose share of the range from 0 to 1 holds `roll`, or their number if none is above zero.
#[inline(always)]
pub fn random(roll: Score, weights: &[Score]) -> usize {
    let plain = |it: &Score| if it.near > 0.0 { it.near } else { 0.0 };
    // A power of two changes no share. Infinite weights count as equal to the largest number.
    let scaled = |it: &Score| plain(it).min(f64::MAX) / 4_294_967_296.0;
    let total: f64 = weights.iter().map(plain).sum();
    let is_huge: bool = total == f64::INFINITY;
    let total: f64 = if is_huge {
        weights.iter().map(scaled).sum()
    } else {
        total
    };
    let point = if roll.near > 0.0 {
        roll.near * total
    } else {
        0.0
    };
    let mut picked = weights.len();
    let mut start = 0.0;
    for (at, weight) in weights.iter().enumerate() {
        let weight: f64 = if is_huge {
            scaled(weight)
        } else {
            plain(weight)
        };
        if weight > 0.0 && start <= point {
            picked = at;
        }
        start += weight;
    }
    picked
}
