//! The hero, whose jump may be pressed just before landing.

use crate::world::Body;

tickstate::state_machine! {
    /// `foe` is where the nearest enemy stands.
    pub parallel machine Hero(body: &mut Body, foe: f32) {
        clock dt: f32;
        signals { #[lasts(200ms)] Jump }
        actions { Leap, Slash, Bash }

        state Legs {
            state Ground {
                on signal Jump => Air do [Leap];
                tick { if (foe - body.x).abs() > 1.0 { body.walk(foe, 6.0 * dt); } }
            }
            state Air {
                enter { body.is_airborne = true; }
                exit { body.is_airborne = false; }
                after 500ms => Ground;
            }
        }
        state Arms {
            state Ready {
                #[cooldown(3s)]
                when (foe - body.x).abs() <= 2.0 => Swing do [Bash];
                when (foe - body.x).abs() <= 2.0 => Swing do [Slash];
            }
            state Swing { after 700ms => Ready; }
        }
    }
}
