//! An arbiter with a `then`, beside polled transitions and a choice state.

use tickstate::{Status, state_machine};

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    machine Crane(work: &mut Work, sense: u8) {
        requests { switch Raise; }

        state Down { link Lifting; tick { work.act(1); } }
        state Lifting { enter { work.act(2); } then Up; }
        state Up { tags [Raise]; when sense < 8 => Weighing; tick { work.act(3); } }
        state Weighing { always if sense & 1 == 0 => Down do { work.act(4); }; always => Up; }
    }
}

#[derive(Clone, Copy, Default)]
enum Hook {
    #[default]
    Down,
    Lifting,
    Up,
}

struct ByHand {
    hook: Hook,
    raise: Status,
}

impl Default for ByHand {
    fn default() -> Self {
        Self {
            hook: Hook::Down,
            raise: Status::Idle,
        }
    }
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, work: &mut Work, sense: u8) {
        if self.raise == Status::Done {
            self.raise = Status::Idle;
        }
        let is_asked: bool = self.raise != Status::Idle;
        match self.hook {
            Hook::Down if is_asked => {
                (self.hook, self.raise) = (Hook::Lifting, Status::Moving);
                work.act(2);
            }
            Hook::Down => work.act(1),
            Hook::Lifting => (self.hook, self.raise) = (Hook::Up, Status::Done),
            Hook::Up if sense < 8 => {
                if sense & 1 == 0 {
                    work.act(4);
                    self.hook = Hook::Down;
                }
            }
            Hook::Up => {
                if is_asked {
                    self.raise = Status::Done;
                }
                work.act(3);
            }
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["crane", "Crane: an arbiter, `then` and a choice state"],
        &stream::bytes(),
        |crane: &mut ByHand, sense, work| {
            if sense == 255 {
                crane.raise = Status::Waiting;
            }
            crane.tick(work, sense);
        },
        |crane: &mut Crane, sense, work| {
            if sense == 255 {
                crane.request(CraneRequest::Raise);
            }
            crane.tick(work, sense);
        },
    )
}
