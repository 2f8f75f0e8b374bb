//! The modem in statig.

use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use super::*;
use crate::is_due;

/// statig has no clock, so a tick is an event.
enum Input {
    Event(Event),
    Tick(u32),
}

struct Chart;

#[state_machine(initial = "State::idle()")]
impl Chart {
    #[state(entry_action = "enter_idle")]
    fn idle(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Dial) => Transition(State::dialling(0)),
            _ => Handled,
        }
    }

    #[superstate]
    fn calling(event: &Input) -> Outcome<State> {
        match *event {
            Input::Event(Event::HangUp) => Transition(State::idle()),
            Input::Event(Event::Failed(reason)) => Transition(State::resting(0, reason)),
            _ => Handled,
        }
    }

    #[state(superstate = "calling", entry_action = "enter_dialling")]
    fn dialling(time: &mut u32, event: &Input) -> Outcome<State> {
        match *event {
            Input::Event(Event::Byte(..128)) => Transition(State::online()),
            Input::Event(Event::Byte(_)) => Transition(State::resting(0, 1)),
            Input::Tick(dt) if is_due(time, dt, 400) => Transition(State::resting(0, 2)),
            _ => Super,
        }
    }

    #[state(
        superstate = "calling",
        entry_action = "enter_online",
        exit_action = "exit_online"
    )]
    fn online(context: &mut Bus, event: &Input) -> Outcome<State> {
        match *event {
            Input::Event(Event::Byte(240..)) => Transition(State::resting(0, 3)),
            Input::Event(Event::Byte(byte)) => {
                deliver(context, byte);
                Handled
            }
            _ => Super,
        }
    }

    #[state(entry_action = "enter_resting")]
    #[allow(unused_variables)]
    fn resting(time: &mut u32, reason: &mut u8, event: &Input) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(time, dt, 300) => Transition(State::idle()),
            _ => Handled,
        }
    }

    #[action]
    fn enter_resting(reason: &mut u8, context: &mut Bus) {
        report(context, *reason);
    }

    #[action]
    fn exit_online(context: &mut Bus) {
        disconnect(context);
    }

    #[action]
    fn enter_idle(context: &mut Bus) {
        release_line(context);
    }

    #[action]
    fn enter_dialling(context: &mut Bus) {
        dial(context);
    }

    #[action]
    fn enter_online(context: &mut Bus) {
        connect(context);
    }
}

/// The driver in statig.
pub struct InStatig(InitializedStateMachine<Chart>);

impl Driver for InStatig {
    type Event = Event;

    fn event(number: u32, data: u8) -> Option<Event> {
        Event::new(number, data)
    }

    fn new(bus: &mut Bus) -> Self {
        Self(Chart.uninitialized_state_machine().init_with_context(bus))
    }

    fn handle(&mut self, event: Event, bus: &mut Bus) {
        self.0.handle_with_context(&Input::Event(event), bus);
    }

    fn tick(&mut self, dt: u32, bus: &mut Bus) {
        self.0.handle_with_context(&Input::Tick(dt), bus);
    }
}
