//! Entity events, actions and the inbox.

use bevy_ecs::system::RunSystemOnce;
use tickstate_bevy::{Action, SendEvent};

use super::*;

fn take_actions<A: Send + Sync + 'static>(app: &mut App) -> Vec<(Entity, A)> {
    let mut messages = app.world_mut().resource_mut::<Messages<Action<A>>>();
    messages.drain().map(|it| (it.entity, it.action)).collect()
}

#[test]
fn every_exit_and_entry_is_triggered_in_order() {
    let mut app = orc_app();
    record_changes::<Orc>(&mut app);
    let orc = app.world_mut().spawn(Orc::new()).id();
    app.update();
    assert_eq!(take_changes(&mut app, orc), "+Idle");
    send(&mut app, orc, OrcEvent::See(orc));
    app.update();
    assert_eq!(take_changes(&mut app, orc), "-Idle +Fight +Wind");
    app.update();
    assert_eq!(take_changes(&mut app, orc), "");
    // The machine never rests in `Strike`.
    app.update();
    assert_eq!(take_changes(&mut app, orc), "-Wind +Strike -Strike +Wind");
}

#[test]
fn an_observer_on_an_entity_hears_only_that_one_and_may_despawn_it() {
    let mut app = orc_app();
    let [doomed, other] = [(); 2].map(|()| app.world_mut().spawn(Orc::new()).id());
    let despawn = |exited: On<Exited<Orc>>, mut commands: Commands| {
        commands.entity(exited.entity).despawn();
    };
    app.world_mut().entity_mut(doomed).observe(despawn);
    send(&mut app, doomed, OrcEvent::See(other));
    send(&mut app, other, OrcEvent::See(doomed));
    app.update();
    assert!(app.world().get_entity(doomed).is_err());
    assert!(app.world().entity(other).contains::<Fighting>());
}

#[test]
fn an_observer_can_call_a_machine_and_be_the_first_to_listen_to_it() {
    #[derive(EntityEvent)]
    struct Provoke(Entity);

    let provoke = |on: On<Provoke>,
                   mut commands: Commands,
                   driver: Driver<Orc>,
                   mut orc: Single<&mut Orc>| {
        let mark = |exited: On<Exited<Orc>>, mut commands: Commands| {
            commands.entity(exited.entity).insert(Health(5));
        };
        commands.entity(on.0).observe(mark);
        let event = OrcEvent::See(on.0);
        driver.run(on.0, |it| orc.observed(it).handle(event, &mut Health(0)));
    };
    let mut app = orc_app();
    app.add_observer(provoke);
    let orc = app.world_mut().spawn(Orc::new()).id();
    app.world_mut().trigger(Provoke(orc));
    app.world_mut().flush();
    assert_eq!(app.world().get::<Health>(orc).unwrap().0, 5);
    assert_eq!(take_actions::<OrcAction>(&mut app).len(), 1);
}

#[test]
fn a_late_observer_hears_nothing_of_earlier_frames() {
    let mut app = orc_app();
    let orc = app.world_mut().spawn(Orc::new()).id();
    app.update();
    record_changes::<Orc>(&mut app);
    send(&mut app, orc, OrcEvent::See(orc));
    app.update();
    assert_eq!(take_changes(&mut app, orc), "-Idle +Fight +Wind");
}

#[test]
fn a_crowd_on_many_threads_loses_no_event_and_no_action() {
    let mut app = orc_app();
    record_changes::<Orc>(&mut app);
    let orcs: Vec<_> = (app.world_mut().spawn_batch((0..1000).map(|_| Orc::new()))).collect();
    let send_all = |orcs: Query<Entity, With<Orc>>, mut commands: Commands| {
        for orc in orcs {
            let mut commands = commands.entity(orc);
            commands
                .send_event(OrcEvent::See(orc))
                .send_event(OrcEvent::Hit(7))
                .send_event(OrcEvent::Lose);
        }
    };
    app.world_mut().run_system_once(send_all).unwrap();
    app.update();
    let actions = take_actions::<OrcAction>(&mut app);
    assert_eq!(actions.len(), 1000);
    for orc in orcs {
        let changes = take_changes(&mut app, orc);
        assert_eq!(changes, "+Idle -Idle +Fight +Wind -Wind -Fight +Sulk");
        assert_eq!(app.world().get::<Health>(orc).unwrap().0, 7);
        assert!(
            actions
                .iter()
                .any(|it| matches!(*it, (to, OrcAction::Roar) if to == orc))
        );
    }
}

#[test]
fn the_next_system_reads_an_action_with_its_payload_in_the_same_frame() {
    let mut app = orc_app();
    let strike = |mut actions: MessageReader<Action<OrcAction>>, mut all: Query<&mut Health>| {
        for message in actions.read() {
            if let OrcAction::Swing(enemy) = message.action {
                all.get_mut(enemy).unwrap().0 += 1;
            }
        }
    };
    app.add_systems(Update, strike.after(tick_orcs));
    let enemy = app.world_mut().spawn(Health(0)).id();
    let orc = app.world_mut().spawn(Orc::new()).id();
    send(&mut app, orc, OrcEvent::See(enemy));
    let wounds = [(); 6].map(|()| {
        app.update();
        app.world().get::<Health>(enemy).unwrap().0
    });
    assert_eq!(wounds, [0, 0, 1, 1, 1, 2]);
}

#[test]
fn an_event_for_an_entity_with_no_inbox_is_a_warning_that_names_the_fix() {
    let words = ["has no inbox", "#[require(Inbox<app::OrcEvent>)]"];
    assert!(!is_logged(&words));
    let mut app = orc_app();
    let [rock, gone] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    send(&mut app, rock, OrcEvent::Lose);
    assert!(is_logged(&words));

    let mut commands = app.world_mut().commands();
    commands.entity(gone).despawn();
    commands.entity(gone).send_event(OrcEvent::Lose);
    app.world_mut().flush();
    assert!(is_logged(&[&gone.to_string(), "despawned"]));
}

#[test]
fn a_driver_without_its_plugin_names_the_plugin() {
    let error = World::new().run_system_once(tick_orcs).unwrap_err();
    assert!(
        error.to_string().contains("add a `MachinePlugin`"),
        "{error}"
    );
}

#[test]
fn errors_and_refused_events_come_back_to_the_caller() {
    tickstate::state_machine! {
        #[derive(Component)]
        machine Port(reply: Result<(), u8>) {
            error u8;
            limits { deferred: 1 }
            events { Open, Byte(u8) }
            actions { Hello, Bye }
            state Shut { exit [Bye]; defer Byte(_); on Open => Ready do { reply?; }; }
            state Ready { enter [Hello]; on Byte(_) => Shut; }
        }
    }
    let mut app = App::new();
    app.add_plugins(MachinePlugin::<Port>::new().with_actions::<PortAction>());
    let entity = app.world_mut().spawn(Port::new()).id();
    let calls = move |driver: Driver<Port>, mut port: Single<&mut Port>| {
        let mut handle =
            |event, reply| driver.run(entity, |it| port.observed(it).handle(event, reply));
        assert!(handle(PortEvent::Byte(1), Ok(())).unwrap().handled());
        let refused = handle(PortEvent::Byte(2), Ok(())).unwrap().into_refused();
        assert!(matches!(refused, Some(PortEvent::Byte(2))));
        assert_eq!(handle(PortEvent::Open, Err(9)).unwrap_err().error, 9);
        assert!(handle(PortEvent::Open, Ok(())).unwrap().changed());
    };
    app.world_mut().run_system_once(calls).unwrap();
    // The first is from the call that failed.
    let expected = [PortAction::Bye, PortAction::Bye, PortAction::Hello];
    assert_eq!(take_actions(&mut app), expected.map(|it| (entity, it)));
}
