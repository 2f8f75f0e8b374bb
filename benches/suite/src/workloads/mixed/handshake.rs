//! A protocol whose raised event carries a value, and whose actions do.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;

state_machine! {
    machine Handshake() {
        #[derive(Clone, Copy)]
        events { Open, Reply(u8), Timeout, Close, Failed(u8) }
        actions { Send(u8), Report(u8) }
        on Failed(code) => Closed do [Report(code)];

        state Closed { on Open => Greeting { tries: 1 }; }
        state Greeting {
            tries: u8;
            enter [Send(*tries)];
            on Reply(0) => Ready;
            on Reply(code) do { raise!(Failed(code)); };
            on Timeout if *tries < 3 => Greeting { tries: *tries + 1 };
            on Timeout do { raise!(Failed(255)); };
        }
        state Ready { exit [Send(9)]; on Close => Closed; on Timeout do { raise!(Failed(254)); }; }
    }
}

#[derive(Clone, Copy, Default)]
enum ByHand {
    #[default]
    Closed,
    Greeting(u8),
    Ready,
}

impl ByHand {
    #[inline(always)]
    fn handle(&mut self, event: HandshakeEvent) -> [Option<HandshakeAction>; 2] {
        use HandshakeAction::{Report, Send};
        use HandshakeEvent::{Close, Failed, Open, Reply, Timeout};
        let actions: [Option<HandshakeAction>; 2];
        (*self, actions) = match (*self, event) {
            (Self::Closed, Open) => (Self::Greeting(1), [Some(Send(1)), None]),
            (Self::Greeting(_), Reply(0)) => (Self::Ready, [None, None]),
            (Self::Greeting(tries @ ..3), Timeout) => {
                (Self::Greeting(tries + 1), [Some(Send(tries + 1)), None])
            }
            (Self::Greeting(_), Timeout) => (Self::Closed, [Some(Report(255)), None]),
            (Self::Ready, Close) => (Self::Closed, [Some(Send(9)), None]),
            (Self::Ready, Timeout) => (Self::Closed, [Some(Send(9)), Some(Report(254))]),
            (Self::Ready, Failed(code)) => (Self::Closed, [Some(Send(9)), Some(Report(code))]),
            (Self::Greeting(_), Reply(code)) | (_, Failed(code)) => {
                (Self::Closed, [Some(Report(code)), None])
            }
            _ => return [None, None],
        };
        actions
    }
}

#[inline(always)]
fn carry_out(action: HandshakeAction, work: &mut Work) {
    match action {
        HandshakeAction::Send(byte) => work.visit(byte.into()),
        HandshakeAction::Report(code) => work.0 ^= u32::from(code),
    }
}

pub fn pair() -> Pair {
    use HandshakeEvent::{Close, Open, Reply, Timeout};
    Pair::new(
        ["handshake", "Handshake: `raise!` and actions with payloads"],
        &[
            Open,
            Open,
            Reply(0),
            Reply(0),
            Reply(7),
            Timeout,
            Timeout,
            Close,
        ],
        |link: &mut ByHand, event, work| {
            for action in link.handle(event).into_iter().flatten() {
                carry_out(action, work);
            }
        },
        |link: &mut Handshake, event, work| {
            for action in link.handle(event) {
                carry_out(action, work);
            }
        },
    )
}
