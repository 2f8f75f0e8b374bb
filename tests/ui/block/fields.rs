//! Every entered field gets one value.

use tickstate::state_machine;

state_machine! {
    machine Fields() {
        events { One, Two, Three, Four, Five }
        state Outer {
            kept: u8 = 0;
            state A {
                first: u8;
                on One => B;
                on Two => B { n: 1, extra: 2 };
                on Three => B { n: 1, n: 2 };
                on Four => B { n: take!(kept) };
                on Five => B { n: 1, kept: 2 };
            }
            state B { n: u8; after 1 => fresh previous; }
        }
    }
}

fn main() {}
