//! A used machine, whose two endings lead to different states.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::{Work, stream};

state_machine! {
    machine Hunt(work: &mut Work, sense: u8) {
        state Track { when sense < 64 => Aim; when sense >= 248 => Lost; tick { work.act(1); } }
        state Aim { enter { work.act(2); } when sense & 3 == 0 => Shot; }
        state Shot { always if sense & 4 == 0 => Caught; always => Track; }
        final state Caught {}
        final state Lost {}
    }

    machine Hunter(work: &mut Work, sense: u8) {
        state Roam { when sense >= 192 => Hunting; tick { work.act(3); } }
        state Hunting = Hunt(work, sense) { on done Caught => Eat; on done Lost => Roam; }
        state Eat { enter { work.act(4); } when sense < 64 => Roam; tick { work.act(5); } }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Roam,
    Track,
    Aim,
    Eat,
}

impl ByHand {
    #[inline(always)]
    fn tick(&mut self, sense: u8, work: &mut Work) {
        match *self {
            Self::Roam if sense >= 192 => *self = Self::Track,
            Self::Roam => work.act(3),
            Self::Track if sense < 64 => {
                *self = Self::Aim;
                work.act(2);
            }
            Self::Track if sense >= 248 => *self = Self::Roam,
            Self::Track => work.act(1),
            Self::Aim if sense & 3 != 0 => {}
            Self::Aim if sense & 4 == 0 => {
                *self = Self::Eat;
                work.act(4);
            }
            Self::Aim => *self = Self::Track,
            Self::Eat if sense < 64 => *self = Self::Roam,
            Self::Eat => work.act(5),
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        [
            "hunter",
            "Hunter: a used machine, a choice state and `on done`",
        ],
        &stream::bytes(),
        ByHand::tick,
        |hunter: &mut Hunter, sense, work| {
            hunter.tick(work, sense);
        },
    )
}
