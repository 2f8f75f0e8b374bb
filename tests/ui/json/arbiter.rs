// Requests, links and subsets that cannot work.

tickstate::state_machine! {
    machine Unit(laden: bool) {
        include "arbiter.json";
        state Aiming { target: u32; }
    }

    machine Stranded(laden: bool) { include "stranded.json"; }
}

fn main() {}
