//! The window's contents, driven by clicks and keys without a display.

use std::{env, fs, process};

use egui::{Key, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tickstate_examples::Vec2;
use tickstate_examples::robot::RobotState;
use tickstate_examples::soldier::SoldierState;

use crate::app::{App, STEP, Tab};
use crate::brain::Brain;

/// Four frames make a second.
fn window(app: App) -> Harness<'static, App> {
    let builder = Harness::builder().with_size([1280.0, 800.0]);
    builder.build_ui_state(|ui, app| app.ui(ui), app)
}

fn click(window: &mut Harness<'_, App>, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(2);
}

#[test]
fn a_click_drops_waste_and_single_steps_go_for_it() {
    let mut window = window(App::new(Tab::Robot, Brain::compiled()).unwrap());
    click(&mut window, "Pause");
    let scene = &mut window.state_mut().robot;
    scene.room.litter.clear();
    scene.robot = Brain::compiled();
    let start = scene.room.character.position;

    let floor = window.get_by_label("Floor").rect();
    let spot = floor.lerp_inside(vec2(0.25, 0.8));
    window.drag_at(spot);
    window.drop_at(spot);
    window.run_steps(8);
    let scene = &window.state().robot;
    assert!(scene.room.litter[0].position.distance(Vec2::new(4.0, 8.0)) < 0.05);
    assert_eq!(scene.room.character.position, start);

    click(&mut window, "Step");
    assert_eq!(window.state().robot.robot.state(), RobotState::PickupTrash);
    click(&mut window, "Step");
    let driven = window.state().robot.room.character.position.distance(start);
    assert!((driven - 3.0 * STEP).abs() < 1e-4, "{driven}");

    click(&mut window, "Resume");
    window.run_steps(28);
    assert_eq!(window.state().robot.room.binned, 1);
}

#[test]
fn a_and_b_close_the_docked_panels() {
    let mut window = window(App::new(Tab::Robot, Brain::compiled()).unwrap());
    for (key, label) in [(Key::A, "state Idle"), (Key::B, "Active states")] {
        assert!(window.query_by_label(label).is_some());
        window.key_press(key);
        window.run_steps(2);
        assert!(window.query_by_label(label).is_none());
    }
}

#[test]
fn buttons_steer_the_soldier() {
    let mut window = window(App::new(Tab::Soldier, Brain::compiled()).unwrap());
    for (button, state) in [
        ("Lie", SoldierState::Lying),
        ("Repair", SoldierState::Repairing),
        ("Repair", SoldierState::Standing),
        ("Throw", SoldierState::Standing),
        ("Die", SoldierState::Dead),
        ("Revive", SoldierState::Standing),
    ] {
        click(&mut window, button);
        window.run_steps(20);
        assert_eq!(window.state().soldier.soldier.state(), state, "{button}");
    }
}

#[test]
fn the_robot_and_its_panels_follow_a_file_of_rules() {
    let file = env::temp_dir().join(format!("tickstate-window-{}.json", process::id()));
    let original = include_str!("../../machines/robot.json");
    fs::write(&file, original).unwrap();
    let mut window = window(App::new(Tab::Robot, Brain::with_rules(&file)).unwrap());
    let mut save = |text: &str| {
        fs::write(&file, text).unwrap();
        window.run_steps(2);
        let shows = |text: &str| window.query_all_by_label_contains(text).count() > 0;
        let edited = shows("Idle → GoToBattery\nwhen character.battery_charge < 101");
        let error = shows("tickstate-window-");
        (edited, error, window.state().robot.robot.state())
    };

    let edited = original.replace(r#""value": 20 "#, r#""value": 101 "#);
    assert_eq!(save(&edited), (true, false, RobotState::GoToBattery));
    assert_eq!(save(&edited[..200]), (true, true, RobotState::GoToBattery));
    assert_eq!(save(original), (false, false, RobotState::GoToBattery));
    fs::remove_file(file).unwrap();
}

#[test]
fn the_live_robot_does_a_new_state_and_the_graph_shows_it() {
    let file = env::temp_dir().join(format!("tickstate-live-{}.json", process::id()));
    let original = include_str!("../../machines/robot.json");
    fs::write(&file, original).unwrap();
    let mut window = window(App::new(Tab::Robot, Brain::live(&file)).unwrap());
    window.run_steps(1);
    assert!(window.query_by_label("state Park").is_none());

    // The transition is the root's, since the robot may be in any state by now.
    let park = r#"
        "transitions": [{ "conditions": { "type": "not", "condition": { "type": "in", "state": "Park" } }, "target": "Park" }],
        "states": { "Park": { "tick": [{ "call": "drive_to", "args": [{ "value": 2 }, { "value": 3 }] }] },"#;
    fs::write(&file, original.replacen(r#""states": {"#, park, 1)).unwrap();
    window.run_steps(24);
    assert!(window.query_by_label("state Park").is_some());
    let scene = &window.state().robot;
    assert!(matches!(&scene.robot, Brain::Live(robot, _) if robot.state() == "Park"));
    assert_eq!(scene.room.character.position, Vec2::new(2.0, 3.0));
    fs::remove_file(file).unwrap();
}
