//! The plugin in a real, headless `App`.

mod assets;
mod calls;
mod markers;
mod panels;
mod scenes;

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize};
use serde::{Deserialize, Serialize};
use tickstate::Machine;
use tickstate_bevy::{Driver, Entered, Exited, Inbox, MachinePlugin};

#[derive(Component, Reflect, Default)]
#[reflect(Component)]
struct Health(u32);

tickstate::state_machine! {
    #[derive(Component, Reflect, Clone, Serialize, Deserialize)]
    #[reflect(opaque, Component, Serialize, Deserialize)]
    #[require(Inbox<OrcEvent>, Health)]
    #[component(map_entities)]
    machine Orc(health: &mut Health) {
        events { See(Entity), Lose, Hit(u32) }
        actions { Roar, Swing(Entity) }

        on Hit(damage) do { health.0 += damage; };

        state Idle { on See(enemy) => Fight { enemy }; }
        state Fight {
            enemy: Entity;
            enter [Roar];
            on Lose => Sulk;
            state Wind { after 3 => Strike; }
            state Strike { enter [Swing(*enemy)]; always => Wind; }
        }
        state Sulk { after 2 => Idle; }
    }
}

impl bevy_ecs::entity::MapEntities for Orc {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        if let Some(fight) = self.as_fight_mut() {
            *fight.enemy = mapper.get_mapped(*fight.enemy);
        }
    }
}

#[derive(Component, Default)]
struct Fighting;

fn tick_orcs(
    driver: Driver<Orc>,
    mut orcs: Query<(Entity, &mut Orc, &mut Inbox<OrcEvent>, &mut Health)>,
) {
    orcs.par_iter_mut()
        .for_each(|(entity, mut orc, mut inbox, mut health)| {
            for event in inbox.drain() {
                driver.run(entity, |it| orc.observed(it).handle(event, &mut health));
            }
            driver.run(entity, |it| orc.observed(it).tick(&mut health));
        });
}

fn orc_app() -> App {
    let mut app = App::new();
    let plugin = MachinePlugin::<Orc>::new()
        .with_actions::<OrcAction>()
        .with_marker::<Fighting>(OrcState::Fight);
    app.add_plugins((TaskPoolPlugin::default(), plugin))
        .add_systems(Update, tick_orcs);
    app
}

fn send(app: &mut App, entity: Entity, event: impl Send + Sync + 'static) {
    use tickstate_bevy::SendEvent;
    app.world_mut().commands().entity(entity).send_event(event);
    app.world_mut().flush();
}

/// `+State` and `-State`, as the observers were told.
#[derive(Resource, Default)]
struct Changes(Vec<(Entity, String)>);

fn record_changes<M: Machine + Component>(app: &mut App) {
    app.init_resource::<Changes>()
        .add_observer(|it: On<Entered<M>>, mut changes: ResMut<Changes>| {
            changes.0.push((it.entity, format!("+{}", it.state)));
        })
        .add_observer(|it: On<Exited<M>>, mut changes: ResMut<Changes>| {
            changes.0.push((it.entity, format!("-{}", it.state)));
        });
}

fn take_changes(app: &mut App, entity: Entity) -> String {
    let mut changes = app.world_mut().resource_mut::<Changes>();
    let own = changes.0.extract_if(.., |it| it.0 == entity);
    own.map(|it| it.1).collect::<Vec<_>>().join(" ")
}

/// Runs frames until another thread has done its part.
#[track_caller]
fn update_until(app: &mut App, mut is_done: impl FnMut(&mut App) -> bool) {
    let start = Instant::now();
    while !is_done(app) {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(5));
        app.update();
    }
}

/// Whether any test has logged a warning or an error with all of these words.
fn is_logged(words: &[&str]) -> bool {
    use std::sync::Mutex;

    struct Log(Mutex<Vec<String>>);
    static LOG: Log = Log(Mutex::new(Vec::new()));
    impl log::Log for Log {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    _ = log::set_logger(&LOG);
    log::set_max_level(log::LevelFilter::Warn);
    let lines = LOG.0.lock().unwrap();
    (lines.iter()).any(|line| words.iter().all(|word| line.contains(word)))
}
