use tickstate::animation::Selector;

use crate::Unit;
use crate::UnitState::{self, Alive, Dead, Lying, Standing, Throwing};

pub const FILE: &str = r#"{
  "$comment": "From the least specific to the most, so that no rule wins by coming first.",
  "properties": { "weapon": ["rifle", "pistol", "knife"], "health": ["well", "hurt"] },
  "rules": [
    { "clip": "anything" },
    { "when": { "health": "hurt" }, "clip": "anything_hurt" },
    { "tag": "Living", "clip": "living" },
    { "tag": "Upright", "clip": "upright" },
    { "tag": "Ready", "clip": "ready" },
    { "tag": "Living", "when": { "weapon": ["rifle", "pistol"] }, "clip": "armed" },
    { "tag": "Living", "when": { "weapon": "rifle", "health": "hurt" }, "clip": "crutch" },
    { "state": "Throwing", "variants": [{ "name": "far", "weight": 3 }, "near"] },
    { "state": "Alive", "clip": { "name": "breathe", "loop": true, "speed": 0.5, "seconds": 4 } },
    { "layer": "face", "when": { "health": "hurt" }, "clip": "wince" }, // a second layer
    { "layer": "face", "state": "Dead", "clip": null },
  ]
}"#;

fn selector() -> Selector {
    Selector::parse(FILE, Unit::GRAPH).unwrap()
}

fn names(selector: &Selector, state: UnitState, properties: &[(&str, &str)], roll: f32) -> String {
    let clips = selector.select(state as usize, properties, || roll);
    clips.map(|clip| clip.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_most_specific_rule_of_each_layer_wins() {
    let rifle = ("weapon", "rifle");
    let hurt = ("health", "hurt");
    for (state, properties, expected) in [
        (Dead, &[][..], "anything"),
        (Dead, &[hurt], "anything_hurt"),
        (Lying, &[], "living"),
        (Lying, &[hurt], "living wince"),
        (Standing, &[], "upright"),
        (Standing, &[("weapon", "knife"), ("hat", "on")], "upright"),
        (Standing, &[("weapon", "pistol")], "armed"),
        (Standing, &[rifle], "armed"),
        (Standing, &[hurt, rifle], "crutch wince"),
        (Throwing, &[hurt, rifle], "far wince"),
        (Alive, &[hurt, rifle], "breathe"),
        (UnitState::Root, &[], ""),
    ] {
        let found = names(&selector(), state, properties, 0.0);
        assert_eq!(found, expected, "{state} {properties:?}");
    }
    assert_eq!(selector().select(99, &[], || 0.0).count(), 0);
}

#[test]
fn a_clip_carries_what_the_file_says() {
    let selector = selector();
    let clip = selector.select(Alive as usize, &[], || 0.0).next().unwrap();
    let settings = (clip.layer, clip.looping, clip.speed, clip.seconds);
    assert_eq!(settings, ("", true, 0.5, Some(4.0)));

    let clips = selector.select(Lying as usize, &[("health", "hurt")], || unreachable!());
    let clip = clips.last().unwrap();
    let settings = (clip.layer, clip.looping, clip.speed, clip.seconds);
    assert_eq!(settings, ("face", false, 1.0, None));
}

#[test]
fn variants_are_drawn_by_weight_whatever_the_roll() {
    let selector = selector();
    let draw = |roll| names(&selector, Throwing, &[], roll);
    let far = (0..100).filter(|&roll| draw(roll as f32 / 100.0) == "far");
    assert_eq!(far.count(), 75);
    let wild = [-1.0, 1.0, f32::INFINITY, f32::NAN].map(draw);
    assert_eq!(wild, ["far", "near", "near", "near"]);
}

#[test]
fn a_file_from_windows_reads_the_same() {
    let text = format!("\u{FEFF}{}", FILE.replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = Selector::parse(bytes, Unit::GRAPH).unwrap();
    assert_eq!(format!("{read:?}"), format!("{:?}", selector()));
}

#[test]
fn a_look_up_allocates_nothing() {
    let selector = selector();
    let mut clips = 0;
    let counted = allocation_counter::measure(|| {
        for state in UnitState::ALL {
            let properties = [("weapon", "rifle"), ("health", "hurt")];
            clips += selector.select(state as usize, &properties, || 0.9).count();
        }
    });
    assert_eq!((clips, counted.count_total), (8, 0));
}
