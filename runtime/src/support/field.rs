//! Printing a field whether or not its type is `Debug`.
//!
//! Generated code calls `(&Field(value)).printable()`. Method look-up tries `Printable`, which
//! needs no further reference, before `Unprintable`, which needs one.

use core::fmt::{self, Debug};

pub struct Field<'a, T>(pub &'a T);

pub trait Printable {
    type Value: Debug;
    fn printable(&self) -> Self::Value;
}

impl<'a, T: Debug> Printable for Field<'a, T> {
    type Value = &'a T;

    fn printable(&self) -> &'a T {
        self.0
    }
}

pub trait Unprintable {
    fn printable(&self) -> Opaque;
}

impl<T> Unprintable for &Field<'_, T> {
    fn printable(&self) -> Opaque {
        Opaque(core::any::type_name::<T>())
    }
}

/// Prints as the name of a type.
pub struct Opaque(&'static str);

impl Debug for Opaque {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.0)
    }
}
