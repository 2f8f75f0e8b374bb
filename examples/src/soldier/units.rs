//! Two kinds of unit for one machine, each with its own handler and its own clip file.

use std::path::Path;

use tickstate::animation::{ClipFileError, Selector, Tracks};

use super::{Body, Engine, Soldier, SoldierState};
use crate::Random;

/// The parts of a handler: what picks clips, what plays them, and what remembers them.
#[derive(Clone, Debug)]
pub struct Rig {
    /// What plays the clips. Advance it once a tick.
    pub engine: Engine,
    selector: Selector,
    tracks: Tracks<SoldierState, u64, 4>,
    random: Random,
}

impl Rig {
    fn load(file: &str) -> Result<Self, ClipFileError> {
        let clips = Path::new(env!("CARGO_MANIFEST_DIR")).join("clips");
        Ok(Self {
            engine: Engine::default(),
            selector: Selector::load(clips.join(file), Soldier::GRAPH)?,
            tracks: Tracks::new(),
            random: Random::new(1),
        })
    }

    fn start(&mut self, state: SoldierState, properties: &[(&str, &str)]) {
        let roll = || self.random.between(0.0, 1.0);
        for clip in self.selector.select(state as usize, properties, roll) {
            if let Err(full) = self.tracks.start(&mut self.engine, state, clip) {
                eprintln!("{} is not played: {full}", clip.name);
            }
        }
    }

    fn stop(&mut self, state: SoldierState) {
        self.tracks.stop(&mut self.engine, state);
    }

    fn is_playing(&self) -> bool {
        self.tracks.any_playing(&self.engine)
    }
}

/// What a game needs of a unit, beyond what its machine does.
pub trait Unit: Body {
    /// Its animation parts.
    fn rig(&mut self) -> &mut Rig;
    /// Hands it a canister, or takes that away.
    fn hold_canister(&mut self, held: bool);
}

/// A human. `clips/trooper.json` picks his clips by what is in his hands.
#[derive(Clone, Debug)]
pub struct Trooper {
    /// `"rifle"` or `"pistol"`.
    pub weapon: &'static str,
    canister: bool,
    rig: Rig,
}

impl Trooper {
    /// A trooper with a rifle, unless his clip file is bad.
    pub fn load() -> Result<Self, ClipFileError> {
        Ok(Self {
            weapon: "rifle",
            canister: false,
            rig: Rig::load("trooper.json")?,
        })
    }
}

impl Body for Trooper {
    fn start_animations(&mut self, state: SoldierState) {
        let hands = if self.canister {
            "canister"
        } else {
            self.weapon
        };
        self.rig.start(state, &[("hands", hands)]);
    }

    fn stop_animations(&mut self, state: SoldierState) {
        self.rig.stop(state);
    }

    fn is_animating(&self) -> bool {
        self.rig.is_playing()
    }

    fn has_canister(&self) -> bool {
        self.canister
    }
}

impl Unit for Trooper {
    fn rig(&mut self) -> &mut Rig {
        &mut self.rig
    }

    fn hold_canister(&mut self, held: bool) {
        self.canister = held;
    }
}

/// A walking machine that heats up as it moves. `clips/mech.json` plays its legs and its vents
/// as two layers.
#[derive(Clone, Debug)]
pub struct Mech {
    rig: Rig,
    moves: u32,
    clamp_closed: bool,
}

impl Mech {
    /// A cold mech, unless its clip file is bad.
    pub fn load() -> Result<Self, ClipFileError> {
        let rig = Rig::load("mech.json")?;
        Ok(Self {
            rig,
            moves: 0,
            clamp_closed: false,
        })
    }
}

impl Body for Mech {
    fn has_canister(&self) -> bool {
        self.clamp_closed
    }

    fn is_animating(&self) -> bool {
        self.rig.is_playing()
    }

    fn start_animations(&mut self, state: SoldierState) {
        self.moves = self.moves.saturating_add(1);
        let core = if self.moves > 20 { "hot" } else { "cold" };
        self.rig.start(state, &[("core", core)]);
    }

    fn stop_animations(&mut self, state: SoldierState) {
        self.rig.stop(state);
    }
}

impl Unit for Mech {
    fn hold_canister(&mut self, held: bool) {
        self.clamp_closed = held;
    }

    fn rig(&mut self) -> &mut Rig {
        &mut self.rig
    }
}
