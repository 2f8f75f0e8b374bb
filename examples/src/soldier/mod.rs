//! A unit that is steered by requests. Its machine knows which moves are legal, and its [`Body`]
//! knows how they look.

mod engine;
mod units;

pub use engine::{Engine, Playback};
pub use units::{Mech, Rig, Trooper, Unit};

use tickstate::state_machine;

/// What the machine needs of a unit. Each kind of unit has its own.
pub trait Body {
    /// Starts the clips of a state that is being entered.
    fn start_animations(&mut self, state: SoldierState);
    /// Stops the clips of a state that is being left, finished or not.
    fn stop_animations(&mut self, state: SoldierState);
    /// Whether a clip has yet to reach its end.
    fn is_animating(&self) -> bool;
    /// Whether its hands are full.
    fn has_canister(&self) -> bool;
}

state_machine! {
    /// Picks one of the pending requests, and walks to it through legal poses.
    #[derive(Debug, Clone)]
    pub machine Soldier(body: &mut impl Body) {
        requests {
            switch Stand { cancels: [Kneel, Lie, Sit] }
            switch Kneel { cancels: [Stand, Lie, Sit] }
            switch Lie { cancels: [Stand, Kneel, Sit] }
            switch Sit { cancels: [Stand, Kneel, Lie] }
            state Holster { priority: 1 }
            job Repair { priority: 2, duration: 3, exit: Stand }
            action Reload { priority: 3 }
            action Throw { priority: 4 }
            switch Die { priority: 9, urgent }
        }
        subsets {
            Canister without [tag Lie, tag Sit, tag Repair] while body.has_canister();
        }

        condition animating = body.is_animating();

        on_enter(state) { body.start_animations(state); }
        on_exit(state) { body.stop_animations(state); }

        state Alive {
            link Dead;

            state Standing {
                tags [Stand, Upright];
                link KneelingDown, SittingDown, Holstering, Reloading, Throwing;
            }
            state Reloading { tags [Reload, Upright]; busy while animating; then Standing; }
            state Throwing { tags [Throw, Upright]; busy while animating; then Standing; }

            state Holstering { tags [Upright]; busy while animating; then Holstered; }
            state Holstered { tags [Holster, Upright]; link Drawing; }
            state Drawing { tags [Upright]; busy while animating; then Standing; }

            state SittingDown { busy while animating; then Sitting; }
            state Sitting { tags [Sit]; link Rising; }
            state Rising { busy while animating; then Standing; }

            state KneelingDown { busy while animating; then Kneeling; }
            state Kneeling { tags [Kneel]; link StandingUp, LyingDown, Unpacking cost 2; }
            state StandingUp { busy while animating; then Standing; }

            state LyingDown { busy while animating; then Lying; }
            state Lying { tags [Lie]; link GettingUp; }
            state GettingUp { busy while animating; then Kneeling; }

            state Unpacking { tags [Tools]; busy while animating; then Repairing; }
            state Repairing { tags [Repair, Tools]; link Packing; }
            state Packing { tags [Tools]; busy while animating; then Kneeling; }
        }
        final state Dead { tags [Die]; }
    }
}
