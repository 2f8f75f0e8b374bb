//! Which state started which clip.

use core::fmt;

use super::{Clip, Player};

/// The clips that the active states have started: up to `N`, with no heap.
///
/// `S` is the machine's `NameState`, and `H` the engine's [`Player::Handle`]. A clip keeps its
/// place until its state is left, so `N` is the most that the states active together can start.
#[derive(Clone, Debug)]
pub struct Tracks<S, H, const N: usize>([Option<Track<S, H>>; N]);

#[derive(Clone, Debug)]
struct Track<S, H> {
    state: S,
    handle: H,
    looping: bool,
}

impl<S: Copy + PartialEq, H, const N: usize> Tracks<S, H, N> {
    /// No clips.
    #[must_use]
    pub const fn new() -> Self {
        Self([const { None }; N])
    }

    /// Starts a clip that belongs to `state`.
    ///
    /// # Errors
    ///
    /// If there are `N` already. The clip is then not started, since nothing would stop it.
    pub fn start(
        &mut self,
        player: &mut (impl Player<Handle = H> + ?Sized),
        state: S,
        clip: Clip<'_>,
    ) -> Result<(), TracksFull> {
        let free = self.0.iter_mut().find(|slot| slot.is_none());
        let free = free.ok_or(TracksFull { capacity: N })?;
        *free = Some(Track {
            state,
            handle: player.start(clip),
            looping: clip.looping,
        });
        Ok(())
    }

    /// Stops the clips of `state`, finished or not.
    pub fn stop(&mut self, player: &mut (impl Player<Handle = H> + ?Sized), state: S) {
        for slot in &mut self.0 {
            if let Some(track) = slot.take_if(|track| track.state == state) {
                player.stop(track.handle);
            }
        }
    }

    /// Whether a clip of `state` has yet to reach its end. Looping clips do not count.
    pub fn is_playing(&self, player: &(impl Player<Handle = H> + ?Sized), state: S) -> bool {
        self.finite()
            .any(|track| track.state == state && !player.is_finished(&track.handle))
    }

    /// Whether a clip of any state has yet to reach its end. Looping clips do not count.
    pub fn any_playing(&self, player: &(impl Player<Handle = H> + ?Sized)) -> bool {
        self.finite()
            .any(|track| !player.is_finished(&track.handle))
    }

    fn finite(&self) -> impl Iterator<Item = &Track<S, H>> {
        self.0.iter().flatten().filter(|track| !track.looping)
    }
}

impl<S: Copy + PartialEq, H, const N: usize> Default for Tracks<S, H, N> {
    fn default() -> Self {
        Self::new()
    }
}

/// [`Tracks`] has no room for another clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TracksFull {
    capacity: usize,
}

impl fmt::Display for TracksFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "all {} tracks are in use; stop each state's clips when it exits, or give `Tracks` a larger capacity",
            self.capacity
        )
    }
}

impl core::error::Error for TracksFull {}
