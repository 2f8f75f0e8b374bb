//! A raider runs along a wall of a thousand sentries, in a Bevy app with no window.
//!
//! Run it with `cargo run -p tickstate-bevy-example`. With `-- --watch` it runs in real time, so that
//! you can edit the files in `assets` meanwhile.

mod overlay;
mod raider;
mod save;
mod sentry;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use tickstate_bevy::Current;

use raider::{RaiderChart, RaiderLive};
use sentry::{Chasing, Sentry, SentryRules, Watching};

const FRAMES_PER_SECOND: u32 = 20;
const FRAME: Duration = Duration::from_millis(1000 / FRAMES_PER_SECOND as u64);

/// Metres along the wall.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
pub struct Position(f32);

impl Position {
    fn walk_to(&mut self, goal: f32, metres: f32) {
        self.0 = goal.clamp(self.0 - metres, self.0 + metres);
    }
}

fn game() -> App {
    let assets = AssetPlugin {
        file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into(),
        watch_for_changes_override: Some(true),
        ..Default::default()
    };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .add_plugins((sentry::plugin, raider::plugin, overlay::plugin))
        .register_type::<Sentry>()
        .register_type::<Position>();

    let world: &mut World = app.world_mut();
    let posts = (0..1000_u16).map(f32::from);
    world.spawn_batch(posts.map(|post| (Sentry::new(post), Position(post))));
    let raider = RaiderLive::new(world.resource::<Current<RaiderChart>>());
    world.spawn((raider, Position(0.0)));
    app
}

/// The wall in fifty letters: `R` is the raider, `!` a chase, `.` a watch, and `?` anything else.
fn wall(world: &mut World) -> String {
    let mut letters: [char; 50] = ['.'; 50];
    let mut all = world.query::<(&Position, Has<Watching>, Has<Chasing>, Has<RaiderLive>)>();
    for (at, is_watching, is_chasing, is_raider) in all.iter(world) {
        let letter: &mut char = &mut letters[(at.0 as usize / 20).min(49)];
        *letter = match *letter {
            _ if is_raider => 'R',
            '.' | '?' if is_chasing => '!',
            '.' if !is_watching => '?',
            other => other,
        };
    }
    letters.iter().collect()
}

/// Plays to the end, and gives the raider's last state. `each_second` may change the world.
fn play(app: &mut App, mut each_second: impl FnMut(u32, &mut World) -> Result) -> Result<String> {
    let mut raiders = app.world_mut().query::<&RaiderLive>();
    let mut second: u32 = 0;
    loop {
        (0..FRAMES_PER_SECOND).for_each(|_| app.update());
        second += 1;
        each_second(second, app.world_mut())?;
        let raider: &RaiderLive = raiders.single(app.world())?;
        if raider.is_finished() {
            return Ok(raider.state().to_owned());
        }
    }
}

fn main() -> Result {
    let is_watched: bool = std::env::args().any(|it| it == "--watch");
    let mut app: App = game();
    let end: String = play(&mut app, |second, world| {
        println!("{second:3} s  {}", wall(world));
        if second == 8 {
            let scene: String = save::save(world)?;
            save::load(world, &scene)?;
            println!(
                "       The sentries were saved in {} bytes, and loaded.",
                scene.len()
            );
        }
        // A game with Bevy's `LogPlugin` gets these in its log.
        let rules = world.resource::<Current<SentryRules>>().error();
        for error in [rules, world.resource::<Current<RaiderChart>>().error()] {
            error.inspect(|error| eprintln!("{error}"));
        }
        if is_watched {
            std::thread::sleep(FRAME * FRAMES_PER_SECOND);
        }
        Ok(())
    })?;
    println!("The raider: {end}. The overlay of the last sentry who saw him:");
    println!(
        "{}",
        app.world().resource::<overlay::Screen>().words.join(" | ")
    );
    Ok(())
}
