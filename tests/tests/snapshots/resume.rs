//! A loaded machine goes on as if it had never been saved.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickstate::state_machine;

use crate::reloaded;
use crate::scout::{Field, Scout, ScoutState, act, dice};

#[test]
fn a_save_and_load_before_every_call_changes_nothing() {
    for seed in 0..8 {
        let (mut kept, mut kept_field) = (Scout::new("Ada".to_owned()), Field::default());
        let (mut saved, mut saved_field) = (kept.clone(), kept_field.clone());
        for (turn, dice) in dice(seed).take(400).enumerate() {
            saved = reloaded::<Scout>(&saved)[turn % 4].clone();
            assert_eq!(saved, kept, "seed {seed}, turn {turn}");
            act(&mut kept, &mut kept_field, dice);
            act(&mut saved, &mut saved_field, dice);
        }
        assert_eq!(saved_field, kept_field, "seed {seed}");
    }
}

#[test]
fn a_new_machine_still_starts_and_a_stopped_one_does_not() {
    let mut scout = Scout::new("Ada".to_owned());
    for mut new in reloaded::<Scout>(&scout) {
        new.tick(0.0, &mut Field::default());
        assert!(new.is_in(ScoutState::Roaming));
    }
    scout.start(&mut Field::default());
    scout.stop(&mut Field::default());
    for mut stopped in reloaded::<Scout>(&scout) {
        let mut field = Field::default();
        stopped.tick(0.0, &mut field);
        assert!(stopped.is_finished() && field.log.is_empty());
    }
}

/// Saves a timer after `$step`, and expects it back to the last bit.
macro_rules! exact_clock {
    ($($test:ident: [$($clock:tt)*] after $delay:tt, $($step:expr),+;)*) => {$(
        #[test]
        fn $test() {
            state_machine! {
                #[derive(Debug, PartialEq, Serialize, Deserialize)]
                machine Timed() {
                    clock dt: $($clock)*;
                    state Waiting { after $delay if false => Over; }
                    final state Over {}
                }
            }
            let mut timed = Timed::new();
            for step in [$($step),+] {
                for _ in 0..100 {
                    timed.tick(step);
                    assert!(reloaded::<Timed>(&timed).iter().all(|loaded| *loaded == timed), "{timed:?}");
                }
            }
        }
    )*};
}

exact_clock! {
    f32_times_are_exact: [f32] after 2s, 1.0 / 60.0, f32::MAX, f32::INFINITY;
    f64_times_are_exact: [f64] after 2s, f64::MIN_POSITIVE, 0.1, f64::MAX;
    durations_are_exact: [Duration] after 2s, Duration::new(1 << 50, 1), Duration::MAX;
    narrow_counts_are_exact: [u8 in ms] after 2s, 1, u8::MAX;
    wide_counts_are_exact: [u128] after 2, 1, u128::MAX;
}

#[test]
fn a_parallel_root_keeps_its_own_timer_and_shallow_history() {
    state_machine! {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        parallel machine Panel(chimes: &mut u32) {
            events { Next, Leave, Back }
            after 3 do { *chimes += 1; };

            state Screen {
                state Menu {
                    opened: u8 = 0;
                    enter { *opened += 1; }
                    on Leave => Off;
                    state First { on Next => Second { row: 7 }; }
                    state Second { row: u8; }
                }
                state Off { on Back => history(Menu); }
            }
            state Lamp { lumens: u16 = 800; on Next do { *lumens += 1; }; }
        }
    }
    let (mut panel, mut chimes) = (Panel::new(), 0);
    panel.handle(PanelEvent::Next, &mut chimes);
    panel.handle(PanelEvent::Leave, &mut chimes);
    panel.tick(&mut chimes);
    for mut loaded in reloaded::<Panel>(&panel) {
        assert_eq!(loaded, panel);
        assert_eq!(loaded.next_deadline(), Some(2));
        loaded.handle(PanelEvent::Back, &mut chimes);
        assert_eq!(
            (
                *loaded.as_menu().unwrap().opened,
                *loaded.as_second().unwrap().row
            ),
            (2, 7)
        );
    }
}

#[test]
fn the_robot_returns_to_its_waste_after_charging() {
    state_machine! {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        machine Robot(low: bool) {
            signals { Waste(u32) }
            state Idle { on signal Waste(waste) => Carrying { waste }; when low => Docking; }
            state Carrying { waste: u32; when low => Docking; }
            state Docking { after 1 => Charging; }
            state Charging { when !low => previous(except Docking, Charging); }
        }
    }
    let mut robot = Robot::new();
    robot.signal(RobotSignal::Waste(9));
    robot.tick(false);
    robot.tick(true);
    for mut loaded in reloaded::<Robot>(&robot) {
        assert_eq!(loaded, robot);
        loaded.tick(true);
        loaded.tick(false);
        assert_eq!(*loaded.as_carrying().unwrap().waste, 9);
    }
}

#[test]
fn machines_load_as_parts_of_a_larger_save() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Game {
        party: Vec<Scout>,
        day: u32,
    }
    let party = vec![crate::scout::seasoned().0, Scout::new("Bo".to_owned())];
    let game = Game { party, day: 12 };
    assert!(reloaded::<Game>(&game).iter().all(|loaded| *loaded == game));
}

#[test]
fn a_parent_keeps_its_scalar_and_its_timer_in_any_leaf() {
    state_machine! {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        machine Patrol() {
            state Round {
                laps: u8 = 0;
                after 9 => Round;
                state Out { after 2 => Home; }
                state Home { after 1 => Out do { *laps += 1; }; }
            }
        }
    }
    let mut patrol = Patrol::new();
    for _ in 0..8 {
        patrol.tick();
        assert!(
            reloaded::<Patrol>(&patrol)
                .iter()
                .all(|loaded| *loaded == patrol)
        );
    }
    assert_eq!(*patrol.as_round().unwrap().laps, 2);
}
