// What is allowed, but probably not meant.
#![deny(deprecated)]

tickstate::state_machine! {
    machine Guard() { include "warnings.json"; }
}

fn main() {}
