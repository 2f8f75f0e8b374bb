//! Events that are deferred until a link is up.

use tickstate::state_machine;

use super::Pair;
use crate::workloads::Work;

state_machine! {
    machine Uplink(work: &mut Work) {
        #[derive(Clone, Copy)]
        events { Send(u8), Connected, Lost }

        state Offline { defer Send(_); on Connected => Online; }
        state Online {
            enter { work.act(1); }
            on Send(byte) do { work.visit(byte.into()); };
            on Lost => Offline do { work.act(2); };
        }
    }
}

#[derive(Default)]
struct ByHand {
    is_online: bool,
    count: u8,
    kept: [u8; 4],
}

impl ByHand {
    #[inline(always)]
    fn handle(&mut self, event: UplinkEvent, work: &mut Work) {
        match (self.is_online, event) {
            (false, UplinkEvent::Send(byte)) => {
                if let Some(place) = self.kept.get_mut(usize::from(self.count)) {
                    *place = byte;
                    self.count += 1;
                }
            }
            (false, UplinkEvent::Connected) => {
                self.is_online = true;
                work.act(1);
                for &byte in self.kept.iter().take(self.count.into()) {
                    work.visit(byte.into());
                }
                self.count = 0;
            }
            (true, UplinkEvent::Send(byte)) => work.visit(byte.into()),
            (true, UplinkEvent::Lost) => {
                work.act(2);
                self.is_online = false;
            }
            _ => {}
        }
    }
}

pub fn pair() -> Pair {
    use UplinkEvent::{Connected, Lost, Send};
    let sends = (1..=10).map(Send);
    let events: Vec<UplinkEvent> = sends.chain([Connected; 5]).chain([Lost]).collect();
    Pair::new(
        ["uplink", "Uplink: `defer`"],
        &events,
        ByHand::handle,
        |uplink: &mut Uplink, event, work| {
            uplink.handle(event, work);
        },
    )
}
