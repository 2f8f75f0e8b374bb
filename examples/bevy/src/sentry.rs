//! The thousand units: compiled machines whose rules a designer can tune.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_time::Time;
use serde::{Deserialize, Serialize};
use tickstate_bevy::{
    Current, Driver, Entered, Inbox, MachineFilePlugin, MachinePlugin, SendEvent,
};

use crate::Position;
use crate::raider::RaiderLive;

tickstate::state_machine! {
    #[derive(Component, Reflect, Clone, Serialize, Deserialize)]
    #[reflect(opaque, Component, Serialize, Deserialize)]
    #[require(Inbox<SentryEvent>)]
    pub machine Sentry(position: &mut Position, raider: f32) {
        include "assets/sentry.json" reloadable;
        clock dt: f32;
        post: f32;
        expose {
            fn distance() -> f32 { (raider - position.0).abs() }
            fn is_at(place: f32) -> bool { position.0 == place }
        }
        state Chase { tick { position.walk_to(raider, 4.0 * dt); } }
        state Return { tick { position.walk_to(*post, 2.0 * dt); } }
    }
}

#[derive(Component, Default)]
pub struct Chasing;

#[derive(Component, Default)]
pub struct Watching;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        MachinePlugin::<Sentry>::new()
            .with_actions::<SentryAction>()
            .with_marker::<Chasing>(SentryState::Chase)
            .with_marker::<Watching>(SentryState::Watch),
        MachineFilePlugin::<SentryRules>::following("sentry.json"),
    ))
    .add_systems(Update, tick_sentries)
    .add_observer(raise_alarm);
}

pub fn tick_sentries(
    time: Res<Time>,
    rules: Res<Current<SentryRules>>,
    raider: Single<&Position, (With<RaiderLive>, Without<Sentry>)>,
    driver: Driver<Sentry>,
    mut sentries: Query<(Entity, &mut Sentry, &mut Inbox<SentryEvent>, &mut Position)>,
) {
    let (dt, raider): (f32, f32) = (time.delta_secs(), raider.0);
    let sentries = sentries.par_iter_mut();
    sentries.for_each(|(entity, mut sentry, mut inbox, mut at)| {
        for event in inbox.drain() {
            driver.run(entity, |it| {
                sentry
                    .observed(it)
                    .handle_with(&rules, event, &mut at, raider)
            });
        }
        driver.run(entity, |it| {
            sentry.observed(it).tick_with(&rules, dt, &mut at, raider)
        });
    });
}

/// A sentry who gives chase warns those who are still on watch within thirty metres.
fn raise_alarm(
    entered: On<Entered<Sentry>>,
    positions: Query<&Position>,
    watching: Query<(Entity, &Position), With<Watching>>,
    mut commands: Commands,
) -> Result {
    if entered.state == SentryState::Chase {
        let here: f32 = positions.get(entered.entity)?.0;
        for (other, _) in watching.iter().filter(|(_, at)| (at.0 - here).abs() < 30.0) {
            commands.entity(other).send_event(SentryEvent::Alarm);
        }
    }
    Ok(())
}
