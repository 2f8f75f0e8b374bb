//! What a machine remembers of an `on done`, so that a call which is cut short does not lose it.

/// Whether a state has been offered its completion. It means nothing while the state is not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Completion {
    Owed,
    /// Its transitions are being checked. If a limit or a panic ends the call now, it is still owed.
    BeingOffered,
    Offered,
}

impl Completion {
    #[inline(always)]
    pub fn is_owed(self) -> bool {
        self != Self::Offered
    }

    #[inline(always)]
    pub fn owe(&mut self) {
        *self = Self::Owed;
    }

    #[inline(always)]
    pub fn begin_offer(&mut self) {
        *self = Self::BeingOffered;
    }

    /// Takes back what a state noted as it was suspended.
    #[inline(always)]
    pub fn resume(&mut self, was_offered: &mut bool) {
        *self = if core::mem::take(was_offered) {
            Self::Offered
        } else {
            Self::Owed
        };
    }

    #[inline(always)]
    pub fn end_offer(&mut self) {
        if *self == Self::BeingOffered {
            *self = Self::Offered;
        }
    }
}
