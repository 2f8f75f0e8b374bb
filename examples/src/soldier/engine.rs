//! A stand-in for a game engine's animation system. It draws nothing, but its clips take time.

use tickstate::animation::{Clip, Player};

/// A clip that has been started, and not yet stopped.
#[derive(Clone, Debug)]
pub struct Playback {
    /// The clip's name.
    pub name: String,
    /// Seconds to its end, or `None` if it loops.
    pub remaining: Option<f32>,
    id: u64,
}

impl Playback {
    fn is_under_way(&self) -> bool {
        // Tenths of a second do not add up exactly in a float.
        self.remaining.is_some_and(|seconds| seconds > 1e-3)
    }
}

/// Plays the clips of one unit.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    /// What is playing now.
    pub playing: Vec<Playback>,
    /// The names of clips that were stopped before their end, for a caller to drain.
    pub cut_short: Vec<String>,
    started: u64,
}

impl Engine {
    /// Plays every clip for `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        for playback in &mut self.playing {
            playback.remaining = playback.remaining.map(|left| (left - seconds).max(0.0));
        }
    }
}

impl Player for Engine {
    type Handle = u64;

    fn start(&mut self, clip: Clip<'_>) -> u64 {
        self.started += 1;
        self.playing.push(Playback {
            name: clip.name.to_owned(),
            remaining: (!clip.looping).then(|| clip.seconds.unwrap_or(1.0) / clip.speed),
            id: self.started,
        });
        self.started
    }

    fn stop(&mut self, id: u64) {
        let stopped = self.playing.extract_if(.., |playback| playback.id == id);
        let unfinished = stopped.filter(Playback::is_under_way);
        self.cut_short.extend(unfinished.map(|clip| clip.name));
    }

    fn is_finished(&self, &id: &u64) -> bool {
        let mut playing = self.playing.iter();
        !playing.any(|playback| playback.id == id && playback.is_under_way())
    }
}
