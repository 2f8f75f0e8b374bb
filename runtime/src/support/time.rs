//! Timers for every type of clock. They saturate, so they never wrap or panic.

use core::cmp::Ordering;
use core::fmt::{self, Debug};
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::time::Duration;

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a machine's clock",
    note = "a clock is `f32` or `f64` seconds, `Duration`, or an unsigned integer"
)]
pub trait Clock {
    /// What `tick` takes.
    type Step: Copy + PartialOrd;
    /// What steps add up in.
    type Sum: Copy + Debug;
    const ZERO: Self::Sum;

    fn add(sum: Self::Sum, step: Self::Step) -> Self::Sum;
    /// A number of nanoseconds or, for an integer clock, of counts.
    fn fixed(quanta: u128) -> Self::Sum;
    /// A number of seconds or, for an integer clock, of counts.
    fn number(number: f64) -> Self::Sum;
    fn reached(sum: Self::Sum, limit: Self::Sum) -> bool;
    fn plus(sum: Self::Sum, more: Self::Sum) -> Self::Sum;
    /// The difference, or zero if `less` is the greater.
    fn minus(sum: Self::Sum, less: Self::Sum) -> Self::Sum;
    /// The step that takes `sum` to `limit`, or the longest step if none does.
    fn until(sum: Self::Sum, limit: Self::Sum) -> Self::Step;
    /// A step in seconds or counts.
    fn measure(step: Self::Step) -> f64;
    /// A sum in seconds or counts.
    fn total(sum: Self::Sum) -> f64;
    /// What a countdown of this length starts with. It is used up by the steps that would reach `length`.
    #[inline(always)]
    fn countdown(length: Self::Sum) -> Self::Sum {
        length
    }
    /// A step that uses up a countdown, or the longest step if none does.
    #[inline]
    fn until_zero(left: Self::Sum) -> Self::Step {
        Self::until(Self::ZERO, left)
    }
    fn bits(sum: Self::Sum) -> u128;
    /// A sum in the unit in which a crowd adds up time, with no rounding.
    #[inline(always)]
    fn to_length(sum: Self::Sum) -> u128 {
        Self::bits(sum)
    }
    #[inline(always)]
    fn from_length(length: u128) -> Self::Sum {
        Self::fixed(length)
    }
}

/// The length of a second in a crowd of machines with a float clock.
const SECOND: f64 = (1_u128 << 64) as f64;

macro_rules! float_clock {
    ($float:ty, $slack:expr) => {
        impl Clock for $float {
            type Step = $float;
            type Sum = f64;
            const ZERO: f64 = 0.0;

            #[inline(always)]
            fn add(sum: f64, step: $float) -> f64 {
                sum + f64::from(if step > 0.0 { step } else { 0.0 })
            }
            #[inline(always)]
            fn fixed(quanta: u128) -> f64 {
                quanta as f64 / 1e9
            }
            #[inline(always)]
            fn number(number: f64) -> f64 {
                if number > 0.0 { number } else { 0.0 }
            }
            #[inline(always)]
            fn reached(sum: f64, limit: f64) -> bool {
                // A float holds 0.01 or 1/60 only nearly. The slack is that rounding error, so a
                // hundred steps of 0.01 make a second.
                sum >= limit * (1.0 - $slack)
            }
            #[inline(always)]
            fn plus(sum: f64, more: f64) -> f64 {
                sum + more
            }
            #[inline(always)]
            fn minus(sum: f64, less: f64) -> f64 {
                (sum - less).max(0.0)
            }
            #[inline]
            fn until(sum: f64, limit: f64) -> $float {
                if Self::reached(sum, limit) {
                    0.0
                } else {
                    (limit - sum) as $float
                }
            }
            #[inline(always)]
            fn measure(step: $float) -> f64 {
                Self::add(0.0, step)
            }
            #[inline(always)]
            fn total(sum: f64) -> f64 {
                sum
            }
            #[inline(always)]
            fn countdown(length: f64) -> f64 {
                length * (1.0 - $slack)
            }
            #[inline]
            fn until_zero(left: f64) -> $float {
                (left / (1.0 - $slack)) as $float
            }
            fn bits(sum: f64) -> u128 {
                sum.to_bits().into()
            }
            #[inline]
            fn to_length(sum: f64) -> u128 {
                (sum * SECOND) as u128
            }
            #[inline]
            fn from_length(length: u128) -> f64 {
                length as f64 / SECOND
            }
        }
    };
}

float_clock!(f32, f32::EPSILON as f64);
float_clock!(f64, 1e-10);

impl Clock for Duration {
    type Step = Self;
    type Sum = Self;
    const ZERO: Self = Self::ZERO;

    #[inline(always)]
    fn add(sum: Self, step: Self) -> Self {
        sum.saturating_add(step)
    }
    #[inline(always)]
    fn fixed(quanta: u128) -> Self {
        let nanos = (quanta % 1_000_000_000) as u32;
        u64::try_from(quanta / 1_000_000_000).map_or(Self::MAX, |seconds| Self::new(seconds, nanos))
    }
    fn number(number: f64) -> Self {
        Self::try_from_secs_f64(f64::number(number)).unwrap_or(Self::MAX)
    }
    #[inline(always)]
    fn reached(sum: Self, limit: Self) -> bool {
        sum >= limit
    }
    #[inline(always)]
    fn plus(sum: Self, more: Self) -> Self {
        sum.saturating_add(more)
    }
    #[inline(always)]
    fn minus(sum: Self, less: Self) -> Self {
        sum.saturating_sub(less)
    }
    #[inline]
    fn until(sum: Self, limit: Self) -> Self {
        limit.saturating_sub(sum)
    }
    #[inline(always)]
    fn measure(step: Self) -> f64 {
        step.as_secs_f64()
    }
    #[inline(always)]
    fn total(sum: Self) -> f64 {
        sum.as_secs_f64()
    }
    fn bits(sum: Self) -> u128 {
        sum.as_nanos()
    }
}

/// An integer clock whose times may be too long for its own type, and which therefore adds up in `u64`.
pub struct Wide<T>(PhantomData<T>);

macro_rules! integer_clock {
    ($($clock:ty: $step:ty => $sum:ty,)*) => {$(
        impl Clock for $clock {
            type Step = $step;
            type Sum = $sum;
            const ZERO: $sum = 0;

            #[inline(always)]
            fn add(sum: $sum, step: $step) -> $sum {
                sum.saturating_add(step as $sum)
            }
            #[inline(always)]
            fn fixed(quanta: u128) -> $sum {
                <$sum>::try_from(quanta).unwrap_or(<$sum>::MAX)
            }
            fn number(number: f64) -> $sum {
                let whole = number as $sum;
                whole.saturating_add(((whole as f64) < number).into())
            }
            #[inline(always)]
            fn reached(sum: $sum, limit: $sum) -> bool {
                sum >= limit
            }
            #[inline(always)]
            fn plus(sum: $sum, more: $sum) -> $sum {
                sum.saturating_add(more)
            }
            #[inline(always)]
            fn minus(sum: $sum, less: $sum) -> $sum {
                sum.saturating_sub(less)
            }
            #[inline]
            fn until(sum: $sum, limit: $sum) -> $step {
                <$step>::try_from(limit.saturating_sub(sum)).unwrap_or(<$step>::MAX)
            }
            #[inline(always)]
            fn measure(step: $step) -> f64 {
                step as f64
            }
            #[inline(always)]
            fn total(sum: $sum) -> f64 {
                sum as f64
            }
            fn bits(sum: $sum) -> u128 {
                sum as u128
            }
        }
    )*};
}

integer_clock! {
    u8: u8 => u8,
    u16: u16 => u16,
    u32: u32 => u32,
    u64: u64 => u64,
    u128: u128 => u128,
    usize: usize => usize,
    Wide<u8>: u8 => u64,
    Wide<u16>: u16 => u64,
    Wide<u32>: u32 => u64,
    Wide<u64>: u64 => u64,
    Wide<u128>: u128 => u128,
    Wide<usize>: usize => u64,
}

#[diagnostic::on_unimplemented(
    message = "without a clock, `after` takes a whole number of ticks, not `{Self}`",
    note = "to count time, declare a clock: `clock dt: f32;`"
)]
pub trait Count {
    fn count(self) -> u128;
}

#[diagnostic::on_unimplemented(
    message = "a named delay is a whole number of milliseconds or a `Duration`, not `{Self}`"
)]
pub trait Milliseconds {
    fn nanos(self) -> u128;
}

#[diagnostic::do_not_recommend]
impl<T: Count> Milliseconds for T {
    #[inline(always)]
    fn nanos(self) -> u128 {
        self.count().saturating_mul(1_000_000)
    }
}

impl Milliseconds for Duration {
    #[inline(always)]
    fn nanos(self) -> u128 {
        self.as_nanos()
    }
}

macro_rules! counts {
    ($($integer:ty)*) => {$(
        impl Count for $integer {
            #[inline(always)]
            fn count(self) -> u128 {
                u128::try_from(self).unwrap_or(0)
            }
        }
    )*};
}

counts!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Time spent in a state, or the length of a delay.
pub struct Time<C: Clock>(pub C::Sum);

impl<C: Clock> Time<C> {
    pub const ZERO: Self = Self(C::ZERO);

    #[inline(always)]
    pub fn fixed(quanta: u128) -> Self {
        Self(C::fixed(quanta))
    }

    #[inline(always)]
    pub fn number(number: f64) -> Self {
        Self(C::number(number))
    }

    #[inline(always)]
    pub fn of(step: C::Step) -> Self {
        Self(C::add(C::ZERO, step))
    }

    #[inline(always)]
    pub fn advance(&mut self, step: C::Step) {
        self.0 = C::add(self.0, step);
    }

    #[inline(always)]
    pub fn reached(self, limit: Self) -> bool {
        C::reached(self.0, limit.0)
    }

    #[inline(always)]
    pub fn until(self, limit: Self) -> C::Step {
        C::until(self.0, limit.0)
    }

    #[inline(always)]
    pub fn plus(self, more: Self) -> Self {
        Self(C::plus(self.0, more.0))
    }

    #[inline(always)]
    pub fn minus(self, less: Self) -> Self {
        Self(C::minus(self.0, less.0))
    }

    /// A number of ticks, for a used machine with no clock. Each is kept as one second or one count.
    #[inline(always)]
    pub fn ticks(count: u128) -> Self {
        Self::number(count as f64)
    }

    #[inline(always)]
    pub fn count_tick(&mut self) {
        *self = self.plus(Self::ticks(1));
    }

    #[inline(always)]
    pub fn as_ticks(self) -> u32 {
        (self.measure() + 0.5) as u32
    }

    /// The time in seconds or counts.
    #[inline(always)]
    pub fn measure(self) -> f64 {
        C::total(self.0)
    }

    #[inline(always)]
    pub fn countdown(self) -> Self {
        Self(C::countdown(self.0))
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        Self::ZERO.reached(self)
    }

    #[inline(always)]
    pub fn until_zero(self) -> C::Step {
        C::until_zero(self.0)
    }

    /// The time as the clock's own type, or the most that this holds.
    #[inline(always)]
    pub fn elapsed(self) -> C::Step {
        Self::ZERO.until(self)
    }

    #[inline(always)]
    pub fn to_length(self) -> u128 {
        C::to_length(self.0)
    }

    /// The length after which it has reached `limit`.
    #[inline(always)]
    pub fn length_to(self, limit: Self) -> u128 {
        limit.countdown().minus(self).to_length()
    }

    #[inline(always)]
    pub fn gain(&mut self, more: Self) {
        *self = self.plus(more);
    }

    #[inline(always)]
    pub fn from_length(length: u128) -> Self {
        Self(C::from_length(length))
    }

    /// How late a timer that is due is, if `step` is what made it due, and otherwise zero.
    #[inline(always)]
    pub fn late_by_step(self, limit: Self, step: C::Step) -> Self {
        match self.minus(Self::of(step)).reached(limit) {
            true => Self::ZERO,
            false => self.minus(limit),
        }
    }

    /// Puts the due timer `id` in `first`, if it fell due before the one there or, at the same
    /// moment, had started before it.
    #[inline]
    pub fn rank(self, limit: Self, id: usize, first: &mut Option<(Due<C>, usize)>) {
        let late = limit.until(self);
        // An age can be more than a step holds, so ages are compared as they are.
        let wins = |(other, age): Due<C>| late > other || (late == other && !age.reached(self));
        if first.is_none_or(|(other, _)| wins(other)) {
            *first = Some(((late, self), id));
        }
    }
}

/// How late a timer is, and its age.
type Due<C> = (<C as Clock>::Step, Time<C>);

/// Lowers `nearest` to `wait`, if that is sooner.
#[inline]
pub fn sooner<T: PartialOrd + Copy>(nearest: &mut Option<T>, wait: T) {
    if nearest.is_none_or(|nearest| wait < nearest) {
        *nearest = Some(wait);
    }
}

impl<C: Clock> Clone for Time<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Clock> Copy for Time<C> {}

impl<C: Clock> Debug for Time<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

// A sum is never NaN, so a machine with a float clock can still derive `Eq` and `Hash`.
impl<C: Clock> PartialEq for Time<C> {
    fn eq(&self, other: &Self) -> bool {
        C::bits(self.0) == C::bits(other.0)
    }
}

impl<C: Clock> Eq for Time<C> {}

// Nor is it negative, so its bits are in its order.
impl<C: Clock> Ord for Time<C> {
    fn cmp(&self, other: &Self) -> Ordering {
        C::bits(self.0).cmp(&C::bits(other.0))
    }
}

impl<C: Clock> PartialOrd for Time<C> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: Clock> Hash for Time<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        C::bits(self.0).hash(state);
    }
}
