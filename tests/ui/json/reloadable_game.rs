tickstate::state_machine! {
    machine Hero() { include "reloadable_game.json" reloadable; }
}

fn main() {}
