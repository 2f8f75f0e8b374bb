//! Where `Copy` or `Clone` is needed, the message says why.

use tickstate::state_machine;

struct Socket;

state_machine! {
    machine ByValue(name: String) {
        events { Go }
        state A { enter { let _ = name.len(); } tick { } on Go => A; after 1 => A; }
    }
    machine Restored() {
        state A { after 1 => B; state Open { socket: Socket = Socket; } }
        state B { after 1 => history(A); }
    }
    parallel machine Shared() {
        events { Got(Socket) }
        state A { on Got(socket) do { drop(socket); }; }
        state B { on Got(socket) do { drop(socket); }; }
    }
    #[derive(Debug)]
    machine Printed() {
        state A { socket: Socket = Socket; }
    }
    machine Signed() {
        clock dt: i32;
        state A { after 1 => A; }
    }
}

fn main() {}
