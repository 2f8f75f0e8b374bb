//! A thousand sentries in a headless Bevy app, and an intruder who runs along their line.
//!
//! Run it with `cargo run -p tickstate-bevy-example`.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use tickstate::state_machine;

const FRAME: Duration = Duration::from_millis(20);
/// How far a sentry sees, in metres.
const SIGHT: f32 = 10.0;

/// Where a sentry is, in metres along the wall.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Position(f32);

impl Position {
    fn walk_to(&mut self, goal: f32, metres: f32) {
        self.0 = goal.clamp(self.0 - metres, self.0 + metres);
    }
}

#[derive(Resource)]
struct Intruder {
    at: f32,
    speed: f32,
}

state_machine! {
    /// Leaves its post to chase the intruder, and goes back once it has lost him.
    #[derive(Component, Debug)]
    machine Sentry(position: &mut Position, intruder: &Intruder) {
        clock dt: Duration;
        post: f32;

        condition sees_intruder = (intruder.at - position.0).abs() < SIGHT;
        when sees_intruder => Chase;

        state Watch {}
        state Chase {
            tick { position.walk_to(intruder.at, 4.0 * dt.as_secs_f32()); }
            when !sees_intruder => Search;
        }
        state Search {
            after 2s => Return;
        }
        state Return {
            tick { position.walk_to(*post, 2.0 * dt.as_secs_f32()); }
            when position.0 == *post => Watch;
        }
    }
}

fn move_intruder(time: Res<Time>, mut intruder: ResMut<Intruder>) {
    intruder.at += intruder.speed * time.delta_secs();
}

/// A machine stores none of its parameters, so it borrows them from the ECS for one call.
fn tick_sentries(
    time: Res<Time>,
    intruder: Res<Intruder>,
    mut sentries: Query<(&mut Sentry, &mut Position)>,
) {
    sentries
        .par_iter_mut()
        .for_each(|(mut sentry, mut position)| {
            sentry.tick(time.delta(), &mut position, &intruder);
        });
}

/// An app whose every update is one `FRAME`, with a sentry on each metre of the wall.
fn app(sentries: u16, intruder: Intruder) -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(intruder)
        .add_systems(Update, (move_intruder, tick_sentries).chain());
    let posts = (0..sentries).map(f32::from);
    app.world_mut()
        .spawn_batch(posts.map(|post| (Sentry::new(post), Position(post))));
    app
}

fn count(app: &mut App, state: SentryState) -> usize {
    let mut sentries = app.world_mut().query::<&Sentry>();
    let sentries = sentries.iter(app.world());
    sentries.filter(|sentry| sentry.is_in(state)).count()
}

fn main() {
    let mut app = app(
        1000,
        Intruder {
            at: 0.0,
            speed: 20.0,
        },
    );
    for second in 1..=10 {
        (0..50).for_each(|_| app.update());
        let states = SentryState::ALL.iter().skip(1);
        let counts = states.map(|&state| format!("{state} {:3}", count(&mut app, state)));
        println!("{second:2} s: {}", counts.collect::<Vec<_>>().join("  "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentries_follow_the_resource_and_the_clock() {
        let mut app = app(
            1000,
            Intruder {
                at: 500.5,
                speed: 0.0,
            },
        );
        app.update();
        assert_eq!(count(&mut app, SentryState::Chase), 20);
        assert_eq!(count(&mut app, SentryState::Watch), 980);

        (0..50).for_each(|_| app.update());
        app.world_mut().resource_mut::<Intruder>().at = -100.0;
        (0..100).for_each(|_| app.update());
        assert_eq!(count(&mut app, SentryState::Search), 20);
        app.update();
        assert_eq!(count(&mut app, SentryState::Return), 20);
        (0..110).for_each(|_| app.update());
        assert_eq!(count(&mut app, SentryState::Watch), 1000);
    }

    #[test]
    fn the_parallel_system_agrees_with_a_plain_loop() {
        let mut app = app(
            1000,
            Intruder {
                at: 0.0,
                speed: 200.0,
            },
        );
        let posts = (0..1000_u16).map(f32::from);
        let mut plain: Vec<_> = posts.map(|at| (Sentry::new(at), Position(at))).collect();
        for _ in 0..150 {
            app.update();
            let dt = app.world().resource::<Time>().delta();
            for (sentry, position) in &mut plain {
                sentry.tick(dt, position, app.world().resource());
            }
        }

        assert!(count(&mut app, SentryState::Search) > 100);
        let mut sentries = app.world_mut().query::<(&Sentry, &Position)>();
        for (sentry, position) in sentries.iter(app.world()) {
            let (twin, twin_position) = &plain[*sentry.data().post as usize];
            assert_eq!((sentry.state(), position), (twin.state(), twin_position));
        }
    }
}
