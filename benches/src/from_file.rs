//! The example's robot, compiled from its file and not `reloadable`, as a game would ship it.

use tickstate::state_machine;
use tickstate_examples::Vec2;
use tickstate_examples::robot::{Character, Waste, World};

state_machine! {
    /// The robot from `robot.json`.
    pub machine Robot(#[each] character: &mut Character, world: &World) {
        include "../examples/machines/robot.json";
        functions { distance = Vec2::distance; }
        clock delta: f32;
        signals { WasteDetected { waste: Waste } }

        state PickupTrash { waste: Waste; tick { character.move_towards(waste.position, delta); } }
        state ThrowTrashAway { waste: Waste; tick { character.move_towards(world.trash_bin, delta); } }
        state GoToBattery { tick { character.move_towards(world.battery, delta); } }
        state RechargeBattery { tick { character.recharge(delta); } }
    }
}
