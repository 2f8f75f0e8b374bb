//! The connection in statig.

use statig::prelude::*;

use super::ours::LinkEvent as Event;
use crate::workloads::Work;

#[derive(Default)]
pub struct Link(pub Work);

#[state_machine(initial = "State::closed()")]
impl Link {
    #[state(entry_action = "enter_closed")]
    fn closed(event: &Event) -> Outcome<State> {
        match event {
            Event::Connect => Transition(State::opening()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_opening")]
    fn opening(event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::open()),
            Event::Close => Transition(State::closed()),
            Event::Timeout => Transition(State::closed()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_open")]
    fn open(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Data => {
                self.0.act(6);
                Handled
            }
            Event::Pause => Transition(State::paused()),
            Event::Close => Transition(State::closing()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_paused")]
    fn paused(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::open()),
            Event::Data => {
                self.0.act(7);
                Handled
            }
            Event::Close => Transition(State::closing()),
            Event::Timeout => Transition(State::closing()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_closing")]
    fn closing(event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::closed()),
            Event::Connect => Transition(State::opening()),
            Event::Timeout => Transition(State::closed()),
            _ => Handled,
        }
    }

    #[action]
    fn enter_closed(&mut self) {
        self.0.act(1);
    }

    #[action]
    fn enter_opening(&mut self) {
        self.0.act(2);
    }

    #[action]
    fn enter_open(&mut self) {
        self.0.act(3);
    }

    #[action]
    fn enter_paused(&mut self) {
        self.0.act(4);
    }

    #[action]
    fn enter_closing(&mut self) {
        self.0.act(5);
    }
}
