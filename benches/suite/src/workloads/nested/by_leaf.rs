//! The player flattened by hand: one `match` on the leaf and the event, with the exits and entries
//! of each pair written out.

use super::ours::PlayerEvent as Event;
use crate::workloads::Work;

#[derive(Clone, Copy)]
pub enum Player {
    Normal,
    Fast,
    Still,
    Seeking,
    Light,
    Deep,
    Update,
    Verify,
}

impl Player {
    pub fn start(work: &mut Work) -> Self {
        for action in [1, 4, 7] {
            work.act(action);
        }
        Self::Normal
    }

    #[inline(always)]
    pub fn handle(&mut self, event: Event, work: &mut Work) {
        macro_rules! go {
            ($leaf:ident: $($action:literal)*) => {{
                $(work.act($action);)*
                *self = Self::$leaf;
            }};
        }
        match (*self, event) {
            (Self::Normal, Event::Toggle) => go!(Fast: 8 10),
            (Self::Normal, Event::Ping) => work.act(9),
            (Self::Normal, Event::Mode) => go!(Still: 8 5 13 16),
            (Self::Normal, Event::Level) => work.act(6),
            (Self::Normal, Event::Power) => go!(Light: 8 5 2 22 25 28),
            (Self::Normal, Event::Report) => work.act(3),
            (Self::Fast, Event::Toggle) => go!(Normal: 11 7),
            (Self::Fast, Event::Ping) => work.act(12),
            (Self::Fast, Event::Mode) => go!(Still: 11 5 13 16),
            (Self::Fast, Event::Level) => work.act(6),
            (Self::Fast, Event::Power) => go!(Light: 11 5 2 22 25 28),
            (Self::Fast, Event::Report) => work.act(3),
            (Self::Still, Event::Toggle) => go!(Seeking: 17 19),
            (Self::Still, Event::Ping) => work.act(18),
            (Self::Still, Event::Mode) => go!(Normal: 17 14 4 7),
            (Self::Still, Event::Level) => work.act(15),
            (Self::Still, Event::Power) => go!(Light: 17 14 2 22 25 28),
            (Self::Still, Event::Report) => work.act(3),
            (Self::Seeking, Event::Toggle) => go!(Still: 20 16),
            (Self::Seeking, Event::Ping) => work.act(21),
            (Self::Seeking, Event::Mode) => go!(Normal: 20 14 4 7),
            (Self::Seeking, Event::Level) => work.act(15),
            (Self::Seeking, Event::Power) => go!(Light: 20 14 2 22 25 28),
            (Self::Seeking, Event::Report) => work.act(3),
            (Self::Light, Event::Toggle) => go!(Deep: 29 31),
            (Self::Light, Event::Ping) => work.act(30),
            (Self::Light, Event::Mode) => go!(Update: 29 26 34 37),
            (Self::Light, Event::Level) => work.act(27),
            (Self::Light, Event::Power) => go!(Normal: 29 26 23 1 4 7),
            (Self::Light, Event::Report) => work.act(24),
            (Self::Deep, Event::Toggle) => go!(Light: 32 28),
            (Self::Deep, Event::Ping) => work.act(33),
            (Self::Deep, Event::Mode) => go!(Update: 32 26 34 37),
            (Self::Deep, Event::Level) => work.act(27),
            (Self::Deep, Event::Power) => go!(Normal: 32 26 23 1 4 7),
            (Self::Deep, Event::Report) => work.act(24),
            (Self::Update, Event::Toggle) => go!(Verify: 38 40),
            (Self::Update, Event::Ping) => work.act(39),
            (Self::Update, Event::Mode) => go!(Light: 38 35 25 28),
            (Self::Update, Event::Level) => work.act(36),
            (Self::Update, Event::Power) => go!(Normal: 38 35 23 1 4 7),
            (Self::Update, Event::Report) => work.act(24),
            (Self::Verify, Event::Toggle) => go!(Update: 41 37),
            (Self::Verify, Event::Ping) => work.act(42),
            (Self::Verify, Event::Mode) => go!(Light: 41 35 25 28),
            (Self::Verify, Event::Level) => work.act(36),
            (Self::Verify, Event::Power) => go!(Normal: 41 35 23 1 4 7),
            (Self::Verify, Event::Report) => work.act(24),
        }
    }
}
