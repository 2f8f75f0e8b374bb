//! Events for a flat machine: a connection with five states and six events.

mod by_hand;
pub mod fallible;
mod in_async_statig;
mod in_rust_fsm;
mod in_smlang;
mod in_statig;
mod ours;
pub mod waiting;

use statig::prelude::*;

use super::stream::{self, alphabet, started};
use super::{AGAIN, FILE, HAND, OURS, Size, Work};
use crate::measure::{Variant, Workload};
use ours::{FileLink, Link, LinkEvent};

macro_rules! events {
    ($events:path) => {
        alphabet!($events: Connect Ack Data Pause Close Timeout)
    };
}

const EVENTS: &[LinkEvent] = events!(LinkEvent);

fn by_hand<const COPY: u8>(name: &'static str) -> Variant {
    stream::with_work::<COPY, _, _>(
        name,
        EVENTS,
        by_hand::Link::start,
        #[inline(always)]
        |link, event, work| link.handle(event, work),
    )
}

pub fn workload() -> Workload {
    // smlang and rust-fsm run no action on entering their first state.
    let entered = || {
        let mut work = Work::default();
        work.act(1);
        work
    };
    let variants = vec![
        by_hand::<0>(HAND),
        by_hand::<1>(AGAIN),
        stream::with_work::<0, _, _>(OURS, EVENTS, started!(Link), |link, event, work| {
            link.handle(event, work);
        }),
        stream::with_work::<1, _, _>(FILE, EVENTS, started!(FileLink), |link, event, work| {
            link.handle(event, work);
        }),
        stream::variant::<0, _, _>(
            "statig",
            EVENTS,
            || {
                in_statig::Link::default()
                    .uninitialized_state_machine()
                    .init()
            },
            |link, event| link.handle(&event),
            |link| link.0.0,
        ),
        stream::variant::<0, _, _>(
            "smlang",
            events!(in_smlang::Events),
            move || in_smlang::StateMachine::new(entered()),
            |link, event| drop(link.process_event(event)),
            |link| link.context().0,
        ),
        stream::variant::<0, _, _>(
            "rust-fsm",
            events!(in_rust_fsm::link::Input),
            move || (in_rust_fsm::link::StateMachine::new(), entered()),
            |(link, work), input| in_rust_fsm::handle(link, input, work),
            |(_, work)| work.0,
        ),
    ];
    stream::workload("handle-flat", "`handle`, flat", variants)
}

pub const SIZE: Size = Size::of::<by_hand::Link, Link>("Connection: 5 states");
