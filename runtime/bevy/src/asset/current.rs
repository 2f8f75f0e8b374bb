//! The last good version of one file.

use std::ops::Deref;

use bevy_asset::{AssetEvent, AssetLoadError, AssetServer, Assets, Handle, LoadState};
use bevy_ecs::prelude::*;

use super::MachineFile;

/// The last good version of the file that a [`MachineFilePlugin`](crate::MachineFilePlugin) follows, and until that has
/// loaded, the compiled one. It derefs to the rules or the chart, and counts as changed only when they are replaced.
#[derive(Resource)]
pub struct Current<T: Send + Sync + 'static> {
    good: T,
    error: Option<std::sync::Arc<AssetLoadError>>,
    handle: Handle<MachineFile<T>>,
}

impl<T: Send + Sync + 'static> Current<T> {
    pub(super) fn new(handle: Handle<MachineFile<T>>) -> Self
    where
        T: Default,
    {
        Self {
            good: T::default(),
            error: None,
            handle,
        }
    }

    /// Why the file as it now stands was not loaded.
    #[must_use]
    pub fn error(&self) -> Option<&AssetLoadError> {
        self.error.as_deref()
    }
}

impl<T: Send + Sync + 'static> Deref for Current<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.good
    }
}

pub(super) fn update<T: Clone + Send + Sync + 'static>(
    mut current: ResMut<Current<T>>,
    mut events: MessageReader<AssetEvent<MachineFile<T>>>,
    files: Res<Assets<MachineFile<T>>>,
    server: Res<AssetServer>,
) {
    let id = current.handle.id();
    let versions: usize = (events.read())
        .filter(|it| it.is_added(id) || it.is_modified(id))
        .count();
    if let Some(file) = files.get(id).filter(|_| versions > 0) {
        current.good = file.0.clone();
    }
    let error = &mut current.bypass_change_detection().error;
    match server.load_state(id) {
        LoadState::Failed(failure) => *error = Some(failure),
        LoadState::Loaded => *error = None,
        _ => {}
    }
}
