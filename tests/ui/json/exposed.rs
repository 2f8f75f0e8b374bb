tickstate::state_machine! {
    async machine Talker() {
        include "exposed.json" live;
        expose {
            fn say(line: &str) { println!("{line}") }
            fn name() -> String { String::new() }
        }
    }
}

fn main() {}
