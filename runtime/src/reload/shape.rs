//! What the loader knows of the Rust types, which only rustc has seen.
//!
//! An inherent method is chosen where its bounds hold, and [`Lacking`]'s where they do not.

#![allow(missing_docs)]

use core::marker::PhantomData;

use tickstate_compiler::syntax::Type;

use crate::__private::operand::{Numeric, Real, Scalar, Value, Whole};
use crate::live::{Plain, Takes};

/// What an operand can be compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Text,
    Bool,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kind: Kind,
    /// It is an `Option`, so it compares with `null`.
    pub optional: bool,
    /// Whether it is whole or not, if it is always a number.
    pub number: Option<Type>,
}

/// The range of a number, or `()` for anything else.
pub trait Range {
    const TYPE: Option<Type>;
}

impl<U, S> Range for Whole<U, S> {
    const TYPE: Option<Type> = Some(Type::Int);
}

impl Range for Real {
    const TYPE: Option<Type> = Some(Type::Number);
}

impl Range for () {
    const TYPE: Option<Type> = None;
}

/// A type that stands for a [`Kind`].
pub trait Named {
    const KIND: Kind;
}

impl Named for f64 {
    const KIND: Kind = Kind::Number;
}

impl Named for str {
    const KIND: Kind = Kind::Text;
}

impl Named for bool {
    const KIND: Kind = Kind::Bool;
}

impl Named for () {
    const KIND: Kind = Kind::Other;
}

impl Shape {
    /// The shape in the return type of a closure, which is not called.
    pub fn of<K: Named + ?Sized, O: Named, R: Range>(
        _: impl FnOnce() -> (PhantomData<K>, PhantomData<O>, PhantomData<R>),
    ) -> Self {
        Self {
            kind: K::KIND,
            optional: O::KIND == Kind::Bool,
            number: R::TYPE,
        }
    }
}

/// Asks about the type of an operand.
pub struct Peek<'a, T: ?Sized>(pub &'a T);

impl<T: Scalar + ?Sized> Peek<'_, T> {
    pub fn scalar(&self) -> PhantomData<T::Kind> {
        PhantomData
    }
}

impl<T: Numeric + ?Sized> Peek<'_, T> {
    pub fn range(&self) -> PhantomData<T::Range> {
        PhantomData
    }
}

impl<T> Peek<'_, Option<T>> {
    pub fn optional(&self) -> PhantomData<bool> {
        PhantomData
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub clone: bool,
    pub default: bool,
}

/// Asks about the type of a field.
pub struct Of<T>(PhantomData<T>);

impl<T> Of<T> {
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T: Clone> Of<T> {
    pub fn is_clone(&self) -> bool {
        true
    }

    pub fn try_clone(&self, value: &T) -> Option<T> {
        Some(value.clone())
    }
}

impl<T: Default> Of<T> {
    pub fn is_default(&self) -> bool {
        true
    }

    pub fn try_default(&self) -> Option<T> {
        Some(T::default())
    }
}

impl<T: Plain> Of<T> {
    pub fn takes(&self) -> Option<Takes> {
        Some(T::TAKES)
    }

    pub fn try_from_value(&self, value: Value<'static>) -> Option<T> {
        T::from_value(value)
    }
}

/// Where one stands for a constant in code that is never run, rustc infers the type of that place.
pub struct Asking;

impl<T> crate::__private::operand::Constant<'_, T, Asking> for &Of<T> {
    type Stored = ();

    fn convert(self, _: &mut Option<()>) -> T {
        crate::__private::missing()
    }
}

/// The answers where a type lacks what is asked for.
pub trait Lacking<T: ?Sized> {
    fn scalar(&self) -> PhantomData<()> {
        PhantomData
    }
    fn optional(&self) -> PhantomData<()> {
        PhantomData
    }
    fn range(&self) -> PhantomData<()> {
        PhantomData
    }
    fn takes(&self) -> Option<Takes> {
        None
    }
    fn try_from_value(&self, _: Value<'static>) -> Option<T>
    where
        T: Sized,
    {
        None
    }
    fn is_clone(&self) -> bool {
        false
    }
    fn is_default(&self) -> bool {
        false
    }
    fn try_clone(&self, _: &T) -> Option<T>
    where
        T: Sized,
    {
        None
    }
    fn try_default(&self) -> Option<T>
    where
        T: Sized,
    {
        None
    }
}

impl<T: ?Sized> Lacking<T> for Peek<'_, T> {}
impl<T> Lacking<T> for Of<T> {}
