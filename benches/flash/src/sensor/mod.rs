//! A sensor that judges each reading in a choice state, and retries a bad one.

mod by_hand;
mod in_statig;

pub use by_hand::ByHand;
pub use in_statig::InStatig;

use crate::{Bus, Driver};

/// What the interrupts tell.
#[derive(Clone, Copy)]
pub enum Event {
    /// A reading is wanted.
    Measure,
    /// The sensor has one.
    Ready(u8),
    /// It is not wanted any more.
    Abort,
    /// A fault has been seen to.
    Reset,
}

impl Event {
    #[inline(always)]
    fn new(number: u32, data: u8) -> Option<Self> {
        Some(match number {
            0 => Self::Measure,
            1 | 2 => Self::Ready(data),
            3 => Self::Abort,
            4 => Self::Reset,
            _ => return None,
        })
    }
}

fn power_down(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control & !0x81);
}

fn power_up(bus: &mut Bus) {
    let control: u32 = bus.read(1);
    bus.write(1, control | 0x81);
    bus.write(2, 0x1234);
}

fn convert(bus: &mut Bus) {
    bus.write(3, 0xac);
    bus.write(4, 0x33);
    bus.write(5, 1);
}

fn publish(bus: &mut Bus, value: u8) {
    let gain: u32 = bus.read(6);
    bus.write(7, u32::from(value).wrapping_mul(gain) >> 4);
}

fn report_fault(bus: &mut Bus) {
    bus.write(8, 0xdead);
    bus.write(5, 0);
}

tickstate::state_machine! {
    /// The driver in tickstate.
    pub machine Sensor(bus: &mut Bus) {
        clock dt: u32 in ms;
        events = Event;

        state Asleep { enter { power_down(bus); } on Measure => Awake; }
        state Awake {
            enter { power_up(bus); }
            on Abort => Asleep;

            state Warming { after 40ms => Converting { tries: 0 }; }
            state Converting {
                tries: u8;
                enter { convert(bus); }
                on Ready(value) => Judging { tries: *tries, value };
                after 500ms => Faulty;
            }
            state Judging {
                tries: u8;
                value: u8;
                always if *value < 128 => Asleep do { publish(bus, *value); };
                always if *tries < 2 => Converting { tries: *tries + 1 };
                always => Faulty;
            }
        }
        state Faulty { enter { report_fault(bus); } on Reset => Asleep; }
    }
}

impl Driver for Sensor {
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
