//! The sensor in statig.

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

#[state_machine(initial = "State::asleep()")]
impl Chart {
    #[state(entry_action = "enter_asleep")]
    fn asleep(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Measure) => Transition(State::warming(0)),
            _ => Handled,
        }
    }

    #[superstate(entry_action = "enter_awake")]
    fn awake(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Abort) => Transition(State::asleep()),
            _ => Handled,
        }
    }

    #[state(superstate = "awake")]
    fn warming(time: &mut u32, event: &Input) -> Outcome<State> {
        match *event {
            Input::Tick(dt) if is_due(time, dt, 40) => Transition(State::converting(0, 0)),
            _ => Super,
        }
    }

    #[state(superstate = "awake", entry_action = "enter_converting")]
    fn converting(
        time: &mut u32,
        tries: &mut u8,
        context: &mut Bus,
        event: &Input,
    ) -> Outcome<State> {
        match *event {
            Input::Event(Event::Ready(value @ ..128)) => {
                publish(context, value);
                Transition(State::asleep())
            }
            Input::Event(Event::Ready(_)) if *tries < 2 => {
                Transition(State::converting(0, *tries + 1))
            }
            Input::Event(Event::Ready(_)) => Transition(State::faulty()),
            Input::Tick(dt) if is_due(time, dt, 500) => Transition(State::faulty()),
            _ => Super,
        }
    }

    #[state(entry_action = "enter_faulty")]
    fn faulty(event: &Input) -> Outcome<State> {
        match event {
            Input::Event(Event::Reset) => Transition(State::asleep()),
            _ => Handled,
        }
    }

    #[action]
    fn enter_asleep(context: &mut Bus) {
        power_down(context);
    }

    #[action]
    fn enter_awake(context: &mut Bus) {
        power_up(context);
    }

    #[action]
    fn enter_converting(context: &mut Bus) {
        convert(context);
    }

    #[action]
    fn enter_faulty(context: &mut Bus) {
        report_fault(context);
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
