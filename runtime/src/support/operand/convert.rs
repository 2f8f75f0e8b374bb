//! Turns an operand into the type that a field, a payload or a function's parameter has.
//!
//! Each trait has a parameter `Way`, which keeps its `impl`s from overlapping. Only one of them
//! applies to any two concrete types, so rustc infers it.

use core::ops::Deref;
use core::str::FromStr;

use super::{Number, Value, Whole};

pub mod way {
    pub struct Same;
    pub struct Copied;
    pub struct Borrowed;
    pub struct Pointee;
    pub struct PointeeCopied;
    pub struct Slice;
    pub struct Parsed;
    pub struct Wrapped;
}

macro_rules! ways {
    ($trait:ident::$method:ident; $([$($generics:tt)*] $way:ident: $from:ty => $to:ty, |$this:pat_param| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $trait<$to, way::$way> for $from {
            #[inline(always)]
            fn $method(self) -> $to {
                let $this = self;
                $body
            }
        }
    )*};
}

/// A [peeled](super::Peel) operand as the argument of a function.
#[diagnostic::on_unimplemented(
    message = "the file passes `{Self}` to a function that takes `{T}`",
    label = "in this file",
    note = "a function takes each argument as a `Copy` value or a shared reference, of a concrete type"
)]
pub trait Arg<T, Way> {
    fn arg(self) -> T;
}

ways! {
    Arg::arg;
    [T: Copy] Copied: &T => T, |operand| *operand;
    ['a, T: ?Sized] Borrowed: &'a T => &'a T, |operand| operand;
    ['a, T: Deref<Target = U>, U: ?Sized] Pointee: &'a T => &'a U, |operand| operand;
    [T: Deref<Target = U>, U: Copy] PointeeCopied: &T => U, |operand| **operand;
    ['a, T, const N: usize] Slice: &'a [T; N] => &'a [T], |operand| operand;
}

/// A reference to a place, or the result of a call, as the value of a field.
#[diagnostic::on_unimplemented(
    message = "the file gives `{Self}` to a field of type `{T}`",
    label = "in this file",
    note = "the types must be the same, and `Clone` if the value stays where it is"
)]
pub trait Give<T, Way> {
    fn give(self) -> T;
}

// `FromStr` stands for "owns its text". Without it, `&str` would have two ways to become itself.
ways! {
    Give::give;
    [T] Same: T => T, |operand| operand;
    [T: Clone] Copied: &T => T, |operand| operand.clone();
    [T: Clone] PointeeCopied: &&T => T, |operand| T::clone(operand);
    ['a, T: From<&'a str> + FromStr] Parsed: &'a str => T, |text| text.into();
    ['a, T: From<&'a str> + FromStr] Pointee: &&'a str => T, |text| (*text).into();
}

/// A file's `null`.
pub struct Null;

/// A file's string.
pub struct Text(pub &'static str);

/// A constant, or the result of a built-in, as a `T`. Pass `&mut None` as the slot.
#[diagnostic::on_unimplemented(
    message = "the file gives a value here that does not fit `{T}`",
    label = "in this file",
    note = "an integer takes a whole number in its range, a float any number, a string type a string, and an `Option` also `null`"
)]
pub trait Constant<'a, T, Way> {
    /// What the slot holds, if `T` is a reference into it.
    type Stored;

    fn convert(self, slot: &'a mut Option<Self::Stored>) -> T;
}

/// A constant that is a `T` with nothing around it.
pub trait Fits<T> {
    fn fit(self) -> T;
}

macro_rules! constants {
    ($([$($generics:tt)*] $way:ident: $from:ty => $to:ty, $stored:ty, |$this:pat_param, $slot:pat_param| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> Constant<'a, $to, way::$way> for $from {
            type Stored = $stored;

            #[inline(always)]
            fn convert(self, $slot: &'a mut Option<$stored>) -> $to {
                let $this = self;
                $body
            }
        }
    )*};
}

constants! {
    [C: Fits<T>, T] Same: C => T, (), |constant, _| constant.fit();
    [C: Fits<T>, T: 'a] Borrowed: C => &'a T, T, |constant, slot| slot.insert(constant.fit());
    [C: Fits<T>, T] Wrapped: C => Option<T>, (), |constant, _| Some(constant.fit());
    [T] Copied: Null => Option<T>, (), |_, _| None;
    [T: 'a] Pointee: Null => &'a Option<T>, (), |_, _| &None;
}

impl Fits<bool> for bool {
    #[inline(always)]
    fn fit(self) -> bool {
        self
    }
}

// `Deref` leaves out `Option<&str>`, which also converts from a string but has its own way.
impl<T: From<&'static str> + Deref> Fits<T> for Text {
    #[inline(always)]
    fn fit(self) -> T {
        self.0.into()
    }
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl<R> Fits<$float> for Number<R> {
            #[inline(always)]
            fn fit(self) -> $float {
                self.0.rounded() as $float
            }
        }
    )*};
}

floats!(f32 f64);

/// A constant fits if the type converts from the narrowest one that holds it. What a built-in
/// returns is not known until it runs, and saturates.
macro_rules! integers {
    ($narrowest:ident: $($integer:ty as $wide:ty),*) => {$(
        impl<U, S> Fits<$integer> for Number<Whole<U, S>>
        where
            $wide: From<$narrowest>,
        {
            #[inline(always)]
            fn fit(self) -> $integer {
                match self.0.plain() {
                    Value::Signed(number) if number < 0 => number.try_into().unwrap_or(<$integer>::MIN),
                    Value::Signed(number) => number.try_into().unwrap_or(<$integer>::MAX),
                    Value::Unsigned(number) => number.try_into().unwrap_or(<$integer>::MAX),
                    // A whole number that the file wrote as `3.0`.
                    other => other.rounded() as $integer,
                }
            }
        }
    )*};
}

integers!(U: u8 as u8, u16 as u16, u32 as u32, u64 as u64, u128 as u128);
integers!(S: i8 as i8, i16 as i16, i32 as i32, i64 as i64, i128 as i128);

macro_rules! sizes {
    ($($width:literal: $unsigned:ty, $signed:ty;)*) => {$(
        #[cfg(target_pointer_width = $width)]
        integers!(U: usize as $unsigned);
        #[cfg(target_pointer_width = $width)]
        integers!(S: isize as $signed);
    )*};
}

sizes! {
    "16": u16, i16;
    "32": u32, i32;
    "64": u64, i64;
}
