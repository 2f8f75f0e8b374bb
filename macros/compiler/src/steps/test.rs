//! The questions that a step can ask.

use super::{Routine, Var};
use crate::model::{LaneId, StateId, TransitionId};
use crate::plan::{ConditionId, CountdownId, MemoryId};

/// A question. Its parts are asked in order, and only until the answer is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// A fixed answer.
    Is(bool),
    Not(Box<Test>),
    /// `&&`
    All(Vec<Test>),
    /// `||`
    Any(Vec<Test>),
    /// The answer of a routine.
    Call(Routine),
    /// Runs a routine, and passes if that fails. Its error is the event of the steps that follow.
    Fails(Routine),
    /// Whether a variable is not 0.
    IsSet(Var),

    /// A guard or a test in a decision tree. The names that it binds are in scope if it passes.
    Condition(ConditionId),
    /// A state's `busy`.
    Busy(StateId),
    /// The condition of a subset.
    Subset(usize),
    /// The inner test, whose answer the observer is told as that of a transition's guard.
    Checked(TransitionId, Box<Test>),
    /// `Checked` and, if that passes, `Exited` of the transition's state and `Took`.
    Departs(TransitionId, Box<Test>),
    /// Whether the event or a signal matches a transition's pattern, and `guard` then passes. The
    /// pattern's names are in scope in `guard`, and in the steps that follow if it passes.
    Pattern {
        transition: TransitionId,
        /// The pattern binds a clone of the payload.
        clones: bool,
        /// The payload stays where it is, so those steps can only read it.
        borrows: bool,
        /// What else must pass before the payload moves.
        guard: Box<Test>,
    },
    /// Whether a signal that a transition names is waiting, whatever its payload.
    Waiting(TransitionId),
    /// Whether a waiting signal matches a transition's pattern, which binds nothing.
    Matches(TransitionId),
    /// Whether the signal with this index is waiting.
    Signal(usize),
    /// Whether a countdown has time left.
    Running(CountdownId),
    /// Whether the stack of a state holds anything.
    Suspends(StateId),
    /// Whether it has room for more. If not, the call has run into a limit.
    CanPush(StateId),

    /// Whether the machine has never started.
    New,
    /// Whether it has been stopped.
    Stopped,
    /// Whether it has been stopped or its root is complete.
    Finished,
    /// Whether any of these states is active.
    Active(Vec<StateId>),
    /// Whether a lane's active state at this depth was active when the tick began.
    Old {
        lane: LaneId,
        depth: usize,
    },
    /// Whether no state of a lane has exited or entered in this tick.
    Untouched(LaneId),

    /// Whether the time of an `after` has come, or the next period of an `every` has ended.
    Reached(TransitionId),
    /// Whether it has been taken in this visit.
    Fired(TransitionId),
    /// Whether its delay has been evaluated.
    Armed(TransitionId),
    /// Whether a slot holds a descendant of a state.
    Recalls(MemoryId, StateId),
    /// Whether a slot holds an active state.
    RecallsActive(MemoryId),
    /// Whether a state has exited before.
    HasLeft(StateId),

    /// Whether the call has run into a limit.
    Overflowed,
    /// Counts one step of settling, and passes unless that is past the limit.
    Admit,
    /// Whether that has failed in this call.
    WasRefused,
    /// Whether a state has yet to be offered its `on done`, if it is complete.
    Owed(StateId),
    /// Takes the oldest raised event, which is the event of the steps that follow.
    TakeRaised,
    /// The same for the oldest kept event that is due.
    TakeKept,
    /// Whether any kept event is due.
    KeptDue,
    /// Whether the step has room for so many actions. If not, the call has run into a limit.
    HasRoomFor(usize),
    /// Whether an error of this call has been offered, and was not taken.
    Recovering,
    /// Whether the question is `next_wake`.
    Waking,

    /// Whether the arbiter has a step to take in a lane, which is active.
    HasStep(LaneId),
    /// Moves [`Var::Current`] to the next choice of the regions, if there is one.
    NextChoice,

    /// Whether any request needs to age.
    HasRequests,
    /// Whether the picked request is an action that fires where the unit stands.
    WantsToFire,
    /// Whether the arbiter has picked a link.
    WantsToMove,
    /// Whether that link may leave a busy state.
    Urgent,

    /// Whether the call follows rules that were read at run time.
    HasRules,
    /// Whether those rules have anything to settle.
    RulesSettle,

    /// Whether nothing has happened since the machine last came to rest.
    AtRest,
    /// Whether the active leaves are the noted ones.
    SameLeaves,
    /// Whether the machine may have finished. Asking clears that.
    TakeFinishing,
}

impl std::ops::Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Is(value) => Self::Is(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl Test {
    /// `&&` of `parts`, less those that are sure to pass.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true, Self::All)
    }

    /// `||` of `parts`, less those that are sure to fail.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false, Self::Any)
    }

    fn join(parts: impl IntoIterator<Item = Self>, idle: bool, of: fn(Vec<Self>) -> Self) -> Self {
        let is_needed = |part: &Self| !matches!(part, Self::Is(value) if *value == idle);
        let mut parts: Vec<Self> = parts.into_iter().filter(is_needed).collect();
        if parts.len() > 1 {
            return of(parts);
        }
        parts.pop().unwrap_or(Self::Is(idle))
    }

    /// Whether `state` is active.
    pub fn is_in(state: StateId) -> Self {
        Self::Active(vec![state])
    }

    /// Calls `visit` with this test and each of its parts.
    pub fn each(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        match self {
            Self::Not(inner)
            | Self::Checked(_, inner)
            | Self::Departs(_, inner)
            | Self::Pattern { guard: inner, .. } => inner.each(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.each(visit)),
            _ => {}
        }
    }

    /// Calls `change` with this test, and then with each part of what it has become.
    pub fn each_mut(&mut self, change: &mut dyn FnMut(&mut Self)) {
        change(self);
        match self {
            Self::Not(inner)
            | Self::Checked(_, inner)
            | Self::Departs(_, inner)
            | Self::Pattern { guard: inner, .. } => inner.each_mut(change),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().for_each(|part| part.each_mut(change));
            }
            _ => {}
        }
    }
}
