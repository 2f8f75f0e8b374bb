//! Slips in the block's own syntax: one error each.

use tickstate::state_machine;

state_machine! {
    machine Semicolons(hp: u32) {
        clock dt: f32
        events { Go }
        state A {
            n: u8 = 0
            when hp == 0 => B
            on Go => B,
        }
        state B { after 2 s => A; }
    }
    machine Keywords(hp: u32) {
        events { Go, Stop }
        Idle { entry { } on Go when hp > 0 => Busy; }
        state Busy {
            let n: u8 = 0;
            tick { *n += 1; }
            if hp == 0 => Idle;
            on Stop do { } => Idle;
        }
    }
    machine Targets(hp: u32) {
        events { Go, Stop, Wait }
        state A {
            on Go => B(1);
            on Stop => B { println!("stop"); };
            on Wait => if hp > 0 { A };
            when hp == 0 { B }
            after 2sec => A;
        }
        state B { n: u8 = 0; after 1s => A; }
    }
    machine Declarations(hp) {
        event { Go }
        state A {
            count = 0;
            signals { Ping }
            on go => A;
            tick(dt) { }
            always do { };
        }
    }
}

fn main() {}
