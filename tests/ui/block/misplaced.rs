//! The block's own items inside Rust, and the reverse.

use tickstate::state_machine;

state_machine! {
    machine Nested(hp: u32) {
        state A {
            enter {
                state B {}
            }
            tick {
                when hp == 0 => A;
            }
            println!("hello");
        }
    }
    machine Questions(text: &str) {
        events { Go }
        state A {
            enter { text.parse::<u8>()?; }
            on Go if text.chars().next()? == 'a' => A;
            on Go => A do { text.chars().next()?; };
        }
    }
    machine Macros() {
        events { Go }
        state A {
            n: u8 = 0;
            exit { take!(n); }
            on Go if { raise!(Go); true } => A;
        }
    }
}

fn main() {
    Nested::new().tick(1);
}
