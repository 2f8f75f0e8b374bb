//! Guarded `always` transitions that lead to each other, and a timer.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    machine Boiler(work: &mut Work, heat: u8) {
        clock dt: u32 in ms;

        state Off { always if heat < 32 => Burning; }
        state Burning {
            enter { work.act(1); }
            tick { work.act(2); }
            always if heat >= 224 => Off;
            after 160ms => Venting;
        }
        state Venting { tick { work.act(3); } after 48ms => Off; }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Off,
    Burning(u32),
    Venting(u32),
}

impl ByHand {
    #[inline(always)]
    fn ignite(&mut self, work: &mut Work) {
        *self = Self::Burning(0);
        work.act(1);
    }

    #[inline(always)]
    fn tick(&mut self, dt: u32, work: &mut Work, heat: u8) {
        match self {
            Self::Off if heat < 32 => self.ignite(work),
            Self::Off => {}
            Self::Burning(time) => {
                *time = time.saturating_add(dt);
                if *time >= 160 {
                    *self = Self::Venting(0);
                } else if heat >= 224 {
                    *self = Self::Off;
                } else {
                    work.act(2);
                }
            }
            Self::Venting(time) => {
                *time = time.saturating_add(dt);
                if *time < 48 {
                    work.act(3);
                } else if heat < 32 {
                    self.ignite(work);
                } else {
                    *self = Self::Off;
                }
            }
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["boiler", "Boiler: `always` in a ring, and timers"],
        &stream::bytes(),
        |boiler: &mut ByHand, heat, work| boiler.tick(16, work, heat),
        |boiler: &mut Boiler, heat, work| {
            boiler.tick(16, work, heat);
        },
    )
}
