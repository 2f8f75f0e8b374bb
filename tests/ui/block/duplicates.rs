//! Both places of a duplicate or ambiguous name are shown.

use tickstate::state_machine;

state_machine! {
    machine Twice(hp: u32) {
        events { Go, Go }
        condition low = hp < 1;
        condition low = hp < 2;
        count: u8 = 0;
        state A { count: u8 = 0; hp: u8 = 0; on Go if low => B; }
        state B { on Go => A; }
        state A {}
    }
    machine Ambiguous() {
        state Start { after 1 => Idle; }
        state Clean { after 1 => Start; state Idle {} }
        state Dock { after 1 => Start; state Idle {} }
    }
}

fn main() {}
