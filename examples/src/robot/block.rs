//! The same robot with no file: its graph is written in the block.

use tickstate::state_machine;

use super::{Character, Waste, World};

state_machine! {
    /// Carries waste to the bin, and breaks off to recharge when its battery runs low.
    #[derive(Debug, Clone)]
    pub machine Robot(#[each] character: &mut Character, world: &World) {
        clock delta: f32;
        signals { WasteDetected { waste: Waste } }

        template battery_low = when character.battery_charge < 20.0 => GoToBattery;

        state Idle {
            use battery_low;
            on signal WasteDetected { waste } => PickupTrash { waste };
        }
        state PickupTrash {
            waste: Waste;
            use battery_low;
            when character.position.distance(waste.position) <= 0.5 => ThrowTrashAway { waste };
            tick { character.move_towards(waste.position, delta); }
        }
        state ThrowTrashAway {
            waste: Waste;
            use battery_low;
            when character.position.distance(world.trash_bin) <= 0.5 => Idle;
            tick { character.move_towards(world.trash_bin, delta); }
        }
        state GoToBattery {
            when character.position.distance(world.battery) <= 0.5 => RechargeBattery;
            tick { character.move_towards(world.battery, delta); }
        }
        state RechargeBattery {
            when character.battery_charge >= 100.0 => previous(except RechargeBattery, GoToBattery);
            tick { character.recharge(delta); }
        }
    }
}
