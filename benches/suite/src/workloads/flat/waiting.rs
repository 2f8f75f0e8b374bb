//! The connection with actions that wait.

use std::hint::black_box;
use std::pin::{Pin, pin};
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
    /// `COPY` gives each caller a future of its own, since rustc does not inline one that has two.
    #[inline(always)]
    async fn handle_async<const COPY: u8>(&mut self, event: Event, work: &mut Work) {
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

/// Polls a task until it ends, through `dyn` as an executor does. A loop that could see the task would
/// let the optimiser drop the waiting, and with it the future.
#[inline(never)]
fn finish<T>(task: Pin<&mut dyn Future<Output = T>>) -> T {
    let mut task: Pin<&mut dyn Future<Output = T>> = black_box(task);
    loop {
        if let Poll::Ready(output) = task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

fn by_hand<const COPY: u8>(name: &'static str) -> Variant {
    let start = || {
        let mut work: Work = Work::default();
        (State::start(&mut work), work)
    };
    let events: Vec<Event> = stream::inputs(super::EVENTS);
    let run = move |(link, work): &mut (State, Work)| {
        finish(pin!(async {
            black_box(COPY);
            for &event in &events {
                link.handle_async::<COPY>(event, work).await;
            }
        }));
    };
    Variant::new(name, start, run, |(_, work)| work.0)
}

fn ours() -> Variant {
    let start = || {
        let (mut link, mut work): (Link, Work) = Default::default();
        finish(pin!(link.start(&mut work)));
        (link, work)
    };
    let events: Vec<Event> = stream::inputs(super::EVENTS);
    let run = move |(link, work): &mut (Link, Work)| {
        finish(pin!(async {
            for &event in &events {
                link.handle(event, work).await;
            }
        }));
    };
    Variant::new(OURS, start, run, |(_, work)| work.0)
}

type StatigLink = InitializedStateMachine<in_async_statig::Link>;

fn start_statig() -> StatigLink {
    finish(pin!(
        in_async_statig::Link::default()
            .uninitialized_state_machine()
            .init()
    ))
}

fn in_statig() -> Variant {
    let events: Vec<Event> = stream::inputs(super::EVENTS);
    let run = move |link: &mut StatigLink| {
        finish(pin!(async {
            for event in &events {
                link.handle(event).await;
            }
        }));
    };
    Variant::new("statig", start_statig, run, |link| link.0.0)
}

pub fn workload() -> Workload {
    let variants: Vec<Variant> = vec![by_hand::<0>(HAND), by_hand::<1>(AGAIN), ours(), in_statig()];
    stream::workload("handle-async", "`handle`, flat, `async`", variants)
}

/// The bytes of the future that each variant's `handle` returns.
pub fn future_sizes() -> [(&'static str, usize); 3] {
    let work: &mut Work = &mut Work::default();
    let by_hand: usize = size_of_val(&State::Closed.handle_async::<0>(Event::Ack, work));
    let ours: usize = size_of_val(&Link::new().handle(Event::Ack, work));
    let statig: usize = size_of_val(&start_statig().handle(&Event::Ack));
    [(HAND, by_hand), (OURS, ours), ("statig", statig)]
}
