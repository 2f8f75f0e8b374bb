//! The connection with actions that wait.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use statig::awaitable::{InitializedStateMachine, IntoStateMachineExt};
use tickstate::state_machine;

use super::by_hand::Link as State;
use super::in_async_statig;
use super::ours::LinkEvent as Event;
use crate::measure::{Variant, Workload};
use crate::workloads::{AGAIN, HAND, OURS, Work, stream};

state_machine! {
    async machine Link(work: &mut Work) {
        events = Event;

        state Closed {
            enter { work.act_and_wait(1).await; }
            on Connect => Opening;
        }
        state Opening {
            enter { work.act_and_wait(2).await; }
            on Ack => Open;
            on Close => Closed;
            on Timeout => Closed;
        }
        state Open {
            enter { work.act_and_wait(3).await; }
            on Data do { work.act_and_wait(6).await; };
            on Pause => Paused;
            on Close => Closing;
        }
        state Paused {
            enter { work.act_and_wait(4).await; }
            on Ack => Open;
            on Data do { work.act_and_wait(7).await; };
            on Close => Closing;
            on Timeout => Closing;
        }
        state Closing {
            enter { work.act_and_wait(5).await; }
            on Ack => Closed;
            on Connect => Opening;
            on Timeout => Closed;
        }
    }
}

impl State {
    #[inline(always)]
    async fn handle_async(&mut self, event: Event, work: &mut Work) {
        match (*self, event) {
            (Self::Closed, Event::Connect) => self.set(Self::Opening, work, 2).await,
            (Self::Opening, Event::Ack) => self.set(Self::Open, work, 3).await,
            (Self::Opening, Event::Close) => self.set(Self::Closed, work, 1).await,
            (Self::Opening, Event::Timeout) => self.set(Self::Closed, work, 1).await,
            (Self::Open, Event::Data) => work.act_and_wait(6).await,
            (Self::Open, Event::Pause) => self.set(Self::Paused, work, 4).await,
            (Self::Open, Event::Close) => self.set(Self::Closing, work, 5).await,
            (Self::Paused, Event::Ack) => self.set(Self::Open, work, 3).await,
            (Self::Paused, Event::Data) => work.act_and_wait(7).await,
            (Self::Paused, Event::Close) => self.set(Self::Closing, work, 5).await,
            (Self::Paused, Event::Timeout) => self.set(Self::Closing, work, 5).await,
            (Self::Closing, Event::Ack) => self.set(Self::Closed, work, 1).await,
            (Self::Closing, Event::Connect) => self.set(Self::Opening, work, 2).await,
            (Self::Closing, Event::Timeout) => self.set(Self::Closed, work, 1).await,
            _ => {}
        }
    }

    /// Not an `async fn`, which would put a second future around each action.
    #[inline(always)]
    fn set(
        &mut self,
        state: Self,
        work: &mut Work,
        action: u32,
    ) -> impl Future<Output = ()> + use<> {
        *self = state;
        work.act_and_wait(action)
    }
}

/// Polls a future until it is ready.
#[inline(always)]
fn finish<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return output;
        }
    }
}

fn by_hand<const COPY: u8>(name: &'static str) -> Variant {
    stream::with_work::<COPY, _, _>(
        name,
        super::EVENTS,
        State::start,
        #[inline(always)]
        |link, event, work| finish(link.handle_async(event, work)),
    )
}

fn in_statig() -> InitializedStateMachine<in_async_statig::Link> {
    finish(
        in_async_statig::Link::default()
            .uninitialized_state_machine()
            .init(),
    )
}

pub fn workload() -> Workload {
    let start = |work: &mut Work| {
        let mut link: Link = Link::new();
        finish(link.start(work));
        link
    };
    let variants: Vec<Variant> = vec![
        by_hand::<0>(HAND),
        by_hand::<1>(AGAIN),
        stream::with_work::<0, _, _>(OURS, super::EVENTS, start, |link, event, work| {
            finish(link.handle(event, work));
        }),
        stream::variant::<0, _, _>(
            "statig",
            super::EVENTS,
            in_statig,
            |link, event| finish(link.handle(&event)),
            |link| link.0.0,
        ),
    ];
    stream::workload("handle-async", "`handle`, flat, `async`", variants)
}

/// The bytes of the future that each variant's `handle` returns.
pub fn future_sizes() -> [(&'static str, usize); 3] {
    let work: &mut Work = &mut Work::default();
    let by_hand: usize = size_of_val(&State::Closed.handle_async(Event::Ack, work));
    let ours: usize = size_of_val(&Link::new().handle(Event::Ack, work));
    let statig: usize = size_of_val(&in_statig().handle(&Event::Ack));
    [(HAND, by_hand), (OURS, ours), ("statig", statig)]
}
