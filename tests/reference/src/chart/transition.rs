//! Transitions, and the little Rust that guards and hooks hold. A `label` tells one call of the
//! world from another in a trace.

use super::{FieldId, StateId};
use crate::world::{Message, Name};

#[derive(Clone)]
pub struct Transition {
    pub trigger: Trigger,
    pub guard: Option<Guard>,
    pub target: Option<Tree>,
    pub reenter: bool,
    pub effect: Option<Hook>,
    /// The label of the template that it is written as.
    pub template: Option<u32>,
    /// Whether the machine's JSON file holds it. Those that do come first in their state.
    pub in_file: bool,
    /// The root of the machine in which it is written.
    pub home: StateId,
    pub cooldown: Option<Delay>,
    /// The final child that its `on done` names.
    pub done_in: Option<StateId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    When,
    Decide,
    Signal(Pattern),
    After(Delay),
    Event(Pattern),
    Every(Delay),
    /// An error is one of the events.
    Error(Pattern),
    Initial,
    Done,
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Delay {
    Fixed(u32),
    Computed { label: u32 },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pattern {
    /// Binds the payload, if there is one.
    Named(Name),
    CountOf(u32),
    PingOrPong,
    Any,
}

#[derive(Clone)]
pub enum Guard {
    Roll(Roll, Operator, u32),
    /// `let Some(v) = ..`, which binds a number under the label, and perhaps `&& ..`.
    Let(u32, Option<Box<Guard>>),
    /// One of the world's flags, which leaves no trace.
    Flag(usize),
    IsIn(StateId),
    Condition(usize),
    Not(Box<Guard>),
    All(Vec<Guard>),
    Any(Vec<Guard>),
}

/// A throw of the world's die, which also shows a number in the trace.
#[derive(Clone, Copy, PartialEq)]
pub struct Roll {
    pub label: u32,
    pub shown: Number,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Constant(u32),
    Field(FieldId),
    Bound(u32),
    Count,
    Gift,
    IsIn(StateId),
    Dt,
    Next,
    From,
    Elapsed(StateId),
    Condition(usize),
}

#[derive(Clone)]
pub enum Tree {
    Leaf(Target),
    /// A leaf with a `do` of its own.
    Do(Target, Hook),
    If(Guard, Box<Tree>, Option<Box<Tree>>),
    /// Arms for a low, a middle and a high roll. The middle one binds the roll under its label.
    Match(Roll, Box<[Tree; 3]>),
    /// `random` if it has a roll, and otherwise `best`. A weight or a score is its own roll less 2.
    Choice {
        roll: Option<Roll>,
        arms: Vec<(Roll, Tree)>,
        otherwise: Option<Box<Tree>>,
    },
}

#[derive(Clone)]
pub enum Target {
    Stay,
    Pass,
    Defer,
    Within(StateId),
    States(Entry),
    /// The next sibling, written as `next`.
    Next(Entry),
    Push(Entry),
    Pop(Option<Entry>),
    Unwind(Entry),
    History {
        of: StateId,
        deep: bool,
        fresh: bool,
        otherwise: Option<Entry>,
    },
    Previous {
        except: Vec<StateId>,
        fresh: bool,
        otherwise: Option<Entry>,
    },
}

#[derive(Clone)]
pub struct Entry {
    pub states: Vec<StateId>,
    /// In written order.
    pub values: Vec<(FieldId, Value)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Made(Roll),
    /// Moved if its state is left, and cloned if not.
    Bare(FieldId),
    Taken(FieldId),
    Gift,
}

#[derive(Clone)]
pub enum Hook {
    Code(Code),
    Actions(Vec<Number>),
}

#[derive(Clone)]
pub struct Code {
    pub label: u32,
    pub shown: Number,
    /// The fields that it shows and then changes.
    pub touched: Vec<FieldId>,
    /// Raised if a roll is below the number.
    pub raise: Option<(Message, u32)>,
    pub taken: Option<FieldId>,
}

impl Tree {
    pub fn leaves(&self) -> Vec<&Target> {
        match self {
            Self::Leaf(target) | Self::Do(target, _) => vec![target],
            Self::If(_, yes, no) => (Some(yes).into_iter().chain(no))
                .flat_map(|branch| branch.leaves())
                .collect(),
            Self::Match(_, arms) => arms.iter().flat_map(Self::leaves).collect(),
            Self::Choice {
                arms, otherwise, ..
            } => arms
                .iter()
                .map(|arm| &arm.1)
                .chain(otherwise.as_deref())
                .flat_map(Self::leaves)
                .collect(),
        }
    }

    /// Whether it has a choice that may find no arm.
    pub fn may_lead_nowhere(&self) -> bool {
        match self {
            Self::Leaf(_) | Self::Do(..) => false,
            Self::If(_, yes, no) => {
                yes.may_lead_nowhere() || no.as_ref().is_none_or(|no| no.may_lead_nowhere())
            }
            Self::Match(_, arms) => arms.iter().any(Self::may_lead_nowhere),
            Self::Choice {
                arms, otherwise, ..
            } => otherwise.is_none() || arms.iter().any(|arm| arm.1.may_lead_nowhere()),
        }
    }

    fn effects(&self) -> Vec<&Hook> {
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Do(_, effect) => vec![effect],
            Self::If(_, yes, no) => (Some(yes).into_iter().chain(no))
                .flat_map(|branch| branch.effects())
                .collect(),
            Self::Match(_, arms) => arms.iter().flat_map(Self::effects).collect(),
            Self::Choice {
                arms, otherwise, ..
            } => arms
                .iter()
                .map(|arm| &arm.1)
                .chain(otherwise.as_deref())
                .flat_map(Self::effects)
                .collect(),
        }
    }
}

impl Trigger {
    pub fn is_polled(self) -> bool {
        matches!(
            self,
            Self::When | Self::Decide | Self::Signal(_) | Self::After(_) | Self::Every(_)
        )
    }
}

impl Transition {
    pub fn defers(&self) -> bool {
        matches!(self.leaves()[..], [Target::Defer])
    }

    pub fn all_effects(&self) -> Vec<&Hook> {
        self.target
            .iter()
            .flat_map(Tree::effects)
            .chain(&self.effect)
            .collect()
    }
    pub fn leaves(&self) -> Vec<&Target> {
        self.target.iter().flat_map(Tree::leaves).collect()
    }
}
