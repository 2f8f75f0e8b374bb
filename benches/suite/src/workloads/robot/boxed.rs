//! The robot in the State pattern: each state is an object behind `Box<dyn State>`.

use tickstate_benches::Brain;
use tickstate_examples::robot::{Character, Waste, World};

enum Next {
    Stay,
    Go(Box<dyn State>),
    /// Put this state aside and go to the charger.
    Interrupt,
    Resume,
}

/// Polling and acting share one method, so a tick is one indirect call.
trait State {
    fn tick(
        &mut self,
        delta: f32,
        body: &mut Character,
        world: &World,
        told: Option<Waste>,
    ) -> Next;
    fn place(&self) -> u32;
}

struct Idle;
struct PickupTrash(Waste);
struct ThrowTrashAway(#[expect(dead_code, reason = "the graph carries it")] Waste);
struct GoToBattery;
struct RechargeBattery;

impl State for Idle {
    fn tick(&mut self, _: f32, body: &mut Character, _: &World, told: Option<Waste>) -> Next {
        match told {
            _ if body.battery_charge < 20.0 => Next::Interrupt,
            Some(waste) => Next::Go(Box::new(PickupTrash(waste))),
            None => Next::Stay,
        }
    }

    fn place(&self) -> u32 {
        0
    }
}

impl State for PickupTrash {
    fn tick(&mut self, delta: f32, body: &mut Character, _: &World, _: Option<Waste>) -> Next {
        if body.battery_charge < 20.0 {
            return Next::Interrupt;
        }
        if body.position.distance(self.0.position) <= 0.5 {
            return Next::Go(Box::new(ThrowTrashAway(self.0)));
        }
        body.move_towards(self.0.position, delta);
        Next::Stay
    }

    fn place(&self) -> u32 {
        1
    }
}

impl State for ThrowTrashAway {
    fn tick(&mut self, delta: f32, body: &mut Character, world: &World, _: Option<Waste>) -> Next {
        if body.battery_charge < 20.0 {
            return Next::Interrupt;
        }
        if body.position.distance(world.trash_bin) <= 0.5 {
            return Next::Go(Box::new(Idle));
        }
        body.move_towards(world.trash_bin, delta);
        Next::Stay
    }

    fn place(&self) -> u32 {
        2
    }
}

impl State for GoToBattery {
    fn tick(&mut self, delta: f32, body: &mut Character, world: &World, _: Option<Waste>) -> Next {
        if body.position.distance(world.battery) <= 0.5 {
            return Next::Go(Box::new(RechargeBattery));
        }
        body.move_towards(world.battery, delta);
        Next::Stay
    }

    fn place(&self) -> u32 {
        3
    }
}

impl State for RechargeBattery {
    fn tick(&mut self, delta: f32, body: &mut Character, _: &World, _: Option<Waste>) -> Next {
        if body.battery_charge >= 100.0 {
            return Next::Resume;
        }
        body.recharge(delta);
        Next::Stay
    }

    fn place(&self) -> u32 {
        4
    }
}

pub struct Robot {
    state: Box<dyn State>,
    interrupted: Box<dyn State>,
    told: Option<Waste>,
}

impl Default for Robot {
    fn default() -> Self {
        Self {
            state: Box::new(Idle),
            interrupted: Box::new(Idle),
            told: None,
        }
    }
}

impl Robot {
    #[inline(always)]
    pub fn tick(&mut self, delta: f32, character: &mut Character, world: &World) {
        match self.state.tick(delta, character, world, self.told.take()) {
            Next::Stay => {}
            Next::Go(state) => self.state = state,
            Next::Interrupt => {
                self.interrupted = std::mem::replace(&mut self.state, Box::new(GoToBattery));
            }
            Next::Resume => std::mem::swap(&mut self.state, &mut self.interrupted),
        }
    }
}

impl Brain for Robot {
    fn tell(&mut self, waste: Waste) {
        self.told = Some(waste);
    }

    fn place(&self) -> u32 {
        self.state.place()
    }
}
