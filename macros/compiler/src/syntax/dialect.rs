//! Where an imported notation differs from the block: in what a machine does, and in what the
//! compiler says about it.

use super::Rate;
use crate::diagnostic::Level;

/// Behaviour that an imported notation chooses differently. The default is the block's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// A transition to its own state re-enters only what is below it, unless `reenter`.
    pub self_target_stays: bool,
    /// A transition between regions re-enters the regions, but not the parallel state.
    pub parallel_stays: bool,
    /// History of a state, from inside it, leaves that state active.
    pub history_stays: bool,
    /// An event reaches a parallel state only if no region took it, not if any region passed.
    pub regions_shield: bool,
    /// An `always` is taken even if its target is already active.
    pub always_reenters: bool,
    /// An `always` that leaves the same states active waits until something else happens.
    pub always_rests: bool,
    /// The exit hooks run as the machine finishes, and not when it is then stopped.
    pub finish_exits: bool,
    /// A clock with no unit counts milliseconds, and with no clock a tick is one.
    pub milliseconds: bool,
    /// Events and actions have `name()`, and events parse, in the file's spelling.
    pub spelled: bool,
    /// The file belongs to another tool, which allows more than the block does. See [`Self::level`].
    pub lenient: bool,
}

/// Something in a machine that not every notation takes for a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The machine has no states.
    NoStates,
    /// The paths of two states give the same variant. Unreported, one variant gets a number.
    PathsClash,
    /// A final state has a transition.
    TransitionInFinal,
    /// An `always` has no target.
    AlwaysWithoutTarget,
    /// History that must fall back to a state inside it falls back to more history.
    HistoryInFallback,
    /// Nothing uses an event.
    UnusedEvent,
    /// Nothing leads to a state.
    UnreachableState,
    /// An earlier transition always wins over this one.
    ShadowedTransition,
    /// A state with an `on done` cannot complete.
    NeverDone,
    /// An unguarded `always` leads back to itself.
    AlwaysRepeats,
    /// Several unguarded `always` lead to each other.
    AlwaysCycle,
}

impl Dialect {
    /// How `finding` is reported, if at all.
    pub fn level(self, finding: Finding) -> Option<Level> {
        use Finding::*;
        match finding {
            AlwaysRepeats if self.always_rests => None,
            UnusedEvent if !self.lenient => Some(Level::Warning),
            _ if !self.lenient => Some(Level::Error),
            NoStates | PathsClash | TransitionInFinal | AlwaysWithoutTarget => None,
            HistoryInFallback | UnusedEvent => None,
            UnreachableState | ShadowedTransition | NeverDone => Some(Level::Warning),
            AlwaysRepeats | AlwaysCycle => Some(Level::Warning),
        }
    }

    /// Whether `finding` is reported.
    pub fn reports(self, finding: Finding) -> bool {
        self.level(finding).is_some()
    }

    /// Whether a message should ask for a change to the block, and not to the file.
    pub fn is_fixed_in_block(self) -> bool {
        self.lenient
    }

    /// The rate of a clock that has no unit of its own.
    pub fn default_rate(self) -> Option<Rate> {
        self.milliseconds.then_some(Rate::MILLISECONDS)
    }
}
