//! `defmt::Format` for what a machine stores and returns, so that a machine can derive it.

use defmt::{Format, Formatter};

use super::{Clock, Completion, Kept, Requests, Time};
use crate::{Failed, Status, Step};

impl<C: Clock<Sum: Format>> Format for Time<C> {
    fn format(&self, f: Formatter<'_>) {
        self.0.format(f);
    }
}

impl Format for Completion {
    fn format(&self, f: Formatter<'_>) {
        defmt::write!(f, "owed: {=bool}", self.is_owed());
    }
}

impl<K: Format, const N: usize> Format for Kept<K, N> {
    fn format(&self, f: Formatter<'_>) {
        defmt::write!(f, "{}", self.events.as_slice());
    }
}

impl<T: Format, const N: usize> Format for super::Stack<T, N> {
    fn format(&self, f: Formatter<'_>) {
        defmt::write!(f, "{}", self.levels.as_slice());
    }
}

impl<const N: usize, const AGES: usize> Format for Requests<N, AGES> {
    fn format(&self, f: Formatter<'_>) {
        let statuses: [Status; N] = core::array::from_fn(|request| self.status(request as u8));
        defmt::write!(f, "{}", statuses.as_slice());
    }
}

impl Format for Step {
    fn format(&self, f: Formatter<'_>) {
        defmt::write!(
            f,
            "Step {{ changed: {=bool}, handled: {=bool}, overflowed: {=bool} }}",
            self.changed,
            self.handled,
            self.overflowed
        );
    }
}

impl<E: Format, S> Format for Failed<E, S> {
    fn format(&self, f: Formatter<'_>) {
        defmt::write!(f, "Failed {{ error: {}, .. }}", self.error);
    }
}
