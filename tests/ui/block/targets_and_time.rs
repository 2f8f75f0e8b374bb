tickstate::state_machine! {
    machine Within() {
        events { Go, Again }
        state A { on Go => within B; on Again => within A; }
        state B { state C { on Go => A; } }
    }

    machine Initial() {
        state Outside { initial => Twice; when true => Twice; state A {} }
        state Twice { initial => B; when true => Asks; initial state B {} }
        state Asks { initial => if is_in!(Twice) { C } else { C }; when true => Wide; state C {} }
        parallel state Wide { initial => D; when true => Outside; state D {} }
    }

    machine Linked(warm: bool) {
        state A { link B; }
        state B { initial => if warm { C } else { D }; link A; state C {} state D {} }
    }

    machine Timers() {
        clock dt: u32 in 0hz;
        state Idle { every 0 => Busy; when elapsed!(Busy) > 1 => Busy; }
        state Busy { when elapsed!(Bussy) > 1 => Idle; }
    }
}

fn main() {}
