//! `random` and `best`.

use tickstate::state_machine;

state_machine! {
    machine Dice(roll: f32, weights: [f64; 3]) {
        state Start { always => random(roll) { weights[0] => A, weights[1] => B, weights[2] => C } else Neither; }
        final state A {}
        final state B {}
        final state C {}
        final state Neither {}
    }

    machine Needs(hunger: u64, fear: f32, boredom: i64) {
        decide best { hunger => Eat, fear => if fear > 9.0 { Flee } else { Hide }, boredom => Play };
        state Eat {}
        state Hide {}
        state Flee {}
        state Play {}
    }
}

#[test]
fn the_arms_divide_the_range_in_written_order() {
    use DiceState::{A, B, C, Neither};
    let pick = |roll, weights| {
        let mut dice = Dice::new();
        dice.start(roll, weights);
        dice.state()
    };
    let rolls = [-5.0, f32::NAN, 0.0, 0.24, 0.25, 0.49, 0.5, 1.0, 7.0];
    assert_eq!(
        rolls.map(|roll| pick(roll, [1.0, 1.0, 2.0])),
        [A, A, A, A, B, B, C, C, C]
    );
    assert_eq!(
        [0.0, 1.0].map(|roll| pick(roll, [-1.0, 0.1, f64::NAN])),
        [B, B]
    );
    assert_eq!(
        [0.2, 0.7].map(|roll| pick(roll, [f64::MAX, 0.0, f64::INFINITY])),
        [A, C]
    );
    assert_eq!(pick(0.5, [0.0; 3]), Neither);
}

#[test]
fn the_highest_score_wins_and_the_first_of_equals() {
    let mut needs = Needs::new();
    needs.start(0, 0.0, 0);
    let mut tick =
        |hunger, fear, boredom| (needs.tick(hunger, fear, boredom).changed(), needs.state());
    assert_eq!(tick(1, 2.0, 2), (true, NeedsState::Hide));
    assert_eq!(tick(1, 3.0, 2), (false, NeedsState::Hide));
    assert_eq!(tick(1, 10.0, 2), (true, NeedsState::Flee));
    assert_eq!(tick(0, f32::NAN, -1), (false, NeedsState::Flee));
    assert_eq!(tick(1 << 60, 0.0, (1 << 60) + 1), (true, NeedsState::Play));
}
