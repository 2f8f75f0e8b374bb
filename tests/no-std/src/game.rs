//! A used machine, a stack, a cooldown, a signal that lasts and both choices.

tickstate::state_machine! {
    /// Picks an attack.
    #[derive(Debug)]
    #[reusable]
    pub machine Combat(roll: f32, fear: u8) {
        state Chase {
            #[cooldown(3)]
            decide best { 2 => random(roll) { 3 => Jab, 1 => next }, fear => Fled };
        }
        state Smash { after 2 => Chase; }
        state Jab { after 1 => Chase; }
        final state Fled {}
    }
}

tickstate::state_machine! {
    /// Fights until it is stunned.
    #[derive(Debug)]
    pub machine Orc(roll: f32, steps: &mut u8) {
        clock dt: u16 in ms;
        signals {
            /// Interrupts it.
            #[lasts(50ms)]
            Stun,
        }
        on signal Stun => push Stunned;

        state Fight = Combat(roll, *steps) {
            resume { *steps += 10; }
            on done Fled => unwind Fight;
        }
        state Stunned {
            #[eager]
            tick { *steps += 1; }
            after 20ms => pop;
        }
    }
}

/// Whether the orc goes on with its attack after a stun.
#[must_use]
pub fn run() -> bool {
    let (mut orc, mut steps) = (Orc::new(), 0);
    orc.tick(20, 0.9, &mut steps);
    orc.signal(OrcSignal::Stun);
    orc.tick(20, 0.9, &mut steps);
    orc.tick(20, 0.9, &mut steps);
    orc.state() == OrcState::FightSmash && steps == 11
}
