// Files that cannot be read at all. Each is one error, whatever the block adds to it.

tickstate::state_machine! {
    machine Missing() {
        include "files/missing.json";
        state Idle { count: u8 = 0; }
    }

    machine Empty() { include "files/empty.json"; }

    machine NotUnicode() { include "files/latin1.json"; }

    machine NoComma() {
        include "files/no_comma.json";
        state Idle { count: u8 = 0; }
    }

    machine CutShort() { include "files/cut_short.json"; }

    machine TooDeep() { include "files/too_deep.json"; }

    machine Newer() { include "files/newer.json"; }

    machine NoStates() { include "files/no_states.json"; }
}

fn main() {
    NoComma::new().tick();
    let _ = MissingState::Idle;
}
