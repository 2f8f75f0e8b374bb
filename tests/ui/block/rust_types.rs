//! rustc's own errors land on the user's token, once.

use tickstate::state_machine;

state_machine! {
    machine Typed(hp: u32) {
        clock dt: f32;
        events { Hit(u32), Noise { at: u8 } }
        actions { Say(&'static str) }
        condition hurt = hp.dangerous;
        template flee = when u32::is_power_of_two(hp) && hp => A;
        state A {
            count: u8 = "zero";
            tick { count += 1; }
            when hp => A;
            when count > 3 => A;
            on Hit(damage) => B { name: damage };
            on Noise { place } => A;
            use flee;
            when hurt => A;
        }
        state B {
            name: String;
            enter [Say(1)];
            after "soon" => A;
            when hp > 1 => if hp > 2 { A } else { B { name } } do { let _: u8 = hp; };
            use flee;
            when !hurt => A;
        }
    }
}

fn main() {}
