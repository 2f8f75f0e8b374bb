tickstate::state_machine! {
    async machine Waiting() {
        include "reloadable.json" reloadable;
    }
}

fn main() {}
