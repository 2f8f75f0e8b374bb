//! Robots that all write to one counter, with `#[any_order]` and without it.

use std::hint::black_box;
use std::rc::Rc;

use tickstate_benches::{Brain, DELTA, Mix, Scenario, by_hand};
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Character, Waste, World};

use super::crowd;
use crate::measure::{Variant, Workload};
use crate::workloads::{HAND, OURS, crowd_title};

pub const ANY_ORDER: &str = "tickstate, `#[any_order]`";

macro_rules! robot {
    ($module:ident $(, #[$mark:ident])?) => {
        mod $module {
            use super::*;

            tickstate::state_machine! {
                $(#[$mark])?
                machine Robot(#[each] character: &mut Character, world: &World, ticks: &mut u64) {
                    include "../../examples/machines/robot.json";
                    functions { distance = Vec2::distance; }
                    clock delta: f32;
                    signals { WasteDetected { waste: Waste } }
                    tick { *ticks += 1; }

                    state PickupTrash { waste: Waste; tick { character.move_towards(waste.position, delta); } }
                    state ThrowTrashAway { waste: Waste; tick { character.move_towards(world.trash_bin, delta); } }
                    state GoToBattery { tick { character.move_towards(world.battery, delta); } }
                    state RechargeBattery { tick { character.recharge(delta); } }
                }
            }

            impl Brain for Robot {
                #[inline]
                fn tell(&mut self, waste: Waste) {
                    self.signal(RobotSignal::WasteDetected { waste });
                }

                fn place(&self) -> u32 {
                    self.state() as u32 - 1
                }
            }

            pub fn variant(name: &'static str, scenario: &Rc<Scenario>) -> Variant {
                crowd(name, scenario, |robots, characters, world| {
                    Robot::tick_all(robots, DELTA, characters, world, black_box(&mut 0));
                })
            }
        }
    };
}

robot!(in_order);
robot!(any_order, #[any_order]);

pub fn workload() -> Workload {
    let (robots, frames): (usize, usize) = (100_000, 2);
    let scenario: &Rc<Scenario> = &Rc::new(Scenario::new(Mix::Mixed, robots, frames));
    let by_hand = |robots: &mut [by_hand::Robot], characters: &mut [Character], world: &World| {
        let mut counter: u64 = 0;
        let ticks: &mut u64 = black_box(&mut counter);
        for (robot, character) in robots.iter_mut().zip(characters) {
            robot.tick(DELTA, character, world);
            *ticks += 1;
        }
    };
    Workload {
        id: "robots-sharing".into(),
        title: crowd_title("robots that share a `&mut`", Mix::Mixed, robots),
        calls: robots * frames,
        variants: vec![
            crowd(HAND, scenario, by_hand),
            in_order::variant(OURS, scenario),
            any_order::variant(ANY_ORDER, scenario),
        ],
    }
}
