//! The sentries as a scene.

use bevy_asset::AssetServer;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_world_serialization::serde::WorldDeserializer;
use bevy_world_serialization::{DynamicWorld, DynamicWorldBuilder};

use crate::sentry::Sentry;

fn sentries(world: &mut World) -> Vec<Entity> {
    let mut sentries = world.query_filtered::<Entity, With<Sentry>>();
    sentries.iter(world).collect()
}

pub fn save(world: &mut World) -> Result<String> {
    let sentries: Vec<Entity> = sentries(world);
    let registry = world.resource::<AppTypeRegistry>().read();
    let scene = DynamicWorldBuilder::from_world(world, &registry);
    Ok(scene
        .extract_entities(sentries.into_iter())
        .build()
        .serialize(&registry)?)
}

/// Replaces the sentries with the saved ones.
pub fn load(world: &mut World, text: &str) -> Result {
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let reader = WorldDeserializer {
        type_registry: &registry.read(),
        load_from_path: &mut world.resource::<AssetServer>().clone(),
    };
    let scene: DynamicWorld = ron::Options::default().from_str_seed(text, reader)?;
    for sentry in sentries(world) {
        world.despawn(sentry);
    }
    Ok(scene.write_to_world(world, &mut EntityHashMap::default())?)
}
