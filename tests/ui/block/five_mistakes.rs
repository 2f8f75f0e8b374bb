//! Five mistakes are five errors, and code that uses the machine adds none.

use tickstate::state_machine;

state_machine! {
    pub machine Sentry(hp: u32) {
        events { Noise, Hit(u32) }
        state Patrol {
            when hp == 0 => Daed;
            on Nois => Search { at: 1 };
            on Hit(_) => Attack;
        }
        state Search { at: u8; after 2 -> Patrol; }
        state Attack { enemy: u8; after 1 => Patrol; }
        state Sleep { after 1 => Patrol; }
        final state Dead {}
    }
}

fn main() {
    let mut sentry = Sentry::new();
    let step: SentryStep = sentry.handle(SentryEvent::Hit(1), 3);
    assert!(step.changed() && sentry.tick(0).handled() && sentry.is_in(SentryState::Sleep));
    assert_eq!(*sentry.as_attack().unwrap().enemy, 1);
}
