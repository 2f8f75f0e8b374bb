#![allow(non_upper_case_globals, unreachable_patterns)]

tickstate::state_machine! {
    parallel machine Crossing() {
        events { Train, Clear, Lowered }
        prove never is_in!(Go) && !is_in!(Down);
        prove reachable Up;

        state Gate {
            state Up { on Train => Lowering; }
            state Lowering { on Lowered => Down; }
            state Down { on Clear => Up; }
        }
        state Signal {
            state Stop { when is_in!(Down) => Go; }
            state Go { after 30 => Stop; }
        }
    }

    machine Trap(hp: u32) {
        prove reachable Idle;
        state Idle { when hp == 0 => Dying; }
        state Dying { after 1 => Dying; }
    }

    machine Mistakes(hp: u32) {
        prove never is_in!(Idle) && hp == 0;
        prove reachable Idel;
        prove always is_in!(Idle);
        state Idle {
            prove reachable Idle;
            invariant check(hp)?;
        }
    }
}

const limit: u8 = 3;

tickstate::state_machine! {
    machine Constant() {
        events { Count(u8) }
        prove reachable Idle;
        state Idle { on Count(limit) => Idle; }
    }
}

fn check(_: u32) -> Option<bool> {
    None
}

fn main() {}
