//! The events that a machine has deferred.

/// Up to `N` events, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kept<K, const N: usize> {
    /// The empty places are at the end.
    pub(super) events: [Option<K>; N],
    /// Whether each has yet to be offered since the last change of state. The machine keeps this, so a
    /// call that is cut short leaves the offers to the next.
    due: [bool; N],
}

impl<K, const N: usize> Kept<K, N> {
    pub const NONE: Self = Self {
        events: [const { None }; N],
        due: [false; N],
    };

    /// Puts `event` at `place`, or last if that is past the end. It gives the event back if there is no room.
    #[inline]
    pub fn insert(&mut self, place: usize, event: K, is_due: bool) -> Result<(), K> {
        let Some(end) = self.events.iter().position(Option::is_none) else {
            return Err(event);
        };
        self.events[end] = Some(event);
        self.due[end] = is_due;
        // `rotate_right` would do, but is several times the code on a microcontroller.
        for at in (place..end).rev() {
            self.events.swap(at, at + 1);
            self.due.swap(at, at + 1);
        }
        Ok(())
    }

    /// Makes every event due, since a state has changed.
    #[inline]
    pub fn renew(&mut self) {
        if self.events.first().is_none_or(Option::is_none) {
            return;
        }
        for (due, event) in self.due.iter_mut().zip(&self.events) {
            *due = event.is_some();
        }
    }

    #[inline]
    pub fn any_due(&self) -> bool {
        self.due != [false; N]
    }

    /// Takes out the oldest event that is due, and tells the place that it had.
    #[inline]
    pub(super) fn take_due(&mut self) -> Option<(usize, K)> {
        if !self.any_due() {
            return None;
        }
        let place = self.due.iter().position(|&due| due)?;
        // From the end, each event takes the place of the one before it.
        let (mut event, mut is_due) = (None, false);
        for at in (place..N).rev() {
            core::mem::swap(&mut self.events[at], &mut event);
            core::mem::swap(&mut self.due[at], &mut is_due);
        }
        Some((place, event?))
    }

    /// The event at `place`, and whether it is due.
    #[inline]
    pub fn get(&self, place: usize) -> Option<(&K, bool)> {
        Some((self.events.get(place)?.as_ref()?, self.due[place]))
    }
}
