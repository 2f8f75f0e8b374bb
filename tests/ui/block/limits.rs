//! Each limit is stated when it is passed.

use tickstate::state_machine;

state_machine! {
    machine Numbers() {
        limits { queue: 0, cascde: 3 }
        state A {}
    }
    machine Deep() {
        state A { state B { state C { state D { state E { state F { state G { state H {
        state A { state B { state C { state D { state E { state F { state G { state H {
        state A { state B { state C { state D { state E { state F { state G { state H {
        state A { state B { state C { state D { state E { state F { state G { state H {
        state TooDeep {}
        }}}}}}}} }}}}}}}} }}}}}}}} }}}}}}}}
    }
}

fn main() {}
