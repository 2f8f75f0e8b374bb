//! Small machines that mix features, each beside a twin that is written by hand.
//!
//! A twin does the same work for the same inputs, and no more: it is always running, has no limits,
//! and goes straight through the states in which the machine never rests.

mod alarm;
mod boiler;
mod checkout;
mod crane;
mod guard;
mod handshake;
mod hunter;
mod launch;
mod menu;
mod player;
mod relay;
mod sensor;
mod stance;
mod uplink;

use super::{HAND, OURS, Size, Work, stream};
use crate::measure::Workload;

/// What the id of each of these workloads starts with.
pub const PREFIX: &str = "mixed-";

/// A machine and its twin.
pub struct Pair {
    pub workload: Workload,
    pub size: Size,
}

pub fn all() -> Vec<Pair> {
    vec![
        checkout::pair(),
        relay::pair(),
        stance::pair(),
        handshake::pair(),
        boiler::pair(),
        launch::pair(),
        player::pair(),
        sensor::pair(),
        uplink::pair(),
        menu::pair(),
        guard::pair(),
        hunter::pair(),
        alarm::pair(),
        crane::pair(),
    ]
}

impl Pair {
    /// No first state has an entry action, so the generated machine starts on its first call.
    fn new<Hand: Default + 'static, Ours: Default + 'static, Input: Clone + 'static>(
        [name, title]: [&'static str; 2],
        inputs: &[Input],
        by_hand: impl Fn(&mut Hand, Input, &mut Work) + 'static,
        ours: impl Fn(&mut Ours, Input, &mut Work) + 'static,
    ) -> Self {
        let variants = vec![
            stream::with_work::<0, Hand, Input>(HAND, inputs, |_| Hand::default(), by_hand),
            stream::with_work::<0, Ours, Input>(OURS, inputs, |_| Ours::default(), ours),
        ];
        Self {
            workload: stream::workload(&format!("{PREFIX}{name}"), title, variants),
            size: Size::of::<Hand, Ours>(title),
        }
    }
}
