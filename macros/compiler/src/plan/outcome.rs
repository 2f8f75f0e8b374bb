//! The ways in which a transition can end, and what each one leaves and enters.

use proc_macro2::Ident;

use super::{ConditionId, Entry, MatchId, MemoryId};
use crate::model::{
    Choice, Destination, Effect, FieldId, LaneId, Model, ROOT, StateId, Target, TransitionId, Value,
};
use crate::names::Name;
use crate::source::Loc;

/// One way that a transition can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OutcomeId(pub usize);

/// A decision tree: the user's own, and the branches that history and `previous` add.
#[derive(Debug)]
pub enum Decision {
    /// The transition is not enabled.
    Nothing,
    /// It is taken.
    Take(OutcomeId),
    /// The first branch whose test passes, or else the last.
    If(Vec<(Test, Decision)>, Box<Decision>),
    /// The first arm that matches.
    Match(MatchId, Vec<Decision>),
    /// The arm that a `random` or a `best` picks. The last is for when all are out, unless that cannot be.
    Choice(ChoiceId, Vec<Decision>),
}

impl Decision {
    /// Whether it can find that the transition is not enabled.
    pub fn is_fallible(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Take(_) => false,
            Self::If(branches, otherwise) => {
                otherwise.is_fallible() || branches.iter().any(|(_, then)| then.is_fallible())
            }
            Self::Match(_, arms) | Self::Choice(_, arms) => arms.iter().any(Self::is_fallible),
        }
    }
}

/// A `random` or a `best`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChoiceId(pub usize);

/// A `random` or a `best` in its place.
#[derive(Debug)]
pub struct PlannedChoice<'m> {
    pub transition: TransitionId,
    pub choice: &'m Choice,
    /// The names that are bound before it.
    pub bound: Vec<Ident>,
}

/// A question in a decision tree.
#[derive(Debug)]
pub enum Test {
    /// The user's.
    Cond(ConditionId),
    /// Whether `state` has history, as its slot or its saved fields show.
    HasHistory {
        state: StateId,
        /// Its slot, unless it is parallel.
        memory: Option<MemoryId>,
        /// If it is active, this transition exits it, and so gives it history.
        exits: bool,
    },
    /// Whether a slot holds a leaf below this state.
    Recalls(MemoryId, StateId),
    /// Whether the stack of this state holds anything, while those of the others are empty.
    Suspends(StateId, Vec<StateId>),
}

/// One way that a transition can end.
#[derive(Clone, Debug)]
pub struct Outcome<'m> {
    pub transition: TransitionId,
    /// The leaf of the transition's tree that it comes from, and the first outcome of that leaf.
    pub written: &'m Target,
    pub leaf: OutcomeId,
    /// False where no target was written, and for `pass`.
    pub ends_list: bool,
    /// What becomes of the event or the error.
    pub fate: Fate,
    /// The `do` of its leaf, and then that of its transition.
    pub effects: Vec<&'m Effect>,
    /// What exits and enters, if anything.
    pub change: Option<Change<'m>>,
    /// The names that are bound on the way to it, those of the trigger's pattern first.
    pub bound: Vec<Ident>,
}

impl Outcome<'_> {
    /// Whether it suspends the states that it leaves.
    pub fn pushes(&self) -> bool {
        self.change
            .as_ref()
            .is_some_and(|it| it.stack == StackChange::Push)
    }
}

/// What an outcome does with the event or the error that it was offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// No other state of its region is offered it.
    Taken,
    /// `pass`
    Passed,
    /// `defer`
    Kept,
}

/// The part of the machine that a transition replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// Everything below this state.
    pub top: StateId,
    /// And the state itself, which is then the root or a region.
    pub inclusive: bool,
}

impl Scope {
    /// The whole machine.
    pub const ALL: Self = Self {
        top: ROOT,
        inclusive: true,
    };

    /// Everything below `top`.
    pub fn below(top: StateId) -> Self {
        Self {
            top,
            inclusive: false,
        }
    }

    /// The least scope that exits `state` and enters it again.
    fn around(model: &Model, state: StateId) -> Self {
        match model[state].parent {
            Some(parent) if !model.is_parallel(parent) || model.dialect.parallel_stays => {
                Self::below(parent)
            }
            _ => Self {
                top: state,
                inclusive: true,
            },
        }
    }

    /// The scope of a transition from `source` to `targets`. A target that is marked `true` stands
    /// for something inside it.
    pub fn of(model: &Model, source: StateId, targets: &[(StateId, bool)], reenter: bool) -> Self {
        let stays = |&(target, inside): &(StateId, bool)| {
            model.is_below(target, source)
                || (target == source && (inside || model.dialect.self_target_stays))
        };
        if !reenter && targets.iter().all(stays) {
            return Self::below(source);
        }
        let top = targets.iter().fold(source, |top, &(target, _)| {
            model.common_ancestor(top, target)
        });
        let between_regions = model.is_parallel(top) && !model.dialect.parallel_stays;
        if top == source || targets.contains(&(top, false)) || between_regions {
            Self::around(model, top)
        } else {
            Self::below(top)
        }
    }

    /// The same for the destinations of a target, of which there is at least one.
    pub fn of_destinations(
        model: &Model,
        source: StateId,
        all: &[Destination],
        reenter: bool,
    ) -> Self {
        let is_inside = |one: &Destination| one.history.is_some() && model.dialect.history_stays;
        let targets: Vec<(StateId, bool)> =
            all.iter().map(|it| (it.state, is_inside(it))).collect();
        match all[0].within {
            true => Self::below(all[0].state),
            false => Self::of(model, source, &targets, reenter),
        }
    }

    /// The ids of the states in it.
    pub fn range(self, model: &Model) -> std::ops::Range<usize> {
        self.top.0 + usize::from(!self.inclusive)..model[self.top].end
    }

    /// Whether `state` is in it.
    pub fn covers(self, model: &Model, state: StateId) -> bool {
        self.range(model).contains(&state.0)
    }

    /// Whether leaving it drops `field`. The root's fields stay.
    pub fn drops(self, model: &Model, field: FieldId) -> bool {
        model[field].state != ROOT && self.covers(model, model[field].state)
    }

    /// The lane of its top, and the depth from which it replaces that lane's states, if it does.
    pub fn own_lane(self, model: &Model) -> Option<(LaneId, usize)> {
        let top = &model[self.top];
        let depth = top.depth + usize::from(!self.inclusive);
        (self.inclusive || !model.is_parallel(self.top)).then_some((top.lane, depth))
    }

    /// Whether two transitions would exit the same state.
    pub fn overlaps(self, model: &Model, other: Self) -> bool {
        let (a, b) = (self.range(model), other.range(model));
        a.start.max(b.start) < a.end.min(b.end)
    }
}

/// A change of state.
#[derive(Clone, Debug)]
pub struct Change<'m> {
    /// What exits.
    pub scope: Scope,
    /// What enters. It starts at the top of the scope, which enters only if that is inclusive.
    pub entry: Entry,
    /// The values that the transition supplies, in written order.
    pub supplied: Vec<Supplied<'m>>,
    /// What `exit(next)` and `on_transition` are told.
    pub next: Next,
    /// When the transition is skipped whole.
    pub skip: Skip,
    pub stack: StackChange,
    /// Where the target was written.
    pub loc: &'m Loc,
}

/// What a change of state does to a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackChange {
    Nothing,
    /// What it leaves goes on the stack of the top of its scope.
    Push,
    /// What it enters comes off that stack.
    Pop,
    /// The stack of this state, which stays active, is emptied.
    Unwind(StateId),
}

impl Change<'_> {
    /// Whether it drops `field`. Those of the root and of suspended states stay.
    pub fn drops(&self, model: &Model, field: FieldId) -> bool {
        self.stack != StackChange::Push && self.scope.drops(model, field)
    }

    /// What is certain to be entered, in entry order.
    pub fn entered(&self) -> Vec<&Entry> {
        self.entry
            .certain()
            .split_off(usize::from(!self.scope.inclusive))
    }

    /// The states of those entries, which is also their written order.
    pub fn entered_states(&self) -> Vec<StateId> {
        self.entered().iter().map(|entry| entry.state).collect()
    }
}

/// A value in a target's braces.
#[derive(Clone, Debug)]
pub struct Supplied<'m> {
    /// The name that it was given under.
    pub name: &'m Name,
    /// The field that it fills, unless no entered state has one left by that name.
    pub field: Option<FieldId>,
    pub value: &'m Value,
}

/// The first target, with history resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// This state.
    State(StateId),
    /// What the slot holds.
    Recalled(MemoryId),
    /// The leaf that is last on the stack of this state.
    Resumed(StateId),
    /// What a state's history will hold once the exits are done, or else `otherwise`.
    History {
        /// Its slot.
        memory: MemoryId,
        /// If it is active, this transition exits it.
        exits: bool,
        /// The answer if it has no history.
        otherwise: StateId,
    },
}

/// When a `when`, `decide` or `always` is skipped because it is already where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    Never,
    /// When all of these are active.
    Active(Vec<StateId>),
    /// When the slot holds an active descendant of the declaring state.
    Recalled(MemoryId),
}
