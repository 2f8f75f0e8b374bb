//! A stun that suspends whatever a guard was doing, timers included.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    machine Guard(work: &mut Work, sense: u8) {
        clock dt: u32 in ms;
        limits { stack: 1 }

        state Walking { when sense < 8 => push Stunned; after 320ms => Looking; tick { work.act(1); } }
        state Looking { when sense < 8 => push Stunned; after 160ms => Walking; tick { work.act(2); } }
        state Stunned { enter { work.act(3); } after 64ms => pop; }
    }
}

#[derive(Clone, Copy)]
enum Duty {
    Walking(u32),
    Looking(u32),
}

struct ByHand {
    duty: Duty,
    stunned_for: Option<u32>,
}

impl Default for ByHand {
    fn default() -> Self {
        Self {
            duty: Duty::Walking(0),
            stunned_for: None,
        }
    }
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, dt: u32, work: &mut Work, sense: u8) {
        if let Some(time) = &mut self.stunned_for {
            *time = time.saturating_add(dt);
            if *time >= 64 {
                self.stunned_for = None;
            }
            return;
        }
        let (Duty::Walking(time) | Duty::Looking(time)) = &mut self.duty;
        *time = time.saturating_add(dt);
        match self.duty {
            _ if sense < 8 => {
                self.stunned_for = Some(0);
                work.act(3);
            }
            Duty::Walking(320..) => self.duty = Duty::Looking(0),
            Duty::Walking(_) => work.act(1),
            Duty::Looking(160..) => self.duty = Duty::Walking(0),
            Duty::Looking(_) => work.act(2),
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["guard", "Guard: a stack and timers"],
        &stream::bytes(),
        |guard: &mut ByHand, sense, work| guard.tick(16, work, sense),
        |guard: &mut Guard, sense, work| {
            guard.tick(16, work, sense);
        },
    )
}
