//! Requests, links and subsets that cannot work.

use tickstate::state_machine;

state_machine! {
    machine Requests() {
        requests {
            switch Stnad { cancels: [Lye] }
            switch Lie { duration: 2 }
            job Repair { exit: Holster }
            state Holster { priorty: 1 }
        }
        state Standing { tags [Stand, Holster]; link Lying cost 0; }
        state Lying { tags [Lie]; link Standing cost -1, Repairing; }
        state Repairing { tool: u8; tags [Repair]; link Standing; }
    }
    machine Subsets(wet: bool) {
        requests { switch Swim }
        subsets {
            Wet without [tag Swin] while wet;
            Dry without [Pool] while !wet;
        }
        state Shore { link Pool; }
        state Pool { tags [Swim]; link Sunk; }
        final state Sunk {}
    }
    parallel machine Regions() {
        requests { switch Rest }
        state Legs { state Sit { tags [Rest]; } }
        state Arms { state Fold { tags [Rest]; } }
    }
}

fn main() {}
