//! The types that a file's constants can be compared with.

use core::marker::PhantomData;
use core::num::{NonZero, Saturating, Wrapping};

use super::{Op, Value, compare};

/// A number, a string or a `bool`, or an `Option` of one.
pub trait Scalar {
    /// `f64`, `str` or `bool`. Two scalars compare if they are of one kind.
    type Kind: ?Sized;

    fn value(&self) -> Value<'_>;
}

/// A scalar that is always a number.
#[diagnostic::on_unimplemented(
    message = "the file needs a number here, but this is `{Self}`",
    label = "in this file"
)]
pub trait Numeric: Scalar<Kind = f64> {
    /// [`Real`], or [`Whole`].
    type Range;

    fn number(&self) -> Value<'static>;

    /// An argument for `abs`, `min` or `max`.
    #[inline(always)]
    fn untyped(&self) -> Number<Self::Range> {
        Number::new(self.number())
    }
}

/// A file's constant or the result of a built-in, which has no Rust type until it is given to
/// something. `R` says which types can take it.
#[derive(Clone, Copy)]
pub struct Number<R>(pub(super) Value<'static>, PhantomData<R>);

/// The range of a number that only a float can take.
#[derive(Clone, Copy)]
pub struct Real;

/// The range of a whole number: the narrowest unsigned and signed types that hold it.
#[derive(Clone, Copy)]
pub struct Whole<U = u8, S = i8>(PhantomData<(U, S)>);

/// In place of the unsigned type that would hold a negative number.
#[derive(Clone, Copy)]
pub enum Never {}

impl<R> Number<R> {
    #[inline(always)]
    pub fn new(value: Value<'static>) -> Self {
        Self(value, PhantomData)
    }
}

macro_rules! numeric {
    ($([$($generics:tt)*] $type:ty, $range:ty, |$this:ident| $value:expr;)*) => {$(
        impl<$($generics)*> Scalar for $type {
            type Kind = f64;

            #[inline(always)]
            fn value(&self) -> Value<'_> {
                self.number()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Numeric for $type {
            type Range = $range;

            #[inline(always)]
            fn number(&self) -> Value<'static> {
                let $this = self;
                $value
            }
        }
    )*};
}

macro_rules! integers {
    ($variant:ident: $($type:ty)*) => {$(
        numeric! {
            [] $type, Whole, |this| Value::$variant(*this as _);
            [] NonZero<$type>, Whole, |this| this.get().number();
        }
    )*};
}

integers!(Signed: i8 i16 i32 i64 i128 isize);
integers!(Unsigned: u8 u16 u32 u64 u128 usize);
numeric! {
    [] f32, Real, |this| Value::F32(*this);
    [] f64, Real, |this| Value::F64(*this);
    [T: Numeric] Wrapping<T>, T::Range, |this| this.0.number();
    [T: Numeric] Saturating<T>, T::Range, |this| this.0.number();
    [R] Number<R>, R, |this| this.0;
}

impl Scalar for bool {
    type Kind = Self;

    #[inline(always)]
    fn value(&self) -> Value<'_> {
        Value::Bool(*self)
    }
}

impl Scalar for str {
    type Kind = Self;

    #[inline(always)]
    fn value(&self) -> Value<'_> {
        Value::Text(self)
    }
}

impl<T: Scalar + ?Sized> Scalar for &T {
    type Kind = T::Kind;

    #[inline(always)]
    fn value(&self) -> Value<'_> {
        T::value(self)
    }
}

impl<T: Scalar> Scalar for Option<T> {
    type Kind = T::Kind;

    #[inline(always)]
    fn value(&self) -> Value<'_> {
        match self {
            Some(inner) => inner.value(),
            None => Value::Null,
        }
    }
}

/// Declares the comparison with one kind of constant.
macro_rules! comparison {
    ($(#[$error:meta])* $trait:ident: $kind:ty) => {
        $(#[$error])*
        pub trait $trait {
            fn is(&self, op: Op, constant: Value<'_>) -> bool;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Scalar<Kind = $kind> + ?Sized> $trait for T {
            // Without optimisation nothing folds, and a copy at every use would only slow the build.
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn is(&self, op: Op, constant: Value<'_>) -> bool {
                compare(self.value(), op, constant)
            }
        }
    };
}

comparison! {
    #[diagnostic::on_unimplemented(
        message = "the file compares `{Self}` with a number",
        label = "in this file",
        note = "add a step to the accessor, or pass it through a `function`"
    )]
    LikeNumber: f64
}

comparison! {
    #[diagnostic::on_unimplemented(
        message = "the file compares `{Self}` with a string",
        label = "in this file",
        note = "add a step to the accessor, or pass it through a `function`"
    )]
    LikeText: str
}

comparison! {
    #[diagnostic::on_unimplemented(
        message = "the file needs a `bool` here, but this is `{Self}`",
        label = "in this file",
        note = "add a step to the accessor, or pass it through a `function`"
    )]
    LikeBool: bool
}

#[diagnostic::on_unimplemented(
    message = "the file compares `{Self}` with `null`, which only an `Option` can be",
    label = "in this file"
)]
pub trait Nullable {
    fn is_null(&self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T> Nullable for Option<T> {
    #[inline(always)]
    fn is_null(&self) -> bool {
        self.is_none()
    }
}
