//! The modem by hand.

use super::*;
use crate::is_due;

/// The driver by hand.
pub struct ByHand(State);

#[derive(Clone, Copy)]
enum State {
    Idle,
    Dialling(u32),
    Online,
    Resting(u32),
}

impl ByHand {
    fn leave(&self, bus: &mut Bus) {
        if let State::Online = self.0 {
            disconnect(bus);
        }
    }

    fn idle(&mut self, bus: &mut Bus) {
        self.leave(bus);
        self.0 = State::Idle;
        release_line(bus);
    }

    fn fail(&mut self, reason: u8, bus: &mut Bus) {
        self.leave(bus);
        report(bus, reason);
        self.0 = State::Resting(0);
    }
}

impl Driver for ByHand {
    type Event = Event;

    fn event(number: u32, data: u8) -> Option<Event> {
        Event::new(number, data)
    }

    fn new(bus: &mut Bus) -> Self {
        release_line(bus);
        Self(State::Idle)
    }

    fn handle(&mut self, event: Event, bus: &mut Bus) {
        match (self.0, event) {
            (State::Idle, Event::Dial) => {
                self.0 = State::Dialling(0);
                dial(bus);
            }
            (State::Dialling(_), Event::Byte(..128)) => {
                self.0 = State::Online;
                connect(bus);
            }
            (State::Dialling(_), Event::Byte(_)) => self.fail(1, bus),
            (State::Online, Event::Byte(240..)) => self.fail(3, bus),
            (State::Online, Event::Byte(byte)) => deliver(bus, byte),
            (State::Dialling(_) | State::Online, Event::HangUp) => self.idle(bus),
            (State::Dialling(_) | State::Online, Event::Failed(reason)) => self.fail(reason, bus),
            _ => {}
        }
    }

    fn tick(&mut self, dt: u32, bus: &mut Bus) {
        match &mut self.0 {
            State::Dialling(time) => {
                if is_due(time, dt, 400) {
                    self.fail(2, bus);
                }
            }
            State::Resting(time) => {
                if is_due(time, dt, 300) {
                    self.idle(bus);
                }
            }
            State::Idle | State::Online => {}
        }
    }
}
