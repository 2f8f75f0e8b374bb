//! Two regions with one `raise!` between them, which return actions.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::stream::alphabet;

state_machine! {
    parallel machine Relay() {
        events { Press, Release, Toggle }
        actions { Click, LampOn, LampOff }

        state Button {
            state Up { on Press => Down do { raise!(Toggle); }; }
            state Down { enter [Click]; on Release => Up; }
        }
        state Lamp {
            state Dark { on Toggle => Lit; }
            state Lit { enter [LampOn]; exit [LampOff]; on Toggle => Dark; }
        }
    }
}

#[derive(Default)]
struct ByHand {
    is_down: bool,
    is_lit: bool,
}

impl ByHand {
    #[inline(always)]
    fn toggle(&mut self) -> RelayAction {
        self.is_lit = !self.is_lit;
        match self.is_lit {
            true => RelayAction::LampOn,
            false => RelayAction::LampOff,
        }
    }

    #[inline(always)]
    fn handle(&mut self, event: RelayEvent) -> [Option<RelayAction>; 2] {
        match event {
            RelayEvent::Press if !self.is_down => {
                self.is_down = true;
                [Some(RelayAction::Click), Some(self.toggle())]
            }
            RelayEvent::Press => [None, None],
            RelayEvent::Release => {
                self.is_down = false;
                [None, None]
            }
            RelayEvent::Toggle => [Some(self.toggle()), None],
        }
    }
}

pub fn pair() -> Pair {
    Pair::new(
        ["relay", "Relay: two regions, `raise!` and actions"],
        alphabet!(RelayEvent: Press Release Toggle),
        |relay: &mut ByHand, event, work| {
            for action in relay.handle(event).into_iter().flatten() {
                work.visit(action as usize);
            }
        },
        |relay: &mut Relay, event, work| {
            for action in relay.handle(event) {
                work.visit(action as usize);
            }
        },
    )
}
