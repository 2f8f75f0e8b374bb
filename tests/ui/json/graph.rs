// Graphs that cannot work.

tickstate::state_machine! {
    machine Shapes() { include "graph.json"; }

    machine Cycles() { include "cycles.json"; }
}

fn main() {}
