tickstate::state_machine! {
    machine Orc() { include "uses.json"; }
}

fn main() {}
