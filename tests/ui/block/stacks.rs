#![deny(deprecated)]

tickstate::state_machine! {
    machine Unit() {
        events { A, B, C, D }
        state Work {
            tool: String = String::new();
            on A => push Stunned { tool: take!(tool) };
            on B => push Root;
            on C => push stay;
            on D => push Stunned;
        }
        state Stunned { tool: String; after 1 => pop; }
    }

    machine Lonely() {
        state Work { after 1 => pop; }
    }
}

fn main() {}
