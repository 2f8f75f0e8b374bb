//! Compares two operands of which neither is a constant.

use super::scalar::Scalar;
use super::{Op, compare, ladder};

/// Two operands, and the [view](super::Side) of each.
pub struct Operands<'a, A: ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> {
    operands: (&'a A, &'a B),
    views: (&'a X, &'a Y),
}

// Scalars compare by value. Other types use their own `PartialEq` or `PartialOrd`, and failing
// that the scalars that they point to. The last rung is there for its error message.
ladder!(
    ['a, A: ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized] ['a, A, B, X, Y] Operands<'a, A, B, X, Y>;
    Pair Own Viewed
);

impl<'a, A: ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> Pair<'a, A, B, X, Y> {
    #[inline(always)]
    pub fn new(operands: (&'a A, &'a B), views: (&'a X, &'a Y)) -> Self {
        Self(Own(Viewed(Operands { operands, views })))
    }
}

macro_rules! by_value {
    ($rung:ident, $sides:ident: $left:ident, $right:ident) => {
        impl<A: ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> $rung<'_, A, B, X, Y>
        where
            $left: Scalar,
            $right: Scalar<Kind = $left::Kind>,
        {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub fn order(&self, op: Op) -> bool {
                compare(self.$sides.0.value(), op, self.$sides.1.value())
            }

            #[inline(always)]
            pub fn equal(&self) -> bool {
                self.order(Op::Equal)
            }
        }
    };
}

by_value!(Pair, operands: A, B);
by_value!(Viewed, views: X, Y);

impl<A: PartialEq<B> + ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> Own<'_, A, B, X, Y> {
    #[inline(always)]
    pub fn equal(&self) -> bool {
        self.operands.0 == self.operands.1
    }
}

impl<A: PartialOrd<B> + ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> Own<'_, A, B, X, Y> {
    #[inline(always)]
    pub fn order(&self, op: Op) -> bool {
        op.holds(self.operands.0, self.operands.1)
    }
}

impl<A: ?Sized, B: ?Sized, X: ?Sized, Y: ?Sized> Operands<'_, A, B, X, Y> {
    #[inline(always)]
    pub fn equal(&self) -> bool
    where
        X: PartialEq<Y>,
    {
        self.views.0 == self.views.1
    }

    #[inline(always)]
    pub fn order(&self, op: Op) -> bool
    where
        X: PartialOrd<Y>,
    {
        op.holds(self.views.0, self.views.1)
    }
}
