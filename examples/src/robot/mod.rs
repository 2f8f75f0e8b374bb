//! A cleaning robot. `machines/robot.json` holds its graph, and this file its types and hooks.

pub mod block;
pub mod live;
mod room;
#[cfg(test)]
mod tests;
mod world;

pub use room::Room;
pub use world::{Character, Waste, World};

use tickstate::state_machine;

use crate::Vec2;

state_machine! {
    /// Carries waste to the bin, and breaks off to recharge when its battery runs low.
    #[derive(Debug, Clone)]
    pub machine Robot(#[each] character: &mut Character, world: &World) {
        include "machines/robot.json" reloadable;
        functions { distance = Vec2::distance; }

        clock delta: f32;
        signals { WasteDetected { waste: Waste } }

        state PickupTrash {
            waste: Waste;
            tick { character.move_towards(waste.position, delta); }
        }
        state ThrowTrashAway {
            waste: Waste;
            tick { character.move_towards(world.trash_bin, delta); }
        }
        state GoToBattery {
            tick { character.move_towards(world.battery, delta); }
        }
        state RechargeBattery {
            tick { character.recharge(delta); }
        }
    }
}
