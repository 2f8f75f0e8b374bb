//! What the operands of a JSON file compile to.
//!
//! A file knows no Rust types, so one generated expression has to suit whichever it meets. Every
//! scalar becomes a [`Value`] and goes through [`compare`]. In compiled code the variants and the
//! operator are constants, and all of it folds to the comparison that one would write by hand.
//! Rules read at run time call the same function, so the two cannot disagree.
//!
//! Generated code calls the traits here directly. Behind a generic function, each of rustc's errors
//! would also quote that function's bounds, which mean nothing to the user.

mod arithmetic;
mod builtin;
mod convert;
mod pair;
mod root;
mod scalar;
mod side;
mod value;

pub use arithmetic::{Operator, calculate, divide};
pub use builtin::{Delay, Distance, abs, gap, max, min};
pub use convert::{Arg, Constant, Fits, Give, Null, Text};
pub use pair::Pair;
pub use scalar::{
    LikeBool, LikeNumber, LikeText, Never, Nullable, Number, Numeric, Real, Scalar, Whole,
};
pub use side::{Hold, Peel, Side};
pub use value::{Op, Value, compare};

/// Declares wrappers that each dereference to the next, down to `$last`.
///
/// A method call goes down such a ladder until it meets an `impl` whose bounds hold. That picks
/// behaviour by an operand's type, with a fallback, which traits alone cannot do.
macro_rules! ladder {
    ([$($generics:tt)*] $args:tt $last:ty; $upper:ident) => {
        ladder!(@rung [$($generics)*] $args $upper $last);
    };
    ([$($generics:tt)*] [$($arg:tt)*] $last:ty; $upper:ident $lower:ident $($rest:ident)*) => {
        ladder!(@rung [$($generics)*] [$($arg)*] $upper $lower<$($arg)*>);
        ladder!([$($generics)*] [$($arg)*] $last; $lower $($rest)*);
    };
    (@rung [$($generics:tt)*] [$($arg:tt)*] $upper:ident $lower:ty) => {
        pub struct $upper<$($generics)*>($lower);

        impl<$($generics)*> core::ops::Deref for $upper<$($arg)*> {
            type Target = $lower;

            #[inline(always)]
            fn deref(&self) -> &$lower {
                &self.0
            }
        }
    };
}
use ladder;

#[cfg(test)]
mod tests;
