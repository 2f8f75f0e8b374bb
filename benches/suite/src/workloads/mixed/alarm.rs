//! A tick in which one region raises events for another.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    parallel machine Alarm(work: &mut Work, sense: u8) {
        events { Opened, Shut }

        state Door {
            state Closed { when sense < 32 => Open; }
            state Open { enter { raise!(Opened); } exit { raise!(Shut); } when sense >= 192 => Closed; }
        }
        state Siren {
            state Quiet { on Opened => Warning; }
            state Warning { tick { work.act(1); } on Shut => Quiet; after 4 => Howling; }
            state Howling { enter { work.act(2); } tick { work.act(3); } on Shut => Quiet do { work.act(4); }; }
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Siren {
    #[default]
    Quiet,
    Warning(u32),
    Howling,
}

#[derive(Default)]
struct ByHand {
    is_open: bool,
    siren: Siren,
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, sense: u8, work: &mut Work) {
        if !self.is_open {
            if sense < 32 {
                self.is_open = true;
                self.siren = Siren::Warning(0);
            }
            return;
        }
        let mut has_changed: bool = false;
        if let Siren::Warning(ticks) = &mut self.siren {
            *ticks = ticks.saturating_add(1);
            if *ticks >= 4 {
                self.siren = Siren::Howling;
                work.act(2);
                has_changed = true;
            }
        }
        match self.siren {
            siren if sense >= 192 => {
                if let Siren::Howling = siren {
                    work.act(4);
                }
                *self = Self::default();
            }
            Siren::Warning(_) => work.act(1),
            Siren::Howling if !has_changed => work.act(3),
            _ => {}
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["alarm", "Alarm: regions, `raise!` in a tick, and a timer"],
        &stream::bytes(),
        ByHand::tick,
        |alarm: &mut Alarm, sense, work| {
            alarm.tick(work, sense);
        },
    )
}
