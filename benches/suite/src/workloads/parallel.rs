//! Ticks and events for a machine of three regions. Each region has its own work, so the
//! hand-written code may finish one region before it looks at the next.

use tickstate::state_machine;

use super::stream::{self, alphabet};
use super::{AGAIN, HAND, OURS, Size, Work};
use crate::measure::{Variant, Workload};

#[derive(Default)]
struct Limbs {
    legs: Work,
    arms: Work,
    head: Work,
}

state_machine! {
    parallel machine Body(limbs: &mut Limbs, sense: u8) {
        events { Go, Halt, Draw, Fire, Look, Hit }

        state Legs {
            state Stand {
                on Go => Walk;
                when sense < 16 => Walk;
            }
            state Walk {
                enter { limbs.legs.act(1); }
                tick { limbs.legs.act(2); }
                on Go => Run;
                on Halt | Hit => Stand;
                when sense >= 240 => Run;
            }
            state Run {
                exit { limbs.legs.act(3); }
                tick { limbs.legs.act(4); }
                on Halt => Walk;
                on Hit => Stand;
                when sense & 15 == 0 => Stand;
            }
        }
        state Arms {
            state Empty {
                on Draw => Ready;
                when sense & 15 == 1 => Ready;
            }
            state Ready {
                enter { limbs.arms.act(5); }
                tick { limbs.arms.act(6); }
                on Fire do { limbs.arms.act(7); };
                on Draw | Hit => Empty;
                when sense & 31 == 2 => Empty;
            }
        }
        state Head {
            state Ahead {
                on Look => Around;
                when sense & 15 == 3 => Around;
            }
            state Around {
                exit { limbs.head.act(8); }
                tick { limbs.head.act(10); }
                on Look | Hit => Ahead;
                when sense & 7 == 4 => Ahead;
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Legs {
    #[default]
    Stand,
    Walk,
    Run,
}

#[derive(Default)]
struct ByHand {
    legs: Legs,
    ready: bool,
    around: bool,
}

impl ByHand {
    #[inline(always)]
    fn walk(&mut self, limbs: &mut Limbs) {
        self.legs = Legs::Walk;
        limbs.legs.act(1);
    }

    #[inline(always)]
    fn stop_running(&mut self, limbs: &mut Limbs) {
        limbs.legs.act(3);
        self.legs = Legs::Stand;
    }

    #[inline(always)]
    fn draw(&mut self, limbs: &mut Limbs) {
        self.ready = true;
        limbs.arms.act(5);
    }

    #[inline(always)]
    fn look_ahead(&mut self, limbs: &mut Limbs) {
        limbs.head.act(8);
        self.around = false;
    }

    #[inline(always)]
    fn handle(&mut self, event: BodyEvent, limbs: &mut Limbs) {
        use BodyEvent::{Draw, Fire, Go, Halt, Hit, Look};
        match (self.legs, event) {
            (Legs::Stand, Go) => self.walk(limbs),
            (Legs::Walk, Go) => self.legs = Legs::Run,
            (Legs::Walk, Halt | Hit) => self.legs = Legs::Stand,
            (Legs::Run, Halt) => {
                self.stop_running(limbs);
                self.walk(limbs);
            }
            (Legs::Run, Hit) => self.stop_running(limbs),
            _ => {}
        }
        match (self.ready, event) {
            (false, Draw) => self.draw(limbs),
            (true, Fire) => limbs.arms.act(7),
            (true, Draw | Hit) => self.ready = false,
            _ => {}
        }
        match (self.around, event) {
            (false, Look) => self.around = true,
            (true, Look | Hit) => self.look_ahead(limbs),
            _ => {}
        }
    }

    #[inline(always)]
    fn tick(&mut self, limbs: &mut Limbs, sense: u8) {
        match self.legs {
            Legs::Stand if sense < 16 => self.walk(limbs),
            Legs::Stand => {}
            Legs::Walk if sense >= 240 => self.legs = Legs::Run,
            Legs::Walk => limbs.legs.act(2),
            Legs::Run if sense & 15 == 0 => self.stop_running(limbs),
            Legs::Run => limbs.legs.act(4),
        }
        match self.ready {
            false if sense & 15 == 1 => self.draw(limbs),
            false => {}
            true if sense & 31 == 2 => self.ready = false,
            true => limbs.arms.act(6),
        }
        match self.around {
            false if sense & 15 == 3 => self.around = true,
            false => {}
            true if sense & 7 == 4 => self.look_ahead(limbs),
            true => limbs.head.act(10),
        }
    }
}

/// No first state has an entry action, so a generated machine may start on its first call.
fn variant<const COPY: u8, M: Default + 'static, I: Clone + 'static>(
    name: &'static str,
    inputs: &[I],
    call: impl Fn(&mut M, I, &mut Limbs) + 'static,
) -> Variant {
    stream::variant::<COPY, (M, Limbs), I>(
        name,
        inputs,
        Default::default,
        #[inline(always)]
        move |(machine, limbs), input| call(machine, input, limbs),
        |(_, limbs)| tickstate_benches::checksum([limbs.legs.0, limbs.arms.0, limbs.head.0]),
    )
}

pub fn handle() -> Workload {
    let events = alphabet!(BodyEvent: Go Halt Draw Fire Look Hit);
    let variants = vec![
        variant::<0, _, _>(HAND, events, ByHand::handle),
        variant::<1, _, _>(AGAIN, events, ByHand::handle),
        variant::<0, Body, _>(OURS, events, |body, event, limbs| {
            body.handle(event, limbs, 0);
        }),
    ];
    stream::workload("handle-parallel", "`handle`, 3 regions", variants)
}

pub fn tick() -> Workload {
    let bytes = stream::bytes();
    let variants = vec![
        variant::<0, ByHand, _>(HAND, &bytes, |body, sense, limbs| body.tick(limbs, sense)),
        variant::<1, ByHand, _>(AGAIN, &bytes, |body, sense, limbs| body.tick(limbs, sense)),
        variant::<0, Body, _>(OURS, &bytes, |body, sense, limbs| {
            body.tick(limbs, sense);
        }),
    ];
    stream::workload("tick-parallel", "`tick`, 3 regions", variants)
}

pub const SIZE: Size = Size::of::<ByHand, Body>("Body: 3 regions");
