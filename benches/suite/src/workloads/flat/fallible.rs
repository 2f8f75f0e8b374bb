//! The connection with actions that can fail.

use tickstate::state_machine;

use super::by_hand::Link as State;
use super::ours::LinkEvent as Event;
use crate::measure::{Variant, Workload};
use crate::workloads::work::Fault;
use crate::workloads::{AGAIN, HAND, OURS, Work, stream};

state_machine! {
    machine Link(work: &mut Work) {
        error Fault;
        events = Event;

        state Closed {
            enter { work.try_act(1)?; }
            on Connect => Opening;
        }
        state Opening {
            enter { work.try_act(2)?; }
            on Ack => Open;
            on Close => Closed;
            on Timeout => Closed;
        }
        state Open {
            enter { work.try_act(3)?; }
            on Data do { work.try_act(6)?; };
            on Pause => Paused;
            on Close => Closing;
        }
        state Paused {
            enter { work.try_act(4)?; }
            on Ack => Open;
            on Data do { work.try_act(7)?; };
            on Close => Closing;
            on Timeout => Closing;
        }
        state Closing {
            enter { work.try_act(5)?; }
            on Ack => Closed;
            on Connect => Opening;
            on Timeout => Closed;
        }
    }
}

impl State {
    #[inline(always)]
    fn try_handle(&mut self, event: Event, work: &mut Work) -> Result<(), Fault> {
        match (*self, event) {
            (Self::Closed, Event::Connect) => self.try_enter(Self::Opening, work, 2),
            (Self::Opening, Event::Ack) => self.try_enter(Self::Open, work, 3),
            (Self::Opening, Event::Close) => self.try_enter(Self::Closed, work, 1),
            (Self::Opening, Event::Timeout) => self.try_enter(Self::Closed, work, 1),
            (Self::Open, Event::Data) => work.try_act(6),
            (Self::Open, Event::Pause) => self.try_enter(Self::Paused, work, 4),
            (Self::Open, Event::Close) => self.try_enter(Self::Closing, work, 5),
            (Self::Paused, Event::Ack) => self.try_enter(Self::Open, work, 3),
            (Self::Paused, Event::Data) => work.try_act(7),
            (Self::Paused, Event::Close) => self.try_enter(Self::Closing, work, 5),
            (Self::Paused, Event::Timeout) => self.try_enter(Self::Closing, work, 5),
            (Self::Closing, Event::Ack) => self.try_enter(Self::Closed, work, 1),
            (Self::Closing, Event::Connect) => self.try_enter(Self::Opening, work, 2),
            (Self::Closing, Event::Timeout) => self.try_enter(Self::Closed, work, 1),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn try_enter(&mut self, state: Self, work: &mut Work, action: u32) -> Result<(), Fault> {
        *self = state;
        work.try_act(action)
    }
}

/// Adds an error to the checksum.
#[inline(always)]
fn note<T>(result: Result<T, Fault>, work: &mut Work) {
    if let Err(Fault(action)) = result {
        work.visit(action.into());
    }
}

fn by_hand<const COPY: u8>(name: &'static str) -> Variant {
    stream::with_work::<COPY, _, _>(
        name,
        super::EVENTS,
        State::start,
        #[inline(always)]
        |link, event, work| note(link.try_handle(event, work), work),
    )
}

pub fn workload() -> Workload {
    let start = |work: &mut Work| {
        let mut link: Link = Link::new();
        note(link.start(work), work);
        link
    };
    let ours: Variant =
        stream::with_work::<0, _, _>(OURS, super::EVENTS, start, |link, event, work| {
            note(link.handle(event, work), work);
        });
    let variants: Vec<Variant> = vec![by_hand::<0>(HAND), by_hand::<1>(AGAIN), ours];
    stream::workload("handle-fallible", "`handle`, flat, with errors", variants)
}
