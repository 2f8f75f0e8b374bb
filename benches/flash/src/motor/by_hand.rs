//! The motor by hand.

use super::*;
use crate::is_due;

/// The driver by hand.
pub struct ByHand {
    state: State,
    time: u32,
    driven_for: u32,
}

#[derive(Clone, Copy)]
enum State {
    Off,
    Aligning,
    Ramping,
    Running,
    Braking,
}

impl ByHand {
    fn enter(&mut self, state: State) {
        self.state = state;
        self.time = 0;
    }

    fn is_driven(&self) -> bool {
        !matches!(self.state, State::Off | State::Braking)
    }

    fn brake(&mut self, bus: &mut Bus) {
        self.enter(State::Braking);
        brake(bus);
    }
}

impl Driver for ByHand {
    type Event = Event;

    fn event(number: u32, data: u8) -> Option<Event> {
        Event::new(number, data)
    }

    fn new(bus: &mut Bus) -> Self {
        coast(bus);
        Self {
            state: State::Off,
            time: 0,
            driven_for: 0,
        }
    }

    fn handle(&mut self, event: Event, bus: &mut Bus) {
        match (self.state, event) {
            (State::Off, Event::Run) => {
                self.enter(State::Aligning);
                self.driven_for = 0;
                enable(bus);
                align(bus);
            }
            (_, Event::Halt | Event::Current(240..)) if self.is_driven() => self.brake(bus),
            _ => {}
        }
    }

    fn tick(&mut self, dt: u32, bus: &mut Bus) {
        if self.is_driven() && is_due(&mut self.driven_for, dt, 3000) {
            return self.brake(bus);
        }
        self.time = self.time.saturating_add(dt);
        match (self.state, self.time) {
            (State::Aligning, 200..) => self.enter(State::Ramping),
            (State::Ramping, 600..) => {
                self.enter(State::Running);
                close_loop(bus);
            }
            (State::Ramping, _) => ramp(bus),
            (State::Braking, 250..) => {
                self.enter(State::Off);
                coast(bus);
            }
            _ => {}
        }
    }
}
