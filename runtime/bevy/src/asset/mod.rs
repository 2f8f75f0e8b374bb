//! Rules and charts as assets.

mod current;
mod loader;

use std::marker::PhantomData;
use std::ops::Deref;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_asset::{
    Asset, AssetApp, AssetPath, AssetServer, AssetTrackingSystems, UntypedAssetId,
    VisitAssetDependencies,
};
use bevy_ecs::prelude::*;
use tickstate::reload::Loadable;

pub use current::Current;
use loader::Loader;

/// Implements `TypePath` by the type's name, since the derive would ask for it on `T` too.
macro_rules! named_by_type {
    ($name:ident) => {
        impl<T: 'static> bevy_reflect::TypePath for $name<T> {
            fn type_path() -> &'static str {
                std::any::type_name::<Self>()
            }

            fn short_type_path() -> &'static str {
                Self::type_path()
            }
        }
    };
}

named_by_type!(MachineFile);
named_by_type!(Loader);

/// A `NameRules` or a `NameChart` as an asset.
#[derive(Clone, Debug)]
pub struct MachineFile<T>(pub T);

impl<T> Deref for MachineFile<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Send + Sync + 'static> Asset for MachineFile<T> {}

impl<T> VisitAssetDependencies for MachineFile<T> {
    fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
}

/// Lets the asset server load a [`MachineFile<T>`], where `T` is a `NameRules` or a `NameChart`. Add it after Bevy's
/// `AssetPlugin`.
///
/// With Bevy's feature `file_watcher`, a file reloads when it or one that it uses is saved. A save with a mistake is logged,
/// and the asset stays as it was.
#[must_use]
pub struct MachineFilePlugin<T> {
    followed: Option<AssetPath<'static>>,
    file: PhantomData<fn() -> T>,
}

impl<T> MachineFilePlugin<T> {
    /// Only the asset and its loader, for a game that keeps its own handles.
    pub fn new() -> Self {
        Self {
            followed: None,
            file: PhantomData,
        }
    }

    /// Also loads the file at `path`, and keeps it in the resource [`Current<T>`].
    pub fn following(path: impl Into<AssetPath<'static>>) -> Self {
        Self {
            followed: Some(path.into()),
            file: PhantomData,
        }
    }
}

impl<T> Default for MachineFilePlugin<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Loadable + Clone + Send + Sync + 'static> Plugin for MachineFilePlugin<T> {
    fn build(&self, app: &mut App) {
        assert!(
            app.world().contains_resource::<AssetServer>(),
            "add `MachineFilePlugin` after `DefaultPlugins` or `AssetPlugin`"
        );
        app.init_asset::<MachineFile<T>>()
            .register_asset_loader(Loader::<T>(PhantomData));
        if let Some(path) = &self.followed {
            let handle = app.world().resource::<AssetServer>().load(path.clone());
            app.insert_resource(Current::<T>::new(handle))
                .add_systems(PreUpdate, current::update::<T>.after(AssetTrackingSystems));
        }
    }
}
