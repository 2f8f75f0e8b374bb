//! Names that are not in scope.

use tickstate::state_machine;

state_machine! {
    machine Scoped(hp: u32) {
        clock dt: f32;
        events { Go }
        condition low_hp = hp < 20;
        total: u32 = hp;
        state A {
            own: u8 = 0;
            enter { let _ = dt; }
            tick { self.own += 1; }
            when low_hp => B;
            when low_pp => B;
            on Go => B;
        }
        state B { tick { *own = 1; } exit { if low_hp {} } after 1s => A; }
    }
    #[derive(Clone)]
    machine Unknown(world: &Wrold) {
        events { Go(Paylod) }
        state A { at: Position = Default::default(); on Go(_) => A; after 1 => A; }
    }
}

fn main() {}
