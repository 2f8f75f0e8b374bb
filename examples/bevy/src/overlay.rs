//! The debug overlay of one sentry. With no window to draw in, it is kept as text.

use bevy_app::{App, Last};
use bevy_ecs::prelude::*;
use egui::{Context, FullOutput, RawInput, Shape};
use tickstate_bevy::{Current, Entered, EntityPanels};

use crate::sentry::{Sentry, SentryRules, SentryState};

/// What a game with a window gets from its egui plugin, and the words last drawn there.
#[derive(Resource, Default)]
pub struct Screen {
    ctx: Context,
    pub words: Vec<String>,
}

pub fn plugin(app: &mut App) {
    let mut panels = app.world_mut().resource_mut::<EntityPanels<Sentry>>();
    panels.panels().overlay_open = true;
    app.init_resource::<Screen>()
        .add_observer(follow_the_latest_chaser)
        .add_systems(Last, show_panels);
}

fn follow_the_latest_chaser(
    entered: On<Entered<Sentry>>,
    mut panels: ResMut<EntityPanels<Sentry>>,
) {
    if entered.state == SentryState::Chase {
        panels.follow(entered.entity);
    }
}

fn show_panels(
    mut panels: ResMut<EntityPanels<Sentry>>,
    rules: Res<Current<SentryRules>>,
    sentries: Query<&Sentry>,
    mut screen: ResMut<Screen>,
) {
    let mut output: FullOutput = screen.ctx.run_ui(RawInput::default(), |ctx| {
        panels.panels().set_error(rules.error());
        panels.show(ctx, rules.graph(), &sentries);
    });
    output.textures_delta.clear();
    let words = output.shapes.into_iter().filter_map(|it| match it.shape {
        Shape::Text(text) => Some(text.galley.text().to_owned()),
        _ => None,
    });
    screen.words = words.collect();
}
