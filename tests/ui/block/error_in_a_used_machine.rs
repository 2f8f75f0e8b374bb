// Each mistake is reported once, where it is written.
tickstate::state_machine! {
    machine Broken() {
        state Chase { after 1 => Hide; }
    }

    machine Timed() {
        state Aim { target: u8; after 1 => Wait; }
        initial state Wait { after 1 => Aim { target: 1 }; }
    }

    machine Orc() {
        state First = Broken() { after 9 => Second; }
        state Second = Broken() { after 9 => Hide; }
        state Hide = Timed() { after 9 => Hide.Aim; }
    }
}

fn main() {}
