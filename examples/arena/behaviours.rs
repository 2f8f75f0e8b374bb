//! The behaviours that enemies share. Each is a whole machine, which can be run and drawn alone.

tickstate::state_machine! {
    /// Closes in, and jabs or smashes. It ends when health falls to `nerve`.
    #[reusable]
    pub machine Melee(scene: &mut crate::world::Scene<'_>, speed: f32, damage: i32, nerve: f32) {
        clock dt: f32;
        when scene.me.health() <= nerve => Shaken;

        state Chase {
            #[cooldown(1500ms)]
            when scene.distance() <= 2.0 => random(scene.roll()) { 3 => Jab, 1 => Smash };
            #[eager]
            tick { if scene.distance() > 1.5 { scene.approach(speed * dt); } }
        }
        state Jab { after 300ms => Chase do { scene.attack("jabs", damage, 3.0); }; }
        state Smash { after 900ms => Chase do { scene.attack("smashes", 3 * damage, 4.0); }; }
        final state Shaken {}
    }

    /// Keeps its distance, and shoots.
    #[reusable]
    pub machine Ranged(scene: &mut crate::world::Scene<'_>, range: f32, verb: &str) {
        clock dt: f32;

        state Position {
            #[cooldown(3s)]
            when scene.distance() <= range => Aim;
            tick { scene.approach(if scene.distance() > range { 3.0 * dt } else { -dt }); }
        }
        state Aim { after 700ms => Position do { scene.attack(verb, 3, range); }; }
    }

    /// Runs, and then licks its wounds.
    #[reusable]
    pub machine Retreat(scene: &mut crate::world::Scene<'_>, cure: i32) {
        clock dt: f32;

        state Run {
            enter { scene.tell("runs away"); }
            after 1s => next;
            #[eager]
            tick { scene.approach(-7.0 * dt); }
        }
        state Rest { after 1s => next do { scene.me.hp += cure; }; }
        final state Rested {}
    }

    /// An interruption: its host pushes it, and it pops.
    #[reusable]
    pub machine Stunned(scene: &mut crate::world::Scene<'_>, seconds: f32) {
        clock dt: f32;
        events { Stun }

        state Reeling {
            enter { scene.tell("reels"); }
            on Stun => Reeling;
            after seconds => pop do { scene.tell("recovers"); };
        }
    }
}
