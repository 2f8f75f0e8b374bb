//! The player in statig.

use statig::prelude::*;

use super::ours::PlayerEvent as Event;
use crate::workloads::Work;

#[derive(Default)]
pub struct Player(pub Work);

impl Player {
    #[inline(always)]
    fn note(&mut self, action: u32) -> Outcome<State> {
        self.0.act(action);
        Handled
    }
}

#[state_machine(initial = "State::normal()")]
impl Player {
    #[superstate(entry_action = "enter_on", exit_action = "exit_on")]
    fn on(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Power => Transition(State::light()),
            Event::Report => self.note(3),
            _ => Super,
        }
    }

    #[action]
    fn enter_on(&mut self) {
        self.0.act(1);
    }

    #[action]
    fn exit_on(&mut self) {
        self.0.act(2);
    }

    #[superstate(
        superstate = "on",
        entry_action = "enter_playing",
        exit_action = "exit_playing"
    )]
    fn playing(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Mode => Transition(State::still()),
            Event::Level => self.note(6),
            _ => Super,
        }
    }

    #[action]
    fn enter_playing(&mut self) {
        self.0.act(4);
    }

    #[action]
    fn exit_playing(&mut self) {
        self.0.act(5);
    }

    #[state(
        superstate = "playing",
        entry_action = "enter_normal",
        exit_action = "exit_normal"
    )]
    fn normal(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::fast()),
            Event::Ping => self.note(9),
            _ => Super,
        }
    }

    #[action]
    fn enter_normal(&mut self) {
        self.0.act(7);
    }

    #[action]
    fn exit_normal(&mut self) {
        self.0.act(8);
    }

    #[state(
        superstate = "playing",
        entry_action = "enter_fast",
        exit_action = "exit_fast"
    )]
    fn fast(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::normal()),
            Event::Ping => self.note(12),
            _ => Super,
        }
    }

    #[action]
    fn enter_fast(&mut self) {
        self.0.act(10);
    }

    #[action]
    fn exit_fast(&mut self) {
        self.0.act(11);
    }

    #[superstate(
        superstate = "on",
        entry_action = "enter_paused",
        exit_action = "exit_paused"
    )]
    fn paused(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Mode => Transition(State::normal()),
            Event::Level => self.note(15),
            _ => Super,
        }
    }

    #[action]
    fn enter_paused(&mut self) {
        self.0.act(13);
    }

    #[action]
    fn exit_paused(&mut self) {
        self.0.act(14);
    }

    #[state(
        superstate = "paused",
        entry_action = "enter_still",
        exit_action = "exit_still"
    )]
    fn still(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::seeking()),
            Event::Ping => self.note(18),
            _ => Super,
        }
    }

    #[action]
    fn enter_still(&mut self) {
        self.0.act(16);
    }

    #[action]
    fn exit_still(&mut self) {
        self.0.act(17);
    }

    #[state(
        superstate = "paused",
        entry_action = "enter_seeking",
        exit_action = "exit_seeking"
    )]
    fn seeking(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::still()),
            Event::Ping => self.note(21),
            _ => Super,
        }
    }

    #[action]
    fn enter_seeking(&mut self) {
        self.0.act(19);
    }

    #[action]
    fn exit_seeking(&mut self) {
        self.0.act(20);
    }

    #[superstate(entry_action = "enter_off", exit_action = "exit_off")]
    fn off(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Power => Transition(State::normal()),
            Event::Report => self.note(24),
            _ => Super,
        }
    }

    #[action]
    fn enter_off(&mut self) {
        self.0.act(22);
    }

    #[action]
    fn exit_off(&mut self) {
        self.0.act(23);
    }

    #[superstate(
        superstate = "off",
        entry_action = "enter_standby",
        exit_action = "exit_standby"
    )]
    fn standby(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Mode => Transition(State::update()),
            Event::Level => self.note(27),
            _ => Super,
        }
    }

    #[action]
    fn enter_standby(&mut self) {
        self.0.act(25);
    }

    #[action]
    fn exit_standby(&mut self) {
        self.0.act(26);
    }

    #[state(
        superstate = "standby",
        entry_action = "enter_light",
        exit_action = "exit_light"
    )]
    fn light(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::deep()),
            Event::Ping => self.note(30),
            _ => Super,
        }
    }

    #[action]
    fn enter_light(&mut self) {
        self.0.act(28);
    }

    #[action]
    fn exit_light(&mut self) {
        self.0.act(29);
    }

    #[state(
        superstate = "standby",
        entry_action = "enter_deep",
        exit_action = "exit_deep"
    )]
    fn deep(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::light()),
            Event::Ping => self.note(33),
            _ => Super,
        }
    }

    #[action]
    fn enter_deep(&mut self) {
        self.0.act(31);
    }

    #[action]
    fn exit_deep(&mut self) {
        self.0.act(32);
    }

    #[superstate(
        superstate = "off",
        entry_action = "enter_service",
        exit_action = "exit_service"
    )]
    fn service(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Mode => Transition(State::light()),
            Event::Level => self.note(36),
            _ => Super,
        }
    }

    #[action]
    fn enter_service(&mut self) {
        self.0.act(34);
    }

    #[action]
    fn exit_service(&mut self) {
        self.0.act(35);
    }

    #[state(
        superstate = "service",
        entry_action = "enter_update",
        exit_action = "exit_update"
    )]
    fn update(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::verify()),
            Event::Ping => self.note(39),
            _ => Super,
        }
    }

    #[action]
    fn enter_update(&mut self) {
        self.0.act(37);
    }

    #[action]
    fn exit_update(&mut self) {
        self.0.act(38);
    }

    #[state(
        superstate = "service",
        entry_action = "enter_verify",
        exit_action = "exit_verify"
    )]
    fn verify(&mut self, event: &Event) -> Outcome<State> {
        match event {
            Event::Toggle => Transition(State::update()),
            Event::Ping => self.note(42),
            _ => Super,
        }
    }

    #[action]
    fn enter_verify(&mut self) {
        self.0.act(40);
    }

    #[action]
    fn exit_verify(&mut self) {
        self.0.act(41);
    }
}
