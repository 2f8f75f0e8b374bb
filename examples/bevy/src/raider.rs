//! The raider: a live machine, to which a designer can add states.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use tickstate_bevy::{Action, Current, Driver, MachineFilePlugin, MachinePlugin};

use crate::Position;
use crate::sentry::{SentryAction, tick_sentries};

tickstate::state_machine! {
    #[live(derive(Component))]
    pub machine Raider(at: &mut Position) {
        include "assets/raider.json" live;
        clock dt: f32;
        expose {
            fn position() -> f32 { at.0 }
            fn run(metres: f32) { at.0 += metres; }
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins((
        MachinePlugin::<RaiderLive>::new(),
        MachineFilePlugin::<RaiderChart>::following("raider.json"),
    ))
    .add_systems(Update, tick_raider.after(tick_sentries));
}

fn tick_raider(
    time: Res<Time>,
    chart: Res<Current<RaiderChart>>,
    mut shots: MessageReader<Action<SentryAction>>,
    driver: Driver<RaiderLive>,
    raider: Single<(Entity, &mut RaiderLive, &mut Position)>,
) {
    let (entity, mut raider, mut at) = raider.into_inner();
    if chart.is_changed() {
        driver.run(entity, |it| raider.observed(it).switch_to(&chart, &mut at));
    }
    for _ in shots
        .read()
        .filter(|shot| shot.action == SentryAction::Shoot)
    {
        driver.run(entity, |it| {
            raider.observed(it).handle(RaiderEvent::Hit, &mut at)
        });
    }
    driver.run(entity, |it| {
        raider.observed(it).tick(time.delta_secs(), &mut at)
    });
}
