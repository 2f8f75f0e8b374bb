//! The connection as an `enum` and a `match`.

use super::ours::LinkEvent as Event;
use crate::workloads::Work;

#[derive(Clone, Copy)]
pub enum Link {
    Closed,
    Opening,
    Open,
    Paused,
    Closing,
}

impl Link {
    pub fn start(work: &mut Work) -> Self {
        work.act(1);
        Self::Closed
    }

    #[inline(always)]
    pub fn handle(&mut self, event: Event, work: &mut Work) {
        match (*self, event) {
            (Self::Closed, Event::Connect) => self.enter(Self::Opening, work, 2),
            (Self::Opening, Event::Ack) => self.enter(Self::Open, work, 3),
            (Self::Opening, Event::Close) => self.enter(Self::Closed, work, 1),
            (Self::Opening, Event::Timeout) => self.enter(Self::Closed, work, 1),
            (Self::Open, Event::Data) => work.act(6),
            (Self::Open, Event::Pause) => self.enter(Self::Paused, work, 4),
            (Self::Open, Event::Close) => self.enter(Self::Closing, work, 5),
            (Self::Paused, Event::Ack) => self.enter(Self::Open, work, 3),
            (Self::Paused, Event::Data) => work.act(7),
            (Self::Paused, Event::Close) => self.enter(Self::Closing, work, 5),
            (Self::Paused, Event::Timeout) => self.enter(Self::Closing, work, 5),
            (Self::Closing, Event::Ack) => self.enter(Self::Closed, work, 1),
            (Self::Closing, Event::Connect) => self.enter(Self::Opening, work, 2),
            (Self::Closing, Event::Timeout) => self.enter(Self::Closed, work, 1),
            _ => {}
        }
    }

    #[inline(always)]
    fn enter(&mut self, state: Self, work: &mut Work, action: u32) {
        *self = state;
        work.act(action);
    }
}
