tickstate::state_machine! {
    machine Marks() {
        events { #[lasts(3)] Go }
        state First {
            #[eager]
            enter {}
            #[cooldown(2s)]
            on Go => next;
        }
        state Last {
            #[cooldown]
            after 2 => First;
            after 1 => next;
        }
    }

    machine Choices(hurt: bool) {
        state Idle {
            decide random { 1 => Busy };
            decide best {};
        }
        state Busy { decide best { hurt => Idle }; }
    }
}

tickstate::state_machine! {
    machine Score(hurt: bool) {
        state Busy { decide best { hurt => Busy }; }
    }
}

fn main() {}
