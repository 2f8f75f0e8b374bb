#![deny(deprecated)]

enum Line<'a> {
    Text(&'a str),
}

tickstate::state_machine! {
    machine Borrowing() {
        events<'a> { Frame(&'a [u8]), Up }
        state A { defer Frame(_) | Up; }
    }

    machine Existing() {
        events = Line<'_>;
        state A { defer Text(_); }
    }

    #[deny(unhandled_event)]
    machine Strict() {
        events { Open, Close, Knock(u8) }
        state Shut { on Open => Wide; on Close if true => stay; on Knock(1) => stay; }
        parallel state Wide {
            on Close => Gone;
            state Left { on Open => stay; }
            state Right { state Idle { on Knock(_) => Busy; } state Busy { on Knock(_) => pass; } }
        }
        final state Gone {}
    }

    parallel machine Twice(count: &mut u8) {
        events { Hit }
        on Hit do { *count += 1; };
        state Left { on Hit do { *count += 1; }; }
        state Right {}
    }

    machine Polled() {
        state A { when true => pass; }
    }

    machine Acting() {
        events { Up }
        state A { defer Up => A; }
    }
}

fn main() {}
