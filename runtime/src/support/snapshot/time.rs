//! Times as text. A number would not do: JSON readers round the last digit of a float, and have
//! no infinity, so a timer could fire a tick early or late after a load.

use core::fmt::{self, Formatter};
use core::time::Duration;

use crate::__private::{Clock, Time};

/// A time that survives the way to text and back.
pub trait Timer: Copy {
    const ZERO: Self;

    fn write(self, f: &mut Formatter<'_>) -> fmt::Result;
    fn parse(text: &str) -> Option<Self>;
}

impl<C: Clock<Sum: Timer>> Timer for Time<C> {
    const ZERO: Self = Self(C::ZERO);

    fn write(self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.write(f)
    }

    fn parse(text: &str) -> Option<Self> {
        C::Sum::parse(text).map(Self)
    }
}

impl Timer for f64 {
    const ZERO: Self = 0.0;

    fn write(self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }

    fn parse(text: &str) -> Option<Self> {
        text.parse()
            .ok()
            .filter(|&seconds| seconds >= 0.0)
            .map(f64::abs)
    }
}

impl Timer for Duration {
    const ZERO: Self = Self::ZERO;

    fn write(self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:09}", self.as_secs(), self.subsec_nanos())
    }

    fn parse(text: &str) -> Option<Self> {
        let exact = text.split_once('.').and_then(|(seconds, nanos)| {
            let nanos = nanos.parse().ok().filter(|_| nanos.len() == 9)?;
            Some(Self::new(seconds.parse().ok()?, nanos))
        });
        exact.or_else(|| <f64 as Timer>::parse(text).map(<Self as Clock>::number))
    }
}

macro_rules! counts {
    ($($integer:ty)*) => {$(
        impl Timer for $integer {
            const ZERO: Self = 0;

            fn write(self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, "{self}")
            }

            // It saturates as a running timer does, since a timer's width follows its delays.
            fn parse(text: &str) -> Option<Self> {
                text.parse().ok().map(<Self as Clock>::fixed)
            }
        }
    )*};
}

counts!(u8 u16 u32 u64 u128 usize);
