//! A world that is saved to a file, and loaded into another app.

use bevy_asset::{AssetPlugin, AssetServer};
use bevy_world_serialization::{
    DynamicWorldBuilder, WorldInstanceSpawner, WorldSerializationPlugin,
};

use super::*;

#[test]
fn a_machine_goes_on_from_a_scene_with_its_timer_its_enemy_and_its_marker() {
    let mut app = orc_app();
    app.register_type::<Orc>().register_type::<Health>();
    let enemy = app.world_mut().spawn(Health(77)).id();
    let orc = app.world_mut().spawn(Orc::new()).id();
    send(&mut app, orc, OrcEvent::See(enemy));
    (0..2).for_each(|_| app.update());

    let registry = app.world().resource::<AppTypeRegistry>().read();
    let scene = DynamicWorldBuilder::from_world(app.world(), &registry)
        .extract_entities([enemy, orc].into_iter())
        .build();
    let folder = tempfile::tempdir().unwrap();
    let text = scene.serialize(&registry).unwrap();
    std::fs::write(folder.path().join("save.scn.ron"), text).unwrap();

    let mut app = orc_app();
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        ..Default::default()
    };
    app.add_plugins((assets, WorldSerializationPlugin));
    app.register_type::<Orc>().register_type::<Health>();
    record_changes::<Orc>(&mut app);
    // These take the numbers that the saved entities had.
    app.world_mut().spawn_batch((0..100).map(|_| Health(0)));
    let handle = app.world().resource::<AssetServer>().load("save.scn.ron");
    (app.world_mut().resource_mut::<WorldInstanceSpawner>()).spawn_dynamic(handle);
    let mut fighting = (app.world_mut()).query_filtered::<(Entity, &Orc), With<Fighting>>();
    update_until(&mut app, |app| fighting.single(app.world()).is_ok());

    let (orc, machine) = fighting.single(app.world()).unwrap();
    let enemy = *machine.as_fight().unwrap().enemy;
    assert_eq!(app.world().get::<Health>(enemy).unwrap().0, 77);
    assert_eq!(machine.next_deadline(), Some(1));
    assert_eq!(take_changes(&mut app, orc), "");
    app.update();
    assert_eq!(take_changes(&mut app, orc), "-Wind +Strike -Strike +Wind");
}
