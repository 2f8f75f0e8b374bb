//! The same robot, for a file that gains states while it runs.

use tickstate::state_machine;

use super::{Character, Waste, World};
use crate::Vec2;

state_machine! {
    /// The robot, with functions that give a new state something to do.
    pub machine Robot(character: &mut Character, world: &World) {
        include "machines/robot.json" live;
        functions { distance = Vec2::distance; }

        clock delta: f32;
        signals { WasteDetected { waste: Waste } }
        expose {
            /// The charge of the battery, from 0 to 100.
            fn charge() -> f32 { character.battery_charge }
            /// The metres from the robot to a place on the floor, which is 16 by 10.
            fn metres_to(x: f32, y: f32) -> f32 { character.position.distance(Vec2::new(x, y)) }
            /// Drives towards a place for a sixtieth of a second.
            fn drive_to(x: f32, y: f32) { character.move_towards(Vec2::new(x, y), 1.0 / 60.0) }
        }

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
