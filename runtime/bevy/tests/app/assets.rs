//! Rules and charts, loaded from real files that are then saved again.

use std::fs;
use std::path::Path;

use bevy_asset::{AssetPlugin, AssetServer, Assets, Handle};
use tickstate_bevy::{Current, MachineFile, MachineFilePlugin};

use super::*;

const KETTLE: &str = include_str!("machines/kettle.json");

tickstate::state_machine! {
    #[derive(Component)]
    machine Kettle(heat: u32) { include "machines/kettle.json" reloadable; }
}

tickstate::state_machine! {
    #[live(derive(Component))]
    machine Pot(heat: u32) { include "machines/kettle.json" live; }
}

#[derive(Component, Default)]
struct Boiling;

fn watching(folder: &Path) -> App {
    is_logged(&[]);
    let assets = AssetPlugin {
        file_path: folder.display().to_string(),
        watch_for_changes_override: Some(true),
        ..Default::default()
    };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), assets));
    app
}

fn has_error<T: Send + Sync + 'static>(app: &mut App) -> bool {
    app.world().resource::<Current<T>>().error().is_some()
}

/// The state of a kettle after one tick under the current rules.
fn at(app: &App, heat: u32) -> KettleState {
    let mut kettle = Kettle::new();
    kettle.tick_with(app.world().resource::<Current<KettleRules>>(), heat);
    kettle.state()
}

#[test]
fn rules_reload_when_saved_and_a_bad_save_is_logged_while_the_old_ones_run_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuned.json");
    fs::write(&path, KETTLE.replace("100", "90")).unwrap();
    let mut app = watching(folder.path());
    app.add_plugins(MachineFilePlugin::<KettleRules>::following("tuned.json"));
    assert_eq!(at(&app, 90), KettleState::Cold);
    update_until(&mut app, |app| at(app, 90) == KettleState::Boiling);

    fs::write(
        &path,
        KETTLE.replace("\"target\": \"cold\"", "\"target\": \"cool\""),
    )
    .unwrap();
    update_until(&mut app, has_error::<KettleRules>);
    update_until(&mut app, |_| is_logged(&["tuned.json:5:", "`cool`"]));
    assert_eq!(at(&app, 90), KettleState::Boiling);

    // As some editors save: in UTF-16, to another file that is then renamed.
    let text = format!(
        "\u{FEFF}{}",
        KETTLE.replace("100", "60").replace('\n', "\r\n")
    );
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(path.with_extension("tmp"), bytes).unwrap();
    fs::rename(path.with_extension("tmp"), &path).unwrap();
    update_until(&mut app, |app| at(app, 60) == KettleState::Boiling);
    assert!(!has_error::<KettleRules>(&mut app));
}

#[test]
fn the_compiled_rules_stand_in_until_a_wrong_file_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("late.json");
    fs::write(&path, "{").unwrap();
    let mut app = watching(folder.path());
    app.add_plugins(MachineFilePlugin::<KettleRules>::following("late.json"));
    update_until(&mut app, has_error::<KettleRules>);
    assert_eq!(at(&app, 100), KettleState::Boiling);
    fs::write(&path, KETTLE.replace("100", "200")).unwrap();
    update_until(&mut app, |app| at(app, 100) == KettleState::Cold);
}

#[test]
fn each_handle_gets_the_loader_of_its_own_type() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.json"), KETTLE).unwrap();
    fs::write(
        folder.path().join("b.json"),
        KETTLE.replace("boiling", "hot"),
    )
    .unwrap();
    let mut app = watching(folder.path());
    app.add_plugins(MachineFilePlugin::<KettleRules>::new())
        .add_plugins(MachineFilePlugin::<PotChart>::new());
    let server = app.world().resource::<AssetServer>().clone();
    let rules: Handle<MachineFile<KettleRules>> = server.load("a.json");
    let chart: Handle<MachineFile<PotChart>> = server.load("b.json");
    update_until(&mut app, |_| {
        server.is_loaded(&rules) && server.is_loaded(&chart)
    });
    let charts = app.world().resource::<Assets<MachineFile<PotChart>>>();
    let graph = charts.get(&chart).unwrap().graph();
    assert_eq!(graph.state(2).unwrap().name(), "hot");
}

fn tick_pots(
    chart: Res<Current<PotChart>>,
    driver: Driver<PotLive>,
    pots: Query<(Entity, &mut PotLive)>,
) {
    for (entity, mut pot) in pots {
        if chart.is_changed() {
            driver.run(entity, |it| pot.observed(it).switch_to(&chart, 100));
        }
        driver.run(entity, |it| pot.observed(it).tick(100));
    }
}

/// The kettle with a new state in front, and another file as `boiling`.
fn using(path: &str) -> String {
    let states = r#""states": { "spare": { "allow": ["unreachable_state", "dead_end"] },"#;
    let boiling = format!(r#""boiling": {{ "use": "{path}","#);
    (KETTLE.replace(r#""states": {"#, states)).replace(r#""boiling": {"#, &boiling)
}

#[test]
fn a_live_machine_follows_its_chart_and_the_files_that_it_uses() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join("ai").join(name);
    fs::create_dir_all(file("parts")).unwrap();
    fs::write(file("pot.json"), KETTLE).unwrap();
    fs::write(
        file("parts/boil.json"),
        r#"{ "states": { "hard": { "use": "../noise.json" } } }"#,
    )
    .unwrap();
    fs::write(file("noise.json"), r#"{ "states": { "whistle": {} } }"#).unwrap();
    let mut app = watching(folder.path());
    app.add_plugins(MachineFilePlugin::<PotChart>::following("ai/pot.json"))
        .add_plugins(MachinePlugin::<PotLive>::new().with_marker::<Boiling>(PotState::Boiling))
        .add_systems(Update, tick_pots);
    record_changes::<PotLive>(&mut app);
    let pot = app
        .world_mut()
        .spawn(PotLive::new(&PotChart::default()))
        .id();
    let is_in = |name| move |app: &mut App| app.world().get::<PotLive>(pot).unwrap().is_in(name);
    update_until(&mut app, is_in("boiling"));
    assert_eq!(take_changes(&mut app, pot), "+cold -cold +boiling");

    fs::write(file("pot.json"), using("parts/boil.json")).unwrap();
    update_until(&mut app, is_in("whistle"));
    fs::write(file("noise.json"), r#"{ "states": { "rattle": {} } }"#).unwrap();
    update_until(&mut app, is_in("rattle"));
    // The new states have no `PotState`, and count as the compiled one around them.
    assert_eq!(take_changes(&mut app, pot), "");
    assert!(app.world().entity(pot).contains::<Boiling>());
    let machine = app.world().get::<PotLive>(pot).unwrap();
    assert_eq!(Machine::state(machine), PotState::Boiling);

    // The compiled states have other numbers in this chart.
    let next = PotLive::new(app.world().resource::<Current<PotChart>>());
    let next = app.world_mut().spawn(next).id();
    app.update();
    assert_eq!(take_changes(&mut app, next), "+cold -cold +boiling");

    fs::write(
        folder.path().join("outside.json"),
        r#"{ "states": { "leak": {} } }"#,
    )
    .unwrap();
    fs::write(file("pot.json"), using("../outside.json")).unwrap();
    update_until(&mut app, |_| {
        is_logged(&["cannot find the file `../outside.json`", "ai/pot.json:"])
    });
    assert!(is_in("rattle")(&mut app));
}
