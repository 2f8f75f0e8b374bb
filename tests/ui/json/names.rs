// Names that the file and the block do not have, or have twice.

tickstate::state_machine! {
    machine Guard(health: u8) {
        include "names.json";
        signals { Noise { volume: u8 } }
        condition low_hp = health < 3;

        state Attack { enemy: u32; }
        state Patorl {}
    }
}

fn main() {
    Guard::new().tick(1);
}
