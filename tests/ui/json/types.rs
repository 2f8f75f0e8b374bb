// Mistakes that only rustc can see. Its messages name the file and the line.

struct Npc {
    hp: u8,
    name: String,
    at: [f32; 2],
    mood: Mood,
}

struct Mood;

fn is_far(_: f64) -> bool {
    true
}

tickstate::state_machine! {
    machine Guard(npc: &Npc) {
        include "types.json";
        state Hurt { damage: u8; }
    }
}

fn main() {}
