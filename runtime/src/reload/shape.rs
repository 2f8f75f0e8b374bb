//! What the loader knows of the Rust types, which only rustc has seen.
//!
//! An inherent method is chosen where its bounds hold, and [`Lacking`]'s where they do not.

#![allow(missing_docs)]

use core::marker::PhantomData;

use crate::__private::operand::Scalar;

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
    pub fn of<K: Named + ?Sized, O: Named>(
        _: impl FnOnce() -> (PhantomData<K>, PhantomData<O>),
    ) -> Self {
        Self {
            kind: K::KIND,
            optional: O::KIND == Kind::Bool,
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

/// The answers where a type lacks what is asked for.
pub trait Lacking<T: ?Sized> {
    fn scalar(&self) -> PhantomData<()> {
        PhantomData
    }
    fn optional(&self) -> PhantomData<()> {
        PhantomData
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
