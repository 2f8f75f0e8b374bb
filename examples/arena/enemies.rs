//! Four kinds of enemy and a boss, built from the shared behaviours.

use crate::behaviours::{Melee, Ranged, Retreat, Stunned};
use crate::world::Scene;

tickstate::state_machine! {
    /// Quick and timid.
    pub machine Goblin(scene: &mut Scene<'_>) {
        clock dt: f32;
        on Stun => push Dazed;

        state Fight = Melee(scene, 6.0, 1, 0.5) { on done Shaken => Flee; }
        state Flee = Retreat(scene, 6) { on done => Fight; }
        state Dazed = Stunned(scene, 1.5);
    }

    /// Slow, and hard to stun twice.
    pub machine Ogre(scene: &mut Scene<'_>) {
        clock dt: f32;
        #[cooldown(5s)]
        on Stun => push Dazed;

        state Fight = Melee(scene, 2.0, 3, 0.0);
        state Dazed = Stunned(scene, 0.5);
    }

    /// Shoots until it is cornered.
    pub machine Archer(scene: &mut Scene<'_>) {
        clock dt: f32;
        on Stun => push Dazed;

        state Shoot = Ranged(scene, 20.0, "shoots") { when scene.distance() < 2.0 => Stab; }
        state Stab = Melee(scene, 3.0, 1, 0.0) { when scene.distance() > 6.0 => Shoot; }
        state Dazed = Stunned(scene, 1.0);
    }

    /// Does whatever scores best.
    pub machine Shaman(scene: &mut Scene<'_>) {
        clock dt: f32;
        on Stun => push Dazed;

        state Think {
            decide best {
                0.4 => Curse,
                1.0 - scene.me.health() => Heal,
                1.0 - scene.distance() / 3.0 => Claw,
            };
            state Curse = Ranged(scene, 12.0, "curses");
            state Claw = Melee(scene, 3.0, 2, 0.0);
            state Heal {
                enter { scene.tell("chants"); }
                every 500ms do { scene.me.hp += 1; };
            }
        }
        state Dazed = Stunned(scene, 1.0);
    }

    /// The boss, with three phases.
    pub machine Warlord(scene: &mut Scene<'_>) {
        clock dt: f32;
        #[cooldown(4s)]
        on Stun => push Dazed;

        state Phases {
            state Bombard = Ranged(scene, 25.0, "hurls a rock") { when scene.me.health() < 0.8 => next; }
            state Duel = Melee(scene, 3.0, 2, 0.4) {
                enter { scene.tell("draws his sword"); }
                on done => next;
            }
            state Rage = Melee(scene, 8.0, 4, 0.0) { enter { scene.tell("flies into a rage"); } }
        }
        state Dazed = Stunned(scene, 0.5);
    }
}

/// The machine of any enemy.
pub trait Enemy {
    fn act(&mut self, dt: f32, scene: &mut Scene<'_>);
    fn stun(&mut self, scene: &mut Scene<'_>);
}

macro_rules! enemies {
    ($($machine:ident: $event:ident),*) => {$(
        impl Enemy for $machine {
            fn act(&mut self, dt: f32, scene: &mut Scene<'_>) {
                self.tick(dt, scene);
            }

            fn stun(&mut self, scene: &mut Scene<'_>) {
                self.handle($event::Stun, scene);
            }
        }
    )*};
}

enemies!(Goblin: GoblinEvent, Ogre: OgreEvent, Archer: ArcherEvent, Shaman: ShamanEvent, Warlord: WarlordEvent);
