// Mistakes in the format, all reported in one build.

tickstate::state_machine! {
    machine Guard(hp: u8) {
        include "format.json";
        condition armed = hp > 0;
    }
}

fn main() {
    Guard::new().tick(1);
}
