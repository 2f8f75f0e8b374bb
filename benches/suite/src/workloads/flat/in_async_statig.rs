//! The connection in statig, with actions that wait.

use statig::prelude::*;

use super::ours::LinkEvent as Event;
use crate::workloads::Work;

#[derive(Default)]
pub struct Link(pub Work);

#[state_machine(initial = "State::closed()")]
impl Link {
    #[state(entry_action = "enter_closed")]
    async fn closed(event: &Event) -> Outcome<State> {
        match event {
            Event::Connect => Transition(State::opening()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_opening")]
    async fn opening(event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::open()),
            Event::Close => Transition(State::closed()),
            Event::Timeout => Transition(State::closed()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_open")]
    async fn open(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Data => {
                self.0.act_and_wait(6).await;
                Handled
            }
            Event::Pause => Transition(State::paused()),
            Event::Close => Transition(State::closing()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_paused")]
    async fn paused(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::open()),
            Event::Data => {
                self.0.act_and_wait(7).await;
                Handled
            }
            Event::Close => Transition(State::closing()),
            Event::Timeout => Transition(State::closing()),
            _ => Handled,
        }
    }

    #[state(entry_action = "enter_closing")]
    async fn closing(event: &Event) -> Outcome<State> {
        match event {
            Event::Ack => Transition(State::closed()),
            Event::Connect => Transition(State::opening()),
            Event::Timeout => Transition(State::closed()),
            _ => Handled,
        }
    }

    #[action]
    async fn enter_closed(&mut self) {
        self.0.act_and_wait(1).await;
    }

    #[action]
    async fn enter_opening(&mut self) {
        self.0.act_and_wait(2).await;
    }

    #[action]
    async fn enter_open(&mut self) {
        self.0.act_and_wait(3).await;
    }

    #[action]
    async fn enter_paused(&mut self) {
        self.0.act_and_wait(4).await;
    }

    #[action]
    async fn enter_closing(&mut self) {
        self.0.act_and_wait(5).await;
    }
}
