//! Looks through references and smart pointers to what an operand stands for.

use core::ops::Deref;

use super::scalar::Scalar;
use super::{Value, ladder};

// What a rung returns in place of a reference, when it has had to make the value.
ladder!([T] [T] T; Owned);

ladder!(['a, T: ?Sized] ['a, T] &'a T; Side Pointer Pointers Optional Opaque Plain);

/// `*Side::new(&operand).view()` is the scalar in it, if there is one: the `str` of
/// a `String`, or the `f32` of a `Box<f32>`. Otherwise it is the operand.
///
/// `Side::new(&operand).value()` is the [`Value`] of an operand of any type.
impl<'a, T: ?Sized> Side<'a, T> {
    #[inline(always)]
    pub fn new(operand: &'a T) -> Self {
        Self(Pointer(Pointers(Optional(Opaque(Plain(operand))))))
    }
}

impl<'a, T: ?Sized> Plain<'a, T> {
    #[inline(always)]
    fn operand(&self) -> &'a T {
        self.0
    }

    #[inline(always)]
    pub fn view(&self) -> &'a T {
        self.0
    }

    #[inline(always)]
    pub fn value(&self) -> Value<'a> {
        Value::Other
    }
}

macro_rules! scalar_rung {
    ($rung:ident [$($bounds:tt)*] $view:ty) => {
        impl<'a, T: ?Sized> $rung<'a, T>
        where
            $($bounds)*
        {
            #[inline(always)]
            pub fn view(&self) -> &'a $view {
                self.operand()
            }

            #[inline(always)]
            pub fn value(&self) -> Value<'a> {
                self.view().value()
            }
        }
    };
}

scalar_rung!(Side [T: Scalar] T);
scalar_rung!(Pointer [T: Deref<Target: Scalar>] T::Target);
scalar_rung!(Pointers [T: Deref<Target: Deref<Target: Scalar>>] <T::Target as Deref>::Target);

impl<'a, T: Deref<Target: Scalar>> Optional<'a, Option<T>> {
    #[inline(always)]
    pub fn view(&self) -> Owned<Option<&'a T::Target>> {
        Owned(self.operand().as_deref())
    }

    #[inline(always)]
    pub fn value(&self) -> Value<'a> {
        self.view().0.map_or(Value::Null, Scalar::value)
    }
}

impl<'a, T> Opaque<'a, Option<T>> {
    #[inline(always)]
    pub fn value(&self) -> Value<'a> {
        self.operand()
            .as_ref()
            .map_or(Value::Null, |_| Value::Other)
    }
}

ladder!(['a, T: ?Sized] ['a, T] &'a T; Peel Peeled);

/// `Peel::new(&operand).peel()` is a reference to the operand, or to what it refers to.
impl<'a, T: ?Sized> Peel<'a, T> {
    #[inline(always)]
    pub fn new(operand: &'a T) -> Self {
        Self(Peeled(operand))
    }
}

impl<'b, T: ?Sized> Peel<'_, &'b T> {
    #[inline(always)]
    pub fn peel(&self) -> &'b T {
        self.0.0
    }
}

impl<'a, T: ?Sized> Peel<'a, &mut T> {
    #[inline(always)]
    pub fn peel(&self) -> &'a T {
        self.0.0
    }
}

impl<'a, T: ?Sized> Peeled<'a, T> {
    #[inline(always)]
    pub fn peel(&self) -> &'a T {
        self.0
    }
}

ladder!(['a, T: ?Sized] ['a, T] &'a T; Hold Borrowed);

/// `*Hold::new(&place).hold()` is a copy of the place if it is `Copy`, and else the place. A later
/// operand can then call a method that takes `&mut self`, as it could in Rust.
impl<'a, T: ?Sized> Hold<'a, T> {
    #[inline(always)]
    pub fn new(place: &'a T) -> Self {
        Self(Borrowed(place))
    }
}

impl<T: Copy> Hold<'_, T> {
    #[inline(always)]
    pub fn hold(&self) -> Owned<T> {
        Owned(*self.0.0)
    }
}

impl<'a, T: ?Sized> Borrowed<'a, T> {
    #[inline(always)]
    pub fn hold(&self) -> &'a T {
        self.0
    }
}
