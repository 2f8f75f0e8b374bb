//! The routines, and what each one is given.

use crate::model::{ROOT, StateId};
use crate::plan::{ConditionId, OutcomeId, Plan};

/// One kind of transition in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum List {
    /// `when`, `decide`, `after`, `every` and `on signal`. It answers whether the state changed.
    Polled,
    /// `on EVENT`. It answers whether the event was taken.
    Events,
    /// `always`. It answers whether settling starts over.
    Always,
    /// `on done`. It answers whether settling starts over.
    Done,
    /// The link that the arbiter has picked. It answers whether the link was taken.
    Link,
    /// `on error`. It answers whether the error was taken.
    Errors,
    /// `initial =>`. It answers with the outcome that it has picked.
    Initial,
}

/// A way for a state to go on a stack or come off it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Move {
    Suspend,
    Resume,
    /// It exits while it is suspended.
    Unwind,
}

/// The name of a routine. Each becomes one private method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Routine {
    /// The call `start`.
    Start,
    /// The call `start_in`.
    StartIn,
    /// The call `stop`.
    Stop,
    /// The call `tick`.
    Tick,
    /// The call `handle`.
    Handle,
    /// The questions `next_deadline` and `next_wake`. With `false`, it leaves out the timers of a reloadable file.
    Deadline(bool),
    /// Answers whether a machine in a crowd may sleep, and if so for how long.
    Sleep,
    /// Gives a sleeper the time that it has missed.
    CatchUp,
    /// Enters the initial states.
    Begin,
    /// Enters the state that `start_in` is given.
    BeginIn,
    /// Checks the invariants of the active states.
    Invariants,
    /// The tick of a machine that is known to be in this leaf.
    TickIn(StateId),
    /// Offers an event to the active states, and answers whether it was taken.
    Dispatch,
    /// Follows an error in a call: offers it, and settles. It fails if nothing takes the error.
    Recover,
    /// The same for a tick.
    RecoverTick,
    /// Offers an error to the active states, and answers whether it was taken.
    OfferError,
    /// Takes `always`, `on done` and raised events, until none is left.
    Settle,
    /// One round of `Settle` where something is known of what there is to settle, and then the next.
    Settling(usize),
    /// `Dispatch` where something is known of the event or of the active states.
    Offering(usize),
    /// Takes the `always` that the regions choose together, and answers whether there was any.
    AlwaysTogether,
    /// Handles the event of each alarm that is due.
    Alarms,
    /// The arbiter's step.
    Arbitrate,
    /// Takes the link that the arbiter has picked, and answers whether it could.
    Follow,
    /// Takes the first enabled transition of one of a state's lists.
    List(List, StateId),
    /// All that happens as one state is entered.
    Enter(StateId),
    /// All that happens as one state exits.
    Exit(StateId),
    /// Enters whatever is active below a state.
    EnterBelow(StateId),
    /// Exits whatever is active below a state.
    ExitBelow(StateId),
    /// All that happens as one state goes on a stack or comes off it.
    Move(Move, StateId),
    /// The same for whatever is active below a state.
    MoveBelow(Move, StateId),
    /// Answers whether an active state below this one is busy.
    BusyBelow(StateId),
    /// One condition by itself.
    Condition(StateId, ConditionId),
    /// One `do` by itself.
    Effects(StateId, OutcomeId),
    /// One commit by itself.
    Commit(StateId, OutcomeId),
    /// One table of rows, which is offered the event.
    Rows(usize),
}

impl Routine {
    /// The state that it belongs to.
    pub fn state(self) -> StateId {
        match self {
            Self::TickIn(state)
            | Self::List(_, state)
            | Self::Enter(state)
            | Self::Exit(state)
            | Self::EnterBelow(state)
            | Self::ExitBelow(state)
            | Self::Move(_, state)
            | Self::MoveBelow(_, state)
            | Self::BusyBelow(state)
            | Self::Condition(state, _)
            | Self::Effects(state, _)
            | Self::Commit(state, _) => state,
            _ => ROOT,
        }
    }

    /// The routine that follows this public call once it has failed. Errors in `stop` are not offered.
    pub fn recovery(self, plan: &Plan<'_>) -> Option<Self> {
        let has_signals: bool = plan.model.error.is_some() && plan.model.signals.is_some();
        match self {
            Self::Stop => None,
            Self::Tick | Self::TickIn(_) if has_signals => Some(Self::RecoverTick),
            _ => plan.recovers.then_some(Self::Recover),
        }
    }

    /// Whether it is given the clock's step.
    pub fn takes_step(self) -> bool {
        matches!(
            self,
            Self::Tick
                | Self::TickIn(_)
                | Self::Arbitrate
                | Self::Follow
                | Self::List(List::Polled, _)
                | Self::BusyBelow(_)
        )
    }

    /// Whether it is given the event. If it answers `false`, the caller has the event again.
    pub fn takes_event(self) -> bool {
        matches!(
            self,
            Self::Handle
                | Self::Dispatch
                | Self::Offering(_)
                | Self::List(List::Events, _)
                | Self::Rows(_)
        ) || self.takes_error()
    }

    /// Whether its event is an error.
    pub fn takes_error(self) -> bool {
        matches!(
            self,
            Self::Recover | Self::RecoverTick | Self::OfferError | Self::List(List::Errors, _)
        )
    }

    /// Whether it is given the state that `enter(from)` is told.
    pub fn takes_from(self) -> bool {
        matches!(
            self,
            Self::Enter(_)
                | Self::EnterBelow(_)
                | Self::Move(Move::Resume, _)
                | Self::MoveBelow(Move::Resume, _)
        )
    }

    /// Whether it is given the state that `exit(next)` is told.
    pub fn takes_next(self) -> bool {
        matches!(
            self,
            Self::Exit(_) | Self::ExitBelow(_) | Self::Move(..) | Self::MoveBelow(..)
        ) && !self.takes_from()
    }

    /// Whether its answer means anything.
    pub fn answers(self) -> bool {
        matches!(
            self,
            Self::Dispatch
                | Self::Offering(_)
                | Self::Sleep
                | Self::OfferError
                | Self::AlwaysTogether
                | Self::Follow
                | Self::List(..)
                | Self::BusyBelow(_)
                | Self::Condition(..)
                | Self::Rows(_)
        )
    }
}
