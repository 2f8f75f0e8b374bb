//! A snapshot loads as what was saved, or is refused.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickstate::state_machine;

use crate::{json, reloaded};

#[test]
fn times_load_only_into_a_clock_of_their_unit() {
    macro_rules! eggs {
        ($($name:ident($($clock:tt)*))*) => {
            state_machine! {$(
                #[derive(Serialize, Deserialize)]
                machine $name() { $($clock)* state Raw { after 4000 => Raw; } }
            )*}
        };
    }
    eggs!(Millis(clock dt: u32 in ms;) Wide(clock dt: u64 in ms;) Micros(clock dt: u32 in us;));
    eggs!(Seconds(clock dt: f32;) Ticks());
    let mut egg = Millis::new();
    egg.tick(250);
    for wide in reloaded::<Wide>(&egg) {
        assert_eq!(wide.next_deadline(), Some(3750));
    }
    for error in [
        serde_json::from_value::<Micros>(json(&egg)).err(),
        serde_json::from_value::<Seconds>(json(&egg)).err(),
        serde_json::from_value::<Ticks>(json(&egg)).err(),
    ] {
        let error = error.unwrap().to_string();
        assert!(error.contains("`ms`"), "{error}");
    }
}

#[test]
fn none_and_infinity_come_back_from_formats_that_lack_them() {
    state_machine! {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        machine Radar() {
            state Sweep {
                target: Option<u8> = Some(1);
                nested: Option<Option<u8>> = None;
                nearest: f32 = 0.0;
                ranges: Vec<(f64, Option<f32>)> = Vec::new();
                pause: Duration = Duration::ZERO;
                tick {
                    (*target, *nearest) = (None, f32::INFINITY);
                    ranges.push((f64::NEG_INFINITY, Some(f32::INFINITY)));
                }
                after 9 => Sweep;
            }
        }
    }
    let mut radar = Radar::new();
    radar.tick();
    let from_toml = toml::from_str(&toml::to_string(&radar).unwrap()).unwrap();
    for loaded in reloaded::<Radar>(&radar).into_iter().chain([from_toml]) {
        assert_eq!(loaded, radar);
    }
}

#[test]
fn a_saved_leaf_that_is_now_final_completes_its_parent() {
    state_machine! {
        #[derive(Serialize)]
        machine Before() { state Trip { state There { after 9 => There; } } }
        #[derive(Deserialize)]
        machine After() {
            state Trip { on done => Home; final state There {} }
            final state Home {}
        }
    }
    let mut before = Before::new();
    before.start();
    for mut after in reloaded::<After>(&before) {
        after.tick();
        assert_eq!(after.state(), AfterState::Home);
    }
}

#[test]
fn an_after_that_loaded_rules_took_stays_taken() {
    state_machine! {
        #[derive(Serialize, Deserialize)]
        machine Bell() { include "bell.json" reloadable; }
    }
    let edited = include_str!("bell.json").replace(r#"9, "target": "quiet""#, "1");
    let (mut bell, rules) = (Bell::new(), BellRules::parse(edited).unwrap());
    assert_eq!(bell.tick_with(&rules).actions().count(), 1);
    for mut bell in reloaded::<Bell>(&bell) {
        assert_eq!(bell.tick_with(&rules).actions().count(), 0);
    }
}
