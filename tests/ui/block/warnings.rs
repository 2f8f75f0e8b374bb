//! Warnings come through the `deprecated` lint.

use tickstate::state_machine;

#[deny(deprecated)]
mod denied {
    super::state_machine! {
        machine Loose(hp: u32) {
            events { Go, Spare }
            signals { Idle }
            condition low = hp < 1;
            template flee = when hp < 2 => A;
            state A { on Go => B; }
            state B {}
        }
    }
}

fn main() {}
