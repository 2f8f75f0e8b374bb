//! Reads a file, and those that it uses, through the asset server.

use std::marker::PhantomData;
use std::path::PathBuf;

use bevy_asset::io::Reader;
use bevy_asset::{AssetLoader, AssetPath, LoadContext};
use bevy_ecs::error::BevyError;
use tickstate::__private::rules::{Read, Source};
use tickstate::reload::Loadable;

use super::MachineFile;

/// It claims no extension: the server picks it by the type of the handle.
pub(super) struct Loader<T>(pub PhantomData<fn() -> T>);

impl<T: Loadable + Send + Sync + 'static> AssetLoader for Loader<T> {
    type Asset = MachineFile<T>;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<MachineFile<T>, BevyError> {
        let mut bytes: Vec<u8> = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let path: AssetPath<'static> = context.path().clone();
        let mut used: Vec<(PathBuf, Vec<u8>)> = Vec::new();
        // The server can only be awaited, so each pass finds out which files the next one needs.
        loop {
            let read: Read<T> = T::__read(Source::Given(path.path(), &bytes, &used));
            let known: usize = used.len();
            for wanted in read.used {
                if used.iter().any(|it| it.0 == wanted) {
                    continue;
                }
                let at = AssetPath::from(wanted.clone()).with_source(path.source().clone_owned());
                // The chart's own error names a file that cannot be read, and the line that uses it.
                if let Ok(contents) = context.read_asset_bytes(at).await {
                    used.push((wanted, contents));
                }
            }
            if used.len() == known {
                return Ok(MachineFile(read.result?));
            }
        }
    }
}
