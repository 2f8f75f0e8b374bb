//! The machine that most of these tests edit.

use serde::{Deserialize, Serialize};
use tickstate::state_machine;

pub const FILE: &str = include_str!("guard.json");

#[derive(Debug, Default, PartialEq)]
pub struct Npc {
    pub hp: i32,
    pub distance: f32,
    pub walked: f32,
    pub said: Vec<String>,
}

state_machine! {
    #[derive(Debug, Serialize, Deserialize)]
    pub machine Guard(npc: &mut Npc) {
        include "guard.json" live;
        clock dt: f32;
        events { Noise, Hit { damage: i32 } }
        signals { Whistle }
        actions { Wave, Shout { volume: u8 } }
        condition hurt = npc.hp < 50;
        expose {
            /// Hit points left.
            fn hp() -> i32 { npc.hp }
            /// Whether the player is within `range`.
            fn near(range: f32) -> bool { npc.distance <= range }
            fn say(line: &str) { npc.said.push(line.to_owned()) }
            fn heal(by: i32) { npc.hp = npc.hp.saturating_add(by) }
        }
        state Patrol {
            steps: u32 = 0;
            tick { npc.walked += dt; *steps += 1; }
        }
    }
}

pub fn npc() -> Npc {
    Npc {
        hp: 100,
        distance: 10.0,
        ..Npc::default()
    }
}

/// The chart after each `old` text has been replaced.
pub fn chart(edits: &[(&str, &str)]) -> GuardChart {
    let text = edits.iter().fold(FILE.to_owned(), |text, (old, new)| {
        crate::edited(&text, old, new)
    });
    GuardChart::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn the_live_guard_and_the_compiled_one_count_speak_and_flee() {
    let (mut live, mut compiled) = (GuardLive::new(&GuardChart::default()), Guard::new());
    let (mut one, mut other) = (npc(), npc());
    let mut states = Vec::new();
    for distance in [1.0, 1.0, 9.0, 2.5] {
        (one.distance, other.distance) = (distance, distance);
        _ = live.handle(GuardEvent::Noise, &mut one);
        _ = compiled.handle(GuardEvent::Noise, &mut other);
        for _ in 0..2 {
            _ = live.tick(2.0, &mut one);
            _ = compiled.tick(2.0, &mut other);
            assert_eq!(
                serde_json::to_string(&live).unwrap(),
                serde_json::to_string(&compiled).unwrap()
            );
            assert_eq!(live.next_deadline(), compiled.next_deadline());
            states.push(live.state().to_owned());
        }
    }
    assert_eq!(
        states,
        [
            "search", "patrol", "search", "patrol", "search", "patrol", "flee", "flee"
        ]
    );
    assert_eq!((*live.data().alerts, *compiled.data().alerts), (4, 4));
    assert_eq!(one.said, ["Who goes there?"; 4]);
    assert_eq!(one, other);
    assert!(live.is_finished());
}

#[test]
fn the_vocabulary_lists_each_function_with_its_doc() {
    for text in [
        "near(range: f32) -> bool",
        "Hit points left.",
        "say(line: &str)",
    ] {
        assert!(Guard::VOCABULARY.contains(text), "{}", Guard::VOCABULARY);
    }
}

#[test]
fn a_snapshot_needs_a_chart_with_its_states() {
    let renamed = GuardChart::parse(FILE.replace("search", "hunt")).unwrap();
    let mut guard = GuardLive::new(&renamed);
    _ = guard.handle(GuardEvent::Noise, &mut npc());
    _ = guard.tick(1.5, &mut npc());
    let text = serde_json::to_string(&guard).unwrap();

    let loaded =
        GuardLive::restore(&renamed, &mut serde_json::Deserializer::from_str(&text)).unwrap();
    assert_eq!(
        (
            loaded.state(),
            loaded.next_deadline(),
            *loaded.data().alerts
        ),
        ("hunt", Some(2.5), 1)
    );
    let error = serde_json::from_str::<Guard>(&text)
        .unwrap_err()
        .to_string();
    assert!(error.to_lowercase().contains("hunt"), "{error}");
}

#[test]
fn a_crowd_shares_one_chart_and_no_call_allocates() {
    use tickstate_examples::robot::live::{RobotChart, RobotLive, RobotSignal};

    let chart = RobotChart::default();
    let mut robot = None;
    let heap = allocation_counter::measure(|| robot = Some(RobotLive::new(&chart))).bytes_total;
    // `docs/performance.md` quotes these.
    if cfg!(target_pointer_width = "64") {
        assert_eq!((size_of::<RobotLive>(), heap), (64, 112));
    }

    let (mut robot, mut room) = (robot.unwrap(), tickstate_examples::robot::Room::new(1));
    let waste = tickstate_examples::robot::Waste {
        position: room.world.battery,
    };
    let mut changes = 0;
    let calls = allocation_counter::measure(|| {
        for _ in 0..5000 {
            robot.signal(RobotSignal::WasteDetected { waste });
            changes += u32::from(robot.tick(0.1, &mut room.character, &room.world).changed());
        }
    });
    assert!(
        calls.count_total == 0 && changes > 50,
        "{calls:?} {changes}"
    );
}
