mod parts {
    tickstate::state_machine! {
        pub machine Combat() { final state Won {} }
    }
}

tickstate::state_machine! {
    machine Orc() { state Fight = parts::Combat(); }
}

tickstate::state_machine! {
    machine Melee() { final state Won {} }
    machine Goblin() { state Fight = Mele(); }
}

fn main() {}
