tickstate::state_machine! {
    machine Orc() { include "used_file.json"; }
}

fn main() {}
