//! A motor whose start and stop are timed, and which may only run for so long.

mod by_hand;
mod in_statig;

pub use by_hand::ByHand;
pub use in_statig::InStatig;

use crate::{Bus, Driver};

/// What the interrupts tell.
#[derive(Clone, Copy)]
pub enum Event {
    /// It is to run.
    Run,
    /// It is to stop.
    Halt,
    /// It has drawn this current.
    Current(u8),
}

impl Event {
    #[inline(always)]
    fn new(number: u32, data: u8) -> Option<Self> {
        Some(match number {
            0 => Self::Run,
            1 if data < 32 => Self::Halt,
            2 => Self::Current(data),
            _ => return None,
        })
    }
}

fn coast(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control & !0x3f);
    bus.write(2, 0);
}

fn enable(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control | 0x15);
}

fn align(bus: &mut Bus) {
    bus.write(2, 200);
    bus.write(3, 0x0101);
}

fn ramp(bus: &mut Bus) {
    let duty: u32 = bus.read(2);
    bus.write(2, duty.wrapping_add(25).min(1000));
}

fn close_loop(bus: &mut Bus) {
    bus.write(4, 1);
    bus.write(5, 0x0c80);
}

fn brake(bus: &mut Bus) {
    bus.write(4, 0);
    bus.write(3, 0x2a2a);
}

tickstate::state_machine! {
    /// The driver in tickstate.
    pub machine Motor(bus: &mut Bus) {
        clock dt: u32 in ms;
        events = Event;

        state Off { enter { coast(bus); } on Run => Driven; }
        state Driven {
            enter { enable(bus); }
            on Halt | Current(240..) => Braking;
            after 3000ms => Braking;

            state Aligning { enter { align(bus); } after 200ms => Ramping; }
            state Ramping { tick { ramp(bus); } after 600ms => Running; }
            state Running { enter { close_loop(bus); } }
        }
        state Braking { enter { brake(bus); } after 250ms => Off; }
    }
}

impl Driver for Motor {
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
