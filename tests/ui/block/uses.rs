tickstate::state_machine! {
    machine Combat(reach: u8) {
        clock dt: f32;
        events { Hit(u8) }
        state Chase { on Hit(by) if by > reach => Won; }
        final state Won {}
    }

    machine Arguments() {
        clock dt: f32;
        state Fight = Combat(1, 2);
    }

    machine Payload() {
        clock dt: f32;
        events { Hit(u32) }
        state Fight = Combat(1);
    }

    machine Clock() {
        clock dt: u32 in ms;
        state Fight = Combat(1);
    }

    machine Ending() {
        clock dt: f32;
        state Fight = Combat(1) {
            on done Chase => Fight;
            on done Wno => Fight;
            state Extra {}
        }
    }

    machine Hen() { state Lay = Egg(); }
    machine Egg() { state Hatch = Hen(); }
}

fn main() {}
