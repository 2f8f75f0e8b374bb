//! `Inspect` for a live machine.

use super::catalogue::Compiled;
use super::chart::{Countdown, Offset};
use super::machine::Live;
use super::plain::lasting;
use crate::inspect::{Left, Visitor};

impl<M: Compiled> Live<M> {
    pub fn inspect(&self, visitor: &mut impl Visitor) {
        let root = core::iter::once((0, &self.chart.states[0]));
        for (index, state) in root.chain(self.states().skip(1)) {
            visitor.state(index);
            self.named_fields(state)
                .for_each(|(name, value)| visitor.field(lasting(name), &value));
        }
        for (index, requests) in
            (0..self.chart.requests.len()).zip(core::iter::repeat(self.storage.requests()))
        {
            visitor.request(
                index,
                requests
                    .map(|it| it.status(index as u8))
                    .unwrap_or_default(),
            );
        }
        self.states()
            .for_each(|(owner, _)| self.show_stack(owner, Offset::default(), visitor));
        let left = |countdown: &Countdown| {
            let time =
                Some(self.storage.cells[countdown.cell].time()).filter(|it| !it.is_zero())?;
            Some(countdown.unit.map_or(Left::Ticks(time.as_ticks()), |unit| {
                Left::Time(time.measure() * unit)
            }))
        };
        for countdown in &self.chart.countdowns {
            if let (Ok(transition), Some(left)) = (countdown.of, left(countdown)) {
                visitor.cooldown(transition, left);
            }
        }
        for (slot, name) in self
            .chart
            .signals
            .iter()
            .enumerate()
            .filter(|it| self.storage.signals[it.0].is_some())
        {
            visitor.signal(
                lasting(name),
                self.chart
                    .countdowns
                    .iter()
                    .find(|it| it.of == Err(slot))
                    .and_then(left),
            );
        }
    }

    /// Reports what is on the stack of `owner`, which lies `shift` from its own place.
    fn show_stack(&self, owner: usize, shift: Offset, visitor: &mut impl Visitor) {
        let states = &self.chart.states;
        let Some(stack) = states[owner].stack else {
            return;
        };
        for level in 0..self.storage.words[stack.height.wrapping_add(shift.word)] as usize {
            let shift: Offset = shift.plus(states[owner].to_level(stack, level));
            let suspended = || self.storage.below(&self.chart, owner, shift);
            suspended().for_each(|state| visitor.suspended(owner, level, state));
            suspended().for_each(|state| self.show_stack(state, shift, visitor));
        }
    }
}
