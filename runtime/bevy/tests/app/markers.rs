//! Queries by state.

use bevy_ecs::query::QueryFilter;
use tickstate_bevy::MarkerSystems;

use super::*;

fn matching<F: QueryFilter>(app: &mut App) -> Vec<Entity> {
    let mut query = app.world_mut().query_filtered::<Entity, F>();
    query.iter(app.world()).collect()
}

#[test]
fn a_marker_stays_while_its_state_is_active_as_a_parent() {
    #[derive(Resource, Default)]
    struct Additions(usize);

    let mut app = orc_app();
    let count = |_: On<Add<Fighting>>, mut additions: ResMut<Additions>| additions.0 += 1;
    app.init_resource::<Additions>().add_observer(count);
    let [orc, _] = [(); 2].map(|()| app.world_mut().spawn(Orc::new()).id());
    send(&mut app, orc, OrcEvent::See(orc));
    for _ in 0..10 {
        app.update();
        assert_eq!(matching::<With<Fighting>>(&mut app), [orc]);
    }
    assert_eq!(app.world().resource::<Additions>().0, 1);
    send(&mut app, orc, OrcEvent::Lose);
    app.update();
    assert_eq!(matching::<With<Fighting>>(&mut app), []);
}

#[test]
fn a_marker_leaves_with_its_machine() {
    let mut app = orc_app();
    let [tamed, slain] = [(); 2].map(|()| {
        let mut orc = Orc::new();
        _ = orc.handle(OrcEvent::See(Entity::PLACEHOLDER), &mut Health(0));
        app.world_mut().spawn(orc).id()
    });
    app.update();
    assert_eq!(matching::<With<Fighting>>(&mut app).len(), 2);
    app.world_mut().entity_mut(tamed).remove::<Orc>();
    app.world_mut().despawn(slain);
    assert_eq!(matching::<With<Fighting>>(&mut app), []);
}

#[test]
fn without_markers_no_entity_changes_its_archetype() {
    let mut app = App::new();
    let plugin = MachinePlugin::<Orc>::new().with_actions::<OrcAction>();
    app.add_plugins((TaskPoolPlugin::default(), plugin))
        .add_systems(Update, tick_orcs);
    let orc = app.world_mut().spawn(Orc::new()).id();
    let before = app.world().entity(orc).archetype().id();
    send(&mut app, orc, OrcEvent::See(orc));
    app.update();
    assert!(app.world().get::<Orc>(orc).unwrap().is_in(OrcState::Fight));
    assert_eq!(app.world().entity(orc).archetype().id(), before);
}

#[test]
fn markers_follow_regions_and_plain_calls_in_the_chosen_schedule() {
    tickstate::state_machine! {
        #[derive(Component)]
        parallel machine Hero() {
            state Legs { state Stand { after 2 => Walk; } state Walk { after 1 => Run; } state Run { after 1 => Stand; } }
            state Arms { state Empty { after 3 => Armed; } state Armed { after 9 => Empty; } }
        }
    }
    #[derive(Component, Default)]
    struct Moving;
    #[derive(Component, Default)]
    #[component(storage = "SparseSet")]
    struct Dangerous;
    #[derive(Resource, Default)]
    struct Seen(Vec<(bool, bool)>);

    let plugin = MachinePlugin::<Hero>::new()
        .with_marker::<Moving>(HeroState::Walk)
        .with_marker::<Moving>(HeroState::Run)
        .with_marker::<Dangerous>(HeroState::Armed)
        .with_schedule(Update);
    let tick = |mut hero: Single<&mut Hero>| _ = hero.tick();
    let look = |hero: Single<(Has<Moving>, Has<Dangerous>), With<Hero>>, mut seen: ResMut<Seen>| {
        seen.0.push(*hero);
    };
    let mut app = App::new();
    app.add_plugins(plugin).init_resource::<Seen>();
    app.add_systems(
        Update,
        (tick.before(MarkerSystems), look.after(MarkerSystems)),
    );
    app.world_mut().spawn(Hero::new());
    (0..4).for_each(|_| app.update());
    let expected = [(false, false), (true, false), (true, true), (false, true)];
    assert_eq!(app.world().resource::<Seen>().0, expected);
}
