//! History, behind a choice state.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;
use crate::workloads::stream::alphabet;

state_machine! {
    machine Player(work: &mut Work) {
        events { Power, Source, Volume }

        state Standby { on Power => Waking; }
        state Waking { always if work.0 & 7 == 1 => Standby do { work.act(6); }; always => history(On); }
        state On {
            exit { work.act(5); }
            on Power => Standby;
            on Volume do { work.act(4); };

            state Radio { enter { work.act(1); } on Source => Disc; }
            state Disc { enter { work.act(2); } on Source => Line; }
            state Line { enter { work.act(3); } on Source => Radio; }
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Source {
    #[default]
    Radio,
    Disc,
    Line,
}

#[derive(Default)]
struct ByHand {
    is_on: bool,
    source: Source,
}

impl ByHand {
    #[inline(always)]
    fn play(&mut self, source: Source, work: &mut Work) {
        self.source = source;
        match source {
            Source::Radio => work.act(1),
            Source::Disc => work.act(2),
            Source::Line => work.act(3),
        }
    }

    #[inline(always)]
    fn handle(&mut self, event: PlayerEvent, work: &mut Work) {
        match (self.is_on, event) {
            (false, PlayerEvent::Power) if work.0 & 7 == 1 => work.act(6),
            (false, PlayerEvent::Power) => {
                self.is_on = true;
                self.play(self.source, work);
            }
            (false, _) => {}
            (true, PlayerEvent::Power) => {
                work.act(5);
                self.is_on = false;
            }
            (true, PlayerEvent::Volume) => work.act(4),
            (true, PlayerEvent::Source) => match self.source {
                Source::Radio => self.play(Source::Disc, work),
                Source::Disc => self.play(Source::Line, work),
                Source::Line => self.play(Source::Radio, work),
            },
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["player", "Player: history and a choice state"],
        alphabet!(PlayerEvent: Power Source Volume),
        ByHand::handle,
        |player: &mut Player, event, work| {
            player.handle(event, work);
        },
    )
}
