//! The robot's file, edited under a running robot.

use std::fs;

use tickstate::graph::Transition;
use tickstate::{Observer, state_machine};

use crate::edited;

const FILE: &str = include_str!("../../../examples/machines/robot.json");

#[derive(Clone, Debug, PartialEq)]
struct Waste {
    position: f32,
}

struct Character {
    position: f32,
    battery_charge: f32,
}

struct World {
    trash_bin: f32,
    battery: f32,
}

const WORLD: World = World {
    trash_bin: 9.0,
    battery: 3.0,
};

impl Character {
    fn walk(&mut self, goal: f32) {
        self.position += (goal - self.position).clamp(-0.25, 0.25);
        self.battery_charge -= 1.0;
    }
}

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Robot(character: &mut Character, world: &World) {
        include "../../../examples/machines/robot.json" reloadable;
        signals { WasteDetected { waste: Waste } }
        state PickupTrash { waste: Waste; tick { character.walk(waste.position); } }
        state ThrowTrashAway { waste: Waste; tick { character.walk(world.trash_bin); } }
        state GoToBattery { tick { character.walk(world.battery); } }
        state RechargeBattery { tick { character.battery_charge += 10.0; } }
    }
}

fn character() -> Character {
    Character {
        position: 0.0,
        battery_charge: 100.0,
    }
}

fn waste(position: f32) -> RobotSignal {
    RobotSignal::WasteDetected {
        waste: Waste { position },
    }
}

/// The state after the next change.
fn next_state(robot: &mut Robot, rules: &RobotRules, character: &mut Character) -> RobotState {
    assert!((0..1000).any(|_| robot.tick_with(rules, character, &WORLD).changed()));
    robot.state()
}

#[test]
fn the_compiled_file_behaves_as_compiled_and_allocates_nothing() {
    let rules = RobotRules::parse(FILE).unwrap();
    let (mut plain, mut ruled, mut first, mut second) =
        (Robot::new(), Robot::new(), character(), character());
    let mut seen = [false; RobotState::ALL.len()];
    let allocations = allocation_counter::measure(|| {
        for tick in 0..20_000_u16 {
            if tick % 37 == 0 {
                plain.signal(waste(f32::from(tick % 23)));
                ruled.signal(waste(f32::from(tick % 23)));
            }
            assert_eq!(
                plain.tick(&mut first, &WORLD),
                ruled.tick_with(&rules, &mut second, &WORLD)
            );
            assert_eq!(plain, ruled);
            seen[ruled.state() as usize] = true;
        }
    });
    assert_eq!(
        (allocations.count_total, seen),
        (0, [false, true, true, true, true, true])
    );
}

#[test]
fn a_threshold_and_a_target_change_under_a_running_robot() {
    let (mut robot, mut character, rules) = (Robot::new(), character(), RobotRules::default());
    robot.signal(waste(6.0));
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::PickupTrash
    );
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::ThrowTrashAway
    );

    let cautious = edited(FILE, r#""value": 20"#, r#""value": 75"#);
    let rules = RobotRules::parse(&cautious).unwrap();
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::GoToBattery
    );
    assert_eq!(character.battery_charge, 74.0);
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::RechargeBattery
    );

    let rules = RobotRules::parse(edited(
        FILE,
        r#""target": "Idle""#,
        r#""target": "RechargeBattery""#,
    ))
    .unwrap();
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::ThrowTrashAway
    );
    assert_eq!(
        *robot.as_throw_trash_away().unwrap().waste,
        Waste { position: 6.0 }
    );
    assert_eq!(
        next_state(&mut robot, &rules, &mut character),
        RobotState::RechargeBattery
    );
}

#[test]
fn threads_share_rules_and_units_may_differ() {
    let rules = [
        RobotRules::default(),
        RobotRules::parse(edited(FILE, r#""type": "<""#, r#""type": ">""#)).unwrap(),
    ];
    let first_state = |rules: &RobotRules| {
        let mut robot = Robot::new();
        robot.tick_with(rules, &mut character(), &WORLD);
        robot.state()
    };
    let states = std::thread::scope(|scope| {
        [0, 1, 0]
            .map(|at| &rules[at])
            .map(|rules| scope.spawn(move || first_state(rules)))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(
        states,
        [RobotState::Idle, RobotState::GoToBattery, RobotState::Idle]
    );
}

#[test]
fn an_observer_sees_the_loaded_graph() {
    struct Taken(Vec<String>);
    impl Observer for Taken {
        fn transition(&mut self, transition: Transition<'_>) {
            self.0.push(transition.to_string());
        }
    }
    let (rules, mut taken) = (
        RobotRules::parse(edited(FILE, r#""value": 20"#, r#""value": 500"#)).unwrap(),
        Taken(Vec::new()),
    );
    Robot::new()
        .observed(&mut taken)
        .tick_with(&rules, &mut character(), &WORLD);
    assert_eq!(taken.0, ["when character.battery_charge < 500"]);
}

#[test]
fn bad_files_give_the_compilers_message_and_place() {
    for (text, message, position) in [
        (
            edited(FILE, r#""GoToBattery""#, r#""GoToBatery""#),
            "unknown state `GoToBatery`",
            (5, 17),
        ),
        (
            edited(FILE, r#""value": 20"#, r#""value": "low""#),
            "the file compares `character.battery_charge` with a string",
            (7, 32),
        ),
        (
            edited(
                &edited(FILE, r#""<""#, r#""=""#),
                r#""value": 20"#,
                r#""value": null"#,
            ),
            "the file compares `character.battery_charge` with `null`",
            (7, 32),
        ),
        (
            edited(FILE, "battery_charge", "mood"),
            "the new accessor `character.mood` needs a rebuild",
            (7, 32),
        ),
        (
            edited(FILE, r#""Idle": {"#, r#""Nap": {}, "Idle": {"#),
            "the new state `Nap` needs a rebuild",
            (12, 5),
        ),
        (
            edited(FILE, r#"variables": true"#, r#"variables": false"#),
            "the field `waste` of `PickupTrash` has no default",
            (83, 21),
        ),
    ] {
        let error = RobotRules::parse(text).unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
        assert_eq!(error.position(), Some(position), "{error}");
    }
    for end in 0..FILE.trim_end().len() {
        assert!(
            RobotRules::parse(&FILE[..end])
                .unwrap_err()
                .to_string()
                .contains("<rules>"),
            "cut at {end}"
        );
    }
    assert!(
        RobotRules::parse(vec![b' '; 17 << 20])
            .unwrap_err()
            .to_string()
            .contains("16 MiB")
    );
    assert!(
        RobotRules::load("no such.json")
            .unwrap_err()
            .to_string()
            .contains("no such.json")
    );
}

#[test]
fn a_watcher_keeps_the_last_good_rules_and_follows_a_rename() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("watch-{}", std::process::id()));
    fs::create_dir_all(&folder).unwrap();
    let (path, temporary) = (folder.join("robot.json"), folder.join("robot.json~"));
    let threshold = |rules: &RobotRules| {
        rules
            .graph()
            .transition(0)
            .unwrap()
            .guard()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };

    let mut watcher = RobotRules::watch(&path);
    assert_eq!(
        (
            threshold(watcher.rules()).as_str(),
            watcher.error().is_some(),
            watcher.poll()
        ),
        ("20", true, false)
    );
    for value in ["30", "40"] {
        fs::write(&temporary, edited(FILE, "20", value)).unwrap();
        fs::rename(&temporary, &path).unwrap();
        assert_eq!(
            (watcher.poll(), watcher.poll(), watcher.error()),
            (true, false, None)
        );
        assert_eq!(threshold(watcher.rules()), value);
    }
    fs::write(&path, &FILE[..300]).unwrap();
    assert!(watcher.poll() && watcher.error().unwrap().position().is_some());
    assert_eq!(threshold(watcher.rules()), "40");
    fs::write(&path, FILE).unwrap();
    assert!(watcher.poll() && watcher.error().is_none());
    fs::remove_dir_all(folder).unwrap();
}
