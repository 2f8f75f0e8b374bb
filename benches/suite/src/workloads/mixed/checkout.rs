//! Events that lead through a choice state and an `on done`.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;
use crate::workloads::stream::alphabet;

state_machine! {
    machine Checkout(work: &mut Work) {
        events { Scan, Pay, Approve, Cancel }

        state Idle { on Scan => Sale; }
        state Sale {
            enter { work.act(1); }
            on Cancel => Idle;
            on done => Idle do { work.act(2); };

            state Basket { on Scan do { work.act(3); }; on Pay => Choosing; }
            state Choosing { always if work.0 & 4 == 0 => Card; always => Paid; }
            state Card { enter { work.act(4); } on Approve => Paid; }
            final state Paid { enter { work.act(5); } }
        }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Idle,
    Basket,
    Card,
}

impl ByHand {
    #[inline(always)]
    fn handle(&mut self, event: CheckoutEvent, work: &mut Work) {
        use CheckoutEvent::{Approve, Cancel, Pay, Scan};
        match (*self, event) {
            (Self::Idle, Scan) => {
                *self = Self::Basket;
                work.act(1);
            }
            (Self::Basket, Scan) => work.act(3),
            (Self::Basket, Pay) if work.0 & 4 == 0 => {
                *self = Self::Card;
                work.act(4);
            }
            (Self::Basket, Pay) | (Self::Card, Approve) => {
                work.act(5);
                work.act(2);
                *self = Self::Idle;
            }
            (Self::Basket | Self::Card, Cancel) => *self = Self::Idle,
            _ => {}
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["checkout", "Checkout: a choice state and `on done`"],
        alphabet!(CheckoutEvent: Scan Pay Approve Cancel),
        ByHand::handle,
        |checkout: &mut Checkout, event, work| {
            checkout.handle(event, work);
        },
    )
}
