//! The types whose values a chart can write out, and other small things that pieces need.

use std::borrow::Cow;
use std::boxed::Box;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::string::String;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::Vec;

use tickstate_compiler::syntax::Type;

use crate::__private::operand::{Fits, Number, Text, Value, Whole};

/// What a place can be given.
#[derive(Clone, Copy, Debug)]
pub struct Takes {
    pub(super) seen_as: Type,
    /// It is an `Option`.
    pub(super) takes_null: bool,
    /// The least and the greatest whole number.
    pub(super) range: (i128, i128),
}

impl Takes {
    pub(super) const fn any(seen_as: Type) -> Self {
        Self {
            seen_as,
            takes_null: false,
            range: (i128::MIN, i128::MAX),
        }
    }
}

/// A number, a `bool`, a string, or an `Option` of one. A value converts as it does in compiled code.
pub trait Plain: Sized {
    const TAKES: Takes;

    fn from_value(value: Value<'static>) -> Option<Self>;
}

macro_rules! plain {
    ($($($type:ty),+ => $takes:expr, |$value:ident| $convert:expr;)*) => {$($(
        impl Plain for $type {
            const TAKES: Takes = $takes;

            #[inline]
            fn from_value($value: Value<'static>) -> Option<Self> {
                $convert
            }
        }
    )+)*};
}

plain! {
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize =>
        Takes { range: (Self::MIN as i128, Self::MAX as i128), ..Takes::any(Type::Int) },
        |value| Some(Number::<Whole>::new(value).fit());
    i128 => Takes { range: (Self::MIN, Self::MAX), ..Takes::any(Type::Int) }, |value| Some(Number::<Whole>::new(value).fit());
    u128 => Takes { range: (0, i128::MAX), ..Takes::any(Type::Int) }, |value| Some(Number::<Whole>::new(value).fit());
    f32, f64 => Takes::any(Type::Number), |value| Some(Number::<Whole>::new(value).fit());
    bool => Takes::any(Type::Bool), |value| Some(is_true(value));
    &str => Takes::any(Type::Text), |value| Some(text(value).0);
    String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str> => Takes::any(Type::Text), |value| Some(text(value).0.into());
}

impl<T: Plain> Plain for Option<T> {
    const TAKES: Takes = Takes {
        takes_null: true,
        ..T::TAKES
    };

    fn from_value(value: Value<'static>) -> Option<Self> {
        match value {
            Value::Null => Some(None),
            _ => T::from_value(value).map(Some),
        }
    }
}

#[inline]
pub fn is_true(value: Value<'_>) -> bool {
    matches!(value, Value::Bool(true))
}

#[inline]
pub fn text(value: Value<'static>) -> Text {
    Text(if let Value::Text(text) = value {
        text
    } else {
        ""
    })
}

/// The most bytes that [`for_good`] keeps.
pub(super) const MOST_KEPT: usize = 16 << 20;

/// A copy of `text` that is never freed, for a place that may want a `&'static str`.
pub(super) fn for_good(text: &str) -> Option<&'static str> {
    str::from_utf8(bytes_for_good(text.as_bytes())?).ok()
}

/// The same for a name that is only shown.
#[cfg(any(feature = "inspect", feature = "serde"))]
pub(super) fn lasting(name: &str) -> &'static str {
    for_good(name).unwrap_or("?")
}

/// The same for any bytes. Equal ones are kept once, and none past [`MOST_KEPT`].
pub(super) fn bytes_for_good(bytes: &[u8]) -> Option<&'static [u8]> {
    static KEPT: Mutex<(BTreeSet<&'static [u8]>, usize)> = Mutex::new((BTreeSet::new(), 0));
    let (all, size) = &mut *KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = all.get(bytes) {
        return Some(known);
    }
    *size = Some(*size + bytes.len() + 2 * size_of::<&[u8]>()).filter(|&it| it <= MOST_KEPT)?;
    let kept: &'static [u8] = bytes.to_vec().leak();
    all.insert(kept);
    Some(kept)
}

/// Asks whether an index is in range. [`Unchecked`] answers for a type whose length is not known.
pub struct Items<'a, T: ?Sized>(pub &'a T);

pub trait Length {
    fn length(&self) -> usize;
}

macro_rules! lengths {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<T, $($generics)*> Length for $type {
            fn length(&self) -> usize {
                self.len()
            }
        }
    )*};
}

lengths! {
    [] [T];
    [const N: usize] [T; N];
    [] Vec<T>;
    [] VecDeque<T>;
    [] Box<[T]>;
    [] Rc<[T]>;
    [] Arc<[T]>;
}

impl<T: Length + ?Sized> Items<'_, T> {
    #[inline]
    pub fn has(&self, index: usize) -> bool {
        index < self.0.length()
    }
}

pub trait Unchecked {
    fn has(&self, _index: usize) -> bool {
        true
    }
}

impl<T: ?Sized> Unchecked for Items<'_, T> {}
