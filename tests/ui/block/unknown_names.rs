//! A misspelt name makes nothing new, and the near miss is offered.

use tickstate::state_machine;

state_machine! {
    machine Names(hp: u32) {
        events { Noise }
        signals { Alarm }
        actions { Shout }
        condition low_hp = hp < 20;
        template flee = when low_hp => Patrol;
        state Patrol {
            on Noise => Serch { at: 1 };
            on signal Alarn => Search { att: 1 };
            on Alarm => Patrol;
            use fle;
            enter [Shuot];
            exit { raise!(Nose); }
        }
        state Search {
            at: u8;
            when is_in!(Ptarol) => Elsewhere;
            after 1 => Patrol do { take!(ta); };
        }
    }
}

fn main() {}
