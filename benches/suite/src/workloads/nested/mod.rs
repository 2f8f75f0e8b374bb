//! Events for a nested machine: a media player with three levels and eight leaves. Every state has
//! an entry action, an exit action, a transition to its sibling and one that stays.

mod by_leaf;
mod by_level;
mod in_statig;
mod ours;

use statig::prelude::*;

use super::stream::{self, alphabet, started};
use super::{AGAIN, HAND, OURS, Size};
use crate::measure::{Variant, Workload};
use ours::{Player, PlayerEvent};

const EVENTS: &[PlayerEvent] = alphabet!(PlayerEvent: Power Mode Toggle Report Level Ping);

fn by_leaf<const COPY: u8>(name: &'static str) -> Variant {
    stream::with_work::<COPY, _, _>(
        name,
        EVENTS,
        by_leaf::Player::start,
        #[inline(always)]
        |player, event, work| player.handle(event, work),
    )
}

pub fn workload() -> Workload {
    let variants = vec![
        by_leaf::<0>(HAND),
        by_leaf::<1>(AGAIN),
        stream::with_work::<0, _, _>(OURS, EVENTS, started!(Player), |player, event, work| {
            player.handle(event, work);
        }),
        stream::with_work::<0, _, _>(
            "nested `match`",
            EVENTS,
            by_level::Player::enter,
            |player, event, work| {
                player.handle(event, work);
            },
        ),
        stream::variant::<0, _, _>(
            "statig",
            EVENTS,
            || {
                in_statig::Player::default()
                    .uninitialized_state_machine()
                    .init()
            },
            |player, event| player.handle(&event),
            |player| player.0.0,
        ),
    ];
    stream::workload("handle-nested", "`handle`, 3 levels, 8 leaves", variants)
}

pub const SIZE: Size = Size::of::<by_level::Player, Player>("Player: nested enums, 8 leaves");
