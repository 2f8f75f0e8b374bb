//! A modem that raises one event for every way in which its line can fail.

mod by_hand;
mod in_statig;

pub use by_hand::ByHand;
pub use in_statig::InStatig;

use crate::{Bus, Driver};

/// What the interrupts tell.
#[derive(Clone, Copy)]
pub enum Event {
    /// A call is wanted.
    Dial,
    /// A byte has arrived.
    Byte(u8),
    /// The call is to end.
    HangUp,
    /// The line has failed, for this reason.
    Failed(u8),
}

impl Event {
    #[inline(always)]
    fn new(number: u32, data: u8) -> Option<Self> {
        Some(match number {
            0 => Self::Dial,
            1..=3 => Self::Byte(data),
            4 if data < 32 => Self::HangUp,
            5 if data < 8 => Self::Failed(data),
            _ => return None,
        })
    }
}

fn release_line(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control & !0x0c);
}

fn dial(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control | 0x0c);
    bus.write(2, 0x4154);
    bus.write(2, 0x4454);
}

fn connect(bus: &mut Bus) {
    bus.write(3, 9600);
    bus.write(4, 1);
}

fn disconnect(bus: &mut Bus) {
    bus.write(4, 0);
    bus.write(2, 0x2b2b);
}

fn deliver(bus: &mut Bus, byte: u8) {
    let place: u32 = bus.read(5);
    bus.write(6, place << 8 | u32::from(byte));
}

fn report(bus: &mut Bus, reason: u8) {
    bus.write(7, 0xe000 | u32::from(reason));
}

tickstate::state_machine! {
    /// The driver in tickstate.
    pub machine Modem(bus: &mut Bus) {
        clock dt: u32 in ms;
        events = Event;

        state Idle { enter { release_line(bus); } on Dial => Calling; }
        state Calling {
            on HangUp => Idle;
            on Failed(reason) => Resting do { report(bus, reason); };

            state Dialling {
                enter { dial(bus); }
                on Byte(..128) => Online;
                on Byte(_) do { raise!(Failed(1)); };
                after 400ms do { raise!(Failed(2)); };
            }
            state Online {
                enter { connect(bus); }
                exit { disconnect(bus); }
                on Byte(240..) do { raise!(Failed(3)); };
                on Byte(byte) do { deliver(bus, byte); };
            }
        }
        state Resting { after 300ms => Idle; }
    }
}

impl Driver for Modem {
    type Event = Event;

    fn event(number: u32, data: u8) -> Option<Event> {
        Event::new(number, data)
    }

    fn new(bus: &mut Bus) -> Self {
        let mut driver: Self = Self::new();
        driver.start(bus);
        driver
    }

    fn handle(&mut self, event: Event, bus: &mut Bus) {
        self.handle(event, bus);
    }

    fn tick(&mut self, dt: u32, bus: &mut Bus) {
        self.tick(dt, bus);
    }
}
