//! What generated code returns about states: the error of `FromStr`, and the iterator of `active`.

use core::fmt;

/// The text given to `parse` names no variant of a machine's enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName {
    pub(crate) of: &'static str,
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not the name of a `{}`", self.of)
    }
}

impl core::error::Error for UnknownName {}

/// An iterator over the active states of a machine, from its `active()`.
pub struct Active<'a, M, S> {
    machine: &'a M,
    unasked: core::slice::Iter<'a, S>,
    is_in: fn(&M, S) -> bool,
}

impl<'a, M, S> Active<'a, M, S> {
    #[inline]
    pub(crate) fn new(machine: &'a M, states: &'a [S], is_in: fn(&M, S) -> bool) -> Self {
        Self {
            machine,
            unasked: states.iter(),
            is_in,
        }
    }
}

impl<M, S: Copy> Iterator for Active<'_, M, S> {
    type Item = S;

    #[inline]
    fn next(&mut self) -> Option<S> {
        self.unasked
            .find(|&&state| (self.is_in)(self.machine, state))
            .copied()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.unasked.len()))
    }
}

impl<M, S: Copy> DoubleEndedIterator for Active<'_, M, S> {
    #[inline]
    fn next_back(&mut self) -> Option<S> {
        self.unasked
            .rfind(|&&state| (self.is_in)(self.machine, state))
            .copied()
    }
}

impl<M, S> Clone for Active<'_, M, S> {
    fn clone(&self) -> Self {
        Self {
            unasked: self.unasked.clone(),
            ..*self
        }
    }
}

impl<M, S: Copy + fmt::Debug> fmt::Debug for Active<'_, M, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
