//! Graphs that cannot work.

use tickstate::state_machine;

state_machine! {
    machine Empty() {}
    machine TwoInitials() {
        initial state A { after 1 => B; }
        initial state B { after 1 => A; }
    }
    machine Unreachable() {
        state A { after 1 => A; }
        final state B {}
    }
    machine Shadowed() {
        events { Go(u8) }
        state A { on Go(_) => B; on Go(1) => A; }
        state B { after 1 => A; }
    }
    machine Spinning() {
        state A { always => B; }
        state B { always => A; }
    }
    machine Finals() {
        state A { after 1 => B; when false => C; on done => B; }
        final state B { after 1 => A; }
        final state C { state D {} }
    }
    machine Targets() {
        state A { after 1 => history(B); when false => [B, C]; }
        state B { after 1 => A; }
        state C { after 1 => A; }
    }
    machine Cycles() {
        condition a = !b;
        condition b = a;
        template one = use two;
        template two = use one;
        state A { when a => A; use one; }
    }
    machine Reserved() {
        state Root { after 1 => idle; }
        state idle { after 1 => idle; }
    }
}

fn main() {}
