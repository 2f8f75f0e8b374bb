#![deny(unused_variables, unused_mut, deprecated)]

tickstate::state_machine! {
    #[deny(dead_end)]
    machine Stuck() { state A { after 1 => B; } state B {} }
}

tickstate::state_machine! {
    machine Pump(flow: Option<u8>) {
        events { Set(u8), Run(u8) }
        rate: u8 = 0;
        state Idle {
            enter { let mut primed = true; assert!(primed); }
            on Set(rate) do { println!("{rate}"); };
            on Run(minutes) => Idle;
            when let Some(litres) = flow => Idle;
        }
    }
}

fn main() {}
