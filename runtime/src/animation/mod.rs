//! What a machine's handler needs to play clips, in any engine.
//!
//! The engine implements [`Player`]. The handler keeps [`Tracks`], starts clips in `on_enter`,
//! stops them in `on_exit`, and answers `busy while` from them. With the `animation` feature, a
//! `Selector` picks the clips from a JSON file.

#[cfg(feature = "animation")]
mod file;
#[cfg(feature = "animation")]
mod selector;
mod tracks;

#[cfg(feature = "animation")]
pub use file::ClipFileError;
#[cfg(feature = "animation")]
pub use selector::Selector;
pub use tracks::{Tracks, TracksFull};

/// A clip to play, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip<'a> {
    /// What the engine knows it by.
    pub name: &'a str,
    /// The part of the unit that it moves, or `""` for the main one.
    pub layer: &'a str,
    /// Whether it repeats until it is stopped. Nothing waits for such a clip.
    pub looping: bool,
    /// 1 is as it was recorded.
    pub speed: f32,
    /// Its length at speed 1, for an engine that does not know it.
    pub seconds: Option<f32>,
}

impl<'a> Clip<'a> {
    /// A clip that plays once.
    #[must_use]
    pub const fn once(name: &'a str) -> Self {
        Self {
            name,
            layer: "",
            looping: false,
            speed: 1.0,
            seconds: None,
        }
    }

    /// A clip that repeats until it is stopped.
    #[must_use]
    pub const fn looping(name: &'a str) -> Self {
        Self {
            looping: true,
            ..Self::once(name)
        }
    }
}

/// An engine's animation system, as one unit sees it.
pub trait Player {
    /// Identifies one playing of a clip.
    type Handle;

    /// Starts a clip.
    fn start(&mut self, clip: Clip<'_>) -> Self::Handle;

    /// Stops a clip. [`Tracks`] calls this once for each `start`, even if the clip has finished.
    fn stop(&mut self, handle: Self::Handle);

    /// Whether a clip that plays once has reached its end.
    fn is_finished(&self, handle: &Self::Handle) -> bool;
}
