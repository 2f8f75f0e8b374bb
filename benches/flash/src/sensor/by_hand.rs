//! The sensor by hand.

use super::*;
use crate::is_due;

/// The driver by hand.
pub struct ByHand(State);

#[derive(Clone, Copy)]
enum State {
    Asleep,
    Warming(u32),
    Converting(u32, u8),
    Faulty,
}

impl ByHand {
    fn sleep(&mut self, bus: &mut Bus) {
        self.0 = State::Asleep;
        power_down(bus);
    }

    fn convert(&mut self, tries: u8, bus: &mut Bus) {
        self.0 = State::Converting(0, tries);
        convert(bus);
    }

    fn fail(&mut self, bus: &mut Bus) {
        self.0 = State::Faulty;
        report_fault(bus);
    }
}

impl Driver for ByHand {
    type Event = Event;

    fn event(number: u32, data: u8) -> Option<Event> {
        Event::new(number, data)
    }

    fn new(bus: &mut Bus) -> Self {
        power_down(bus);
        Self(State::Asleep)
    }

    fn handle(&mut self, event: Event, bus: &mut Bus) {
        match (self.0, event) {
            (State::Asleep, Event::Measure) => {
                self.0 = State::Warming(0);
                power_up(bus);
            }
            (State::Converting(..), Event::Ready(value @ ..128)) => {
                publish(bus, value);
                self.sleep(bus);
            }
            (State::Converting(_, tries @ ..2), Event::Ready(_)) => self.convert(tries + 1, bus),
            (State::Converting(..), Event::Ready(_)) => self.fail(bus),
            (State::Warming(_) | State::Converting(..), Event::Abort)
            | (State::Faulty, Event::Reset) => self.sleep(bus),
            _ => {}
        }
    }

    fn tick(&mut self, dt: u32, bus: &mut Bus) {
        match &mut self.0 {
            State::Warming(time) => {
                if is_due(time, dt, 40) {
                    self.convert(0, bus);
                }
            }
            State::Converting(time, _) => {
                if is_due(time, dt, 500) {
                    self.fail(bus);
                }
            }
            State::Asleep | State::Faulty => {}
        }
    }
}
