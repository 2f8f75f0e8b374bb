//! The motor in statig.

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

#[state_machine(initial = "State::off()")]
impl Chart {
    #[state(entry_action = "enter_off")]
    fn off(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Run) => Transition(State::aligning(0, 0)),
            _ => Handled,
        }
    }

    #[superstate(entry_action = "enter_driven")]
    fn driven(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Halt | Event::Current(240..)) => Transition(State::braking(0)),
            _ => Handled,
        }
    }

    #[state(superstate = "driven", entry_action = "enter_aligning")]
    fn aligning(driven_for: &mut u32, time: &mut u32, event: &Input) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(driven_for, dt, 3000) => Transition(State::braking(0)),
            Input::Tick(dt) if is_due(time, dt, 200) => Transition(State::ramping(*driven_for, 0)),
            _ => Super,
        }
    }

    #[state(superstate = "driven")]
    fn ramping(
        driven_for: &mut u32,
        time: &mut u32,
        context: &mut Bus,
        event: &Input,
    ) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(driven_for, dt, 3000) => Transition(State::braking(0)),
            Input::Tick(dt) if is_due(time, dt, 600) => Transition(State::running(*driven_for)),
            Input::Tick(_) => {
                ramp(context);
                Handled
            }
            Input::Event(_) => Super,
        }
    }

    #[state(superstate = "driven", entry_action = "enter_running")]
    fn running(driven_for: &mut u32, event: &Input) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(driven_for, dt, 3000) => Transition(State::braking(0)),
            _ => Super,
        }
    }

    #[state(entry_action = "enter_braking")]
    fn braking(time: &mut u32, event: &Input) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(time, dt, 250) => Transition(State::off()),
            _ => Handled,
        }
    }

    #[action]
    fn enter_off(context: &mut Bus) {
        coast(context);
    }

    #[action]
    fn enter_driven(context: &mut Bus) {
        enable(context);
    }

    #[action]
    fn enter_aligning(context: &mut Bus) {
        align(context);
    }

    #[action]
    fn enter_running(context: &mut Bus) {
        close_loop(context);
    }

    #[action]
    fn enter_braking(context: &mut Bus) {
        brake(context);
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
