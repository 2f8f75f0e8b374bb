//! What one call of a machine reports.

use core::convert::Infallible;
use core::{array, fmt, iter, slice};

/// What one call did: the `NameStep` of a machine without actions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub(crate) changed: bool,
    pub(crate) handled: bool,
    pub(crate) overflowed: bool,
}

impl Step {
    /// Whether a state exited or entered.
    #[inline]
    #[must_use]
    pub const fn changed(&self) -> bool {
        self.changed
    }

    /// Whether a transition was taken, with or without a target.
    #[inline]
    #[must_use]
    pub const fn handled(&self) -> bool {
        self.handled
    }

    /// Whether the call passed one of the machine's `limits`, and so was cut short.
    #[inline]
    #[must_use]
    pub const fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Nothing: this machine has no actions.
    #[inline]
    pub fn actions(&self) -> Actions<'_, Infallible> {
        Actions([].iter())
    }
}

impl IntoIterator for Step {
    type Item = Infallible;
    type IntoIter = iter::Empty<Infallible>;

    fn into_iter(self) -> Self::IntoIter {
        iter::empty()
    }
}

/// What one call did and asks for: the `NameStep` of a machine with actions. It holds up to `N`
/// of them inline.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use = "a step holds the actions that the caller must carry out"]
pub struct ActionStep<A, const N: usize> {
    pub(crate) step: Step,
    pub(crate) len: u32,
    pub(crate) slots: [Option<A>; N],
}

impl<A, const N: usize> ActionStep<A, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            step: Step::default(),
            len: 0,
            slots: [const { None }; N],
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, action: A) {
        if let Some(slot) = self.slots.get_mut(self.len as usize) {
            *slot = Some(action);
            self.len += 1;
        } else {
            self.step.overflowed = true;
        }
    }

    /// Whether a state exited or entered.
    #[inline]
    #[must_use]
    pub const fn changed(&self) -> bool {
        self.step.changed
    }

    /// Whether a transition was taken, with or without a target.
    #[inline]
    #[must_use]
    pub const fn handled(&self) -> bool {
        self.step.handled
    }

    /// Whether the call passed one of the machine's `limits`, and so was cut short.
    #[inline]
    #[must_use]
    pub const fn overflowed(&self) -> bool {
        self.step.overflowed
    }

    /// The actions, in the order that they arose.
    #[inline]
    pub fn actions(&self) -> Actions<'_, A> {
        Actions(self.slots[..N.min(self.len as usize)].iter())
    }
}

impl<A: fmt::Debug, const N: usize> fmt::Debug for ActionStep<A, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step")
            .field("changed", &self.changed())
            .field("handled", &self.handled())
            .field("overflowed", &self.overflowed())
            .field("actions", &self.actions())
            .finish()
    }
}

impl<A, const N: usize> IntoIterator for ActionStep<A, N> {
    type Item = A;
    type IntoIter = IntoActions<A, N>;

    #[inline]
    fn into_iter(self) -> IntoActions<A, N> {
        IntoActions(self.slots.into_iter().take(self.len as usize))
    }
}

impl<'a, A, const N: usize> IntoIterator for &'a ActionStep<A, N> {
    type Item = &'a A;
    type IntoIter = Actions<'a, A>;

    #[inline]
    fn into_iter(self) -> Actions<'a, A> {
        self.actions()
    }
}

/// The actions of a step, by reference.
#[must_use]
pub struct Actions<'a, A>(slice::Iter<'a, Option<A>>);

impl<A> Clone for Actions<'_, A> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A: fmt::Debug> fmt::Debug for Actions<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl<'a, A> Iterator for Actions<'a, A> {
    type Item = &'a A;

    #[inline]
    fn next(&mut self) -> Option<&'a A> {
        self.0.next()?.as_ref()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<A> ExactSizeIterator for Actions<'_, A> {}

/// The actions of a step, by value.
#[derive(Clone, Debug)]
#[must_use]
pub struct IntoActions<A, const N: usize>(iter::Take<array::IntoIter<Option<A>, N>>);

impl<A, const N: usize> Iterator for IntoActions<A, N> {
    type Item = A;

    #[inline]
    fn next(&mut self) -> Option<A> {
        self.0.next()?
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<A, const N: usize> ExactSizeIterator for IntoActions<A, N> {}

/// The `NameStep` of a machine that defers events. It derefs to a [`Step`] or an [`ActionStep`], and
/// also holds the event for which there was no room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DeferStep<S, E> {
    pub(crate) step: S,
    pub(crate) refused: Option<E>,
}

impl<S, E> DeferStep<S, E> {
    /// The event that a `defer` had no room for, if the call overflowed for that reason.
    #[inline]
    #[must_use]
    pub fn into_refused(self) -> Option<E> {
        self.refused
    }

    /// The same, for a caller that wants the actions by value afterwards.
    #[inline]
    pub fn take_refused(&mut self) -> Option<E> {
        self.refused.take()
    }
}

impl<S, E> core::ops::Deref for DeferStep<S, E> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        &self.step
    }
}

/// Shows only whether an event was refused, so that it needs no `Debug` of the events.
impl<S: fmt::Debug, E> fmt::Debug for DeferStep<S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeferStep")
            .field("step", &self.step)
            .field("refused", &self.refused.is_some())
            .finish()
    }
}

impl<S: IntoIterator, E> IntoIterator for DeferStep<S, E> {
    type Item = S::Item;
    type IntoIter = S::IntoIter;

    #[inline]
    fn into_iter(self) -> S::IntoIter {
        self.step.into_iter()
    }
}

impl<'a, A, const N: usize, E> IntoIterator for &'a DeferStep<ActionStep<A, N>, E> {
    type Item = &'a A;
    type IntoIter = Actions<'a, A>;

    #[inline]
    fn into_iter(self) -> Actions<'a, A> {
        self.step.actions()
    }
}
